package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
)

// rowsPane draws the selected stop: its steps or views, what it does, and its rows or why there are none.
func (s *Screen) rowsPane(width, height int) string {
	n, inner := s.node(), width-4
	box := draw.Box{Title: draw.Data(n.Name, width), Focused: s.inRows}
	if s.at.step > 0 {
		box.Title += fmt.Sprintf(" · step %d of %d", s.at.step, len(n.Steps))
	}
	if s.rows == nil {
		return box.Around(draw.Indent(draw.Lines(s.obstacles(inner)...)), width, height)
	}
	s.fill()
	above := slices.Concat(s.strip(inner), s.explanation(inner, max(1, height/8)))
	const leastGrid = 3
	above = above[:max(0, min(len(above), height-2-leastGrid))]
	room := height - 2 - len(above)
	var body string
	if err := s.rows.failure(); errors.Is(err, context.Canceled) {
		body = draw.Empty("Cancelled", "Ctrl+L reads the rows again.", width-2, room)
	} else if err != nil {
		body = "\n" + draw.Indent(draw.Lines(draw.Styled(style.Failure.Bold(false), draw.WrapData("✗ "+err.Error(), inner))...))
	} else {
		s.panes.gridTop = s.panes.rowsTop + 1 + len(above)
		body, box.Note = s.gridView(width-2, room), s.summary(width)
	}
	for i := range above {
		above[i] = " " + above[i]
	}
	return box.Around(draw.Lines(append(above, body)...), width, height)
}

func (s *Screen) gridView(width, height int) string {
	r := s.rows
	if s.grid.Blurred, s.grid.Empty = !s.inRows, "No rows"; r.length < 0 {
		s.grid.Empty = "Reading…"
		defer r.Want(r.row, r.row+1, nil) // the grid is empty, so it asks for the top
	}
	return s.grid.View(width, height)
}

// summary counts the rows, and the columns that differ from the input's.
func (s *Screen) summary(width int) string {
	r := s.rows
	var parts []string
	marks := map[grid.Mark]int{}
	for c := range r.columns {
		marks[r.columnMark(c)]++
	}
	marks[grid.Dropped] = r.dropped
	for _, m := range []struct {
		mark grid.Mark
		form string
	}{{grid.Added, "+%d added"}, {grid.Changed, "~%d changed"}, {grid.Dropped, "−%d dropped"}} {
		if marks[m.mark] > 0 {
			parts = append(parts, fmt.Sprintf(m.form, marks[m.mark]))
		}
	}
	columns := lake.Counted(len(r.relation.Fields), "column")
	if parts != nil && width >= 70 {
		columns += " (" + strings.Join(parts, ", ") + ")"
	}
	total, known := s.store.count(r.relation)
	switch {
	case !known:
		return columns
	case total.exact:
		return "exactly " + total.inWords() + " · " + columns
	case s.store.counting.Running():
		return total.inWords() + ", counting… · " + columns
	}
	return total.inWords() + " · " + columns
}

// strip draws a node's steps or its views as buttons, as many as fit round the selected one.
func (s *Screen) strip(width int) []string {
	n, here := s.node(), s.at
	var stops []stop
	var labels []string
	for i, step := range n.Steps {
		stops, labels = append(stops, stop{node: n.Name, step: i + 1}), append(labels, fmt.Sprintf("%d %s", i+1, draw.Data(step.Summary, width)))
	}
	if len(n.Views) > 0 {
		stops, labels = []stop{{node: n.Name}}, []string{strings.TrimSpace("result " + s.countOf(n))}
	}
	for _, view := range n.Views {
		label := view.Name
		if rows, known := s.store.count(view.Rows); known && view.Warn && rows.rows > 0 {
			label = "! " + label + " " + rows.String()
		} else if known {
			label += " " + rows.String()
		}
		stops, labels = append(stops, stop{node: n.Name, view: view.Name}), append(labels, label)
	}
	if len(stops) < 2 {
		return nil
	}
	const narrowest, margins = 15, 3
	selected, each := slices.Index(stops, here), width
	used := func(from, to int) (cells int) {
		for _, label := range labels[from:to] {
			cells += min(draw.Width(label), each) + margins
		}
		return cells - 1
	}
	for each > narrowest && used(0, len(labels)) > width {
		each--
	}
	first, line := 0, ""
	for first < selected && used(first, min(selected+2, len(labels))) > width {
		first++
	}
	for i := first; i < len(labels); i++ {
		label := draw.Cut(labels[i], each)
		switch {
		case i == selected:
			label = style.Cursor.Render("[" + label + "]")
		case strings.HasPrefix(label, "!"):
			label = style.Warning.Render(" " + label + " ")
		default:
			label = style.Muted.Render(" " + label + " ")
		}
		s.panes.buttons = append(s.panes.buttons, button{draw.Width(line), draw.Width(line + label), stops[i]})
		line += label + " "
	}
	return []string{draw.Cut(strings.TrimSuffix(line, " "), width)}
}

