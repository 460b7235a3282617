package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

var outputKind = kindOf[output]("output", "Writes rows to an object, which it creates if need be. "+
	"All of a run's outputs are committed together, and its sources never see them.", `
from: Orders
object: OrderArchive
key: [Id]
fields: {Id: Id, Total: Amount}
missing: delete`)

type output struct {
	oneInput
	Object      catalog.Word              `yaml:"object" need:"true" pick:"object" help:"The object, or space.Object."`
	Mode        string                    `yaml:"mode" oneof:"upsert insert update delete overwrite append" means:"change rows that match, and add the rest|add only the rows that are new|change rows that match, and add none|remove the rows that match|replace all the rows|add every row" help:"How the rows meet those stored. The default is upsert with a key, and overwrite without."`
	Key         catalog.Words             `yaml:"key" pick:"target" help:"The primary key of a new object. For one that exists it can be left out."`
	Missing     string                    `yaml:"missing" oneof:"keep delete" help:"What an upsert does with stored rows that the batch lacks. The default is keep."`
	Fields      catalog.Map[catalog.Word] `yaml:"fields" keys:"target" pick:"field" help:"The object's fields and the fields or $variables that feed them. The default is every incoming field, by name."`
	AddFields   bool                      `yaml:"add_fields" help:"Whether to add fields that the object lacks, instead of failing."`
	Fit         bool                      `yaml:"fit" help:"Whether to fit values to the object's fields as Salesforce does: a number is rounded, a time cut to its date, and a list joined with semicolons."`
	Match       catalog.Words             `yaml:"match" pick:"target" help:"Unique fields of the object to match rows on, instead of its key."`
	GenerateIDs bool                      `yaml:"generate_ids" help:"Whether to make up the key of a new row that has none: a UUID for text, the next number for an integer."`
	Winner      catalog.Words             `yaml:"winner" pick:"order" help:"The order of rows that share a key. The first is written; without it they fail the run."`
	Sequence    int                       `yaml:"sequence" help:"Its turn among outputs, lowest first. Equal ones write in file order."`
	Category    string                    `yaml:"category" oneof:"profile engagement other" help:"The category of a new object."`

	// spell, set for an import, writes a setting as a flag in messages.
	spell func(setting, value string) string
}

func (s *output) setting(name, value string) string {
	if s.spell != nil {
		return s.spell(name, value)
	}
	return name + ": " + value
}

func (s *output) build(b *builder, inputs []*Relation) *Relation {
	in := inputs[0]
	b.node.Summary = s.Object.Text
	o := &Output{Node: b.node, GenerateIDs: s.GenerateIDs, sources: map[string]string{}}
	exists, ok := s.findTarget(b, o)
	if !ok {
		return nil
	}
	mapped := s.mapFields(b, in, o, exists)
	o.Mapped = fieldsOf(mapped).Names()
	if b.node.Sound && b.node.Problems.Err() == nil { // or the fields are only stand-ins
		s.settleKey(b, o, exists)
	}
	if b.node.Sound && b.node.Problems.Err() == nil {
		s.settleMode(b, o)
	}
	o.Batch = b.part("batch", in.project(s.batchColumns(b, in, o, mapped)))
	o.Distinct = len(o.Match) > 0 && o.Batch.distinctOn(o.Match)

	b.node.Summary = strings.TrimSpace(string(o.Mode) + " " + o.Name.String())
	b.node.Output, b.plan.Outputs = o, append(b.plan.Outputs, o)
	result := in.project(mapped)
	if len(o.Match) > 0 && lake.HasNames(o.Mapped, o.Match) {
		result.Key, result.Unique = o.Match, o.Batch.uniqueOn(o.Match)
	}
	return result
}

// findTarget fills in the object's name and, if it exists by this output's turn, its definition.
func (s *output) findTarget(b *builder, o *Output) (exists, ok bool) {
	if !given(s.Object) {
		return false, false
	}
	object, _, err := b.env.Object(s.Object.Text)
	if _, unknown := errors.AsType[*lake.UnknownError](err); unknown {
		if o.Name, err = lake.ParseName(s.Object.Text); (s.Mode == string(Update) || s.Mode == string(Delete)) && !s.followsOutput(b, o) {
			_, _, err = b.env.Object(s.Object.Text)
		}
	} else if err == nil {
		o.Name, o.Definition, exists, err = object.Name, object.Clone(), true, object.Writable()
		o.Stored = object
		b.mayRead(object.Files)
	}
	return s.followsOutput(b, o) || exists, b.ok(s.Object.Line, err)
}

