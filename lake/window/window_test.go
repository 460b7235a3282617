package window_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
	"pgregory.net/rapid"

	"tarn/lake"
	"tarn/lake/window"
)

func write[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.parquet")
	if err := parquet.WriteFile(path, rows, options...); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *window.Table {
	t.Helper()
	table, err := window.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func lines(rows lake.Rows) (lines []string) {
	for _, row := range rows.Cells {
		var texts []string
		for _, cell := range row {
			if cell.Null {
				cell.Text = "∅"
			}
			texts = append(texts, cell.Text)
		}
		lines = append(lines, strings.Join(texts, "|"))
	}
	return lines
}

func expect(t *testing.T, table *window.Table, want ...string) {
	t.Helper()
	rows, err := table.Read(t.Context(), 0, 100, nil)
	if got := lines(rows); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestAnyWindowHoldsExactlyItsRows(t *testing.T) {
	type row struct {
		Key    string  `parquet:"key"`
		Tier   *string `parquet:"tier,dict"`
		Copies []int64 `parquet:"copies,list"`
	}
	var rows []row
	var want []string
	for i := range 700 {
		r, tier := row{Key: fmt.Sprintf("k%04d", i), Copies: slices.Repeat([]int64{int64(i)}, i%90)}, "∅"
		if i%3 > 0 {
			tier = fmt.Sprint("tier", i%7)
			r.Tier = &tier
		}
		rows, want = append(rows, r), append(want, r.Key+"|"+tier+"|"+strings.ReplaceAll(fmt.Sprint(r.Copies), " ", ","))
	}
	for i, codec := range []compress.Codec{&parquet.Snappy, &parquet.Snappy, &parquet.Lz4Raw, &parquet.Lz4Raw} {
		version := i%2 + 1
		small := []parquet.WriterOption{parquet.DataPageVersion(version), parquet.PageBufferSize(64), parquet.MaxRowsPerRowGroup(230), parquet.Compression(codec)}
		first, second := open(t, write(t, rows[:300], small...)), open(t, write(t, rows[300:], small...))
		table := window.OpenFiles(first.Fields(), slices.Concat(first.Files(), second.Files()))
		rapid.Check(t, func(r *rapid.T) {
			from, count := rapid.IntRange(0, 720).Draw(r, "from"), rapid.IntRange(0, 400).Draw(r, "count")
			got, err := table.Read(t.Context(), int64(from), count, nil)
			if err != nil || !slices.Equal(lines(got), want[min(from, 700):min(from+count, 700)]) {
				r.Fatalf("version %d pages: got %q, %v", version, lines(got), err)
			}
		})
	}
}

func TestValuesThatOtherViewersGetWrong(t *testing.T) {
	type row struct {
		Small int32            `parquet:"small,decimal(2:9)"`
		Fixed [4]byte          `parquet:"fixed,decimal(2:9)"`
		U32   uint32           `parquet:"u32"`
		U64   uint64           `parquet:"u64"`
		Far   deprecated.Int96 `parquet:"far"`
	}
	const julian9999, julian1500 = 5373484, 2268924
	expect(t, open(t, write(t, []row{
		{1230, [4]byte{0, 0, 0x04, 0xce}, 4000000000, 1<<64 - 1, deprecated.Int96{0, 0, julian9999}},
		{-5, [4]byte{0xff, 0xff, 0xff, 0xfb}, 0, 0, deprecated.Int96{0, 0, julian1500}},
	})), "12.30|12.30|4000000000|18446744073709551615|9999-12-31 00:00:00", "-0.05|-0.05|0|0|1500-01-01 00:00:00")
}

type pair struct{ A, B int64 }

func TestFieldsAddedAfterAFileReadAsNull(t *testing.T) {
	table := open(t, write(t, []pair{{1, 2}}))
	files := table.Files()
	files[0].Fields = 1
	expect(t, window.OpenFiles(append(table.Fields(), lake.Field{Name: "C", Type: lake.Text.Type()}), files), "1|∅|∅")
}

func TestAFileThatIsReplacedIsNotMisread(t *testing.T) {
	path := write(t, []pair{{1, 2}})
	table := open(t, path)
	if err := os.Rename(write(t, []pair{{3, 4}, {5, 6}}), path); err != nil {
		t.Fatal(err)
	}
	if _, err := table.Read(t.Context(), 0, 1, nil); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsAnErrorAndNeverAPanic(t *testing.T) {
	damage(t, write(t, []pair{{1, 2}, {3, 4}}))
	damage(t, write(t, []pair{{1, 2}, {3, 4}}, parquet.Compression(&parquet.Lz4Raw)))
}

func damage(t *testing.T, path string) {
	t.Helper()
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	refused := 0
	for at := range whole {
		damaged := slices.Clone(whole)
		damaged[at] ^= 0x15
		if err := os.WriteFile(path, damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		table, err := window.Open(path)
		if err == nil {
			_, err = table.Read(t.Context(), 1, 10, nil)
		}
		if errors.Is(err, window.ErrUnreadable) {
			refused++
		} else if err != nil {
			t.Errorf("byte %d: %v is not ErrUnreadable", at, err)
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestTheLayoutGivesEachGroupsStatistics(t *testing.T) {
	layout, err := window.Inspect(write(t, []pair{{5, 0}, {-1, 0}, {9, 0}}, parquet.MaxRowsPerRowGroup(2), parquet.Compression(&parquet.Zstd)))
	if err != nil || layout.Rows != 3 || len(layout.Groups) != 2 {
		t.Fatalf("got %+v, %v", layout, err)
	}
	if c := layout.Groups[0].Chunks[0]; c.Column != "A" || c.Codec != "ZSTD" || c.Min.Text != "-1" || c.Max.Text != "5" || c.Nulls.Text != "0" {
		t.Errorf("got %+v", c)
	}
}

func TestTheFormatsOwnFilesHoldTheirPublishedValues(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("TARN_SAMPLES"), "parquet", "*_expect.csv"))
	if len(paths) == 0 {
		t.Skip("TARN_SAMPLES does not name a folder with the parquet-testing files")
	}
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		rows, err := open(t, strings.TrimSuffix(path, "_expect.csv")+".parquet").Read(t.Context(), 0, len(records), nil)
		same := func(row []lake.Cell, record []string) bool {
			return slices.EqualFunc(row, record, func(cell lake.Cell, text string) bool { return cell.Text == text })
		}
		if err != nil || !slices.EqualFunc(rows.Cells, records[1:], same) {
			t.Errorf("the cells differ from %s (%v)", path, err)
		}
	}
}

// DuckDB cannot read the older LZ4, but the samples hold the same rows under the newer one.
func TestTheOlderLZ4HoldsTheSameRowsAsTheNewer(t *testing.T) {
	dir := filepath.Join(os.Getenv("TARN_SAMPLES"), "parquet")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("TARN_SAMPLES does not name a folder with the parquet-testing files")
	}
	read := func(name string) []string {
		rows, err := open(t, filepath.Join(dir, name+".parquet")).Read(t.Context(), 0, 20_000, nil)
		if err != nil {
			t.Fatal(err)
		}
		return lines(rows)
	}
	for _, name := range []string{"hadoop_lz4_compressed", "non_hadoop_lz4_compressed"} {
		if got, want := read(name), read("lz4_raw_compressed"); !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if !slices.Equal(read("hadoop_lz4_compressed_larger"), read("lz4_raw_compressed_larger")) {
		t.Error("the larger files differ")
	}
}
