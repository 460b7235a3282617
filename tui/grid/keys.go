package grid

import (
	"strings"

	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

const resizeStep = 4

var keys = ui.NewTable("Any grid", []ui.Row[*Grid]{
	{Keys: "enter", Label: "record", Help: "Show the row as a list of fields, with long values in full", Place: ui.Footer, Unavailable: (*Grid).NoRows, Run: (*Grid).openRecord},
	{Keys: "l right", Label: "right", Help: "Move a column right", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(g.at + 1) }},
	{Keys: "h left", Label: "left", Help: "Move a column left", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(g.at - 1) }},
	{Keys: "L shift+right", Label: "page right", Help: "Move a screen right", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(g.at + max(len(g.placed)-1, 1)) }},
	{Keys: "H shift+left", Label: "page left", Help: "Move a screen left", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(g.at - max(len(g.placed)-1, 1)) }},
	{Keys: "0 ^", Label: "first column", Help: "Go to the first column", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(0) }},
	{Keys: "$", Label: "last column", Help: "Go to the last column", Place: ui.HelpOnly, Run: func(g *Grid) { g.moveTo(len(g.order)) }},
	{Keys: "c", Label: "go to column", Help: "Find a column by name or label, hidden ones too", Unavailable: (*Grid).NoColumns, Run: (*Grid).pickColumn},
	{Keys: "y", Label: "copy cell", Help: "Copy the cell's whole value", Unavailable: (*Grid).NoRows, Run: (*Grid).copyCell},
	{Keys: "Y", Label: "copy row", Help: "Copy the row's visible columns as JSON", Unavailable: (*Grid).NoRows, Run: (*Grid).copyRow},
	{Keys: "-", Label: "hide column", Help: "Hide the column", Unavailable: (*Grid).lastColumn, Run: func(g *Grid) { g.look(g.Column()).hidden = true; g.arrange(-1) }},
	{Keys: "=", Label: "show all columns", Help: "Show the hidden columns again", Unavailable: (*Grid).NoColumns, Run: (*Grid).showAll},
	{Keys: "!", Label: "pin column", Help: "Keep the column at the left while scrolling, or let it go", Unavailable: (*Grid).NoColumns, Run: (*Grid).togglePin},
	{Keys: ">", Label: "widen", Help: "Widen the column", Unavailable: (*Grid).NoColumns, Run: func(g *Grid) { g.resize(resizeStep) }},
	{Keys: "<", Label: "narrow", Help: "Narrow the column", Unavailable: (*Grid).NoColumns, Run: func(g *Grid) { g.resize(-resizeStep) }},
	{Keys: "_", Label: "fit column", Help: "Fit the column to the widest value seen, or back", Unavailable: (*Grid).NoColumns, Run: (*Grid).toggleFit},
})

// Actions returns the keys of any grid.
func (g *Grid) Actions() []ui.Action { return append(keys.Bind(g), g.cursor.Actions()...) }

// NoColumns suits ui.Row.Unavailable, for an action on the cursor's column.
func (g *Grid) NoColumns() string {
	if len(g.order) == 0 {
		return "there are no columns yet"
	}
	return ""
}

func (g *Grid) lastColumn() string {
	if len(g.order) <= 1 {
		return "no other column is in view"
	}
	return ""
}

// FieldOptions returns fields as a picker offers them, with their types and labels.
func FieldOptions(fields lake.Fields) []dialog.Option {
	options := make([]dialog.Option, len(fields))
	for i, f := range fields {
		options[i] = dialog.Option{Value: f.Name, Note: strings.TrimSpace(f.Type.String() + "  " + f.Label)}
	}
	return options
}

func (g *Grid) pickColumn() {
	(&dialog.Picker{Heading: "Go to column", Options: FieldOptions(g.fields), Pick: func(name string) {
		if c := g.fields.Index(name); c >= 0 {
			g.GoToColumn(c)
		}
	}}).Open(g.sh)
}

func (g *Grid) copyCell() {
	g.WithCells([]int{g.Column()}, func(cells []lake.Cell) { g.sh.Copy(cells[0].Text, "the cell") })
}

func (g *Grid) copyRow() {
	fields := g.VisibleFields()
	g.WithCells(g.Visible(), func(cells []lake.Cell) { g.sh.Copy(lake.StructCell(fields, cells).Text, "the row") })
}

// VisibleFields returns the fields of Visible.
func (g *Grid) VisibleFields() lake.Fields {
	fields := make(lake.Fields, len(g.order))
	for i, c := range g.order {
		fields[i] = g.fields[c]
	}
	return fields
}

func (g *Grid) showAll() {
	for _, l := range g.looks {
		l.hidden = false
	}
	g.arrange(g.Column())
}

func (g *Grid) togglePin() {
	l := g.look(g.Column())
	l.pinned = !l.pinned
	g.arrange(g.Column())
}

func (g *Grid) resize(by int) {
	l := g.look(g.Column())
	l.fixed = min(max(l.shown()+by, narrowestColumn), widestColumn)
}

func (g *Grid) toggleFit() {
	if l := g.look(g.Column()); l.fixed == l.width {
		l.fixed = 0
	} else {
		l.fixed = l.width
	}
}
