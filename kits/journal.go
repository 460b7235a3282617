package kits

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
)

const (
	journalFile = ".tarn/installing.json"
	lockRetry   = 50 * time.Millisecond
)

// write is a change to one file of the workspace. Contents are nil where there is no file.
type write struct {
	Path string `json:"path"`
	Old  []byte `json:"old"`
	// New is the digest of content, once it is in the journal.
	New     string `json:"new"`
	content []byte
}

// journal makes an install's files and its objects one change. Before a file is touched it records
// what was there, and the run whose commit decides the matter. If the install fails, or is killed
// before that commit, the files are put back: at once, or by the next tarn to open the workspace.
type journal struct {
	workspace *catalog.Workspace
	// root keeps every write inside the workspace, whatever links it holds.
	root *os.Root
	// lock is held throughout an install, so that a journal whose lock is free is a dead one's.
	lock *flock.Flock
}

type journalEntry struct {
	Run    string  `json:"run"`
	Seq    int64   `json:"seq"`
	Writes []write `json:"writes"`
}

func openJournal(w *catalog.Workspace) (*journal, error) {
	if err := os.MkdirAll(w.Path(path.Dir(journalFile)), 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(w.Root)
	return &journal{workspace: w, root: root, lock: flock.New(w.Path(".tarn/installing.lock"), flock.SetPermissions(0o666))}, err
}

func (j *journal) close() error { return errors.Join(j.lock.Close(), j.root.Close()) }

// Recover puts back the files of an install that was killed half way.
func Recover(e *engine.Engine) (err error) {
	if e.Writable() != nil || !exists(e.Workspace.Path(journalFile)) {
		return nil //nolint:nilerr // a reader leaves it for the next writer
	}
	j, err := openJournal(e.Workspace)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, j.close()) }()
	if free, err := j.lock.TryLock(); !free {
		return err
	}
	return j.recover()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (j *journal) read(name string) ([]byte, error) {
	data, err := j.root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (j *journal) begin(run *catalog.Run, writes []write) error {
	entry := journalEntry{Run: run.ID, Seq: run.Snapshot + 1, Writes: slices.Clone(writes)}
	for i, w := range writes {
		current, err := j.read(w.Path)
		if err != nil {
			return err
		} else if !bytes.Equal(current, w.Old) || (current == nil) != (w.Old == nil) {
			return fmt.Errorf("%s has changed since the plan was made; try again", w.Path)
		}
		entry.Writes[i].New = digest(w.content)
	}
	text, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	for _, w := range append([]write{{Path: journalFile, content: text}}, writes...) {
		if err := j.put(w.Path, w.content); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) end() error { return j.put(journalFile, nil) }

// recover settles the journal, if there is one. A file that someone has changed since is left alone.
func (j *journal) recover() error {
	text, err := j.read(journalFile)
	if text == nil || err != nil {
		return err
	}
	var entry journalEntry
	if err := json.Unmarshal(text, &entry); err != nil {
		return fmt.Errorf("%s is damaged; remove it: %w", journalFile, err)
	}
	if j.workspace.Lake.Committed(entry.Seq, entry.Run) {
		return j.end()
	}
	for _, w := range entry.Writes {
		if current, unreadable := j.read(w.Path); unreadable == nil && digest(current) == w.New {
			if err := j.put(w.Path, w.Old); err != nil {
				return fmt.Errorf("an unfinished install could not be taken back: %w", err)
			}
		}
	}
	return j.end()
}

// put replaces a file whole and durably, or with nil removes it and the folders that this leaves empty.
func (j *journal) put(name string, data []byte) error {
	folder := path.Dir(name)
	if data == nil {
		if err := j.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for folder != "." && folder != transformsDir && j.removeEmpty(folder) {
			folder = path.Dir(folder)
		}
		return nil
	}
	partial := path.Join(folder, ".installing")
	if err := j.root.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	err := j.root.WriteFile(partial, data, 0o666)
	if err == nil {
		err = lake.OSDisk{}.Sync(j.workspace.Path(partial))
	}
	if err == nil {
		err = j.root.Rename(partial, name)
	}
	if err != nil {
		_ = j.root.Remove(partial) // it may not have been made
		return err
	}
	return lake.OSDisk{}.Sync(j.workspace.Path(folder))
}

func (j *journal) removeEmpty(folder string) bool {
	info, err := j.root.Lstat(folder)
	return err == nil && info.IsDir() && j.root.Remove(folder) == nil
}
