// Package runs holds Run Now, the record of a run, and the tab that lists them.
package runs

import (
	"context"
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
	sh         *ui.Shell
	engine     *engine.Engine
	openObject func(name string)
}

// New returns a runner, which shows an output's rows with openObject.
func New(sh *ui.Shell, e *engine.Engine, openObject func(name string)) *Runner {
	return &Runner{sh: sh, engine: e, openObject: openObject}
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
	{Keys: "enter", Label: "open", Help: "Show the run's record", Place: ui.Footer, Unavailable: (*history).NoSelection, Run: (*history).open},
})

// Tab returns the Runs tab.
func (r *Runner) Tab() ui.Screen {
	h := &history{Runner: r}
	h.Heading, h.Activate = "Runs", h.open
	h.Empty, h.Advice = "No runs yet", "Every import, install and run of a transform is recorded here."
	h.Detail = func(run *catalog.Run, width, _ int) (string, []string) { return "Run " + run.ID, facts(run, width) }
	changes := func(run *catalog.Run) string {
		var parts []string
		total := run.Totals()
		for i, n := range []int64{total.Inserted, total.Updated, total.Deleted} {
			if n > 0 {
				parts = append(parts, []string{"+", "~", "−"}[i]+draw.Count(n))
			}
		}
		return strings.Join(parts, " ")
	}
	h.Columns = []list.Column[*catalog.Run]{
		{Title: "Run", Right: true, Text: func(run *catalog.Run) string { return run.ID }},
		{Title: "Status", Find: true, Text: func(run *catalog.Run) string { return Badge(run.Status) }, Style: func(run *catalog.Run) lipgloss.Style { return Look(run.Status) }},
		{Title: "What", Find: true, Text: func(run *catalog.Run) string { return run.Operation + " " + run.Subject }},
		{Title: "Changes", Text: changes},
		{Title: "Started", Text: func(run *catalog.Run) string { return draw.When(run.Started) }, Style: list.Muted[*catalog.Run]},
		{Title: "Took", Right: true, Text: took, Style: list.Muted[*catalog.Run]},
	}
	return h
}

func (h *history) Title() string        { return "Runs" }
func (h *history) Actions() []ui.Action { return h.Page.Actions(historyKeys.Bind(h)...) }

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
