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
	"tarn/engine/explore"
	"tarn/engine/files"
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
	engineOnly = []string{"column_chunk_key_value_metadata", "datapage_v2_empty_datapage.snappy"}
	windowOnly = []string{
		"byte_stream_split_extended.gzip", "int96_from_spark", "map_no_value",
		"hadoop_lz4_compressed", "hadoop_lz4_compressed_larger", "non_hadoop_lz4_compressed",
	}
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
			if refused := slices.Contains(engineOnly, name); refused != errors.Is(err, window.ErrUnreadable) {
				t.Fatalf("expected to be unreadable: %t; got: %v", refused, err)
			} else if refused || slices.Contains(windowOnly, name) {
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

func TestEverySampleOpensAndKeepsItsCellsWhenSorted(t *testing.T) {
	e := newExplorer(t)
	for _, path := range sampleFiles(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		t.Run(name, func(t *testing.T) {
			table, err := e.Open(t.Context(), path, files.Options{})
			if err != nil {
				t.Fatal(err)
			}
			want := read(t, table)
			if slices.Contains(windowOnly, name) {
				return
			}
			got := read(t, view(t, table, explore.Query{Sorts: []explore.Sort{{Field: table.Fields()[0].Name}}}))
			slices.Sort(want)
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("sorting changed cells (-before +after):\n%s", cmp.Diff(want, got))
			}
		})
	}
}

// everyType has the types that the samples lack, with awkward values.
const everyType = `SELECT * FROM (VALUES
	(1.1::FLOAT, 0.1::DOUBLE + 0.2, 'it''s', 18446744073709551615::UBIGINT, -0.05::DECIMAL(4,2), true, DATE '1500-01-01', TIMESTAMP '2025-03-31 14:30:00.5',
	 TIMESTAMPTZ '2025-03-31 14:30:00+09', TIME '23:59:01.25', '550e8400-e29b-41d4-a716-446655440000'::UUID, INTERVAL '14 months 1 day 90 minutes', '\x00\xFF'::BLOB),
	('nan', '-inf', '', 0, 0, false, '9999-12-31', '1969-12-31 23:59:59.999999', '1970-01-01', '00:00:00', '00000000-0000-0000-0000-000000000001', '0 days', ''),
	(3e38, 1e-300, e'a\nb"', 1, 1, NULL, '2025-01-01', '2025-01-01', '2025-01-01', '01:00:00', '00000000-0000-0000-0000-000000000002', '2 days', 'x'),
	(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
) t(f32, f64, "Odd ""Name", u64, d, "end", day, clock, moment, time_of_day, id, span, raw)`

func TestTheReadersAgreeOnTypesThatTheSamplesLack(t *testing.T) {
	db := duck.New(duck.Options{})
	t.Cleanup(func() { _ = db.Close() })
	want, err := db.Rows(t.Context(), everyType)
	got, readErr := tableOf(t, everyType).Read(t.Context(), 0, 10, nil)
	if diff := cmp.Diff(want, got); err != nil || readErr != nil || diff != "" {
		t.Errorf("%v, %v (-engine +grid):\n%s", err, readErr, diff)
	}
}
