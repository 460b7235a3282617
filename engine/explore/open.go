package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tarn/catalog/salesforce"
	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/ingest"
	"tarn/lake"
	"tarn/lake/window"
)

// Object returns the table of an object. It reads nothing yet.
func (e *Explorer) Object(o *lake.Object) *Table {
	t := &Table{explorer: e, Name: o.Name.String(), Key: o.Key, Object: o}
	if o.Past {
		t.Name = fmt.Sprintf("%s@%d", o.Name, o.Version)
	}
	t.setFiles(window.OpenFiles(o.Fields, o.Files))
	return t
}

// Open returns the table of a file, of a Delta table's folder, or of all the files under any other folder.
func (e *Explorer) Open(ctx context.Context, path string, options files.Options) (*Table, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	t := &Table{explorer: e, Name: filepath.Base(path), Path: path, Options: options, opened: entryOf(path, info)}
	if lake.IsTable(path) {
		if t.Object, err = lake.OpenTable(path); err != nil {
			return nil, fmt.Errorf("cannot read the Delta table %s: %w", path, err)
		}
		t.Key = t.Object.Key
		t.setFiles(window.OpenFiles(t.Object.Fields, t.Object.Files))
		return t, nil
	}
	stored, unreadable := openInPlace(ctx, t.opened)
	if stored != nil && options.Format == "" {
		t.setFiles(stored)
		return t, nil
	} else if unreadable != nil && !errors.Is(unreadable, window.ErrUnreadable) {
		return nil, unreadable
	}
	dir, err := e.keeping(func(db *duck.DB) error {
		source, err := files.Open(ctx, db, []string{path}, options)
		if err != nil {
			return err
		} else if len(source.Staged) == 0 {
			return t.setQuery(ctx, db, source.Fields, source.SQL)
		}
		t.setFiles(window.OpenFiles(source.Fields, source.Staged))
		return nil
	})
	if err != nil {
		return nil, err
	}
	t.dirs = []string{dir}
	return t, nil
}

// Reopen returns the table's object or file as it is now, or nil if it has not changed.
func (t *Table) Reopen(ctx context.Context) (*Table, error) {
	if t.Path != "" {
		info, err := os.Stat(t.Path)
		if err != nil || entryOf(t.Path, info) == t.opened {
			return nil, err
		}
		return t.explorer.Open(ctx, t.Path, t.Options)
	}
	now, err := t.explorer.OpenObject(t.Name)
	if err != nil || now.Object.Version == t.Object.Version {
		return nil, err
	}
	return now, nil
}

// OpenObject returns the table of an object as it is now.
func (e *Explorer) OpenObject(name string) (*Table, error) {
	snapshot, err := e.engine.Snapshot()
	if err != nil {
		return nil, err
	}
	o, err := snapshot.Object(name)
	if err != nil {
		return nil, err
	}
	return e.Object(o), nil
}

func isParquet(path string) bool {
	return lake.HasName([]string{".parquet", ".pq"}, filepath.Ext(path))
}

// openInPlace opens a Parquet file, or a flat folder of them that share their
// fields. For anything else it returns nil.
func openInPlace(ctx context.Context, target Entry) (*window.Table, error) {
	paths := []string{target.Path}
	if target.Folder {
		entries, err := List(target.Path)
		if err != nil {
			return nil, err
		}
		paths = nil
		for _, entry := range entries {
			paths = append(paths, entry.Path)
		}
		slices.Sort(paths) // as the engine reads them
	}
	if len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return !isParquet(p) }) {
		return nil, nil
	}
	var first *window.Table
	var all lake.Files
	for _, path := range paths {
		one, err := window.Open(path)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		if first = cmp.Or(first, one); !slices.EqualFunc(first.Fields(), one.Fields(), sameField) {
			return nil, nil
		}
		all = append(all, one.Files()...)
	}
	if len(all) == 1 {
		return first, nil
	}
	return window.OpenFiles(first.Fields(), all), nil
}

func sameField(a, b lake.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }

// Entry is a data file or a folder.
type Entry struct {
	Path     string
	Folder   bool
	Size     int64
	Modified time.Time
}

// List returns the folders in dir and then its data files, each by name. It
// leaves out what tools keep for themselves: names that start with . or _.
func List(dir string) ([]Entry, error) {
	found, err := os.ReadDir(dir)
	var folders, data []Entry
	for _, f := range found {
		path := filepath.Join(dir, f.Name())
		info, err := os.Stat(path) // follows links; a broken one is left out
		if err != nil || strings.HasPrefix(f.Name(), ".") || strings.HasPrefix(f.Name(), "_") && !strings.Contains(f.Name(), "=") {
			continue
		}
		if entry := entryOf(path, info); entry.Folder {
			folders = append(folders, entry)
		} else if files.Known(path) || ingest.IsManifestName(path) || salesforce.IsDefinitionName(path) {
			data = append(data, entry)
		}
	}
	return append(folders, data...), err
}

func entryOf(path string, info fs.FileInfo) Entry {
	return Entry{Path: path, Folder: info.IsDir(), Size: info.Size(), Modified: info.ModTime()}
}

// Stored returns the Parquet files that the table's object or path consists of, if it is Parquet.
func (t *Table) Stored() []string {
	if t.Object != nil {
		return slices.DeleteFunc(t.Object.Files.Paths(), func(path string) bool { return !isParquet(path) })
	}
	return parquetUnder(t.Path)
}

func parquetUnder(path string) (paths []string) {
	entries, err := List(path)
	if err != nil && isParquet(path) {
		return []string{path}
	}
	for _, entry := range entries {
		paths = append(paths, parquetUnder(entry.Path)...)
	}
	return paths
}
