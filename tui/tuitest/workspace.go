package tuitest

import (
	"os"
	"path/filepath"
	"testing"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Workspace is one that a test can change and inspect behind the screen's back.
type Workspace struct {
	*engine.Engine
	t *testing.T
}

// NewWorkspace makes an empty workspace.
func NewWorkspace(t *testing.T) *Workspace {
	t.Helper()
	w, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Workspace{&engine.Engine{Workspace: w}, t}
}

// Load imports CSV text into an object.
func (w *Workspace) Load(object, csv string, key ...string) *Workspace {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), object+".csv")
	err := os.WriteFile(path, []byte(csv), 0o666)
	if err == nil {
		_, err = w.Do(w.t.Context(), engine.ImportJob(engine.Import{Paths: []string{path}, Load: plan.Load{Object: object, Key: key}}), nil)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return w
}

// Define writes a transform's file.
func (w *Workspace) Define(name, source string) *Workspace {
	w.t.Helper()
	if err := os.WriteFile(w.Workspace.Path(filepath.Join("transforms", name+".yaml")), []byte(source), 0o666); err != nil {
		w.t.Fatal(err)
	}
	return w
}

// Holds fails the test unless a query gives rows, written with commas between cells and semicolons between rows.
func (w *Workspace) Holds(query, want string) {
	w.t.Helper()
	var rows duck.Collector
	err := w.Query(w.t.Context(), query, &rows)
	got := sqltext.Each(rows.Cells, ";", func(row []lake.Cell) string {
		return sqltext.Each(row, ",", func(c lake.Cell) string { return c.Text })
	})
	if err != nil || got != want {
		w.t.Errorf("%s gave %q (%v), want %q", query, got, err, want)
	}
}
