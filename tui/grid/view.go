package grid

import (
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
)

// headerLines are the names and the types.
const headerLines = 2

// View draws the grid, and starts reading whatever it lacks.
func (g *Grid) View(width, height int) string {
	if len(g.order) == 0 {
		return ""
	}
	g.inks = draw.Inks{}
	from, to := g.cursor.Fit(g.Len(), height-headerLines)
	gutter := max(len(strconv.FormatInt(to, 10)), 3) + 1
	g.place(gutter+1, width, from, to)
	g.cells.want(from, to, g.wanted())

	before := ""
	if g.left > 0 && (g.left > len(g.placed) || !g.placed[g.left-1].pinned) {
		before = "‹"
	}
	lines := []string{
		g.line(style.Accent.Render(draw.FitRight(before, gutter)), width, g.name),
		g.line(draw.Repeat(" ", gutter), width, g.typeName),
	}
	if n := len(g.placed); n > 0 && g.placed[n-1].at < len(g.order)-1 {
		lines[0] = draw.Fit(draw.Clip(lines[0], width-1), width-1) + style.Accent.Render("›")
	}
	for row := from; row < to; row++ {
		number := draw.FitRight(strconv.FormatInt(row+1, 10), gutter)
		cell := func(p placed) string { return g.cell(row, p) }
		current, look := row == g.Row() && !g.Blurred, &style.Muted
		if current {
			look = &style.Accent
		}
		line := g.line(g.inks.Render(look, number), width, cell)
		if room := width - g.end(); g.Tail != nil && room > 0 {
			line += draw.Cut(g.Tail(row, room), room)
		}
		if current {
			line = draw.Select(draw.Fit(line, width))
		}
		lines = append(lines, line)
	}
	if g.Len() == 0 {
		lines = append(lines, draw.Empty(g.Empty, "", width, height-headerLines))
	}
	return draw.Lines(lines...)
}

// line joins the cells of one line, each of which brings its own side spaces.
func (g *Grid) line(gutter string, width int, cell func(placed) string) string {
	var b strings.Builder
	b.WriteString(gutter + " ")
	rule := g.inks.Render(&style.Border, "│")
	for i, p := range g.placed {
		b.WriteString(cell(p))
		if p.x+p.width+2 >= width {
			break
		}
		if p.pinned && i+1 < len(g.placed) && !g.placed[i+1].pinned {
			b.WriteString(g.inks.Render(&style.Key, "┃"))
		} else {
			b.WriteString(rule)
		}
	}
	return b.String()
}

// end returns the cell after the last column's rule.
func (g *Grid) end() int {
	last := g.placed[len(g.placed)-1]
	return last.x + last.width + padding
}

func (g *Grid) mark(column int) Mark {
	if g.ColumnMark == nil {
		return Unmarked
	}
	return g.ColumnMark(column)
}

func (m Mark) style() *lipgloss.Style {
	return [...]*lipgloss.Style{&style.Plain, &style.Added, &style.Changed, &style.Dropped}[m]
}

// sign shows a mark without colour.
func (m Mark) sign() string { return [...]string{"", "+", "~", "−"}[m] }

func (g *Grid) heading(column int) string {
	name := g.mark(column).sign() + draw.Data(g.fields[column].Name, widestColumn)
	if g.Badge != nil && g.Badge(column) != "" {
		name += " " + g.Badge(column)
	}
	return name
}

func (g *Grid) align(text string, p placed) string {
	if g.fields[g.order[p.at]].Type.Numeric() {
		return draw.FitRight(text, p.width)
	}
	return draw.Fit(text, p.width)
}

func (g *Grid) name(p placed) string {
	column, look := g.order[p.at], &style.Strong
	if mark := g.mark(column); mark != Unmarked {
		look = mark.style()
	} else if p.at == g.at && !g.Blurred {
		look = &style.Accent
	}
	return " " + g.align(look.Render(g.heading(column)), p) + " "
}

func (g *Grid) keyNote(column int) string {
	if lake.HasName(g.Key, g.fields[column].Name) {
		return "key "
	}
	return ""
}

func (g *Grid) typeName(p placed) string {
	t, key := g.fields[g.order[p.at]].Type, g.keyNote(g.order[p.at])
	name := key + draw.Data(t.String(), p.width)
	if draw.Width(name) > p.width {
		name = key + t.Kind.String()
	}
	return draw.Under(style.Muted.Underline(true), " "+g.align(name, p)+" ")
}

func (g *Grid) cell(row int64, p placed) string {
	column := g.order[p.at]
	cell, ok := g.cells.at(row, column)
	text, look := spell(cell, g.fields[column].Type, p.width)
	if !ok {
		text = ""
	}
	lead, mark := " ", Unmarked
	if g.CellMark != nil {
		mark = g.CellMark(row, column)
	}
	switch whole := g.mark(column); {
	case mark != Unmarked:
		if lead, look = mark.sign(), mark.style(); mark == Changed {
			lead = "→" // before a number, ~ would read as a minus, or as "about"
		}
	case whole == Added || whole == Dropped:
		look = whole.style()
	case g.Highlight != "" && strings.Contains(strings.ToLower(text), strings.ToLower(g.Highlight)) && !cell.Null:
		look = &style.Match
	}
	if row == g.Row() && p.at == g.at && !g.Blurred {
		return style.Cursor.Render(lead + g.align(text, p) + " ")
	}
	if mark != Unmarked {
		lead = style.Warning.Render(lead)
	}
	return lead + g.align(g.inks.Render(look, draw.Cut(text, p.width)), p) + " "
}

// Spell returns how a cell is shown in about width cells: safe text, and its
// style. Null, empty text and spaces at either end are all made visible.
func Spell(cell lake.Cell, t lake.Type, width int) (string, lipgloss.Style) {
	text, look := spell(cell, t, width)
	return text, *look
}

func spell(cell lake.Cell, t lake.Type, width int) (string, *lipgloss.Style) {
	text := draw.Data(cell.Text, width)
	switch {
	case cell.Null:
		return "∅", &style.Muted
	case text == "":
		return `""`, &style.Muted
	case t.Numeric():
		return text, &style.Number
	case t.Temporal():
		return text, &style.Time
	case t.Nested() || t.Kind == lake.Bytes:
		return text, &style.Nested
	}
	rest := strings.TrimLeft(text, " ")
	core := strings.TrimRight(rest, " ")
	return strings.Repeat("·", len(text)-len(rest)) + core + strings.Repeat("·", len(rest)-len(core)), &style.Plain
}
