package kits

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
)

// Side is whose change wins a conflict.
type Side string

// The sides of a conflict.
const (
	Mine   Side = "mine"
	Theirs Side = "kit"
)

// Conflict is a place where the user and the kit have changed the same thing in different ways.
type Conflict struct {
	// Item is how Request.Prefer names it.
	Item string
	// Text shows the user's version, the one installed, and the kit's new one.
	Text string
}

// PlanUpgrade works out the move from the installed version of a kit to this one, changing nothing.
// What the kit has changed is taken, what the user has changed is kept, and what both have is a conflict.
func (k *Kit) PlanUpgrade(ctx context.Context, e *engine.Engine, request Request) (*Plan, error) {
	return k.plan(ctx, e, request, (*Plan).upgrade)
}

func (p *Plan) upgrade(ctx context.Context) (err error) {
	if p.receipt.source == nil {
		return fmt.Errorf("the kit %s is not installed here; install it with `tarn kit install`", p.kit.Name)
	}
	if p.previous, err = p.receipt.Outline(); err != nil {
		return err
	}
	had := p.receipt.Paths
	p.recordVersion()
	// What the user chose not to install stays out, and what is new comes in.
	err = p.addAll(ctx, func(o *Object) bool {
		return p.previous.Object(o.Name) == nil || len(o.copies(p.snapshot)) > 0 || p.mapped[o].Object+p.receipt.StandIn(o.Name) != ""
	}, func(t *catalog.Transform) bool {
		return !slices.Contains(had, definitionPath(transformsDir, t.Name)) || len(p.receipt.Copies(t.Name)) > 0
	})
	if err != nil {
		return err
	}
	for _, o := range p.objects[:len(p.kit.Objects)] {
		for _, other := range o.copies(p.snapshot) {
			if s := p.stands[o]; s.own || !s.Name.Same(other.Name) {
				if err := p.keep(o, other); err != nil {
					return err
				}
			}
		}
	}
	for _, o := range p.previous.Objects {
		for _, orphan := range o.copies(p.snapshot) {
			if p.kit.Object(o.Name) == nil {
				p.step(Keep, "object", orphan.Name.String(), "no longer in the kit")
			}
		}
	}
	return p.retire()
}

// retire removes the files that the kit no longer has, unless the user has edited them.
func (p *Plan) retire() error {
	for _, path := range slices.Sorted(maps.Keys(p.receipt.Made)) {
		earlier := p.receipt.Made[path]
		if _, still := p.kit.files[earlier.From]; still {
			continue
		}
		current, err := p.current(path)
		if err != nil {
			return err
		}
		delete(p.receipt.Made, path)
		if kind, name := describe(path); current != nil && earlier.is(current) {
			p.step(Remove, kind, name, "no longer in the kit")
			p.writes = append(p.writes, write{Path: path, Old: current})
		} else if current != nil {
			p.step(Keep, kind, name, "no longer in the kit, but you have edited it")
		}
	}
	return nil
}

// is reports whether a file is as it was installed, but perhaps for its line ends.
func (m made) is(data []byte) bool {
	return digest(data) == m.SHA256 || m.Text != "" && slices.Equal(lines(string(data)), lines(m.Text))
}

// side returns who wins the conflicts in an item, or "".
func (p *Plan) side(item string) Side {
	for name, side := range p.request.Prefer {
		if lake.SameName(name, item) {
			return side
		}
	}
	return p.request.Prefer[""]
}

// settle returns what becomes of an item that had conflicts, and records them if the user has not said.
func (p *Plan) settle(item string, action Action, conflicts []string) (Action, string) {
	switch p.side(item) {
	case Mine:
		return action, "yours wins where both changed"
	case Theirs:
		return action, "the kit's wins where both changed"
	}
	p.Conflicts = append(p.Conflicts, Conflict{Item: item, Text: strings.Join(conflicts, "\n")})
	return Clash, "you and the kit changed the same thing"
}

// reconcile returns what to do with an installed file, given what the workspace and the kit now have.
func (p *Plan) reconcile(item string, earlier made, mine, theirs []byte) (action Action, content []byte, note string) {
	switch {
	case mine == nil:
		return Keep, nil, "deleted, as you have it"
	case earlier.is(theirs):
		return Keep, nil, "with your edits"
	case earlier.is(mine):
		return Update, theirs, ""
	}
	action, content, conflicts := Replace, theirs, []string{"the file is too large to merge, or is not text"}
	if earlier.Text != "" && mergeable(mine) && mergeable(theirs) {
		action = Merge
		if content, conflicts = merge(earlier.Text, string(mine), string(theirs), p.side(item)); conflicts == nil {
			return Merge, content, "with your edits"
		}
	} else if p.side(item) == Mine {
		action = Keep
	}
	action, note = p.settle(item, action, conflicts)
	return action, content, note
}

