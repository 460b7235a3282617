package data360

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// entry is one node of a definition.
type entry struct {
	id, action string
	// node is a copy, and p its parameters, from which a translation takes what it reads.
	node, p *tree.Value
	sources []string
	readers []*entry

	rows    *draft.Rows
	started bool
	// obstacle is why the node cannot run here, once that is found.
	obstacle string
}

type importer struct {
	*draft.Draft
	definition *tree.Value
	entries    map[string]*entry
	boxes      map[string]string
	// named are the boxes whose label a node has taken.
	named map[string]bool
}

func newImporter(d *draft.Draft, definition *tree.Value) *importer {
	return &importer{Draft: d, definition: definition, entries: map[string]*entry{}, boxes: boxesOf(definition), named: map[string]bool{}}
}

// Import translates a definition, which it leaves as it is. header has its label and description.
func Import(definition, header *tree.Value) (*draft.Draft, error) {
	return draft.Build(func(d *draft.Draft) {
		im := newImporter(d, definition)
		d.Header = header.Copy()
		var all []*entry
		for id, node := range definition.Get("nodes").Entries {
			all = append(all, im.enter(id, node))
		}
		if len(all) == 0 {
			im.Fail("the definition has no nodes")
		}
		for _, e := range all {
			for _, id := range e.sources {
				if source := im.entries[id]; source != nil {
					source.readers = append(source.readers, e)
				}
			}
		}
		slices.SortStableFunc(all, func(a, b *entry) int { return cmp.Compare(min(len(a.readers), 1), min(len(b.readers), 1)) })
		for _, e := range all {
			im.visit(e.id)
		}
		if frequency := definition.Get("schedule", "frequency").String(); frequency != "" && draft.Choose(frequency, "None") == "" {
			d.Assume("the definition's schedule is left to the org; give the transform a schedule for tarn watch to run it")
		}
		for _, n := range d.Nodes {
			if steps := n.Settings.Get("steps"); steps != nil && steps.Len() == 0 { // it may only have changed labels
				steps.Add(tree.Object().Set("discard", tree.List()))
			}
		}
		d.At = ""
		d.Idle(im.idle()...)
		d.Sort()
	})
}

// idle returns the keys of the nodes that run, and of their parameters, that no translation reads.
func (im *importer) idle() (parts []*tree.Value) {
	for id, node := range im.definition.Get("nodes").Entries {
		if rows := im.entries[id].rows; rows != nil && rows.Node.Kind != "vendor" {
			node, p := node.Copy(), node.Get("parameters").Copy()
			node.Take("action", "sources", "parameters", "schema")
			p.Take(parameterKeys...)
			parts = append(parts, node, p)
		}
	}
	return parts
}

func (im *importer) enter(id string, node *tree.Value) *entry {
	node = node.Copy()
	im.entries[id] = &entry{id: id, action: actionOf(node), node: node, p: node.Child("parameters"), sources: node.Get("sources").Strings()}
	return im.entries[id]
}

// visit translates the node of that id, after those that it reads.
func (im *importer) visit(id string) *draft.Rows {
	e := im.entries[id]
	switch {
	case e == nil:
		im.Fail("it reads %q, which is not a node of the definition", id)
	case e.rows != nil:
		return e.rows
	case e.started:
		im.Fail("it reads %s, which makes a cycle", id)
	default:
		defer func(at string) { im.At = at }(im.At)
		im.At, e.started = id, true
		if e.rows = im.translate(e); e.rows != nil {
			return e.rows
		}
		e.rows = &draft.Rows{Node: &draft.Node{}}
		return e.rows
	}
	return &draft.Rows{Node: &draft.Node{}}
}

// sourceCounts gives the actions that do not read exactly one node.
var sourceCounts = map[string]int{"load": 0, "join": 2, "update": 2, "appendV2": 2}

func (im *importer) translate(e *entry) *draft.Rows {
	im.Unit = nil
	unit, sources := &draft.Unit{ID: e.id}, e.sources
	if len(sources) == 1 && im.onlyLeads(im.entries[sources[0]]) {
		unit.Parts, sources = []draft.Part{{ID: sources[0]}, {ID: e.id}}, im.entries[sources[0]].sources
	} else if im.onlyLeads(e) {
		return nil
	}
	var inputs []*draft.Rows
	for _, id := range sources {
		inputs = append(inputs, im.visit(id))
	}
	count, listed := sourceCounts[e.action]
	if !listed {
		count = 1
	}
	if e.node.Get("action").String() == "" {
		im.Fail(`"action" is missing`)
	} else if e.action != "" && len(inputs) != count && (e.action != "appendV2" || len(inputs) < count) {
		im.Fail("a %s node reads %d of the others, but its sources name %d", e.action, count, len(inputs))
	}
	if im.Err() != nil {
		return nil
	}
	if im.Unit = unit; slices.Contains(stepActions, e.action) {
		return im.group(e, inputs[0])
	}
	n := im.newNode(e)
	im.At = n.Name
	rows := im.node(e, n, inputs)
	if e.obstacle != "" {
		return im.vendor(e, n, nil, inputs)
	} else if n.Kind == "vendor" {
		return rows
	}
	after := &stepper{importer: im, entry: e, rows: rows.Copy()}
	if after.schema(e.node.Get("schema")); e.obstacle != "" {
		im.Fail("%s", e.obstacle)
	}
	return after.helper(n.Name+" fields", rows)
}

