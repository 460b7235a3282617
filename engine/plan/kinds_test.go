package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
)

// shop returns a workspace with the objects that the kinds' examples read.
func shop(t testing.TB) *workspace {
	w := newWorkspace(t)
	w.load("Customers", "Id,ParentId,Name,Region,LastSeen\n1,,Ana,North,2025-01-01\n2,1,Bo,South,\n", "Id")
	w.run(`
nodes:
  - name: Orders
    sql:
      query: |
        select 1 as Id, 1 as CustomerId, 1250.50 as Amount, current_date as Day, 'paid' as Status, '{"gift": true}' as Notes, ['new'] as Tags
  - {name: Save, output: {from: Orders, object: Orders, key: [Id]}}`)
	w.do(engine.AlterJob("Orders", engine.Alteration{Relate: []lake.Relationship{{Name: "Customer", Field: "CustomerId", Object: "Customers"}}}))
	return w
}

func withExample(kind plan.Kind, settings string) string {
	return "nodes:\n  - {name: Orders, source: {object: Orders}}\n  - {name: Customers, source: {object: Customers}}\n" +
		"  - name: Example\n    " + kind.Name + ":\n      " + strings.ReplaceAll(settings, "\n", "\n      ") + "\n"
}

func TestEveryExampleGivesRows(t *testing.T) {
	w := shop(t)
	for _, kind := range plan.Kinds {
		spot := engine.Spot{Transform: catalog.ParseTransform("Test", []byte(withExample(kind, kind.Example))), Node: "Example"}
		if preview, err := w.engine.Preview(t.Context(), spot, 0, 10); kind.Name == "vendor" {
			if err == nil || !strings.Contains(err.Error(), "only its vendor can run") {
				t.Errorf("a vendor node gave %v", err)
			}
		} else if err != nil || len(preview.Cells) == 0 {
			t.Errorf("%s: %d rows, %v", kind.Name, len(preview.Cells), err)
		}
	}
}

// spoil calls visit with each way to leave out or replace one part of a YAML tree, and puts the tree back.
func spoil(n *yaml.Node, visit func()) {
	whole := n.Content
	for i, child := range whole {
		first := i
		if n.Kind == yaml.MappingNode {
			first = i - i%2
		}
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			n.Content = slices.Concat(whole[:first], whole[i+1:])
			visit()
		}
		for _, wrong := range []string{"a:", "a: []", "a: {}", "a: ''", "a: null", "a: Absent", "a: Id", "a: [[]]", "a: [Name, Name]"} {
			var parsed yaml.Node
			if yaml.Unmarshal([]byte(wrong), &parsed) == nil {
				n.Content = slices.Clone(whole)
				n.Content[i] = parsed.Content[0].Content[1]
				visit()
			}
		}
		n.Content = whole
		spoil(child, visit)
	}
}

// A node is incomplete for as long as it is being written. It must then either
// have a fault with a place, or give SQL that DuckDB accepts, of the fields that it claims.
func TestAnIncompleteNodeHasAFaultOrWorks(t *testing.T) {
	w := shop(t)
	for _, kind := range plan.Kinds {
		var example yaml.Node
		w.must(yaml.Unmarshal([]byte(kind.Example), &example))
		spoil(example.Content[0], func() {
			settings, err := yaml.Marshal(&example)
			w.must(err)
			source := withExample(kind, string(settings)) + "  - {name: After, deduplicate: {from: Example}}\n"
			if fault := misbehaviour(w, source); fault != nil {
				t.Errorf("%s:\n%s%v", kind.Name, settings, fault)
			}
		})
	}
}

func misbehaviour(w *workspace, source string) (fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("panic: %v", cause)
		}
	}()
	p := w.check(source)
	for _, problem := range p.Problems {
		if problem.Line == 0 || problem.Node == "" || problem.Node == "After" && !strings.Contains(problem.Message, "is an output") {
			return fmt.Errorf("a fault out of place: %v", problem)
		}
	}
	n, err := p.Node("Example")
	if err != nil || p.Ready(n) != nil {
		return err
	}
	if !n.Sound {
		return fmt.Errorf("it is unsound, with no fault")
	}
	relations := []*plan.Relation{n.Result}
	for _, view := range n.Views {
		relations = append(relations, view.Rows)
	}
	for _, r := range relations {
		if err := typesHold(w, w.env.DB, r); err != nil {
			return err
		}
	}
	return nil
}
