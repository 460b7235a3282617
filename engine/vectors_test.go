package engine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/enginetest"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/lake"
)

// stock is an object large enough for deletion vectors, and what it should hold.
type stock struct {
	t    *testing.T
	e    *engine.Engine
	want map[string]int
}

func newStock(t *testing.T, rows int) stock {
	s := stock{t, enginetest.New(t), map[string]int{}}
	s.e.SmallObject = 50
	s.write(plan.Upsert, 0, rows, 1, 0)
	return s
}

// write writes every step'th key from first to end, and returns the counts.
func (s stock) write(mode plan.Mode, first, end, step, qty int) *catalog.Run {
	var csv strings.Builder
	for n := first; n < end; n += step {
		key := fmt.Sprint("k", n)
		if fmt.Fprintf(&csv, "%s,%d\n", key, qty); mode == plan.Delete {
			delete(s.want, key)
		} else {
			s.want[key] = qty
		}
	}
	// The second name is one of DuckDB's own, which a scan with a vector also uses.
	return enginetest.Do(s.t, s.e, enginetest.Import(s.t, "Id,file_row_number\n"+csv.String(), plan.Load{Object: "Stock", Key: []string{"Id"}, Mode: mode}))
}

func (s stock) files() lake.Files {
	snapshot, err := s.e.Snapshot()
	if err != nil {
		s.t.Fatal(err)
	}
	object, err := snapshot.Object("Stock")
	if err != nil {
		s.t.Fatal(err)
	}
	return object.Files
}

// check compares what SQL sees with what it should, and then pages of the grid's reader with that.
func (s stock) check(r *rand.Rand) {
	s.t.Helper()
	var want []string
	for key, qty := range s.want {
		want = append(want, fmt.Sprint(key, ",", qty))
	}
	rows := enginetest.Query(s.t, s.e, "from Stock")
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(rows))); diff != "" {
		s.t.Fatalf("rows (-want +got):\n%s", diff)
	}
	for _, first := range []int{0, r.IntN(len(rows)), r.IntN(len(rows)), len(rows) - 1} {
		count := 1 + r.IntN(len(rows))
		page, err := s.e.Head(s.t.Context(), "Stock", files.Options{}, int64(first), count)
		if err != nil || !slices.Equal(enginetest.Lines(page), rows[first:min(first+count, len(rows))]) {
			s.t.Fatalf("%d rows from row %d differ from SQL's: %v", count, first, err)
		}
	}
}

func TestDeletedRowsAreGoneForEveryReader(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 2)), newStock(t, 30_000)
	original := s.files()[0].Path
	s.write(plan.Delete, 100, 5100, 1, 0) // a gap longer than a reader skips at once
	for qty := 1; qty <= 18; qty++ {      // past a checkpoint
		before := maps.Clone(s.want)
		run := s.write([]plan.Mode{plan.Upsert, plan.Upsert, plan.Delete}[qty%3], r.IntN(300), 31_000, 300+r.IntN(900), qty)
		differences, err := s.e.Differences(run)
		if err != nil {
			t.Fatal(err)
		}
		counts, err := s.e.CountDiff(t.Context(), differences[0])
		if want := run.Totals(); err != nil || counts.Inserted != want.Inserted || counts.Updated != want.Updated || counts.Deleted != want.Deleted {
			t.Fatalf("the diff counts %+v (%v), and the run %+v", counts, err, want)
		}
		if qty%5 == 0 {
			enginetest.Do(t, s.e, engine.UndoJob(run))
			s.want = before
		}
		if qty%3 == 0 {
			s.check(r)
		}
	}
	if first := s.files()[0]; first.Path != original || first.Deleted.Count < 5000 || len(s.files()) > 10 {
		t.Fatalf("the first of %d files is %+v; it should have stayed, with a vector", len(s.files()), first)
	}
	if err := s.e.Vacuum(t.Context(), 0, nil, func(lake.Vacuum) bool { return true }); err != nil {
		t.Fatal(err)
	}
	s.check(r)

	enginetest.Do(t, s.e, engine.CompactJob("Stock"))
	if s.check(r); slices.ContainsFunc(s.files(), func(f lake.File) bool { return f.Deleted.Count > 0 }) {
		t.Errorf("compacting left deleted rows: %+v", s.files())
	}
}

func flipAByte(t *testing.T, path string) {
	data, err := os.ReadFile(path)
	if err == nil {
		data[len(data)/2] ^= 1
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamagedKeyHashesAreMadeAgain(t *testing.T) {
	s := newStock(t, 1000)
	s.write(plan.Upsert, 0, 1, 1, 1)
	hashes, _ := filepath.Glob(s.e.Workspace.Cache("keys", "default", "stock", filepath.Base(s.files()[0].Path)+"*"))
	if len(hashes) != 1 {
		t.Fatalf("the hashes of the first file are %v", hashes)
	}
	flipAByte(t, hashes[0]) // that of the row k500
	if counts := s.write(plan.Upsert, 490, 510, 1, 2).Totals(); counts.Updated != 20 || counts.Inserted != 0 {
		t.Errorf("rows were missed: %+v", counts)
	}
}

func TestADamagedVectorNeverBringsRowsBack(t *testing.T) {
	s := newStock(t, 1000)
	s.write(plan.Delete, 0, 1000, 10, 0)
	vector := s.files()[0].Deleted.Path
	flipAByte(t, vector)
	_, headErr := s.e.Head(t.Context(), "Stock", files.Options{}, 0, 1)
	for _, err := range []error{headErr, s.e.Query(t.Context(), "from Stock", nil)} {
		if err == nil || !strings.Contains(err.Error(), vector+" is damaged") {
			t.Errorf("reading gave: %v", err)
		}
	}
}

func TestAUsersQueryCannotCallOnOtherVectors(t *testing.T) {
	s := newStock(t, 1000)
	s.write(plan.Delete, 0, 1, 1, 0)
	for _, sql := range []string{fmt.Sprintf("select tarn_marked('1 1 %s', 0)", s.files()[0].Deleted.Path), "select tarn_take(0, 0, 0)"} {
		if err := s.e.Query(t.Context(), sql, &duck.Collector{}); err == nil || !strings.Contains(err.Error(), "only for tarn's own") {
			t.Errorf("%s gave: %v", sql, err)
		}
	}
}
