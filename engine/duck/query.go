package duck

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Column is a column of a query's result.
type Column struct {
	// Field has the type that tarn reads the column as.
	lake.Field
	// Nanoseconds marks a timestamp that may hold more digits than tarn stores.
	Nanoseconds bool
}

// prepared is a statement and the types of its result.
type prepared struct {
	stmt    *duckdb.Stmt
	infos   []duckdb.TypeInfo
	columns []Column
}

func (db *DB) prepare(ctx context.Context, query string) (*prepared, error) {
	if err := db.start(ctx); err != nil {
		return nil, err
	}
	stmt, err := db.raw.PrepareContext(ctx, query)
	if err != nil {
		return nil, explain(ctx, err)
	}
	p := &prepared{}
	p.stmt, _ = stmt.(*duckdb.Stmt)
	count, err := p.stmt.ColumnCount()
	for i := 0; i < count && err == nil; i++ {
		err = p.describe(i)
	}
	if err != nil {
		return nil, errors.Join(err, stmt.Close())
	}
	return p, nil
}

func (p *prepared) describe(i int) error {
	name, err := p.stmt.ColumnName(i)
	if err != nil {
		return err
	}
	info, err := p.stmt.ColumnTypeInfo(i)
	if err != nil {
		return fmt.Errorf("the column %q has a type that tarn cannot read; cast it to text", name)
	}
	p.infos = append(p.infos, info)
	p.columns = append(p.columns, Column{
		Field:       lake.Field{Name: name, Type: typeOf(info)},
		Nanoseconds: info.InternalType() == duckdb.TYPE_TIMESTAMP_NS,
	})
	return nil
}

// prepareReadable prepares query so that DuckDB itself spells the values that tarn reads as text.
func (db *DB) prepareReadable(ctx context.Context, query string) (*prepared, error) {
	p, err := db.prepare(ctx, query)
	if err != nil || !slices.ContainsFunc(p.infos, readAsText) {
		return p, err
	}
	items := make([]string, len(p.columns))
	for i, c := range p.columns {
		items[i] = fmt.Sprintf("#%d", i+1)
		if readAsText(p.infos[i]) {
			items[i] = sqltext.Cast(items[i], c.Type)
		}
		items[i] = sqltext.As(items[i], c.Name)
	}
	if err := p.stmt.Close(); err != nil {
		return nil, err
	}
	return db.prepare(ctx, "SELECT "+strings.Join(items, ", ")+" FROM ("+query+"\n)")
}

// Describe returns the columns of a query without running it.
func (db *DB) Describe(ctx context.Context, query string) ([]Column, error) {
	p, err := db.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return p.columns, p.stmt.Close()
}

// Sink receives a result as it is read.
type Sink interface {
	// Begin is called once, before any row.
	Begin(fields lake.Fields) error
	// Row may keep cells.
	Row(cells []lake.Cell) error
}

// Stream runs a query and hands its result to sink.
func (db *DB) Stream(ctx context.Context, query string, sink Sink) (err error) {
	p, err := db.prepareReadable(ctx, query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.stmt.Close()) }()
	rows, err := p.stmt.QueryContext(ctx, nil)
	if err != nil {
		return explain(ctx, err)
	}
	defer func() { err = errors.Join(err, rows.Close()) }()

	fields := make(lake.Fields, len(p.columns))
	for i, c := range p.columns {
		fields[i] = c.Field
	}
	if err := sink.Begin(fields); err != nil {
		return err
	}
	values := make([]driver.Value, len(fields))
	for ctx.Err() == nil {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return explain(ctx, err)
		}
		cells := make([]lake.Cell, len(values))
		for i, value := range values {
			cells[i] = cellOf(p.infos[i], value)
		}
		if err := sink.Row(cells); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Collector is a Sink that keeps the whole result.
type Collector struct{ lake.Rows }

// Begin implements Sink.
func (c *Collector) Begin(fields lake.Fields) error { c.Fields = fields; return nil }

// Row implements Sink.
func (c *Collector) Row(cells []lake.Cell) error { c.Cells = append(c.Cells, cells); return nil }

// Rows runs a query whose result is small enough to hold.
func (db *DB) Rows(ctx context.Context, query string) (lake.Rows, error) {
	var c Collector
	err := db.Stream(ctx, query, &c)
	return c.Rows, err
}

// Counts runs a query that gives one row of integers. A null reads as 0.
func (db *DB) Counts(ctx context.Context, query string) ([]int64, error) {
	rows, err := db.Rows(ctx, query)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(rows.Fields))
	for _, row := range rows.Cells {
		for i, cell := range row {
			counts[i] = Integer(cell)
		}
	}
	return counts, nil
}

// Count returns the number of rows that a query gives.
func (db *DB) Count(ctx context.Context, query string) (int64, error) {
	counts, err := db.Counts(ctx, "SELECT count(*) FROM ("+query+"\n)")
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// Integer returns the value of a cell of an integer column, or 0 for a null.
func Integer(cell lake.Cell) int64 {
	n, _ := strconv.ParseInt(cell.Text, 10, 64)
	return n
}
