// Package grid shows rows, from memory or from a source of any size.
package grid

import (
	"cmp"
	"context"
	"slices"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Mark says how a column or a cell differs from before.
type Mark uint8

// The marks.
const (
	Unmarked Mark = iota
	Added
	Changed
	Dropped
)

// Grid is a pane of rows with a cell cursor. Its owner calls View and Click,
// includes Actions in its own, and calls Close if it has shown a Source.
//
// What the user did to a column is kept by name, so it survives new rows.
type Grid struct {
	// Key names the key fields. They start pinned, as do those of Pinned.
	Key, Pinned []string
	// ColumnMark and CellMark, if not nil, highlight by position in Fields.
	ColumnMark func(column int) Mark
	CellMark   func(row int64, column int) Mark
	// Badge, if not nil, returns a sign for a column's heading, such as a sort arrow.
	Badge func(column int) string
	// Tail, if not nil, draws in the room that is left after a row's last column.
	Tail func(row int64, width int) string
	// Highlight is text to pick out in the cells, whatever its case.
	Highlight string
	// Empty is shown when there are no rows.
	Empty string
	// Blurred hides the cursor, for a grid that does not have the keys.
	Blurred bool

	sh     *ui.Shell
	fields lake.Fields
	source Source // nil for rows in memory
	cells  cells
	cursor ui.Cursor
	looks  map[string]*look
	order  []int // the visible columns, pinned ones first
	at     int   // the cursor's place in order
	left   int   // the first unpinned place in view
	placed []placed
	inks   draw.Inks
	task   ui.Task
}

// look is how one column is shown.
type look struct {
	width          int // the widest thing seen so far
	fixed          int // the width that the user chose, or 0
	hidden, pinned bool
}

// New returns a grid with no rows.
func New(sh *ui.Shell) *Grid {
	return &Grid{sh: sh, cells: held(nil), looks: map[string]*look{}, Empty: "No rows"}
}

// SetRows shows rows that are in memory. The cursor keeps its row number and, by name, its column.
func (g *Grid) SetRows(rows lake.Rows) {
	g.show(rows.Fields, int64(len(rows.Cells)), nil, held(rows.Cells))
}

// SetSource is SetRows for rows that are read as they come into view.
func (g *Grid) SetSource(source Source) {
	g.show(source.Fields(), source.Len(), source, &cache{sh: g.sh, source: source, blocks: map[block][]lake.Cell{}})
}

func (g *Grid) show(fields lake.Fields, rows int64, source Source, cells cells) {
	g.Close()
	var name string
	if len(g.order) > 0 {
		name = g.Field().Name
	}
	g.fields, g.source, g.cells, g.cursor.Total = fields, source, cells, rows
	g.cursor.MoveTo(g.cursor.At)
	g.arrange(fields.Index(name))
}

func (g *Grid) look(column int) *look {
	name := g.fields[column].Name
	if g.looks[name] == nil {
		g.looks[name] = &look{pinned: lake.HasName(g.Key, name) || lake.HasName(g.Pinned, name)}
	}
	return g.looks[name]
}

// arrange works out the order of the columns, and keeps the cursor on one if it is still visible.
func (g *Grid) arrange(keep int) {
	var pinned, others, hidden []int
	for c := range g.fields {
		switch l := g.look(c); {
		case l.hidden:
			hidden = append(hidden, c)
		case l.pinned:
			pinned = append(pinned, c)
		default:
			others = append(others, c)
		}
	}
	if g.order, g.placed = slices.Concat(pinned, others), nil; len(g.order) == 0 {
		g.order = hidden
	}
	if at := slices.Index(g.order, keep); at >= 0 {
		g.at = at
	}
	g.moveTo(g.at)
}

func (g *Grid) moveTo(at int) { g.at = max(0, min(at, len(g.order)-1)) }

// Close stops any reading.
func (g *Grid) Close() {
	g.cells.close()
	g.task.Cancel()
}

// Fields returns all the columns, hidden or not.
func (g *Grid) Fields() lake.Fields { return g.fields }

// Visible returns the columns that are not hidden, in the order shown.
func (g *Grid) Visible() []int { return slices.Clone(g.order) }

// Len returns the number of rows.
func (g *Grid) Len() int64 { return g.cursor.Total }

// Row returns the cursor's row, from 0.
func (g *Grid) Row() int64 { return g.cursor.At }

// Column returns the cursor's position in Fields, which must not be empty.
func (g *Grid) Column() int { return g.order[g.at] }

// Field returns the cursor's field.
func (g *Grid) Field() lake.Field { return g.fields[g.Column()] }

// Cell returns the cell under the cursor, unless there is none or it has yet to be read.
func (g *Grid) Cell() (lake.Cell, bool) {
	if g.NoRows() != "" {
		return lake.Cell{}, false
	}
	return g.cells.at(g.Row(), g.Column())
}

// CellAt returns a cell that is in view, unless it has yet to be read.
func (g *Grid) CellAt(row int64, column int) (lake.Cell, bool) { return g.cells.at(row, column) }

// NoRows suits ui.Row.Unavailable, for an action on the cursor's row.
func (g *Grid) NoRows() string {
	if g.Len() == 0 || len(g.order) == 0 {
		return "there are no rows"
	}
	return ""
}

// GoToRow moves the cursor to a row, which is brought to the middle if it was out of view.
func (g *Grid) GoToRow(row int64) {
	c := &g.cursor
	if c.MoveTo(row); c.At < c.Top || c.At >= c.Top+c.Height {
		c.Top = c.At - c.Height/2
	}
}

// GoToColumn moves the cursor to a position in Fields, showing the column if it was hidden.
func (g *Grid) GoToColumn(column int) {
	g.look(column).hidden = false
	g.arrange(column)
}

// WithCells calls use with some cells of the cursor's row, once they are read.
func (g *Grid) WithCells(columns []int, use func(cells []lake.Cell)) {
	row, source := g.Row(), g.source
	var cells []lake.Cell
	for _, c := range columns {
		if cell, ok := g.cells.at(row, c); ok {
			cells = append(cells, cell)
		}
	}
	if g.task.Cancel(); len(cells) == len(columns) {
		use(cells)
		return
	}
	ui.Start(g.sh, &g.task, "Reading the row", func(ctx context.Context, _ *ui.Progress) (lake.Rows, error) {
		return source.Read(ctx, row, 1, columns)
	}, func(rows lake.Rows, err error) {
		if !g.sh.Fail(err) {
			use(rows.Cells[0])
		}
	})
}

// Position returns "row 5 of 1,200 · column 2/7", for the status line.
func (g *Grid) Position() string {
	if len(g.order) == 0 {
		return ""
	} else if g.Len() == 0 {
		return lake.Counted(g.Len(), "row")
	}
	position := "row " + draw.Count(g.Row()+1) + " of " + draw.Count(g.Len()) + " · col " + draw.Count(int64(g.at+1)) + "/" + draw.Count(int64(len(g.order)))
	if hidden := len(g.fields) - len(g.order); hidden > 0 {
		position += " (" + draw.Count(int64(hidden)) + " hidden)"
	}
	return position
}

// Status suits ui.Reporter: the cursor's cell, which its column may cut short, and Position.
func (g *Grid) Status() (left, right string) {
	if cell, ok := g.Cell(); ok {
		text, _ := Spell(cell, g.Field().Type, widestColumn)
		if cell.Null {
			text = "null"
		}
		left = style.Muted.Render(draw.Data(cmp.Or(g.Field().Label, g.Field().Name), usualColumn)+": ") + text
	}
	return left, style.Muted.Render(g.Position())
}
