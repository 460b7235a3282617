// Package window reads any run of rows and columns from Parquet files without
// loading them: only the footer and the pages that hold those rows are read.
package window

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"tarn/lake"
)

// ErrUnreadable is in the chain of every error about a file's content, as
// opposed to reaching the file. The engine's reader may still manage such a file.
var ErrUnreadable = errors.New("cannot be read as Parquet")

// maxFooters bounds the memory that scrolling through an object of many files takes.
const maxFooters = 32

// Table is the rows of one or more Parquet files, end to end. It keeps no file
// open, so it needs no closing, and it is safe for concurrent use.
type Table struct {
	fields lake.Fields
	files  lake.Files

	mu      sync.Mutex
	footers map[string]*footer
}

// Open returns the table of one file.
func Open(path string) (*Table, error) {
	f, err := readFooter(path)
	if err != nil {
		return nil, err
	}
	t := OpenFiles(f.fields(), lake.Files{{Path: path, Size: f.info.Size(), Rows: f.rows(), Fields: len(f.columns)}})
	t.footers[path] = f
	return t, nil
}

// OpenFiles returns the table of an object's files. It touches none of them
// yet. Columns are matched by name, and one that a file lacks reads as null.
func OpenFiles(fields lake.Fields, files lake.Files) *Table {
	return &Table{fields: fields, files: files, footers: map[string]*footer{}}
}

// Fields returns the table's columns.
func (t *Table) Fields() lake.Fields { return t.fields }

// Files returns the table's files.
func (t *Table) Files() lake.Files { return t.files }

// Len returns the number of rows.
func (t *Table) Len() int64 { return t.files.Rows() }

// Read returns up to count rows, starting at row first (from 0). columns are
// positions in Fields; nil means all of them.
func (t *Table) Read(ctx context.Context, first int64, count int, columns []int) (lake.Rows, error) {
	if columns == nil {
		for i := range t.fields {
			columns = append(columns, i)
		}
	}
	first = max(first, 0)
	rows := lake.Rows{Cells: blank(max(0, min(int64(count), t.Len()-first)), len(columns))}
	for _, c := range columns {
		rows.Fields = append(rows.Fields, t.fields[c])
	}
	rest := rows.Cells
	for _, file := range t.files {
		if n := min(int64(len(rest)), file.Rows-first); n > 0 {
			if err := t.readLive(ctx, file, first, columns, rest[:n]); err != nil {
				return lake.Rows{}, err
			}
			rest = rest[n:]
		}
		first = max(0, first-file.Rows)
	}
	return rows, nil
}

func blank(rows int64, columns int) [][]lake.Cell {
	cells := make([][]lake.Cell, rows)
	for i := range cells {
		cells[i] = make([]lake.Cell, columns)
	}
	return cells
}

func (t *Table) footer(file lake.File) (*footer, error) {
	path := file.Path
	t.mu.Lock()
	defer t.mu.Unlock()
	if f, ok := t.footers[path]; ok {
		return f, nil
	}
	if err := (lake.Files{file}).Check(); err != nil {
		return nil, err
	}
	f, err := readFooter(path)
	if err != nil {
		return nil, err
	}
	if f.deleted, err = file.Deleted.Read(); err != nil {
		return nil, err
	}
	if len(t.footers) >= maxFooters {
		clear(t.footers)
	}
	t.footers[path] = f
	return f, nil
}

// readFile fills into with the rows of one file from a position on, a column to a goroutine.
func (t *Table) readFile(ctx context.Context, file lake.File, f *footer, first int64, columns []int, into [][]lake.Cell) error {
	data, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer data.Close()
	if now, err := data.Stat(); err != nil || now.Size() != f.info.Size() || !now.ModTime().Equal(f.info.ModTime()) {
		return fmt.Errorf("%s has changed since it was opened; open it again", file.Path)
	}
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds a whole page
	for at, c := range columns {
		root := f.column(t.fields[c].Name)
		if fixed, partitioned := file.Partition.Value(t.fields[c].Name); partitioned || root == nil || file.Fields > 0 && c >= file.Fields {
			for _, row := range into {
				row[at] = fixed
			}
			continue
		}
		group.Go(func() error {
			return guarded(file.Path, func() error {
				cells, err := f.readColumn(ctx, data, root.as(t.fields[c].Type), first, len(into))
				for i, cell := range cells {
					into[i][at] = cell
				}
				return err
			})
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

// guarded marks read's failure as ErrUnreadable. parquet-go panics on some irregular files.
func guarded(path string, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s %w: %w", path, ErrUnreadable, err)
		}
	}()
	return read()
}
