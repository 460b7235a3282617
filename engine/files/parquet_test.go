package files_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
)

func saveQuery(t *testing.T, db *duck.DB, dir, name, query string) string {
	t.Helper()
	path := save(t, dir, name, "")
	if err := db.Exec(t.Context(), "COPY (SELECT "+query+") TO "+sqltext.String(path)+" (FORMAT parquet)"); err != nil {
		t.Fatal(err)
	}
	return path
}

func saveRows[T any](t *testing.T, rows ...T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.parquet")
	if err := parquet.WriteFile(path, rows); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestParquetTypes(t *testing.T) {
	db := newDB(t)
	for query, want := range map[string]string{
		"4000000000::UINTEGER a, 18446744073709551615::UBIGINT b":            "a:integer b:decimal(20,0) | 4000000000;18446744073709551615",
		"12.30::DECIMAL(9,2) AS zone, -0.05::DECIMAL(38,2) id":               "zone:decimal(9,2) id:decimal(38,2) | 12.30;-0.05",
		"TIME '09:30' a, ['00000000-0000-0000-0000-00000000000a'::UUID] b":   `a:text b:list<text> | 09:30:00;["00000000-0000-0000-0000-00000000000a"]`,
		"0 n, '' s, false b, NULL::INT file_row_number":                      "n:integer s:text b:boolean file_row_number:integer | 0;;false;∅",
		"'2025-07-01 09:00:00.123456'::TIMESTAMP_NS a":                       "a:datetime | 2025-07-01 09:00:00.123456",
		"1 id, {seen: ['2025-07-01 09:00:00.123456789'::TIMESTAMP_NS]} deep": "!row 1: 2025-07-01 09:00:00.123456789…--nanoseconds drop",
	} {
		expect(t, db, "", want, saveQuery(t, db, t.TempDir(), "a.parquet", query))
	}
	expect(t, db, "Code:text", "Code:integer | 7", saveQuery(t, db, t.TempDir(), "a.parquet", `7 AS " code"`))
	expect(t, db, "", "!a.parquet: this cannot be read as Parquet", save(t, t.TempDir(), "a.parquet", "id\n1\n"))
}

func TestParquetThatDuckDBWouldChange(t *testing.T) {
	db := newDB(t)
	type instant struct {
		At int64 `parquet:"at,timestamp(nanosecond)"`
	}
	path := saveRows(t, instant{1000}, instant{1001})
	expect(t, db, "", `!field "at": row 2`, path)
	expect(t, db, "nanoseconds=drop", "at:instant | 1970-01-01T00:00:00.000001Z | 1970-01-01T00:00:00.000001Z", path)

	type wide struct {
		N [19]byte `parquet:"n,decimal(2:45)"`
	}
	expect(t, db, "", `!"n" is a decimal of 45 digits`, saveRows(t, wide{}))

	type julian struct {
		At deprecated.Int96 `parquet:"at"`
	}
	expect(t, db, "", "at:datetime | 9999-12-31 00:00:00 | 1500-01-01 00:00:00",
		saveRows(t, julian{deprecated.Int96{0, 0, 5373484}}, julian{deprecated.Int96{0, 0, 2268924}}))
}

func TestAFolderOfParquetFiles(t *testing.T) {
	db, dir := newDB(t), filepath.Join(t.TempDir(), "k=9", "a[1]")
	saveQuery(t, db, dir, "zip=01234/a.parquet", "1 k, 2 n")
	saveQuery(t, db, dir, "zip=90210/b.parquet", "'x' late, 2.5 N, 2 k")
	expect(t, db, "", "k:integer n:decimal(20,1) late:text zip:text | 1;2.0;∅;01234 | 2;2.5;x;90210", dir)
	saveQuery(t, db, dir, "zip=90210/c.parquet", "3::DOUBLE k")
	expect(t, db, "", `!c.parquet: the field "k" is a float here but an integer`, dir)
}

// Reading each file alone is the model.
func TestManyParquetFilesGiveWhatEachDoes(t *testing.T) {
	random, db := rand.New(rand.NewPCG(8, 8)), newDB(t)
	for _, name := range []string{"n", "File_Index"} {
		dir := t.TempDir()
		want := []string{name + ":integer day:date zip:text"}
		for i := range 20 {
			day := fmt.Sprintf("2025-03-%02d", 1+i/2)
			zip := [][2]string{{"007", "007"}, {"it%27s", "it's"}, {"NULL", "∅"}}[random.IntN(3)]
			query := fmt.Sprintf("(i + %d)::%s AS %s FROM range(%d) r(i)", 10*i, []string{"INT", "BIGINT"}[i/7%2], name, random.IntN(4))
			alone, err := read(t, db, options(t, ""), saveQuery(t, db, dir, fmt.Sprintf("day=%s/%d/zip=%s/a.parquet", day, i%2, zip[0]), query))
			if err != nil {
				t.Fatal(err)
			}
			for _, row := range alone.Cells {
				want = append(want, row[0].Text+";"+day+";"+zip[1])
			}
		}
		expect(t, db, "", strings.Join(want, " | "), dir)
	}
}

func TestEachOfManyParquetFilesIsChecked(t *testing.T) {
	db, dir := newDB(t), t.TempDir()
	saveQuery(t, db, dir, "a.parquet", "'2025-07-01 09:00:00.123456'::TIMESTAMP_NS seen")
	saveQuery(t, db, dir, "b.parquet", "'2025-07-01 09:00:00.123456789'::TIMESTAMP_NS seen")
	expect(t, db, "", `!b.parquet: field "seen": row 1`, dir)
	save(t, dir, "b.parquet", "PAR1\x15 cut short")
	expect(t, db, "", "!b.parquet: this cannot be read as Parquet", dir)
}

func TestTheFormatsOwnTestFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("TARN_SAMPLES"), "parquet", "*.parquet"))
	if len(paths) == 0 {
		t.Skip("TARN_SAMPLES does not name the sample files")
	}
	db := newDB(t)
	// DuckDB cannot read these, or misreads them. Each LZ4 file has a twin that it can read.
	known := map[string]string{
		"int96_from_spark": "a:datetime | 2024-01-01 20:34:56.123456 | 2024-01-01 01:00:00 | 9999-12-31 03:00:00 | 2024-12-30 23:00:00 | ∅ | 290000-12-30 23:00:00",
		"map_no_value":     `| {"1":null,"2":null,"3":null};[1,2,3];[1,2,3] |`,
	}
	for _, name := range []string{"hadoop_lz4_compressed", "non_hadoop_lz4_compressed", "hadoop_lz4_compressed_larger"} {
		_, size, _ := strings.Cut(name, "_compressed")
		twin, err := read(t, db, options(t, ""), filepath.Join(filepath.Dir(paths[0]), "lz4_raw_compressed"+size+".parquet"))
		if known[name] = show(twin); err != nil {
			t.Fatal(err)
		}
	}
	// A file that needs the other reader gets it after one that does not.
	twins := []string{filepath.Join(filepath.Dir(paths[0]), "lz4_raw_compressed.parquet"), filepath.Join(filepath.Dir(paths[0]), "hadoop_lz4_compressed.parquet")}
	_, rows, _ := strings.Cut(known["hadoop_lz4_compressed"], " | ")
	expect(t, db, "", known["hadoop_lz4_compressed"]+" | "+rows, twins...)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		rows, err := read(t, db, options(t, ""), path)
		if err != nil || known[name] != "" && !strings.Contains(show(rows), known[name]) {
			t.Errorf("%s: got %.300s, %v", name, show(rows), err)
		}
		// It holds each column twice, once plainly.
		for row := 0; name == "byte_stream_split_extended.gzip" && row < 200; row++ {
			for i := 0; i < len(rows.Fields); i += 2 {
				if cells := rows.Cells[row]; cells[i] != cells[i+1] || cells[i].Null {
					t.Fatalf("%s: row %d is %v", name, row, cells)
				}
			}
		}
	}
}
