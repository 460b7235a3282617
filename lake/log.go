package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tarn/lake/delta"
)

// checkpointEvery bounds the entries that opening an object has to replay.
const checkpointEvery = 16

// tableLog reads the log of one table.
type tableLog struct {
	dir string
	// overlay holds the entries that are committed but perhaps not yet published.
	overlay map[int64]string
	// checkpoints holds the files of each checkpoint, if the folder was listed.
	// Otherwise the table is ours, and they are where we would have put them.
	checkpoints map[int64][]string
}

func (l *tableLog) path(name string) string { return filepath.Join(l.dir, delta.LogDir, name) }

func (l *tableLog) has(version int64) bool {
	_, err := os.Lstat(l.path(delta.EntryName(version)))
	return err == nil
}

// list finds the log's checkpoints, and returns its latest version or -1.
func (l *tableLog) list() (int64, error) {
	names, err := listNames(l.path(""))
	latest := int64(-1)
	l.checkpoints = map[int64][]string{}
	type checkpoint struct {
		version int64
		parts   int
	}
	found := map[checkpoint][]string{}
	for _, name := range names {
		if version, ok := delta.EntryVersion(name); ok {
			latest = max(latest, version)
		} else if version, parts, ok := delta.CheckpointPart(name); ok {
			c := checkpoint{version, parts}
			if found[c] = append(found[c], name); len(found[c]) == parts {
				latest, l.checkpoints[version] = max(latest, version), found[c]
			}
		}
	}
	return latest, err
}

// listNames returns the names in a folder, sorted; one that is absent has none.
func listNames(dir string) ([]string, error) {
	f, err := os.Open(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

func (l *tableLog) entry(version int64) (entry delta.Entry, err error) {
	path := l.path(delta.EntryName(version))
	text := []byte(l.overlay[version])
	if len(text) == 0 {
		text, err = delta.ReadFile(path)
	}
	if err == nil {
		entry, err = delta.Decode(text)
	}
	if err != nil {
		return entry, &DamageError{Path: path, Err: err, InJournal: l.checkpoints == nil}
	}
	return entry, nil
}

// restore loads the latest sound checkpoint at or before a version, and returns its version or -1.
func (l *tableLog) restore(version int64) (*delta.State, int64) {
	candidates := l.checkpoints
	if candidates == nil {
		candidates = map[int64][]string{}
		// The one before covers a crash between a commit and its checkpoint.
		for v := version - version%checkpointEvery; v > 0 && len(candidates) < 2; v -= checkpointEvery {
			candidates[v] = []string{delta.CheckpointName(v)}
		}
	}
	for _, v := range slices.Backward(slices.Sorted(maps.Keys(candidates))) {
		state := &delta.State{}
		if v <= version && !slices.ContainsFunc(candidates[v], func(part string) bool { return l.restorePart(state, part) != nil }) && state.Metadata.ID != "" {
			return state, v
		}
	}
	return &delta.State{}, -1
}

func (l *tableLog) restorePart(state *delta.State, name string) error {
	file, err := delta.ReadFile(l.path(name))
	if err != nil {
		return err
	}
	actions, err := delta.DecodeCheckpoint(file)
	state.Restore(actions)
	return err
}

// replay returns the table as of a version, and what that version's entry says of itself.
func (l *tableLog) replay(version int64) (*delta.State, delta.CommitInfo, error) {
	state, restored := l.restore(version)
	if restored == version {
		entry, err := l.entry(version)
		if !isOurs(state.Protocol) { // other tools clean up the entries that a checkpoint covers
			err = nil
		}
		return state, entry.Info, err
	}
	var last delta.Entry
	for v := restored + 1; v <= version; v++ {
		var err error
		if last, err = l.entry(v); err != nil {
			return nil, last.Info, err
		}
		if isOurs(state.Protocol) && last.Info.Stamp == nil {
			return nil, last.Info, foreignEntry(l.path(delta.EntryName(v)))
		}
		state.Apply(last.Actions)
	}
	return state, last.Info, nil
}

func foreignEntry(path string) error {
	return fmt.Errorf("%s was not written by tarn, so its keys were never checked; move that file and any later ones out of the log to go on", path)
}

// checkpoint writes the checkpoint of a version, and the pointer to it that other tools read.
func (l *tableLog) checkpoint(disk Disk, version int64) error {
	state, _, err := l.replay(version)
	if err != nil {
		return err
	}
	actions := state.Actions()
	file, err := delta.EncodeCheckpoint(actions)
	if err != nil {
		return err
	}
	if err := replace(disk, l.path(delta.CheckpointName(version)), file); err != nil {
		return err
	}
	if err := disk.Sync(l.path("")); err != nil { // or the pointer could outlive what it points to
		return err
	}
	pointer, err := json.Marshal(map[string]int64{"version": version, "size": int64(len(actions))})
	if err != nil {
		return err
	}
	return replace(disk, l.path("_last_checkpoint"), pointer)
}

// OpenTable reads the Delta table in a folder, which may lie anywhere, as other tools see it.
func OpenTable(dir string) (*Object, error) {
	log := &tableLog{dir: dir}
	version, err := log.list()
	if err != nil {
		return nil, err
	} else if version < 0 {
		return nil, fmt.Errorf("%s has no Delta log", dir)
	}
	return log.object(Name{Space: DefaultSpace, Object: filepath.Base(dir)}, version)
}

// IsTable reports whether a folder holds a Delta table.
func IsTable(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, delta.LogDir))
	return err == nil
}
