package formula_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tarn/engine/formula"
	"tarn/engine/spark"
	"tarn/engine/spark/sparktest"
	"tarn/engine/sparksql"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// sparkCase is a formula of a script over some rows.
type sparkCase struct {
	scriptCase
	formula.Formula
}

// refusedOnSpark holds all that docs/spark.md says Spark cannot do in a formula.
var refusedOnSpark = []string{"a regular expression that comes from the rows", "the median of a decimal(38,38)"}

// sparkCases returns the scripts' cases that Spark takes, with their values in
// columns where they can be. It needs no server, so any SQL with no translation fails here.
func sparkCases(t *testing.T) (cases []sparkCase) {
	for _, c := range readScripts(t) {
		ways := []scriptCase{c}
		if c.offset < 0 && !c.writtenOut && c.scene.node == "" && len(c.scene.fields) == 0 {
			moved := c
			moved.formula, moved.scene = fromColumns(c.formula)
			moved.scene.variables = c.scene.variables
			ways = append(ways, moved)
		}
		var taken []sparkCase
		for _, way := range ways {
			scope := way.scene.scope()
			scope.Dialect = formula.Spark
			f, err := formula.Compile(way.formula, scope)
			if err != nil {
				continue // TestScripts holds it to that
			}
			_, err = spark.NewScript().Query(together(sparkCase{way, f}), sparksql.AnyOrder)
			if _, refused := errors.AsType[*sparksql.Refusal](err); err == nil {
				taken = append(taken, sparkCase{way, f})
			} else if !refused || !slices.ContainsFunc(refusedOnSpark, func(what string) bool { return strings.Contains(err.Error(), what) }) {
				t.Errorf("%s: %s: %v; teach it to engine/sparksql, or give it a template in spark.go", c.place, way.formula, err)
			}
		}
		cases = append(cases, taken[max(len(taken)-1, 0):]...)
	}
	return cases
}

func TestEveryFunctionHasSparkSQL(t *testing.T) {
	called := map[*formula.Function]bool{}
	for _, c := range sparkCases(t) {
		tokens, _ := formula.Tokens(c.formula)
		for _, token := range tokens {
			called[formula.Lookup(token.Text)] = true
		}
	}
	for _, fn := range formula.Functions() {
		if !called[fn] {
			t.Errorf("Spark takes no case of %s", fn.Name)
		}
	}
}

// table returns a query for the scene's rows, each with its number.
func (s scene) table() string {
	if len(s.fields) == 0 {
		return "SELECT 0 AS " + rowNumber
	}
	rows := []string{"SELECT -1 AS " + rowNumber + ", " + strings.TrimPrefix(sqltext.Empty(s.fields), "SELECT ")}
	for i := range s.columns[0] {
		rows = append(rows, fmt.Sprintf("SELECT %d, %s", i, sqltext.Each(s.columns, ", ", func(c []formula.Expr) string { return c[i].SQL })))
	}
	return strings.Join(rows, " UNION ALL ")
}

// together returns one query for the values of cases that can share it, after a column to sort by.
func together(cases ...sparkCase) string {
	s, items := cases[0].scene, ""
	if s.node == "" && !cases[0].Explodes { // each has a row of its own, and they stand side by side
		var columns []string
		for i, c := range cases {
			for j, f := range c.scene.fields {
				own := sqltext.Ident(fmt.Sprintf("%s of %d", f.Name, i))
				columns, c.SQL = append(columns, c.scene.columns[j][0].SQL+" AS "+own), strings.ReplaceAll(c.SQL, sqltext.Ident(f.Name), own)
			}
			items += ", " + c.SQL
		}
		return "SELECT 0" + items + " FROM (SELECT " + strings.Join(append(columns, "0"), ", ") + ")"
	}
	items = sqltext.Each(cases, ", ", func(c sparkCase) string { return c.SQL })
	if s.node != "group" {
		return "SELECT " + rowNumber + ", " + items + " FROM (" + s.table() + ") ORDER BY " + rowNumber
	} else if s.by == "" {
		return "SELECT 0, " + items + " FROM (" + s.table() + ") GROUP BY ()"
	}
	return fmt.Sprintf("SELECT %s, %s FROM (%s) GROUP BY %[1]s ORDER BY %[1]s", s.by, items, s.table())
}

// TestScriptsOnSpark holds Spark to the values that TestScripts holds DuckDB to.
func TestScriptsOnSpark(t *testing.T) {
	session := sparktest.Session(t, db)
	var check func(cases []sparkCase)
	check = func(cases []sparkCase) {
		rows, err := session.Rows(t.Context(), together(cases...))
		if err != nil && len(cases) > 1 {
			check(cases[:len(cases)/2])
			check(cases[len(cases)/2:])
			return
		}
		for i, c := range cases {
			var cells []lake.Cell
			for _, row := range rows.Cells {
				cells = append(cells, row[i+1])
			}
			if err == nil && sqltext.Type(rows.Fields[i+1].Type) != sqltext.Type(c.Type) {
				t.Errorf("%s: the compiler promised %s, but %s is %s", c.place, c.Type, c.formula, rows.Fields[i+1].Type)
			}
			// Spark does not say which values overflowed, and of several faulty rows may meet another first.
			if _, complaint, quotes := strings.Cut(c.want, `" `); strings.HasPrefix(c.want, "fails: ") && strings.Contains(c.want, "too large") {
				c.want = "fails: too large"
			} else if strings.HasPrefix(c.want, "fails: ") && quotes && c.scene.node != "" {
				c.want = "fails: " + complaint
			}
			c.compare(t, c.place+": "+c.formula, c.Type, cells, err)
		}
	}
	var order []string
	batches := map[string][]sparkCase{}
	for _, c := range sparkCases(t) {
		batch := c.place
		if !strings.HasPrefix(c.want, "fails: ") && !c.Explodes {
			if batch = ""; c.scene.node != "" {
				batch = fmt.Sprint(c.scene.node, c.scene.by, c.scene.table())
			}
		}
		if batches[batch] = append(batches[batch], c); len(batches[batch]) == 1 {
			order = append(order, batch)
		}
	}
	for _, batch := range order {
		for some := range slices.Chunk(batches[batch], 50) {
			check(some)
		}
	}
}