// onlyLeads reports whether a node is the empty one that the builder puts before every aggregate.
func (im *importer) onlyLeads(e *entry) bool {
	return e != nil && e.action == "extractGrains" && e.p.Get("grainExtractions").Len() == 0 && e.node.Get("schema").Len() == 0 &&
		len(e.sources) == 1 && len(e.readers) == 1 && e.readers[0].action == "aggregate"
}

// newNode returns a node under the name that the canvas shows.
func (im *importer) newNode(e *entry) *draft.Node {
	box := cmp.Or(im.boxes[e.id], e.id)
	drawn := im.definition.Get("ui", "nodes", box)
	label, description := drawn.Get("label").String(), drawn.Get("description").String()
	if im.named[box] {
		label, description = cmp.Or(drawn.Get("graph", e.id, "label").String(), label), ""
	}
	im.named[box] = true
	name := cmp.Or(strings.Join(strings.Fields(label), " "), e.id)
	if lake.ValidFieldName(name) != nil {
		name = "Node"
	}
	n := &draft.Node{Name: im.Unique(name, " "), Description: description}
	if n.Name != label {
		n.Label = label
	}
	return n
}

// node translates an action that is no step. It adds nothing if it finds an obstacle.
func (im *importer) node(e *entry, n *draft.Node, in []*draft.Rows) *draft.Rows {
	switch e.action {
	case "load":
		return im.load(e, n)
	case "filter", "sqlFilter":
		return im.filter(e, n, e.p, in[0])
	case "join":
		return im.join(e, n, in[0], in[1])
	case "appendV2":
		return im.stack(e, n, in)
	case "aggregate":
		return im.aggregate(e, n, in[0])
	case "computeRelative":
		return im.window(e, n, in[0])
	case "flatten":
		return im.flatten(e, n, in[0])
	case "update":
		return im.update(e, n, in[0], in[1])
	case "outputD360", "save", "export", "outputExternal":
		return im.output(e, n, in[0])
	}
	e.block("the %s node", e.node.Get("action").String())
	return nil
}

// block records the first reason why a node cannot run here.
func (e *entry) block(format string, args ...any) {
	e.obstacle = cmp.Or(e.obstacle, fmt.Sprintf(format, args...))
}

// vendor marks a node that cannot run here. adds are the fields that it gives, if they are known.
func (im *importer) vendor(e *entry, n *draft.Node, adds []draft.Column, inputs []*draft.Rows) *draft.Rows {
	if name := e.p.Get("targetField", "name").String(); name != "" {
		adds = append(adds, draft.Column{Name: name, Type: expr.Text.Type()})
	}
	rows := im.Vendor(n, e.obstacle, adds, true, inputs...)
	n.Settings.SetTrue("writes", len(e.readers) == 0 && (e.action == "outputD360" || strings.Contains(strings.ToLower(e.node.Get("action").String()), "output")))
	return rows
}

// group adds a node's steps to the formula node of its box, or starts one.
func (im *importer) group(e *entry, in *draft.Rows) *draft.Rows {
	source, box := im.entries[e.sources[0]], im.boxes[e.id]
	joins := box != "" && box == im.boxes[source.id] && len(source.readers) == 1 && in.Node.Kind == "formula" && slices.Contains(stepActions, source.action)
	n := in.Node
	if !joins {
		n = im.newNode(e)
	}
	im.At = n.Name
	s := &stepper{importer: im, entry: e, rows: in.Copy()}
	if s.translate(); e.obstacle != "" {
		if joins {
			n = im.newNode(e)
			im.At = n.Name
		}
		return im.vendor(e, n, s.adds, []*draft.Rows{in})
	}
	if !joins {
		im.Add(n, "formula", tree.Object().Set("steps", tree.List()), in)
	}
	n.Settings.Get("steps").Add(s.steps...)
	n.Unit.ID, n.Unit.Parts = e.id, append(n.Unit.Parts, draft.Part{ID: e.id, Steps: len(s.steps)})
	s.rows.Node = n
	return s.rows
}
