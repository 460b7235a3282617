package lake

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"tarn/lake/delta"
)

// File is a Parquet file of an object, or one staged to become so.
type File struct {
	Path string // absolute
	Size int64
	Rows int64
	// Fields is how many of the object's fields the file holds. Those added
	// after it was written come last, and read as null. It is 0 for a file of
	// another tool, which may hold any of them.
	Fields int
}

// fieldsTag is the tag of an add action that holds File.Fields.
const fieldsTag = "tarn.fields"

// Files are the data files of an object, in the order that its rows are shown.
type Files []File

// Rows returns the number of rows in all the files.
func (files Files) Rows() (n int64) {
	for _, f := range files {
		n += f.Rows
	}
	return n
}

// Paths returns where the files are.
func (files Files) Paths() []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// Size returns the bytes in all the files.
func (files Files) Size() (n int64) {
	for _, f := range files {
		n += f.Size
	}
	return n
}

// Object is one object as of a snapshot. It never changes.
type Object struct {
	Name Name
	Definition
	Dir     string
	Version int64
	Created time.Time
	Written time.Time
	Files   Files
	// Foreign marks a Delta table of another tool, which is read and never written.
	Foreign bool

	dropped  bool
	protocol delta.Protocol
	metadata delta.Metadata
}

func newObject(name Name, dir string, version int64, state *delta.State) (*Object, error) {
	if err := checkReadable(state); err != nil {
		return nil, err
	}
	// The folder names the object, but a name given again may differ in case.
	if SameName(state.Metadata.Name, name.Object) {
		name.Object = state.Metadata.Name
	}
	o := &Object{
		Name: name, Dir: dir, Version: version,
		Created: time.UnixMilli(state.Metadata.CreatedTime), Written: time.UnixMilli(state.LastCommit.Timestamp),
		Foreign:  !slices.Contains(state.Protocol.WriterFeatures, keyFeature),
		protocol: state.Protocol, metadata: state.Metadata,
	}
	if err := o.readMetadata(state.Metadata); err != nil {
		return nil, err
	}
	for _, add := range state.Files() {
		path, err := url.PathUnescape(add.Path)
		if err != nil || !filepath.IsLocal(path) {
			return nil, fmt.Errorf("its log names the file %q, which is outside its folder", add.Path)
		}
		var stats delta.Stats
		if err := json.Unmarshal([]byte(add.Stats), &stats); err != nil || stats.NumRecords == nil {
			return nil, fmt.Errorf("its log gives no row count for %s", add.Path)
		}
		fields, _ := strconv.Atoi(add.Tags[fieldsTag])
		o.Files = append(o.Files, File{Path: filepath.Join(dir, path), Size: add.Size, Rows: *stats.NumRecords, Fields: fields})
	}
	return o, nil
}