// explanation says what the stop does in at most some lines, and then what is amiss there.
func (s *Screen) explanation(width, most int) []string {
	n, here := s.node(), s.at
	verb, text := kindOf(n), n.Summary
	if i := slices.Index(n.ViewNames(), here.view); i >= 0 {
		verb, text = "showing", n.Views[i].Meaning
	} else if here.step > 0 {
		verb, text = describe(n.Steps[here.step-1])
	} else if len(n.Inputs) > 1 && n.Kind != "append" {
		text = inputsOf(n) + ": " + text
	}
	lines := draw.Wrap(style.Nested.Render(verb)+" "+draw.Data(strings.ReplaceAll(strings.TrimSpace(text), "\n", " "), width*most), width)
	if len(lines) > most {
		lines = append(lines[:most-1], draw.Cut(lines[most-1]+" "+lines[most], width))
	}
	for _, warning := range n.Problems.Warnings() {
		lines = append(lines, style.Warning.Render(draw.Cut("! "+draw.Data(warning.Message, width), width)))
	}
	for _, view := range n.Views {
		if rows, _ := s.store.count(view.Rows); view.Warn && rows.rows > 0 && view.Name != here.view {
			lines = append(lines, style.Warning.Render(draw.Cut("! "+draw.Data(view.Meaning, width)+": "+rows.String(), width)))
		}
	}
	return lines
}

func describe(step plan.Step) (verb, text string) {
	verb, text, _ = strings.Cut(step.Summary, " ")
	if len(step.Formulas) == 0 || len(step.Formulas) != len(step.About) {
		return verb, text
	}
	var parts []string
	for i, f := range step.Formulas {
		parts = append(parts, step.About[i]+" = "+f.Text)
	}
	return verb, strings.Join(parts, ";  ")
}

// obstacles says why the selected node has no rows to show.
func (s *Screen) obstacles(width int) []string {
	n := s.node()
	var own, above catalog.Problems
	problems, _ := errors.AsType[catalog.Problems](s.Plan().Ready(n))
	for _, p := range problems {
		switch {
		case p.Node == "" && !slices.Contains(s.Plan().Problems, p): // a variable without a value
			return []string{draw.Empty("These rows depend on a variable", "Press V to give it a value.", width, 5)}
		case p.Node == n.Name || p.Node == "":
			own = append(own, p)
		default:
			above = append(above, p)
		}
	}
	lines := problemLines(own, width)
	if above != nil {
		lines = append(lines, style.Muted.Render("There are no rows here until this is mended further up:"))
	}
	return append(lines, problemLines(above, width)...)
}

func problemLines(problems catalog.Problems, width int) (lines []string) {
	for _, p := range problems {
		lines = append(lines, draw.Styled(style.Failure.Bold(false), draw.WrapData("✗ "+p.Message, width))...)
		if p.Formula != "" {
			line, caret := p.Excerpt()
			skip := max(0, len(caret)+8-width) // keeps the caret in view
			lines = append(lines, "  "+draw.Method.TruncateLeft(lake.Printable(line), skip, ""), "  "+style.Failure.Render(caret[skip:]))
		}
		place := p.File
		if p.Node != "" {
			place = "in " + p.Node + ", " + place
		}
		if p.Line > 0 {
			place += fmt.Sprintf(":%d", p.Line)
		}
		lines = append(lines, "  "+style.Muted.Render(lake.Printable(place)), "")
	}
	return lines
}
