package expr

import (
	"slices"
	"strconv"
)

const (
	// anyNumber holds a number that is read from text.
	anyNumber = "decimal(28,10)"
	// plainNumber writes a number with no needless zeros.
	plainNumber = "0.##########"
)

// Value is a formula of tarn's, and its type.
type Value struct {
	*Node
	Type Type
}

func literal(n *Node) Value { return Value{n, literalType(n)} }

// as converts a value where Salesforce would do so unasked. A stored field of no known type is taken to be of that kind.
func (s *Scope) as(v Value, k Kind) Value {
	if v.Type.Kind == Unknown || v.Type.Kind == Text {
		v.Type.Expect(k)
	}
	switch from := v.Type.Kind; {
	case from == Null, from.Family() == k.Family() && k != Integer, from == k:
		return v
	case from == Unknown && k != Integer:
		return Value{v.Node, Type{Kind: k.Family(), Scale: k.Type().Scale, From: v.Type.From}}
	case k == Integer:
		if v = s.as(v, Number); v.Type.Kind == Integer {
			return v
		}
		return Value{Call("int", Call("trunc", v.Node)), k.Type()}
	case from == Text && k == Boolean && s.Dialect == DPE && !v.Literal():
		return s.compare("=", v, literal(TextOf("true")))
	}
	return s.cast(v, k)
}

// Convert converts one of tarn's values to a kind. What does not convert is null.
func (s *Scope) Convert(v Value, k Kind) Value { return s.cast(v, k) }

// cast converts a value to a kind. What does not convert is null.
func (s *Scope) cast(v Value, k Kind) Value {
	from, t := v.Type.Kind, k.Type()
	if read := ReadAs(v.Node, k.Family()); read != nil {
		v, from = literal(read), literalType(read).Kind
	} else if v.Form == TextForm {
		s.note("the text " + v.String() + " is no " + k.Family().String() + ", so it counts as null")
	}
	switch {
	case from == k || from.Family() == k:
		return v
	case from == Null:
		return Value{Cast("cast", v.Node, t.Stored().String()), t}
	case k == Text && from == List:
		return Value{Call("array_join", v.Node, TextOf(";")), t}
	case k == Text && v.Type.Scale != 0:
		s.note("a number becomes text without needless zeros, and with at most ten places")
		return Value{Call("format_number", v.Node, TextOf(plainNumber)), t}
	case k == Text:
		return Value{Call("string", v.Node), t}
	case k == Boolean && from.Family() == Number:
		return Value{Op("!=", v.Node, NumberOf("0")), t}
	case k.Family() == Time && from.Family() == Time:
		if k == Date {
			return Value{Call("to_date", v.Node), t}
		}
		return Value{Cast("cast", v.Node, "instant"), t}
	case k.Family() == Time && from.Family() == Number:
		return s.cast(Value{Call("timestamp_seconds", s.as(v, Integer).Node), Instant.Type()}, k)
	case from == List || k == List || from.Family() == Time:
		s.fail("a " + from.String() + " cannot be used as a " + k.String())
		return v
	}
	if from == Text {
		s.note("text that cannot be read as a number, time or boolean counts as null")
	}
	switch k {
	case Date:
		v.Type.Suggest(Time)
		return Value{Call("try_to_date", v.Node), t}
	case Instant, Time:
		v.Type.Suggest(Time)
		return Value{Cast("try_cast", v.Node, "instant"), Instant.Type()}
	case Boolean:
		return Value{Cast("try_cast", v.Node, "boolean"), t}
	}
	return Value{Cast("try_cast", v.Node, anyNumber), Number.Type()}
}

// families returns the strongest family among the values written out, and among the others.
func families(values []Value) (written, computed Kind) {
	for _, v := range values {
		if k := v.Type.Kind.Family(); v.Literal() {
			written = max(written, k)
		} else if k != Null {
			computed = max(computed, k)
		}
	}
	return written, computed
}

// allRead reports whether every literal among the values can be read as a family.
func allRead(values []Value, family Kind) bool {
	return !slices.ContainsFunc(values, func(v Value) bool { return v.Literal() && ReadAs(v.Node, family) == nil })
}

func (s *Scope) allAs(values []Value, k Kind) (nodes []*Node, t Type) {
	t = Null.Type()
	for _, v := range values {
		if k > Null {
			v = s.as(v, k)
		}
		nodes, t = append(nodes, v.Node), Merge(t, v.Type)
	}
	return nodes, t
}

// comparands brings values to the family that they are compared in.
func (s *Scope) comparands(operator string, values []Value) []*Node {
	written, computed := families(values)
	k := max(written, computed)
	ordered := slices.Contains([]string{"<", "<=", ">", ">=", "between", "not between"}, operator)
	if slices.ContainsFunc(values, func(v Value) bool { return v.Form == TextForm && v.Name != "" && ReadAs(v.Node, Number) == nil }) {
		for _, v := range values {
			v.Type.expectWords()
		}
	}
	switch {
	case computed == List:
		s.fail("it compares a multivalue")
	case computed == Unknown && written == Text && allRead(values, Time):
		k = Time
	case computed == Unknown && written == Text && ordered && allRead(values, Number):
		k = Number
	case s.Dialect == DPE && k == Boolean && (computed != Boolean || slices.ContainsFunc(values, func(v Value) bool { return v.Type.Kind == Text && !v.Literal() })):
		k = Text // a checkbox is the text true or false
	}
	nodes, t := s.allAs(values, k)
	if k == Text && written != Unknown && allRead(values, Boolean) {
		t.Suggest(Boolean)
	}
	return nodes
}

func (s *Scope) compare(operator string, values ...Value) Value {
	return Value{Op(operator, s.comparands(operator, values)...), Boolean.Type()}
}

// results brings the values that a choice may give to one family: text, if they differ.
func (s *Scope) results(values []Value) ([]*Node, Type) {
	written, computed := families(values)
	k := max(written, computed)
	if slices.ContainsFunc(values, func(v Value) bool {
		own := v.Type.Kind.Family()
		return own > Null && own != k && ReadAs(v.Node, k) == nil && len(v.Type.From) == 0
	}) {
		k = Text
	}
	return s.allAs(values, k)
}

// declared converts a formula's result to the type that its field is declared with.
func (s *Scope) declared(v Value, t Type) Value {
	if t.Kind == Unknown {
		return v
	}
	if t.Kind != Text && t.Kind != List {
		v.Type.Suggest(t.Kind)
		v = s.as(v, t.Kind)
	}
	if v.Type.Kind != Unknown || t.Kind != List {
		v = s.cast(v, t.Kind)
	}
	if t.Kind == Number && t.Scale != AnyScale && (v.Type.Scale == AnyScale || v.Type.Scale > t.Scale) {
		s.note("a result is rounded to its declared places, halves away from zero, and is not cut to its declared length")
		return Value{Call("round", v.Node, NumberOf(strconv.Itoa(t.Scale))), t}
	}
	return v
}
