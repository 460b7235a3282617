package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/lake"
)

// renames maps the old names of a relation's fields, in small letters, to their new ones.
type renames map[string]string

func (r renames) of(name string) string { return cmp.Or(r[fold(name)], name) }

// inFormula renames the fields that a formula over some fields reads.
func (r renames) inFormula(v *Value, fields lake.Fields) {
	text := v.Formula(fields)
	tokens := formula.References(text)
	slices.SortFunc(tokens, func(a, b formula.Token) int { return b.Start - a.Start })
	renamed := text
	for _, token := range slices.Compact(tokens) {
		name := token.Text
		for token.Kind == formula.Name && fields != nil && fields.Index(name) < 0 && strings.Contains(name, ".") { // a member of a struct
			name = name[:strings.LastIndex(name, ".")]
		}
		if to, ok := r[fold(name)]; ok {
			renamed = renamed[:token.Start] + formula.QuoteName(to) + token.Text[len(name):] + renamed[token.End:]
		}
	}
	if renamed != text {
		v.Text = renamed
	}
}

// RenameField renames a field of a node's result. The name changes where the
// field first gets it, and in every node from there down; each output goes on
// writing the same values to the same fields. p is the plan of the document as it is.
func (d *Document) RenameField(p *plan.Plan, node, name, to string) error {
	n, err := p.Node(node)
	if err != nil {
		return err
	}
	if n.Kind == outputKind {
		return fmt.Errorf("%s is an output, whose fields are its object's; change its mapping instead", n.Name)
	}
	return d.renameFrom(p, n, len(d.stages(n))-1, name, to)
}

// RenameAt changes the name of a new field where a setting gives it, carrying
// it downstream as RenameField does. It reports false if the node has no such field yet.
func (d *Document) RenameAt(p *plan.Plan, path Path, name, to string) (bool, error) {
	n, err := p.Node(path.Node())
	if err != nil {
		return false, err
	}
	stages, at := d.stages(n), max(path.Step()-1, 0)
	if at >= len(stages) || stages[at].out.Index(name) < 0 || stages[at].christening(name) == nil {
		return false, nil
	}
	return true, d.renameFrom(p, n, at, name, to)
}

// RenameEntry changes the key of a mapping's entry. If that names a new field, it is carried downstream.
func (d *Document) RenameEntry(p *plan.Plan, path Path, to string) error {
	entry := d.At(path)
	if entry != nil && SettingAt(path.Parent()).Keys == "name" {
		if _, err := d.RenameAt(p, path, entry.Key, to); err != nil || entry.Key == to {
			return err
		}
	}
	return d.SetKey(path, to)
}

// SetAlias gives another name to the field that an item of a list takes, carrying it downstream.
func (d *Document) SetAlias(p *plan.Plan, path Path, fields lake.Fields, to string) error {
	v := d.At(path)
	if v == nil {
		return errors.New("that field is no longer listed")
	}
	m, prefix := ReadMention(v.Setting, v.Text, fields), ""
	if sideOf(v.Setting.Pick) == 1 {
		prefix = d.At(path.Parent().Parent().To("right_prefix")).String()
	}
	name := cmp.Or(m.Alias, prefix+m.Field)
	v.Text = m.Field + " as " + name
	_, err := d.RenameAt(p, path, name, to)
	if v.Text = m.Field + " as " + to; to == prefix+m.Field {
		v.Text = m.Field
	}
	return err
}

func (d *Document) renameFrom(p *plan.Plan, n *plan.Node, at int, name, to string) error {
	s := d.stages(n)[at]
	field, err := s.out.Find(name)
	if err = cmp.Or(err, lake.ValidFieldName(to)); err != nil || field.Name == to {
		return err
	}
	// An append's field has several origins, so the way up ends there.
	if o, ok := s.origin(field.Name); ok && o.prefix == "" && n.Kind != "append" {
		if at > 0 {
			return d.renameFrom(p, n, at-1, o.field, to)
		}
		above := n.Inputs[o.input]
		return d.renameFrom(p, above, len(d.stages(above))-1, o.field, to)
	}
	first := renames{fold(field.Name): to}
	if err := s.checkClash(first); err != nil {
		return err
	}
	last, err := carryThrough(d.stages(n)[at+1:], []renames{first})
	if err != nil {
		return err
	}
	christen, readers := s.christening(field.Name), d.wiresFrom(n.Name)
	if n.Kind == "join" {
		s.keepKeysMerged(make([]renames, 2), first)
	}
	switch {
	case christen != nil:
		christen(to)
	case n.Kind == "source":
		s.alias("fields", s.out, field.Name, to)
	case n.Kind == "join":
		o, _ := s.origin(field.Name)
		s.alias(sideLists[1], s.input(1), o.field, to)
	default:
		if err := d.renameBetween(n.Name, readers, map[string]string{field.Name: to}); err != nil {
			return err
		}
	}
	return d.carryDown(p, map[*plan.Node]renames{n: last})
}

// alias has a list of fields take one under another name. A list that was left out is first written in full.
func (s stage) alias(key string, all lake.Fields, field, alias string) {
	picks := s.settings.ensure(key)
	if len(picks.Items) == 0 {
		picks.setTexts(all.Names())
	}
	for _, pick := range picks.Items {
		if m := ReadMention(pick.Setting, pick.Text, all); m.Alias == "" && lake.SameName(m.Field, field) {
			pick.Text = m.Field + " as " + alias
		}
	}
}

// renameBetween puts a formula node that renames fields between a node and some of those that read it.
func (d *Document) renameBetween(from string, readers []*Value, names map[string]string) error {
	if len(names) == 0 {
		return nil
	}
	for _, node := range d.nodes() {
		if settingsOf(node).Get("source_field") != nil && slices.ContainsFunc(wires(node), func(w *Value) bool { return slices.Contains(readers, w) }) {
			return fmt.Errorf("%s puts the names of its inputs in its rows, and this would change one; rename the field there instead", nameOf(node))
		}
	}
	kind, _ := plan.KindNamed("formula")
	name := FreeName(from+"Renamed", d.Nodes())
	if err := d.AddNode(kind, name, from); err != nil {
		return err
	}
	step := d.At(NodePath(name).To(kind.Name)).ensure("steps").ensure("0").ensure("rename")
	for _, old := range slices.Sorted(maps.Keys(names)) {
		step.ensure(old).Text = names[old]
	}
	for _, w := range readers {
		w.Text = name
	}
	return nil
}
