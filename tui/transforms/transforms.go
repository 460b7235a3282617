// Package transforms is the tab that lists a workspace's transforms.
package transforms

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/runs"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Tab lists the transforms by process type.
type Tab struct {
	// Extra, if not nil, returns more actions, such as an editor's.
	Extra func() []ui.Action

	list.Page[item]
	sh     *ui.Shell
	engine *engine.Engine
	runner *runs.Runner
	show   func(*catalog.Transform)
	task   ui.Task
	// migrating reads or writes a definition of Salesforce's.
	migrating ui.Task
	wanted    string // the transform to put the cursor on, once it is listed
}

type item struct{ *engine.Standing }

var keys = ui.NewTable("Transforms", []ui.Row[*Tab]{
	{Keys: "enter", Label: "open", Help: "Draw the transform, and step through its rows", Place: ui.Footer, Unavailable: (*Tab).NoSelection, Run: (*Tab).open},
	{Keys: "R r f5", Label: "run now", Help: "See what a run would write, and write it", Place: ui.Footer, Unavailable: (*Tab).NoSelection, Run: (*Tab).run},
	{Keys: "c", Label: "clone", Help: "Copy the transform under another name", Place: ui.Footer, Writes: true, Unavailable: (*Tab).NoSelection, Run: (*Tab).clone},
	{Keys: "L", Label: "last run", Help: "Show the record of the transform's last run", Place: ui.Footer, Unavailable: (*Tab).neverRun, Run: func(t *Tab) {
		it, _ := t.Selected()
		t.runner.Show(it.Last)
	}},
	{Keys: "i", Label: "import", Help: "Make a transform of a Salesforce definition, after seeing what it needs", Place: ui.Footer, Writes: true, Run: (*Tab).askImport},
	{Keys: "x", Label: "export", Help: "Write the transform as a Salesforce definition", Unavailable: (*Tab).NoSelection, Run: (*Tab).askExport},
})

// New returns the tab. show pushes the screen of one transform.
func New(sh *ui.Shell, e *engine.Engine, runner *runs.Runner, show func(*catalog.Transform)) *Tab {
	t := &Tab{sh: sh, engine: e, runner: runner, show: show}
	t.Heading, t.Activate, t.Detail = "Transforms", t.open, describe
	t.Empty, t.Advice = "No transforms yet", "Press 4 to install one from a kit."
	t.Group = func(it item) string { return cmp.Or(it.ProcessType, "No process type") }
	t.Columns = []list.Column[item]{
		{Title: "Name", Text: func(it item) string { return it.Name }},
		{Title: "Status", Text: item.status, Style: item.look},
		{Text: item.stale, Style: func(item) lipgloss.Style { return style.Warning }},
		{Title: "Schedule", Text: item.schedule},
		{Title: "Last run", Text: item.lastRun, Style: list.Muted[item]},
		{Title: "Label", Text: item.label, Style: list.Muted[item], Find: true},
	}
	return t
}

func (it item) status() string {
	if it.Last == nil {
		return "never run"
	}
	return runs.Badge(it.Last.Status)
}

func (it item) stale() string {
	if it.Last == nil || it.Stale == nil {
		return ""
	}
	return "stale"
}

func (it item) look() lipgloss.Style {
	if it.Last == nil {
		return style.Muted
	}
	return runs.Look(it.Last.Status)
}

func (it item) lastRun() string {
	if it.Last == nil {
		return ""
	}
	return draw.When(it.Last.Started)
}

func (it item) schedule() string {
	if !it.IsActive() {
		return "inactive"
	}
	return cmp.Or(it.Schedule.Text, "unscheduled")
}

func (it item) label() string {
	if it.Label == it.Name {
		return ""
	}
	return it.Label
}

func describe(it item, width, _ int) (string, []string) {
	lines := Describe(it.Transform, it.Use, width)
	if it.stale() != "" {
		lines = append(draw.Styled(style.Warning, draw.WrapData("Stale: "+it.Why(), width)), lines...)
	}
	return it.Name + " · " + lake.Counted(len(it.Nodes), "node"), lines
}

