package lake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"

	"tarn/lake/delta"
)

// File is a Parquet file of an object, or one staged to become so.
type File struct {
	Path string // absolute
	Size int64
	// Rows leaves out those that are Deleted.
	Rows    int64
	Deleted Vector
	// Fields is how many of the object's fields the file holds. Those added
	// after it was written come last, and read as null. It is 0 for a file of
	// another tool, which may hold any of them.
	Fields int
	// Partition, in another tool's table, holds the fields that the log gives instead of the file.
	Partition *Partition

	// checksum is the CRC-32C of a committed file, in hexadecimal.
	checksum string
	// committed is when it first entered the log, in Unix milliseconds.
	committed int64
}

// Partition is the value that some fields have in every row of a file, by field name.
type Partition map[string]Cell

// Value returns the value of a field and true if the partition gives it, and otherwise null.
func (p *Partition) Value(field string) (Cell, bool) {
	if p == nil {
		return NullCell, false
	}
	if cell, ok := (*p)[field]; ok {
		return cell, true
	}
	return NullCell, false
}

// The tags of an add action.
const (
	fieldsTag   = "tarn.fields"
	checksumTag = "tarn.crc32c"
)

// Files are the data files of an object, in the order that its rows are shown.
type Files []File

// Rows returns the number of rows in all the files.
func (files Files) Rows() (n int64) {
	for _, f := range files {
		n += f.Rows
	}
	return n
}

// Size returns the bytes in all the files.
func (files Files) Size() (n int64) {
	for _, f := range files {
		n += f.Size
	}
	return n
}

// Paths returns all that has to be read for the rows: the files, and their deletion vectors.
func (files Files) Paths() (paths []string) {
	for _, f := range files {
		if paths = append(paths, f.Path); f.Deleted.Count > 0 {
			paths = append(paths, f.Deleted.Path)
		}
	}
	return paths
}

// Find returns the file at a path.
func (files Files) Find(path string) (File, bool) {
	i := slices.IndexFunc(files, func(f File) bool { return f.Path == path })
	if i < 0 {
		return File{}, false
	}
	return files[i], true
}

// Without returns the files that others lacks, or has with other rows deleted.
func (files Files) Without(others Files) Files {
	theirs := make(map[string]Vector, len(others))
	for _, f := range others {
		theirs[f.Path] = f.Deleted
	}
	var rest Files
	for _, f := range files {
		if deleted, has := theirs[f.Path]; !has || deleted != f.Deleted {
			rest = append(rest, f)
		}
	}
	return rest
}

// quickCheckBytes is the size up to which a checksum takes about a millisecond.
const quickCheckBytes = 4 << 20

// Check returns a *DamageError if a file is missing, has the wrong size, or has the
// wrong checksum and is small or touched since its commit. It is quick enough to call before every read.
func (files Files) Check() error { return files.check(quickCheckBytes) }

// Verify is Check with the checksum of every file, however large.
func (files Files) Verify() error { return files.check(1 << 62) }

func (files Files) check(readUpTo int64) error {
	for _, f := range files {
		info, err := os.Stat(f.Path)
		if err == nil && info.Size() != f.Size {
			err = fmt.Errorf("it has %d bytes, not %d", info.Size(), f.Size)
		}
		if err == nil && f.checksum != "" {
			err = f.verify(info, readUpTo)
		}
		if err != nil {
			return &DamageError{Path: f.Path, Err: err}
		}
		if _, err := f.Deleted.Read(); err != nil {
			return err
		}
	}
	return nil
}

func (f File) verify(info os.FileInfo, readUpTo int64) error {
	touched := info.ModTime().UnixMilli() > f.committed
	if f.Size > readUpTo && !touched {
		return nil
	}
	if sum, err := checksum(f.Path); err != nil {
		return err
	} else if sum != f.checksum {
		return errors.New("its checksum is wrong")
	}
	if touched && f.Size > quickCheckBytes { // it was only copied, so spare later readers, if the disk allows
		_ = os.Chtimes(f.Path, time.Time{}, time.UnixMilli(f.committed))
	}
	return nil
}

