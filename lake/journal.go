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

// index is the version of every table as of a commit whose entries are all
// published. It saves listing folders that grow with every commit, and shows
// when a log has lost its last entry. The records can always rebuild it.
type index struct {
	Seq      int64            `json:"seq"`
	Versions map[string]int64 `json:"versions"`
}

func (x *index) apply(seq int64, r record) {
	x.Seq = seq
	for _, e := range r.Entries {
		x.Versions[e.Table] = e.Version
	}
}

func (l *Lake) journalDir() string { return filepath.Join(l.dir(), "_journal") }

func (l *Lake) indexPath() string { return filepath.Join(l.journalDir(), "_index.json") }

func (l *Lake) recordPath(seq int64) string {
	return filepath.Join(l.journalDir(), delta.EntryName(seq))
}

func (l *Lake) readRecord(seq int64) (record, error) {
	var r record
	text, err := delta.ReadFile(l.recordPath(seq))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	for _, e := range r.Entries {
		if !filepath.IsLocal(e.Table) || e.Version < 0 {
			err = fmt.Errorf("it names version %d of %q, which is outside the lake", e.Version, e.Table)
		}
	}
	if err != nil {
		return record{}, &DamageError{Path: l.recordPath(seq), Err: err}
	}
	return r, nil
}

// Committed reports whether the commit numbered seq was made under that id.
func (l *Lake) Committed(seq int64, id string) bool {
	r, err := l.readRecord(seq)
	return err == nil && r.ID == id
}

// head returns the index as of the latest commit, and the records that may not be published yet.
func (l *Lake) head() (index, []record, error) {
	var x index
	if text, err := os.ReadFile(l.indexPath()); err != nil || json.Unmarshal(text, &x) != nil || x.Versions == nil {
		if x, err = l.rebuildIndex(); err != nil {
			return x, nil, err
		}
	}
	var recent []record
	for {
		r, err := l.readRecord(x.Seq + 1)
		if errors.Is(err, os.ErrNotExist) {
			return x, recent, nil
		} else if err != nil {
			return x, nil, err
		}
		x.apply(x.Seq+1, r)
		recent = append(recent, r)
	}
}

// rebuildIndex returns the index up to the record before the last, which a later commit proves published.
func (l *Lake) rebuildIndex() (index, error) {
	x := index{Seq: -1, Versions: map[string]int64{}}
	seqs, err := l.recordNumbers()
	if len(seqs) == 0 {
		return x, err
	}
	for _, seq := range seqs[:len(seqs)-1] {
		if r, err := l.readRecord(seq); err == nil { // past one that is lost, a table's own log has the last word
			x.apply(seq, r)
		}
	}
	x.Seq = seqs[len(seqs)-1] - 1
	return x, err
}

func (l *Lake) recordNumbers() (seqs []int64, err error) {
	names, err := listNames(l.journalDir())
	for _, name := range names {
		if seq, ok := delta.EntryVersion(name); ok {
			seqs = append(seqs, seq)
		}
	}
	return seqs, err
}

// publish copies the entries of records into their tables' logs, where other
// tools see them, and then stores x. It can be repeated, and never replaces an entry.
func (l *Lake) publish(records []record, x index) error {
	for _, r := range records {
		for _, e := range r.Entries {
			if err := l.publishEntry(e); err != nil {
				return err
			}
		}
	}
	text, err := json.Marshal(x)
	if err != nil {
		return err
	}
	return replace(l.Disk, l.indexPath(), text)
}

func (l *Lake) publishEntry(e entry) error {
	log := &tableLog{dir: filepath.Join(l.dir(), e.Table)}
	if _, err := os.Stat(log.dir); errors.Is(err, os.ErrNotExist) {
		return nil // the user has deleted the object's folder
	}
	if _, err := makeDirs(l.Disk, log.path("")); err != nil {
		return err
	}
	path := log.path(delta.EntryName(e.Version))
	found, err := os.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		err = place(l.Disk, path, []byte(e.Log))
	case err == nil && string(found) != e.Log:
		err = foreignEntry(path)
	}
	if err != nil {
		return err
	}
	if err := l.Disk.Sync(log.path("")); err != nil {
		return err
	}
	if e.Version > 0 && e.Version%checkpointEvery == 0 {
		_ = log.checkpoint(l.Disk, e.Version) // without it, reading is only slower
	}
	return nil
}
