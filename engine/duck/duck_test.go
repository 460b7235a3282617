package duck_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func open(t *testing.T, options duck.Options) *duck.DB {
	t.Helper()
	db := duck.New(options)
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}

func TestEveryTypeReadsAsCanonicalText(t *testing.T) {
	db := open(t, duck.Options{})
	for _, c := range []struct{ expr, typ, want string }{
		{"12.30::DECIMAL(9,2)", "decimal(9,2)", "12.30"},
		{"-0.05::DECIMAL(38,2)", "decimal(38,2)", "-0.05"},
		{"18446744073709551615::UBIGINT", "decimal(20,0)", "18446744073709551615"},
		{"4000000000::UINTEGER", "integer", "4000000000"},
		{"0.1::FLOAT", "float", "0.1"},
		{"'inf'::DOUBLE", "float", "Infinity"},
		{"DATE '9999-12-31'", "date", "9999-12-31"},
		{"TIMESTAMP '2025-07-01 09:00:00.5'", "datetime", "2025-07-01 09:00:00.5"},
		{"TIMESTAMPTZ '2025-07-01 09:00:00+09'", "instant", "2025-07-01T00:00:00Z"},
		{"TIME '09:30:00'", "text", "09:30:00"},
		{"'00000000-0000-0000-0000-00000000000a'::UUID", "text", "00000000-0000-0000-0000-00000000000a"},
		{`'\x00\xFF'::BLOB`, "bytes", "0x00ff"},
		{`'{"n": 12345678901234567890}'::JSON`, "text", `{"n": 12345678901234567890}`},
		{"['a', NULL]", "list<text>", `["a",null]`},
		{"{z: 1.50, a: [true]}", "struct<z:decimal(3,2),a:list<boolean>>", `{"z":1.50,"a":[true]}`},
		{"MAP {2: 'b', 1: 'a'}", "map<integer,text>", `{"2":"b","1":"a"}`},
		{sqltext.String("it's\x00here"), "text", "it's\x00here"},
	} {
		rows, err := db.Rows(t.Context(), "SELECT "+c.expr)
		if err != nil {
			t.Fatalf("%s: %v", c.expr, err)
		}
		if typ, got := rows.Fields[0].Type.String(), rows.Cells[0][0].Text; typ != c.typ || got != c.want {
			t.Errorf("%s = %s %q, want %s %q", c.expr, typ, got, c.typ, c.want)
		}
	}
}

func TestScanReadsByTheObjectsFields(t *testing.T) {
	// The folder is named to look like a Hive partition and like a glob.
	dir := filepath.Join(t.TempDir(), "k=9", "a[1]*")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	for _, second := range []string{"note", "file_row_number"} {
		db := open(t, duck.Options{Scratch: dir})
		if err := db.Confine(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		fields := lake.Fields{{Name: "k", Type: lake.Integer.Type()}, {Name: second, Type: lake.Text.Type()}}
		older, err := db.WriteFiles(t.Context(), "SELECT 1::BIGINT AS k", fields[:1])
		if err != nil {
			t.Fatal(err)
		}
		newer, err := db.WriteInOrder(t.Context(), "FROM (VALUES (2::BIGINT, 'x'), (3, 'y')) v(k, "+second+")", fields)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := db.Rows(t.Context(), sqltext.ScanPositions(fields, append(older, newer...)))
		if err != nil {
			t.Fatal(err)
		}
		want := [][]lake.Cell{
			{{Text: "1"}, {Null: true}, {Text: "0"}, {Text: "0"}},
			{{Text: "2"}, {Text: "x"}, {Text: "1"}, {Text: "0"}},
			{{Text: "3"}, {Text: "y"}, {Text: "1"}, {Text: "1"}},
		}
		if diff := cmp.Diff(want, rows.Cells); diff != "" {
			t.Errorf("with a field %s (-want +got):\n%s", second, diff)
		}
	}
}

func TestAConfinedInstanceReadsOnlyItsInputs(t *testing.T) {
	dir := t.TempDir()
	allowed, other := filepath.Join(dir, "allowed.csv"), filepath.Join(dir, "other.csv")
	for _, path := range []string{allowed, other} {
		if err := os.WriteFile(path, []byte("a\n1\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	db := open(t, duck.Options{})
	if err := db.Confine(t.Context(), []string{allowed}); err != nil {
		t.Fatal(err)
	}
	if n, err := db.Count(t.Context(), "FROM "+sqltext.String(allowed)); n != 1 || err != nil {
		t.Errorf("its input gave %d rows, %v", n, err)
	}
	for _, statement := range []string{"FROM " + sqltext.String(other), "SET enable_external_access = true", "SET TimeZone = 'Asia/Tokyo'"} {
		if err := db.Exec(t.Context(), statement); err == nil {
			t.Errorf("%s was allowed", statement)
		}
	}
}

func TestUserSQLIsOneSelectWithoutFiles(t *testing.T) {
	db := open(t, duck.Options{})
	for query, want := range map[string][]string{
		"WITH a AS (FROM Guests) FROM a, sales.Orders, range(3);":                       {"Guests", "sales.Orders"},
		"WITH a AS (FROM a) FROM a":                                                     {"a"},
		"WITH RECURSIVE r AS (SELECT 1 n UNION SELECT n + 1 FROM r WHERE n < 3) FROM r": nil,
		`SELECT (WITH "x.csv" AS (SELECT 1) FROM "x.csv") FROM 'x.csv'`:                 {"x.csv"},
	} {
		got, err := db.ParseSelect(t.Context(), query)
		if err != nil || !cmp.Equal(got.Tables, want) {
			t.Errorf("%s reads %q, %v; want %q", query, got.Tables, err, want)
		}
	}
	for query, want := range map[string]string{
		"SELECT 1; SELECT 2":                     "only one read-only SELECT",
		"COPY (SELECT 1) TO 'out.csv'":           "only one read-only SELECT",
		"SELECT (FROM read_text('notes.txt'))":   "read_text() is not allowed",
		"FROM query('FROM read_csv(''a.csv'')')": "query() is not allowed",
		"SELEC 1":                                "syntax error",
	} {
		if _, err := db.ParseSelect(t.Context(), query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
}

func TestALongQueryShowsProgressAndCanBeCancelled(t *testing.T) {
	db := open(t, duck.Options{})
	if err := db.Exec(t.Context(), "CREATE TABLE numbers AS FROM range(5000000)"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := db.Rows(ctx, "SELECT max(sha256(repeat(range::VARCHAR, 50))) FROM numbers")
		done <- err
	}()
	for db.Progress() == 0 && len(done) == 0 {
		runtime.Gosched()
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Fatalf("the query ended with %v before it showed progress", err)
	}
}
