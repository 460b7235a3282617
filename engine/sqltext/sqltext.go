// Package sqltext spells names, values, types and scans in DuckDB's SQL. All
// text that came from a user reaches a query through it.
package sqltext

import (
	"fmt"
	"strings"

	"tarn/lake"
)

// Ident returns name as a quoted identifier.
func Ident(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Column returns the column of a table alias; an empty alias gives the bare column.
func Column(alias, name string) string {
	if alias == "" {
		return Ident(name)
	}
	return alias + "." + Ident(name)
}

// Columns returns a comma-separated list of the columns of a table alias.
func Columns(alias string, names []string) string {
	return Each(names, ", ", func(name string) string { return Column(alias, name) })
}

// Each joins the SQL of every item with sep.
func Each[T any](items []T, sep string, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return strings.Join(parts, sep)
}

// As returns a select item, leaving out an alias that would change nothing.
func As(expr, name string) string {
	if expr == Ident(name) {
		return expr
	}
	return expr + " AS " + Ident(name)
}

// String returns text as a string literal.
func String(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.ContainsRune(text, 0) { // a NUL would end the query on its way into C
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

var typeNames = map[lake.Kind]string{
	lake.Null: "VARCHAR", lake.Text: "VARCHAR", lake.Integer: "BIGINT", lake.Float: "DOUBLE", lake.Boolean: "BOOLEAN",
	lake.Date: "DATE", lake.Datetime: "TIMESTAMP", lake.Instant: "TIMESTAMPTZ", lake.Bytes: "BLOB",
}

// Type returns the SQL type that holds t.
func Type(t lake.Type) string {
	switch t.Kind {
	case lake.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case lake.List:
		return Type(*t.Elem) + "[]"
	case lake.Map:
		return "MAP(" + Type(*t.Key) + ", " + Type(*t.Elem) + ")"
	case lake.Struct:
		return "STRUCT(" + Each(t.Fields, ", ", func(f lake.Field) string { return Ident(f.Name) + " " + Type(f.Type) }) + ")"
	default:
		return typeNames[t.Kind]
	}
}

// Cast returns DuckDB's own cast, which rounds and cuts without a word. Use it
// where nothing can be lost; formula.Convert is for where something can.
func Cast(expr string, t lake.Type) string { return "CAST(" + expr + " AS " + Type(t) + ")" }

// Null returns a null of type t.
func Null(t lake.Type) string { return Cast("NULL", t) }

// Literal returns the value of a cell whose type t is not nested.
func Literal(t lake.Type, cell lake.Cell) string {
	switch {
	case cell.Null:
		return Null(t)
	case t.Kind == lake.Text:
		return String(cell.Text)
	case t.Kind == lake.Boolean:
		return cell.Text
	case t.Kind == lake.Integer && !strings.HasPrefix(cell.Text, "-"):
		return cell.Text + "::BIGINT"
	case t.Kind == lake.Bytes:
		return "unhex(" + String(strings.TrimPrefix(cell.Text, "0x")) + ")"
	default:
		return Cast(String(cell.Text), t)
	}
}

// Empty returns a query with fields and no rows.
func Empty(fields lake.Fields) string {
	return "SELECT " + Each(fields, ", ", func(f lake.Field) string { return As(Null(f.Type), f.Name) }) + " WHERE false"
}