// followsOutput takes the definition from the last output before this one to the same object, if there is one.
func (*output) followsOutput(b *builder, o *Output) bool {
	for _, earlier := range slices.Backward(b.plan.Outputs) {
		if earlier.Name.Same(o.Name) {
			o.Name, o.Definition = earlier.Name, earlier.Definition.Clone()
			return true
		}
	}
	return false
}

// mapFields returns the object's fields that the input feeds, converted, and adds new ones to the definition.
func (s *output) mapFields(b *builder, in *Relation, o *Output, exists bool) []column {
	mapping := s.Fields
	if mapping == nil {
		for _, f := range in.Fields {
			// A delete needs only the fields that it matches on.
			if s.Mode != string(Delete) || lake.HasName(append(s.Match.Texts(), o.Definition.Key...), f.Name) {
				mapping = append(mapping, catalog.Entry[catalog.Word]{Key: catalog.Word{Text: f.Name, Line: s.Object.Line}, Value: catalog.Word{Text: f.Name}})
			}
		}
	}
	var mapped []column
	for _, entry := range mapping {
		from, value, ok := b.fieldOrVariable(in, entry.Value)
		if !ok {
			continue
		}
		target, err := o.Definition.Fields.Find(entry.Key.Text)
		if err != nil && exists && !s.AddFields {
			b.fail(entry.Key.Line, "%s: %v", o.Name, lake.Advise(err, "leave the field out, or add it with "+s.setting("add_fields", "true")))
			continue
		} else if err != nil {
			target = column{Field: from}.named(entry.Key.Text).Field
			o.Definition.Fields = append(o.Definition.Fields, target)
		}
		if s.Fit {
			value = fitted(value, target.Type, b.scope(in, target.Name))
		} else if target.Type.Kind == lake.Text && from.Type.Kind != lake.Text && from.Type.Kind != lake.Null {
			s.noteText(b, entry.Key, from, o)
		}
		if target.Type.Kind != lake.Null {
			value = b.convert(in, catalog.Word{Text: target.Name, Line: entry.Key.Line}, value, target.Type, formula.Assign)
		}
		c := column{Field: target, sql: value.SQL, source: value.Field}
		if in.Fields.Index(from.Name) >= 0 {
			c, o.sources[target.Name] = c.from(in.gives("stored as "+target.Type.String(), from.Name)), from.Name
		}
		mapped = append(mapped, c)
	}
	return mapped
}

// noteText reports a value bound for a text field. The text 007 and the number
// 7 may be one code that has lost its zeros; a transform's author sees the
// types and is warned, while a file of another type is refused.
func (s *output) noteText(b *builder, target catalog.Word, from lake.Field, o *Output) {
	message := fmt.Sprintf("%s is %s here but text in %s", target.Text, from.Type.WithArticle(), o.Name)
	if s.spell != nil {
		b.fail(0, "%s; to store it as text, say %s", message, s.spell("type", target.Text+"=text"))
	} else {
		b.warn(target.Line, "%s, so it is stored as text; a cast would say that this is meant", message)
	}
}

func (s *output) settleKey(b *builder, o *Output, exists bool) {
	d, line := &o.Definition, cmp.Or(lineOf(s.Key), s.Object.Line)
	if exists && s.Key != nil && !lake.SameNames(s.Key.Texts(), d.Key) {
		b.fail(line, "the key of %s is (%s), not (%s); change it with `tarn object alter --key`, or match on other fields with %s",
			o.Name, strings.Join(d.Key, ", "), strings.Join(s.Key.Texts(), ", "), s.setting("match", s.Key[0].Text))
		return
	}
	if !exists {
		d.Key, d.Category = s.Key.Texts(), lake.Other
		if category, err := lake.ParseCategory(s.Category); err == nil {
			d.Category = category
		}
		if s.GenerateIDs && len(d.Key) == 1 && d.Fields.Index(d.Key[0]) < 0 {
			d.Fields = slices.Insert(d.Fields, 0, lake.Field{Name: d.Key[0], Type: lake.Text.Type()})
		}
	}
	var err error
	if *d, err = d.Checked(); !b.ok(line, err) {
		return
	}
	if o.Match = d.Key; len(s.Match) > 0 {
		o.Match, err = lake.CheckKey(d.Fields, s.Match.Texts())
		b.ok(lineOf(s.Match), err)
	}
	if key, _ := d.Fields.Find(strings.Join(d.Key, ",")); s.GenerateIDs && key.Type.Kind != lake.Text && key.Type.Kind != lake.Integer {
		b.fail(line, "ids can be generated only for a key of one text or integer field")
	}
}

