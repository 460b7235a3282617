package kits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/engine/plan"
	"tarn/lake"
)

// adapter points one of a kit's transforms at the workspace's objects. Only its
// sources and outputs change: between them the fields keep the kit's names.
type adapter struct {
	*Plan
	transform *catalog.Transform
	document  *edit.Document
	// stands are the objects that this copy of the transform uses.
	stands  map[*Object]*stand
	pinned  map[string]binding
	checked *plan.Plan
	changed bool
	faults  []error
}

// adapt returns a transform's text for this workspace. pinned are the objects that an earlier install gave it.
func (p *Plan) adapt(ctx context.Context, t *catalog.Transform, pinned map[string]binding) ([]byte, map[*Object]*stand, error) {
	document, err := edit.Parse(t.Source)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", t.File, err)
	}
	a := &adapter{Plan: p, transform: t, document: document, stands: map[*Object]*stand{}, pinned: pinned}
	for _, node := range document.Nodes() {
		kind := document.Kind(node)
		at := edit.NodePath(node).To(kind)
		name := document.At(at.To("object")).String()
		if name == "" || kind != "source" && kind != "output" {
			continue
		}
		o, s := a.standFor(name)
		if s == nil {
			continue
		}
		if a.set(at.To("object"), s.Name.String()); kind == "source" {
			a.source(ctx, at, o, s)
		} else if s.own {
			a.output(ctx, at, o, s)
		}
	}
	if err := errors.Join(a.faults...); err != nil || !a.changed {
		return t.Source, a.stands, err
	}
	text, err := document.Bytes()
	if err != nil {
		err = fmt.Errorf("%s: %w", t.File, err)
	}
	return text, a.stands, err
}

func (a *adapter) standFor(name string) (*Object, *stand) {
	o := a.named(name)
	if o == nil || a.stands[o] != nil {
		return o, a.stands[o]
	}
	s, err := a.object(o)
	if a.faults = append(a.faults, err); err != nil {
		return o, nil
	}
	_, remapped := a.mapped[o]
	if b, ok := a.pinned[o.Name]; ok && !remapped && !lake.SameName(b.Object, s.Name.String()) {
		if earlier, gone := a.standOf(o, b); gone == nil {
			s = earlier
		}
	}
	a.stands[o] = s
	return o, s
}

func (a *adapter) set(at edit.Path, text string) {
	if a.document.At(at).String() != text {
		a.faults, a.changed = append(a.faults, a.document.Set(at, text)), true
	}
}

func (a *adapter) setList(at edit.Path, texts []string) {
	if !slices.Equal(a.document.At(at).Texts(), texts) {
		a.faults, a.changed = append(a.faults, a.document.SetList(at, texts)), true
	}
}

// setMap replaces a mapping with pairs of keys and values.
func (a *adapter) setMap(at edit.Path, pairs [][2]string) {
	if a.document.At(at) != nil {
		a.faults = append(a.faults, a.document.Remove(at))
	}
	for _, pair := range pairs {
		a.set(at.To(pair[0]), pair[1])
	}
}

// source has a source give exactly the fields that the kit expects, under the kit's names.
func (a *adapter) source(ctx context.Context, at edit.Path, o *Object, s *stand) {
	listed := a.document.At(at.To("fields")).Texts()
	if listed == nil && (!s.own || len(s.fields) == 0 && slices.EqualFunc(s.Fields.Names(), o.Fields.Names(), lake.SameName)) {
		return
	} else if listed == nil {
		listed = o.Fields.Names()
	}
	optional, types := a.document.At(at.To("optional")).Texts(), at.To("types")
	for i, text := range listed {
		m := edit.ReadMention(*edit.SettingAt(at.To("fields")).Item, text, o.Fields)
		if lake.HasName(optional, m.Field) && s.field(m.Field) == m.Field {
			continue
		}
		lacking, undeclared := o.Fields.Find(m.Field)
		to := ""
		if undeclared != nil || s.has(s.field(m.Field)) || !a.ignores(ctx, m.Field) {
			to, lacking = a.path(o, s, m.Field)
		}
		if to == m.Field {
			continue
		} else if to == "" { // a name that the object cannot have, so that it reads as null
			to = "(no " + strings.ReplaceAll(m.Field, ".", " ") + ")"
			optional = append(optional, to)
		}
		listed[i] = to + " as " + cmp.Or(m.Alias, m.Field)
		if a.document.At(types.To(m.Field)) != nil {
			a.faults = append(a.faults, a.document.SetKey(types.To(m.Field), to))
		} else if lacking.Name != "" {
			a.set(types.To(to), lacking.Type.String())
		}
	}
	a.setList(at.To("fields"), listed)
	a.setList(at.To("optional"), optional)
}

