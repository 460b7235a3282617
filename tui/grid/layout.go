package grid

import (
	"slices"

	"tarn/tui/draw"
)

const (
	narrowestColumn = 3
	// usualColumn is the widest that a column grows by itself while others need the room.
	usualColumn  = 32
	widestColumn = 400
	// padding is a space on each side of a cell, and the rule after it.
	padding = 3
)

// placed is a column as last drawn.
type placed struct {
	at       int // in order
	x, width int
	pinned   bool
}

func (l *look) shown() int {
	if l.fixed > 0 {
		return l.fixed
	}
	return min(l.width, usualColumn)
}

// measure returns the width of a column. It grows to fit the rows in view and
// never shrinks, so that scrolling back does not make it jump.
func (g *Grid) measure(at int, from, to int64) int {
	column := g.order[at]
	l := g.look(column)
	l.width = max(l.width, narrowestColumn, draw.Width(g.heading(column)), len(g.keyNote(column)+g.fields[column].Type.Kind.String()))
	for row := from; row < to && l.width < widestColumn; row++ {
		if cell, ok := g.cells.at(row, column); ok && len(cell.Text) > l.width {
			l.width = min(max(l.width, draw.Width(draw.Data(cell.Text, widestColumn))), widestColumn)
		}
	}
	return l.shown()
}

// place chooses the columns in view: the pinned ones, then a run that holds the cursor.
func (g *Grid) place(x, width int, from, to int64) {
	g.placed = nil
	start, first := x, 0
	size := func(at int) int { return g.measure(at, from, to) + padding }
	// Pinned columns that would crowd out the rest scroll like any other.
	for ; first < len(g.order) && g.look(g.order[first]).pinned && x+size(first)-start <= (width-start)*3/5; first++ {
		g.placed = append(g.placed, placed{at: first, x: x, width: size(first) - padding, pinned: true})
		x += size(first)
	}
	// reach returns the leftmost column from which last is still wholly in view.
	reach := func(last int) int {
		left := last
		for used := size(last); left > first && x+used+size(left-1) <= width+1; left-- {
			used += size(left - 1)
		}
		return left
	}
	if g.left = max(min(g.left, len(g.order)-1), first); g.at >= first {
		g.left = max(min(g.left, g.at), reach(g.at))
	}
	if last := len(g.order) - 1; last >= first && last-g.left < width/padding {
		g.left = min(g.left, reach(last))
	}
	for at := g.left; at < len(g.order) && width-x-2 >= narrowestColumn; at++ {
		if at > max(g.left, g.at) && g.fields[g.order[at]].Type.Numeric() && size(at)-padding > width-x-2 {
			break // the start of a number would read as a smaller one
		}
		g.placed = append(g.placed, placed{at: at, x: x, width: min(size(at)-padding, width-x-2)})
		x += size(at)
	}
	if g.Tail == nil {
		g.share(width + 1 - x)
	}
}

// share gives spare cells to the columns that were held to their usual width.
func (g *Grid) share(spare int) {
	shift := 0
	for i := range g.placed {
		p := &g.placed[i]
		p.x += shift
		if l := g.look(g.order[p.at]); l.fixed == 0 && spare > shift {
			extra := min(spare-shift, l.width-p.width)
			p.width, shift = p.width+extra, shift+extra
		}
	}
}

// wanted returns the columns in view and a few on either side, which are read ahead.
func (g *Grid) wanted() []int {
	const ahead = 3
	var columns []int
	for _, p := range g.placed {
		columns = append(columns, g.order[p.at])
	}
	if n := len(g.placed); n > 0 {
		for _, c := range g.order[max(g.left-ahead, 0):min(g.placed[n-1].at+1+ahead, len(g.order))] {
			if !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
	}
	return columns
}

// Click implements ui.Clicker. A click on the cursor's cell presses Enter.
func (g *Grid) Click(x, y int) {
	row, at := g.Row(), g.at
	for _, p := range g.placed {
		if x >= p.x {
			g.at = p.at
		}
	}
	if clicked := g.cursor.Top + int64(y-headerLines); y >= headerLines && clicked < g.Len() {
		if g.cursor.MoveTo(clicked); clicked == row && g.at == at && !g.Blurred {
			g.sh.Press("enter")
		}
	}
}
