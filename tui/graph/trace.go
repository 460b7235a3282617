package graph

import (
	"context"
	"slices"

	"charm.land/lipgloss/v2"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/engine/trace"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/runs"
	"tarn/tui/style"
	"tarn/tui/tracing"
	"tarn/tui/ui"
)

// traced is a trace, which stands in for the rows while the plan that it was made from is shown.
type traced struct {
	task ui.Task
	pane *tracing.Pane
	plan *plan.Plan
}

// Tracing reports whether a trace is shown.
func (s *Screen) Tracing() bool { return s.trace.pane != nil && s.trace.plan == s.Plan() }

func (s *Screen) onCell() bool      { return s.inRows && s.rows != nil && !s.Tracing() }
func (s *Screen) place() plan.Place { return plan.Place{Node: s.at.node, Step: s.at.step} }

var traceKeys = ui.NewTable("Tracing", []ui.Row[*Screen]{
	{Keys: "]", Label: "next stop", Help: "Go to the next node on the traced rows' way", Place: ui.Footer, When: (*Screen).Tracing, Run: func(s *Screen) { s.stepTrace(1) }},
	{Keys: "[", Label: "previous stop", Help: "Go to the previous node on their way", When: (*Screen).Tracing, Run: func(s *Screen) { s.stepTrace(-1) }},
	{Keys: "m", Label: "whole trace", Help: "Show the whole trace as text, to scroll or copy", Place: ui.Footer, When: (*Screen).Tracing, Run: func(s *Screen) { s.trace.pane.ShowAll() }},
	{Keys: "esc", Label: "end trace", Help: "Show all the rows again", Place: ui.Footer, When: func(s *Screen) bool { return s.Tracing() && !s.inRows && !s.sh.Busy() }, Run: func(s *Screen) { s.trace.pane = nil }},
})

var askKeys = ui.NewTable("Tracing", []ui.Row[*Screen]{
	{Keys: "t", Label: "trace row", Help: "Follow the row under the cursor through the graph, from as far up as its key goes", Place: ui.Footer, When: (*Screen).onCell, Unavailable: func(s *Screen) string { return s.grid.NoRows() }, Run: (*Screen).traceRow},
	{Keys: "t", Label: "trace", Help: "Follow the rows that have a value, to what drops or multiplies them", Place: ui.Footer, When: func(s *Screen) bool { return hasNodes(s) && !s.onCell() }, Run: (*Screen).askTrace},
	{Keys: "f", Label: "show lineage", Help: "Show the formulas and source fields behind the column, or behind a field of the node", When: hasNodes, Unavailable: (*Screen).noFields, Run: (*Screen).askLineage},
})

// NewReplay returns the screen of a past run, with the rows that it saw. Push it.
func NewReplay(sh *ui.Shell, runner *runs.Runner, replay engine.Replay, node string) *Screen {
	s := New(sh, replay.Engine, runner.On(replay.Engine), replay.Transform)
	s.values, s.next = replay.Values, &stop{node: node}
	return s
}

func (s *Screen) noFields() string {
	if !s.node().Sound {
		return "this node, or one above it, has a fault"
	}
	return ""
}

func (s *Screen) askLineage() {
	show := func(at plan.Place, field string) {
		if links, err := trace.Lineage(s.Plan(), at, field); !s.sh.Fail(err) {
			tracing.ShowLineage(s.sh, links, func(link trace.Link) { s.goTo(stop{node: link.Node}) })
		}
	}
	switch {
	case s.inRows && s.Tracing() && s.trace.pane.Grid.NoColumns() == "":
		show(plan.Place{Node: s.trace.pane.Owner}, s.trace.pane.Grid.Field().Name)
	case s.onCell() && s.grid.NoColumns() == "":
		at := s.place()
		if s.at.view != "" {
			at = s.viewedInput()
		} else if s.rows.columns[s.grid.Column()].now < 0 { // a field that this step drops
			at = plan.Place{Node: s.rows.before.node, Step: s.rows.before.step}
		}
		show(at, s.grid.Field().Name)
	default:
		at := plan.Place{Node: s.at.node}
		(&dialog.Picker{Heading: "What feeds", Options: grid.FieldOptions(s.node().Result.Fields), Pick: func(field string) { show(at, field) }}).Open(s.sh)
	}
}

