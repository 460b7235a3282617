package runs

import (
	"context"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// nodes lists the rows in and out of each node of a past run, worked out again from the versions that it read.
type nodes struct {
	list.Page[*plan.Node]
	*Runner
	replay engine.Replay
	counts map[*plan.Node]int64
	task   ui.Task
}

var nodeKeys = ui.NewTable("A run's nodes", []ui.Row[*nodes]{
	{Keys: "enter", Label: "rows", Help: "Step through the run as it was, from this node", Place: ui.Footer, Unavailable: (*nodes).NoSelection, Run: (*nodes).open},
})

func noNodes(run *catalog.Run) string {
	if run.Definition == "" {
		return "only the run of a transform has nodes"
	}
	return ""
}

func (r *Runner) countNodes(run *catalog.Run) {
	replay, err := r.engine.Replay(run)
	if r.sh.Fail(err) {
		return
	}
	s := &nodes{Runner: r, replay: replay}
	s.Heading, s.Activate = "Rows at each node of run "+run.ID, s.open
	s.Columns = []list.Column[*plan.Node]{
		{Title: "Node", Text: func(n *plan.Node) string { return n.Name }},
		{Title: "Kind", Text: func(n *plan.Node) string { return n.Kind }, Style: list.Muted[*plan.Node]},
		{Title: "Rows in", Right: true, Text: func(n *plan.Node) string {
			return sqltext.Each(n.Inputs, " and ", func(input *plan.Node) string { return draw.Count(s.counts[input]) })
		}},
		{Title: "Rows out", Right: true, Text: func(n *plan.Node) string { return draw.Count(s.counts[n]) }, Style: s.look},
		{Title: "Does", Text: func(n *plan.Node) string { return n.Summary }, Style: list.Muted[*plan.Node]},
	}
	type counted struct {
		plan   *plan.Plan
		counts map[*plan.Node]int64
	}
	r.sh.Push(s)
	ui.Start(r.sh, &s.task, "Counting", func(ctx context.Context, _ *ui.Progress) (c counted, err error) {
		c.plan, c.counts, err = replay.Engine.CountNodes(ctx, replay.Transform, replay.Values)
		return c, err
	}, func(c counted, err error) {
		if s.counts = c.counts; err != nil {
			s.Empty, s.Advice = "The rows cannot be counted", err.Error()
			s.SetItems(nil)
			return
		}
		s.SetItems(c.plan.Nodes)
	})
}

// look picks out a node that gives more or fewer rows than its main input has.
func (s *nodes) look(n *plan.Node) lipgloss.Style {
	if len(n.Inputs) > 0 && s.counts[n] != s.counts[n.Inputs[0]] {
		return style.Changed
	}
	return style.Plain
}

func (s *nodes) open() {
	n, _ := s.Selected()
	s.OpenReplay(s.replay, n.Name)
}

func (s *nodes) Title() string        { return "Nodes" }
func (s *nodes) Actions() []ui.Action { return s.Page.Actions(nodeKeys.Bind(s)...) }
func (s *nodes) Close()               { s.task.Cancel() }
