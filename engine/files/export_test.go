package files_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var exportNames = []string{"a.csv", "a.tsv.gz", "a.jsonl", "a.json.gz", "a.parquet", "a.xlsx"}

// exportQuery writes a query's rows to path and returns them.
func exportQuery(t *testing.T, db *duck.DB, query, path string) lake.Rows {
	t.Helper()
	rows, err := db.Rows(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	if n, err := files.Export(t.Context(), db, query, rows.Fields, path); err != nil || n != int64(len(rows.Cells)) {
		t.Fatalf("%s: wrote %d of %d rows: %v", path, n, len(rows.Cells), err)
	}
	return rows
}

func TestEveryTypeSurvivesExportAndImport(t *testing.T) {
	const inferable = `SELECT * FROM (VALUES
		(9223372036854775807, '007', '42', 1234.50::DECIMAL(18,2), 0.1::DOUBLE + 0.2, true, DATE '1500-01-01',
			TIMESTAMP '2025-07-01 09:00:00.000001', TIMESTAMPTZ '2025-07-01 09:00:00.5+09', '=1+1'),
		(-5, '', '1.5', -0.05, '-inf', false, DATE '9999-12-31', TIMESTAMP '2025-07-01 00:00:00', NULL, 'NULL'),
		(NULL, NULL, NULL, NULL, 1e-300, NULL, NULL, NULL, NULL, '''+1')
	) v(id, code, digits, amount, ratio, ok, "Gift, Day", local, seen, "=note")`
	const nested = `SELECT 1 id, ['a', NULL, ''] tags, {n: 12345678901234567890.12, raw: '\x00a'::BLOB, f: 'nan'::DOUBLE} s, MAP {2: DATE '2025-03-04'} m`
	db := newDB(t)
	for _, name := range exportNames {
		path := filepath.Join(t.TempDir(), name)
		expect(t, db, "", show(exportQuery(t, db, inferable, path)), path)
		for _, query := range []string{
			nested, `SELECT unnest(['', 'a;b']) AS "x;y"`, `SELECT '' a, '1' b`, `SELECT unnest([NULL, 1::BIGINT, NULL, 2]) n`,
			`SELECT '\x00\xFF'::BLOB raw, -123456789012345678901234567890.12345678 wide`,
		} {
			want := exportQuery(t, db, query, path)
			if got, err := read(t, db, files.Options{Types: want.Fields}, path); err != nil || show(got) != show(want) {
				t.Errorf("%s: %v\n got %s\nwant %s", name, err, show(got), show(want))
			}
		}
	}
}

func TestAnyTextSurvivesExportAndImport(t *testing.T) {
	db, dir := newDB(t), t.TempDir()
	pieces := rapid.SampledFrom([]string{"", " ", "\"", "'", ",", ";", "|", "\t", "\n", "\r", "=", "-", "#", "1", "0", ".", "NULL", "é", "_x0041_", "\\"})
	text := rapid.Custom(func(t *rapid.T) string {
		if rapid.IntRange(0, 5).Draw(t, "null") == 0 {
			return "NULL::VARCHAR"
		}
		return sqltext.String(strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(t, "pieces"), ""))
	})
	rapid.Check(t, func(r *rapid.T) {
		var rows []string
		for i, pair := range rapid.SliceOfN(rapid.SliceOfN(text, 2, 2), 1, 6).Draw(r, "rows") {
			rows = append(rows, fmt.Sprintf("(%s, %d::BIGINT, %s)", pair[0], i, pair[1]))
		}
		path := filepath.Join(dir, rapid.SampledFrom(exportNames).Draw(r, "name"))
		want := exportQuery(t, db, "FROM (VALUES "+strings.Join(rows, ", ")+") v(a, id, b)", path)
		got, err := read(t, db, files.Options{Types: want.Fields}, path)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			r.Fatalf("%v\n%s", err, diff)
		}
	})
}

