package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"tarn/lake/delta"
)

// Change is the next state of one object, which need not exist yet.
type Change struct {
	Name       Name
	Definition Definition
	// Files lists all of the object's files afterwards: those it keeps, and staged ones.
	Files Files
	// Drop hides the object. Its history stays.
	Drop bool

	// sameAs is an earlier version with the same contents: see Reverse and Rearranged.
	sameAs *int64
}

// Commit is a set of changes that happen together.
type Commit struct {
	ID string
	// Operation is shown in other tools' history of the table.
	Operation string
	Changes   []Change
}

// Commit applies all of c or none of it, and returns the new version of each
// object that it changed. A Writer commits once.
//
//  1. Staged files are synced and linked into their tables' folders. No log
//     names them yet, so a crash here leaves only litter.
//  2. One journal record, holding every table's complete log entry, is linked
//     into place. This is the commit point: readers overlay the last record.
//  3. Each entry is published to its table's log, for other tools. If that is
//     cut short, the next writer finishes it.
//
// Writing the entries straight to the logs would be simpler, but a crash
// between two of them would leave a run half applied.
func (w *Writer) Commit(c Commit) (map[Name]int64, error) {
	t := &transaction{writer: w, commit: c, record: record{ID: c.ID, Time: time.Now().UTC()}, versions: map[Name]int64{}}
	if err := t.prepare(); err != nil {
		t.undo()
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	if len(t.record.Entries) == 0 {
		return t.versions, nil
	}
	if err := w.lake.Disk.Sync(w.lake.journalDir()); err != nil {
		return t.versions, &UnsyncedError{Err: err}
	}
	next := index{Versions: maps.Clone(w.Snapshot.versions)}
	next.apply(w.Snapshot.Seq+1, t.record)
	_ = w.lake.publish([]record{t.record}, next) // committed all the same; the next writer reports a lasting fault
	return t.versions, nil
}

// UnsyncedError reports a commit that readers see but a power cut might undo, whole.
type UnsyncedError struct{ Err error }

func (e *UnsyncedError) Error() string {
	return fmt.Sprintf("the change was made, but the disk did not confirm it (%v); check the disk, as a power cut could undo the change", e.Err)
}

func (e *UnsyncedError) Unwrap() error { return e.Err }

type transaction struct {
	writer   *Writer
	commit   Commit
	record   record
	versions map[Name]int64
	made     []string // files and folders to remove if the commit point is not reached
}

// prepare does everything up to and including the commit point.
func (t *transaction) prepare() error {
	for _, change := range t.commit.Changes {
		if err := t.add(change); err != nil {
			return fmt.Errorf("%s: %w", change.Name, err)
		}
	}
	if len(t.record.Entries) == 0 {
		return nil
	}
	l := t.writer.lake
	text, err := json.MarshalIndent(t.record, "", " ")
	if err != nil {
		return err
	}
	if err := t.makeDirs(l.journalDir()); err != nil {
		return err
	}
	return place(l.Disk, l.recordPath(t.writer.Snapshot.Seq+1), text)
}

func (t *transaction) undo() {
	for _, path := range slices.Backward(t.made) {
		_ = t.writer.lake.Disk.Remove(path) // no log names it, so a leftover is harmless
	}
}

func (t *transaction) makeDirs(dir string) error {
	made, err := makeDirs(t.writer.lake.Disk, dir)
	t.made = append(t.made, made...)
	return err
}

// add takes in one change's files and appends its log entry to the record.
func (t *transaction) add(change Change) error {
	if err := change.Name.Validate(); err != nil {
		return err
	}
	folder := t.writer.Snapshot.folderOf(change.Name)
	old, err := t.writer.Snapshot.load(folder)
	switch {
	case err != nil:
		return err
	case old == nil:
		old = &Object{Version: -1, Dir: filepath.Join(t.writer.lake.dir(), folder.table())}
		old.metadata = delta.Metadata{ID: uuid.NewString(), CreatedTime: t.record.Time.UnixMilli()}
	case old.Foreign:
		return ErrForeign
	}
	if slices.ContainsFunc(t.record.Entries, func(e entry) bool { return SameName(e.Table, folder.table()) }) {
		return errors.New("it is changed twice in one commit")
	}
	actions, err := definitionActions(old, change)
	if err != nil {
		return err
	}
	rearranged := change.sameAs != nil && *change.sameAs == old.contents && old.Version >= 0
	files, err := t.fileActions(old, change.Files)
	if err != nil || len(actions)+len(files) == 0 {
		return err
	}
	for _, action := range files {
		if action.Add != nil {
			action.Add.DataChange = !rearranged
		} else {
			action.Remove.DataChange = !rearranged
		}
	}
	text, err := delta.Encode(delta.CommitInfo{
		Timestamp: t.record.Time.UnixMilli(), Operation: t.commit.Operation, EngineInfo: "tarn",
		Stamp: &delta.Stamp{ID: t.commit.ID, Seq: t.writer.Snapshot.Seq + 1, SameAs: change.sameAs},
	}, append(actions, files...))
	t.record.Entries = append(t.record.Entries, entry{Table: folder.table(), Version: old.Version + 1, Log: string(text)})
	t.versions[change.Name] = old.Version + 1
	return err
}

func definitionActions(old *Object, change Change) (actions []delta.Action, err error) {
	if change.Definition, err = change.Definition.Checked(); err != nil {
		return nil, err
	}
	protocol := change.protocolAfter(old.protocol)
	if len(protocol.WriterFeatures) > len(old.protocol.WriterFeatures) {
		actions = append(actions, delta.Action{Protocol: &protocol})
	}
	metadata, err := change.describe(old.metadata)
	if err == nil && slices.Contains(protocol.WriterFeatures, vectorFeature) {
		metadata.Configuration["delta.enableDeletionVectors"] = "true"
	}
	if metadata.Name != old.metadata.Name || metadata.Description != old.metadata.Description ||
		metadata.SchemaString != old.metadata.SchemaString || !maps.Equal(metadata.Configuration, old.metadata.Configuration) {
		actions = append(actions, delta.Action{Metadata: &metadata})
	}
	return actions, err
}

// fileActions returns the actions that turn the object's old files into files, taking in those that are staged.
func (t *transaction) fileActions(old *Object, files Files) (actions []delta.Action, err error) {
	now := t.record.Time.UnixMilli()
	if err := t.makeDirs(filepath.Join(old.Dir, delta.LogDir)); err != nil {
		return nil, err
	}
	for _, f := range old.Files.Without(files) {
		actions = append(actions, delta.Action{Remove: &delta.Remove{Path: filepath.Base(f.Path), DeletionTimestamp: now, DeletionVector: f.Deleted.descriptor()}})
	}
	added := files.Without(old.Files)
	for _, f := range added {
		if filepath.Dir(f.Path) != old.Dir { // an undo brings back files that never left
			if f, err = t.takeIn(f, old.Dir); err != nil {
				return nil, err
			}
		}
		// Several vectors share a file, and the log finds it by its name alone.
		if staged, kept := f.Deleted.Path, filepath.Join(old.Dir, filepath.Base(f.Deleted.Path)); f.Deleted.Count > 0 && staged != kept && !slices.Contains(t.made, kept) {
			if err := errors.Join(t.writer.lake.Disk.Sync(staged), t.link(staged, kept)); err != nil {
				return nil, err
			}
		}
		actions = append(actions, delta.Action{Add: f.add(now)})
	}
	if len(added) > 0 {
		return actions, t.writer.lake.Disk.Sync(old.Dir)
	}
	return actions, nil
}

// takeIn makes a staged file durable and links it into a table's folder.
func (t *transaction) takeIn(f File, dir string) (File, error) {
	disk, staged := t.writer.lake.Disk, f.Path
	var reading errgroup.Group // while the disk is busy
	reading.Go(func() (err error) {
		f.checksum, err = checksum(staged)
		return err
	})
	if err := errors.Join(disk.Sync(staged), reading.Wait()); err != nil {
		return f, err
	}
	f.Path = filepath.Join(dir, filepath.Base(staged))
	if _, err := os.Lstat(f.Path); err == nil || !IsFileName(filepath.Base(staged)) {
		f.Path = filepath.Join(dir, NewFileName())
	}
	return f, t.link(staged, f.Path)
}

func (t *transaction) link(staged, path string) error {
	t.made = append(t.made, path)
	return t.writer.lake.Disk.Link(staged, path)
}
