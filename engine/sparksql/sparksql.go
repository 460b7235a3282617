// Package sparksql turns the SQL that tarn writes for DuckDB into Spark's, so
// that nodes and merges are written once. It parses and types each statement,
// and knows each operator and function by name: whatever it does not know to
// give the same result is a *Refusal, never passed along in the hope that it will.
//
// The result is for Spark 4.1 with the Settings of this package.
package sparksql

import (
	"errors"
	"fmt"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Settings are those of a session that the SQL depends on.
var Settings = [][2]string{
	{"spark.sql.ansi.enabled", "true"},
	{"spark.sql.session.timeZone", "UTC"},
	{"spark.sql.caseSensitive", "false"},
	{"spark.sql.variable.substitute", "false"},
	{"spark.sql.parser.escapedStringLiterals", "false"},
	{"spark.sql.decimalOperations.allowPrecisionLoss", "true"},
	{"spark.sql.icu.caseMappings.enabled", "true"},
	{"spark.sql.legacy.timeParserPolicy", "CORRECTED"},
	{"spark.sql.variant.allowDuplicateKeys", "true"},
	{"spark.sql.cteRecursionLevelLimit", "1000000"},
	{"spark.sql.cteRecursionRowLimit", "-1"},
	{"spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED"},
	{"spark.sql.parquet.int96RebaseModeInRead", "CORRECTED"},
	{"spark.sql.parquet.inferTimestampNTZ.enabled", "true"},
	{"spark.sql.parquet.binaryAsString", "false"},
	{"spark.sql.files.ignoreMissingFiles", "false"},
	{"spark.sql.files.ignoreCorruptFiles", "false"},
}

// Refusal is something that Spark cannot do with the same result.
type Refusal struct {
	What string
	// Relation names the query of a WITH that holds it, if any does.
	Relation string
}

func (r *Refusal) Error() string { return "Spark cannot run " + r.What }

// Metadata is the column in which a Storage's table gives Spark's own _metadata of a row.
const Metadata = lake.HiddenPrefix + "_metadata"

// Storage says how Spark is to reach files.
type Storage interface {
	// Table returns what a FROM names to read Parquet files that hold some fields. It has Metadata too.
	Table(paths []string, fields lake.Fields) string
	// Positions returns a query for the positions that a deletion vector holds.
	Positions(v lake.Vector) (string, error)
}

// Translator translates the statements of one session.
type Translator struct {
	storage Storage
	files   map[string]lake.Fields
	tables  map[string]Query
}

// New returns a translator that knows no files and no tables.
func New(storage Storage) *Translator {
	return &Translator{storage: storage, files: map[string]lake.Fields{}, tables: map[string]Query{}}
}

// Know declares the files of an object, or others that hold some fields, so that statements may scan them.
func (t *Translator) Know(fields lake.Fields, files lake.Files) {
	for _, f := range files {
		if t.files[f.Path] = fields; f.Fields > 0 {
			t.files[f.Path] = fields[:min(f.Fields, len(fields))]
		}
	}
}

// Define makes a table's name stand for the rows of q, which Spark has kept in another table, perhaps with more columns.
func (t *Translator) Define(name string, q Query, table string) {
	q.SQL = "(SELECT " + sqltext.Each(q.Stored().Names(), ", ", Ident) + " FROM " + table + ")"
	t.tables[strings.ToLower(name)] = q
}

// Query is a SELECT in Spark's SQL.
type Query struct {
	SQL    string
	Fields lake.Fields
	// placed is true if it also has placeColumn, and sorted if it ends in ORDER BY.
	placed, sorted bool
}

// placeColumn holds a list of numbers by which rows sort into the order that
// DuckDB gives them. Spark itself keeps no order, not even a file's.
const placeColumn = lake.HiddenPrefix + "_place"

// Stored returns all of the query's columns.
func (q Query) Stored() lake.Fields {
	if !q.placed {
		return q.Fields
	}
	return append(q.Fields[:len(q.Fields):len(q.Fields)], lake.Field{Name: placeColumn, Type: lake.ListOf(integer)})
}

// Order says whether the order of a query's rows matters.
type Order bool

// The choices of Order.
const (
	AnyOrder  Order = false
	KeepOrder Order = true
)

// Query translates a SELECT.
func (t *Translator) Query(sql string, order Order) (Query, error) {
	p := newParser(sql)
	q := p.query()
	if len(p.tokens) > 0 {
		p.fail()
	}
	return t.translate(p, q, order)
}

// Table is a temporary table that a statement makes.
type Table struct {
	Name string
	Query
}

// Table translates statements that make one temporary table, and perhaps change DuckDB's settings.
func (t *Translator) Table(statements string, order Order) (table Table, err error) {
	p := newParser(statements)
	var q *query
	for len(p.tokens) > 0 {
		switch {
		case p.take("SET preserve_insertion_order ="):
			p.next()
		case q == nil && p.take("CREATE OR REPLACE TEMP TABLE"):
			table.Name = p.name()
			p.expect("AS")
			q = p.query()
		case !p.take(";"):
			p.fail()
		}
	}
	if q == nil {
		p.fail()
	}
	table.Query, err = t.translate(p, q, order)
	return table, err
}

func newParser(sql string) *parser { return &parser{tokens: lex(sql)} }

func (t *Translator) translate(p *parser, q *query, order Order) (Query, error) {
	if p.err != nil {
		return Query{}, p.err
	}
	w := &writer{Translator: t, placing: bool(order) && q.order == nil}
	result := w.query(q, nil)
	return result, w.err
}

// As returns a SELECT of just the query's rows, with the names and types of some fields.
func (q Query) As(fields lake.Fields, order Order) (string, error) {
	if len(fields) != len(q.Fields) {
		return "", fmt.Errorf("a query gives %d fields instead of %d", len(q.Fields), len(fields))
	}
	items := make([]string, len(fields))
	for i, f := range fields {
		items[i] = "CAST(" + Ident(q.Fields[i].Name) + " AS " + Type(f.Type) + ") AS " + Ident(f.Name)
	}
	sql := "SELECT " + strings.Join(items, ", ") + " FROM (\n" + q.SQL + "\n)"
	switch {
	case order == AnyOrder || q.sorted:
		return sql, nil
	case q.placed:
		return sql + " ORDER BY " + placeColumn, nil
	}
	return "", errors.New("the order of a query's rows is not known")
}

// Ident returns name as a quoted identifier.
func Ident(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// String returns text as a string literal.
func String(text string) string {
	var quoted strings.Builder
	for i, r := range text {
		switch {
		case r == '\\' || r == '\'':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r == '{' && strings.HasSuffix(text[:i], "$"): // ${name} is a variable to Spark's shells
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return "'" + quoted.String() + "'"
}

var typeNames = map[lake.Kind]string{
	lake.Null: "STRING", lake.Text: "STRING", lake.Datetime: "TIMESTAMP_NTZ", lake.Instant: "TIMESTAMP_LTZ", lake.Bytes: "BINARY",
}

// Type returns the Spark type that holds t.
func Type(t lake.Type) string {
	switch t.Kind {
	case lake.List:
		return "ARRAY<" + Type(*t.Elem) + ">"
	case lake.Map:
		return "MAP<" + Type(*t.Key) + ", " + Type(*t.Elem) + ">"
	case lake.Struct:
		return "STRUCT<" + Schema(t.Fields) + ">"
	}
	if name, ok := typeNames[t.Kind]; ok {
		return name
	}
	return sqltext.Type(t)
}

// Schema returns the names and types of some fields, between commas.
func Schema(fields lake.Fields) string {
	return sqltext.Each(fields, ", ", func(f lake.Field) string { return Ident(f.Name) + " " + Type(f.Type) })
}
