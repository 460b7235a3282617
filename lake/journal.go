package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"tarn/lake/delta"
)

// record is one commit. It holds the complete log entries of every object that
// the commit changes, so once it is on disk the commit has happened.
type record struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Entries []entry   `json:"entries"`
}

type entry struct {
	Table   string `json:"table"` // space/Object, as the folders are spelt
	Version int64  `json:"version"`
	Log     string `json:"log"`
}

func (r record) entryFor(table string) (entry, bool) {
	for _, e := range r.Entries {
		if e.Table == table {
			return e, true
		}
	}
	return entry{}, false
}

func (l *Lake) journalDir() string { return filepath.Join(l.dir(), "_journal") }

func (l *Lake) recordPath(seq int64) string {
	return filepath.Join(l.journalDir(), delta.EntryName(seq))
}

func (l *Lake) readRecord(seq int64) (record, error) {
	var r record
	data, err := os.ReadFile(l.recordPath(seq))
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return r, &DamageError{Path: l.recordPath(seq), Err: err}
	}
	for _, e := range r.Entries {
		if !filepath.IsLocal(e.Table) {
			return r, &DamageError{Path: l.recordPath(seq), Err: fmt.Errorf("it names %q, which is outside the lake", e.Table)}
		}
	}
	return r, nil
}

// latestEntry returns the highest number among the numbered files of dir, or -1.
func latestEntry(dir string) (int64, error) {
	f, err := os.Open(dir)
	if errors.Is(err, os.ErrNotExist) {
		return -1, nil
	} else if err != nil {
		return -1, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	latest := int64(-1)
	for _, name := range names {
		if n, ok := delta.EntryVersion(name); ok {
			latest = max(latest, n)
		}
	}
	return latest, err
}

// publish copies a record's entries into their tables' logs, where other tools
// see them. It can be repeated, and never replaces an entry.
func (l *Lake) publish(r record) error {
	for _, e := range r.Entries {
		logDir := filepath.Join(l.dir(), e.Table, delta.LogDir)
		if _, err := os.Stat(filepath.Dir(logDir)); errors.Is(err, os.ErrNotExist) {
			continue // the user has deleted the object's folder
		}
		if _, err := makeDirs(l.Disk, logDir); err != nil {
			return err
		}
		path := filepath.Join(logDir, delta.EntryName(e.Version))
		found, err := os.ReadFile(path)
		switch {
		case errors.Is(err, os.ErrNotExist):
			err = place(l.Disk, path, []byte(e.Log))
		case err == nil && string(found) != e.Log:
			err = fmt.Errorf("%s was not written by tarn, which has committed that version itself; move the file out of the log to go on", path)
		}
		if err != nil {
			return err
		}
		if err := l.Disk.Sync(logDir); err != nil {
			return err
		}
	}
	return nil
}

// DamageError reports a stored file that is missing or cannot be read.
type DamageError struct {
	Path string
	Err  error
}

func (e *DamageError) Error() string {
	if errors.Is(e.Err, os.ErrNotExist) {
		return e.Path + " is missing; restore it from a backup"
	}
	return fmt.Sprintf("%s is damaged (%v); restore it from a backup", e.Path, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// Committed reports whether the commit numbered seq was made under that id.
func (l *Lake) Committed(seq int64, id string) bool {
	r, err := l.readRecord(seq)
	return err == nil && r.ID == id
}
