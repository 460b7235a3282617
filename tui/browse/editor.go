package browse

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/input"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// editor defines a new object, or alters one. Nothing is written until it is saved.
type editor struct {
	list.Page[lake.Field]
	*Browser
	draft *explore.Draft
}

var editorKeys = ui.NewTable("Defining an object", []ui.Row[*editor]{
	{Keys: "a", Label: "add", Help: "Add a field", Place: ui.Footer, Run: func(e *editor) { e.askField(len(e.draft.Fields), lake.Field{Type: lake.Text.Type()}) }},
	{Keys: "enter e", Label: "edit", Help: "Change the field's name, type or label", Place: ui.Footer, Unavailable: (*editor).NoSelection, Run: (*editor).editField},
	{Keys: "ctrl+s", Label: "save", Help: "See what would change, and save", Place: ui.Footer, Writes: true, Run: (*editor).save,
		Unavailable: func(e *editor) string { return unless(e.draft.Changes() != nil, "nothing has been changed") }},
	{Keys: "K", Label: "key", Help: "Put the field in the key, or take it out", Place: ui.Footer, Unavailable: (*editor).NoSelection, Run: func(e *editor) {
		e.draft.Key = explore.Toggled(e.draft.Key, e.draft.Fields[e.at()].Name)
		e.list()
	}},
	{Keys: "d", Label: "drop", Help: "Drop the field", Place: ui.Footer, Unavailable: (*editor).NoSelection, Run: func(e *editor) { e.draft.DropField(e.at()); e.list() }},
	{Keys: "s", Label: "settings", Help: "Change the label, the category and the time fields", Place: ui.Footer, Run: (*editor).askSettings},
})

// openEditor starts from an object, or from nothing if it is nil.
func (b *Browser) openEditor(o *lake.Object) {
	if o != nil && b.sh.Fail(o.Writable()) {
		return
	}
	w, fresh := b.engine.Workspace, explore.NewDraft(o)
	if !slices.Contains(explore.Kept(w), fresh.KeptAs()) {
		b.edit(fresh)
		return
	}
	kept, changes, err := fresh.Recover(w)
	if b.sh.Fail(err) {
		return
	}
	text, restore := "These changes were never saved:", func() { b.edit(kept) }
	if kept == nil {
		text, restore = "These changes were never saved, and the object has been altered since:", nil
	}
	dialog.OfferDraft(b.sh, text+"\n"+bullets(changes), restore, func() {
		if !b.sh.Fail(fresh.Discard(w)) {
			b.edit(fresh)
		}
	})
}

func bullets(lines []string) string { return "• " + strings.Join(lines, "\n• ") }

func (b *Browser) edit(draft *explore.Draft) {
	e := &editor{Browser: b, draft: draft}
	e.Columns, e.Detail, e.Activate = fieldColumns(&e.draft.Definition), e.pending, e.editField
	e.Heading, e.Empty, e.Advice = "Fields", "No fields yet", "Press a to add one."
	e.list()
	if b.sh.Push(e); draft.Name == "" {
		e.askSettings()
	}
}

// list shows the draft after a change, and keeps it on disk.
func (e *editor) list() {
	e.SetItems(e.draft.Fields)
	e.sh.Fail(e.draft.Keep(e.engine.Workspace))
}

// thenDiscard returns a function that removes the draft from disk and goes on.
func (e *editor) thenDiscard(proceed func()) func() {
	return func() {
		e.sh.Fail(e.draft.Discard(e.engine.Workspace))
		proceed()
	}
}

func (e *editor) at() int {
	f, _ := e.Selected()
	return e.draft.Fields.Index(f.Name)
}

func (e *editor) pending(_ lake.Field, width, _ int) (string, []string) {
	if changes := e.draft.Changes(); changes != nil {
		return "Ctrl+S will", draw.Styled(style.Warning, draw.WrapData(draw.Lines(changes...), width))
	}
	return "No changes yet", nil
}

func completeType(text string, _ int) (items []input.Suggestion) {
	for _, name := range lake.TypeNames {
		if strings.HasPrefix(name, text) && name != text {
			items = append(items, input.Suggestion{Text: name})
		}
	}
	return items
}

