package graph

import (
	"slices"

	"tarn/tui/ui"
)

func hasNodes(s *Screen) bool { return s.node() != nil }
func inGraph(s *Screen) bool  { return hasNodes(s) && !s.inRows }
func inRows(s *Screen) bool   { return hasNodes(s) && s.inRows }

var keys = ui.NewTable("Stepping", []ui.Row[*Screen]{
	{Keys: "]", Label: "step", Help: "Go to the next step or node", Place: ui.Footer, When: hasNodes, Run: func(s *Screen) { s.step(1) }},
	{Keys: "[", Label: "step back", Help: "Go to the previous step or node", When: hasNodes, Run: func(s *Screen) { s.step(-1) }},
	{Keys: "}", Label: "next node", Help: "Go to the next node's result, skipping steps", When: hasNodes, Run: func(s *Screen) { s.goToBox(s.picture.selected + 1) }},
	{Keys: "{", Label: "previous node", Help: "Go to the previous node's result", When: hasNodes, Run: func(s *Screen) { s.goToBox(s.picture.selected - 1) }},
	{Keys: "right l", Label: "downstream", Help: "Follow the connector out, a step at a time", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.follow(1) }},
	{Keys: "left h", Label: "upstream", Help: "Follow the main connector in, a step at a time", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.follow(-1) }},
	{Keys: "down j", Label: "branch below", Help: "Go to the nearest node below", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.climb(1) }},
	{Keys: "up k", Label: "branch above", Help: "Go to the nearest node above", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.climb(-1) }},
	{Keys: "g home", Label: "first node", Help: "Go to the first node", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.goToBox(0) }},
	{Keys: "G end", Label: "last node", Help: "Go to the last node", Place: ui.HelpOnly, When: inGraph, Run: func(s *Screen) { s.goToBox(len(s.picture.shown) - 1) }},
	{Keys: "R r f5", Label: "run now", Help: "See what a run would write, and write it", Place: ui.Footer, When: hasNodes, Run: func(s *Screen) { s.runner.RunNow(s.transform, s.Values()) }},
	{Keys: "tab enter shift+tab", Label: "rows", Help: "Move the keys to the rows", Place: ui.Footer, When: inGraph, Run: func(s *Screen) { s.inRows = true }},
	{Keys: "tab shift+tab", Label: "graph", Help: "Move the keys to the graph; so does Esc", Place: ui.Footer, When: inRows, Run: func(s *Screen) { s.inRows = false }},
	{Keys: "esc", Label: "leave rows", Help: "Move the keys to the graph", Place: ui.HelpOnly, When: func(s *Screen) bool { return inRows(s) && !s.sh.Busy() }, Run: func(s *Screen) { s.inRows = false }},
	{Keys: "v", Label: "view", Help: "Show the rows that the node dropped, left unmatched or multiplied, in turn", Place: ui.Footer, When: hasNodes, Unavailable: (*Screen).noViews, Run: (*Screen).nextView},
	{Keys: "P", Label: "problem", Help: "Go to the next node with a fault or a warning", Place: ui.Footer, When: hasNodes, Unavailable: (*Screen).noProblems, Run: func(s *Screen) { s.goTo(resultOf(s.troubled())) }},
	{Keys: "V", Label: "values", Help: "Set the variables that the rows are worked out with", Place: ui.Footer, When: func(s *Screen) bool { return len(s.transform.Variables) > 0 }, Run: (*Screen).askValues},
	{Keys: "/", Label: "find node", Help: "Go to a node by its name, kind or label", When: hasNodes, Run: (*Screen).findNode},
	{Keys: "o", Label: "outline", Help: "Switch between the drawing and a list of the nodes", Place: ui.Footer, When: hasNodes, Run: func(s *Screen) { s.outlined = !s.outlined }},
	{Keys: "z", Label: "fold", Help: "Fold all that feeds only this node into it, or unfold it", When: hasNodes, Unavailable: (*Screen).noFold, Run: (*Screen).fold},
	{Keys: "Z", Label: "fold all", Help: "Fold every branch into its last node, or unfold everything", When: hasNodes, Run: (*Screen).foldAll},
	{Keys: "+", Label: "zoom", Help: "Give the whole screen to the pane that has the keys, or share it again", When: hasNodes, Run: func(s *Screen) { s.zoomed = !s.zoomed }},
	{Keys: "O", Label: "column order", Help: "Switch between the node's own order of columns, and those that it works on first", When: hasNodes, Run: (*Screen).reorder},
	{Keys: "#", Label: "count", Help: "Count the rows of every node however long it takes, or stop counting", When: hasNodes, Run: (*Screen).toggleCounting},
})

// Actions implements ui.Screen.
func (s *Screen) Actions() []ui.Action {
	own := slices.Concat(traceKeys.Bind(s), keys.Bind(s))
	own = slices.Insert(own, slices.IndexFunc(own, func(a ui.Action) bool { return a.Label == "view" })+1, askKeys.Bind(s)...)
	if s.inRows && s.Tracing() {
		return append(own, s.trace.pane.Grid.Actions()...)
	} else if s.inRows && s.rows != nil {
		return append(own, s.grid.Actions()...)
	}
	return own
}

func (s *Screen) noViews() string {
	if n := s.node(); len(n.Views) == 0 {
		return "a " + kindOf(n) + " node has no other rows to show"
	}
	return ""
}

func (s *Screen) noProblems() string {
	if s.troubled() == nil {
		return "no node has a problem"
	}
	return ""
}

func (s *Screen) noFold() string {
	if n := s.node(); !s.picture.foldable(n) {
		return "nothing feeds only " + n.Name
	}
	return ""
}

func (s *Screen) askValues() {
	s.runner.AskVariables(s.transform, s.values, "use", func(values map[string]string) {
		s.values = values
		s.Refresh()
	})
}

func (s *Screen) reorder() {
	s.ownOrder, s.rows = !s.ownOrder, nil
	s.showRows()
}

func (s *Screen) toggleCounting() {
	st := s.store
	if st.stopped = !st.stopped && (st.counting.Running() || st.reading.Running()); st.stopped {
		s.sh.Info("Stopped counting; # starts again")
		return
	}
	st.everything = true
	s.sh.Info("Counting the rows of every node")
}
