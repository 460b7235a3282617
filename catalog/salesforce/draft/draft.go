// Package draft holds a transform between a Salesforce definition and tarn's
// file: its nodes, the fields that each gives, what it needs of the objects,
// and what was assumed on the way. Both families of definition build on it.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// Limits on a definition, which are tarn's own.
const (
	maxNodes  = 5000
	maxFields = 16_384
)

// Node is one node of a transform.
type Node struct {
	Name, Label, Description, Kind string
	// Settings are those under its kind, less the names of its Inputs.
	Settings *tree.Value
	Inputs   []*Node
	// Kept is what a translation left of the vendor's node, for an export of an edited node to put back.
	Kept *tree.Value
	// Unit is what the node was imported as part of. Was is the imported node that an exported one descends from, or nil.
	Unit *Unit
	Was  *Node

	// asImported is true if neither the node nor any above it has other settings or inputs than it had.
	asImported bool
}

// inputKeys returns the settings that name a kind's inputs, and whether the one setting is a list.
func inputKeys(kind string) (keys []string, list bool) {
	switch kind {
	case "join":
		return []string{"left", "right"}, false
	case "update":
		return []string{"from", "with"}, false
	}
	return []string{"from"}, kind == "append" || kind == "vendor"
}

// Assumption is something that a translation took to be so, and the nodes where it did.
type Assumption struct {
	Text  string
	Nodes []string
}

func (a Assumption) String() string {
	const shown = 3
	switch count := len(a.Nodes); {
	case count == 0:
		return a.Text
	case count > shown:
		return fmt.Sprintf("%s (%s and %d more)", a.Text, strings.Join(a.Nodes[:shown], ", "), count-shown)
	}
	return a.Text + " (" + strings.Join(a.Nodes, ", ") + ")"
}

// Draft is a transform being built, or taken apart.
type Draft struct {
	// Header holds the label, description, variables and so on.
	Header      *tree.Value
	Kept        *tree.Value
	Nodes       []*Node
	Assumptions []Assumption
	// At names the node being worked on, for assumptions and faults.
	At string
	// Unit takes the nodes that are added.
	Unit *Unit

	origins *[]*Origin
	names   map[string]bool
	faults  []error
}

// New returns an empty draft.
func New() *Draft {
	return &Draft{Header: tree.Object(), Kept: tree.Object(), origins: new([]*Origin), names: map[string]bool{}}
}

// maxPasses bounds how far what is learnt of a field's type is carried.
const maxPasses = 12

// Build calls translate until it learns no more about the stored fields. The
// use of a field late in a graph settles its type, and so the conversions before that.
func Build(translate func(*Draft)) (*Draft, error) {
	origins := new([]*Origin)
	for pass := 1; ; pass++ {
		d := New()
		d.origins = origins
		before := d.knowledge()
		if translate(d); d.Err() != nil || d.knowledge() == before || pass == maxPasses {
			return d, d.Err()
		}
	}
}

// Fail records why the work cannot be done, and lets it go on to find other reasons.
func (d *Draft) Fail(format string, args ...any) {
	const most = 20
	text := fmt.Sprintf(format, args...)
	if d.At != "" {
		text = "node " + d.At + ": " + text
	}
	if len(d.faults) < most && !slices.ContainsFunc(d.faults, func(err error) bool { return err.Error() == text }) {
		d.faults = append(d.faults, errors.New(text))
	}
}

// Err returns the faults so far.
func (d *Draft) Err() error { return errors.Join(d.faults...) }

// Assume records an assumption about the current node.
func (d *Draft) Assume(text string) {
	i := slices.IndexFunc(d.Assumptions, func(a Assumption) bool { return a.Text == text })
	if i < 0 {
		i, d.Assumptions = len(d.Assumptions), append(d.Assumptions, Assumption{Text: text})
	}
	if a := &d.Assumptions[i]; d.At != "" && !slices.Contains(a.Nodes, d.At) {
		a.Nodes = append(a.Nodes, d.At)
	}
}

// Need takes the text of a key that must be there, under one of its spellings.
func (d *Draft) Need(from *tree.Value, keys ...string) string {
	text := from.TakeText(keys...)
	if strings.TrimSpace(text) == "" {
		d.Fail("%q is missing", keys[0])
	}
	return text
}

// Choose returns the one of the choices that a word spells, whatever its case and underscores, or "".
func Choose(word string, choices ...string) string {
	bare := strings.NewReplacer("_", "", " ", "").Replace
	for _, choice := range choices {
		if strings.EqualFold(bare(choice), bare(word)) {
			return choice
		}
	}
	return ""
}

// Words pairs a vendor's words with tarn's. Of several for one of tarn's, the first is exported.
type Words [][2]string