// keep plans an object that was made from the kit's: in an upgrade, it takes the kit's changes. No field is ever dropped.
func (p *Plan) keep(o *Object, existing *lake.Object) error {
	name := existing.Name.String()
	var old *Object
	if p.previous != nil && p.kit.Object(o.Name) == o {
		old = p.previous.Object(o.Name)
	}
	if old == nil {
		p.step(Keep, "object", name, "")
		return nil
	}
	r := &revision{side: p.side(name)}
	r.fields(old.Fields, existing.Fields, o.Fields)
	r.settings(old.Definition, existing.Definition, o.Definition)
	for _, link := range o.Relationships {
		_, isNew := old.Relationship(link.Name)
		if _, lacking := existing.Relationship(link.Name); isNew != nil && lacking != nil {
			if _, err := p.relate(&link); err != nil {
				return err
			}
			r.Relate, r.notes = append(r.Relate, link), append(r.notes, "add the relationship "+link.Name)
		}
	}
	action, note := Keep, strings.Join(r.notes, "; ")
	if len(r.notes) > 0 {
		action, p.alters = Alter, append(p.alters, engine.AlterJob(name, r.Alteration))
	}
	if len(r.conflicts) > 0 {
		var outcome string
		action, outcome = p.settle(name, action, r.conflicts)
		note = strings.Join(append(r.notes, outcome), "; ")
	}
	p.step(action, "object", name, note)
	return nil
}

// revision is the kit's changes to one object, less those that the user's own stand against.
type revision struct {
	engine.Alteration
	side             Side
	notes, conflicts []string
}

// takes reports whether a setting moves to the kit's new value.
func (r *revision) takes(what, base, mine, theirs string) bool {
	if theirs == base || theirs == mine {
		return false
	}
	if mine != base {
		r.conflicts = append(r.conflicts, fmt.Sprintf("%s: yours is %s, it was %s, and the kit's is %s", what, cmp.Or(mine, "none"), cmp.Or(base, "none"), cmp.Or(theirs, "none")))
	}
	return mine == base || r.side == Theirs
}

func (r *revision) fields(base, mine, theirs lake.Fields) {
	typeOf := func(fields lake.Fields, name string) string {
		if f, err := fields.Find(name); err == nil {
			return f.Type.String()
		}
		return ""
	}
	for _, f := range theirs {
		was, _ := base.Find(f.Name)
		own, absent := mine.Find(f.Name)
		switch takes := r.takes("the type of "+f.Name, typeOf(base, f.Name), typeOf(mine, f.Name), f.Type.String()); {
		case takes && absent != nil:
			r.Add, r.notes = append(r.Add, f), append(r.notes, "add "+f.Name)
		case takes:
			r.Retype, r.notes = append(r.Retype, f), append(r.notes, f.Name+" becomes "+f.Type.String())
		}
		if absent == nil && own.Label == was.Label && own.Label != f.Label {
			r.Relabel, r.notes = append(r.Relabel, f), append(r.notes, "relabel "+f.Name)
		}
	}
}

func (r *revision) settings(base, mine, theirs lake.Definition) {
	takes := func(what string, of func(lake.Definition) string) bool {
		taken := r.takes("the "+what, of(base), of(mine), of(theirs))
		if taken {
			r.notes = append(r.notes, "the "+what+" becomes "+cmp.Or(of(theirs), "none"))
		}
		return taken
	}
	if takes("key", func(d lake.Definition) string { return strings.Join(d.Key, ", ") }) {
		r.Key = &theirs.Key
	}
	if takes("category", func(d lake.Definition) string { return string(d.Category) }) {
		r.Category = theirs.Category
	}
	if takes("event time", func(d lake.Definition) string { return d.EventTime }) {
		r.EventTime = &theirs.EventTime
	}
	if takes("record-modified field", func(d lake.Definition) string { return d.RecordModified }) {
		r.RecordModified = &theirs.RecordModified
	}
	// Wording is not worth a conflict: the user's stays.
	if mine.Label == base.Label && mine.Label != theirs.Label {
		r.Label, r.notes = &theirs.Label, append(r.notes, "a new label")
	}
	if mine.Description == base.Description && mine.Description != theirs.Description {
		r.Description, r.notes = &theirs.Description, append(r.notes, "a new description")
	}
}
