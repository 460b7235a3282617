package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"tarn/catalog"
	"tarn/engine/plan"
)

// Whatever a transform's file holds, each node has a fault with a place in the
// file, or SQL that DuckDB accepts and that gives the fields which the node claims.
func FuzzTransform(f *testing.F) {
	for _, kind := range plan.Kinds {
		f.Add(withExample(kind, kind.Example))
	}
	f.Add("schedule: '@daily'\nvariables:\n  A: {type: list<date>, default: [2025-01-31]}\n  B: {type: integer, default_formula: size($A)}\n" +
		withExample(plan.Kinds[1], "from: Orders\nwhere: |\n  Day in $A -- listed\n  or Id = $B"))
	w := shop(f)
	f.Fuzz(func(t *testing.T, source string) {
		w.TB = t
		transform := catalog.ParseTransform("Test", []byte(source))
		if strings.Contains(source, "file") || strings.Contains(source, "mapping") {
			plan.Outline(transform) // a check would read whatever path it names
			return
		}
		p := w.check(source)
		for _, problem := range p.Problems {
			if problem.Message == "" || problem.Line < 0 || problem.String() == "" {
				t.Errorf("a fault says nothing: %#v", problem)
			}
		}
		for _, n := range p.Nodes {
			if p.Ready(n) != nil {
				continue
			}
			if !n.Sound {
				t.Fatalf("%s is unsound, with no fault", n.Name)
			}
			if err := typesHold(w, w.env.DB, n.Result); err != nil && n.Kind != "sql" {
				t.Errorf("%s: %v", n.Name, err)
			}
		}
	})
}

func TestADefinitionPastTheLimitsIsRefused(t *testing.T) {
	w := newWorkspace(t)
	var nodes, keys strings.Builder
	for i := range plan.MaxNodes + 1 {
		fmt.Fprintf(&nodes, "  - name: N%d\n", i)
		fmt.Fprintf(&keys, "key%d: 1\n", i)
	}
	for source, want := range map[string]string{
		strings.Repeat("#\n", catalog.MaxDefinitionBytes/2+1):                             "larger than 8 MB",
		"nodes: " + strings.Repeat("[", 100) + strings.Repeat("]", 100):                   "nests more than 32 deep",
		"nodes: " + strings.Repeat("[", 20_000):                                           "max depth",
		"nodes:\n" + strings.Repeat("- [a,a,a,a]\n", catalog.MaxValues/5):                 "more than 200,000 keys and values",
		"label: " + strings.Repeat("a", catalog.MaxLineBytes):                             "longer than 300 kB",
		"nodes:\n" + nodes.String():                                                       "at most 5000 nodes",
		keys.String():                                                                     "more than 100 faults",
		strings.Repeat("a: `b`\n", 100_000):                                               "more than 100 faults",
		"label: &a [x, x]\ndescription: &b [*a, *a]\nprocess_type: [*b, *b]\nnodes: [*b]": "aliases such as *a are not supported",
	} {
		if problems := w.check(source).Problems; len(problems) > 101 || !strings.Contains(problems.Error(), want) {
			t.Errorf("%.20q…: %d faults, %.200s; want %s", source, len(problems), problems.Error(), want)
		}
	}
}
