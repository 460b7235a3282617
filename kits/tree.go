package kits

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tarn/catalog"
)

// tree is a kit's files, by path. It is held in memory, so that what is installed is what was planned.
type tree map[string][]byte

// under returns the paths in a folder, at any depth, in order.
func (t tree) under(folder string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return !strings.HasPrefix(name, folder+"/") })
}

// writeZip writes the same bytes for the same files, whole or not at all.
func (t tree) writeZip(target string) error {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(t)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = member.Write(t[name])
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return catalog.WriteFile(target, data.Bytes())
}

// writeFolder replaces the parts of a kit in a folder, once all are written. Its other files, such as a README, stay.
func (t tree) writeFolder(target string) (err error) {
	if err := os.MkdirAll(target, 0o777); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(target, ".packing-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(partial)) }()
	for name, data := range t {
		file := filepath.Join(partial, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666)); err != nil {
			return err
		}
	}
	for _, part := range kitParts {
		if err := os.RemoveAll(filepath.Join(target, part)); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(partial, part), filepath.Join(target, part)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
