package edit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// carryDown follows the renamed fields of some nodes' results through the rest of the plan.
func (d *Document) carryDown(p *plan.Plan, done map[*plan.Node]renames) (err error) {
	for _, n := range p.Nodes {
		var in []renames
		for _, input := range n.Inputs {
			in = append(in, done[input])
		}
		if !slices.ContainsFunc(in, func(r renames) bool { return len(r) > 0 }) {
			continue
		}
		if stages := d.stages(n); stages[0].needsOldNames(in) {
			err = d.restoreNames(stages[0], in)
		} else {
			done[n], err = carryThrough(stages, in)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// needsOldNames reports a node that cannot follow a rename: its fields are
// named in SQL or in a CSV file, or it matches them with those of an input that keeps the old name.
func (s stage) needsOldNames(in []renames) bool {
	if s.node.Kind != "append" {
		return s.node.Kind == "sql" || s.settings.Get("mapping") != nil
	}
	names := renames{}
	for i, fields := range s.in {
		for _, name := range fields.Names() {
			if other, ok := names[fold(name)]; ok && !lake.SameName(other, in[i].of(name)) {
				return true
			}
			names[fold(name)] = in[i].of(name)
		}
	}
	return false
}

// restoreNames gives a node's inputs their old names back, just before it.
func (d *Document) restoreNames(s stage, in []renames) error {
	all := wires(d.At(NodePath(s.node.Name)))
	if len(all) != len(s.in) {
		return fmt.Errorf("%s reads a node that is not there; rewire it first", s.node.Name)
	}
	for i, w := range all {
		back := map[string]string{}
		for _, name := range s.in[i].Names() {
			if to := in[i].of(name); to != name {
				back[to] = name
			}
		}
		if err := d.renameBetween(w.Text, []*Value{w}, back); err != nil {
			return err
		}
	}
	return nil
}

// carryThrough rewrites the stages of one node, and returns what is renamed in its result.
func carryThrough(stages []stage, in []renames) (renames, error) {
	for _, s := range stages {
		out := s.follow(in)
		if err := s.checkClash(out); err != nil {
			return nil, err
		}
		in = []renames{out}
	}
	return in[0], nil
}

func (s stage) checkClash(r renames) error {
	var names []string
	for _, name := range s.out.Names() {
		if lake.HasName(names, r.of(name)) {
			return fmt.Errorf("%s would have two fields called %s; choose another name", s.node.Name, r.of(name))
		}
		names = append(names, r.of(name))
	}
	return nil
}

// follow rewrites a stage for its inputs' renames, and returns those of its result.
func (s stage) follow(in []renames) renames {
	for len(in) < 2 {
		in = append(in, nil)
	}
	if s.node.Kind == "append" {
		in[0] = maps.Collect(maps.All(in[0]))
		for _, r := range in[1:] {
			maps.Copy(in[0], r)
		}
	}
	names := s.out.Names()
	if s.out == nil {
		names = slices.Collect(maps.Keys(in[0]))
	}
	out := renames{}
	for _, name := range names {
		if o, ok := s.origin(name); ok && in[o.input][fold(o.field)] != "" {
			out[fold(name)] = o.prefix + in[o.input].of(o.field)
		}
	}
	switch s.node.Kind {
	case outputKind:
		s.pinMapping(in[0])
		out = nil
	case "join":
		s.keepKeysMerged(in, out)
	}
	s.rewrite(s.settings, in)
	return out
}

// rewrite renames each field that a setting names, as its declaration says.
func (s stage) rewrite(v *Value, in []renames) {
	for _, item := range v.All() {
		// A rule's expression reads its symbols, if it has any, and not the fields.
		if item.Setting.Shape != catalog.FormulaShape || len(v.Get("symbols").All()) == 0 {
			s.rewrite(item, in)
		}
		replaces := v.Setting.Keys == "name" && item.Setting.Shape == catalog.FormulaShape && s.extends()
		if v.Setting.Keys == "field" || replaces {
			item.Key = in[0].of(item.Key)
		}
	}
	if v == nil || v.form != scalar {
		return
	}
	if v.Setting.Shape == catalog.FormulaShape {
		in[0].inFormula(v, s.input(0))
	} else if m, side := s.mention(v), sideOf(v.Setting.Pick); side >= 0 && in[side][fold(m.Field)] != "" {
		if s.node.Kind == "unpivot" && m.Alias == "" { // the field's name becomes a value, which must not change
			f, _ := s.input(0).Find(m.Field)
			m.Alias = f.Name
		}
		aliased := m.Alias != ""
		m.Field = in[side].of(m.Field)
		if v.Text = m.String(); aliased && side == 1 { // without an alias it would take the prefix
			v.Text = m.Field + " as " + m.Alias
		}
	}
}

// pinMapping writes out the mapping of an output that maps by name, if one of those names changes.
func (s stage) pinMapping(r renames) {
	names := s.input(0).Names()
	if s.node.Output != nil && s.node.Output.Mode == plan.Delete {
		names = s.node.Output.Mapped
	}
	if len(s.settings.Get("fields").All()) == 0 && slices.ContainsFunc(names, func(name string) bool { return r.of(name) != name }) {
		for _, name := range names {
			s.settings.ensure("fields").ensure(name).Text = name
		}
	}
}

// keepKeysMerged sees that join keys which came out once, having one name, still do.
func (s stage) keepKeysMerged(in []renames, out renames) {
	if kind := fold(s.settings.Get("type").String()); kind == "semi" || kind == "anti" {
		return
	}
	prefix := s.settings.Get("right_prefix").String()
	for _, key := range s.settings.Get("keys").All() {
		leftAlias, hasLeft := s.taken(0, key.Key)
		rightAlias, hasRight := s.taken(1, key.Text)
		name := cmp.Or(leftAlias, key.Key)
		if !hasLeft || !hasRight || !lake.SameName(name, cmp.Or(rightAlias, prefix+key.Text)) {
			continue
		}
		s.nameRightKey(key.Text, rightAlias, prefix+in[1].of(key.Text), out.of(name))
	}
}

// nameRightKey has a join's right key come out under the name wanted, given its alias or else the name that it would have.
func (s stage) nameRightKey(field, alias, unaliased, wanted string) {
	if alias != "" {
		for _, pick := range s.settings.Get(sideLists[1]).Items {
			if m := s.mention(pick); lake.SameName(m.Field, field) && m.Alias == alias && !lake.SameName(alias, wanted) {
				pick.Text = m.Field + " as " + wanted
			}
		}
	} else if !lake.SameName(unaliased, wanted) {
		s.alias(sideLists[1], s.input(1), field, wanted)
	}
}
