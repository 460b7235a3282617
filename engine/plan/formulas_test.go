package plan_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

func TestAStepKnowsItsFormulasAndWhatTheyRead(t *testing.T) {
	workspace, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := workspace.Lake.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	bills := plan.Pending{Name: lake.Name{Space: lake.DefaultSpace, Object: "Bills"}}
	bills.Definition.Fields = lake.Fields{{Name: "Net", Type: lake.Integer.Type()}}
	p := plan.Build(t.Context(), catalog.ParseTransform("T", []byte(`nodes:
  - {name: Bills, source: {object: Bills}}
  - {name: Taxed, formula: {from: Bills, steps: [{set: {Tax: Net * 2}}, {set: {Gross: Tax + 1}}]}}
`)), plan.Env{Workspace: workspace, Snapshot: snapshot, Pending: []plan.Pending{bills}})
	if diff := cmp.Diff([]plan.Formula{{Text: "Tax + 1", Reads: []string{"Tax"}}}, p.Nodes[1].Steps[1].Formulas); diff != "" {
		t.Fatal(diff)
	}
}
