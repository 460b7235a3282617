package draft

import (
	"slices"
	"strings"

	"tarn/lake"
)

// Unit is the nodes that one of a vendor's became. The last gives its rows.
type Unit struct {
	// ID is the vendor's name for the node.
	ID    string
	Nodes []*Node
	// Parts, if there are any, are a chain of the vendor's nodes that became one, ending with ID.
	Parts []Part
	// reads are the fields of each unit that it reads, by ID.
	reads map[string][]string
}

// Part is one of a vendor's nodes, and the number of steps that it became.
type Part struct {
	ID    string
	Steps int
}

func (u *Unit) add(n *Node, inputs []*Rows) {
	if u == nil {
		return
	}
	n.Unit, u.Nodes = u, append(u.Nodes, n)
	for _, in := range inputs {
		if other := in.Node.Unit; other != nil && other != u {
			if u.reads == nil {
				u.reads = map[string][]string{}
			}
			u.reads[strings.ToLower(other.ID)] = in.Names()
		}
	}
}

// StillReads reports whether rows have the fields that the input of that ID had. A node that lists them all is out of date otherwise.
// Where not all the fields are known, it is enough that nothing above has been edited.
func (u Untouched) StillReads(id string, rows *Rows) bool {
	id = strings.ToLower(id)
	return u.Inputs[id].asImported || !rows.Open() && lake.SameNames(u.reads[id], rows.Names())
}

// Descend finds the imported node that each node descends from: the one of its
// name or, if it was renamed, one that is gone and had its settings or its inputs.
func (d *Draft) Descend(imported *Draft) error {
	source, err := imported.YAML(nil)
	if err != nil {
		return err
	}
	written, err := Read(source)
	if err != nil {
		return err
	}
	for i, n := range written.Nodes { // settings compare as they were written
		imported.Nodes[i].Settings = n.Settings
	}
	imported.Header, d.Kept = written.Header, imported.Kept
	gone := slices.Clone(imported.Nodes)
	sameInputs := func(n, was *Node) bool {
		return slices.EqualFunc(n.Inputs, was.Inputs, func(a, b *Node) bool { return a.Was == b })
	}
	for _, alike := range []func(n, was *Node) bool{
		func(n, was *Node) bool { return lake.SameName(n.Name, was.Name) },
		func(n, was *Node) bool { return n.Settings.Equal(was.Settings) && sameInputs(n, was) },
		func(n, was *Node) bool { return n.Settings.Equal(was.Settings) },
		func(n, was *Node) bool {
			return sameInputs(n, was) && n.Settings.Get("object").Equal(was.Settings.Get("object"))
		},
	} {
		for _, n := range d.Nodes {
			if n.Was != nil {
				continue
			}
			if i := slices.IndexFunc(gone, func(was *Node) bool { return was.Kind == n.Kind && alike(n, was) }); i >= 0 {
				n.Was, n.Kept = gone[i], gone[i].Kept.Copy()
				gone = slices.Delete(gone, i, i+1)
			}
		}
	}
	for _, was := range gone {
		d.At = was.Name
		d.Assume("nodes that the transform no longer has are left out, with all that the definition said of them")
	}
	d.At = ""
	return nil
}

// Untouched is a unit whose nodes have their settings still, though perhaps other names and inputs.
type Untouched struct {
	*Unit
	// Now are its nodes as they are, and Inputs those that they read, by the small-letter ID of the one that they read before.
	Now    []*Node
	Inputs map[string]*Node
}

// Each goes through the nodes in order. It offers again each unit that is untouched, to be written
// as the vendor wrote it, and gives anew the nodes of a unit that is declined, and all others.
func (d *Draft) Each(again func(Untouched) bool, anew func(*Node)) {
	now, readers := map[*Node]*Node{}, map[*Node][]*Node{}
	for _, n := range d.Nodes {
		now[n.Was] = n
		n.asImported = n.Was != nil && n.Settings.Equal(n.Was.Settings) &&
			slices.EqualFunc(n.Inputs, n.Was.Inputs, func(a, b *Node) bool { return a.asImported && a.Was == b })
		for _, input := range n.Inputs {
			readers[input] = append(readers[input], n)
		}
	}
	units := map[*Node]Untouched{}
	for _, n := range d.Nodes {
		if n.Was != nil {
			if u, ok := untouched(n.Was.Unit, now, readers); ok {
				units[n] = u
			}
		}
	}
	for _, n := range d.Nodes {
		d.At = n.Name
		nodes := []*Node{n}
		if u, ok := units[n]; ok {
			if nodes = u.Now; n != nodes[len(nodes)-1] || again(u) {
				continue
			}
		}
		for _, n := range nodes {
			d.At = n.Name
			anew(n)
			d.RefuseRest(n.Settings)
		}
	}
	d.At = ""
}

func untouched(unit *Unit, now map[*Node]*Node, readers map[*Node][]*Node) (u Untouched, ok bool) {
	u = Untouched{Unit: unit, Inputs: map[string]*Node{}}
	for i, was := range unit.Nodes {
		n := now[was]
		if n == nil || !n.Settings.Equal(was.Settings) || len(n.Inputs) != len(was.Inputs) || i < len(unit.Nodes)-1 && len(readers[n]) != 1 {
			return u, false
		}
		for j, before := range was.Inputs {
			id, input := strings.ToLower(before.Unit.ID), n.Inputs[j]
			if before.Unit == unit && input != now[before] || u.Inputs[id] != nil && u.Inputs[id] != input {
				return u, false
			} else if before.Unit != unit {
				u.Inputs[id] = input
			}
		}
		u.Now = append(u.Now, n)
	}
	return u, true
}

// Unedited reports whether the transform is the one that Descend was given.
func (d *Draft) Unedited(imported *Draft) bool {
	return d.Header.Equal(imported.Header) && len(d.Nodes) == len(imported.Nodes) && !slices.ContainsFunc(d.Nodes, func(n *Node) bool {
		was := n.Was
		return was == nil || n.Name != was.Name || n.Label != was.Label || n.Description != was.Description || !n.Settings.Equal(was.Settings) ||
			!slices.EqualFunc(n.Inputs, was.Inputs, func(a, b *Node) bool { return a.Was == b })
	})
}
