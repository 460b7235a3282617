package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"tarn/engine/files"
	"tarn/engine/sqltext"
	"tarn/lake"
	"tarn/lake/window"
)

// Head returns count rows of an object or a file, from offset. Parquet is read
// in place, without starting DuckDB, unless only DuckDB can read it.
func (e *Engine) Head(ctx context.Context, target string, options files.Options, offset int64, count int) (rows lake.Rows, err error) {
	object, err := e.ObjectOrFile(target)
	if err != nil {
		return rows, err
	}
	var table *window.Table
	if object == nil && lake.IsTable(target) {
		if object, err = lake.OpenTable(target); err != nil {
			return rows, fmt.Errorf("cannot read the Delta table %s: %w", target, err)
		}
	}
	if object != nil {
		table = window.OpenFiles(object.Fields, object.Files)
	} else if info, err := os.Stat(target); err == nil && info.Mode().IsRegular() {
		table, _ = window.Open(target) // if it is not Parquet, the engine reads it or says why not
	}
	if table != nil {
		if rows, err = table.Read(ctx, offset, count, nil); !errors.Is(err, window.ErrUnreadable) {
			return rows, err
		}
	}

	db := e.NewDB()
	defer func() { err = errors.Join(err, db.Close()) }()
	var query string
	if object != nil {
		if err := object.Files.Verify(); err != nil {
			return rows, err
		}
		query = sqltext.Scan(object.Fields, object.Files)
	} else {
		source, err := files.Open(ctx, db, []string{target}, options)
		if err != nil {
			return rows, err
		}
		query = source.SQL
	}
	return db.Rows(ctx, fmt.Sprintf("FROM (%s\n) LIMIT %d OFFSET %d", query, count, offset))
}

// FileFields returns the fields that an import finds in a file.
func (e *Engine) FileFields(ctx context.Context, path string, options files.Options) (_ lake.Fields, err error) {
	db := e.NewDB()
	defer func() { err = errors.Join(err, db.Close()) }()
	source, err := files.Open(ctx, db, []string{path}, options)
	if err != nil {
		return nil, err
	}
	return source.Fields, nil
}

// ObjectOrFile returns the object that target names, or nil if it names a file.
func (e *Engine) ObjectOrFile(target string) (*lake.Object, error) {
	_, statErr := os.Stat(target)
	if e.Workspace == nil && statErr != nil && target != "-" && filepath.Ext(target) == "" && !strings.ContainsAny(target, "/*?[") {
		return nil, fmt.Errorf("there is no file %s, and no workspace here to hold an object; go to one, or name it with -C", target)
	}
	if e.Workspace == nil || target == "-" || statErr == nil && files.Known(target) {
		return nil, nil
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	object, err := snapshot.Object(target)
	if _, unknown := errors.AsType[*lake.UnknownError](err); unknown && (statErr == nil || files.Known(target)) {
		return nil, nil
	}
	return object, err
}
