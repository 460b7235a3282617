package graph

import (
	"fmt"
	"strings"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
)

// panes is where things were last drawn.
type panes struct {
	rowsTop, gridTop int
	// buttons are the steps or views, which lie on the first line of the rows' pane.
	buttons []button
}

type button struct {
	from, to int
	at       stop
}

// View implements ui.Screen.
func (s *Screen) View(width, height int) string {
	switch {
	case s.Plan() == nil && s.failure != nil:
		return draw.Box{}.Around(draw.Empty("The transform could not be checked", s.failure.Error(), width-2, height-2), width, height)
	case s.Plan() == nil:
		return ""
	case s.node() == nil && len(s.Plan().Problems) > 0:
		return draw.Box{Title: "Problems", Focused: true}.Around(draw.Indent(draw.Lines(problemLines(s.Plan().Problems, width-4)...)), width, height)
	case s.node() == nil:
		return draw.Box{Title: "Graph", Focused: true}.Around(draw.Empty("No nodes yet", s.Advice, width-2, height-2), width, height)
	}
	s.work() // so that this frame says what has started
	s.panes = panes{rowsTop: s.graphHeight(height)}
	var blocks []string
	if s.panes.rowsTop > 0 {
		blocks = append(blocks, s.graphPane(width, s.panes.rowsTop))
	}
	if s.panes.rowsTop < height && s.Tracing() {
		blocks = append(blocks, s.trace.pane.View(s.at.node, s.inRows, width, height-s.panes.rowsTop))
	} else if s.panes.rowsTop < height {
		blocks = append(blocks, s.rowsPane(width, height-s.panes.rowsTop))
	}
	s.work() // now that the grid has said which rows are in view
	return draw.Lines(blocks...)
}

// graphHeight shares the screen: the graph takes what it needs, up to a little over half.
func (s *Screen) graphHeight(height int) int {
	const leastGraph, leastRows, borders = 5, 9, 2
	if alone := s.zoomed || height < leastGraph+leastRows; alone && s.inRows {
		return 0
	} else if alone {
		return height
	}
	most := max(leastGraph, min(height*11/20, height-leastRows))
	if s.inOutline() {
		return max(leastGraph, min(len(s.picture.shown)+1+borders, most))
	}
	return min(s.picture.diagram.Height()+borders, most)
}

func (s *Screen) graphPane(width, height int) string {
	p := &s.picture
	box := draw.Box{Title: "Outline", Note: fmt.Sprintf("node %d of %d", p.selected+1, len(p.shown)), Focused: !s.inRows}
	if hidden := len(s.Plan().Nodes) - len(p.shown); hidden > 0 {
		box.Note += fmt.Sprintf(" · %d folded", hidden)
	}
	var content string
	if s.inOutline() {
		content = s.outline(width-2, height-2)
	} else {
		box.Title, content = "Graph", draw.Indent(p.diagram.View(p.selected, width-3, height-2, s.box))
		if beyond := p.diagram.Beyond(); beyond != "" {
			box.Note += " · more " + beyond
		}
	}
	warnings := len(s.Plan().Problems.Warnings())
	if faults := len(s.Plan().Problems) - warnings; faults > 0 {
		box.Title += " · ✗ " + lake.Counted(faults, "fault")
	}
	if warnings > 0 {
		box.Title += " · ! " + lake.Counted(warnings, "warning")
	}
	return box.Around(content, width, height)
}

// Status implements ui.Reporter.
func (s *Screen) Status() (left, right string) {
	n := s.node()
	switch {
	case n == nil:
		return "", ""
	case s.Tracing() && s.inRows:
		return s.trace.pane.Grid.Status()
	case s.Tracing():
		return draw.Hint("] and [ follow the traced rows. Esc shows all the rows again."), ""
	case s.inRows:
		return s.cellStatus(), style.Muted.Render(s.position())
	case s.Plan().Problems.Err() != nil && s.troubled() != nil && s.troubled() != n:
		return draw.Hint("P goes to the next problem."), ""
	case s.rows == nil:
		return "", ""
	case !s.stepped:
		return draw.Hint("] or the arrows step through the graph, with real rows at each stop."), ""
	case n.Output != nil:
		return draw.Hint("R runs the transform. It shows what would change before it writes."), ""
	case n.Description != "":
		return style.Muted.Render(draw.Data(strings.TrimSpace(n.Description), 400)), ""
	}
	return "", ""
}

// cellStatus says what the cell under the cursor is, and what it was.
func (s *Screen) cellStatus() string {
	const widest = 200
	cell, ok := s.grid.Cell()
	if s.rows == nil || !ok {
		return ""
	}
	f := s.grid.Field()
	text, _ := grid.Spell(cell, f.Type, widest)
	if old, changed := s.rows.old(s.grid.Row(), s.grid.Column()); changed {
		was, _ := grid.Spell(old, f.Type, widest)
		text = draw.Cut(was, widest/6) + style.Changed.Render(" → ") + text
	}
	return style.Muted.Render(draw.Data(f.Name, widest)+": ") + text
}

func (s *Screen) position() string {
	if s.rows == nil || s.grid.Len() == 0 {
		return ""
	}
	total, _ := s.store.count(s.rows.relation)
	return "row " + draw.Count(s.grid.Row()+1) + " of " + total.String()
}

// Click implements ui.Clicker.
func (s *Screen) Click(x, y int) {
	p := &s.picture
	switch {
	case s.node() == nil:
	case y < s.panes.rowsTop && s.inOutline():
		if s.inRows = false; y >= 2 && y < s.panes.rowsTop-1 {
			s.goToBox(p.outlineTop + y - 2)
		}
	case y < s.panes.rowsTop:
		s.inRows = false
		if i, ok := p.diagram.NodeAt(x-2, y-1); ok {
			s.goToBox(i)
		}
	case s.Tracing():
		s.trace.pane.Click(x, y-s.panes.rowsTop)
		s.inRows = true
	case y >= s.panes.gridTop && s.panes.gridTop > 0:
		s.grid.Click(x-1, y-s.panes.gridTop)
		s.inRows = true
	case y == s.panes.rowsTop+1:
		for _, b := range s.panes.buttons {
			if b.from <= x-2 && x-2 < b.to {
				s.goTo(b.at)
			}
		}
	}
}
