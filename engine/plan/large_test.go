package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/formula"
)

const (
	numbers = "Id,X\n1,1\n2,20\n3,\n"
	start   = "nodes:\n  - {name: N0, source: {object: Numbers}}\n"
)

// diamonds returns a transform that parts its rows in two and joins them again, so
// many times over, with four nodes to a time. Written out in full, its SQL would double each time.
func diamonds(times int) string {
	source := start
	for i := range times {
		source += fmt.Sprintf(`  - {name: L%[1]d, formula: {from: N%[1]d, steps: [set: {X: X + 1000003}]}}
  - {name: R%[1]d, formula: {from: N%[1]d, steps: [set: {Y: X * 2}, drop: X]}}
  - {name: J%[1]d, join: {left: L%[1]d, right: R%[1]d, keys: [Id]}}
  - {name: N%[2]d, formula: {from: J%[1]d, steps: [set: {X: (X + Y) %% 9973}, drop: Y]}}
`, i, i+1)
	}
	return source + fmt.Sprintf("  - {name: Save, output: {from: N%d, object: Result, key: [Id]}}\n", times)
}

// chain returns a transform of formula nodes that each set X, and then a filter that reads it.
func chain(length int, formula string) string {
	source := start
	for i := range length {
		source += fmt.Sprintf("  - {name: N%d, formula: {from: N%d, steps: [set: {X: '%s'}]}}\n", i+1, i, formula)
	}
	return source + fmt.Sprintf("  - {name: Kept, filter: {from: N%d, where: 'coalesce(X, 0) >= 0'}}\n", length) +
		"  - {name: Save, output: {from: Kept, object: Result, key: [Id]}}\n"
}

// worksOut checks that both a run and a preview apply step to each number so many times.
func worksOut(t *testing.T, source string, times int, step func(x int) int) {
	t.Helper()
	want := []string{"", "", "3,null"}
	for i, x := range []int{1, 20} {
		for range times {
			x = step(x)
		}
		want[i] = fmt.Sprintf("%d,%d", i+1, x)
	}
	w := newWorkspace(t)
	w.load("Numbers", numbers, "Id")
	w.run(source)
	if got := w.query("from Result order by Id"); !slices.Equal(got, want) {
		t.Errorf("the run wrote %q, want %q", got, want)
	}
	preview, err := w.engine.Preview(t.Context(), engine.Spot{Transform: catalog.ParseTransform("Test", []byte(source)), Node: "Save"}, 0, 10)
	if got := lines(preview.Rows); err != nil || !slices.Equal(got, want) {
		t.Errorf("the preview shows %q (%v), want %q", got, err, want)
	}
}

func TestFiveHundredNodesThatPartAndJoinGiveTheRightRows(t *testing.T) {
	worksOut(t, diamonds(125), 125, func(x int) int { return (x + 1000003 + 2*x) % 9973 })
}

func TestAChainOfFiveHundredFormulasGivesTheRightRows(t *testing.T) {
	worksOut(t, chain(500, "X + 3"), 500, func(x int) int { return x + 3 })
}

// DuckDB moves a filter up by putting each formula in the place of its field, which here would triple it at every node.
func TestAFilterAfterFormulasThatEachReadTheLastThriceDoesNotBlowUp(t *testing.T) {
	worksOut(t, chain(100, "if(X < 7, X + 1, X)"), 100, func(x int) int { return max(x, min(x+1, 7)) })
}

func TestSQLGrowsWithTheGraphAndHoldsEachFormulaOnce(t *testing.T) {
	w := newWorkspace(t)
	w.load("Numbers", numbers, "Id")
	var sizes []int
	for _, times := range []int{25, 125} {
		sql, err := w.engine.Compile(t.Context(), catalog.ParseTransform("Test", []byte(diamonds(times))), nil, formula.DuckDB)
		w.must(err)
		if count := strings.Count(sql, "1000003"); count != times {
			t.Errorf("%d formulas are in the SQL %d times", times, count)
		}
		sizes = append(sizes, len(sql))
	}
	if sizes[1] > 6*sizes[0] {
		t.Errorf("five times the nodes took the SQL from %d bytes to %d", sizes[0], sizes[1])
	}
}

// Had any reader worked the ids out for itself, it would have other ids.
func TestSharedWorkIsDoneOnceInARun(t *testing.T) {
	w := newWorkspace(t)
	w.load("Numbers", numbers, "Id")
	w.run(start + `  - {name: Tagged, formula: {from: N0, steps: [set: {Tag: uuid()}]}}
  - {name: Known, filter: {from: Tagged, where: X is not null}}
  - {name: Joined, join: {type: semi, left: Tagged, right: Known, keys: [Tag]}}
  - {name: SaveAll, output: {from: Tagged, object: Every}}
  - {name: SaveSome, output: {from: Joined, object: Few}}`)
	if got, want := w.query("select Every.Id from Every join Few using (Tag) order by 1"), []string{"1", "2"}; !slices.Equal(got, want) {
		t.Errorf("the outputs share the ids of rows %q, want %q", got, want)
	}
}

func TestASourceOfAThousandFieldsPassesThroughEveryWideStep(t *testing.T) {
	var header, first, second []string
	for i := range 1000 {
		header, first, second = append(header, fmt.Sprint("F", i)), append(first, fmt.Sprint(i)), append(second, fmt.Sprint(2*i))
	}
	w := newWorkspace(t)
	w.load("Wide", strings.Join([]string{strings.Join(header, ","), strings.Join(first, ","), strings.Join(second, ","), strings.Join(first, ",")}, "\n"))
	w.run(`
nodes:
  - {name: Wide, source: {object: Wide}}
  - {name: Added, formula: {from: Wide, steps: [set: {F0: F1 + F999}]}}
  - {name: Once, deduplicate: {from: Added, by: [F1]}}
  - {name: Placed, window: {from: Wide, order_by: [F1], fields: {Place: row_number()}}}
  - {name: Found, join: {type: lookup, left: Once, right: Placed, keys: [F1], right_prefix: R}}
  - {name: Save, output: {from: Found, object: Result, key: [F1]}}`)
	if got, want := w.query("select F0, F500, RF999, RPlace from Result order by F1"), []string{"1000,500,999,1", "2000,1000,1998,3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkCheck reads and checks graphs of 500 nodes, and writes their SQL.
func BenchmarkCheck(b *testing.B) {
	for _, graph := range [][2]string{{"diamonds", diamonds(125)}, {"chain", chain(500, "X + 3")}} {
		b.Run(graph[0], func(b *testing.B) {
			w := newWorkspace(b)
			w.load("Numbers", numbers, "Id")
			for b.Loop() {
				p := w.check(graph[1])
				w.must(engine.Runnable(p))
				p.Program()
			}
		})
	}
}
