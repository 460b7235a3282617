// Package tracing shows where rows go in a transform, and what feeds a field.
package tracing

import (
	"slices"

	"charm.land/lipgloss/v2"

	"tarn/engine/trace"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Pane shows a trace at one node: what happens there and why, above the traced rows that come out.
type Pane struct {
	*trace.Trace
	// Grid holds the rows at the node that was last shown.
	Grid *grid.Grid
	// Owner is the node whose rows those are.
	Owner string

	sh      *ui.Shell
	node    string
	gridTop int
}

// New returns the pane of a trace.
func New(sh *ui.Shell, t *trace.Trace) *Pane { return &Pane{Trace: t, Grid: grid.New(sh), sh: sh} }

// At returns the stop at a node, unless the node is off the path.
func (p *Pane) At(node string) (trace.Stop, bool) {
	if i := slices.IndexFunc(p.Stops, func(s trace.Stop) bool { return s.Node == node }); i >= 0 {
		return p.Stops[i], true
	}
	return trace.Stop{}, false
}

// Highlight returns the node to look at first: where the rows go astray, or else as far as they get.
func (p *Pane) Highlight() string {
	last := p.Stops[0].Node
	for _, s := range p.Stops {
		if slices.Contains([]trace.Effect{trace.Dropped, trace.Multiplied, trace.Fails}, s.Effect()) {
			return s.Node
		} else if len(s.Findings) > 0 && s.Effect() != trace.Absent || s.Rows > 0 {
			last = s.Node
		}
	}
	return last
}

// Look returns the sign and the style of an effect.
func Look(effect trace.Effect) (string, lipgloss.Style) {
	switch effect {
	case trace.Dropped, trace.Fails, trace.Deleted:
		return "✗", style.Failure
	case trace.Multiplied:
		return "×", style.Changed
	case trace.Warns, trace.Unmatched:
		return "!", style.Changed
	case trace.Updated:
		return "~", style.Changed
	case trace.Inserted:
		return "+", style.Added
	case trace.Unknown:
		return "?", style.Warning
	case trace.Absent, trace.NotReached:
		return "○", style.Muted
	}
	return "●", style.Added
}

// View draws the stop at a node.
func (p *Pane) View(node string, focused bool, width, height int) string {
	s, onPath := p.At(node)
	shown := s
	if s.Rows == 0 { // none comes out, so show those that went in
		shown, _ = p.At(s.From)
	}
	if node != p.node {
		p.node, p.Grid, p.Owner = node, grid.New(p.sh), shown.Node
		p.Grid.Key = shown.Key
		p.Grid.SetRows(shown.Sample)
	}
	box := draw.Box{Title: draw.Data("Trace of "+p.Subject+" at "+node, width), Focused: focused}
	if !onPath {
		return box.Around(draw.Empty("This node is not on the rows' way", "", width-2, height-2), width, height)
	}
	if box.Note = s.Count() + " out"; s.In > 0 {
		box.Note = draw.Count(s.In) + " in, " + box.Note
	}
	lines, room := findings(s, width-4), height-2
	const leastGrid = 3
	if s.Rows == 0 && shown.Rows > 0 && len(lines)+leastGrid < room {
		lines = append(lines, style.Muted.Render(draw.Data("What comes in from "+shown.Node+":", width)))
	}
	if len(lines) > room {
		lines, box.Note = lines[:max(room, 0)], "m shows the rest · "+box.Note
	}
	content := draw.Indent(draw.Lines(lines...))
	if p.gridTop, p.Grid.Blurred = len(lines)+1, !focused; shown.Rows > 0 && room-len(lines) >= leastGrid {
		if content = draw.Lines(content, p.Grid.View(width-2, room-len(lines))); shown.Rows > p.Grid.Len() {
			box.Note += ", the first " + draw.Count(p.Grid.Len()) + " shown"
		}
	}
	return box.Around(content, width, height)
}

// Click takes a click at a cell counted from the pane's corner.
func (p *Pane) Click(x, y int) { p.Grid.Click(x-1, y-p.gridTop) }

func findings(s trace.Stop, width int) (lines []string) {
	all := s.Findings
	if len(all) == 0 {
		why := map[trace.Effect]string{trace.Passed: "every traced row comes through", trace.NotReached: "no traced row gets this far", trace.Unknown: "a node above could not be followed"}
		all = []trace.Finding{{Effect: s.Effect(), Text: why[s.Effect()]}}
	}
	const headWidth = 14
	for _, f := range all {
		sign, look := Look(f.Effect)
		head := sign + " " + string(f.Effect)
		for _, line := range draw.WrapData(f.Text, width-headWidth) {
			lines, head = append(lines, look.Render(draw.Fit(head, headWidth))+line), ""
		}
	}
	return lines
}

// ShowAll shows the whole trace as text.
func (p *Pane) ShowAll() {
	lines := slices.Clone(p.Notes)
	for _, s := range p.Stops {
		lines = append(lines, s.Node+": "+s.Count()+" out")
		for _, f := range s.Findings {
			lines = append(lines, "  "+string(f.Effect)+": "+f.Text)
		}
	}
	p.sh.Push(dialog.NewPager(p.sh, "Trace of "+p.Subject, draw.Lines(lines...)))
}
