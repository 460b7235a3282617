package lake

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// A process that reads holds a shared lock on the bytes of readers.lock from
// the oldest commit that it has read onward. Nobody ever waits for these
// locks: a vacuum only asks where they start, and keeps what those commits
// need. They end with the process, however it dies.
type pins struct {
	mu     sync.Mutex
	file   *os.File
	oldest int64
}

func (l *Lake) readersPath() string { return filepath.Join(l.stateDir(), "readers.lock") }

func (p *pins) open(path string) bool {
	if p.file == nil {
		_ = os.Mkdir(filepath.Dir(path), 0o777)
		// On a read-only disk this may fail, but nothing can be vacuumed there either.
		p.file, _ = os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o666)
		p.oldest = math.MaxInt64
	}
	return p.file != nil
}

// lock applies a lock to that many commits, starting with -1, the empty lake; 0 means all of them.
func (p *pins) lock(command int, kind int16, length int64) syscall.Flock_t {
	lock := syscall.Flock_t{Type: kind, Whence: io.SeekStart, Len: length}
	if syscall.FcntlFlock(p.file.Fd(), command, &lock) != nil {
		lock.Type = syscall.F_UNLCK // a file system without locks has no readers to know of
	}
	return lock
}

// pin keeps a vacuum off the files of every commit from seq on.
func (l *Lake) pin(seq int64) {
	l.pinFound(func() int64 { return seq })
}

// pinFound pins the commit that find returns. It pins every commit while find
// runs, so that no vacuum can come between the two.
func (l *Lake) pinFound(find func() int64) {
	p := &l.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.open(l.readersPath()) {
		find()
		return
	}
	p.lock(syscall.F_SETLK, syscall.F_RDLCK, 0)
	if p.oldest = max(min(p.oldest, find()), -1); p.oldest >= 0 {
		p.lock(syscall.F_SETLK, syscall.F_UNLCK, p.oldest+1)
	}
}

// Release lets a vacuum remove what this process has read so far. A process
// that lives long calls it when it holds no snapshot.
func (l *Lake) Release() {
	p := &l.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		p.lock(syscall.F_SETLK, syscall.F_UNLCK, 0)
		p.oldest = math.MaxInt64
	}
}

// oldestRead returns the oldest commit that another process may be reading, or latest if none is older.
func (l *Lake) oldestRead(latest int64) int64 {
	p := &l.pins
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.open(l.readersPath()) && latest >= 0 {
		held := p.lock(syscall.F_GETLK, syscall.F_WRLCK, latest+1)
		if held.Type == syscall.F_UNLCK {
			break
		}
		latest = held.Start - 1
	}
	return latest
}
