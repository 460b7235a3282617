package draft

import (
	"fmt"
	"slices"
	"strings"

	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// What both families assume.
const (
	OrderAssumption   = "in an order nulls are the smallest, and ties are broken by key, then by the other fields"
	LenientAssumption = "a hierarchy lists ancestors nearest first; an id that repeats leads to the least of its parents, and a cycle ends before it comes round"
)

// Idle records the keys of a definition that have no effect here, other than those that say nothing.
func (d *Draft) Idle(parts ...*tree.Value) {
	var keys []string
	for _, part := range parts {
		for key, v := range part.Entries {
			if v.Len() > 0 || !slices.Contains([]string{"", "false", "0", "None"}, v.Text) {
				keys = append(keys, key)
			}
		}
	}
	if slices.Sort(keys); keys != nil {
		d.Assume("these keys have no effect here, and are kept for an export: " + strings.Join(slices.Compact(keys), ", "))
	}
}

// Sorts records that a field's values are put in order, which depends on its type.
func (d *Draft) Sorts(in *Rows, field string) {
	t := in.Type(field)
	if t.Kind == expr.Unknown && len(t.From) > 0 && t.From[0].Stored().Kind == lake.Text && !strings.HasSuffix(strings.TrimSuffix(t.From[0].Name, "__c"), "Id") {
		d.Assume("nothing gives the type of " + t.From[0].Name + ", so in a stub it is text and 10 sorts before 9; if it is not, retype it")
	}
}

// Aggregated returns tarn's formula for an aggregate of a field, or of the rows if
// there is none, and its type. function is tarn's name, or "unique".
func (d *Draft) Aggregated(in *Rows, function, field string) (*expr.Node, expr.Type) {
	if function == "min" || function == "max" {
		d.Sorts(in, field)
	}
	return in.aggregated(function, field)
}

// Rollup adds a total to the hierarchy node that gives rows. share, if not empty, names the field of percentages.
func (d *Draft) Rollup(rows, in *Rows, name, function, field, share string) {
	d.Assume("a hierarchy's totals take each row and all below it; a percentage scales a sum at each step up, and a null one is 100")
	formula, t := d.Aggregated(in, function, field)
	if share != "" {
		in.Type(share).Expect(expr.Number)
		if rows.Node.Settings.SetText("share", share); function == "sum" && len(formula.Args) == 1 {
			formula.Args[0], t = expr.Op("*", formula.Args[0], expr.Variable("share")), expr.Number.Type()
		}
	}
	rows.Node.Settings.Child("rollup").Set(name, tree.Formula(formula.String()))
	rows.Set(name, t)
}

// ReadRollup undoes Rollup.
func (d *Draft) ReadRollup(v *tree.Value, words Words, share string) (function, field string) {
	n, err := expr.Parse(v.String(), expr.Tarn)
	if err == nil && share != "" && n.Is("sum") && len(n.Args) == 1 {
		if product := n.Args[0]; product.Is("*") && product.Args[1].String() == "$share" {
			v = tree.Text(expr.Call("sum", product.Args[0]).String())
		} else {
			d.Refuse(v.String() + " beside a share, since every sum there is scaled")
		}
	}
	return d.ReadAggregate(v, words)
}

// KeepDeclared leaves in a formula's field as much of its declaration as an export could not work out from
// the formula, whose type is got: a null for a key that was left out, and places that the formula does not need.
func KeepDeclared(field *tree.Value, typeKey, scaleKey string, declared, got expr.Type) *tree.Value {
	switch {
	case declared.Kind == expr.Unknown:
		field.Set(typeKey, tree.Null())
	case declared.Kind != expr.Number:
	case got.Scale == expr.AnyScale:
		field.Set(scaleKey, tree.Null())
	case declared.Scale <= got.Scale:
		field.Take(scaleKey)
	}
	return field
}

// Declare translates a formula back. field is what KeepDeclared left, and is given the places.
func (d *Draft) Declare(s *expr.Scope, name string, n *expr.Node, field *tree.Value, typeKey, scaleKey string) (string, expr.Declared) {
	var was expr.Type
	if field.Get(scaleKey) != nil {
		was = expr.Type{Kind: expr.Number, Scale: field.Take(scaleKey).Int(expr.AnyScale)}
	}
	untyped := field.Get(typeKey).Is(tree.NullKind)
	field.Take(typeKey)
	s.Note = func(text string) {
		if strings.HasPrefix(text, expr.UnseenNote) {
			d.Assume(text)
		}
	}
	text, declared, err := s.Export(n, was, untyped)
	if err != nil {
		d.Refuse("the formula of " + name + ": " + err.Error())
		return "null", expr.Declared{Type: expr.Text.Type()}
	}
	if declared.Rounded {
		d.Assume(fmt.Sprintf("a number that no round() fixes is declared with %d places", declared.Type.Scale))
	}
	if declared.Type.Kind == expr.Number && declared.Type.Scale != expr.AnyScale {
		field.Set(scaleKey, tree.Int(declared.Type.Scale))
	}
	return text, declared
}

// JoinPicks takes the lists of a join's fields, and returns the known fields that come from each side, under their final names.
func JoinPicks(settings *tree.Value, left, right *Rows) (picks [2][]Pick) {
	for side, in := range []*Rows{left, right} {
		if list := settings.Take([]string{"left_fields", "right_fields"}[side]); list != nil {
			picks[side] = in.ReadPicks(list)
		} else {
			picks[side] = Picks(in.Names()...)
		}
	}
	prefix, discard := settings.TakeText("right_prefix"), settings.Take("discard").Strings()
	for i, p := range picks[1] {
		if p.As == p.Field {
			picks[1][i].As = prefix + p.As
		}
	}
	for side := range picks {
		picks[side] = slices.DeleteFunc(picks[side], func(p Pick) bool { return lake.HasName(discard, p.As) })
	}
	return picks
}

// MergeKeys returns the right picks less the keys that come out once, under the name of their left ones.
func (d *Draft) MergeKeys(kind string, keys []Pick, picks [2][]Pick) []Pick {
	return slices.DeleteFunc(picks[1], func(r Pick) bool {
		merged := slices.ContainsFunc(picks[0], func(l Pick) bool {
			return lake.SameName(l.As, r.As) && slices.ContainsFunc(keys, func(k Pick) bool { return lake.SameName(k.As, l.Field) && lake.SameName(k.Field, r.Field) })
		})
		if merged && (kind == "right" || kind == "full") {
			d.Refuse("a " + kind + " join that merges the key " + r.As + "; take both keys, and coalesce them in a formula node")
		}
		return merged
	})
}
