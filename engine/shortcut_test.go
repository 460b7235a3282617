package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
)

func TestMain(m *testing.M) {
	enginetest.Seed(16)
	os.Exit(m.Run())
}

// Every node takes and gives the fields Id, Shop, Code and Qty. FROM is the node before.
var (
	rowWiseNodes = []string{
		`filter: {from: FROM, where: Qty > 2}`,
		`filter: {from: FROM, where: "Shop <> 1 or Qty is null"}`,
		`formula: {from: FROM, steps: [set: {Qty: Qty * 2}]}`,
		`formula: {from: FROM, steps: [set: {Code: "concat(Id, '-', Qty)"}]}`,
		`formula: {from: FROM, steps: [set: {Code: "concat(Id, Qty)"}]}`, // 1 and 11 meet 11 and 1
		`formula: {from: FROM, steps: [set: {Qty: "cast(if(Qty = 77, 'many', cast(Qty as text)) as integer)"}]}`,
		`formula: {from: FROM, steps: [set: {Part: "explode(split('a,b', ','))"}, set: {Code: Code || Part}, drop: [Part]]}`,
		`assert: {from: FROM, that: Qty is null or Qty <> 66}`,
		`assert: {from: FROM, that: Qty is null or Qty <> 55, otherwise: warn}`,
		`join: {type: semi, left: FROM, right: Shops, keys: [Shop]}`,
		`join: {type: inner, left: FROM, right: Shops, keys: [Shop], right_fields: [Shop]}`,
		`join: {type: right, left: Shops, right: FROM, keys: [Shop], left_fields: [Shop]}`,
		`join: {type: lookup, left: FROM, right: Shops, keys: [Shop], left_fields: [Id, Shop, Code], right_fields: [Size as Qty]}`,
		`append: {from: [FROM, Extras]}`,
	}
	otherNodes = []string{
		`deduplicate: {from: FROM, by: [Shop, Qty]}`,
		`join: {type: full, left: FROM, right: Shops, keys: [Shop], right_fields: [Shop]}`,
		`join: {type: anti, left: FROM, right: Sales, keys: {Qty: Id}}`,
	}
	outputSettings = []string{
		"key: [Id]", "key: [Id], missing: delete", "key: [Code]", "key: [Code], missing: delete", "key: [Code], mode: overwrite", "key: [Shop, Code], missing: delete",
		"key: [Code], mode: insert", "key: [Code], winner: [Qty desc], missing: delete", "key: [Code], fields: [Code, Shop]", "mode: overwrite",
	}
)

func drawTransform(t *rapid.T) string {
	yaml, nodes := "nodes:", []string{"Sales"}
	for _, object := range []string{"Sales", "Shops", "Extras"} {
		yaml += fmt.Sprintf("\n  - name: %s\n    source: {object: %[1]s}", object)
	}
	for n := range rapid.IntRange(1, 4).Draw(t, "nodes") {
		kinds := rowWiseNodes
		if rapid.IntRange(0, 11).Draw(t, "row-wise") == 7 {
			kinds = otherNodes
		}
		node := strings.ReplaceAll(rapid.SampledFrom(kinds).Draw(t, "node"), "FROM", nodes[n])
		yaml, nodes = yaml+fmt.Sprintf("\n  - name: N%d\n    %s", n, node), append(nodes, fmt.Sprint("N", n))
	}
	for n, from := range []string{nodes[len(nodes)-1], rapid.SampledFrom(nodes).Draw(t, "branch")} {
		yaml += fmt.Sprintf("\n  - name: Save%d\n    output: {from: %s, object: Out%[1]d, %[3]s}", n, from, rapid.SampledFrom(outputSettings).Draw(t, "output"))
	}
	return yaml
}

const salesRows = 120

func sales(first, count int) string {
	csv := "Id,Shop,Code,Qty\n"
	for id := first; id < first+count; id++ {
		csv += fmt.Sprintf("%d,%d,c%[1]d,%[3]d\n", id, id%4, id%7)
	}
	return csv
}

