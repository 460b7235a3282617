package explore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/sqltext"
	"tarn/lake"
	"tarn/lake/window"
)

// Table is rows in a steady order: an object, a file, a query's result, or a view of another table.
//
// Parquet files are read in place. Any other table starts with only its first
// rows, which come far sooner than all of them, and is written to a temporary
// Parquet file when a row far from both ends is wanted.
type Table struct {
	Name string
	Key  []string
	// Object is set if the rows are a Delta table's, and Path if they lie outside the workspace's lake.
	Object *lake.Object
	Path   string
	// Options are how Path was read.
	Options files.Options

	explorer *Explorer
	opened   Entry // Path as it was then
	fields   lake.Fields
	length   int64
	head     [][]lake.Cell
	// rows is a query for the rows in any order, with the two position columns
	// of sqltext.ScanPositions added, and order is how to sort them, with no ties.
	rows  string
	order []Sort
	// ordered is a query for just the fields, in order.
	ordered string

	storing sync.Mutex // held while the rows are written out
	mu      sync.Mutex
	stored  *window.Table
	tail    [][]lake.Cell // as many of the last rows as head has of the first
	copied  bool          // stored is our own file
	dirs    []string
}

var (
	positions  = sqltext.Columns("", []string{sqltext.FileColumn, sqltext.RowColumn})
	byPosition = []Sort{{Field: sqltext.FileColumn}, {Field: sqltext.RowColumn}}
)

// Fields returns the table's columns.
func (t *Table) Fields() lake.Fields { return t.fields }

// Len returns the number of rows.
func (t *Table) Len() int64 { return t.length }

// Progress is Explorer.Progress, for a Read that has to write the rows out first.
func (t *Table) Progress() float64 { return t.explorer.Progress() }

// Close removes the table's temporary files. Close its views first. A nil table has none.
func (t *Table) Close() (err error) {
	if t == nil {
		return nil
	}
	t.storing.Lock()
	defer t.storing.Unlock()
	for _, dir := range t.dirs {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// setFiles makes Parquet files the table's rows.
func (t *Table) setFiles(stored *window.Table) {
	t.stored, t.fields, t.length, t.order = stored, stored.Fields(), stored.Len(), byPosition
	t.rows = typed(t.fields, sqltext.ScanPositions(t.fields, stored.Files()), positions)
	t.ordered = typed(t.fields, sqltext.Scan(t.fields, stored.Files()))
}

// setQuery makes a query the table's rows. It must give the same ones, in the same order, every time.
func (t *Table) setQuery(ctx context.Context, db *duck.DB, fields lake.Fields, query string) error {
	t.fields, t.order, t.ordered = fields, byPosition, typed(fields, query)
	t.rows = fmt.Sprintf("SELECT *, 0 AS %s, row_number() OVER () AS %s FROM (%s)", sqltext.FileColumn, sqltext.RowColumn, t.ordered)
	return t.readHead(ctx, db)
}

func (t *Table) readHead(ctx context.Context, db *duck.DB) error {
	const mostCells, fewestRows, mostRows = 1 << 16, 512, 2048
	limit := min(max(mostCells/len(t.fields), fewestRows), mostRows)
	head, err := db.Rows(ctx, fmt.Sprintf("%s LIMIT %d", t.ordered, limit))
	if t.head, t.length = head.Cells, int64(len(head.Cells)); err == nil && len(t.head) == limit {
		t.length, err = db.Count(ctx, t.rows)
	}
	return err
}

// typed selects a query's columns, by position, as the types that formulas
// expect, without changing how any value is shown.
func typed(fields lake.Fields, query string, more ...string) string {
	items := make([]string, len(fields))
	for i, f := range fields {
		item := fmt.Sprintf("#%d", i+1)
		switch {
		case f.Type.Kind == lake.Float: // a plain cast would turn a 32-bit 1.1 into 1.100000023841858
			item = fmt.Sprintf("CASE WHEN typeof(%s) = 'FLOAT' THEN %[1]s::VARCHAR::DOUBLE ELSE %[1]s::DOUBLE END", item)
		case !f.Type.Contains(lake.Float) && !f.Type.Contains(lake.Datetime): // a cast would cut nanoseconds
			item = sqltext.Cast(item, f.Type)
		}
		items[i] = sqltext.As(item, f.Name)
	}
	return "SELECT " + strings.Join(append(items, more...), ", ") + " FROM (" + query + "\n)"
}

// queryable refuses a table that DuckDB would read with loss.
func (t *Table) queryable() error {
	if i := slices.IndexFunc(t.fields, func(f lake.Field) bool { return f.Type.Precision > lake.MaxPrecision }); i >= 0 {
		return fmt.Errorf("%q has more than %d digits, so this file can be scrolled but not queried", t.fields[i].Name, lake.MaxPrecision)
	}
	return nil
}

// query runs work that reads the table.
func (t *Table) query(work func(*duck.DB) error) error {
	if err := t.queryable(); err != nil {
		return err
	}
	return t.explorer.with(work)
}
