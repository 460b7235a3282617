package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Relation is a typed set of rows: one SELECT over other relations.
type Relation struct {
	// Name is unique in its plan.
	Name   string
	Fields lake.Fields
	SQL    string
	// Inputs holds a relation once for each time that SQL reads it.
	Inputs []*Relation
	// Key names the fields that best identify a row. If Unique, no two rows share their values.
	Key    []string
	Unique bool
	// Steady is true if the rows come in the same order every time.
	Steady bool

	// scan marks a read of stored rows, which is cheaper to repeat than to keep.
	scan bool
	// object is set if SQL is just the scan of an object.
	object *lake.Object
	// rows is the number of rows of a scan.
	rows int64
	// columns are what SQL selects, if it computes or renames fields that a later filter could be moved above.
	columns []column
	// telling names fields in which no two rows have the same value, unless it is null.
	telling []string
	// perRow marks a relation with exactly one row for each of Inputs[0], in its order.
	perRow bool
	// asMany marks one that has as many rows, in any order.
	asMany bool
	marked bool
	// made says where the fields come from, unless they are those of Inputs[0] or of the object or file that stored names.
	made   []column
	stored string
}

// ref returns how SQL refers to the relation.
func (r *Relation) ref() string { return sqltext.Ident(r.Name) }

// subset returns a relation of some of r's rows, in their order.
func (r *Relation) subset(sql string) *Relation {
	return &Relation{Fields: r.Fields, SQL: sql, Inputs: []*Relation{r}, Key: r.Key, Unique: r.Unique, Steady: r.Steady, marked: r.marked, telling: r.telling}
}

// where returns the rows of r for which a condition is true.
func (r *Relation) where(condition string) *Relation {
	return r.subset("SELECT * FROM " + r.ref() + " WHERE " + condition)
}

// column is one field of a relation being built, and its SQL.
type column struct {
	lake.Field
	sql string
	// source names the input's field if the column is that field, unchanged.
	source string
	// spells names an input's field that can be read back from the column.
	spells string
	// origin is nil if the column is the source of the first input.
	origin *Origin
}

func columnsOf(fields lake.Fields, alias string) []column {
	columns := make([]column, len(fields))
	for i, f := range fields {
		columns[i] = column{Field: f, sql: sqltext.Column(alias, f.Name), source: f.Name}
	}
	return columns
}

func fieldsOf(columns []column) lake.Fields {
	fields := make(lake.Fields, len(columns))
	for i, c := range columns {
		fields[i] = c.Field
	}
	return fields
}

func selectList(columns []column) string {
	return sqltext.Each(columns, ", ", func(c column) string { return sqltext.As(c.sql, c.Name) })
}

// setColumn replaces the column of c's name, where it stands, or adds c.
func setColumn(columns []column, c column) []column {
	i := fieldsOf(columns).Index(c.Name)
	if i < 0 {
		return append(columns, c)
	}
	c.Name, c.Label = columns[i].Name, columns[i].Label
	columns[i] = c
	return columns
}

// follow returns what the fields of an input are called among columns, or nil if one is gone.
func follow(names []string, columns []column) []string {
	var followed []string
	for _, name := range names {
		i := slices.IndexFunc(columns, func(c column) bool { return c.source == name })
		if i < 0 {
			return nil
		}
		followed = append(followed, columns[i].Name)
	}
	return followed
}

// project returns a relation with one row of columns for each row of r.
func (r *Relation) project(columns []column) *Relation {
	key := follow(r.Key, columns)
	var telling []string
	for _, c := range columns {
		if name := cmp.Or(c.source, c.spells); name != "" && r.distinctOn([]string{name}) {
			telling = append(telling, c.Name)
		}
	}
	return &Relation{
		Fields: fieldsOf(columns), SQL: r.projection(columns), Inputs: []*Relation{r},
		Key: key, Unique: r.Unique && len(key) == len(r.Key), Steady: r.Steady, perRow: true, columns: columns, made: columns, marked: r.marked, telling: telling,
	}
}

func (r *Relation) projection(columns []column) string {
	return "SELECT " + selectList(columns) + r.carried() + " FROM " + r.ref()
}

