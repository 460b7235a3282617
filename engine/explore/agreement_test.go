package explore_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake/window"
)

func sampleFiles(t *testing.T) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("TARN_SAMPLES"), "parquet", "*.parquet"))
	if len(paths) == 0 {
		t.Skip("TARN_SAMPLES does not name a folder with the parquet-testing files")
	}
	return paths
}

// The files of apache/parquet-testing that only one of the readers gets right.
var (
	engineOnly = []string{
		"column_chunk_key_value_metadata", "datapage_v2_empty_datapage.snappy",
		"hadoop_lz4_compressed", "hadoop_lz4_compressed_larger", "non_hadoop_lz4_compressed",
	}
	windowOnly = []string{"byte_stream_split_extended.gzip", "int96_from_spark", "map_no_value"}
)

func TestTheGridAndTheEngineReadTheSameCells(t *testing.T) {
	db := duck.New(duck.Options{})
	t.Cleanup(func() { _ = db.Close() })
	for _, path := range sampleFiles(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		t.Run(name, func(t *testing.T) {
			table, err := window.Open(path)
			if err == nil {
				_, err = table.Read(t.Context(), 0, int(table.Len()), nil)
			}
			if unreadable := slices.Contains(engineOnly, name); unreadable != errors.Is(err, window.ErrUnreadable) {
				t.Fatalf("expected to be unreadable: %t; got: %v", unreadable, err)
			} else if unreadable || slices.Contains(windowOnly, name) {
				return
			}
			want, err := db.Rows(t.Context(), "FROM read_parquet("+sqltext.String(path)+")")
			if err != nil {
				t.Fatal(err)
			}
			n := len(want.Cells)
			if diff := cmp.Diff(want.Fields, table.Fields()); diff != "" || table.Len() != int64(n) {
				t.Fatalf("%d rows against the engine's %d; fields (-engine +grid):\n%s", table.Len(), n, diff)
			}
			for _, span := range [][2]int{{0, n}, {n / 3, n / 2}, {max(n-1, 0), n}} {
				got, err := table.Read(t.Context(), int64(span[0]), span[1]-span[0], nil)
				if err != nil || len(got.Cells) != span[1]-span[0] {
					t.Fatalf("rows %v: got %d, %v", span, len(got.Cells), err)
				}
				for i, row := range got.Cells {
					if !slices.Equal(row, want.Cells[span[0]+i]) {
						t.Fatalf("row %d:\n  grid %v\nengine %v", span[0]+i, row, want.Cells[span[0]+i])
					}
				}
			}
		})
	}
}
