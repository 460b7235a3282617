package tracing

import (
	"charm.land/lipgloss/v2"

	"tarn/engine/trace"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

type branch struct {
	trace.Link
	lines string
}

// lineage is the tree of the formulas and source fields that feed a field.
type lineage struct {
	list.Page[branch]
	sh       *ui.Shell
	field    string
	showNode func(trace.Link)
}

var lineageKeys = ui.NewTable("What feeds a field", []ui.Row[*lineage]{
	{Keys: "enter", Label: "go to node", Help: "Show the node that makes this field", Place: ui.Footer, Run: (*lineage).open},
})

// ShowLineage shows the links of a field. showNode is called, once the screen has gone, with a link whose node to go to.
func ShowLineage(sh *ui.Shell, links []trace.Link, showNode func(trace.Link)) {
	l := &lineage{sh: sh, field: links[0].Field, showNode: showNode}
	l.Heading, l.Activate = "What feeds "+l.field, l.open
	l.Columns = []list.Column[branch]{
		{Title: "Node", Text: func(b branch) string { return b.Node }, Style: list.Muted[branch]},
		{Title: "Field", Least: 50, Text: func(b branch) string { return b.lines + b.String() }, Style: branch.look},
	}
	branches := make([]branch, len(links))
	for i, lines := range trace.Branches(links) {
		branches[i] = branch{links[i], lines}
	}
	l.SetItems(branches)
	sh.Push(l)
}

func (b branch) look() lipgloss.Style {
	switch {
	case b.Stored != "":
		return style.Number
	case b.Opaque:
		return style.Warning
	}
	return style.Plain
}

func (l *lineage) open() {
	b, _ := l.Selected()
	l.sh.Pop()
	l.showNode(b.Link)
}

// View keeps the whole width for the tree, and spells out below it the formula under the cursor.
func (l *lineage) View(width, height int) string {
	b, _ := l.Selected()
	lines := draw.WrapData(b.String(), width-4)
	below := min(len(lines)+2, height/2)
	box := draw.Box{Title: draw.Data(b.Transform+" › "+b.Node, width)}
	return draw.Lines(l.Page.View(width, height-below), box.Around(draw.Indent(draw.Lines(lines...)), width, below))
}

func (l *lineage) Title() string        { return "What feeds " + l.field }
func (l *lineage) Actions() []ui.Action { return append(lineageKeys.Bind(l), l.Moves()...) }
