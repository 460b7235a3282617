package plan

import (
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

var formulaKind = kindOf[formulas]("formula", "Adds, changes and removes fields, step by step. Each step does one thing, and can be previewed.", `
from: Orders
steps:
  - set:
      Tax: round(Amount * 0.2, 2)
      Channel: "'Web'"
  - cast: {CustomerId: text}
  - split: {field: Status, on: "-", into: [Stage, Detail]}
  - bucket:
      field: Amount
      into: Size
      buckets:
        Small: {below: 100}
        Large: {from: 100}
  - json:
      field: Notes
      fields:
        Gift: {path: $.gift, type: boolean}
  - explode: {field: Tags, into: Tag}
  - rename: {Day: OrderDate}
  - drop: [Notes, Tags]`)

type formulas struct {
	oneInput
	Steps []step `yaml:"steps" need:"true" help:"The steps, in order. Each has one of these keys."`
}

type step struct {
	catalog.Place
	Set     catalog.Map[catalog.Formula] `yaml:"set" keys:"name" help:"Fields and their formulas. Each sees those above it; a field that exists is replaced where it stands."`
	Rename  catalog.Map[catalog.Word]    `yaml:"rename" keys:"field" pick:"name" help:"Old names and new ones."`
	Drop    catalog.Words                `yaml:"drop" pick:"field" help:"Fields to remove."`
	Discard catalog.Words                `yaml:"discard" help:"Fields to remove if they are there."`
	Keep    catalog.Words                `yaml:"keep" pick:"field+as" help:"The only fields to keep, in this order."`
	Cast    catalog.Map[catalog.Word]    `yaml:"cast" keys:"field" pick:"type" help:"Fields and their new types. A value that would change is an error."`
	Split   *splitStep                   `yaml:"split" help:"Cuts text into fields."`
	Bucket  *bucketStep                  `yaml:"bucket" help:"Labels values by the first bucket that holds them."`
	JSON    *jsonStep                    `yaml:"json" help:"Takes fields out of JSON text."`
	Explode *explodeStep                 `yaml:"explode" help:"Makes a row for each item of a list."`
}

// action is one thing that a step can do.
type action struct {
	name  string
	given bool
	// apply returns the step's result and the fields that it is about.
	apply func(b *builder, in *Relation) (*Relation, []string)
}

func (s step) actions() []action {
	return []action{
		{"set", s.Set != nil, s.set}, {"rename", s.Rename != nil, s.rename}, {"drop", s.Drop != nil, s.drop},
		{"discard", s.Discard != nil, s.discard}, {"keep", s.Keep != nil, s.keep}, {"cast", s.Cast != nil, s.cast},
		{"split", s.Split != nil, s.Split.apply}, {"bucket", s.Bucket != nil, s.Bucket.apply},
		{"json", s.JSON != nil, s.JSON.apply}, {"explode", s.Explode != nil, s.Explode.apply},
	}
}

func (s *formulas) build(b *builder, in []*Relation) *Relation {
	current := in[0]
	for i, st := range s.Steps {
		actions := slices.DeleteFunc(st.actions(), func(a action) bool { return !a.given })
		if len(actions) > 1 {
			b.fail(st.Line, `a step does one thing, but this has both %s and %s; start each with "- "`, actions[0].name, actions[1].name)
		} else if len(actions) == 0 && len(b.node.Problems) == 0 {
			b.fail(st.Line, "this step is empty")
		}
		for _, a := range actions {
			earlier := len(b.node.Formulas)
			result, about := a.apply(b, current)
			if len(result.Fields) == 0 {
				return result
			}
			current = b.part(fmt.Sprintf("step %d", i+1), result)
			b.mark(i+1, current)
			b.node.Steps = append(b.node.Steps, Step{
				Summary: a.name + " " + strings.Join(about, ", "), About: about, Formulas: slices.Clone(b.node.Formulas[earlier:]), Result: current,
			})
		}
	}
	if len(b.node.Steps) == 0 {
		return current.project(columnsOf(current.Fields, ""))
	}
	if b.node.Summary = fmt.Sprintf("%d steps", len(b.node.Steps)); len(b.node.Steps) == 1 {
		b.node.Summary = b.node.Steps[0].Summary
	}
	current.Name = b.node.Name
	return current
}

// set puts as many formulas as it can into one SELECT, and starts another
// when a formula reads a field that the step has set.
func (s step) set(b *builder, in *Relation) (*Relation, []string) {
	columns, exploded := columnsOf(in.Fields, ""), false
	var fresh []string
	finish := func() *Relation {
		if exploded {
			return in.project(columns).multiplied()
		}
		return in.project(columns)
	}
	for _, entry := range s.Set {
		// A quote in a name is doubled in a formula, so only the part before one is looked for.
		mentions := func(name string) bool {
			return strings.Contains(strings.ToLower(entry.Value.Text), strings.ToLower(name[:strings.IndexAny(name+`"`, "\"`")]))
		}
		if exploded || slices.ContainsFunc(fresh, mentions) {
			in = b.part("set", finish())
			columns, exploded, fresh = columnsOf(in.Fields, ""), false, nil
		}
		scope := b.scope(in, entry.Key.Text)
		scope.CanExplode = true
		f := b.formula(entry.Value, scope)
		if b.ok(entry.Key.Line, lake.ValidFieldName(entry.Key.Text)) {
			columns, exploded, fresh = setColumn(columns, computed(entry.Key.Text, f.Expr).from(in.gives(entry.Value.Text, f.Fields...))), f.Explodes, append(fresh, entry.Key.Text)
		}
	}
	return finish(), s.Set.Keys()
}

// rename renames all at once, so that two fields can swap names.
func (s step) rename(b *builder, in *Relation) (*Relation, []string) {
	columns := columnsOf(in.Fields, "")
	for _, entry := range s.Rename {
		if f, ok := b.field(in, entry.Key); ok && given(entry.Value) {
			i := in.Fields.Index(f.Name)
			columns[i] = columns[i].named(entry.Value.Text)
		} else {
			b.doubt(entry.Value.Text)
		}
	}
	return in.project(b.distinct(columns, s.Line, "drop or rename the other first")), s.Rename.Keys()
}

func (s step) drop(b *builder, in *Relation) (*Relation, []string) {
	return in.project(columnsOf(in.Fields.Without(b.fields(in, s.Drop)...), "")), s.Drop.Texts()
}

func (s step) discard(_ *builder, in *Relation) (*Relation, []string) {
	return in.project(columnsOf(in.Fields.Without(s.Discard.Texts()...), "")), s.Discard.Texts()
}

func (s step) keep(b *builder, in *Relation) (*Relation, []string) {
	return in.project(b.distinct(b.picked(in, "", s.Keep, ""), s.Line, "list it once")), s.Keep.Texts()
}

func (s step) cast(b *builder, in *Relation) (*Relation, []string) {
	columns := columnsOf(in.Fields, "")
	for _, entry := range s.Cast {
		t := b.parseType(entry.Value)
		if f, ok := b.field(in, entry.Key); ok {
			cast := computed(f.Name, b.convert(in, entry.Key, formula.Column(f), t, formula.Cast))
			columns = setColumn(columns, cast.from(in.gives("cast to "+t.String(), f.Name)))
		}
	}
	return in.project(columns), s.Cast.Keys()
}
