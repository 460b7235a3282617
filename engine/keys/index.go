// Package keys finds rows by their keys without reading them. For each data
// file it keeps a file of its keys' hashes, in row order. Equal keys have equal
// hashes, so the hashes rule rows out, and the rows that remain are compared by
// value. They are only a cache: what is missing or damaged is made again.
package keys

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"github.com/zeebo/xxh3"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
	"tarn/lake/delta"
)

// Index is the hashes of one key of one object.
type Index struct {
	DB *duck.DB
	// Dir keeps the object's hashes between jobs. New ones stay in DB's scratch folder until Keep.
	Dir    string
	Fields lake.Fields
	Key    []string
}

const suffix = ".hashes"

// name tells apart all that the hashes depend on. A name from lake.NewFileName is never used twice.
func (x Index) name(f lake.File) string {
	about := duck.Version()
	if !lake.IsFileName(filepath.Base(f.Path)) {
		about += f.Path
	}
	for _, name := range x.Key {
		field, _ := x.Fields.Find(name)
		about += "\x00" + field.Name + "\x00" + field.Type.String()
	}
	return fmt.Sprintf("%s.%016x%s", filepath.Base(f.Path), xxh3.HashString(about), suffix)
}

func storedRows(f lake.File) int64 { return f.Rows + f.Deleted.Count }

// with passes use the hashes of a file, deleted rows included.
func (x Index) with(ctx context.Context, f lake.File, use func(hashes []uint64)) error {
	scratch, err := x.DB.Scratch()
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	fresh := filepath.Join(scratch, x.name(f))
	if read(fresh, f, use) == nil || read(filepath.Join(x.Dir, x.name(f)), f, use) == nil {
		return nil
	}
	if err := x.build(ctx, f, fresh); err != nil {
		return err
	}
	return read(fresh, f, use)
}

// A file of hashes is those numbers and then their CRC-32C, in the machine's byte order.
const hashBytes, sumBytes = 8, 4

// mapped passes use the bytes of a file of hashes, split into the hashes and their checksum.
func mapped(file *os.File, f lake.File, use func(hashes, sum []byte) error) error {
	size := storedRows(f) * hashBytes
	if info, err := file.Stat(); err != nil || info.Size() != size+sumBytes {
		return errors.Join(err, fmt.Errorf("%s has the wrong size", file.Name()))
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(size+sumBytes), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return err
	}
	defer syscall.Munmap(data) //nolint:errcheck // it fails only for what was never mapped
	return use(data[:size], data[size:])
}

func checksum(hashes []byte) []byte {
	return binary.NativeEndian.AppendUint32(nil, crc32.Checksum(hashes, delta.Castagnoli))
}

func read(path string, f lake.File, use func(hashes []uint64)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return mapped(file, f, func(hashes, sum []byte) error {
		if !slices.Equal(sum, checksum(hashes)) {
			return fmt.Errorf("%s has the wrong checksum", path)
		}
		use(unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(hashes))), len(hashes)/hashBytes))
		return nil
	})
}

func (x Index) build(ctx context.Context, f lake.File, path string) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	whole, size := f, storedRows(f)*hashBytes
	whole.Deleted = lake.Vector{}
	// With no filter, each chunk is a run of rows.
	err = x.DB.EachPlace(ctx, sqltext.ScanPositions(x.Fields, lake.Files{whole}), "hash("+sqltext.Columns("", x.Key)+")", func(p duck.Places) error {
		_, err := file.WriteAt(unsafe.Slice((*byte)(unsafe.Pointer(&p.Values[0])), len(p.Values)*hashBytes), int64(p.Positions[0])*hashBytes)
		return err
	})
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || info.Size() != size {
		return &lake.DamageError{Path: f.Path, Err: errors.Join(err, fmt.Errorf("it does not hold the %d rows that the log says", storedRows(f)))}
	}
	if err := file.Truncate(size + sumBytes); err != nil {
		return err
	}
	return mapped(file, f, func(hashes, _ []byte) error {
		_, err := file.WriteAt(checksum(hashes), size)
		return err
	})
}

// Keep leaves in dir the hashes of an object's files, those in scratch too, and no
// others. The caller holds the writer lock. What it fails to keep is only made again.
func Keep(dir, scratch string, files lake.Files) {
	live := map[string]bool{}
	for _, f := range files {
		live[filepath.Base(f.Path)] = true
	}
	for _, from := range []string{dir, scratch} {
		entries, _ := os.ReadDir(from)
		for _, e := range entries {
			name, isHashes := strings.CutSuffix(e.Name(), suffix)
			switch wanted := live[strings.TrimSuffix(name, filepath.Ext(name))]; {
			case from == dir && !wanted:
				_ = os.Remove(filepath.Join(dir, e.Name()))
			case from == scratch && wanted && isHashes && os.MkdirAll(dir, 0o777) == nil:
				_ = os.Rename(filepath.Join(scratch, e.Name()), filepath.Join(dir, e.Name()))
			}
		}
	}
}
