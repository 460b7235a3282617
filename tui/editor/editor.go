// Package editor adds editing to the graph screen: nodes, their forms,
// formulas and variables. The edits themselves are engine/edit's.
package editor

import (
	"bytes"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/graph"
	"tarn/tui/runs"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Editor is the graph of a draft. Every change goes into the draft at once, so
// that it can be previewed and undone; only Save writes the transform's file.
type Editor struct {
	*graph.Screen
	sh     *ui.Shell
	engine *engine.Engine
	draft  *edit.Draft

	// checked is of the latest draft whose check has come back.
	checked checked
	waiting []func()
	// edited is the node that the last change was made in.
	edited string

	stopWatching func()
	busyTyping   bool // a formula is open, so the file must not be reloaded under it
}

type checked struct {
	plan     *plan.Plan
	snapshot *lake.Snapshot
}

func open(sh *ui.Shell, e *engine.Engine, runner *runs.Runner, draft *edit.Draft) {
	ed := &Editor{Screen: graph.New(sh, e, runner, draft.Transform()), sh: sh, engine: e, draft: draft}
	ed.Advice = "Press a to add the first: a source, which reads an object."
	ed.Checked = ed.adopt
	ed.watch()
	sh.Push(ed)
}

// Refresh implements ui.Refresher.
func (e *Editor) Refresh() {
	if !e.followFile() {
		e.show()
	}
}

// show checks the draft and draws it.
func (e *Editor) show() { e.SetDraft(e.draft.Transform()) }

func (e *Editor) adopt(p *plan.Plan, snapshot *lake.Snapshot) {
	before, waiting := e.checked.plan, e.waiting
	if e.waiting = nil; p == nil {
		return
	}
	e.checked = checked{p, snapshot}
	if before != nil && !bytes.Equal(before.Transform.Source, p.Transform.Source) {
		if text := breakage(before, p, e.edited); text != "" {
			e.sh.Warn("That breaks " + text + " (u undoes it)")
		}
	}
	for _, then := range waiting {
		then()
	}
}

// breakage names the nodes that a change to another breaks, and says how the first is broken.
func breakage(before, after *plan.Plan, edited string) string {
	faults := edit.Broken(before, after, edited)
	if len(faults) == 0 {
		return ""
	}
	var names []string
	for _, fault := range faults {
		names = append(names, fault.Node)
	}
	how, _, _ := strings.Cut(faults[0].Message, ";")
	return strings.Join(names, ", ") + ": " + how
}

// whenChecked runs then once e.checked is of the draft as it now is. A check
// that is nearly done is waited for, so that keys typed ahead reach the dialog that then opens.
func (e *Editor) whenChecked(then func()) {
	if !e.Checking() && e.checked.plan != nil && e.checked.plan.Transform == e.draft.Transform() {
		then()
		return
	}
	if e.waiting = []func(){then}; !e.Checking() {
		e.show()
	}
	e.Hurry()
}

// document returns the draft's tree. If the text cannot be taken apart, it is that of an empty transform.
func (e *Editor) document() *edit.Document {
	d, err := e.draft.Document()
	if err != nil {
		d, _ = edit.Parse(nil) // no text always parses
	}
	return d
}

// change makes one change to the draft, in a node or in none. what says it for undo.
func (e *Editor) change(node, what string, how func(*edit.Document) error) error {
	if err := e.draft.Edit(what, how); err != nil {
		return err
	}
	e.edited = node
	e.changed()
	return nil
}

func (e *Editor) changed() {
	e.keep(e.draft.Transform())
	e.show()
}

// keep stores the draft, or a trial of it, against a dropped connection.
func (e *Editor) keep(t *catalog.Transform) {
	if e.sh.Unwritable == "" {
		e.sh.Fail(e.draft.KeepTrial(t))
	}
}

func (e *Editor) undo() {
	e.sh.Info("Undone: " + e.draft.Undo())
	e.checked.plan = nil // going back is no news, whatever it breaks
	e.changed()
}

func (e *Editor) redo() {
	e.sh.Info("Redone: " + e.draft.Redo())
	e.checked.plan = nil
	e.changed()
}

func unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

var draftKeys = ui.NewTable("Drafts", []ui.Row[*Editor]{
	{Keys: "ctrl+s", Label: "save", Help: "Write the draft to the transform's file", Place: ui.Footer, Writes: true, Run: func(e *Editor) { e.save(func() {}) },
		Unavailable: func(e *Editor) string { return unless(e.draft.Unsaved(), "nothing has changed") }},
	{Keys: "u", Label: "undo", Help: "Take back the last change", Place: ui.Footer, Writes: true, Run: (*Editor).undo,
		Unavailable: func(e *Editor) string { return unless(e.draft.CanUndo(), "there is no change to take back") }},
	{Keys: "ctrl+r", Label: "redo", Help: "Make the change again", Writes: true, Run: (*Editor).redo,
		Unavailable: func(e *Editor) string { return unless(e.draft.CanRedo(), "nothing has been undone") }},
	{Keys: "E", Label: "edit as text", Help: "Open the YAML in $VISUAL or $EDITOR", Writes: true, Run: (*Editor).handOff},
})

// Actions implements ui.Screen. The footer leads with building while there are changes, and otherwise with looking.
func (e *Editor) Actions() []ui.Action {
	own, graphs := nodeKeys.Bind(e), e.Screen.Actions()
	if e.draft.Unsaved() {
		drafts := draftKeys.Bind(e)
		run := slices.IndexFunc(graphs, func(a ui.Action) bool { return slices.Contains(a.Keys, "R") }) + 1
		return slices.Concat(own[:min(2, len(own))], drafts[:1], graphs[max(run-1, 0):run], own[min(2, len(own)):], drafts[1:], graphs)
	}
	lead := slices.IndexFunc(graphs, func(a ui.Action) bool { return slices.Contains(a.Keys, "tab") }) + 1
	return slices.Concat(graphs[:lead], own[:min(2, len(own))], graphs[lead:], own[min(2, len(own)):], draftKeys.Bind(e))
}

// Title implements ui.Screen.
func (e *Editor) Title() string { return e.draft.Transform().Name }

// Status implements ui.Reporter.
func (e *Editor) Status() (left, right string) {
	left, right = e.Screen.Status()
	if n, _ := e.Selection(); n != nil && !e.InRows() && !e.Tracing() && e.draft.Unsaved() {
		switch {
		case n.Problems.Err() != nil:
			left = draw.Hint("e opens " + draw.Data(n.Name, 30) + " to mend it.")
		case !slices.ContainsFunc(e.Plan().Nodes, func(n *plan.Node) bool { return n.Kind == "output" }):
			left = draw.Hint("a adds the next node. An output ends the transform.")
		case e.Plan().Problems.Err() == nil:
			left = draw.Hint("Ctrl+S saves. R shows what a run would write.")
		}
	}
	return left, strings.TrimSpace(right + "  " + e.unsavedMark())
}

func (e *Editor) unsavedMark() string {
	if !e.draft.Unsaved() {
		return ""
	}
	return style.Warning.Render("● unsaved")
}

// Close implements ui.Closer.
func (e *Editor) Close() {
	e.stopWatching()
	e.Screen.Close()
}
