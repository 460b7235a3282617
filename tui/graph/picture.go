package graph

import (
	"cmp"
	"slices"
	"strings"

	"tarn/engine/plan"
	"tarn/tui/diagram"
	"tarn/tui/draw"
	"tarn/tui/list"
)

// mostBoxes bounds the drawing, whose lanes can grow with the square of it. Past it there is only the outline.
const mostBoxes = 500

// picture is the nodes that are not folded away, and how they are laid out.
type picture struct {
	plan *plan.Plan
	// folded names the nodes that stand for all that feeds only them.
	folded map[string]bool
	// gate is the nearest node through which all of a node's rows pass, if there is one.
	gate    map[*plan.Node]*plan.Node
	readers map[*plan.Node][]*plan.Node
	hides   map[*plan.Node][]*plan.Node

	shown      []*plan.Node
	selected   int
	diagram    *diagram.Diagram // nil if there are no nodes, or too many
	outline    list.Pane[*plan.Node]
	outlineTop int
}

func (p *picture) arrange(checked *plan.Plan) {
	p.plan = checked
	p.findGates()
	p.shown, p.hides = nil, map[*plan.Node][]*plan.Node{}
	position := map[*plan.Node]int{}
	var boxes []diagram.Node
	for _, n := range checked.Nodes {
		if into := p.standIn(n); into != n {
			p.hides[into] = append(p.hides[into], n)
			continue
		}
		box := diagram.Node{Width: boxWidth(n, len(p.hides[n]))}
		for _, member := range append(slices.Clone(p.hides[n]), n) {
			for _, input := range member.Inputs {
				if at, ok := position[input]; ok && (p.hides[n] == nil || !slices.Contains(box.Inputs, at)) {
					box.Inputs = append(box.Inputs, at)
				}
			}
		}
		position[n], p.shown, boxes = len(p.shown), append(p.shown, n), append(boxes, box)
	}
	p.selected = max(0, min(p.selected, len(p.shown)-1))
	if p.diagram = nil; len(boxes) > 0 && len(boxes) <= mostBoxes {
		p.diagram = diagram.New(boxes)
	}
}

// findGates finds each node's immediate post-dominator.
func (p *picture) findGates() {
	p.gate, p.readers = map[*plan.Node]*plan.Node{}, map[*plan.Node][]*plan.Node{}
	order := map[*plan.Node]int{}
	for i, n := range p.plan.Nodes {
		order[n] = i
		for _, input := range n.Inputs {
			p.readers[input] = append(p.readers[input], n)
		}
	}
	meet := func(a, b *plan.Node) *plan.Node {
		for a != b && a != nil && b != nil {
			if order[a] > order[b] {
				a, b = b, a
			}
			a = p.gate[a]
		}
		return a
	}
	for _, n := range slices.Backward(p.plan.Nodes) {
		for i, reader := range p.readers[n] {
			if i == 0 {
				p.gate[n] = reader
			}
			p.gate[n] = meet(p.gate[n], reader)
		}
	}
}

// standIn returns the outermost folded node that hides n, or n.
func (p *picture) standIn(n *plan.Node) *plan.Node {
	into := n
	for gate := p.gate[n]; gate != nil && len(p.folded) > 0; gate = p.gate[gate] {
		if p.folded[gate.Name] {
			into = gate
		}
	}
	return into
}

// show selects a node, unfolding whatever hides it.
func (p *picture) show(n *plan.Node) {
	if p.standIn(n) != n {
		for gate := p.gate[n]; gate != nil; gate = p.gate[gate] {
			delete(p.folded, gate.Name)
		}
		p.arrange(p.plan)
	}
	p.selected = slices.Index(p.shown, n)
}

func (p *picture) foldable(n *plan.Node) bool {
	return slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return p.gate[input] == n })
}

func (p *picture) toggle(n *plan.Node) {
	if p.folded[n.Name] {
		delete(p.folded, n.Name)
	} else {
		p.folded[n.Name] = true
	}
	p.arrange(p.plan)
}

// toggleAll unfolds everything, or else folds each branch into its last node:
// one that ends the graph, feeds several, or joins a branch that came first.
func (p *picture) toggleAll() {
	unfold := len(p.hides) > 0
	clear(p.folded)
	for _, n := range p.plan.Nodes {
		if readers := p.readers[n]; !unfold && p.foldable(n) && (len(readers) != 1 || readers[0].Inputs[0] != n) {
			p.folded[n.Name] = true
		}
	}
	p.arrange(p.plan)
}

// inputsOf names what a node reads.
func inputsOf(n *plan.Node) string {
	var names []string
	for _, input := range n.Inputs {
		names = append(names, input.Name)
	}
	return strings.Join(names, ", ")
}

func kindOf(n *plan.Node) string { return cmp.Or(n.Kind, "unknown") }

func boxWidth(n *plan.Node, hidden int) int {
	const narrowest, widest = 16, 26
	title := len(kindOf(n)) + 8
	if hidden > 0 {
		title += 5
	}
	return min(max(narrowest, title, draw.Width(draw.Data(n.Name, widest))+4), widest)
}