// Describe says what a transform is for, and what it reads and writes.
func Describe(t *catalog.Transform, use plan.Use, width int) (lines []string) {
	if err := t.Problems.Err(); err != nil {
		lines = draw.Styled(style.Failure, draw.WrapData("✗ "+err.Error(), width))
	}
	if t.Description != "" {
		lines = append(append(lines, draw.WrapData(strings.TrimSpace(t.Description), width)...), "")
	}
	const nameWidth = 11
	add := func(name string, texts []string) {
		if len(texts) > 0 {
			lines = append(lines, draw.Beside(style.Muted.Render(draw.Fit(name, nameWidth)), draw.Lines(draw.WrapData(strings.Join(texts, ", "), width-nameWidth)...)))
		}
	}
	add("Reads", spell(use.Reads))
	add("Writes", spell(use.Writes))
	add("Variables", t.VariableNames())
	return lines
}

func spell(names []lake.Name) (texts []string) {
	for _, name := range names {
		texts = append(texts, name.String())
	}
	return texts
}

// Title implements ui.Screen.
func (t *Tab) Title() string { return "Transforms" }

// Actions implements ui.Screen.
func (t *Tab) Actions() []ui.Action {
	own := keys.Bind(t)
	if t.Extra != nil {
		own = append(own, t.Extra()...)
	}
	return t.Page.Actions(own...)
}

// Refresh implements ui.Refresher.
func (t *Tab) Refresh() {
	if t.engine.Workspace == nil {
		t.SetItems(nil)
		return
	}
	ui.Start(t.sh, &t.task, "Reading transforms", func(context.Context, *ui.Progress) ([]item, error) { return read(t.engine) }, func(items []item, err error) {
		t.sh.Fail(err) // those that can be read are listed all the same
		t.SetItems(items)
		t.Select(func(it item) bool { return it.Name == t.wanted })
		t.wanted = ""
	})
}

func read(e *engine.Engine) (items []item, err error) {
	all, err := e.Standings()
	for _, s := range all {
		items = append(items, item{s})
	}
	const last = "\U0010FFFF"
	slices.SortStableFunc(items, func(a, b item) int { return strings.Compare(cmp.Or(a.ProcessType, last), cmp.Or(b.ProcessType, last)) })
	return items, err
}

// Current returns the selected transform as its file now has it, or nil after saying why not.
func (t *Tab) Current() *catalog.Transform {
	it, _ := t.Selected()
	return t.load(it.Name)
}

func (t *Tab) load(name string) *catalog.Transform {
	transform, err := t.engine.Workspace.Transform(name)
	t.sh.Fail(err)
	return transform
}

// Open comes to this tab and shows a transform above it.
func (t *Tab) Open(name string) {
	if transform := t.load(name); transform != nil {
		t.sh.ShowTab(t.Title())
		t.wanted = transform.Name
		t.show(transform)
	}
}

func (t *Tab) open() {
	it, _ := t.Selected()
	t.Open(it.Name)
}

func (t *Tab) run() {
	if transform := t.Current(); transform != nil {
		t.runner.RunNow(transform, nil)
	}
}

func (t *Tab) neverRun() string {
	if it, _ := t.Selected(); it.Standing == nil || it.Last == nil {
		return "it has never run"
	}
	return ""
}

func (t *Tab) clone() {
	original := t.Current()
	if original == nil {
		return
	}
	(&dialog.Prompt{Heading: "Clone " + original.Name + " as", Value: original.Name + " Copy", Help: "The copy writes to the same objects until you change its outputs.", Submit: func(name string) error {
		name = strings.TrimSpace(name)
		if err := t.engine.Workspace.CreateTransform(name, original.Source); err != nil {
			return err
		}
		t.wanted = name
		t.sh.Changed()
		t.sh.Done("Cloned as " + name)
		return nil
	}}).Open(t.sh)
}
