package editor

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/tui/ui"
)

// The tabs of a form.
const (
	nodeTab = iota
	variablesTab
	transformTab
	tabCount
)

// form is the screen of a node's settings, the variables and the transform's
// own settings, or else of one group within them. Its lines are derived from
// the settings' declarations, and each changes the draft as soon as it is answered.
type form struct {
	ed   *Editor
	node string
	tab  int
	// group and title are set for a group within another form, which has no tabs.
	group edit.Path
	title string

	lines   []line
	built   *catalog.Transform // the draft that lines are of
	cursor  ui.Cursor
	preview *preview
	// sampling reads values to offer in a condition.
	sampling ui.Task
	width    int // of the box that holds the lines, as last drawn
	tabEnds  []int
}

func (e *Editor) openForm(node string) *form {
	f := &form{ed: e, node: node, preview: newPreview(e)}
	if f.turnTo(nodeTab); node == "" {
		f.turnTo(variablesTab)
	}
	e.sh.Push(f)
	return f
}

func (f *form) openGroup(path edit.Path, title string) {
	g := &form{ed: f.ed, node: path.Node(), group: path, title: title, preview: newPreview(f.ed)}
	g.turnTo(nodeTab)
	f.ed.sh.Push(g)
}

// turnTo shows a tab, with the cursor where there is most to do.
func (f *form) turnTo(tab int) {
	f.tab, f.lines, f.built, f.cursor = tab, nil, nil, ui.Cursor{}
	f.build()
	at := slices.IndexFunc(f.lines, func(l line) bool { return l.needed })
	if at < 0 && f.group == nil && tab == nodeTab {
		at = slices.IndexFunc(f.lines, func(l line) bool {
			s := edit.SettingAt(l.path) // what it reads is already chosen, unless it reads several
			return len(l.path) > 2 && (s.Shape == catalog.ListShape || !slices.Contains([]string{"node", "object", "file"}, s.Pick))
		})
	}
	f.cursor.MoveTo(int64(at))
}

func (f *form) nextTab(by int) {
	if f.turnTo((f.tab + by + tabCount) % tabCount); f.tab == nodeTab && f.node == "" {
		f.nextTab(by)
	}
}

// build lays out the lines again if the draft has changed. The cursor stays on
// its line, unless that has just been given its first value.
func (f *form) build() {
	if f.built == f.ed.draft.Transform() {
		return
	}
	was := f.line()
	switch f.built = f.ed.draft.Transform(); {
	case f.group != nil && f.document().At(f.group) == nil:
		f.lines = nil
	case f.group != nil:
		f.lines = f.groupLines(f.group)
	case f.tab == variablesTab:
		f.lines = f.settingLines(edit.Variables, "")
	case f.tab == transformTab:
		f.lines = f.groupLines(nil)
	default:
		f.lines = f.nodeLines()
	}
	f.cursor.Total = int64(len(f.lines))
	at := slices.IndexFunc(f.lines, func(l line) bool { return l.id == was.id })
	if at < 0 {
		at = int(f.cursor.At)
	} else if was.needed && !was.adds && !f.lines[at].needed {
		at += max(1, slices.IndexFunc(f.lines[at:], func(l line) bool { return l.needed }))
	}
	f.cursor.MoveTo(int64(at))
}

func (f *form) nodeLines() []line {
	path := edit.NodePath(f.node)
	if f.document().At(path) == nil {
		return nil
	}
	name := lineAt(path, "Node", "What other nodes call it. They follow if it changes.")
	name.value = strings.TrimSuffix(f.node+" · "+f.document().At(path.To("label")).String(), " · ")
	name.open = func() { f.ed.renameNode(f.node, func(name string) { f.node = name }) }
	name.rename = name.open
	if kind := f.document().Kind(f.node); kind != "" {
		return append([]line{name}, f.groupLines(path.To(kind))...)
	}
	return []line{name}
}

func (f *form) document() *edit.Document { return f.ed.document() }

func (f *form) line() line {
	if int(f.cursor.At) >= len(f.lines) {
		return line{}
	}
	return f.lines[f.cursor.At]
}

