package editor

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/tui/dialog"
	"tarn/tui/runs"
	"tarn/tui/transforms"
	"tarn/tui/ui"
)

// Tab is the Transforms tab, opening each transform in an editor.
type Tab struct {
	*transforms.Tab
	sh     *ui.Shell
	engine *engine.Engine
	runner *runs.Runner
	// drafts names the transforms with unsaved work from before.
	drafts []string
}

var tabKeys = ui.NewTable("Transforms", []ui.Row[*Tab]{
	{Keys: "n a", Label: "new", Help: "Build a transform from nothing", Place: ui.Footer, Writes: true, Run: (*Tab).create},
	{Keys: "D", Label: "drafts", Help: "Go on with work that was left unsaved", Place: ui.Footer, Writes: true, When: func(t *Tab) bool { return len(t.drafts) > 0 }, Run: func(t *Tab) {
		if len(t.drafts) == 1 {
			t.offerDraft(t.drafts[0], func() {})
			return
		}
		(&dialog.Picker{Heading: "Unsaved drafts", Options: dialog.Options(t.drafts...), Pick: func(name string) { t.offerDraft(name, func() {}) }}).Open(t.sh)
	}},
})

// NewTab returns the tab.
func NewTab(sh *ui.Shell, e *engine.Engine, runner *runs.Runner) *Tab {
	t := &Tab{sh: sh, engine: e, runner: runner}
	t.Tab = transforms.New(sh, e, runner, t.show)
	t.Extra = func() []ui.Action { return tabKeys.Bind(t) }
	t.Advice = "Press n to build one, i to import one from Salesforce, or 4 to install one from a kit."
	return t
}

// Refresh implements ui.Refresher.
func (t *Tab) Refresh() {
	t.Tab.Refresh()
	t.findDrafts()
}

func (t *Tab) findDrafts() {
	if t.drafts, t.Hint = nil, ""; t.sh.Unwritable == "" {
		t.drafts = edit.Kept(t.engine.Workspace)
	}
	if len(t.drafts) > 0 {
		t.Hint = "There is unsaved work on " + strings.Join(t.drafts[:min(len(t.drafts), 3)], ", ") + ". D brings it back."
	}
}

func (t *Tab) start(draft *edit.Draft) { open(t.sh, t.engine, t.runner, draft) }

func (t *Tab) show(transform *catalog.Transform) {
	t.offerDraft(transform.Name, func() { t.start(edit.Open(t.engine.Workspace, transform)) })
}

// offerDraft asks about any unsaved work on a transform, and calls otherwise if there is none or it is given up.
func (t *Tab) offerDraft(name string, otherwise func()) {
	if t.findDrafts(); !slices.Contains(t.drafts, name) {
		otherwise()
		return
	}
	draft, err := edit.Recover(t.engine.Workspace, name)
	if t.sh.Fail(err) {
		return
	}
	dialog.OfferDraft(t.sh, name+" was left with changes that were never saved.", func() { t.start(draft) }, func() {
		if !t.sh.Fail(draft.Discard()) {
			t.findDrafts()
			otherwise()
		}
	})
}

func (t *Tab) create() {
	n := newNaming("", "", nil)
	n.name.Help = "Its file's name, and what tarn run calls it."
	n.open(t.sh, "New transform", "create", func(label, name string) error {
		draft, err := edit.New(t.engine.Workspace, name, label)
		if err == nil {
			t.offerDraft(name, func() { t.start(draft) })
		}
		return err
	})
}

// naming is a label, and a name that follows it until the name is itself typed in.
type naming struct {
	label, name *dialog.Field
	more        []*dialog.Field
}

func newNaming(label, name string, taken []string) *naming {
	n := &naming{
		label: dialog.Text("Label", label).WithHelp("A few words for people. They fill in the name."),
		name:  dialog.Text("Name", name).WithHelp("What the rest of the transform calls it."),
	}
	n.label.Changed = func() {
		if n.name.Set(name); edit.NameFor(n.label.Value()) != "" {
			n.name.Set(edit.FreeName(edit.NameFor(n.label.Value()), taken))
		}
	}
	n.name.Changed = func() { n.label.Changed = nil }
	return n
}

func (n *naming) open(sh *ui.Shell, heading, verb string, submit func(label, name string) error) {
	(&dialog.Form{Heading: heading, Verb: verb, Fields: append([]*dialog.Field{n.label, n.name}, n.more...), Submit: func() error {
		label, name := strings.TrimSpace(n.label.Value()), strings.TrimSpace(n.name.Value())
		if label == name { // it would say nothing more
			label = ""
		}
		return submit(label, name)
	}}).Open(sh)
}
