package plan

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

// MaxNodes bounds a transform. The largest real ones have about 150.
const MaxNodes = 5000

// Build checks a transform. It always returns a plan; faults are in its Problems.
func Build(ctx context.Context, t *catalog.Transform, env Env) *Plan {
	b := newBuilder(ctx, t, env)
	b.variables()
	b.link()
	var outputs []*Node
	for _, n := range b.plan.Nodes {
		if _, ok := n.settings.(*output); ok {
			outputs = append(outputs, n)
		} else {
			b.build(n)
		}
	}
	// An output may write to an object that an earlier one creates.
	slices.SortStableFunc(outputs, func(x, y *Node) int {
		return cmp.Or(cmp.Compare(x.settings.(*output).Sequence, y.settings.(*output).Sequence), cmp.Compare(x.Line, y.Line))
	})
	for _, n := range outputs {
		b.build(n)
	}
	b.plan.Problems = b.plan.Problems.Sorted()
	return b.plan
}

// link reads every node's settings and connects the nodes, inputs first.
func (b *builder) link() {
	t := b.plan.Transform
	if len(t.Nodes) > MaxNodes {
		b.fail(0, "a transform has at most %d nodes; split it into several", MaxNodes)
		return
	}
	var nodes []*Node
	byName := map[string]*Node{}
	for _, written := range t.Nodes {
		n := &Node{Name: written.Name.Text, Label: written.Label, Description: written.Description, Line: written.Name.Line}
		b.node = n
		if first, ok := byName[strings.ToLower(n.Name)]; ok {
			b.node = first
			b.fail(n.Line, "another node has this name, on line %d", first.Line)
			continue
		}
		if b.decode(written); len(n.Problems) > 0 {
			b.noteUnread()
		}
		nodes, byName[strings.ToLower(n.Name)], b.names[strings.ToLower(n.Name)] = append(nodes, n), n, true
	}

	done := map[*Node]bool{}
	var path []*Node
	var visit func(n *Node)
	visit = func(n *Node) {
		if done[n] {
			return
		}
		path = append(path, n)
		for _, name := range inputsOf(n) {
			input := byName[strings.ToLower(name.Text)]
			if b.node = n; b.connectable(name, input, path, nodes) {
				visit(input)
				n.Inputs = append(n.Inputs, input)
			}
		}
		path, done[n], b.plan.Nodes = path[:len(path)-1], true, append(b.plan.Nodes, n)
	}
	for _, n := range nodes {
		visit(n)
	}
	b.node = nil
}

func inputsOf(n *Node) catalog.Words {
	if n.settings == nil {
		return nil
	}
	return n.settings.inputs()
}

// connectable reports whether the current node, at the end of path, can read input.
func (b *builder) connectable(name catalog.Word, input *Node, path, all []*Node) bool {
	names := func(nodes []*Node) []string {
		var names []string
		for _, n := range nodes {
			names = append(names, n.Name)
		}
		return names
	}
	switch at := slices.Index(path, input); {
	case name.Line == 0: // left out, which is already reported
	case input == nil && b.plan.Problems.Full():
	case input == nil:
		others := slices.DeleteFunc(names(all), func(other string) bool { return other == b.node.Name })
		b.fail(name.Line, "%v", lake.Unknown("node", name.Text, others))
	case at >= 0:
		b.fail(name.Line, "the nodes form a cycle: %s reads %s", b.node.Name, strings.Join(names(path[at:]), " reads "))
	case input.Kind == outputKind.Name:
		b.fail(name.Line, "%s is an output, which feeds nothing; read the node that it reads", input.Name)
	default:
		return true
	}
	return false
}

// decode finds the current node's kind and reads its settings.
func (b *builder) decode(written catalog.Node) {
	n, known := b.node, append(kindNames(), catalog.NodeKeys...)
	for _, key := range written.Kinds {
		name := key.Text
		if _, ok := KindNamed(name); !ok {
			if name = lake.Nearest(name, known); name == "" && len(written.Kinds) == 1 {
				b.fail(key.Line, "unknown kind of node %q; choose from: %s", key.Text, strings.Join(kindNames(), ", "))
			} else if name == "" {
				b.fail(key.Line, "unknown key %q; a setting goes under the node's kind, indented further", key.Text)
			} else {
				b.fail(key.Line, "%v", lake.Unknown("key", key.Text, known))
			}
		}
		kind, ok := KindNamed(name)
		if ok && n.Kind != "" {
			b.fail(key.Line, "a node has one kind, but this is both %s and %s; start another with \"- name:\"", n.Kind, name)
		} else if ok {
			into := reflect.New(kind.settings)
			for _, problem := range b.plan.Transform.DecodeSettings(written, key, into) {
				b.report(problem)
			}
			n.Kind, n.settings = kind.Name, into.Interface().(settings)
		}
	}
	if n.Kind == "" && len(n.Problems) == 0 {
		b.fail(n.Line, "it needs a kind: one of %s", strings.Join(kindNames(), ", "))
	}
}

// build checks one node whose inputs are checked.
func (b *builder) build(n *Node) {
	if b.node = n; n.settings == nil || b.plan.Problems.Full() {
		return
	}
	b.inheritDoubts()
	var in []*Relation
	n.Sound = true
	for _, input := range n.Inputs {
		if n.Sound = n.Sound && input.Sound; input.Result != nil {
			in = append(in, input.Result)
		}
	}
	if len(in) < len(n.settings.inputs()) || len(in) == 0 && n.Kind != sourceKind.Name && n.Kind != sqlKind.Name && n.Kind != vendorKind.Name {
		n.Sound = false
		b.lint(reflect.ValueOf(n.settings))
		return
	}
	n.Result = n.settings.build(b, in)
	if n.Result != nil && len(n.Result.Fields) == 0 {
		if n.Result = nil; n.Sound && n.Problems.Err() == nil {
			b.fail(n.Line, "it leaves no fields")
		}
	}
	if n.Result != nil {
		n.Result.Name = cmp.Or(n.Result.Name, n.Name)
		b.mark(0, n.Result)
	}
	n.Sound = n.Sound && n.Result != nil && n.Problems.Err() == nil
}

// lint finds what faults it can in the formulas of a node whose input's fields are unknown.
func (b *builder) lint(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		b.lint(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			b.lint(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[catalog.Formula]() {
			for i := range v.NumField() {
				b.lint(v.Field(i))
			}
		} else if f := v.Interface().(catalog.Formula); f.Line > 0 && !f.MayBeName() {
			b.formulaFault(f, formula.Lint(f.Text))
		}
	}
}
