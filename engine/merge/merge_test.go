package merge_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
	"tarn/engine/spark"
	"tarn/engine/spark/sparktest"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func TestMain(m *testing.M) {
	enginetest.Seed(40)
	os.Exit(m.Run())
}

func drawWrite(t *rapid.T, m model) write {
	w := write{mapped: []int{shop, bin}, matchOnCode: rapid.IntRange(0, 4).Draw(t, "match") == 4}
	modes := plan.Modes
	if m.key == nil && !w.matchOnCode {
		modes = []string{"overwrite", "append"}
	} else {
		w.highestWins = rapid.Bool().Draw(t, "winner")
	}
	w.mode = rapid.SampledFrom(modes).Draw(t, "mode")
	w.deleteMissing = w.mode == "upsert" && rapid.Bool().Draw(t, "missing")
	for _, f := range []int{code, qty, day} {
		if rapid.IntRange(0, 3).Draw(t, "map") < 3 || f == code && w.matchOnCode {
			w.mapped = append(w.mapped, f)
		}
	}
	value := func(t *rapid.T, choices string) string {
		return strings.TrimSpace(rapid.SampledFrom(strings.Split(choices, "")).Draw(t, "value"))
	}
	rows := rapid.Custom(func(t *rapid.T) row {
		return row{value(t, "ABC"), value(t, "123"), value(t, "pqrstuvw"), value(t, "12 "), value(t, "123 ")}
	})
	// Most batches are sound; the rest may repeat a key, and a few lack one.
	if w.batch = rapid.SliceOfN(rows, 0, 6).Draw(t, "batch"); rapid.IntRange(0, 3).Draw(t, "sound") < 3 && !w.highestWins {
		w.batch = rapid.SliceOfNDistinct(rows, 0, 6, func(r row) string { return r[shop] + r[bin] }).Draw(t, "distinct")
	} else if len(w.batch) > 0 && rapid.IntRange(0, 5).Draw(t, "null") == 5 {
		w.batch[0][bin] = ""
	}
	return w
}

// nodes returns a write as a source of its rows and an output.
func (w write) nodes(t *testing.T, e *engine.Engine, n int) string {
	csv := "Shop,Bin,Code,Qty,Day\n"
	for _, r := range w.batch {
		if r[day] != "" {
			r[day] = "2025-01-0" + r[day]
		}
		csv += strings.Join(r[:], ",") + "\n"
	}
	if err := os.WriteFile(e.Workspace.Path(fmt.Sprintf("batch%d.csv", n)), []byte(csv), 0o666); err != nil {
		t.Fatal(err)
	}
	settings := "fields: [" + sqltext.Each(w.mapped, ", ", func(f int) string { return fieldNames[f] }) + "]"
	for setting, on := range map[string]bool{"missing: delete": w.deleteMissing, "match: [Code]": w.matchOnCode, "winner: [Qty desc]": w.highestWins} {
		if on {
			settings += ", " + setting
		}
	}
	// Where it changes nothing, a deduplication lets the graph prove the keys unique.
	step, keys := "filter: {from: Rows%d, where: 1 = 1}", map[[2]string]bool{}
	for _, r := range w.batch {
		keys[[2]string{r[shop], r[bin]}] = true
	}
	if len(keys) == len(w.batch) && len(keys)%3 > 0 {
		step = "deduplicate: {from: Rows%d, by: [Shop, Bin]}"
	}
	return fmt.Sprintf(`
  - name: Rows%d
    source: {file: batch%[1]d.csv, types: {Shop: text, Bin: integer, Code: text, Qty: integer, Day: date}}
  - name: Batch%[1]d
    %[4]s
  - name: Save%[1]d
    output: {from: Batch%[1]d, object: Stock, mode: %[2]s, %[3]s}`, n, w.mode, settings, fmt.Sprintf(step, n))
}

func (m model) create() engine.Job {
	d := lake.Definition{}
	for i, kind := range []lake.Kind{lake.Text, lake.Integer, lake.Text, lake.Integer, lake.Date} {
		d.Fields = append(d.Fields, lake.Field{Name: fieldNames[i], Type: kind.Type()})
	}
	for _, f := range m.key {
		d.Key = append(d.Key, fieldNames[f])
	}
	if m.recordModified {
		d.RecordModified = "Day"
	}
	return engine.CreateJob(lake.Name{Space: lake.DefaultSpace, Object: "Stock"}, d)
}

