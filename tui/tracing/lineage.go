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
	showNode func(name string)
}

var lineageKeys = ui.NewTable("What feeds a field", []ui.Row[*lineage]{
	{Keys: "enter", Label: "go to node", Help: "Show the node that makes this field", Place: ui.Footer, Run: (*lineage).open},
})

// ShowLineage shows the links of a field. showNode is called, once the screen has gone, with a node to go to.
func ShowLineage(sh *ui.Shell, links []trace.Link, showNode func(name string)) {
	l := &lineage{sh: sh, field: links[0].Field, showNode: showNode}
	l.Heading, l.Activate = "What feeds "+l.field, l.open
	l.Columns = []list.Column[branch]{
		{Title: "Node", Text: func(b branch) string { return b.Node }, Style: list.Muted[branch]},
		{Title: "Field", Least: 50, Text: func(b branch) string { return b.lines + b.String() }, Style: branch.look},
	}
	l.Detail = func(b branch, width, _ int) (string, []string) { return b.Node, draw.WrapData(b.String(), width) }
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
	l.showNode(b.Node)
}

func (l *lineage) Title() string        { return "What feeds " + l.field }
func (l *lineage) Actions() []ui.Action { return append(lineageKeys.Bind(l), l.Moves()...) }
