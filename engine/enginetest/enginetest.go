// Package enginetest sets up workspaces for tests.
package enginetest

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// New returns an engine on an empty workspace.
func New(t testing.TB) *engine.Engine {
	t.Helper()
	workspace, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &engine.Engine{Workspace: workspace}
}

// Do does a job that must succeed.
func Do(t testing.TB, e *engine.Engine, job engine.Job) *catalog.Run {
	t.Helper()
	run, err := e.Do(t.Context(), job, nil)
	if err != nil {
		t.Fatalf("%s %s: %v", job.Operation, job.Subject, err)
	}
	return run
}

// Import returns the job of loading CSV text.
func Import(t testing.TB, csv string, load plan.Load) engine.Job {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(csv), 0o666); err != nil {
		t.Fatal(err)
	}
	return engine.ImportJob(engine.Import{Paths: []string{path}, Load: load})
}

// Run returns the job of running a transform given as YAML.
func Run(yaml string) engine.Job {
	return engine.RunJob(catalog.ParseTransform("Test", []byte(yaml)), nil)
}

// Query returns the rows of a SELECT over the objects, as Lines does.
func Query(t testing.TB, e *engine.Engine, sql string) []string {
	t.Helper()
	var rows duck.Collector
	if err := e.Query(t.Context(), sql, &rows); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return Lines(rows.Rows)
}

// Lines returns each row as its values between commas, with ∅ for null.
func Lines(rows lake.Rows) []string {
	var lines []string
	for _, row := range rows.Cells {
		lines = append(lines, sqltext.Each(row, ",", func(c lake.Cell) string {
			if c.Null {
				return "∅"
			}
			return c.Text
		}))
	}
	return lines
}

// Seed makes a package's property tests repeatable, and sets their number of
// cases, unless flags say otherwise. Call it from TestMain.
func Seed(checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true", "rapid.shrinktime": "10s"} {
		if !strings.Contains(strings.Join(os.Args, " "), name) {
			_ = flag.Set(name, value) // fails only if the package has no property tests
		}
	}
}
