package lake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"tarn/lake/delta"
)

// DefaultRetention is how long past versions stay readable.
const DefaultRetention = 7 * 24 * time.Hour

// Litter is the files of one object that no version worth keeping needs.
type Litter struct {
	Object Name
	// Files have a path and a size.
	Files Files
}

// Vacuum is what a vacuum would remove.
type Vacuum struct {
	Litter []Litter
	// HeldBack is true if versions were kept only because another process may be reading them.
	HeldBack bool
}

// Files returns all that the vacuum would remove.
func (v *Vacuum) Files() (files Files) {
	for _, litter := range v.Litter {
		files = append(files, litter.Files...)
	}
	return files
}

// PlanVacuum finds the data files and checkpoints that were replaced before a
// time and that no reader needs. The logs stay, as the history. An object that
// cannot be read is left alone, and reported in the error.
func (w *Writer) PlanVacuum(before time.Time) (Vacuum, error) {
	var v Vacuum
	var errs []error
	oldest := w.lake.oldestRead(w.Snapshot.Seq)
	for _, folder := range w.Snapshot.folders {
		o, err := w.Snapshot.load(folder)
		if err != nil || o != nil && o.Foreign {
			errs = append(errs, err)
			continue
		}
		log := &tableLog{dir: filepath.Join(w.lake.dir(), folder.table())}
		needed := map[string]bool{}
		if o != nil { // otherwise the folder is what a crash left of a first commit
			if needed, err = v.needed(o, before, oldest); err != nil {
				errs = append(errs, fmt.Errorf("cannot read %s: %w", folder, err))
				continue
			}
		} else if !IsTable(log.dir) {
			continue
		}
		files, err := unneeded(log, needed)
		if errs = append(errs, err); len(files) > 0 {
			v.Litter = append(v.Litter, Litter{Object: folder, Files: files})
		}
	}
	return v, errors.Join(errs...)
}

// needed returns the names of the files that the object's recent versions need.
func (v *Vacuum) needed(o *Object, before time.Time, oldestRead int64) (map[string]bool, error) {
	needed := map[string]bool{}
	for _, path := range o.Files.Paths() {
		needed[filepath.Base(path)] = true
	}
	version := o.Version
	for ; version > 0; version-- {
		entry, err := o.log.entry(version)
		if err != nil {
			return nil, err
		}
		expired := time.UnixMilli(entry.Info.Timestamp).Before(before)
		if expired && (entry.Info.Stamp == nil || entry.Info.Stamp.Seq <= oldestRead) {
			break
		}
		v.HeldBack = v.HeldBack || expired
		for _, action := range entry.Actions {
			if action.Remove == nil {
				continue
			}
			deleted, err := vectorIn(o.Dir, action.Remove.DeletionVector)
			if err != nil {
				return nil, err
			}
			needed[action.Remove.Path], needed[filepath.Base(deleted.Path)] = true, true
		}
	}
	// Going one further back keeps the checkpoint that other tools are pointed to, should the last have failed.
	for at := version - version%checkpointEvery - checkpointEvery; at <= o.Version; at += checkpointEvery {
		needed[delta.CheckpointName(at)] = true
	}
	return needed, nil
}

// unneeded returns the files, of those that tarn itself names, that needed lacks.
func unneeded(log *tableLog, needed map[string]bool) (files Files, err error) {
	for _, dir := range []string{log.dir, log.path("")} {
		names, err := listNames(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if _, _, checkpoint := delta.CheckpointPart(name); needed[name] || !checkpoint && !IsFileName(name) {
				continue
			}
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				files = append(files, File{Path: filepath.Join(dir, name), Size: info.Size()})
			}
		}
	}
	return files, nil
}

// NewFileName returns a name for a staged data file, which a commit keeps.
func NewFileName() string { return "part-" + uuid.NewString() + ".parquet" }

// IsFileName reports whether tarn gave that name to a file of rows or of deletion vectors.
func IsFileName(name string) bool {
	id := strings.TrimSuffix(strings.TrimPrefix(name, "part-"), ".parquet")
	_, vectors := delta.VectorFileID(name)
	return vectors || name == "part-"+id+".parquet" && uuid.Validate(id) == nil
}

// Remove carries a vacuum out. Stopping part way is harmless.
func (w *Writer) Remove(ctx context.Context, v Vacuum) error {
	for _, litter := range v.Litter {
		for _, f := range litter.Files {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := w.lake.Disk.Remove(f.Path); err != nil {
				return err
			}
		}
	}
	return nil
}
