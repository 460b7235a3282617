package trace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
)

// Link is a field that feeds another. A lineage lists links depth first, starting with the field that was asked about.
type Link struct {
	// Depth is 0 for that field, 1 for those that feed it, and so on.
	Depth     int    `json:"depth"`
	Transform string `json:"transform"`
	// Node is the one that gives the field its name or its value. Nodes that only pass it on are left out.
	Node  string `json:"node"`
	Field string `json:"field"`
	// Formula is how it is worked out, if it is not a copy of the links under it.
	Formula string `json:"formula,omitempty"`
	// Stored names the object or file that it is read from.
	Stored string `json:"stored,omitempty"`
	// Opaque marks a field of a sql node: what feeds it is not known.
	Opaque bool `json:"opaque,omitempty"`
	// Repeat marks a field whose own links are listed earlier.
	Repeat bool `json:"repeat,omitempty"`
}

// String says in a line what the field is.
func (l Link) String() string {
	text := l.Field
	switch {
	case l.Stored != "":
		text += ", read from " + l.Stored
	case l.Opaque:
		text += ", from a query, whose inputs cannot be told apart"
	case l.Formula != "":
		text += " = " + l.Formula
	}
	if l.Repeat {
		text += " (as above)"
	}
	return text
}

// Lineage returns the formulas and source fields that feed a field. Without a
// node, it is the field of that name in every output that writes one.
func Lineage(p *plan.Plan, at plan.Place, field string) ([]Link, error) {
	var nodes []*plan.Node
	for _, out := range p.Outputs {
		nodes = append(nodes, out.Node)
	}
	if at.Node != "" {
		n, err := p.Node(at.Node)
		if err = cmp.Or(err, readiness(p, n)); err != nil {
			return nil, err
		}
		nodes = []*plan.Node{n}
	}
	w := walker{transform: p.Transform.Name, owners: ownersOf(p)}
	var known []string
	for _, n := range nodes {
		if !n.Sound {
			continue
		}
		r := relationAt(n, at.Step)
		if known = append(known, r.Fields.Names()...); r.Fields.Index(field) >= 0 {
			w.seen = map[plan.Ref]bool{}
			w.walk(plan.Ref{Relation: r, Field: r.Fields[r.Fields.Index(field)].Name}, n, 0)
		}
	}
	switch {
	case len(w.links) > 0:
		return w.links, nil
	case at.Node != "":
		return nil, fmt.Errorf("node %s: %w", nodes[0].Name, lake.Unknown("field", field, known))
	}
	return nil, cmp.Or(p.Problems.Err(), fmt.Errorf("no output writes it: %w", lake.Unknown("field", field, known)))
}

// Writers returns the lineage of an object's field in every output that writes it.
func Writers(ctx context.Context, e *engine.Engine, object lake.Name, field string) (links []Link, err error) {
	all, err := e.Standings()
	for _, writer := range all.Writers(object) {
		p, err := e.Check(ctx, writer.Transform, nil)
		if err != nil {
			return nil, err
		}
		if err := p.Problems.Err(); err != nil { // which may hide the very output
			return nil, err
		}
		for _, out := range p.Outputs {
			if out.Name.Same(object) && lake.HasName(out.Mapped, field) {
				more, err := Lineage(p, plan.Place{Node: out.Node.Name}, field)
				if links = append(links, more...); err != nil {
					return nil, err
				}
			}
		}
	}
	if links == nil {
		return nil, cmp.Or(err, fmt.Errorf("no transform writes %s of %s", field, object))
	}
	return links, nil
}

type walker struct {
	transform string
	owners    map[*plan.Relation]*plan.Node
	seen      map[plan.Ref]bool
	links     []Link
}

func (w *walker) walk(ref plan.Ref, n *plan.Node, depth int) {
	origin := ref.Origin()
	passedOn := func() bool {
		return origin.Formula == "" && len(origin.From) == 1 && origin.From[0].Field == ref.Field
	}
	for n = cmp.Or(w.owners[ref.Relation], n); passedOn() && (depth > 0 || n.Output == nil); n = cmp.Or(w.owners[ref.Relation], n) {
		ref = origin.From[0]
		origin = ref.Origin()
	}
	repeat := w.seen[ref] && len(origin.From) > 0
	w.links = append(w.links, Link{Depth: depth, Transform: w.transform, Node: n.Name, Field: ref.Field, Formula: oneLine(origin.Formula), Stored: origin.Stored, Opaque: origin.Opaque, Repeat: repeat})
	if w.seen[ref] = true; repeat {
		return
	}
	for i, from := range origin.From {
		if !slices.Contains(origin.From[:i], from) {
			w.walk(from, n, depth+1)
		}
	}
}

// Branches returns, for each link, the lines that draw it in a tree.
func Branches(links []Link) []string {
	branches := make([]string, len(links))
	// open[d] is true while a later link at depth d has the same parent.
	open := make([]bool, len(links)+1)
	for i, link := range slices.Backward(links) {
		for d := 1; d <= link.Depth; d++ {
			branches[i] += map[[2]bool]string{{false, false}: "  ", {false, true}: "│ ", {true, false}: "└ ", {true, true}: "├ "}[[2]bool{d == link.Depth, open[d]}]
		}
		open[link.Depth] = true
		clear(open[link.Depth+1:])
	}
	return branches
}
