package list

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/tui/draw"
	"tarn/tui/style"
)

const gap = 2 // cells between columns, and before the first

// View draws the list: the query if there is one, the titles if there are any, then the items.
func (p *Pane[T]) View(width, height int) string {
	var lines []string
	if p.finding {
		position := ""
		if p.Columns[0].Title == "" && len(p.outline()) >= height { // a list with titles has it in its box's corner
			position = " " + p.Position()
		}
		lines = append(lines, style.Accent.Render("/ ")+p.query.View(width-gap-len(position))+style.Muted.Render(position))
	}
	widths := p.fit(width - gap - 1) // a cell stays clear of the border
	if p.Columns[0].Title != "" && len(p.shown) > 0 {
		lines = append(lines, "  "+style.Muted.Render(p.row(widths, func(c int) string { return p.Columns[c].Title })))
	}
	p.clicks = slices.Repeat([]int{-1}, len(lines))
	if len(p.shown) == 0 && p.finding {
		return draw.Lines(append(lines, style.Muted.Render(draw.Cut("  "+cmp.Or(p.NoMatch, "Nothing matches"), width)))...)
	}
	room := max(height-len(lines), 1)
	p.cursor.Fit(int64(len(p.shown)), room)
	outline := p.outline()
	at := slices.Index(outline, int(p.cursor.At))
	if at > 0 && outline[at-1] < 0 {
		p.top = min(p.top, at-1) // keep the heading with its first item
	}
	p.top = draw.Scroll(p.top, at, room, len(outline))
	for n := p.top; n < min(p.top+room, len(outline)); n++ {
		p.clicks = append(p.clicks, outline[n])
		if i := outline[n]; i >= 0 {
			lines = append(lines, p.item(i, widths, width))
		} else {
			lines = append(lines, " "+style.Accent.Render(draw.Data(p.group(outline[n+1]), width)))
		}
	}
	return draw.Lines(lines...)
}

// Width returns the cells that would show every column in full.
func (p *Pane[T]) Width() (cells int) {
	for _, w := range p.widths {
		cells += gap + w
	}
	return cells
}

// Position returns "3 of 12", for the corner of a box.
func (p *Pane[T]) Position() string {
	if len(p.shown) == 0 {
		return ""
	}
	return fmt.Sprintf("%s of %s", draw.Count(p.cursor.At+1), draw.Count(p.cursor.Total))
}

func (p *Pane[T]) group(i int) string { return p.Group(p.entries[p.shown[i].entry].item) }

// outline returns the places in shown, with -1 where a heading goes.
func (p *Pane[T]) outline() []int {
	var outline []int
	for i := range p.shown {
		if p.Group != nil && p.Query() == "" && (i == 0 || p.group(i) != p.group(i-1)) {
			outline = append(outline, -1)
		}
		outline = append(outline, i)
	}
	return outline
}

// fit returns each column's width; 0 leaves a column out.
func (p *Pane[T]) fit(width int) []int {
	usual := [...]int{28, 16} // the least for the first column, and for the others
	widths := slices.Clone(p.widths)
	for len(widths) > 0 {
		over, widest, slack := -gap-width, 0, 0
		for c, w := range widths {
			if w > 0 {
				over += w + gap
			}
			if spare := w - cmp.Or(p.Columns[c].Least, usual[min(c, 1)]); spare > slack {
				widest, slack = c, spare
			}
		}
		switch {
		case over <= 0:
			return widths
		case slack > 0:
			widths[widest]--
		case len(widths) == 1:
			return []int{width}
		default:
			widths = slices.Clone(p.widths[:len(widths)-1])
		}
	}
	return widths
}

func (p *Pane[T]) row(widths []int, text func(c int) string) string {
	var cells []string
	for c, w := range widths {
		if w > 0 && p.Columns[c].Right {
			cells = append(cells, draw.FitRight(text(c), w))
		} else if w > 0 {
			cells = append(cells, draw.Fit(text(c), w))
		}
	}
	return strings.Join(cells, draw.Repeat(" ", gap))
}

func (p *Pane[T]) item(i int, widths []int, width int) string {
	m := p.shown[i]
	e := p.entries[m.entry]
	line := p.row(widths, func(c int) string {
		switch {
		case c == 0 && m.letters != nil:
			return highlight(e.cells[0], m.letters)
		case p.Columns[c].Style != nil:
			return p.Columns[c].Style(e.item).Render(e.cells[c])
		}
		return e.cells[c]
	})
	if int64(i) == p.cursor.At {
		return draw.Select(draw.Fit(style.Accent.Render("▌")+" "+line, width))
	}
	return "  " + line
}

func highlight(text string, letters []int) string {
	var b strings.Builder
	for at, r := range text {
		if slices.Contains(letters, at) {
			b.WriteString(style.Match.Render(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
