package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"tarn/lake"
)

// Listing sums up the files that a path stands for, without reading them.
type Listing struct {
	// Fingerprint stands for their names, sizes and times of writing. It survives a move of their folder.
	Fingerprint string
	// Changed is when any of them was last written, renamed or replaced.
	Changed time.Time

	written time.Time
	size    int64
	// identity also tells a file from one that was given its size and time.
	identity string
}

// List looks at the files that Open would read for a file, a folder or a pattern.
func List(ctx context.Context, path string) (l Listing, err error) {
	loose, strict := sha256.New(), sha256.New()
	g := gatherer{seen: map[string]bool{}, list: func(abs, below string, info fs.FileInfo) error {
		var stat unix.Stat_t
		if err := unix.Stat(abs, &stat); err != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a plain file", abs)
		}
		changed := time.Unix(stat.Ctim.Unix())
		fmt.Fprintf(loose, "%q %d %d\n", below, info.Size(), info.ModTime().UnixNano())
		fmt.Fprintf(strict, "%q %d %d\n", abs, stat.Ino, changed.UnixNano())
		l.size, l.Changed, l.written = l.size+info.Size(), later(l.Changed, changed), later(l.written, info.ModTime())
		return nil
	}}
	if lake.IsTable(path) {
		path = filepath.Join(path, "_delta_log", "*.json")
	}
	if err := g.add(ctx, path); err != nil {
		return Listing{}, err
	}
	l.Fingerprint = fmt.Sprintf("%.16x", loose.Sum(nil))
	l.identity = fmt.Sprintf("%s %x", l.Fingerprint, strict.Sum(nil))
	return l, nil
}

// Identity stands for the bytes that the files have held since a time. It is
// empty if they were written too close to that time to be sure.
func (l Listing) Identity(since time.Time) string {
	if since.Sub(l.written) <= tick || l.Changed.After(since) {
		return ""
	}
	return l.identity
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