func (s *output) settleMode(b *builder, o *Output) {
	keyed := len(o.Match) > 0
	if o.Mode = Mode(s.Mode); o.Mode == "" {
		if o.Mode = Overwrite; keyed {
			o.Mode = Upsert
		}
	}
	o.DeleteMissing = s.Missing == "delete" || o.Mode == Overwrite
	adds := o.Mode != Update && o.Mode != Delete
	needed := o.Match
	if adds {
		needed = slices.Concat(needed, o.Definition.Key)
	}
	unmapped := slices.DeleteFunc(slices.Clone(needed), func(name string) bool {
		return slices.Contains(o.Mapped, name) || s.GenerateIDs && slices.Contains(o.Definition.Key, name)
	})
	switch {
	case !keyed && o.Mode != Overwrite && o.Mode != Append:
		b.fail(s.Object.Line, "%s needs a key to match rows on; give one with %s, or use %s", o.Mode, s.setting("key", "Id"), s.setting("mode", "append"))
	case s.Missing != "" && o.Mode != Upsert:
		b.fail(s.Object.Line, "%s is for an upsert, which needs a key", s.setting("missing", s.Missing))
	case s.GenerateIDs && !adds:
		b.fail(s.Object.Line, "%s adds no rows, so it needs no generated ids", o.Mode)
	case len(s.Winner) > 0 && !keyed:
		b.fail(lineOf(s.Winner), "a winner is chosen among rows that share a key, and there is no key")
	case len(unmapped) > 0 && slices.Contains(o.Match, unmapped[0]):
		b.fail(s.Object.Line, "nothing is written to %s, which rows of %s are matched on", unmapped[0], o.Name)
	case len(unmapped) > 0:
		b.fail(s.Object.Line, "nothing is written to %s, the key of %s; map it, or say %s", unmapped[0], o.Name, s.setting("generate_ids", "true"))
	}
}

// batchColumns returns all the object's fields, and then those of the input that only choose a winner.
func (s *output) batchColumns(b *builder, in *Relation, o *Output, mapped []column) []column {
	var columns []column
	for _, f := range o.Definition.Fields {
		c := column{Field: f, sql: formula.Null(f.Type).SQL}
		if i := fieldsOf(mapped).Index(f.Name); i >= 0 {
			c = mapped[i]
		}
		columns = append(columns, c)
	}
	order := s.winnerOrder(b, in)
	if modified := o.Definition.RecordModified; len(order) == 0 && len(o.Match) > 0 && o.sources[modified] != "" {
		order = Order{{Field: o.sources[modified], Direction: " DESC"}}
	}
	if len(order) == 0 {
		return columns
	}
	for _, name := range in.Key {
		order = append(order, Sort{Field: name})
	}
	for i, term := range order {
		if term.Field == placeInFiles {
			// DuckDB numbers rows in the order of the scan, whatever the setting for insertion order.
			place := formula.Expr{SQL: "row_number() OVER ()", Type: lake.Integer.Type()}
			o.Winner = append(o.Winner, term)
			return append(columns, computed(placeInFiles, place))
		} else if follow([]string{term.Field}, columns) == nil {
			f, _ := in.Fields.Find(term.Field)
			columns = append(columns, computed(fmt.Sprintf("%s_order%d", lake.HiddenPrefix, i), formula.Column(f)))
		}
		o.Winner = append(o.Winner, Sort{Field: follow([]string{term.Field}, columns)[0], Direction: term.Direction})
	}
	for _, name := range o.Mapped {
		o.Winner = append(o.Winner, Sort{Field: name})
	}
	return columns
}
