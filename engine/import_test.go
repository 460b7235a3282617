package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/engine"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
)

// The files are large enough to be read on several threads, and have several row groups.
func TestWinnerByPlaceFollowsTheOrderOfLargeFiles(t *testing.T) {
	const perFile, keys = 200_000, 1000
	e, dir := enginetest.New(t), t.TempDir()
	var csvs, parquets []string
	for file := range 2 {
		var text strings.Builder
		text.WriteString("Id,Line\n")
		for line := file * perFile; line < (file+1)*perFile; line++ {
			fmt.Fprintf(&text, "%d,%d\n", line%keys, line)
		}
		name := filepath.Join(dir, fmt.Sprint("part", file))
		csvs, parquets = append(csvs, name+".csv"), append(parquets, name+".parquet")
		if err := os.WriteFile(name+".csv", []byte(text.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		enginetest.Do(t, e, engine.ImportJob(engine.Import{Paths: csvs[file:], Load: plan.Load{Object: "Part", Mode: plan.Overwrite}}))
		if _, err := e.Export(t.Context(), "Part", name+".parquet", nil); err != nil {
			t.Fatal(err)
		}
	}
	for _, paths := range [][]string{csvs, parquets} {
		for winner, firstLine := range map[string]int{plan.FirstRow: 0, plan.LastRow: 2*perFile - keys} {
			enginetest.Do(t, e, engine.ImportJob(engine.Import{Paths: paths, Load: plan.Load{Object: "Won", Mode: plan.Overwrite, Key: []string{"Id"}, Winner: []string{winner}}}))
			if got := enginetest.Query(t, e, fmt.Sprintf("select count(*) from Won where Line = Id + %d", firstLine)); got[0] != fmt.Sprint(keys) {
				t.Errorf("%s of %s: %s of %d rows are right", winner, paths[0], got[0], keys)
			}
		}
	}
}

func TestAnExportIsInKeyOrderHoweverTheRowsAreStored(t *testing.T) {
	const want = "Shop,N\n\"a\",2\n\"a\",10\n\"b\",1\n\"b\",3\n"
	e, path := enginetest.New(t), filepath.Join(t.TempDir(), "out.csv")
	for i, batches := range [][]string{{"a,2 a,10 b,1 b,3"}, {"a,10 a,2 b,1 b,3"}, {"a,2 a,10 b,3 b,1"}, {"b,1 a,2 b,3 a,10"}, {"b,1 b,3", "a,2 a,10"}} {
		name := fmt.Sprint("Sales", i)
		for _, rows := range batches {
			enginetest.Do(t, e, enginetest.Import(t, "Shop,N\n"+strings.ReplaceAll(rows, " ", "\n"), plan.Load{Object: name, Key: []string{"Shop", "N"}}))
		}
		_, err := e.Export(t.Context(), name, path, nil)
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("from %q: got %q, %v", batches, got, err)
		}
	}
}
