package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
)

// builder checks one transform, a node at a time. Its methods report a fault
// and carry on with a stand-in, so that one pass finds every fault.
type builder struct {
	ctx  context.Context
	env  Env
	plan *Plan
	node *Node
	// names are those of the relations so far, in small letters.
	names    map[string]bool
	bindings []formula.Binding
	// lines are those of the file, once a fault has needed them.
	lines []string
	// others are the workspace's transforms, once a fault has needed them.
	others []*catalog.Transform
}

func newBuilder(ctx context.Context, t *catalog.Transform, env Env) *builder {
	return &builder{ctx: ctx, env: env, plan: &Plan{Transform: t, Problems: slices.Clone(t.Problems)}, names: map[string]bool{}}
}

func (b *builder) report(p catalog.Problem) {
	if p.File = b.plan.Transform.File; b.node != nil {
		if p.Node = b.node.Name; p.Line == 0 {
			p.Line = b.node.Line
		}
		// A setting that is used several times, such as a pivot's formula, has its fault once.
		if slices.Contains(b.node.Problems, p) {
			return
		}
		b.node.Problems = b.node.Problems.With(p)
	}
	b.plan.Problems = b.plan.Problems.With(p)
}

func (b *builder) fail(line int, format string, args ...any) {
	b.report(catalog.Problem{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (b *builder) warn(line int, format string, args ...any) {
	b.report(catalog.Problem{Line: line, Message: fmt.Sprintf(format, args...), Warning: true})
}

// ok reports err, if there is one, at a line.
func (b *builder) ok(line int, err error) bool {
	if err != nil {
		b.fail(line, "%v", err)
	}
	return err == nil
}

// part names a relation that is a part of the current node.
func (b *builder) part(suffix string, r *Relation) *Relation {
	r.Name = b.node.Name + ": " + suffix
	for b.names[strings.ToLower(r.Name)] {
		r.Name += "'"
	}
	b.names[strings.ToLower(r.Name)] = true
	return r
}

func (b *builder) view(name, meaning string, rows *Relation) *View { //nolint:unparam // callers set its fields
	b.node.Views = append(b.node.Views, View{Name: name, Meaning: meaning, Rows: b.part(name, rows)})
	return &b.node.Views[len(b.node.Views)-1]
}

func (b *builder) check(severity Severity, message string, rows *Relation) *Check {
	if rows.Name == "" {
		b.part("check", rows)
	}
	b.node.Checks = append(b.node.Checks, Check{Severity: severity, Message: message, Rows: rows})
	return &b.node.Checks[len(b.node.Checks)-1]
}
