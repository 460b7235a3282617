package engine_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
)

func TestAPreviewOfOneFieldHasTheCellsOfAWholeOne(t *testing.T) {
	e := enginetest.New(t)
	enginetest.Do(t, e, enginetest.Import(t, "Id,Shop,Amount,\"O\"\"dd\"\n3,north,5,a b\n1,south,20,c\n2,north,30,\n", plan.Load{Object: "Orders", Key: []string{"Id"}}))
	transform := catalog.ParseTransform("T", []byte(`nodes:
  - {name: Orders, source: {object: Orders, fields: [Shop as Place, Id, Amount, O"dd]}}
  - name: Tidy
    formula:
      from: Orders
      steps:
        - set: {Twice: AMOUNT * 2, Fixed: "1"}
        - rename: {Amount: Paid, O"dd: Words}
        - set: {Paid: Twice + id, Parts: "split(Words, ' ')"}
  - {name: Each, formula: {from: Tidy, steps: [{explode: {field: Parts}}]}}
  - {name: Totals, aggregate: {from: Tidy, by: [Place], fields: {Total: sum(Paid)}}}
  - {name: Half, formula: {from: Totals, steps: [{set: {Half: Total / 2}}]}}
`))
	for _, node := range []string{"Orders", "Tidy", "Each", "Totals", "Half"} {
		whole, err := e.Preview(t.Context(), engine.Spot{Transform: transform, Node: node}, 1, 10)
		if err != nil || len(whole.Cells) == 0 {
			t.Fatalf("%s has %d rows: %v", node, len(whole.Cells), err)
		}
		for c, f := range whole.Fields {
			one, err := e.Preview(t.Context(), engine.Spot{Transform: transform, Node: node, Only: []string{f.Name}}, 1, 10)
			if err != nil || len(one.Cells) != len(whole.Cells) {
				t.Fatalf("%s of %s has %d rows: %v", f.Name, node, len(one.Cells), err)
			}
			for row, cells := range whole.Cells {
				if diff := cmp.Diff(cells[c:c+1], one.Cells[row]); diff != "" {
					t.Errorf("%s of %s: %s", f.Name, node, diff)
				}
			}
		}
	}
}
