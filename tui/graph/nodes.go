package graph

import (
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"

	"tarn/engine/plan"
	"tarn/tui/diagram"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
)

// trouble returns the sign and the style of the worst problem in a node or in those that it hides.
func (s *Screen) trouble(n *plan.Node) (sign string, look lipgloss.Style) {
	look = style.Plain
	for _, member := range append(slices.Clone(s.picture.hides[n]), n) {
		if member.Problems.Err() != nil {
			return "✗", style.Failure
		} else if len(member.Problems) > 0 || s.store.alarming(member) {
			sign, look = "!", style.Warning
		}
	}
	return sign, look
}

// countOf returns a node's rows as its box shows them: a number, > and a number, or nothing yet.
func (s *Screen) countOf(n *plan.Node) string {
	if s.Tracing() {
		mark, _ := s.traceMark(n)
		return mark
	}
	if c, known := s.store.count(n.Result); known && n.Sound {
		return c.String()
	} else if s.store.counting.Running() && n.Sound {
		return "…"
	}
	return ""
}

func kindLook(n *plan.Node) lipgloss.Style {
	switch n.Kind {
	case "source":
		return style.Number
	case "output":
		return style.Success
	}
	return style.Nested
}

// box draws a node. The selected one has a heavy edge, so that it shows without colour.
func (s *Screen) box(i, width int) [diagram.BoxHeight]string {
	n := s.picture.shown[i]
	sign, alarm := s.trouble(n)
	frame, edge, name := lipgloss.RoundedBorder(), style.Muted, style.Plain
	switch {
	case i == s.picture.selected:
		frame, edge, name = lipgloss.ThickBorder(), style.Accent, style.Accent
	case sign != "":
		edge = alarm
	case !n.Sound:
		name = style.Muted
	}
	title, note := " "+kindLook(n).Render(kindOf(n))+" ", ""
	if hidden := len(s.picture.hides[n]); hidden > 0 {
		title += style.Strong.Render(fmt.Sprintf("+%d ", hidden))
	}
	if sign != "" {
		title += alarm.Render(sign) + " "
	}
	switch rows := s.countOf(n); {
	case s.Tracing():
		_, look := s.traceMark(n)
		if i != s.picture.selected {
			edge, name = look.Bold(false), look
		}
		if rows != "" {
			note = " " + look.Render(rows) + " "
		}
	case rows == "":
	case rows == "1":
		note = " 1" + style.Muted.Render(" row ")
	case rows == "…" || len(rows) > width-10:
		note = " " + rows + " "
	default:
		note = " " + rows + style.Muted.Render(" rows ")
	}
	inner, side := width-2, edge.Render(frame.Left)
	title, note = draw.Cut(title, inner), draw.Cut(note, inner)
	return [...]string{
		edge.Render(frame.TopLeft) + title + edge.Render(draw.Repeat(frame.Top, inner-draw.Width(title))+frame.TopRight),
		side + " " + name.Render(draw.Fit(draw.Data(n.Name, inner), inner-2)) + " " + side,
		edge.Render(frame.BottomLeft+draw.Repeat(frame.Bottom, inner-draw.Width(note))) + note + edge.Render(frame.BottomRight),
	}
}

// outline draws the nodes as a list. Only those in view are listed, since their counts keep changing.
func (s *Screen) outline(width, height int) string {
	p := &s.picture
	muted := list.Muted[*plan.Node]
	p.outline.Columns = []list.Column[*plan.Node]{
		{Title: "Node", Text: func(n *plan.Node) string {
			if hidden := len(p.hides[n]); hidden > 0 {
				return fmt.Sprintf("%s +%d", n.Name, hidden)
			}
			return n.Name
		}},
		{Text: func(n *plan.Node) string { sign, _ := s.trouble(n); return sign }, Style: func(n *plan.Node) lipgloss.Style { _, look := s.trouble(n); return look }},
		{Title: "Kind", Text: kindOf, Style: kindLook},
		{Title: "Rows", Right: true, Text: s.countOf},
		{Title: "From", Text: inputsOf, Style: muted},
		{Title: "Does", Text: func(n *plan.Node) string { return n.Summary }, Style: muted},
	}
	room := max(height-1, 1)
	p.outlineTop = draw.Scroll(p.outlineTop, p.selected, room, len(p.shown))
	p.outline.SetItems(p.shown[p.outlineTop:min(p.outlineTop+room, len(p.shown))])
	p.outline.Select(func(n *plan.Node) bool { return n == s.node() })
	return p.outline.View(width, height)
}
