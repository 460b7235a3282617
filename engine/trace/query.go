package trace

import (
	"fmt"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func (t *tracer) exec(statement string) {
	if t.err == nil {
		t.err = t.db.Exec(t.ctx, statement)
	}
}

func (t *tracer) rows(query string) (rows lake.Rows) {
	if t.err == nil {
		rows, t.err = t.db.Rows(t.ctx, query)
	}
	return rows
}

// count counts the rows of what may follow FROM.
func (t *tracer) count(from string) (n int64) {
	if t.err == nil {
		n, t.err = t.db.Count(t.ctx, "FROM "+from)
	}
	return n
}

// keep stores the rows of a query under a working name, which it returns.
func (t *tracer) keep(name, query string) string {
	name = lake.HiddenPrefix + "_" + name
	t.exec("CREATE OR REPLACE TEMP TABLE " + name + " AS " + query)
	return name
}

// all returns every row of a relation, to follow FROM.
func (t *tracer) all(r *plan.Relation) string { return "(" + t.program.Query(r) + "\n)" }

// marked returns the table of a relation's marked rows.
func (t *tracer) marked(r *plan.Relation) string {
	if t.tables[r] == "" {
		t.tables[r] = t.keep(fmt.Sprint("traced", len(t.tables)), "FROM "+t.all(r)+" WHERE "+plan.MarkColumn)
	}
	return t.tables[r]
}

// examples is a number of rows, and the labels of the first few.
type examples struct {
	rows int64
	list string
}

// String is the label of a single row, or else the number and then the labels.
func (e examples) String() string {
	if e.rows == 1 {
		return e.list
	}
	return rowCount(e.rows) + ": " + e.list
}

// examples describes the rows of what may follow FROM, each of which stands for weight rows.
func (t *tracer) examples(from, weight, label string) (e examples) {
	const shown = 3
	var labels []string
	for _, row := range t.rows(fmt.Sprintf("SELECT %s, CAST(sum(sum(%s)) OVER () AS BIGINT) FROM %s GROUP BY 1 ORDER BY 1 LIMIT %d", label, weight, from, shown+1)).Cells {
		labels, e.rows = append(labels, row[0].Text), duck.Integer(row[1])
	}
	if len(labels) > shown {
		labels[shown] = "…"
	}
	e.list = strings.Join(labels, "; ")
	return e
}

// label returns SQL for text that gives those of some fields that a table has: Id=7, Name='Ann'.
func label(fields lake.Fields, table string, names ...string) string {
	var shown lake.Fields
	for _, name := range names {
		if f, err := fields.Find(name); err == nil && shown.Index(name) < 0 {
			shown = append(shown, f)
		}
	}
	if shown == nil {
		return "'all rows'"
	}
	return sqltext.Each(shown, " || ', ' || ", func(f lake.Field) string {
		return named(f.Name, formula.Expr{SQL: sqltext.Column(table, f.Name), Type: f.Type})
	})
}

// named quotes text, so that spaces at its ends show, and it is not taken for null.
func named(name string, e formula.Expr) string {
	text := "left(" + formula.Shown(e) + ", 60)"
	if e.Type.Kind == lake.Text {
		text = "'''' || " + text + " || ''''"
	}
	return sqltext.String(name+"=") + " || coalesce(" + text + ", 'null')"
}

// alike is the condition that l and r have the same values in some fields, null being like null.
func alike(names []string) string {
	return "true" + sqltext.Each(names, "", func(name string) string {
		return " AND " + sqltext.Column("l", name) + " IS NOT DISTINCT FROM " + sqltext.Column("r", name)
	})
}

func partition(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "PARTITION BY " + sqltext.Columns("", names)
}

// countOf is SQL for "1 row" or "5 rows".
func countOf(n string) string {
	return "format('{:,}', " + n + ") || if(" + n + " = 1, ' row', ' rows')"
}

func rowCount(n int64) string { return lake.Counted(n, "row") }
