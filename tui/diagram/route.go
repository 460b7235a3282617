package diagram

import (
	"cmp"
	"image"
	"slices"
)

// hop is a connector between neighbouring columns.
type hop struct{ from, to *vertex }

// wire says which sides of a cell a connector touches.
type wire uint8

const (
	north wire = 1 << iota
	east
	south
	west
	arrow
)

func (w wire) glyph() rune {
	if w&arrow != 0 {
		return '►'
	}
	return []rune(" │─╰││╭├─╯─┴╮┤┬┼")[w]
}

// leg is a hop, with the lines on which it leaves and arrives.
type leg struct {
	hop
	leaves, arrives int
}

// bundle is legs that share a vertical track: those that leave one vertex, or that only go to one.
type bundle struct {
	legs        []leg
	top, bottom int
	branches    bool
	track       int
}

// route sizes the gaps between the columns, and draws the connectors in them.
func (d *Diagram) route() {
	leaving := make([][]*vertex, len(d.columns))
	for _, v := range d.vertices {
		leaving[v.column] = append(leaving[v.column], v)
	}
	for c := 1; c < len(d.columns); c++ {
		bundles := d.bundle(leaving[c-1])
		gap := &d.columns[c]
		gap.x, gap.gap = d.columns[c-1].end(), max(3, 2+2*assignTracks(bundles))
		for _, b := range bundles {
			d.solder(b, *gap)
		}
	}
	for _, v := range d.vertices {
		if c := d.columns[v.column]; v.node < 0 {
			for x := c.x + c.gap; x < c.end(); x++ {
				at, into := image.Pt(x, d.middle(v)), hop{v.inputs[0], v}
				d.wires[at], d.paths[into] = east|west, append(d.paths[into], at)
			}
		}
	}
}

func (d *Diagram) middle(v *vertex) int { return (d.tops[v.row] + d.tops[v.row+1]) / 2 }

// legs returns what leaves a vertex. The first input arrives at the middle of a box, and any other at a corner.
func (d *Diagram) legs(from *vertex) (legs []leg) {
	for _, to := range slices.Compact(slices.Clone(from.outputs)) {
		for i, input := range to.inputs {
			l := leg{hop{from, to}, d.middle(from), d.middle(to)}
			if i > 0 {
				l.arrives += cmp.Or(cmp.Compare(from.row, to.row), 1)
			}
			if input == from {
				legs = append(legs, l)
			}
		}
	}
	return legs
}

func (d *Diagram) bundle(vertices []*vertex) (bundles []*bundle) {
	joining := map[int]*bundle{} // by the line of arrival
	for _, v := range vertices {
		legs := d.legs(v)
		if len(legs) == 0 {
			continue
		}
		b := joining[legs[0].arrives]
		if b == nil || len(legs) > 1 {
			b = &bundle{top: legs[0].leaves, bottom: legs[0].leaves, branches: len(legs) > 1}
			if bundles = append(bundles, b); !b.branches {
				joining[legs[0].arrives] = b
			}
		}
		for _, l := range legs {
			b.legs, b.top, b.bottom = append(b.legs, l), min(b.top, l.leaves, l.arrives), max(b.bottom, l.leaves, l.arrives)
		}
	}
	return bundles
}

// assignTracks keeps bundles that overlap apart, and returns the number of
// tracks. Long branches go to the left and long joins to the right, where they cross least.
func assignTracks(bundles []*bundle) (tracks int) {
	rank := func(b *bundle) int {
		if b.branches {
			return b.top - b.bottom
		}
		return b.bottom - b.top
	}
	slices.SortStableFunc(bundles, func(a, b *bundle) int { return rank(a) - rank(b) })
	for i, b := range bundles {
		for _, other := range bundles[:i] {
			if other.top < other.bottom && other.top <= b.bottom && b.top <= other.bottom {
				b.track = max(b.track, other.track+1)
			}
		}
		if b.top < b.bottom {
			tracks = max(tracks, b.track+1)
		} else {
			b.track = 0
		}
	}
	return tracks
}

// solder draws a bundle. Where it only crosses another, the vertical line is left unbroken, so the two do not seem to meet.
func (d *Diagram) solder(b *bundle, c column) {
	own := map[image.Point]wire{}
	for _, l := range b.legs {
		at, turn := image.Pt(c.x, l.leaves), c.x+1+2*b.track
		own[at] |= west
		step := func(by image.Point, out, in wire) {
			d.paths[l.hop] = append(d.paths[l.hop], at)
			own[at] |= out
			at = at.Add(by)
			own[at] |= in
		}
		for at.X < c.x+c.gap-1 {
			switch {
			case at.X == turn && at.Y < l.arrives:
				step(image.Pt(0, 1), south, north)
			case at.X == turn && at.Y > l.arrives:
				step(image.Pt(0, -1), north, south)
			default:
				step(image.Pt(1, 0), east, west)
			}
		}
		if d.paths[l.hop] = append(d.paths[l.hop], at); l.to.node >= 0 {
			own[at] |= arrow
		}
	}
	for at, w := range own {
		switch other := d.wires[at]; {
		case w == north|south && other == east|west:
			d.wires[at] = w
		case w != east|west || other != north|south:
			d.wires[at] |= w
		}
	}
}

// touching returns the cells of the connectors into and out of a node.
func (d *Diagram) touching(node int) map[image.Point]bool {
	cells := map[image.Point]bool{}
	add := func(h hop) {
		for _, at := range d.paths[h] {
			cells[at] = true
		}
	}
	for _, from := range d.vertices[node].inputs {
		for add(hop{from, d.vertices[node]}); from.node < 0; from = from.inputs[0] {
			add(hop{from.inputs[0], from})
		}
	}
	for reached := []*vertex{d.vertices[node]}; len(reached) > 0; reached = reached[1:] {
		for _, to := range reached[0].outputs {
			if add(hop{reached[0], to}); to.node < 0 {
				reached = append(reached, to)
			}
		}
	}
	return cells
}
