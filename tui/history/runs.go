// Package history holds the screens of past runs.
package history

import (
	"context"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// mostRuns is how many of the latest runs the tab lists.
const mostRuns = 2000

// runs is the tab that lists the workspace's writes, newest first.
type runs struct {
	list.Page[*catalog.Run]
	sh     *ui.Shell
	engine *engine.Engine
	task   ui.Task
}

var runKeys = ui.NewTable("Runs", []ui.Row[*runs]{
	{Keys: "enter", Label: "details", Help: "Show all that was recorded of the run", Place: ui.Footer, Unavailable: (*runs).NoSelection, Run: (*runs).open},
})

// Tab returns the Runs tab.
func Tab(sh *ui.Shell, e *engine.Engine) ui.Screen {
	s := &runs{sh: sh, engine: e}
	s.Columns = []list.Column[*catalog.Run]{
		{Title: "Run", Right: true, Text: func(r *catalog.Run) string { return r.ID }},
		{Title: "What", Find: true, Text: func(r *catalog.Run) string { return r.Operation + " " + r.Subject }},
		{Title: "Status", Find: true, Text: func(r *catalog.Run) string { return string(r.Status) }, Style: statusStyle},
		{Title: "Changes", Text: changes},
		{Title: "Started", Text: func(r *catalog.Run) string { return draw.When(r.Started) }, Style: list.Muted[*catalog.Run]},
		{Title: "Took", Right: true, Text: func(r *catalog.Run) string { return r.Duration().Round(time.Millisecond).String() }, Style: list.Muted[*catalog.Run]},
	}
	s.Heading, s.Activate, s.DetailHeight = "Runs", s.open, 8
	s.Empty, s.Advice = "No runs yet", "Every import, run of a transform and change to an object is listed here."
	s.Detail = func(r *catalog.Run, width, _ int) (string, []string) {
		return "Run " + r.ID, draw.WrapData(report(r), width)
	}
	return s
}

func statusStyle(r *catalog.Run) lipgloss.Style {
	switch r.Status {
	case catalog.Completed:
		return style.Success
	case catalog.Failed:
		return style.Failure
	default:
		return style.Warning
	}
}

func changes(r *catalog.Run) string {
	c := r.Totals()
	var parts []string
	for i, n := range []int64{c.Inserted, c.Updated, c.Deleted} {
		if n > 0 && r.Status == catalog.Completed {
			parts = append(parts, []string{"+", "~", "−"}[i]+draw.Count(n))
		}
	}
	return strings.Join(parts, " ")
}

func report(r *catalog.Run) string {
	var lines []string
	if r.Error != "" {
		lines = append(lines, r.Error)
	}
	for _, o := range r.Outputs {
		lines = append(lines, o.Object+" ("+o.Mode+"): "+draw.Count(o.Inserted)+" inserted, "+draw.Count(o.Updated)+" updated, "+
			draw.Count(o.Unchanged)+" unchanged, "+draw.Count(o.Deleted)+" deleted")
	}
	for _, in := range r.Inputs {
		lines = append(lines, "Read "+draw.Plural(in.Rows, "row")+" of "+in.Object+in.File)
	}
	return draw.Lines(append(lines, r.Warnings...)...)
}

func (s *runs) open() {
	r, _ := s.Selected()
	s.sh.Push(dialog.NewPager(s.sh, "Run "+r.ID, strings.TrimSpace(report(r)+"\n\n"+r.Definition)))
}

func (s *runs) Title() string        { return "Runs" }
func (s *runs) Actions() []ui.Action { return s.Page.Actions(runKeys.Bind(s)...) }

func (s *runs) Refresh() {
	if s.engine.Workspace == nil {
		s.SetItems(nil)
		return
	}
	ui.Start(s.sh, &s.task, "Reading runs", func(context.Context, *ui.Progress) ([]*catalog.Run, error) {
		return s.engine.Workspace.Runs(mostRuns)
	}, func(all []*catalog.Run, err error) {
		s.sh.Fail(err)
		s.SetItems(all)
	})
}
