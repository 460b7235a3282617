package lake

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"tarn/lake/delta"
)

// Repair restores missing and damaged log entries from the journal, and
// returns their paths. A damaged one is kept beside its replacement. The error
// reports what is still wrong, after every data file's checksum is verified.
func (w *Writer) Repair() (restored []string, err error) {
	l := w.lake
	seqs, err := l.recordNumbers()
	if err != nil {
		return nil, err
	}
	// Newest first, and only downward: an object of the same name may have been deleted by hand and made again.
	below := map[string]int64{}
	for _, seq := range slices.Backward(seqs) {
		r, _ := l.readRecord(seq) // one that is lost has nothing to give
		for _, e := range r.Entries {
			if limit, seen := below[e.Table]; seen && e.Version >= limit {
				continue
			}
			below[e.Table] = e.Version
			path, err := l.restoreEntry(e)
			if err != nil {
				return restored, err
			} else if path != "" {
				restored = append(restored, path)
			}
		}
	}
	snapshot, err := l.Snapshot()
	if err != nil {
		return restored, err
	}
	objects, err := snapshot.Objects()
	for _, o := range objects {
		err = errors.Join(err, o.Files.Verify())
	}
	return restored, err
}

// restoreEntry publishes e again if its file is missing or damaged, and then returns the path.
func (l *Lake) restoreEntry(e entry) (string, error) {
	dir := filepath.Join(l.dir(), e.Table)
	path := filepath.Join(dir, delta.LogDir, delta.EntryName(e.Version))
	text, err := os.ReadFile(path)
	if _, gone := os.Stat(dir); gone != nil || string(text) == e.Log {
		return "", nil //nolint:nilerr // an object whose folder was deleted is not damaged
	}
	if err == nil {
		if found, err := delta.Decode(text); err == nil && found.Info.Stamp != nil {
			return "", nil // sound, so the table has come from another workspace
		}
		if err := l.Disk.Rename(path, filepath.Join(filepath.Dir(path), ".damaged-"+filepath.Base(path))); err != nil {
			return "", err
		}
	}
	return path, l.publishEntry(e)
}