// viewedInput returns the input whose rows the selected view shows some of.
func (s *Screen) viewedInput() plan.Place {
	if s.at.view == "unmatched-right" {
		return plan.Place{Node: s.node().Inputs[1].Name}
	}
	return plan.Place{Node: s.node().Inputs[0].Name}
}

// traceRow asks for the row by its key, or by all its fields if no key is its alone.
func (s *Screen) traceRow() {
	r, q := s.rows, trace.Question{From: s.place()}
	if s.at.view != "" {
		q.From = s.viewedInput()
	}
	names := r.relation.Fields.Names()
	if r.relation.Unique && len(r.relation.Key) > 0 {
		names = r.relation.Key
	}
	var columns []int
	for _, name := range names {
		columns = append(columns, s.grid.Fields().Index(name))
	}
	s.grid.WithCells(columns, func(cells []lake.Cell) {
		for i, cell := range cells {
			q.Where = append(q.Where, trace.Value{Field: names[i], Cell: cell})
		}
		s.startTrace(trace.Earliest(s.Plan(), q))
	})
}

func (s *Screen) askTrace() {
	const everySource = "every source that has the field"
	var fields lake.Fields
	starts := []dialog.Option{{Value: everySource}}
	for _, n := range s.Plan().Nodes {
		if !n.Sound {
			continue
		}
		starts = append(starts, dialog.Option{Value: n.Name, Note: n.Kind})
		fields = append(fields, n.Result.Fields.Without(fields.Names()...)...)
	}
	if len(fields) == 0 {
		s.sh.Warn("No node has rows to trace yet")
		return
	}
	likely := fields[0].Name
	if n := s.node(); n.Sound {
		likely = n.Result.RowKey()[0]
	}
	field, value := dialog.Choice("Field", grid.FieldOptions(fields), likely), dialog.Text("Value", "")
	start := dialog.Choice("Start at", starts, everySource)
	form := &dialog.Form{Heading: "Trace the rows with a value", Verb: "trace", Fields: []*dialog.Field{field, value, start}}
	form.Submit = func() error {
		q := trace.Question{Where: []trace.Value{{Field: field.Value(), Cell: lake.Cell{Text: value.Value()}}}}
		if start.Value() != everySource {
			q.From.Node = start.Value()
		}
		err := trace.Check(s.Plan(), q)
		if err == nil {
			s.startTrace(q)
		}
		return err
	}
	form.Open(s.sh)
	form.Focus(value)
}

func (s *Screen) startTrace(q trace.Question) {
	p := s.Plan()
	q.Transform, q.Values = p.Transform, s.checked.values
	ui.Start(s.sh, &s.trace.task, "Tracing", func(ctx context.Context, progress *ui.Progress) (*trace.Trace, error) {
		return trace.Follow(ctx, s.engine, q, progress.Observe)
	}, func(t *trace.Trace, err error) {
		if s.sh.Fail(err) || p != s.Plan() {
			return
		}
		s.trace.pane, s.trace.plan, s.inRows = tracing.New(s.sh, t), p, false
		s.goTo(stop{node: s.trace.pane.Highlight()})
		for _, note := range t.Notes {
			s.sh.Info(note)
		}
	})
}

func (s *Screen) stepTrace(by int) {
	nodes := s.Plan().Nodes
	for i := slices.Index(nodes, s.node()) + by; i >= 0 && i < len(nodes); i += by {
		if _, onPath := s.trace.pane.At(nodes[i].Name); onPath {
			s.goTo(resultOf(nodes[i]))
			return
		}
	}
}

// traceMark returns what a node shows in place of its count while tracing, and in which style. Off the path it is empty.
func (s *Screen) traceMark(n *plan.Node) (string, lipgloss.Style) {
	at, onPath := s.trace.pane.At(n.Name)
	if !onPath {
		return "", style.Muted
	}
	sign, look := tracing.Look(at.Effect())
	switch effect := at.Effect(); {
	case effect == trace.NotReached || effect == trace.Absent:
		return sign + " none", look
	case at.Partial && at.Rows == 0:
		return sign + " unknown", look
	case effect == trace.Dropped && at.Rows > 0:
		return sign + " " + at.Count() + " of " + draw.Count(at.In), look
	case at.Rows == 0 || n.Output != nil:
		return sign + " " + string(effect), look
	}
	return sign + " " + at.Count() + " traced", look
}
