package edit_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/engine/plan"
	"tarn/lake"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shop(t *testing.T) *engine.Engine {
	t.Helper()
	e := &engine.Engine{Workspace: must(catalog.Init(t.TempDir()))}
	for object, csv := range map[string]string{
		"Orders":    "Id,CustomerId,Amount,Status,Order Day\n1,c1,50.5,paid,2025-01-02\n2,c1,120,paid,2025-02-03\n3,c2,7,refunded,2025-03-04\n4,c9,300,paid,2025-04-05\n",
		"Customers": "CustomerId,Name,ParentId,Region\nc1,Ada,,North\nc2,Bo,c1,South\nc3,Cy,c2,North\n",
	} {
		path := e.Workspace.Path(object + ".csv")
		if err := os.WriteFile(path, []byte(csv), 0o666); err != nil {
			t.Fatal(err)
		}
		must(e.Do(t.Context(), engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: object}}), nil))
	}
	return e
}

// written returns the fields and sorted rows that each output would write.
func written(t *testing.T, e *engine.Engine, d *edit.Draft) map[string][]string {
	t.Helper()
	all := map[string][]string{}
	for _, o := range must(e.Check(t.Context(), d.Transform(), nil)).Outputs {
		preview, err := e.Preview(t.Context(), engine.Spot{Transform: d.Transform(), Node: o.Node.Name}, 0, 100)
		if err != nil || len(preview.Cells) == 0 {
			t.Fatalf("%s: %v\n%s", o.Node.Name, err, textOf(d))
		}
		var rows []string
		for _, cells := range preview.Cells {
			row := ""
			for i, cell := range cells {
				row += preview.Fields[i].Name + "=" + cell.Text + " "
			}
			rows = append(rows, row)
		}
		all[o.Name.String()] = slices.Sorted(slices.Values(rows))
	}
	return all
}

func outputFields(p *plan.Plan) (fields []lake.Fields) {
	for _, o := range p.Outputs {
		fields = append(fields, o.Definition.Fields)
	}
	return fields
}

func TestEveryFieldOfEveryKindCanBeRenamed(t *testing.T) {
	e, text := shop(t), everything(t)
	snapshot, db := must(e.Snapshot()), e.NewDB()
	defer db.Close() //nolint:errcheck // it only read
	check := func(d *edit.Draft) *plan.Plan {
		return plan.Build(t.Context(), d.Transform(), plan.Env{Workspace: e.Workspace, Snapshot: snapshot, DB: db})
	}
	before := check(draftOf(text))
	if err := before.Problems.Err(); err != nil {
		t.Fatal(err)
	}
	for _, n := range before.Nodes {
		for i, f := range n.Result.Fields {
			if n.Kind == "output" {
				break
			}
			d := draftOf(text)
			err := d.Edit("", func(d *edit.Document) error { return d.RenameField(before, n.Name, f.Name, "New one") })
			after := check(d)
			renamed, _ := after.Node(n.Name + "Renamed")
			if renamed == nil || renamed.Result.Fields[i].Name != "New one" {
				renamed = must(after.Node(n.Name))
			}
			if err != nil || after.Problems.Err() != nil || renamed.Result.Fields[i].Name != "New one" || !cmp.Equal(outputFields(before), outputFields(after)) {
				t.Errorf("%s of %s: %v %v\n%s", f.Name, n.Name, err, after.Problems.Err(), cmp.Diff(text, textOf(d)))
			}
		}
	}
}

func TestRenamesLeaveResultsTheSame(t *testing.T) {
	e, text := shop(t), everything(t)
	want := written(t, e, draftOf(text))
	names := []string{"Amount", "Id", "Status", "Tax", "Region", "CustomerId", "end", "a.b", `Say "so"`, "Day desc", "x, y", "Été", "1st", "Z", "amount", "Sum", "Last"}
	for seed := range uint64(3) {
		random, d, done := rand.New(rand.NewPCG(seed, 0)), draftOf(text), 0
		for range 25 {
			p := must(e.Check(t.Context(), d.Transform(), nil))
			if err := p.Problems.Err(); err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, textOf(d))
			}
			n, to := p.Nodes[random.IntN(len(p.Nodes))], names[random.IntN(len(names))]
			err := d.Edit("", func(d *edit.Document) error {
				switch random.IntN(8) {
				case 0:
					return d.RenameNode(n.Name, to)
				case 1:
					return d.RenameVariable(p.Variables[0].Name, to)
				}
				return d.RenameField(p, n.Name, n.Result.Fields[random.IntN(len(n.Result.Fields))].Name, to)
			})
			if err == nil {
				done++
			}
		}
		if diff := cmp.Diff(want, written(t, e, d)); diff != "" || done < 8 {
			t.Fatalf("seed %d, %d renames:\n%s\n%s", seed, done, diff, textOf(d))
		}
	}
}

func TestARenameStartsWhereTheFieldIsNamed(t *testing.T) {
	const text = `nodes:
  - name: O
    source: {object: Orders, fields: [Id, Amount]}
  - name: F
    filter: {from: O, where: amount > 1 and 'Amount' != ''}
  - name: S
    output: {from: F, object: Out}
`
	e, d := shop(t), draftOf(text)
	p := must(e.Check(t.Context(), d.Transform(), nil))
	rename := func(to string) error {
		return d.Edit("", func(d *edit.Document) error { return d.RenameField(p, "F", "Amount", to) })
	}
	if err := rename("id"); err == nil || !strings.Contains(err.Error(), "O would have two fields called id") {
		t.Errorf("a clash gave %v", err)
	}
	want := strings.NewReplacer("Amount]", "Amount as Net Sum]", "amount > 1 and 'Amount' != ''", `'"Net Sum" > 1 and ''Amount'' != '''''`,
		"Out}", "Out, fields: {Id: Id, Amount: Net Sum}}").Replace(text)
	if err := rename("Net Sum"); err != nil || textOf(d) != want {
		t.Errorf("%v\n%s", err, cmp.Diff(want, textOf(d)))
	}
}

func TestBrokenNamesOnlyTheNodesThatAnEditBreaks(t *testing.T) {
	e, d := shop(t), draftOf(everything(t))
	tried := must(d.Try(func(d *edit.Document) error { return d.Remove(at("nodes/Tidy/formula/steps/0/set/Gross")) }))
	faults := edit.Broken(must(e.Check(t.Context(), d.Transform(), nil)), must(e.Check(t.Context(), tried, nil)), "Tidy")
	if len(faults) != 1 || faults[0].Node != "Totals" || !strings.Contains(faults[0].Message, "Gross") {
		t.Errorf("got %v", faults)
	}
}