func checksum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := crc32.New(delta.Castagnoli)
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{f}, make([]byte, 256<<10)) // hiding WriteTo makes it use the buffer
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

// add returns the action that brings the file, which is in its table's folder, into the table.
func (f File) add(now int64) *delta.Add {
	return &delta.Add{
		Path: filepath.Base(f.Path), PartitionValues: map[string]string{}, Size: f.Size, ModificationTime: cmp.Or(f.committed, now),
		DeletionVector: f.Deleted.descriptor(),
		Stats:          fmt.Sprintf(`{"numRecords":%d}`, f.Rows+f.Deleted.Count), Tags: map[string]string{fieldsTag: strconv.Itoa(f.Fields), checksumTag: f.checksum},
	}
}

// readFile returns the file that an add action names.
func (o *Object) readFile(add delta.Add) (File, error) {
	path, err := url.PathUnescape(add.Path)
	if parsed, _ := url.Parse(add.Path); err != nil || !filepath.IsLocal(path) || filepath.Clean(path) == "." || parsed != nil && parsed.IsAbs() {
		return File{}, fmt.Errorf("its log names the file %q, which is outside its folder", add.Path)
	}
	f := File{Path: filepath.Join(o.Dir, path), Size: add.Size, checksum: add.Tags[checksumTag], committed: add.ModificationTime}
	if !o.Foreign {
		f.Fields, _ = strconv.Atoi(add.Tags[fieldsTag])
	}
	var stats delta.Stats
	if json.Unmarshal([]byte(add.Stats), &stats) == nil && stats.NumRecords != nil && *stats.NumRecords >= 0 {
		f.Rows = *stats.NumRecords
	} else if f.Rows, err = countRows(f); err != nil { // statistics are optional
		return f, &DamageError{Path: f.Path, Err: err}
	}
	if f.Deleted, err = vectorIn(o.Dir, add.DeletionVector); err != nil {
		return f, err
	} else if f.Rows -= f.Deleted.Count; f.Rows < 0 {
		return f, fmt.Errorf("its log deletes more rows of %s than it has", add.Path)
	}
	if len(o.metadata.PartitionColumns) > 0 {
		f.Partition, err = o.readPartition(add.PartitionValues)
	}
	return f, err
}

func countRows(f File) (int64, error) {
	data, err := os.Open(f.Path)
	if err != nil {
		return 0, err
	}
	defer data.Close()
	opened, err := parquet.OpenFile(data, f.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return 0, err
	}
	return opened.NumRows(), nil
}

func (o *Object) readPartition(values map[string]string) (*Partition, error) {
	partition := Partition{}
	for _, name := range o.metadata.PartitionColumns {
		f, err := o.Fields.Find(name)
		if partition[f.Name] = NullCell; err == nil && values[name] != "" {
			partition[f.Name], err = ParseCell(f.Type, values[name])
		}
		if err != nil {
			return nil, fmt.Errorf("its partition %s cannot be read: %w", name, err)
		}
	}
	return &partition, nil
}

// DamageError reports a stored file that is missing or cannot be read.
type DamageError struct {
	Path string
	Err  error
	// InJournal is true if the journal should hold a copy.
	InJournal bool
}

func (e *DamageError) Error() string {
	fault, remedy := fmt.Sprintf("is damaged (%v)", e.Err), "restore it from a backup"
	if errors.Is(e.Err, os.ErrNotExist) {
		fault = "is missing"
	}
	if e.InJournal {
		remedy = "`tarn repair` restores it from the journal"
	} else if IsFileName(filepath.Base(e.Path)) {
		remedy += ", or go back to before it was written with `tarn undo`; a version that `tarn vacuum` has cleared cannot be read"
	}
	return e.Path + " " + fault + "; " + remedy
}

func (e *DamageError) Unwrap() error { return e.Err }

// Measure fills in the size and the rows of a file that another program has staged.
func (f *File) Measure() error {
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	f.Size = info.Size()
	f.Rows, err = countRows(*f)
	return err
}
