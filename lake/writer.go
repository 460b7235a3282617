package lake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Writer is the right to commit, which one process holds at a time.
type Writer struct {
	// Snapshot is the lake as of taking the lock, so nothing can come between it and Commit.
	Snapshot *Snapshot

	lake *Lake
	lock *flock.Flock
}

func (l *Lake) stateDir() string { return filepath.Join(l.Root, ".tarn") }

// Write waits for the writer lock. job describes the caller to anyone who has
// to wait for it; waiting, if not nil, is told whom the caller waits for.
func (l *Lake) Write(ctx context.Context, job string, waiting func(holder string)) (*Writer, error) {
	if err := os.MkdirAll(l.stateDir(), 0o777); err != nil {
		return nil, fmt.Errorf("the workspace cannot be written: %w", err)
	}
	lock := flock.New(filepath.Join(l.stateDir(), "writer.lock"), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if waiting != nil {
			waiting(lockHolder(lock.Path()))
		}
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if ctx.Err() != nil {
		return nil, errors.Join(ctx.Err(), lock.Close())
	} else if err != nil {
		return nil, fmt.Errorf("the workspace cannot be written: %w", err)
	}
	w := &Writer{lake: l, lock: lock}
	_ = os.WriteFile(lock.Path(), fmt.Appendf(nil, "%s (process %d)", job, os.Getpid()), 0o666) // only a courtesy

	// Finish what a writer that died left half done, before building on it.
	if w.Snapshot, err = l.Snapshot(); err == nil {
		err = w.catchUp()
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	l.sweepStaging()
	return w, nil
}

// catchUp publishes the recent records, and forgets the objects whose folders were deleted by hand.
func (w *Writer) catchUp() error {
	s := w.Snapshot
	known, present := len(s.versions), map[string]bool{}
	for _, folder := range s.folders {
		present[folder.table()] = true
	}
	if maps.DeleteFunc(s.versions, func(table string, _ int64) bool { return !present[table] }); len(s.recent) == 0 && len(s.versions) == known {
		return nil
	}
	// A record that its writer never synced must not be published, or a power cut could leave half of it.
	if err := w.lake.Disk.Sync(w.lake.journalDir()); err != nil {
		return err
	}
	return w.lake.publish(s.recent, index{Seq: s.Seq, Versions: s.versions})
}

func lockHolder(path string) string {
	if holder, err := os.ReadFile(path); err == nil && len(holder) > 0 {
		return string(holder)
	}
	return "another writer"
}

// Close gives up the lock.
func (w *Writer) Close() error { return w.lock.Close() }
