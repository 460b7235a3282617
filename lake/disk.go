package lake

import (
	"errors"
	"os"
	"path/filepath"
)

// Disk is every way in which a commit changes the file system. Tests put in
// one that fails, to show that a commit is whole or absent.
type Disk interface {
	// WriteFile creates a file and syncs its contents.
	WriteFile(path string, data []byte) error
	// Sync flushes a file, or a folder's list of names.
	Sync(path string) error
	// Link gives a file a second name, and fails if that name is taken.
	Link(existing, path string) error
	// Rename moves a file, over any that has that name.
	Rename(from, to string) error
	Mkdir(path string) error
	Remove(path string) error
}

// OSDisk is the real file system.
type OSDisk struct{}

// WriteFile implements Disk.
func (OSDisk) WriteFile(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Sync(), f.Close())
}

// Sync implements Disk.
func (OSDisk) Sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Link implements Disk.
func (OSDisk) Link(existing, path string) error { return os.Link(existing, path) }

// Rename implements Disk.
func (OSDisk) Rename(from, to string) error { return os.Rename(from, to) }

// Mkdir implements Disk.
func (OSDisk) Mkdir(path string) error { return os.Mkdir(path, 0o777) }

// Remove implements Disk.
func (OSDisk) Remove(path string) error { return os.Remove(path) }

// makeDirs creates dir and its missing parents durably, and returns those it
// made, outermost first.
func makeDirs(disk Disk, dir string) ([]string, error) {
	if _, err := os.Stat(dir); err == nil {
		return nil, nil
	}
	made, err := makeDirs(disk, filepath.Dir(dir))
	if err != nil {
		return made, err
	}
	if err := disk.Mkdir(dir); err != nil {
		return made, err
	}
	return append(made, dir), disk.Sync(filepath.Dir(dir))
}

// place makes path appear whole or not at all, and never replaces a file. The
// caller holds the writer lock, and syncs the folder afterwards.
func place(disk Disk, path string, data []byte) error { return writeVia(disk, path, data, disk.Link) }

// replace is place for a file that may be there already, and that can be made again if it is lost.
func replace(disk Disk, path string, data []byte) error {
	return writeVia(disk, path, data, disk.Rename)
}

func writeVia(disk Disk, path string, data []byte, name func(temp, path string) error) error {
	temp := filepath.Join(filepath.Dir(path), ".pending")
	// A leftover may still be a second name of a finished file: writing through it would change that file.
	if err := disk.Remove(temp); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	err := disk.WriteFile(temp, data)
	if err == nil {
		err = name(temp, path)
	}
	_ = disk.Remove(temp) // a leftover is harmless
	return err
}
