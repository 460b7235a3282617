package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Sort is one field to sort by.
type Sort struct {
	Field      string
	Descending bool
}

// Query says which of a table's rows to show, and in what order.
type Query struct {
	// Filters are conditions in the formula language. A row must meet them all.
	Filters []string
	// Sorts are in order of weight. Rows that tie keep the table's order.
	Sorts []Sort
}

// Plain reports whether the query changes nothing.
func (q Query) Plain() bool { return len(q.Filters)+len(q.Sorts) == 0 }

// Where returns the query with one more filter.
func (q Query) Where(filter string) Query {
	if !slices.Contains(q.Filters, filter) {
		q.Filters = append(slices.Clip(q.Filters), filter)
	}
	return q
}

// Condition returns all the filters as one formula.
func (q Query) Condition() string {
	if len(q.Filters) == 1 {
		return q.Filters[0]
	}
	return sqltext.Each(q.Filters, " and ", func(filter string) string {
		tokens, _ := formula.Tokens(filter)
		if last := len(tokens) - 2; last >= 0 {
			filter = filter[:tokens[last].End] // a trailing comment would swallow what follows
		}
		if slices.ContainsFunc(tokens, func(t formula.Token) bool { return t.Kind == formula.Name && lake.SameName(t.Text, "or") }) {
			return "(" + filter + ")"
		}
		return filter
	})
}

// Check returns what is wrong with a filter, as a *formula.Error if it has a position.
func (t *Table) Check(filter string) error {
	_, err := t.compile(filter)
	return err
}

func (t *Table) compile(filter string) (string, error) {
	f, err := formula.Condition(filter, formula.Scope{Fields: t.fields, Now: time.Now(), Subject: "the filter", RowKey: t.Key})
	if err == nil && f.Random {
		return "", errors.New("a filter cannot be random, since its rows are read more than once")
	}
	return f.SQL, err
}

// View returns the rows that a query asks for. It reads t's files, so close it first.
func (t *Table) View(ctx context.Context, q Query) (*Table, error) {
	v := &Table{explorer: t.explorer, Name: t.Name, Key: t.Key, fields: t.fields, rows: t.rows, order: t.order, ordered: t.ordered}
	if len(q.Filters) > 0 {
		condition, err := t.compile(q.Condition())
		if err != nil {
			return nil, err
		}
		// A filter keeps the order, so its first rows need no sort.
		v.rows, v.ordered = "FROM ("+t.rows+") WHERE "+condition, "FROM ("+t.ordered+") WHERE "+condition
	}
	if len(q.Sorts) > 0 {
		v.order = slices.Concat(q.Sorts, t.order)
		v.ordered = v.sorted(v.order)
	}
	return v, t.query(func(db *duck.DB) error { return v.readHead(ctx, db) })
}

func (t *Table) sorted(order []Sort) string {
	return "SELECT " + sqltext.Columns("", t.fields.Names()) + " FROM (" + t.rows + ") ORDER BY " + sqltext.Each(order, ", ", Sort.sql)
}

func (s Sort) sql() string {
	if s.Descending {
		return sqltext.Ident(s.Field) + " DESC NULLS LAST"
	}
	return sqltext.Ident(s.Field) + " NULLS FIRST"
}

// Equals returns a filter for the rows whose field holds a cell's value.
func Equals(f lake.Field, cell lake.Cell) (string, error) { return compare(f, cell, " = ", " is null") }

// Differs returns a filter for all the other rows.
func Differs(f lake.Field, cell lake.Cell) (string, error) {
	return compare(f, cell, " is distinct from ", " is not null")
}

func compare(f lake.Field, cell lake.Cell, operator, ifNull string) (string, error) {
	name, value := formula.QuoteName(f.Name), cell.Text
	switch kind := f.Type.Kind; {
	case cell.Null:
		return name + ifNull, nil
	case f.Type.Nested():
		return "", fmt.Errorf("a %s cannot be compared as a whole; filter on a part of it with a formula", kind)
	case kind == lake.Bytes:
		name, value = "hex("+name+")", formula.QuoteText(strings.ToUpper(strings.TrimPrefix(value, "0x")))
	case kind == lake.Text:
		value = formula.QuoteText(value)
	case f.Type.Temporal():
		if _, err := lake.ParseCell(f.Type, value); err != nil {
			return "", fmt.Errorf("a formula cannot name %s exactly; filter on a range instead", value)
		}
		value = kind.String() + " " + formula.QuoteText(value)
	case kind == lake.Float && strings.ContainsAny(value, "NI"):
		value = "cast(" + formula.QuoteText(value) + " as float)"
	case kind == lake.Float && len(value) > 15 && !strings.Contains(value, "e"):
		value += "e0" // as a decimal, so many digits might round to another float
	}
	return name + operator + value, nil
}

// Export writes some columns of the table, in the format that the path's extension names.
func (t *Table) Export(ctx context.Context, path string, fields lake.Fields) (rows int64, err error) {
	err = t.query(func(db *duck.DB) (err error) {
		rows, err = files.Export(ctx, db, t.ordered, fields, path)
		return err
	})
	return rows, err
}
