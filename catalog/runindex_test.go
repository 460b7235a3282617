package catalog_test

import (
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
)

func TestATransformsRunsAreFoundAmongManyImports(t *testing.T) {
	w, err := catalog.Init(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	// The second time round the history has been deleted, and the index is left over from the first.
	for round, every := range []int{7, 11} {
		want := map[string][]string{}
		for n := range 70 - round*6 {
			r := &catalog.Run{Operation: "import", Subject: "Tidy", Started: time.Unix(int64(1000*round+n), 0)}
			if n%every == 0 {
				r.Operation = "run"
			}
			if err := w.SaveRun(r); err != nil {
				t.Fatal(err)
			} else if r.Operation == "run" {
				want["Tidy"] = append([]string{r.ID}, want["Tidy"]...)
			}
			if got, err := w.TransformRuns(); err != nil || !cmp.Equal(got, want) {
				t.Fatalf("after run %s they are %v, %v; want %v", r.ID, got, err, want)
			}
		}
		if _, err := os.Stat(w.Cache("run-index.json")); err != nil {
			t.Error(err)
		}
		if err := os.RemoveAll(w.Path(".tarn/runs")); err != nil {
			t.Fatal(err)
		}
	}
}