// The driver is the model: Rows reads each value through it, and spells it alone.
func TestExportedLinesHoldWhatAQueryShows(t *testing.T) {
	const seed = "(hash(i, %d) >> (1 + i %% 63))::BIGINT * (1 - i %% 2 * 2)"
	items := []string{"i"}
	for n, expr := range []string{
		"#", "# > 0", "(# % 1000)::DECIMAL(3,0) * 0.1::DECIMAL(1,1)", "(# % 100000)::DECIMAL(5,0) * 0.0001::DECIMAL(4,4)",
		"(# % 10000000000)::DECIMAL(10,0) * 0.01::DECIMAL(2,2)", "#::DECIMAL(19,0) * (# // 9)::DECIMAL(19,0)", "#::DECIMAL(19,0) * 0.000000000001",
		"# * pow(10, i % 60 - 40)", "['nan', 'inf', '-inf', '-0'][1 + i % 4]::DOUBLE", "DATE '1970-01-01' + (# % 4000000)::INT",
		"make_timestamp(# // 100)", "make_timestamptz(# // 100000 * 1000)", "repeat(chr((i % 300)::INT), i % 7) || left(#::VARCHAR, i % 20)",
		"encode(#::VARCHAR)", "[#, NULL]", "{a: chr(8232), b: [#::DOUBLE]}",
	} {
		expr = strings.ReplaceAll(expr, "#", "("+fmt.Sprintf(seed, n)+")")
		items = append(items, fmt.Sprintf(`CASE WHEN hash(i, %d) %% 9 > 0 THEN %s END AS "c""%[1]d"`, n, expr))
	}
	db, path := newDB(t), filepath.Join(t.TempDir(), "a.jsonl")
	rows := exportQuery(t, db, "SELECT "+strings.Join(items, ", ")+" FROM range(5000) r(i) ORDER BY hash(i)", path)
	text, err := os.ReadFile(path)
	lines := slices.Collect(strings.Lines(string(text)))
	if err != nil || len(lines) != len(rows.Cells) {
		t.Fatalf("%d lines, %v", len(lines), err)
	}
	for i, line := range lines {
		if want := lake.StructCell(rows.Fields, rows.Cells[i]).Text + "\n"; line != want || !json.Valid([]byte(line)) {
			t.Fatalf("line %d\n got %q\nwant %q", i+1, line, want)
		}
	}
}

func TestTheLayoutOfAnExport(t *testing.T) {
	db := newDB(t)
	for name, want := range map[string][2]string{
		"a.json":  {"[\n{\"v\":\"a\\u0000\\n\"},\n{\"v\":null}\n]\n", "[\n]\n"},
		"a.jsonl": {"{\"v\":\"a\\u0000\\n\"}\n{\"v\":null}\n", ""},
		"a.csv":   {"v\n\"a\x00\n\"\n\n", "v\n"},
	} {
		for i, limit := range []string{"2", "0"} {
			path := filepath.Join(t.TempDir(), name)
			exportQuery(t, db, "SELECT unnest(['a' || chr(0) || chr(10), NULL]) AS v LIMIT "+limit, path)
			if got, err := os.ReadFile(path); err != nil || string(got) != want[i] {
				t.Errorf("%s of %s rows: got %q, %v", name, limit, got, err)
			}
		}
	}
}

func TestAnExportOfNoRowsKeepsItsFields(t *testing.T) {
	db := newDB(t)
	for _, name := range []string{"a.csv", "a.parquet", "a.xlsx"} {
		path := filepath.Join(t.TempDir(), name)
		exportQuery(t, db, "SELECT 'x' AS note WHERE false", path)
		expect(t, db, "", "note:text", path)
	}
}

func TestCSVTextCannotRunInASpreadsheet(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	exportQuery(t, newDB(t), `SELECT unnest(['=A1', '+1', '-x', '@y', '''=z', '''tis']) AS "@a", -1 AS n`, path)
	got, err := os.ReadFile(path)
	want := "'@a,n\n\"'=A1\",-1\n\"'+1\",-1\n\"'-x\",-1\n\"'@y\",-1\n\"''=z\",-1\n\"'tis\",-1\n"
	if err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	db := newDB(t)
	fields := lake.Fields{{Name: "v", Type: lake.Text.Type()}}
	for _, c := range []struct{ name, value, want string }{
		{"a.csv", "error('broken')", "broken"},
		{"a.jsonl", "error('broken')", "broken"},
		{"a.xlsx", "repeat('x', 32768)", `row 1, field "v": a cell of a sheet holds only 32767`},
		{"a.xlsx", "chr(27)", "control character"},
		{"a.docx", "'x'", "end its name in .csv"},
	} {
		dir := t.TempDir()
		path := save(t, dir, c.name, "old")
		_, err := files.Export(t.Context(), db, "SELECT "+c.value+" AS v", fields, path)
		kept, _ := os.ReadFile(path)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), c.want) || string(kept) != "old" || len(left) != 1 {
			t.Errorf("%s: got %v, leaving %q in %d files", c.name, err, kept, len(left))
		}
	}
}
