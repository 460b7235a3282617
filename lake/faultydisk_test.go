package lake_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

type fault string

const (
	oneError fault = "one error"
	diskFull fault = "disk full"
	// After a power cut every operation fails, and what was not synced may be lost.
	powerCut fault = "power cut"
)

// faultyDisk fails from one operation on, and remembers what has not been synced.
type faultyDisk struct {
	fault     fault
	failAt    int
	operation int
	// unsynced holds the changes to folders that a power cut can still take back, oldest first.
	unsynced []folderChange
	synced   map[string]bool
}

type folderChange struct {
	dir      string
	takeBack func()
}

func (d *faultyDisk) reached() bool { return d.operation > d.failAt }

func (d *faultyDisk) fail(needsSpace bool) error {
	d.operation++
	switch {
	case !d.reached():
	case d.fault == diskFull && needsSpace:
		return syscall.ENOSPC
	case d.fault == powerCut || d.operation == d.failAt+1:
		return syscall.EIO
	}
	return nil
}

// change does something to the name path, noting how to put back what was there.
func (d *faultyDisk) change(path string, needsSpace bool, do func() error) error {
	if err := d.fail(needsSpace); err != nil {
		return err
	}
	old, absent := os.ReadFile(path)
	if err := do(); err != nil {
		return err
	}
	d.unsynced = append(d.unsynced, folderChange{filepath.Dir(path), func() {
		if _ = os.RemoveAll(path); absent == nil {
			_ = os.WriteFile(path, old, 0o666)
		}
	}})
	return nil
}

func (d *faultyDisk) WriteFile(path string, data []byte) error {
	wasAlive := !d.reached()
	err := d.change(path, true, func() error { return os.WriteFile(path, data, 0o666) })
	if d.synced[path] = err == nil; err != nil && wasAlive {
		_ = os.WriteFile(path, data[:len(data)/2], 0o666)
	}
	return err
}

func (d *faultyDisk) Sync(path string) error {
	if err := d.fail(false); err != nil {
		return err
	}
	d.synced[path] = true
	d.unsynced = slices.DeleteFunc(d.unsynced, func(c folderChange) bool { return c.dir == path })
	return nil
}

func (d *faultyDisk) Link(existing, path string) error {
	if !d.synced[existing] {
		return errors.New("a file was given its lasting name before its contents were synced")
	}
	return d.change(path, true, func() error { return os.Link(existing, path) })
}

func (d *faultyDisk) Rename(from, to string) error {
	return d.change(to, false, func() error { return os.Rename(from, to) })
}

func (d *faultyDisk) Mkdir(path string) error {
	return d.change(path, true, func() error { return os.Mkdir(path, 0o777) })
}

func (d *faultyDisk) Remove(path string) error {
	return d.change(path, false, func() error { return os.Remove(path) })
}

// lose takes back the unsynced changes for which lost is true. Folders reach the disk in no set order.
func (d *faultyDisk) lose(lost func() bool) {
	for _, c := range slices.Backward(d.unsynced) {
		if lost() {
			c.takeBack()
		}
	}
}
