// Package runs holds Run Now, the record of a run, and the tab that lists them.
package runs

import (
	"context"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Runner opens the screens about runs.
type Runner struct {
	// OpenAsOf shows the objects as a run left them, and OpenReplay its graph at a node.
	OpenAsOf   func(*catalog.Run)
	OpenReplay func(replay engine.Replay, node string)

	sh         *ui.Shell
	engine     *engine.Engine
	openObject func(name string)
}

// New returns a runner, which shows an output's rows with openObject.
func New(sh *ui.Shell, e *engine.Engine, openObject func(name string)) *Runner {
	return &Runner{sh: sh, engine: e, openObject: openObject}
}

// On returns a runner like r for another engine, such as one that sees the past.
func (r *Runner) On(e *engine.Engine) *Runner {
	other := *r
	other.engine = e
	return &other
}

// Changes spells counts briefly: +3 ~1 −2.
func Changes(counts catalog.Counts) string {
	var parts []string
	for i, n := range []int64{counts.Inserted, counts.Updated, counts.Deleted} {
		if n > 0 {
			parts = append(parts, []string{"+", "~", "−"}[i]+draw.Count(n))
		}
	}
	return strings.Join(parts, " ")
}

// Badge returns a status with a sign that tells it apart without colour.
func Badge(status catalog.Status) string {
	sign, _ := looks(status)
	return sign + " " + string(status)
}

// Look returns the style of a status.
func Look(status catalog.Status) lipgloss.Style {
	_, look := looks(status)
	return look
}

func looks(status catalog.Status) (string, lipgloss.Style) {
	switch status {
	case catalog.Completed:
		return "✓", style.Success
	case catalog.Failed, catalog.Interrupted:
		return "✗", style.Failure
	case catalog.Cancelled:
		return "–", style.Muted
	}
	return "•", style.Warning
}

func took(run *catalog.Run) string {
	if d := run.Duration(); d >= time.Second {
		return d.Round(100 * time.Millisecond).String()
	}
	return run.Duration().String()
}

// mostRuns is how many of the latest runs the tab lists.
const mostRuns = 2000

// history is the tab that lists the runs.
type history struct {
	list.Page[*catalog.Run]
	*Runner
	task ui.Task
}

var historyKeys = ui.NewTable("Runs", []ui.Row[*history]{
	{Keys: "enter", Label: "open", Help: "Show the run's record, and the rows that it changed", Place: ui.Footer, Unavailable: (*history).NoSelection, Run: (*history).open},
})

// pastRun is a run in the history, wherever it is shown.
type pastRun struct {
	*Runner
	run *catalog.Run
}

var pastKeys = ui.NewTable("A run", []ui.Row[pastRun]{
	{Keys: "u", Label: "undo", Help: "See what putting back all that the run changed would do, and do it", Place: ui.Footer, Writes: true, Unavailable: pastRun.changedNothing, Run: func(p pastRun) { p.undo(p.run) }},
	{Keys: "N", Label: "count nodes", Help: "Count the rows in and out of each node, from the versions that the run read", Place: ui.Footer, Unavailable: func(p pastRun) string { return noNodes(p.run) }, Run: func(p pastRun) { p.countNodes(p.run) }},
	{Keys: "F", Label: "run in full", Help: "Run the transform as it is now, working every row out afresh", When: func(p pastRun) bool { return p.run.Definition != "" }, Run: func(p pastRun) { p.runInFull(p.run) }},
	{Keys: "o", Label: "browse as of", Help: "Browse and query every object as the run left it", Place: ui.Footer, Run: func(p pastRun) { p.OpenAsOf(p.run) }},
})

func (p pastRun) changedNothing() string {
	if !p.run.Status.Completed() || p.run.Definition != "" && !slices.ContainsFunc(p.run.Outputs, func(o catalog.RunOutput) bool { return o.Version != nil }) {
		return "the run changed nothing"
	}
	return ""
}

// Tab returns the Runs tab.
func (r *Runner) Tab() ui.Screen {
	h := &history{Runner: r}
	h.Heading, h.Activate = "Runs", h.open
	h.Empty, h.Advice = "No runs yet", "Every import, install and run of a transform is recorded here."
	h.Detail = func(run *catalog.Run, width, _ int) (string, []string) { return "Run " + run.ID, facts(run, width) }
	h.Columns = []list.Column[*catalog.Run]{
		{Title: "Run", Right: true, Text: func(run *catalog.Run) string { return run.ID }},
		{Title: "Status", Find: true, Text: func(run *catalog.Run) string { return Badge(run.Status) }, Style: func(run *catalog.Run) lipgloss.Style { return Look(run.Status) }},
		{Title: "What", Find: true, Text: func(run *catalog.Run) string { return run.Operation + " " + run.Subject }},
		{Title: "Changes", Text: func(run *catalog.Run) string { return Changes(run.Totals()) }},
		{Title: "Started", Text: func(run *catalog.Run) string { return draw.Day(run.Started) }, Style: list.Muted[*catalog.Run]},
		{Title: "Took", Right: true, Text: took, Style: list.Muted[*catalog.Run]},
	}
	return h
}

func (h *history) Title() string { return "Runs" }
func (h *history) Actions() []ui.Action {
	own := historyKeys.Bind(h)
	if run, ok := h.Selected(); ok {
		own = append(own, pastKeys.Bind(pastRun{h.Runner, run})...)
	}
	return h.Page.Actions(own...)
}

func (h *history) Refresh() {
	if h.engine.Workspace == nil {
		h.SetItems(nil)
		return
	}
	ui.Start(h.sh, &h.task, "Reading runs", func(context.Context, *ui.Progress) ([]*catalog.Run, error) {
		return h.engine.Workspace.Runs(mostRuns)
	}, func(all []*catalog.Run, err error) {
		h.sh.Fail(err) // the records that can be read are listed all the same
		grown := len(all) > h.Len()
		if h.SetItems(all); grown {
			h.Select(func(run *catalog.Run) bool { return run == all[0] })
		}
	})
}

func (h *history) open() {
	run, _ := h.Selected()
	h.Show(run)
}
