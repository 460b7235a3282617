package diagram

import (
	"image"
	"sort"
	"strings"

	"tarn/tui/draw"
	"tarn/tui/style"
)

// View draws as much as fits round the selected node, whose connectors stand
// out. box draws one node, and is called only for those in view.
func (d *Diagram) View(selected, width, height int, box func(node, width int) [BoxHeight]string) string {
	d.scroll(d.vertices[selected], width, height)
	lit, boxes := d.touching(selected), map[int][BoxHeight]string{}
	var lines []string
	for y := d.window.Min.Y; y < min(d.window.Max.Y, d.Height()); y++ {
		var line strings.Builder
		row := d.rowAt(y)
		for c := d.left; c < len(d.columns) && d.columns[c].x < d.window.Max.X; c++ {
			column := d.columns[c]
			node, ok := d.boxes[image.Pt(c, row)]
			if !ok {
				line.WriteString(d.connectors(y, column.x, column.end(), lit))
				continue
			}
			if _, drawn := boxes[node]; !drawn {
				boxes[node] = box(node, column.width)
			}
			line.WriteString(d.connectors(y, column.x, column.x+column.gap, lit) + boxes[node][y-d.tops[row]])
		}
		lines = append(lines, draw.Clip(line.String(), width))
	}
	return draw.Lines(lines...)
}

// scroll moves as little as it can to show a vertex and, if there is room, the columns on either side of it.
func (d *Diagram) scroll(v *vertex, width, height int) {
	last := len(d.columns) - 1
	fits := func(from, to int) bool { return d.columns[to].end()-d.columns[from].x <= width }
	d.left = min(d.left, max(v.column-1, 0))
	for d.left < v.column-1 && !fits(d.left, min(v.column+1, last)) || d.left < v.column && !fits(d.left, v.column) {
		d.left++
	}
	for d.left > 0 && fits(d.left-1, last) {
		d.left--
	}
	top := d.tops[v.row]
	margin := max(0, min((height-BoxHeight)/2/BoxHeight, 1)*BoxHeight)
	d.top = draw.Scroll(d.top, top+min(BoxHeight, height)-1+margin, height, d.Height())
	d.top = min(d.top, max(top-margin, 0))
	x := d.columns[d.left].x
	d.window = image.Rect(x, d.top, x+width, d.top+height)
}

func (d *Diagram) rowAt(y int) int { return sort.SearchInts(d.tops, y+1) - 1 }

func (d *Diagram) connectors(y, from, to int, lit map[image.Point]bool) string {
	var line strings.Builder
	for x := from; x < to; {
		var run []rune
		bright := lit[image.Pt(x, y)]
		for ; x < to && lit[image.Pt(x, y)] == bright; x++ {
			run = append(run, d.wires[image.Pt(x, y)].glyph())
		}
		switch text := string(run); {
		case bright:
			line.WriteString(style.Accent.Render(text))
		case strings.TrimSpace(text) == "":
			line.WriteString(text)
		default:
			line.WriteString(style.Muted.Render(text))
		}
	}
	return line.String()
}

// NodeAt returns the node whose box was last drawn at a cell of the view.
func (d *Diagram) NodeAt(x, y int) (node int, ok bool) {
	at := d.window.Min.Add(image.Pt(x, y))
	for c, column := range d.columns {
		if at.In(d.window) && column.x+column.gap <= at.X && at.X < column.end() {
			node, ok = d.boxes[image.Pt(c, d.rowAt(at.Y))]
		}
	}
	return node, ok
}

// Beyond returns an arrow for each side of the last view past which there is more.
func (d *Diagram) Beyond() (arrows string) {
	for i, more := range []bool{d.left > 0, d.top > 0, d.window.Max.Y < d.Height(), d.window.Max.X < d.columns[len(d.columns)-1].end()} {
		if more {
			arrows += string([]rune("←↑↓→")[i])
		}
	}
	return arrows
}
