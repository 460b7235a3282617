package formula_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/lake"
)

var (
	db  = duck.New(duck.Options{})
	now = time.Date(2026, 5, 20, 8, 30, 0, 0, time.UTC)
)

func TestMain(m *testing.M) {
	code := m.Run()
	if err := db.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// evaluate returns the values of a compiled formula over the rows of a FROM
// clause, and fails if DuckDB's type is not the one that the compiler promised.
func evaluate(t *testing.T, f formula.Formula, from string) ([]string, error) {
	t.Helper()
	rows, err := db.Rows(t.Context(), "SELECT "+f.SQL+" "+from)
	if err != nil {
		return nil, err
	}
	if got := rows.Fields[0].Type; !got.Equal(f.Type) && !f.Type.Contains(lake.Null) {
		t.Errorf("the compiler promised %s, but %s is %s", f.Type, f.SQL, got)
	}
	values := make([]string, len(rows.Cells))
	for i, row := range rows.Cells {
		if values[i] = row[0].Text; row[0].Null {
			values[i] = "null"
		}
	}
	return values, nil
}

func TestEveryExampleInTheReferenceHolds(t *testing.T) {
	seen := map[string]bool{}
	for _, fn := range formula.Functions() {
		for _, name := range fn.Names() {
			if seen[name] {
				t.Errorf("two functions are called %s", name)
			}
			seen[name] = true
		}
		scope := formula.Scope{Now: now, CanExplode: true, Fields: lake.Fields{{Name: "x", Type: lake.Integer.Type()}}}
		from := "FROM (VALUES (1, 1::BIGINT), (2, 2), (3, 2), (4, 7)) v(id, x)"
		switch fn.Family {
		case "Aggregates":
			scope.Group = &formula.Group{Ties: "id"}
		case "Windows":
			scope.Window, from = &formula.Window{Order: "x", Ties: "id"}, from+" ORDER BY id"
		default:
			from = ""
		}
		f, err := formula.Compile(fn.Example, scope)
		if err != nil {
			t.Errorf("%s: %v", fn.Example, err)
			continue
		}
		values, err := evaluate(t, f, from)
		if got := strings.Join(values, ", "); got != fn.Gives || err != nil {
			t.Errorf("%s = %s, %v; want %s", fn.Example, got, err, fn.Gives)
		}
	}
}
