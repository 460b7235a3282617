package explore_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/explore"
	"tarn/engine/files"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func newExplorer(t *testing.T) *explore.Explorer {
	t.Helper()
	e := explore.New(&engine.Engine{})
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func writeParquet(t *testing.T, query, path, options string) string {
	t.Helper()
	db := duck.New(duck.Options{})
	if err := errors.Join(db.Exec(t.Context(), "COPY ("+query+") TO "+sqltext.String(path)+" (FORMAT parquet"+options+")"), db.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *explore.Table {
	t.Helper()
	table, err := newExplorer(t).Open(t.Context(), path, files.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func tableOf(t *testing.T, query string) *explore.Table {
	t.Helper()
	return open(t, writeParquet(t, query, filepath.Join(t.TempDir(), "rows [1].parquet"), ", ROW_GROUP_SIZE 2048"))
}

func view(t *testing.T, table *explore.Table, q explore.Query) *explore.Table {
	t.Helper()
	v, err := table.View(t.Context(), q)
	if err != nil {
		t.Fatalf("%+v: %v", q, err)
	}
	return v
}

// read scrolls through a table as the grid does, and returns a line for each row.
func read(t *testing.T, table *explore.Table) []string {
	t.Helper()
	return readFrom(t, table, 0)
}

func readFrom(t *testing.T, table *explore.Table, first int64) (lines []string) {
	t.Helper()
	const block = 500
	for ; first < table.Len(); first += block {
		rows, err := table.Read(t.Context(), first, block, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows.Cells {
			lines = append(lines, sqltext.Each(row, "|", func(c lake.Cell) string {
				if c.Null {
					return "∅"
				}
				return c.Text
			}))
		}
	}
	return lines
}

const visits = "SELECT i AS Id, nullif(i % 7, 0) AS Day FROM range(10000) t(i)"

func TestTiesKeepTheirOrderFromTheFirstRowsToTheLast(t *testing.T) {
	var want []string
	for _, day := range []int{6, 5, 4, 3, 2, 1, 0} {
		for i := day; i < 10000; i += 7 {
			if i >= 100 {
				want = append(want, strings.Replace(fmt.Sprintf("%d|%d", i, day), "|0", "|∅", 1))
			}
		}
	}
	sorted := view(t, tableOf(t, visits), explore.Query{Filters: []string{"Id >= 100"}, Sorts: []explore.Sort{{Field: "Day", Descending: true}}})
	// A jump to the end takes another route than scrolling there.
	if diff := cmp.Diff(want[8400:], readFrom(t, sorted, 8400)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want, read(t, sorted)); diff != "" {
		t.Error(diff)
	}
}

func TestFiltersAreJoinedWithoutChangingTheirMeaning(t *testing.T) {
	got := read(t, view(t, tableOf(t, visits), explore.Query{Filters: []string{"Day = 1 or Day = 2 -- early", "Id < 9"}}))
	if want := []string{"1|1", "2|2", "8|1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilteringByAnyCellFindsItsRowAndNoOther(t *testing.T) {
	table := tableOf(t, everyType)
	all := read(t, table)
	rows, _ := table.Read(t.Context(), 0, len(all), nil)
	for c, f := range table.Fields() {
		var unlike explore.Query
		for _, row := range rows.Cells {
			var want []string
			for i, other := range rows.Cells {
				if other[c] == row[c] {
					want = append(want, all[i])
				}
			}
			filter, err := explore.Equals(f, row[c])
			if got := read(t, view(t, table, explore.Query{}.Where(filter))); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s gave %q (%v)", filter, got, err)
			}
		}
		filter, _ := explore.Differs(f, rows.Cells[0][c])
		if got := read(t, view(t, table, unlike.Where(filter))); !slices.Equal(got, all[1:]) {
			t.Errorf("%s gave %q", filter, got)
		}
	}
}

func TestSearchGoesRoundInBothDirections(t *testing.T) {
	table := tableOf(t, "SELECT i * 2.0::DOUBLE AS n, if(i IN (5, 9000), 'Zoë', 'x') AS name FROM range(10000) t(i)")
	for _, c := range []struct {
		text      string
		from      int64
		direction explore.Direction
		want      explore.Match
	}{
		{"ZOË", 0, explore.Forward, explore.Match{Row: 5, Column: 1}},
		{"zoë", 6, explore.Forward, explore.Match{Row: 9000, Column: 1}},
		{"zoë", 9001, explore.Forward, explore.Match{Row: 5, Column: 1}},
		{"zoë", 10000, explore.Forward, explore.Match{Row: 5, Column: 1}},
		{"zoë", 8999, explore.Backward, explore.Match{Row: 5, Column: 1}},
		{"zoë", 9100, explore.Backward, explore.Match{Row: 9000, Column: 1}},
		{"zoë", -1, explore.Backward, explore.Match{Row: 9000, Column: 1}},
		{"19998", 0, explore.Forward, explore.Match{Row: 9999}},
	} {
		if got, err := table.Search(t.Context(), explore.Search{Text: c.text, Columns: []int{0, 1}, From: c.from, Direction: c.direction}); err != nil || got != c.want {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
	if _, err := table.Search(t.Context(), explore.Search{Text: ".0", Columns: []int{0, 1}, Direction: explore.Forward}); !errors.Is(err, explore.ErrNotFound) {
		t.Errorf("found text that the grid does not show: %v", err)
	}
}

func TestAProfileKeepsNullEmptyAndTheWordApart(t *testing.T) {
	table := tableOf(t, "SELECT ['a', 'a', '', NULL, 'NULL', NULL][i % 6 + 1] AS note, if(i = 0, 'nan', i::DOUBLE) AS n FROM range(24) t(i)")
	p, err := table.Profile(t.Context(), table.Fields()[0])
	if err != nil || p.Rows != 24 || p.Nulls != 8 || p.Empty != 4 || p.Distinct != 3 || p.Commonest[0].Low.Text != "a" || p.Commonest[0].Rows != 8 {
		t.Errorf("got %+v, %v", p, err)
	}
	p, err = table.Profile(t.Context(), table.Fields()[1])
	want := []explore.Bucket{{Low: lake.Cell{Text: "1"}, High: lake.Cell{Text: "11"}, Rows: 11}, {Low: lake.Cell{Text: "12"}, High: lake.Cell{Text: "23"}, Rows: 12}}
	if diff := cmp.Diff(want, explore.Coarsen(p.Histogram, 2)); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	counts, err := table.Frequency(t.Context(), table.Fields()[0])
	if got := read(t, counts); err != nil || !slices.Equal(got, []string{"∅|8", "a|8", "|4", "NULL|4"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEveryTypeCanBeProfiledAndCounted(t *testing.T) {
	table := tableOf(t, "SELECT *, [f32] AS list, {'a': d} AS struct, MAP {'k': d} AS map FROM ("+everyType+")")
	for _, f := range table.Fields() {
		p, err := table.Profile(t.Context(), f)
		counts, countErr := table.Frequency(t.Context(), f)
		if err != nil || countErr != nil || p.Rows != 4 || counts.Len() != p.Distinct+min(p.Nulls, 1) {
			t.Errorf("%s: %+v, %v, %v", f.Name, p, err, countErr)
		}
	}
}

func TestFoldersAreReadAsOneTable(t *testing.T) {
	flat := t.TempDir()
	writeParquet(t, "SELECT 1 AS n", filepath.Join(flat, "a.parquet"), "")
	writeParquet(t, "SELECT 2 AS n", filepath.Join(flat, "b.parquet"), "")
	hive := writeParquet(t, "SELECT i AS n, 2024 + i // 3000 AS year FROM range(6000) t(i)", filepath.Join(t.TempDir(), "sales"), ", PARTITION_BY year")
	descending := explore.Query{Sorts: []explore.Sort{{Field: "n", Descending: true}}}
	if got := read(t, view(t, open(t, flat), descending)); !slices.Equal(got, []string{"2", "1"}) {
		t.Errorf("got %q", got)
	}
	if got := read(t, view(t, open(t, hive), descending)); len(got) != 6000 || got[0] != "5999|2025" || got[5999] != "0|2024" {
		t.Errorf("got %d rows, from %q", len(got), got[0])
	}
}

func TestTemporaryFilesAreMadeOnlyByTheEngineAndThenRemoved(t *testing.T) {
	path, temp := writeParquet(t, visits, filepath.Join(t.TempDir(), "v.parquet"), ""), t.TempDir()
	t.Setenv("TMPDIR", temp)
	left := func() int { entries, _ := os.ReadDir(temp); return len(entries) }
	e := explore.New(&engine.Engine{})
	table, err := e.Open(t.Context(), path, files.Options{})
	if err != nil || len(read(t, table)) != 10000 || left() != 0 { // every instance of the engine has a folder there
		t.Fatalf("scrolling Parquet started the engine (%v)", err)
	}
	if read(t, view(t, table, explore.Query{Filters: []string{"Day > 1"}})); left() == 0 {
		t.Fatal("a long view has no file")
	}
	if err := e.Close(); err != nil || left() != 0 {
		t.Errorf("files were left behind (%v)", err)
	}
}

func TestTheConsoleReadsOnlyItsTables(t *testing.T) {
	e, this := newExplorer(t), tableOf(t, visits)
	result, err := e.Run(t.Context(), "select sum(Id::hugeint * 1000000000000000001), 1 as a, 2 as a, null, interval 1 day from this; ", this)
	if err != nil {
		t.Fatal(err)
	}
	if got := read(t, view(t, result, explore.Query{Filters: []string{"a = 1"}})); !slices.Equal(got, []string{"49995000000000000049995000|1|2|∅|1 day"}) {
		t.Errorf("got %q", got)
	}
	for _, query := range []string{"from " + sqltext.String(this.Path), "from read_text(" + sqltext.String(this.Path) + ")", "drop view this"} {
		if _, err := e.Run(t.Context(), query, this); err == nil {
			t.Errorf("%s was allowed", query)
		}
	}
}

func TestCompletionOffersWhatFitsThePlace(t *testing.T) {
	fields := lake.Fields{{Name: "Gift Date", Type: lake.Date.Type()}, {Name: "Amount", Type: lake.Integer.Type()}}
	schemas := []explore.Schema{{Name: "Big Gifts", Fields: fields}}
	for _, c := range []struct{ typed, want string }{
		{"Amount > 1 and gif", `Amount > 1 and "Gift Date"`},
		{`"Gift D`, `"Gift Date"`},
		{"x = 'am", "x = 'am"},
		{"starts", "startswith("},
		{"select * from ", `select * from "Big Gifts"`},
		{"select 'a', amo", "select 'a', Amount"},
	} {
		offers := explore.CompleteFilter(c.typed, fields)
		if strings.HasPrefix(c.typed, "select") {
			offers = explore.CompleteSQL(c.typed, len(c.typed), schemas)
		}
		got := c.typed
		if len(offers) > 0 {
			got = got[:offers[0].Start] + offers[0].Text
		}
		if got != c.want {
			t.Errorf("%s completes to %s", c.typed, got)
		}
	}
}
