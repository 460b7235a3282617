package formula_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var (
	db  = duck.New(duck.Options{MemoryLimit: 1 << 30})
	now = time.Date(2026, 5, 20, 8, 30, 0, 0, time.UTC)
)

func TestMain(m *testing.M) {
	// The properties are seeded, unless -rapid.seed asks for other cases.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	code := m.Run()
	if err := db.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// scene is some rows, and the kind of node that a formula sees them from.
type scene struct {
	node      string // group, window, or anything else for plain rows
	by, order string
	fields    lake.Fields
	columns   [][]formula.Expr
	variables []formula.Binding
}

// with returns the scene with one more field.
func (s scene) with(name string, t lake.Type, values ...formula.Expr) scene {
	s.fields = append(slices.Clip(s.fields), lake.Field{Name: name, Type: t})
	s.columns = append(slices.Clip(s.columns), values)
	return s
}

// withText is with, for values given as a user types them.
func (s scene) withText(t reporter, name string, typ lake.Type, texts ...string) scene {
	values := make([]formula.Expr, len(texts))
	for i, text := range texts {
		var err error
		if values[i], err = formula.Constant(typ, text); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return s.with(name, typ, values...)
}

const rowNumber = "__tarn_row"

func (s scene) scope() formula.Scope {
	scope := formula.Scope{Fields: s.fields, Variables: s.variables, Now: now, Subject: "field F", CanExplode: true}
	switch s.node {
	case "group":
		scope.Group = &formula.Group{Order: s.order, Ties: rowNumber}
		if f, err := s.fields.Find(s.by); err == nil {
			scope.Group.By = []formula.Binding{{Name: f.Name, Expr: formula.Column(f)}}
		}
	case "window":
		scope.Window = &formula.Window{Partition: s.by, Order: s.order, Ties: rowNumber, Frame: "ROWS UNBOUNDED PRECEDING"}
		if s.order == "" {
			scope.Window.Frame = formula.WholePartition
		}
	}
	return scope
}

func (s scene) from() string {
	if len(s.fields) == 0 {
		return ""
	}
	// A spare row of nulls keeps DuckDB from taking one row for constants.
	rows := []string{"(-1, " + sqltext.Each(s.fields, ", ", func(f lake.Field) string { return sqltext.Null(f.Type) }) + ")"}
	for i := range s.columns[0] {
		rows = append(rows, fmt.Sprintf("(%d, %s)", i, sqltext.Each(s.columns, ", ", func(c []formula.Expr) string { return c[i].SQL })))
	}
	from := fmt.Sprintf(" FROM (VALUES %s) v(%[2]s, %s) WHERE %[2]s >= 0", strings.Join(rows, ", "), rowNumber, sqltext.Columns("", s.fields.Names()))
	if s.node == "group" {
		return from + " GROUP BY (" + s.by + ") ORDER BY " + cmp.Or(s.by, "1")
	}
	return from + " ORDER BY " + rowNumber
}

// reporter is a test or a property.
type reporter interface {
	Context() context.Context
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// evaluate returns a value for each row or group, and fails the test if
// DuckDB's type is not the one that the compiler promised.
func (s scene) evaluate(t reporter, e formula.Expr) ([]lake.Cell, error) {
	rows, err := db.Rows(t.Context(), "SELECT "+e.SQL+" AS __tarn_result"+s.from())
	if err != nil {
		return nil, err
	}
	if got := rows.Fields[0].Type; sqltext.Type(got) != sqltext.Type(e.Type) {
		t.Errorf("the compiler promised %s, but %s is %s", e.Type, e.SQL, got)
	}
	return slices.Concat(rows.Cells...), nil
}

func (s scene) compile(t reporter, text string) formula.Expr {
	f, err := formula.Compile(text, s.scope())
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return f.Expr
}

// result returns the values of a formula that must not fail, between commas.
func (s scene) result(t reporter, text string) string {
	cells, err := s.evaluate(t, s.compile(t, text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return sqltext.Each(cells, ", ", shown)
}

func shown(cell lake.Cell) string {
	if cell.Null {
		return "null"
	}
	return cell.Text
}
