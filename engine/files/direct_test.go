package files_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"tarn/engine/duck"
	"tarn/engine/files"
)

// inOnePass reports whether a file is read by the reader of large files, whose Parquet DuckDB does not write.
func inOnePass(t *testing.T, db *duck.DB, o files.Options, paths ...string) bool {
	t.Helper()
	source, err := files.Open(t.Context(), db, paths, o)
	if err != nil || len(source.Staged) == 0 {
		return false
	}
	file, err := os.Open(source.Staged[0].Path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stored, err := parquet.OpenFile(file, source.Staged[0].Size)
	if err != nil {
		t.Fatal(err)
	}
	return !strings.Contains(stored.Metadata().CreatedBy, "DuckDB")
}

func TestLargeFilesAsPeopleSaveThemAreReadOnce(t *testing.T) {
	const count = 30_000
	const want = "id:integer amount:decimal(18,2) day:date note:text | 7;1234.50;2025-12-25;a note of some length"
	db := newDB(t)
	for _, e := range []struct{ name, head, record, foot, settings string }{
		{"plain", "id,amount,day,note\n", "7,1234.5,2025-12-25,a note of some length\n", "", ""},
		{"title and US dates", "\ufeffGifts\r\n\r\nid,amount,day,note\r\n", "7,\"$1,234.50\",12/25/2025,a note of some length\r\n", "", ""},
		{"German", "id;amount;day;note\n", "7;1234,50;25.12.2025;a note of some length\n", "Total;1;;\n", "footer=1 encoding=windows-1252"},
	} {
		content := e.head + strings.Repeat(e.record, count) + e.foot
		path, o := save(t, t.TempDir(), "a.csv", content), options(t, e.settings)
		rounds, before := 1, 0.0
		o.Progress = func(now float64) {
			if now < before {
				rounds++
			}
			before = now
		}
		if !inOnePass(t, db, o, path) || rounds != 1 || before != 1 {
			t.Errorf("%s: read in %d rounds, to %v of its length", e.name, rounds, before)
		}
		rows, err := read(t, db, o, path)
		if err != nil || len(rows.Cells) != count {
			t.Fatalf("%s: %d rows, %v", e.name, len(rows.Cells), err)
		}
		if rows.Cells = rows.Cells[count-1:]; show(rows) != want {
			t.Errorf("%s: got %s", e.name, show(rows))
		}
	}
}

// The general reader is the model: it sees every value before it converts any, and DuckDB stores them.
func TestReadingInBlocksGivesWhatReadingTheWholeDoes(t *testing.T) {
	kinds := [][]string{
		{"1", "-20", "0", "45720", "999999999999999999", "-0", "9223372036854775807", "", "9223372036854775808", "007", `"12"`},
		{"1.5", "-0.25", "12", "1234567.125", "", "1.234", "12345678901234567.5", "-99999999999999999999999.999", "$3.10", "(2.00)", "1e3"},
		{`"1,5"`, `"-0,25"`, "12", "1.234", `"1.234,50"`, `"1,234"`},
		{"0.30000000000000004", "1e-30", "2", "-0.0", "NaN", "-inf", "0.1234567890123456789"},
		{"true", "FALSE", "", " true", "yes"},
		{"2025-03-04", "1582-10-10", "0001-01-01", "", "1969-12-31 23:59:59.5", "2025-02-30", " 2025-03-04"},
		{"03/04/2025", "1/1/2025", "12/25/2025", "4-Mar-2025", "3/4/2025 2:30 PM", "25/12/2025"},
		{"2025-03-04T00:00:00Z", "1500-01-01 00:00:00.25-08", "2025-03-04 09:00 UTC", "2025-03-04 09:00"},
		{"a", `""`, "\"two\nlines, \"\"quoted\"\"\n\"", "", "'=a", "Zoë", "Total", `5" nail`, "NULL"},
		{"", "", " ", "7"},
	}
	settings := []string{"", "", "", "date-order=mdy", "decimal-mark=comma", "footer=1", "null=NULL", "zone=Asia/Tokyo", "blank-rows=keep", "z:decimal(9,3)", "z:float", "z:text"}
	random, db, direct, rejecting := rand.New(rand.NewPCG(6, 6)), newDB(t), 0, 0
	const rounds = 100
	for round := range rounds {
		var columns [][]string
		for range 1 + random.IntN(3) {
			kind := kinds[random.IntN(len(kinds))]
			columns = append(columns, kind[:1+random.IntN(len(kind))])
		}
		lines := []string{[]string{"", "", "# a title\n\n"}[random.IntN(3)] + strings.Join([]string{"z", "y", ""}[:len(columns)], ",")}
		for row := range 150 {
			var cells []string
			for _, column := range columns { // the rarer spellings come late
				cells = append(cells, column[random.IntN(1+len(column)*row/150)])
			}
			if round%4 == 0 && row > 20 && random.IntN(30) == 0 {
				cells = append(cells, "spare")
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		path := save(t, t.TempDir(), "a.csv", strings.Join(lines, []string{"\n", "\r\n"}[random.IntN(2)]))
		o := options(t, settings[random.IntN(len(settings))])
		var rejected []files.BadRecord
		if round%2 == 0 {
			o.Required = []string{"y"}
			o.Reject = func(bad files.BadRecord) error {
				if rejected = append(rejected, bad); len(rejected) == 50 {
					return errors.New("too many")
				}
				return nil
			}
		}
		outcome := func() string {
			rows, err := read(t, db, o, path)
			defer func() { rejected = nil }()
			return fmt.Sprintf("%v: %s, rejecting %v", err, show(rows), rejected)
		}
		want := outcome()
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			files.TreatAsLarge(t, 10, 40)
			if got := outcome(); got != want {
				t.Errorf("with %+v (-want +got):\n%s", o, cmp.Diff(want, got))
			}
			if inOnePass(t, db, o, path) {
				direct, rejecting = direct+1, rejecting+min(len(rejected), 1)
			}
		})
	}
	if direct < rounds/2 || rejecting < rounds/10 {
		t.Errorf("only %d of %d files were read in blocks, %d with bad records", direct, rounds, rejecting)
	}
}

func TestAFilterFindsEveryValueOfALargeFile(t *testing.T) {
	files.TreatAsLarge(t, 10, 1000)
	db := newDB(t)
	source, err := files.Open(t.Context(), db, []string{save(t, t.TempDir(), "a.csv", "f,d,s\n1e-30,-1.5,é\nNaN,99999999999999999999.5,z\n2,3,\"\"\n")}, files.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, filter := range []string{"f > 100", "f = 2", "d < 0", "d > 1000", "s = 'é'", "s = 'z'", "s = ''"} {
		if n, err := db.Count(t.Context(), "FROM ("+source.SQL+") WHERE "+filter); n != 1 || err != nil {
			t.Errorf("%s finds %d rows, %v", filter, n, err)
		}
	}
}
