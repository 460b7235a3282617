// Package diagram draws a graph as boxes and connectors that flow from left to right.
//
// A node and the run of nodes that each take it as their main input share one
// straight row. An edge that skips columns gets a lane of its own, so no
// connector passes behind a box.
package diagram

import (
	"image"
	"slices"
)

// BoxHeight is the lines that a box takes.
const BoxHeight = 3

// Node is one box. Nodes are given so that each follows its inputs.
type Node struct {
	// Inputs are the positions of the nodes that it reads, the main one first.
	Inputs []int
	Width  int
}

// vertex is a node, or one column of the lane of an edge that skips it.
type vertex struct {
	node        int // -1 for a lane
	column, row int
	// All of these lie in the next column to the left or right.
	inputs, outputs []*vertex
	before, after   *vertex // its neighbours in a straight run
}

// Diagram is a graph that has been laid out, and the part of it that is in view.
type Diagram struct {
	vertices []*vertex // the nodes in their order, then the lanes
	boxes    map[image.Point]int
	columns  []column
	tops     []int // the first line of each row, and the line after the last
	paths    map[hop][]image.Point
	wires    map[image.Point]wire

	left, top int             // the first column and line in view
	window    image.Rectangle // the cells last drawn
}

// column starts with the gap through which its connectors arrive.
type column struct{ x, gap, width int }

func (c column) end() int { return c.x + c.gap + c.width }

// New lays nodes out.
func New(nodes []Node) *Diagram {
	d := &Diagram{boxes: map[image.Point]int{}, paths: map[hop][]image.Point{}, wires: map[image.Point]wire{}}
	d.connect(nodes, columnsOf(nodes))
	d.straighten()
	rows := d.stack()
	heights := slices.Repeat([]int{1}, rows)
	for i, n := range nodes {
		v := d.vertices[i]
		for len(d.columns) <= v.column {
			d.columns = append(d.columns, column{})
		}
		d.columns[v.column].width = max(d.columns[v.column].width, n.Width)
		d.boxes[image.Pt(v.column, v.row)], heights[v.row] = i, BoxHeight
	}
	d.tops = []int{0}
	for row, height := range heights {
		d.tops = append(d.tops, d.tops[row]+height)
	}
	d.route()
	return d
}

// columnsOf puts each node as early as it can go, and then moves it up to its first reader.
func columnsOf(nodes []Node) []int {
	columns, latest := make([]int, len(nodes)), map[int]int{}
	for i, n := range nodes {
		for _, input := range n.Inputs {
			columns[i] = max(columns[i], columns[input]+1)
		}
	}
	for i, n := range slices.Backward(nodes) {
		if column, read := latest[i]; read {
			columns[i] = column
		}
		for _, input := range n.Inputs {
			if column, read := latest[input]; !read || columns[i]-1 < column {
				latest[input] = columns[i] - 1
			}
		}
	}
	return columns
}

func (d *Diagram) connect(nodes []Node, columns []int) {
	link := func(from, to *vertex) { from.outputs, to.inputs = append(from.outputs, to), append(to.inputs, from) }
	reach := make([][]*vertex, len(nodes)) // each node, then its lane
	for i := range nodes {
		d.vertices = append(d.vertices, &vertex{node: i, column: columns[i], row: -1})
		reach[i] = []*vertex{d.vertices[i]}
	}
	for i, n := range nodes {
		for _, input := range n.Inputs {
			skipped := columns[i] - columns[input] - 1
			for len(reach[input]) <= skipped {
				last := reach[input][len(reach[input])-1]
				lane := &vertex{node: -1, column: last.column + 1, row: -1}
				link(last, lane)
				reach[input], d.vertices = append(reach[input], lane), append(d.vertices, lane)
			}
			link(reach[input][skipped], d.vertices[i])
		}
	}
}

// straighten chooses what follows each vertex in its row. A box prefers a box, and a lane itself.
func (d *Diagram) straighten() {
	for _, v := range d.vertices {
		if last := len(v.inputs) - 1; last > 0 && crowded(v.inputs[0], v.inputs[last]) {
			v.inputs[0], v.inputs[last] = v.inputs[last], v.inputs[0]
		}
	}
	for _, v := range d.vertices {
		alike := func(other *vertex) bool { return (other.node < 0) == (v.node < 0) }
		for _, next := range v.outputs {
			if next.inputs[0] == v && (v.after == nil || !alike(v.after) && alike(next)) {
				v.after = next
			}
		}
		if v.after != nil {
			v.after.before = v
		}
	}
}

// crowded reports whether a branch, laid beside a main line, would cross another that joins the line
// earlier. The line then steps down to the branch instead, so a chain of joins becomes a staircase.
func crowded(main, branch *vertex) bool {
	for len(branch.outputs) == 1 && branch.node >= 0 && len(branch.inputs) > 0 && len(main.inputs) > 0 {
		if len(main.inputs) > 1 {
			return true
		}
		main, branch = main.inputs[0], branch.inputs[0]
	}
	return false
}

// stack gives each straight run the first free row under the run that it joins, and returns the number of rows.
func (d *Diagram) stack() (rows int) {
	taken := map[image.Point]bool{}
	var place func(v *vertex, row int)
	place = func(v *vertex, row int) {
		if v.row >= 0 {
			return
		}
		run := v.run()
		// A branch also takes the place to its left, so that nothing seems to lead straight into it.
		from, to := run[0].column-min(len(run[0].inputs), 1), run[len(run)-1].column
		for column := from; column <= to; column++ {
			if taken[image.Pt(column, row)] {
				row, column = row+1, from-1
			}
		}
		for column := from; column <= to; column++ {
			taken[image.Pt(column, row)] = true
		}
		for _, v := range run {
			v.row, rows = row, max(rows, row+1)
		}
		// In these orders the nearest neighbours come first, which spares crossings.
		for _, v := range run {
			for _, input := range v.inputs {
				place(input, row+1)
			}
		}
		for _, v := range slices.Backward(run) {
			for _, output := range v.outputs {
				place(output, row+1)
			}
		}
	}
	for _, v := range d.vertices {
		place(v, rows)
	}
	return rows
}

// run returns the straight run that v is in.
func (v *vertex) run() (run []*vertex) {
	for v.before != nil {
		v = v.before
	}
	for ; v != nil; v = v.after {
		run = append(run, v)
	}
	return run
}

// Height returns the lines that the whole diagram takes.
func (d *Diagram) Height() int { return d.tops[len(d.tops)-1] }

// Above returns the nearest node in a higher row than a node's, or the node itself.
func (d *Diagram) Above(node int) int { return d.nearest(node, -1) }

// Below returns the nearest node in a lower row than a node's, or the node itself.
func (d *Diagram) Below(node int) int { return d.nearest(node, 1) }

func (d *Diagram) nearest(node, direction int) int {
	from, best, least := d.vertices[node], node, 0
	for _, v := range d.vertices {
		down, across := (v.row-from.row)*direction, v.column-from.column
		if distance := down + 2*max(across, -across); v.node >= 0 && down > 0 && (best == node || distance < least) {
			best, least = v.node, distance
		}
	}
	return best
}
