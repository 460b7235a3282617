package expr

import (
	"slices"
	"strings"
)

var paramKinds = map[byte]Kind{'t': Text, 'n': Number, 'i': Integer, 'd': Time, 'b': Boolean}

// call applies one of tarn's functions, by its own name, to arguments that are as many as it takes.
func (s *Scope) call(name string, args []Value) Value {
	if v, ok := s.rewritten(name, args); ok {
		return v
	}
	if slices.Contains([]string{"upper", "lower", "initcap", "trim", "ltrim", "rtrim"}, name) {
		args[0].Type.expectWords()
	}
	f := functions[name]
	nodes := make([]*Node, len(args))
	var shared []Value
	for i, v := range args {
		switch letter := f.param(i); {
		case letter == '=':
			shared = append(shared, v)
		case letter == 'p' && (v.Type.Scale != 0 || v.Type.Kind == List):
			v = s.cast(v, Text)
		case paramKinds[letter] != Unknown:
			v = s.as(v, paramKinds[letter])
		}
		args[i], nodes[i] = v, v.Node
	}
	t := f.result.Type()
	if shared != nil {
		var results []*Node
		results, t = s.results(shared)
		nodes = append(nodes[:len(nodes)-len(results)], results...)
	} else if f.result == Unknown {
		t = args[0].Type
	}
	switch name {
	case "round", "trunc", "floor", "ceil", "roundup":
		if t.Kind == Number {
			t = Type{Kind: Number, Scale: places(nodes)}
		}
	case "mod":
		t = Merge(t, args[1].Type)
	case "split":
		t.Item = Text
	case "sequence":
		t.Item = args[0].Type.Kind
	case "explode":
		t = args[0].Type.Item.Type()
	}
	if t.Kind.Family() == Number && shared == nil && !f.window {
		t.From = nil
	}
	return Value{Call(name, nodes...), t}
}

// rewritten translates the calls that are not just tarn's function of the same arguments.
func (s *Scope) rewritten(name string, args []Value) (_ Value, ok bool) {
	if len(args) == 0 {
		return Value{}, false
	}
	first, result, empty := args[0], functions[name].result, TextOf("")
	switch name {
	case "if":
		if len(args) == 3 && first.Is("is null") && first.Args[0].String() == args[2].String() {
			return s.call("coalesce", []Value{args[2], args[1]}), true
		}
	case "isnull":
		return s.operator("is null", args), true
	case "isnotnull":
		return s.operator("is not null", args), true
	case "isblank":
		if first.Type.Kind > Text {
			return s.operator("is null", args), true
		}
		return Value{Op("=", Call("coalesce", s.cast(first, Text).Node, empty), empty), Boolean.Type()}, true
	case "blankvalue":
		nodes, t := s.results(args)
		if t.Kind == Text {
			nodes[0] = Call("nullif", nodes[0], empty)
		}
		return Value{Call("coalesce", nodes...), t}, true
	case "string", "value", "to_boolean":
		return s.cast(first, result), true
	case "to_date", "to_timestamp":
		return s.parsedTime(name, args), true
	case "date_add", "add_months":
		if s.Dialect == DPE && first.Type.Kind == Instant { // which keeps its time of day
			unit := map[string]string{"date_add": "day", "add_months": "month"}[name]
			return s.arithmetic("+", []Value{first, {Node: &Node{Form: IntervalForm, Name: unit, Args: []*Node{s.as(args[1], Integer).Node}}}}), true
		}
	case "log":
		if s.Dialect == DPE && len(args) == 1 {
			s.note("LOG of one number is to base 10")
			return s.call("log10", args), true
		}
	case "trunc":
		if len(args) == 2 && args[1].Form == TextForm {
			return Value{Call(name, s.as(first, Time).Node, args[1].Node), Date.Type()}, true
		}
		args[0] = s.as(first, Number)
	case "explode":
		if first.Type.Kind == Text || first.Type.Kind == Unknown && len(first.Type.From) > 0 {
			s.note("a multivalue that is stored as text has semicolons between its items")
			return s.call(name, []Value{s.call("split", []Value{first, literal(TextOf(";"))})}), true
		}
	case "sequence":
		kind := Integer
		if slices.ContainsFunc(args[:2], func(v Value) bool { return v.Type.Kind.Family() == Time }) {
			kind = Date
		}
		for i := range 2 {
			args[i] = s.cast(s.as(args[i], kind), kind)
		}
	}
	return Value{}, false
}

func (s *Scope) parsedTime(name string, args []Value) Value {
	text, kind := args[0], functions[name].result
	if len(args) == 1 || text.Type.Kind.Family() == Time {
		return s.cast(text, kind)
	}
	if pattern := args[1].Name; strings.HasPrefix(pattern, "yyyy-MM-dd") {
		text.Type.Suggest(Time)
	}
	s.note("text that cannot be read as a number, time or boolean counts as null")
	n := Call("try_"+name, text.Node, args[1].Node)
	if kind == Instant {
		n = Cast("cast", n, "instant")
	}
	return Value{n, kind.Type()}
}
