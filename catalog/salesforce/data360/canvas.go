package data360

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/tree"
)

var (
	// idStems gives the start of the id that the builder makes for each action.
	idStems = map[string]string{
		"load": "LOAD_DATASET", "filter": "FILTER", "sqlFilter": "FILTER", "join": "JOIN", "appendV2": "APPEND", "update": "UPDATE", "save": "OUTPUT", "outputD360": "OUTPUT",
		"aggregate": "AGGREGATE", "extractGrains": "EXTRACT", "formula": "FORMULA", "computeRelative": "FORMULA", "schema": "EDIT_ATTRIBUTES", "split": "SPLIT", "flatten": "FLATTEN",
	}
	// ownBoxes are the types of box that are one node. Any other node is drawn inside a box.
	ownBoxes = []string{"LOAD_DATASET", "FILTER", "JOIN", "APPEND", "UPDATE", "OUTPUT"}
)

// The builder's grid.
const margin, pitch = 112, 140

// canvas draws the nodes of an export where they were, and new ones beside what they read.
type canvas struct {
	ex *exporter
	// was is the original's ui, and wasIn the box that each node was inside.
	was   *tree.Value
	wasIn map[string]string

	boxes, connectors *tree.Value
	boxOf             map[string]string
	owners            map[string]*draft.Node
	readers           map[*draft.Node]int
	taken             map[[2]int]bool
}

func newCanvas(ex *exporter) *canvas {
	c := &canvas{
		ex: ex, was: ex.original.Get("ui").Copy(), wasIn: boxesOf(ex.original), boxes: tree.Object(), connectors: tree.List(),
		boxOf: map[string]string{}, owners: map[string]*draft.Node{}, readers: map[*draft.Node]int{}, taken: map[[2]int]bool{},
	}
	for _, n := range ex.Nodes {
		for _, input := range n.Inputs {
			c.readers[input]++
		}
	}
	for _, box := range c.was.Get("nodes").Entries {
		c.taken[cell(box)] = true
	}
	return c
}

// cell returns the row and column of the grid that a box is nearest to.
func cell(box *tree.Value) (at [2]int) {
	for i, key := range []string{"top", "left"} {
		pixels, _ := strconv.ParseFloat(box.Get(key).String(), 64) // a box with no place is at the start
		at[i] = (int(pixels) - margin + pitch/2) / pitch
	}
	return at
}

// place draws one of the vendor's nodes for n.
func (c *canvas) place(n *draft.Node, id string, node *tree.Value) {
	sources, stem, was := node.Get("sources").Strings(), idStems[actionOf(node)], c.wasIn[id]
	alone := was == "" && (c.was.Get("nodes", id) != nil || slices.Contains(ownBoxes, stem))
	kind := "TRANSFORM"
	if actionOf(node) == "aggregate" || actionOf(node) == "extractGrains" && node.Get("parameters", "grainExtractions").Len() == 0 {
		kind = "AGGREGATE"
	}
	box := id
	switch {
	case alone:
		c.open(n, id, stem, sources)
	case len(sources) == 1 && c.continues(n, sources[0], was, kind):
		box = c.boxOf[sources[0]]
		c.boxes.Get(box, "connectors").Add(tree.Object("source", sources[0], "target", id))
	default:
		if box = was; was == "" || c.boxes.Get(was) != nil {
			box = c.ex.newID(kind)
		}
		c.open(n, box, kind, sources).Set("graph", tree.Object()).Set("connectors", tree.List())
	}
	if !alone {
		member := cmp.Or(c.was.Get("nodes", was, "graph", id), tree.Null()).Clone()
		if member.Len() == 0 && was == "" && stem == "FORMULA" {
			member = tree.Object().Set("parameters", tree.Object("type", "BASE_FORMULA_UI"))
		}
		if owner := c.owners[box]; owner != n && renamed(n) {
			member = member.Copy().SetText("label", cmp.Or(n.Label, n.Name))
		}
		c.boxes.Get(box, "graph").Set(id, member)
	}
	c.boxOf[id], c.owners[box] = box, n
}

// continues reports whether a node can go in the box of the one that it reads: both are for n, or were in it before and nothing now comes between.
func (c *canvas) continues(n *draft.Node, source, was, kind string) bool {
	box := c.boxOf[source]
	if c.boxes.Get(box, "graph") == nil {
		return false
	}
	return c.owners[box] == n && (box == was || c.boxes.Get(box, "type").String() == kind) || box == was && c.readers[c.owners[box]] == 1
}

func renamed(n *draft.Node) bool {
	return n.Was == nil || n.Name != n.Was.Name || n.Label != n.Was.Label
}

// open starts a box, and returns it.
func (c *canvas) open(n *draft.Node, id, kind string, sources []string) *tree.Value {
	box := c.was.Get("nodes", id).Copy()
	if box.Get("label") == nil || renamed(n) {
		box.SetText("label", cmp.Or(n.Label, n.Name))
	}
	if n.Was == nil || n.Description != n.Was.Description {
		box.Set("description", tree.Text(n.Description))
	}
	var at [2]int
	for i, source := range sources {
		from := cell(c.boxes.Get(c.boxOf[source]))
		if at[1] = max(at[1], from[1]+1); i == 0 {
			at[0] = from[0]
		}
		c.connectors.Add(tree.Object("source", c.boxOf[source], "target", id))
	}
	if box.Get("top") == nil {
		for c.taken[at] {
			at[0]++
		}
		c.taken[at] = true
		box.Fill(tree.Object("type", kind)).Set("top", tree.Int(margin+pitch*at[0])).Set("left", tree.Int(margin+pitch*at[1]))
	}
	c.boxes.Set(id, box)
	return box
}

// finish returns the ui, in the original's order as far as that goes.
func (c *canvas) finish() *tree.Value {
	ends := func(v *tree.Value) string {
		return strings.Join([]string{v.Get("source").String(), v.Get("target").String()}, "\n")
	}
	restore := func(list, was *tree.Value) {
		list.OrderLike(was, ends)
		for _, connector := range list.All() {
			if i := slices.IndexFunc(was.All(), func(old *tree.Value) bool { return ends(old) == ends(connector) }); i >= 0 {
				connector.Fill(was.All()[i])
			}
		}
	}
	boxes := tree.Object()
	for id, was := range c.was.Get("nodes").Entries {
		boxes.Set(id, c.boxes.Get(id))
		restore(c.boxes.Get(id, "connectors"), was.Get("connectors"))
	}
	restore(c.connectors, c.was.Get("connectors"))
	return c.was.Copy().Set("nodes", boxes.Fill(c.boxes)).Set("connectors", c.connectors)
}
