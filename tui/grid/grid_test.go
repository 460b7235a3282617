package grid_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"tarn/lake"
	"tarn/tui"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/tuitest"
)

type screen struct{ *grid.Grid }

func (screen) Title() string { return "Rows" }

func open(t *testing.T, fill func(*grid.Grid)) *tuitest.Driver {
	t.Helper()
	sh := tui.New(t.Context(), tui.Options{})
	d, g := tuitest.Start(t, sh), grid.New(sh)
	fill(g)
	sh.Push(screen{g})
	return d.Resize(80, 24)
}

// endless makes up each cell from its place, and counts those it was asked for.
type endless struct {
	rows    int64
	columns int
	read    atomic.Int64
}

func (e *endless) Len() int64 { return e.rows }

func (e *endless) Fields() (fields lake.Fields) {
	for c := range e.columns {
		fields = append(fields, lake.Field{Name: fmt.Sprint("col", c+1), Type: lake.Text.Type()})
	}
	return fields
}

func (e *endless) Read(_ context.Context, first int64, count int, columns []int) (rows lake.Rows, _ error) {
	for r := first; r < min(first+int64(count), e.rows); r++ {
		var row []lake.Cell
		for _, c := range columns {
			row = append(row, lake.Cell{Text: fmt.Sprintf("r%dc%d", r+1, c+1)})
		}
		rows.Cells = append(rows.Cells, row)
		e.read.Add(int64(len(row)))
	}
	return rows, nil
}

func TestAnyCornerOfAHugeTableIsReachedWithoutLoadingIt(t *testing.T) {
	source := &endless{rows: 1e9, columns: 1000}
	d := open(t, func(g *grid.Grid) { g.Key = []string{"col2"}; g.SetSource(source) })
	d.SeeRow("r1c2", "r1c1", "r1c3")
	d.Press("G", "$").See("r1000000000c2", "r1000000000c1000", "row 1,000,000,000 of 1,000,000,000").NotSee("col1 ")
	if read := source.read.Load(); read > 100_000 {
		t.Errorf("read %d cells to show three screens", read)
	}
	d.Press("c").Type("col500").Press("enter").See("r1000000000c500").Sweep()
	d.Press("enter").See("Row 1,000,000,000").Press("[").SeeRow("col500", "r999999999c500").Sweep()
}

func texts(values ...string) func(*grid.Grid) {
	rows := lake.Rows{Fields: lake.Fields{{Name: "v", Type: lake.Text.Type()}, {Name: "n", Type: lake.Integer.Type()}}}
	for i, v := range values {
		rows.Cells = append(rows.Cells, []lake.Cell{{Text: v, Null: v == "missing"}, lake.IntegerCell(int64(i * 50))})
	}
	return func(g *grid.Grid) { g.SetRows(rows) }
}

func TestNullEmptyAndPaddedTextLookDifferent(t *testing.T) {
	open(t, texts("missing", "", "NULL", " a ")).SeeRow("∅", "0").SeeRow(`""`, "50").SeeRow("NULL", "100").SeeRow("·a·", "150").See("│       0 ", "│     150 ")
}

func TestUnseenCharactersAreShownAndEmojiAreSentOneByOne(t *testing.T) {
	open(t, texts("a\u200bb", "👩\u200d👧", "👍🏽")).SeeRow("a◌b", "0").SeeRow("👩👧", "50").SeeRow("👍", "100")
}

func TestControlCharactersAreShownNotSent(t *testing.T) {
	d := open(t, texts("\x1b]0;owned\a", "a\nb", "\u009b2J"))
	for _, keys := range [][]string{nil, {"enter"}, {"enter"}} {
		if d.Press(keys...).See("␛]0;owned␇"); strings.ContainsAny(d.Shell.View().Content, "\a\u009b") {
			t.Fatal("a control character reached the terminal")
		}
	}
}

func TestWideCharactersKeepColumnsInLine(t *testing.T) {
	d := open(t, texts("abcd", "大阪大阪大阪", "🇧🇷🇰🇪", "e\u0301", "👩‍👩‍👧 ❤️ 👍🏽"))
	for range 4 {
		rules := map[int]bool{}
		for _, line := range strings.Split(d.Screen(), "\n")[1:8] {
			before, _, _ := strings.Cut(line, "│")
			rules[draw.Width(before)] = true
		}
		if len(rules) != 1 {
			t.Fatalf("the rule lies at %v:\n%s", rules, d.Screen())
		}
		d.Press("<")
	}
	d.SeeRow("大…", "50")
}

func TestColumnsCanBeHiddenAndMarked(t *testing.T) {
	d := open(t, func(g *grid.Grid) {
		texts("a", "b")(g)
		g.ColumnMark = func(c int) grid.Mark { return []grid.Mark{grid.Changed, grid.Added}[c] }
		g.CellMark = func(r int64, c int) grid.Mark {
			if r == 1 && c == 0 {
				return grid.Changed
			}
			return grid.Unmarked
		}
	})
	d.SeeRow("~v", "+n").SeeRow("a", "0").SeeRow("→b", "50")
	d.Press("-").NotSee("~v").See("1 hidden").Press("-").See("Cannot hide column").Press("=").SeeRow("~v", "+n")
}

func TestANumberIsNeverCutAtTheEdge(t *testing.T) {
	fields := lake.Fields{{Name: "v", Type: lake.Text.Type()}, {Name: "n", Type: lake.Integer.Type()}}
	d := open(t, func(g *grid.Grid) {
		g.SetRows(lake.Rows{Fields: fields, Cells: [][]lake.Cell{{{Text: strings.Repeat("x", 30)}, lake.IntegerCell(4000123456789)}}})
	})
	for width := 40; width < 60; width++ {
		if screen := d.Resize(width, 24).Screen(); !strings.Contains(screen, "4000123456789") {
			d.See("›").NotSee("40")
		}
	}
	d.Resize(44, 24).Press("l").See("4000123456789")
}
