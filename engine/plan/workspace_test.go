package plan_test

import (
	"os"
	"testing"
	"time"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/lake"
)

// workspace is somewhere to check and run transforms that a test makes up.
type workspace struct {
	testing.TB
	engine *engine.Engine
	env    plan.Env
}

func newWorkspace(tb testing.TB) *workspace {
	w := &workspace{TB: tb}
	opened, err := catalog.Init(tb.TempDir())
	w.must(err)
	w.engine, w.env = &engine.Engine{Workspace: opened}, plan.Env{Workspace: opened, DB: w.newDB(), Now: time.Now()}
	return w
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) newDB() *duck.DB {
	db := duck.New(duck.Options{})
	w.Cleanup(func() { w.must(db.Close()) })
	return db
}

func (w *workspace) do(job engine.Job) {
	w.Helper()
	_, err := w.engine.Do(w.Context(), job, nil)
	w.must(err)
	w.env.Snapshot, err = w.engine.Snapshot()
	w.must(err)
}

func (w *workspace) load(object, csv string, key ...string) {
	w.Helper()
	path := w.env.Workspace.Path(object + ".csv")
	w.must(os.WriteFile(path, []byte(csv), 0o666))
	w.do(engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: object, Key: key}}))
}

func (w *workspace) check(source string) *plan.Plan {
	return plan.Build(w.Context(), catalog.ParseTransform("Test", []byte(source)), w.env)
}

func (w *workspace) run(source string) {
	w.Helper()
	w.do(engine.RunJob(catalog.ParseTransform("Test", []byte(source)), nil))
}

// lines writes each row as one line of text.
func lines(rows lake.Rows) []string {
	all := make([]string, len(rows.Cells))
	for i, row := range rows.Cells {
		for j, cell := range row {
			if j > 0 {
				all[i] += ","
			}
			if cell.Null {
				cell.Text = "null"
			}
			all[i] += cell.Text
		}
	}
	return all
}

func (w *workspace) query(sql string) []string {
	w.Helper()
	var rows duck.Collector
	w.must(w.engine.Query(w.Context(), sql, &rows))
	return lines(rows.Rows)
}