// multiplied marks a projection that gives any number of rows for each of its input's.
func (r *Relation) multiplied() *Relation {
	r.Unique, r.perRow, r.asMany, r.telling = false, false, false, nil
	return r
}

// uniqueOn reports whether no two rows can share their values of the fields.
func (r *Relation) uniqueOn(names []string) bool { return r.Unique && lake.HasNames(names, r.Key) }

// distinctOn is uniqueOn for the rows in which none of the fields is null.
func (r *Relation) distinctOn(names []string) bool {
	return r.uniqueOn(names) || slices.ContainsFunc(r.telling, func(name string) bool { return slices.Contains(names, name) })
}

// tieFields returns the fields that put rows in one order: the key, then the rest if needed.
func (r *Relation) tieFields() []string {
	if r.Unique && len(r.Key) > 0 {
		return r.Key
	}
	return append(slices.Clone(r.Key), r.Fields.Without(r.Key...).Names()...)
}

// ties returns the ORDER BY terms that break every tie.
func (r *Relation) ties() string {
	if r.marked { // of rows that are alike in all else, a trace must always choose the same
		return commas(sqltext.Columns("", r.tieFields()), MarkColumn+" DESC")
	}
	return sqltext.Columns("", r.tieFields())
}

// RowKey names the fields by which to point out a row in a message.
func (r *Relation) RowKey() []string {
	if len(r.Key) > 0 {
		return r.Key
	}
	return r.Fields[:min(3, len(r.Fields))].Names()
}

// base returns the nearest relation above that has a row for each of r's.
func (r *Relation) base() *Relation {
	for r.perRow {
		r = r.Inputs[0]
	}
	return r
}

// Counted returns the cheapest relation with as many rows as r, and that number if it is already known.
func (r *Relation) Counted() (cheapest *Relation, rows int64, known bool) {
	base := r.base()
	return base, base.rows, base.scan
}

// KnownRows returns the number of r's rows, if that follows from the size of an object or a file.
func (r *Relation) KnownRows() (rows int64, known bool) {
	for r.perRow || r.asMany {
		r = r.Inputs[0]
	}
	return r.rows, r.scan
}

// Page returns some of r's rows in a steady order. The rows are chosen above
// any formulas, which then run on those rows alone, so that the steps of a
// node show the same records in the same places.
func (r *Relation) Page(offset, limit int64) *Relation {
	page := *r
	page.scan, page.asMany, page.object = false, false, nil
	if r.perRow {
		page.Inputs = []*Relation{r.Inputs[0].Page(offset, limit)}
		return &page
	}
	order := ""
	if !r.Steady {
		order = " ORDER BY " + r.ties()
	}
	page.SQL = fmt.Sprintf("SELECT * FROM (%s\n)%s LIMIT %d OFFSET %d", r.SQL, order, limit, offset)
	return &page
}

// Narrow returns r's rows with at least the named fields. A chain of formulas loses
// the others, since DuckDB takes longer to plan a thousand fields than to read a few.
func (r *Relation) Narrow(names []string) *Relation {
	if !r.perRow || r.SQL != r.Inputs[0].projection(r.columns) {
		return r
	}
	narrow, in := *r, r.Inputs[0]
	narrow.columns = slices.DeleteFunc(slices.Clone(r.columns), func(c column) bool { return c.Name != r.Fields[0].Name && !lake.HasName(names, c.Name) })
	narrow.Fields, narrow.SQL = fieldsOf(narrow.columns), in.projection(narrow.columns)
	read := slices.DeleteFunc(in.Fields.Names(), func(name string) bool { return !strings.Contains(narrow.SQL, sqltext.Ident(name)) })
	narrow.Inputs = []*Relation{in.Narrow(read)}
	return &narrow
}

// commas joins the parts that are not empty.
func commas(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

// partitionBy returns the clause for a window over groups of equal terms, if there are any.
func partitionBy(terms string) string {
	if terms == "" {
		return ""
	}
	return "PARTITION BY " + terms + " "
}

// firstRows returns SQL for the first n rows of each group of r, by an order and then by ties.
func (r *Relation) firstRows(groups, order, n string) string {
	return fmt.Sprintf("SELECT * FROM %s QUALIFY row_number() OVER (%sORDER BY %s) <= %s", r.ref(), partitionBy(groups), commas(order, r.ties()), n)
}