// path returns the workspace's name for Field or Relationship.Field; or else "", and the kit's field that is done without.
func (a *adapter) path(o *Object, s *stand, name string) (string, lake.Field) {
	hop, rest, dotted := strings.Cut(name, ".")
	r, unknown := o.Relationship(hop)
	if f, absent := o.Fields.Find(name); absent == nil || !dotted || unknown != nil {
		if to := a.need(o, s, name); to != "" {
			return to, lake.Field{}
		}
		return "", f
	}
	related, target := a.standFor(r.Object)
	if target == nil {
		return name, lake.Field{}
	}
	to, lacking := a.path(related, target, rest)
	if to == "" {
		return "", lacking
	}
	if link := a.needLink(o, s, r, target); !lake.SameName(link, hop) {
		hop = link
	}
	return hop + "." + to, lacking
}

// output has an output write to the user's fields.
func (a *adapter) output(ctx context.Context, at edit.Path, o *Object, s *stand) {
	a.noteUse(s.Name, "written by "+a.transform.Name)
	gaps := len(a.gaps)
	mapped := func(names []string) (own []string) {
		for _, name := range names {
			own = append(own, a.need(o, s, name))
		}
		return own
	}
	// On another key, or none, the same output would replace or double rows that it was meant to update.
	if key := mapped(o.Key); len(a.gaps) == gaps && !lake.SameNames(key, s.Key) && !slices.ContainsFunc(key, func(name string) bool { return name != "" && !s.has(name) }) {
		a.faults = append(a.faults, fmt.Errorf("%s writes %s by the key (%s), but your %s has the key (%s); map the key's fields, or change yours with `tarn object alter --key`",
			a.transform.Name, o.Name, strings.Join(o.Key, ", "), s.Name, strings.Join(s.Key, ", ")))
	}
	for _, key := range []string{"key", "match"} {
		a.setList(at.To(key), mapped(a.document.At(at.To(key)).Texts()))
	}
	var pairs [][2]string
	for _, entry := range a.document.At(at.To("fields")).All() {
		pairs = append(pairs, [2]string{entry.Key, entry.Text})
	}
	if pairs == nil {
		for _, name := range a.written(ctx, at.Node(), o) {
			pairs = append(pairs, [2]string{name, name})
		}
	}
	var own [][2]string
	for _, pair := range pairs {
		if to := a.need(o, s, pair[0]); to != "" {
			own = append(own, [2]string{to, pair[1]})
		}
	}
	if !slices.Equal(pairs, own) {
		a.setMap(at.To("fields"), own)
	}
}

// asWritten checks the transform against the kit's own objects.
func (a *adapter) asWritten(ctx context.Context) *plan.Plan {
	if a.checked == nil {
		env := plan.Env{Workspace: a.engine.Workspace, Snapshot: a.snapshot, DB: a.engine.NewDB(), Now: time.Now()}
		for _, o := range a.objects {
			env.Pending = append(env.Pending, plan.Pending{Name: o.FullName(), Definition: o.Definition})
		}
		a.checked = plan.Build(ctx, a.transform, env)
		a.faults = append(a.faults, env.DB.Close())
	}
	return a.checked
}

// written returns the fields that an output with no mapping writes.
func (a *adapter) written(ctx context.Context, node string, o *Object) []string {
	n, err := a.asWritten(ctx).Node(node)
	if err != nil || !n.Sound {
		return o.Fields.Names() // it may write any
	}
	return n.Output.Mapped
}

// ignores reports whether a field surely has no bearing on what the transform writes, so that the user need not have it:
// its name is nowhere but in drop steps, and no node takes whole rows. In doubt, the answer is no.
func (a *adapter) ignores(ctx context.Context, field string) bool {
	count := func(texts ...string) int {
		return strings.Count(strings.ToLower(strings.Join(texts, "\n")), strings.ToLower(field))
	}
	mentions := count(string(a.transform.Source))
	for _, n := range a.asWritten(ctx).Nodes {
		if !n.Sound || n.Output != nil && count(n.Output.Mapped...) > 0 || slices.Contains([]string{"sql", "pivot", "unpivot", "deduplicate", "update", "vendor"}, n.Kind) {
			return false
		}
		steps := edit.NodePath(n.Name).To(n.Kind, "steps")
		for i := range a.document.At(steps).All() {
			mentions -= count(a.document.At(steps.Item(i).To("drop")).Texts()...)
		}
	}
	return mentions == 0 && !strings.ContainsAny(field, "\"'`") // a formula would spell those otherwise
}
