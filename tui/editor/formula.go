package editor

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/engine/explore"
	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/input"
	"tarn/tui/ui"
)

// formulaScreen edits one formula or query, trying it on a copy of the draft as it is typed.
type formulaScreen struct {
	editor      *Editor
	path        edit.Path
	title, help string
	// whole returns the setting's text, of which the text being edited may be a part.
	whole    func(text string) string
	original string

	before  *plan.Plan
	fields  lake.Fields
	area    *input.Area
	menu    input.Menu
	preview *preview

	edits  int // counts changes to the text, so that only the last is tried
	trying ui.Task
	tried  trial
}

// trial is what came of trying a text.
type trial struct {
	text  string
	plan  *plan.Plan
	fault *catalog.Problem
	// breaks names the nodes that it breaks.
	breaks string
}

func (e *Editor) openFormula(path edit.Path, title, help string) {
	d := e.document()
	e.openPart(path, title, help, d.At(path).Formula(d.FormulaFields(e.checked.plan, path)), func(text string) string { return text })
}

func (e *Editor) openPart(path edit.Path, title, help, text string, whole func(string) string) *formulaScreen {
	s := &formulaScreen{
		editor: e, path: path, title: title, help: help, whole: whole,
		before: e.checked.plan, fields: e.document().FormulaFields(e.checked.plan, path), preview: newPreview(e),
	}
	placeholder := ""
	if examples := edit.Examples(path); len(examples) > 0 {
		placeholder = "as in " + strings.Join(examples[:min(2, len(examples))], "   or   ")
	}
	s.area = input.NewArea(strings.TrimRight(text, "\n"), placeholder)
	s.original, e.busyTyping = s.area.Value(), true
	s.try()
	e.sh.Push(s)
	return s
}

func (s *formulaScreen) suggesting() bool { return s.menu.Open() }

var formulaKeys = ui.NewTable("Formulas", []ui.Row[*formulaScreen]{
	{Keys: "enter", Label: "take", Help: "Take the suggestion that the arrows have marked", Place: ui.Footer, When: func(s *formulaScreen) bool { return s.menu.Moved() }, Run: (*formulaScreen).complete},
	{Keys: "enter", Label: "accept", Help: "Put the formula in the draft", Place: ui.Footer, Run: (*formulaScreen).accept},
	{Keys: "tab", Label: "complete", Help: "Take the marked suggestion", Place: ui.Footer, When: (*formulaScreen).suggesting, Run: (*formulaScreen).complete},
	{Keys: "down", Label: "next", Help: "Mark the next suggestion", Place: ui.HelpOnly, When: (*formulaScreen).suggesting, Run: func(s *formulaScreen) { s.menu.Move(1) }},
	{Keys: "up", Label: "previous", Help: "Mark the previous suggestion", Place: ui.HelpOnly, When: (*formulaScreen).suggesting, Run: func(s *formulaScreen) { s.menu.Move(-1) }},
	{Keys: "esc", Label: "close list", Help: "Put the suggestions away", Place: ui.Footer, When: (*formulaScreen).suggesting, Run: func(s *formulaScreen) { s.menu = input.Menu{} }},
	{Keys: "tab", Label: "fields and functions", Help: "Search the fields, the variables and what each function does", Place: ui.Footer, When: func(s *formulaScreen) bool { return !s.isSQL() }, Run: (*formulaScreen).browse},
	{Keys: "ctrl+j", Label: "new line", Help: "Start another line", Place: ui.Footer, Run: func(s *formulaScreen) { s.insert(s.area.Cursor(), "\n") }},
})

func (s *formulaScreen) Title() string        { return strings.TrimSuffix(s.title, " =") }
func (s *formulaScreen) Actions() []ui.Action { return formulaKeys.Bind(s) }
func (s *formulaScreen) Typing() bool         { return true }
func (s *formulaScreen) isSQL() bool          { return edit.SettingAt(s.path).Pick == "sql" }

func (s *formulaScreen) Type(msg tea.Msg) {
	if s.menu = (input.Menu{}); s.area.Type(msg) {
		s.suggest()
		s.trySoon()
	}
}

func (s *formulaScreen) insert(from int, text string) {
	s.area.Replace(from, text)
	s.menu = input.Menu{}
	s.trySoon()
}

func (s *formulaScreen) complete() { s.insert(s.menu.Chosen().Start, s.menu.Chosen().Text) }

