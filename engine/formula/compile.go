package formula

import (
	"errors"
	"regexp"
	"time"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Expr is a typed value. Its SQL gives exactly that type, and can stand as an
// operand with no brackets added.
type Expr struct {
	SQL  string
	Type lake.Type
	// Field is set if the value is just that field.
	Field string
	// Spells names a field that can be read back from the value, unless that is null.
	Spells string
	// Value is set if the value is known before any row is read.
	Value *lake.Cell
	// literal marks a value written in the formula, which may be read as another type.
	literal bool
}

// Column returns a field as a value.
func Column(f lake.Field) Expr { return Expr{SQL: sqltext.Ident(f.Name), Type: f.Type, Field: f.Name} }

// Constant reads a value of type t as a user types it; a list is items between commas.
func Constant(t lake.Type, text string) (Expr, error) {
	if t.Kind == lake.List {
		items, err := lake.SplitList(text)
		if err != nil {
			return Expr{}, err
		}
		return ConstantList(t, items)
	}
	cell, err := lake.ParseCell(t, text)
	return constant(t, cell), err
}

// ConstantList reads a list of type t from the text of its items.
func ConstantList(t lake.Type, items []string) (Expr, error) {
	cells := make([]lake.Cell, len(items))
	for i, item := range items {
		var err error
		if cells[i], err = lake.ParseCell(*t.Elem, item); err != nil {
			return Expr{}, err
		}
	}
	value := lake.ListCell(*t.Elem, cells)
	list := "[" + sqltext.Each(cells, ", ", func(c lake.Cell) string { return sqltext.Literal(*t.Elem, c) }) + "]"
	return Expr{SQL: sqltext.Cast(list, t), Type: t, Value: &value}, nil
}

// Null returns the null of a type.
func Null(t lake.Type) Expr { return constant(t, lake.NullCell) }

func constant(t lake.Type, cell lake.Cell) Expr {
	return Expr{SQL: sqltext.Literal(t, cell), Type: t, Value: &cell}
}

// Binding gives a name to a value.
type Binding struct {
	Name string
	Expr
	// Expand, if set, gives the formula that a variable stands for over some fields.
	Expand func(lake.Fields) (string, error)
}

// Scope is what a formula can refer to.
type Scope struct {
	Fields lake.Fields
	// Symbols, if there are any, stand in for Fields.
	Symbols   []Binding
	Variables []Binding
	// Now is the run's fixed clock.
	Now time.Time
	// Subject and RowKey name the place and the row in an error raised while running.
	Subject string
	RowKey  []string
	// Group and Window, if set, allow aggregate and window functions.
	Group  *Group
	Window *Window
	// CanExplode allows explode() as the whole formula.
	CanExplode bool
	Dialect    Dialect
}

// Group says how an aggregate node gathers its rows.
type Group struct {
	By []Binding
	// Order is the node's order, and Ties what breaks its ties: ORDER BY terms.
	Order, Ties string
	// Only, if set, is a condition that each aggregate's rows must meet.
	Only string
}

// Window says which rows a window function sees. Each part is SQL, or empty.
type Window struct {
	Partition   string
	Order, Ties string
	// Frame bounds the rows of an aggregate, such as a running total.
	Frame string
}

// Formula is a compiled formula.
type Formula struct {
	Expr
	// Fields and Variables are those that it reads.
	Fields, Variables []string
	// Aggregates reports that it calls an aggregate function.
	Aggregates bool
	// Explodes reports that it gives a row for each item of a list.
	Explodes bool
	// Clock and Random report why it may give another result on the same rows.
	Clock, Random bool
}

// Compile parses and types a formula. A fault is returned as an *Error.
func Compile(text string, scope Scope) (Formula, error) {
	root, err := parse(text)
	if err == nil {
		b := &binder{scope: scope, root: root}
		if b.result.Expr, err = b.bind(root); err == nil {
			return b.result, nil
		}
	}
	return Formula{}, explainUnquoted(text, scope.Fields, err)
}

// explainUnquoted replaces an error that comes of leaving a field's odd name unquoted.
func explainUnquoted(text string, fields lake.Fields, err error) error {
	var fault *Error
	if !errors.As(err, &fault) {
		return err
	}
	for _, f := range fields {
		quoted := QuoteName(f.Name)
		if quoted == f.Name {
			continue
		}
		pattern, invalid := regexp.Compile(`(?i)(?:^|[^\pL\pN_"'\x60])(` + regexp.QuoteMeta(f.Name) + `)(?:$|[^\pL\pN_])`)
		if invalid != nil {
			continue
		}
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if at[2] <= fault.Offset && fault.Offset <= at[3] {
				return errorAt(at[2], "put this field's name in double quotes: %s", quoted)
			}
		}
	}
	return err
}

// Condition compiles a formula that must be true or false.
func Condition(text string, scope Scope) (Formula, error) {
	f, err := Compile(text, scope)
	if err != nil {
		return f, err
	}
	if f.Type.Kind != lake.Boolean && f.Type.Kind != lake.Null {
		return f, errorAt(0, "a condition must be true or false, but this is %s; compare it with something", f.Type.WithArticle())
	}
	f.Expr = Widen(f.Expr, lake.Boolean.Type())
	return f, nil
}
