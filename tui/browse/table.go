package browse

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// table is the screen of one object or file: its rows, profile, schema and storage, each a tab.
type table struct {
	*Browser
	title string
	rows  *rows
	panes [len(paneNames)]pane // each is made when it is first shown
	tab   int
	// borrowed marks a drill-down, whose base belongs to a screen under it.
	borrowed bool
	// first marks the file that tarn was started on, where q quits.
	first     bool
	reopening ui.Task
}

// pane is one tab of a table.
type pane interface {
	Actions() []ui.Action
	View(width, height int) string
	ui.Clicker
	ui.Closer
}

const (
	rowsTab = iota
	profileTab
	schemaTab
	storageTab
)

var paneNames = [...]string{rowsTab: "Rows", profileTab: "Profile", schemaTab: "Schema", storageTab: "Storage"}

var tableKeys = ui.NewTable("An object or a file", []ui.Row[*table]{
	{Keys: "tab ]", Label: "next tab", Help: "Go round the rows, the profile, the schema and the storage", Place: ui.Footer, Run: func(t *table) { t.show(t.tab + 1) }},
	{Keys: "shift+tab [", Label: "previous tab", Help: "Go round the other way", Run: func(t *table) { t.show(t.tab - 1) }},
	{Keys: "I", Label: "profile", Help: "Sum up each column of these rows: nulls, distinct values, range and histogram", Run: func(t *table) {
		t.rows.settled(func() { t.show(profileTab) })
	}},
	{Keys: "esc", Label: "rows", Help: "Go back to the rows", When: func(t *table) bool { return t.tab != rowsTab && !t.sh.Busy() }, Place: ui.Footer, Run: func(t *table) { t.show(rowsTab) }},
	{Keys: "Q", Label: "SQL", Help: "Open the SQL console, with these rows as the table this", Run: func(t *table) {
		t.rows.settled(func() { t.openConsole(t.rows.view, "select * from "+explore.This) })
	}},
	{Keys: "T", Label: "make transform", Help: "Save the filters and the visible columns as a new transform", Writes: true, Run: func(t *table) { t.rows.settled(t.askTransform) }},
	{Keys: "i", Label: "import", Help: "Load this file into an object", Writes: true, When: (*table).isFile, Run: func(t *table) { t.openImport(t.rows.base.Path, t.rows.base.Options) }},
	{Keys: "A", Label: "alter", Help: "Change this object's fields, key and settings", Writes: true, When: func(t *table) bool { return t.isObject() && !t.rows.base.Object.Past }, Run: func(t *table) { t.openEditor(t.rows.base.Object) }},
	{Keys: "q", Label: "quit", Help: "Leave tarn, from the file that it was started on", When: func(t *table) bool { return t.first }, Run: func(t *table) { t.sh.Quit() }},
})

func (b *Browser) newTable(base *explore.Table) *table {
	t := &table{Browser: b, title: base.Name, rows: b.newRows(base)}
	t.panes[rowsTab] = t.rows
	return t
}

func (t *table) isFile() bool   { return t.rows.base.Object == nil && t.rows.base.Path != "" }
func (t *table) isObject() bool { return t.rows.base.Object != nil && t.rows.base.Path == "" }

func (t *table) show(tab int) {
	if p := t.panes[profileTab]; p != nil {
		p.Close() // stop summing up out of sight
	}
	if t.tab = (tab + len(paneNames)) % len(paneNames); t.tab == profileTab {
		old, _ := t.panes[profileTab].(*profile)
		t.panes[profileTab] = t.newProfile(old)
	}
	switch {
	case t.panes[t.tab] != nil:
	case t.tab == schemaTab:
		t.panes[schemaTab] = t.newSchema()
	case t.tab == storageTab:
		t.panes[storageTab] = t.newStorage()
	}
}

// showColumn goes to the rows, with the cursor on a field.
func (t *table) showColumn(f lake.Field) {
	t.show(rowsTab)
	t.rows.grid.GoToColumn(t.rows.grid.Fields().Index(f.Name))
}

// Refresh picks up a new version of the object or file, keeping the filters and sorts.
func (t *table) Refresh() {
	old := t.rows.base
	if t.borrowed {
		return
	}
	start(t.Browser, &t.reopening, "Reading "+old.Name, func(ctx context.Context) (*explore.Table, error) { return old.Reopen(ctx) }, func(now *explore.Table) {
		if now == nil || t.sh.Top() != ui.Screen(t) { // screens above may be reading the old one
			t.sh.Release(now)
			return
		}
		q := t.rows.wanted
		t.Close()
		t.panes = [len(paneNames)]pane{rowsTab: t.rows}
		t.rows.base, t.rows.view, t.rows.grid.Key = now, now, now.Key
		t.rows.setView(explore.Query{}, now)
		t.rows.load(q, func() { t.sh.Info(now.Name + " has changed; these are its rows now") })
		t.show(t.tab)
	})
}

func (t *table) Title() string { return t.title }

func (t *table) Actions() []ui.Action {
	actions := slices.Concat(t.panes[t.tab].Actions(), tableKeys.Bind(t), lineageKeys.Bind(t))
	if err := t.engine.Writable(); err != nil { // the shell knows only of the present workspace
		for i := range actions {
			if actions[i].Writes {
				actions[i].Unavailable = err.Error()
			}
		}
	}
	return actions
}

func (t *table) View(width, height int) string {
	tabs := ""
	for i, name := range paneNames {
		if i == t.tab {
			tabs += "  " + style.Accent.Underline(true).Render(name)
		} else {
			tabs += "  " + style.Muted.Render(name)
		}
	}
	base := t.rows.base
	about := lake.Counted(base.Len(), "row") + " × " + lake.Counted(len(base.Fields()), "column") + " "
	if draw.Width(tabs+about) >= width {
		about = ""
	}
	return draw.Lines(draw.Spread(tabs, style.Muted.Render(about), width), t.panes[t.tab].View(width, height-1))
}

func (t *table) Click(x, y int) {
	if y > 0 {
		t.panes[t.tab].Click(x, y-1)
		return
	}
	if i := slices.IndexFunc(paneNames[:], func(name string) bool { x -= len(name) + 2; return x <= 0 }); i >= 0 {
		t.show(i)
	}
}

func (t *table) Status() (left, right string) {
	if r, ok := t.panes[t.tab].(ui.Reporter); ok {
		return r.Status()
	}
	return "", ""
}

func (t *table) Typing() bool {
	typist, ok := t.panes[t.tab].(ui.Typist)
	return ok && typist.Typing()
}

func (t *table) Type(msg tea.Msg) { t.panes[t.tab].(ui.Typist).Type(msg) }

func (t *table) Close() {
	t.reopening.Cancel()
	for _, p := range t.panes {
		if p != nil {
			p.Close()
		}
	}
	if !t.borrowed {
		t.sh.Release(t.rows.base)
	}
}