// drawChange returns something that may happen between two runs.
func drawChange(t *testing.T, rt *rapid.T) func(*engine.Engine) {
	load := func(csv string, load plan.Load) func(*engine.Engine) {
		return func(e *engine.Engine) { enginetest.Do(t, e, enginetest.Import(t, csv, load)) }
	}
	ids := rapid.SliceOfNDistinct(rapid.IntRange(1, salesRows+20), 1, 4, rapid.ID).Draw(rt, "ids")
	switch kind := rapid.SampledFrom(strings.Fields("upsert upsert upsert upsert upsert delete delete nothing shops extras undo compact output")).Draw(rt, "change"); kind {
	case "upsert":
		csv := "Id,Shop,Code,Qty\n"
		for _, id := range ids {
			code := rapid.SampledFrom([]string{"c%d", "c%d", "d%d", "d%d", "e%d", "c%d0"}).Draw(rt, "code") // the last may be another row's
			qty := rapid.SampledFrom(strings.Split("1,3,4,5,6,8,9,11,3,4,5,6,,55,66,77", ",")).Draw(rt, "qty")
			csv += fmt.Sprintf("%d,%d,"+code+",%s\n", id, rapid.IntRange(0, 4).Draw(rt, "shop"), id, qty)
		}
		return load(csv, plan.Load{Object: "Sales"})
	case "delete":
		return load(sales(ids[0], 2), plan.Load{Object: "Sales", Mode: plan.Delete})
	case "shops":
		return load(fmt.Sprintf("Shop,Size\n%d,%d\n", ids[0]%5, ids[0]), plan.Load{Object: "Shops"})
	case "extras":
		return load(sales(salesRows+ids[0], 1), plan.Load{Object: "Extras", Mode: plan.Append})
	case "undo":
		return func(e *engine.Engine) {
			if last, err := e.LastChange(); err == nil && last.Snapshot > 2 {
				enginetest.Do(t, e, engine.UndoJob(last))
			}
		}
	case "compact":
		return func(e *engine.Engine) { enginetest.Do(t, e, engine.CompactJob("Sales")) }
	case "output":
		return func(e *engine.Engine) { // it may not exist, or have no key
			_, _ = e.Do(t.Context(), enginetest.Import(t, sales(ids[0], 1), plan.Load{Object: "Out0", Mode: plan.Delete}), nil)
		}
	}
	return func(*engine.Engine) {}
}

// outcome is all that a user can see of a run.
type outcome struct {
	Run  *catalog.Run
	Rows [2][]string
}

func runAndLook(t *testing.T, e *engine.Engine, job engine.Job) outcome {
	run, _ := e.Do(t.Context(), job, nil) // the record holds the error
	seen := outcome{Run: run}
	for i, out := range run.Outputs {
		seen.Rows[i] = enginetest.Query(t, e, "from "+out.Object+" order by all")
	}
	return seen
}

func TestARunThatStartsFromTheLastGivesWhatAFullOneDoes(t *testing.T) {
	ways := map[catalog.Way]int{}
	rapid.Check(t, func(rt *rapid.T) {
		yaml := drawTransform(rt)
		transform := catalog.ParseTransform("Test", []byte(yaml))
		quick, full := enginetest.New(t), enginetest.New(t)
		quick.SmallObject = 8 // so the two lay their files out differently, too
		for _, e := range []*engine.Engine{quick, full} {
			enginetest.Do(t, e, engine.Together("import", "all",
				enginetest.Import(t, sales(1, salesRows), plan.Load{Object: "Sales", Key: []string{"Id"}}),
				enginetest.Import(t, "Shop,Size\n0,10\n1,20\n2,30\n", plan.Load{Object: "Shops", Key: []string{"Shop"}}),
				enginetest.Import(t, sales(500, 10), plan.Load{Object: "Extras"})))
		}
		for range 6 {
			got, want := runAndLook(t, quick, engine.RunJob(transform, nil)), runAndLook(t, full, engine.FullRunJob(transform, nil))
			ways[got.Run.Way]++
			if strings.Contains(got.Run.Why, "gave a fault") && want.Run.Status == catalog.Completed {
				rt.Fatalf("the shortcut failed where a full run does not: %s\n%s", got.Run.Why, yaml)
			}
			// Only the quick workspace has anything to compact, so versions differ.
			ignored := cmp.Options{
				cmpopts.IgnoreFields(catalog.Run{}, "Started", "DurationMS", "Way", "Why", "Snapshot"), cmpopts.IgnoreFields(catalog.RunInput{}, "Version"),
			}
			if diff := cmp.Diff(want, got, ignored); diff != "" {
				rt.Fatalf("%s: %s (-full +this):\n%s%s", got.Run.Way, got.Run.Why, diff, yaml)
			}
			change := drawChange(t, rt)
			change(quick)
			change(full)
		}
	})
	if t.Log(ways); ways[catalog.Incremental] < 12 || ways[catalog.Skipped] < 3 {
		t.Errorf("too few runs took a shortcut for this to show much: %v", ways)
	}
}