// goToPath moves the cursor to the first line at or under a path.
func (f *form) goToPath(path edit.Path) {
	f.build()
	if at := slices.IndexFunc(f.lines, func(l line) bool { return slices.Equal(l.path[:min(len(path), len(l.path))], path) }); at >= 0 {
		f.cursor.MoveTo(int64(at))
	}
}

func (f *form) goToStep(step int) {
	if at := slices.IndexFunc(f.lines, func(l line) bool { return step > 0 && l.path.Step() == step }); at >= 0 {
		f.cursor.MoveTo(int64(at))
	}
}

func (f *form) apply(path edit.Path, how func(*edit.Document) error) {
	f.ed.sh.Fail(f.ed.changeAt(path, how))
}

// press returns an action that runs one of the cursor line's functions, once the draft is checked.
func press(row ui.Row[*form], of func(line) func()) ui.Row[*form] {
	row.When = func(f *form) bool { return of(f.line()) != nil }
	row.Run = func(f *form) {
		f.ed.whenChecked(func() {
			if f.build(); f.ed.sh.Top() == ui.Screen(f) && of(f.line()) != nil {
				of(f.line())()
			}
		})
	}
	return row
}

func moving(by int) func(line) func() {
	return func(l line) func() {
		if l.move == nil {
			return nil
		}
		return func() { l.move(by) }
	}
}

// feeds reports whether the form is that of a sound node which another could read.
func (f *form) feeds() bool {
	return f.group == nil && f.tab == nodeTab && len(f.lines) > 0 && f.document().Kind(f.node) != outputKind && f.problems().Err() == nil
}

func hasTabs(f *form) bool { return f.group == nil }

var formKeys = ui.NewTable("Node forms", []ui.Row[*form]{
	press(ui.Row[*form]{Keys: "enter space e", Label: "change", Help: "Change the line, or add one", Place: ui.Footer}, func(l line) func() { return l.open }),
	{Keys: "esc q", Label: "done", Help: "Close the form; its changes are already in the draft", Place: ui.Footer, Run: func(f *form) { f.ed.sh.Pop() }},
	{Keys: "a", Label: "add next", Help: "Close the form and add a node after this one", Place: ui.Footer, When: (*form).feeds, Run: func(f *form) {
		f.ed.sh.Pop()
		f.ed.addAfter(f.node)
	}},
	{Keys: "R f5", Label: "run now", Help: "Close the form, and see what a run would write", When: hasTabs, Run: func(f *form) {
		f.ed.sh.Pop()
		f.ed.whenChecked(func() { f.ed.sh.Press("R") })
	}},
	press(ui.Row[*form]{Keys: "f", Label: "formula", Help: "Edit the whole condition as a formula", Place: ui.Footer}, func(l line) func() { return l.asFormula }),
	press(ui.Row[*form]{Keys: "n f2", Label: "rename", Help: "Change the name on the left of the line, or give a listed field another", Place: ui.Footer}, func(l line) func() { return l.rename }),
	press(ui.Row[*form]{Keys: "d delete backspace", Label: "remove", Help: "Remove the line, or put a setting back to its default", Place: ui.Footer}, func(l line) func() { return l.remove }),
	{Keys: "tab ]", Label: "next tab", Help: "Go between the node, the variables and the transform's settings", Place: ui.Footer, When: hasTabs, Run: func(f *form) { f.nextTab(1) }},
	{Keys: "shift+tab [", Label: "previous tab", Help: "Go to the tab before", Place: ui.HelpOnly, When: hasTabs, Run: func(f *form) { f.nextTab(-1) }},
	press(ui.Row[*form]{Keys: "J shift+down", Label: "move down", Help: "Move the entry or the step down"}, moving(1)),
	press(ui.Row[*form]{Keys: "K shift+up", Label: "move up", Help: "Move the entry or the step up"}, moving(-1)),
})

func (f *form) Actions() []ui.Action {
	f.build()
	return slices.Concat(formKeys.Bind(f), draftKeys.Bind(f.ed), f.cursor.Actions())
}

func (f *form) Title() string {
	switch {
	case f.group != nil:
		return f.title
	case f.tab == nodeTab:
		return f.node
	}
	return f.tabTitles()[f.tab]
}

func (f *form) Status() (left, right string) { return "", f.ed.unsavedMark() }

func (f *form) Close() {
	f.preview.close()
	f.sampling.Cancel()
}