// Ours returns tarn's word for the vendor's, or "".
func (ws Words) Ours(theirs string) string {
	for _, w := range ws {
		if Choose(theirs, w[0]) != "" {
			return w[1]
		}
	}
	return ""
}

// Theirs returns the vendor's word for tarn's, or "".
func (ws Words) Theirs(ours string) string {
	for _, w := range ws {
		if strings.EqualFold(w[1], ours) {
			return w[0]
		}
	}
	return ""
}

// Translate is Ours for a word that must be known.
func (d *Draft) Translate(ws Words, what, theirs string) string {
	ours := ws.Ours(theirs)
	if ours == "" {
		var known []string
		for _, w := range ws {
			known = append(known, w[0])
		}
		d.Fail("%v", lake.Unknown(what, theirs, known))
	}
	return ours
}

// Unique returns a name that no other call has, by adding a number if need be.
func (d *Draft) Unique(name, separator string) string {
	unique := name
	for n := 2; d.names[strings.ToLower(unique)]; n++ {
		unique = fmt.Sprint(name, separator, n)
	}
	d.names[strings.ToLower(unique)] = true
	return unique
}

// Add adds a node that reads inputs. What it returns has the first one's fields, for the caller to change.
func (d *Draft) Add(n *Node, kind string, settings *tree.Value, inputs ...*Rows) *Rows {
	n.Kind, n.Settings, n.Kept = kind, settings, cmp.Or(n.Kept, tree.Object())
	if d.Nodes = append(d.Nodes, n); len(d.Nodes) > maxNodes {
		d.Fail("a transform has at most %d nodes", maxNodes)
	}
	d.Unit.add(n, inputs)
	rows := &Rows{Node: n}
	for i, in := range inputs {
		if n.Inputs = append(n.Inputs, in.Node); len(in.Columns) > maxFields {
			d.Fail("it reads more than %d fields", maxFields)
			in.Columns = nil
		}
		if i == 0 {
			rows.Columns, rows.open = slices.Clone(in.Columns), slices.Clone(in.open)
		}
	}
	return rows
}

// Vendor adds a node that only Salesforce can run. adds are the fields that it is
// known to add. If open, it is taken to give any other that a later node reads.
func (d *Draft) Vendor(n *Node, what string, adds []Column, open bool, inputs ...*Rows) *Rows {
	rows := d.Add(n, "vendor", tree.Object("what", what), inputs...)
	if open {
		origin := d.origin("node " + n.Name)
		rows.open = append(rows.open, opening{origin: origin})
		for _, g := range origin.fields {
			adds = append(adds, Column{g.Name, typeOf(g)})
		}
	}
	fields := tree.Object()
	for _, c := range adds {
		rows.Set(c.Name, c.Type)
		fields.SetText(c.Name, c.Type.Stored().String())
	}
	n.Settings.SetFilled("adds", fields)
	return rows
}

// Sort puts each node after those that it reads, and as near to its first reader as it can be.
func (d *Draft) Sort() {
	read, done := map[*Node]bool{}, map[*Node]bool{}
	var sorted []*Node
	var visit func(*Node)
	visit = func(n *Node) {
		if !done[n] {
			done[n] = true
			for _, input := range n.Inputs {
				visit(input)
			}
			sorted = append(sorted, n)
		}
	}
	for _, n := range d.Nodes {
		for _, input := range n.Inputs {
			read[input] = true
		}
	}
	for _, n := range d.Nodes {
		if !read[n] {
			visit(n)
		}
	}
	d.Nodes = sorted
}

// YAML returns the transform's file, which ends with what is kept for an export.
func (d *Draft) YAML(kept *tree.Value) ([]byte, error) {
	nodes := tree.List()
	for _, n := range d.Nodes {
		settings := tree.Object()
		if kind := n.Settings.Get("type"); n.Kind == "join" {
			settings.Set("type", kind)
		}
		var inputs []string
		for _, input := range n.Inputs {
			inputs = append(inputs, input.Name)
		}
		if keys, list := inputKeys(n.Kind); list {
			settings.SetFilled(keys[0], tree.Texts(inputs...))
		} else {
			for i, name := range inputs {
				settings.SetText(keys[i], name)
			}
		}
		entry := tree.Object("name", n.Name, "label", n.Label, "description", n.Description)
		nodes.Add(entry.Set(n.Kind, settings.Fill(n.Settings)))
	}
	return d.Header.Copy().Set("nodes", nodes).Set(catalog.KeptKey, kept).YAML()
}

// Scope returns what a formula over some rows can see.
func (d *Draft) Scope(dialect expr.Dialect, rows *Rows) *expr.Scope {
	return &expr.Scope{Dialect: dialect, Field: rows.Type, Variable: func(string) expr.Type { return expr.Type{} }, Note: d.Assume}
}
