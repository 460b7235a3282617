package data360

import (
	"cmp"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

// nameOf returns a name that is written alone, or as an object's.
func nameOf(v *tree.Value) string { return cmp.Or(v.Get("name").String(), v.String()) }

// label returns a bucket's label, or null.
func label(v *tree.Value) *expr.Node {
	if text := cmp.Or(v.Get("value").String(), v.String()); text != "" {
		return expr.TextOf(text)
	}
	return expr.Word("null")
}

// choose sets a field to the label of the first bucket that holds another's value. branches are tests and labels in turn.
func (s *stepper) choose(name, source string, branches []*expr.Node, missing, otherwise *expr.Node, passes bool) {
	if name == "" || source == "" {
		s.Fail("a bucket needs a source field and a name")
	}
	s.Assume("the first bucket that holds a value wins, and a range holds its start but not its end")
	if passes {
		otherwise = expr.Call("string", expr.Field(source))
	}
	if !missing.Is("null") || !otherwise.Is("null") || branches == nil {
		branches = append(append([]*expr.Node{expr.Op("is null", expr.Field(source)), missing}, branches...), otherwise)
	}
	s.set(name, s.compute(name, expr.Case(branches...), expr.Declared{Type: expr.Text.Type()}))
}

func (s *stepper) buckets() {
	for _, field := range s.p.Get("fields").All() {
		setup := field.Get("bucketsSetup")
		source, word := nameOf(setup.Get("sourceField")), setup.Get("sourceField", "type").String()
		if algorithm := setup.Get("algorithm").String(); algorithm != "" && draft.Choose(algorithm, "NONE") == "" {
			s.block("bucketing by the algorithm %s", algorithm)
		}
		kind := expr.TypeNamed(types.Ours(word)).Kind
		if kind == expr.Unknown {
			kind = expr.Number // only a range asks
		}
		against := func(template string, operand *tree.Value) *expr.Node {
			a, b := s.operand(s.entry, expr.Field(source), kind, operand)
			return expr.Fill(template, a, b)
		}
		var branches []*expr.Node
		for _, b := range setup.Get("buckets").All() {
			if values := b.Get("sourceValues"); values.Len() > 0 {
				branches = append(branches, s.test(s.entry, source, tree.Object("operator", "EQUAL", "type", word).Set("operands", values), s.rows), label(b))
			} else if tests := bounds(against, b.Get("rangeStart"), b.Get("rangeEnd"), "a < b"); tests != nil {
				branches = append(branches, span(tests), label(b))
			}
		}
		s.choose(nameOf(field), source, branches, label(setup.Get("nullBucketValue")), label(setup.Get("defaultBucketValue")), setup.Get("isPassthroughEnabled").True())
	}
}

func (s *stepper) bucketsByTerms() {
	name, source := nameOf(s.p.Get("targetField")), nameOf(s.p.Get("sourceField"))
	if s.p.Get("multiValueResult").True() {
		s.block("bucketing into a multivalue")
	}
	var branches []*expr.Node
	for _, b := range s.p.Get("buckets").All() {
		var tests []*expr.Node
		for _, term := range b.Get("terms").All() {
			tests = append(tests, s.test(s.entry, source, term, s.rows))
		}
		branches = append(branches, s.combine(b.Get("booleanLogic"), tests), label(b))
	}
	s.choose(name, source, branches, label(s.p.Get("nullBucket")), label(s.p.Get("defaultBucket")), s.p.Get("passthroughEnabled").True())
}