func (e *editor) editField() { e.askField(e.at(), e.draft.Fields[e.at()]) }

func (e *editor) askField(at int, f lake.Field) {
	const other = "other…"
	name, label := dialog.Text("Name", f.Name), dialog.Text("Label", f.Label).WithHelp("A friendlier name to show, if you like.")
	types := append(slices.Clone(lake.TypeNames), other)
	if !slices.Contains(types, f.Type.String()) {
		types = append(types, f.Type.String())
	}
	kind := dialog.Choice("Type", dialog.Options(types...), f.Type.String()).WithHelp("Stored values are converted; one that would change stops the save.")
	spelt := dialog.Text("Other type", "").WithHelp("As in decimal(12,4) or list<integer>.")
	spelt.Hidden = func() bool { return kind.Value() != other }
	(&dialog.Form{Heading: cmp.Or(f.Name, "New field"), Verb: "keep", Fields: []*dialog.Field{name, kind, spelt, label}, Submit: func() (err error) {
		edited := lake.Field{Name: strings.TrimSpace(name.Value()), Label: label.Value(), Type: f.Type}
		if kind.Value() == other {
			edited.Type, err = lake.ParseType(spelt.Value())
		} else if kind.Value() != f.Type.String() {
			edited.Type, err = lake.ParseType(kind.Value())
		}
		if err == nil {
			err = e.draft.SetField(at, edited)
		}
		e.list()
		e.Select(func(f lake.Field) bool { return f.Name == edited.Name })
		return err
	}}).Open(e.sh)
}

func (e *editor) askSettings() {
	const none = "(none)"
	d := e.draft
	times := append(dialog.Options(none), grid.FieldOptions(slices.DeleteFunc(slices.Clone(d.Fields), func(f lake.Field) bool { return !f.Type.Temporal() }))...)
	name := dialog.Text("Name", d.Name).WithHelp("Write space.Object for another data space.")
	label, about := dialog.Text("Label", d.Label), dialog.Text("Description", d.Description)
	category := dialog.Choice("Category", dialog.Options(lake.CategoryNames...), string(d.Category))
	event := dialog.Choice("Event time", times, cmp.Or(d.EventTime, none)).WithHelp("The field that dates an Engagement row.")
	modified := dialog.Choice("Record modified", times, cmp.Or(d.RecordModified, none)).WithHelp("The field by which the newest row of a key wins.")
	name.Hidden = func() bool { return d.Original != nil }
	event.Hidden = func() bool { return len(times) == 1 }
	modified.Hidden = event.Hidden
	(&dialog.Form{Heading: "Settings", Verb: "keep", Fields: []*dialog.Field{name, label, about, category, event, modified}, Submit: func() error {
		if _, err := lake.ParseName(name.Value()); err != nil {
			return err
		}
		d.Name, d.Label, d.Description, d.Category = name.Value(), label.Value(), about.Value(), lake.Category(category.Value())
		d.EventTime, d.RecordModified = unless(event.Value() == none, event.Value()), unless(modified.Value() == none, modified.Value())
		e.list()
		return nil
	}}).Open(e.sh)
}

func (e *editor) save() {
	job, err := e.draft.Job()
	if e.sh.Fail(err) {
		return
	}
	changes := bullets(e.draft.Changes())
	e.write(&write{job: job, heading: "Save " + e.draft.Name + "?", verb: "save", done: "Saved " + e.draft.Name, then: e.thenDiscard(e.sh.Pop), explain: func(*catalog.Run) string { return changes }})
}

func (e *editor) Leave(proceed func()) {
	if e.draft.Changes() == nil {
		proceed()
		return
	}
	(&dialog.Confirm{Heading: "Discard the changes?", Text: "They have not been saved.", Verb: "discard", Yes: e.thenDiscard(proceed)}).Open(e.sh)
}

func (e *editor) Title() string {
	if e.draft.Original == nil {
		return "New object " + e.draft.Name
	}
	return "Alter " + e.draft.Name
}

func (e *editor) Actions() []ui.Action { return e.Page.Actions(editorKeys.Bind(e)...) }
