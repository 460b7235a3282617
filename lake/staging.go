package lake

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
)

// Staging is a folder for files that a commit may take in. It is on the lake's
// file system, so taking a file in copies nothing.
type Staging struct {
	Dir  string
	lock *flock.Flock
}

func (l *Lake) stagingRoot() string { return filepath.Join(l.stateDir(), "staging") }

// Stage makes a staging folder. It stays locked while in use, so that one left
// by a dead process can be told apart and swept away.
func (l *Lake) Stage() (*Staging, error) {
	dir := filepath.Join(l.stagingRoot(), uuid.NewString())
	s := &Staging{Dir: dir, lock: flock.New(dir+".lock", flock.SetPermissions(0o666))}
	err := os.MkdirAll(l.stagingRoot(), 0o777)
	if err == nil {
		err = s.lock.Lock()
	}
	if err == nil {
		err = os.Mkdir(dir, 0o777)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the workspace cannot be written: %w", err), s.lock.Close())
	}
	return s, nil
}

// Close removes the folder and all that is in it.
func (s *Staging) Close() error {
	return errors.Join(os.RemoveAll(s.Dir), os.Remove(s.lock.Path()), s.lock.Close())
}

// sweepStaging removes the staging folders that nobody holds. It is best
// effort: what stays is swept by a later writer.
func (l *Lake) sweepStaging() {
	entries, _ := os.ReadDir(l.stagingRoot())
	for _, e := range entries {
		// A folder is made after its lock is held. A lock with no folder may be one that Stage is about to take.
		name, isLock := strings.CutSuffix(e.Name(), ".lock")
		if info, err := e.Info(); isLock && (err != nil || time.Since(info.ModTime()) < time.Minute) {
			continue
		}
		dir := filepath.Join(l.stagingRoot(), name)
		stale := Staging{Dir: dir, lock: flock.New(dir + ".lock")}
		if free, _ := stale.lock.TryLock(); free {
			_ = stale.Close()
		}
	}
}
