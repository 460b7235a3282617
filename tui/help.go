package tui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// menu lists the actions that applied when it was opened. It is both the help and the palette.
type menu struct {
	list.Pane[ui.Action]
	sh    *ui.Shell
	title string
}

var menuKeys = ui.NewTable("Help and the palette", []ui.Row[*menu]{
	{Keys: "enter", Label: "run", Help: "Do what the line under the cursor says", Place: ui.Footer, Unavailable: (*menu).NoSelection, Run: (*menu).run},
})

func openHelp(sh *ui.Shell) {
	m := &menu{sh: sh, title: "Keys"}
	m.Group = func(a ui.Action) string { return a.Section }
	actions, first := sh.Actions(), map[string]int{}
	for i, a := range slices.Backward(actions) {
		first[a.Section] = i
	}
	slices.SortStableFunc(actions, func(a, b ui.Action) int { return first[a.Section] - first[b.Section] })
	m.open(actions)
}

func openPalette(sh *ui.Shell) {
	m := &menu{sh: sh, title: "Commands"}
	m.open(slices.DeleteFunc(sh.Actions(), func(a ui.Action) bool { return a.Place == ui.HelpOnly }))
}

func (m *menu) open(actions []ui.Action) {
	dimmed := func(look *lipgloss.Style) func(ui.Action) lipgloss.Style {
		return func(a ui.Action) lipgloss.Style {
			if a.Unavailable != "" {
				return style.Muted
			}
			return *look
		}
	}
	m.Columns = []list.Column[ui.Action]{
		{Text: func(a ui.Action) string { return a.Label }, Style: dimmed(&style.Plain)},
		{Text: func(a ui.Action) string { return strings.Join(a.KeyNames()[:min(len(a.Keys), 2)], " ") }, Style: dimmed(&style.Key)},
		{Text: func(a ui.Action) string { return cmp.Or(a.Unavailable, a.Help) }, Style: list.Muted[ui.Action], Find: true},
	}
	m.Activate = m.run
	m.SetItems(actions)
	m.Find()
	m.sh.Open(m)
}

func (m *menu) run() {
	a, _ := m.Selected()
	m.sh.Dismiss(m)
	m.sh.Run(a)
}

func (m *menu) Title() string        { return m.title }
func (m *menu) Actions() []ui.Action { return append(menuKeys.Bind(m), m.Moves()...) }

// View ends with the selected line's help in full, since a narrow list cuts it short.
func (m *menu) View(width, height int) string {
	height = min(height, m.Len()+12)
	var help string
	if a, ok := m.Selected(); ok && a.Unavailable != "" {
		help = style.Warning.Render(draw.Data("Unavailable: "+a.Unavailable, 2*width))
	} else if ok {
		help = a.Help
	}
	tall := min(2, height-3)
	lines := draw.Frame(m.Pane.View(width, height-1-tall), width, height-1-tall)
	lines = append(lines, style.Border.Render(draw.Repeat("─", width)))
	return draw.Lines(append(lines, draw.Frame(draw.Lines(draw.Wrap(help, width)...), width, tall)...)...)
}