func (s *formulaScreen) suggest() {
	text, cursor := s.area.Value(), s.area.Cursor()
	if strings.TrimSpace(text) == "" {
		return
	}
	if !s.isSQL() {
		s.menu.Items = suggestions(explore.CompleteFormula(text[:cursor], s.fields, edit.VariableFields(s.before)))
		return
	}
	var tables []explore.Schema
	for _, table := range s.editor.document().At(s.path.Parent().To("inputs")).All() {
		if n, err := s.before.Node(table.Text); err == nil && n.Result != nil {
			tables = append(tables, explore.Schema{Name: table.Key, Fields: n.Result.Fields})
		}
	}
	s.menu.Items = suggestions(explore.CompleteSQL(text, cursor, tables))
}

func (s *formulaScreen) browse() {
	var options []dialog.Option
	for _, f := range s.fields {
		options = append(options, dialog.Option{Value: formula.QuoteName(f.Name), Note: f.Type.String() + "  " + f.Label})
	}
	for _, v := range edit.VariableFields(s.before) {
		options = append(options, dialog.Option{Value: "$" + v.Name, Note: v.Type.String() + "  " + v.Label})
	}
	for _, f := range formula.Functions() {
		options = append(options, dialog.Option{Value: f.Name + "(", Note: f.Help})
	}
	(&dialog.Picker{Heading: "Insert a field or a function", Options: options, Pick: func(text string) { s.insert(s.area.Cursor(), text) }}).Open(s.editor.sh)
}

// trySoon tries the text once typing pauses.
func (s *formulaScreen) trySoon() {
	const pause = 80 * time.Millisecond
	s.edits++
	edits := s.edits
	s.editor.sh.After(pause, func() {
		if edits == s.edits {
			s.try()
		}
	})
}

func (s *formulaScreen) write(d *edit.Document) error {
	return setOrRemove(d, s.path, s.whole(strings.TrimSpace(s.area.Value())))
}

func (s *formulaScreen) try() {
	e, text := s.editor, s.area.Value()
	t, err := e.draft.Try(s.write)
	if e.sh.Fail(err) {
		return
	}
	if s.edits > 0 {
		e.keep(t)
	}
	values := engine.ValuesFor(t, e.Values())
	ui.Start(e.sh, &s.trying, "Checking", func(ctx context.Context, _ *ui.Progress) (*plan.Plan, error) {
		return e.engine.Check(ctx, t, values)
	}, func(p *plan.Plan, err error) {
		if e.sh.Fail(err) {
			return
		}
		s.tried = trial{text: text, plan: p, breaks: breakage(s.before, p, s.path.Node())}
		if strings.TrimSpace(text) == "" {
			s.preview.showInput(s.before, s.path.Node(), s.path.Step())
			return
		}
		// The last good rows stay while the text is passing through a mistake.
		if s.tried.fault = edit.FaultAt(p, s.path); s.tried.fault == nil || s.preview.of.plan == nil {
			s.preview.show(p, s.path.Node(), s.path.Step(), subjects(s.path, text))
		}
	})
}

// subjects names the field that a formula sets, and those that it reads.
func subjects(path edit.Path, text string) []string {
	names := []string{path.Last()}
	if edit.SettingAt(path.Parent()).Shape != catalog.MapShape {
		names = nil
	}
	for _, token := range formula.References(text) {
		names = append(names, token.Text)
	}
	return slices.Clip(names)
}

func (s *formulaScreen) accept() {
	if s.area.Value() == s.original || !s.editor.sh.Fail(s.editor.changeAt(s.path, s.write)) {
		s.editor.keep(s.editor.draft.Transform())
		s.editor.sh.Pop()
	}
}

func (s *formulaScreen) Leave(proceed func()) {
	leave := func() {
		s.edits++ // so that no trial is still to come
		s.editor.keep(s.editor.draft.Transform())
		proceed()
	}
	if s.area.Value() == s.original {
		leave()
		return
	}
	(&dialog.Confirm{Heading: "Leave the formula", Text: "What you typed is not in the draft. Enter in the formula puts it there.", Verb: "discard it", Yes: leave}).Open(s.editor.sh)
}

func (s *formulaScreen) Close() {
	s.edits++
	s.editor.busyTyping = false
	s.trying.Cancel()
	s.preview.close()
}