func (m model) lines() []string {
	var lines []string
	for _, r := range m.rows {
		lines = append(lines, strings.Join(r[:], ","))
	}
	slices.Sort(lines)
	return lines
}

func stock(t testing.TB, e *engine.Engine) *lake.Object {
	t.Helper()
	snapshot, err := e.Snapshot()
	if err != nil {
		t.Fatal(err)
	}
	object, err := snapshot.Object("Stock")
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestAnySequenceOfWritesAgreesWithAPlainModel(t *testing.T) {
	rapid.Check(t, agreesWithModel(t, nil))
}

var sparkCases = flag.Int("spark-cases", 3, "how many of the model's cases to run on Spark")

func TestWritesOnSparkAgreeWithTheModel(t *testing.T) {
	property, left := agreesWithModel(t, sparktest.Server(t)), *sparkCases
	rapid.Check(t, func(rt *rapid.T) {
		if left > 0 {
			property(rt)
			left-- // a case that fails is run again
		}
	})
}

func agreesWithModel(t *testing.T, server *spark.Server) func(*rapid.T) {
	return func(rt *rapid.T) {
		m := model{key: rapid.SampledFrom([][]int{{shop, bin}, {shop, bin}, {shop, bin}, nil}).Draw(rt, "key"), recordModified: rapid.Bool().Draw(rt, "modified")}
		e := enginetest.New(t)
		e.Spark = server
		e.SmallObject = rapid.SampledFrom([]int64{-1, -1, 8, 0}).Draw(rt, "small")
		enginetest.Do(t, e, m.create())
		for range 6 {
			// A run has one or two outputs to the object, and is all or nothing.
			yaml, next, succeeds := "nodes:", m, true
			var want, got []catalog.Counts
			for n := range rapid.IntRange(1, 2).Draw(rt, "outputs") {
				w := drawWrite(rt, m)
				after, counts, ok := next.apply(w)
				yaml, next, succeeds, want = yaml+w.nodes(t, e, n), after, succeeds && ok, append(want, counts)
			}
			before, rowsBefore := stock(t, e).Version, m.lines()
			run, err := e.Do(t.Context(), enginetest.Run(yaml), nil)
			if (err == nil) != succeeds || err != nil && !strings.Contains(err.Error(), "cannot write Stock") {
				rt.Fatalf("on %v the model succeeds: %v, but the run gave: %v\n%s", m.lines(), succeeds, err, yaml)
			}
			for _, o := range run.Outputs {
				got = append(got, o.Counts)
			}
			if succeeds {
				if diff := cmp.Diff(want, got); diff != "" {
					rt.Fatalf("counts on %v (-model +run):\n%s%s", m.lines(), diff, yaml)
				}
				m = next
			}
			rows := enginetest.Query(t, e, "select concat(Shop, ',', Bin, ',', Code, ',', Qty, ',', day(Day)) from Stock order by 1")
			if diff := cmp.Diff(m.lines(), rows); diff != "" {
				rt.Fatalf("rows (-model +object):\n%s%s", diff, yaml)
			}
			after := stock(t, e)
			if changed := run.Totals().Changed(); !changed && after.Version != before || !slices.Equal(rows, rowsBefore) && after.Version != before+1 || after.Files.Rows() != int64(len(m.rows)) {
				rt.Fatalf("version %d became %d with changes: %v, and the log counts %d rows of %d", before, after.Version, changed, after.Files.Rows(), len(m.rows))
			}
		}
	}
}

func TestManyOneRowWritesLeaveFewFiles(t *testing.T) {
	for _, load := range []plan.Load{{Object: "Stock", Key: []string{"Id"}}, {Object: "Stock", Mode: plan.Append}} {
		e := enginetest.New(t)
		e.SmallObject = 10
		for id := range 45 {
			enginetest.Do(t, e, enginetest.Import(t, fmt.Sprintf("Id\n%d\n", id), load))
		}
		if files := stock(t, e).Files; len(files) > 11 || files.Rows() != 45 {
			t.Errorf("%+v left %d rows in %d files", load, files.Rows(), len(files))
		}
	}
}
