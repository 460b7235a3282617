package grid

import (
	"bytes"
	"encoding/json"

	"charm.land/lipgloss/v2"

	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/ui"
)

// record shows the cursor's row of a grid, a field to a line.
type record struct {
	list.Page[member]
	grid *Grid
}

type member struct {
	lake.Field
	cell lake.Cell
}

var recordKeys = ui.NewTable("Record", []ui.Row[*record]{
	{Keys: "enter", Label: "whole value", Help: "Show the whole value, wrapped, with JSON indented", Place: ui.Footer, Unavailable: (*record).NoSelection, Run: (*record).openValue},
	{Keys: "] l right", Label: "next row", Help: "Show the next row", Place: ui.Footer, Run: func(r *record) { r.step(1) }},
	{Keys: "[ h left", Label: "previous row", Help: "Show the previous row", Place: ui.Footer, Run: func(r *record) { r.step(-1) }},
	{Keys: "y", Label: "copy", Help: "Copy the field's whole value", Place: ui.Footer, Unavailable: (*record).NoSelection, Run: func(r *record) {
		m, _ := r.Selected()
		r.grid.sh.Copy(m.cell.Text, m.Name)
	}},
})

func (g *Grid) openRecord() {
	r := &record{grid: g}
	shown := func(m member) (string, lipgloss.Style) { return Spell(m.cell, m.Type, widestColumn) }
	r.Columns = []list.Column[member]{
		{Title: "Field", Text: func(m member) string { return m.Name }},
		{
			Title: "Value", Find: true,
			Text:  func(m member) string { text, _ := shown(m); return text },
			Style: func(m member) lipgloss.Style { _, look := shown(m); return look },
		},
		{Title: "Type", Text: func(m member) string { return m.Type.String() }, Style: list.Muted[member]},
	}
	r.Detail = func(m member, width, height int) (string, []string) {
		const most = 1 << 16
		if m.cell.Null || m.cell.Text == "" {
			text, look := shown(m)
			return m.Name, []string{look.Render(text)}
		}
		if len(m.cell.Text) < most {
			m.cell.Text = m.expanded()
		}
		return m.Name, draw.WrapData(m.cell.Text[:min(len(m.cell.Text), width*height*4)], width)
	}
	r.Activate = r.openValue
	g.sh.Push(r)
	r.step(0)
}

func (r *record) step(by int64) {
	g := r.grid
	g.cursor.MoveTo(g.Row() + by)
	fields, heading := g.VisibleFields(), "Row "+draw.Count(g.Row()+1)+" of "+draw.Count(g.Len())
	g.WithCells(g.Visible(), func(cells []lake.Cell) {
		members := make([]member, len(cells))
		for i, cell := range cells {
			members[i] = member{fields[i], cell}
		}
		first := r.Len() == 0
		r.Heading = heading
		if r.SetItems(members); first {
			r.Select(func(m member) bool { return m.Name == g.Field().Name })
		}
	})
}

// expanded returns the value, indented if it is JSON.
func (m member) expanded() string {
	var indented bytes.Buffer
	if text := m.cell.Text; text != "" && (text[0] == '{' || text[0] == '[') && json.Indent(&indented, []byte(text), "", "  ") == nil {
		return indented.String()
	}
	return m.cell.Text
}

func (r *record) openValue() {
	m, _ := r.Selected()
	r.grid.sh.Push(dialog.NewPager(r.grid.sh, m.Name, m.expanded()))
}

func (r *record) Title() string        { return "Record" }
func (r *record) Actions() []ui.Action { return r.Page.Actions(recordKeys.Bind(r)...) }
