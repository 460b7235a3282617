package expr

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Scope is where a formula of Salesforce's stands.
type Scope struct {
	Dialect Dialect
	// Field and Variable give the type of a name.
	Field, Variable func(name string) Type
	// Window allows the functions that look at other rows.
	Window bool
	// Note, if set, is told each assumption.
	Note func(string)

	err   error
	steps int
}

func (s *Scope) note(text string) {
	if s.Note != nil && text != "" {
		s.Note(text)
	}
}

func (s *Scope) fail(reason string) {
	if s.err == nil {
		s.err = errors.New(reason)
	}
}

// Declared is what a definition says of a formula's field. The zero value says nothing.
type Declared struct {
	Type Type
	// Default, unless empty, stands in for null.
	Default string
	// Rounded is true if an export had to declare places that the formula does not round to.
	Rounded bool
}

// Formula translates the text of a formula.
func (s *Scope) Formula(text string, d Declared) (Value, error) {
	n, err := Parse(text, s.Dialect)
	if err != nil {
		return Value{}, err
	}
	return s.Translate(n, d)
}

// Translate returns tarn's formula for one of the dialect's.
func (s *Scope) Translate(n *Node, d Declared) (Value, error) {
	s.err = nil
	v := s.value(n)
	if v.Is("explode") { // around which nothing can stand
		if v.Type.Kind == Unknown {
			v.Type = d.Type
		}
		d = Declared{}
	}
	if v = s.declared(v, d.Type); d.Default != "" {
		fallback := s.declared(literal(TextOf(d.Default)), Type{Kind: v.Type.Kind.Family(), Scale: d.Type.Scale})
		v = Value{Call("coalesce", v.Node, fallback.Node), Merge(v.Type, fallback.Type)}
	}
	v.Node = v.with(v.Args...)
	v.Comments = n.Comments
	return v, s.err
}

// Condition is Translate for a formula that must be true or false.
func (s *Scope) Condition(n *Node) (Value, error) {
	return s.Translate(n, Declared{Type: Boolean.Type()})
}

func (s *Scope) value(n *Node) Value {
	switch n.Form {
	case FieldForm:
		return Value{n, s.Field(n.Name)}
	case VariableForm:
		return Value{n, s.Variable(n.Name)}
	case TextForm, NumberForm, WordForm, TimeForm:
		return literal(n)
	}
	args := make([]Value, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.value(arg)
	}
	s.noteUnseen(n)
	switch {
	case n.Form == IntervalForm:
		return Value{n.with(s.as(args[0], Integer).Node), Type{}}
	case n.Form == CaseForm:
		return s.choice(n.Name, args)
	case n.To != "":
		return s.castTo(args[0], n.To)
	case n.Form == OperatorForm, n.Is("and", "or") && len(args) > 1, n.Is("not") && len(args) == 1:
		return s.operator(n.Name, args)
	case n.Is("case") && len(args) > 2:
		return s.choice("simple", args)
	}
	name := tarnNames[s.Dialect][strings.ToLower(n.Name)]
	switch f, known := functions[name]; {
	case !known:
		s.fail("it calls " + n.Name + ", which tarn does not have")
	case !f.takes(len(args)) || n.Distinct:
		s.fail(fmt.Sprintf("it calls %s with %d arguments", n.Name, len(args)))
	case f.window && !s.Window:
		s.fail("it calls " + n.Name + " outside a compute relative node")
	default:
		s.note(f.doubt)
		return s.call(name, args)
	}
	return literal(Word("null"))
}

func (s *Scope) castTo(v Value, name string) Value {
	t := TypeNamed(name)
	switch {
	case t.Kind == Unknown:
		s.fail("it casts to " + name + ", which tarn does not have")
		return v
	case t.Kind == Integer:
		return s.as(s.cast(v, Number), Integer)
	case name == anyNumber || v.Type.Kind == Null:
		return s.cast(v, t.Kind)
	}
	return s.declared(s.cast(v, t.Kind), t)
}

func (s *Scope) choice(name string, args []Value) Value {
	nodes, first := make([]*Node, len(args)), 0
	var tests, results []Value
	if name == "simple" {
		tests, first = args[:1:1], 1
	}
	isTest := func(i int) bool { return i < first || (i-first)%2 == 0 && i+1 < len(args) }
	for i := first; i < len(args); i++ {
		if isTest(i) {
			tests = append(tests, args[i])
		} else {
			results = append(results, args[i])
		}
	}
	var testNodes []*Node
	if name == "simple" {
		testNodes = s.comparands("=", tests)
	} else {
		testNodes, _ = s.allAs(tests, Boolean)
	}
	resultNodes, t := s.results(results)
	for i := range nodes {
		if isTest(i) {
			nodes[i], testNodes = testNodes[0], testNodes[1:]
		} else {
			nodes[i], resultNodes = resultNodes[0], resultNodes[1:]
		}
	}
	return Value{&Node{Form: CaseForm, Name: name, Args: nodes}, t}
}

func (s *Scope) operator(name string, args []Value) Value {
	boolean := Boolean.Type()
	null := slices.IndexFunc(args, func(v Value) bool { return v.Is("null") })
	switch {
	case name == "not" && args[0].Is("is null"):
		return Value{Op("is not null", args[0].Args...), boolean}
	case name == "and" || name == "or" || name == "not" || strings.HasSuffix(name, "true") || strings.HasSuffix(name, "false"):
		nodes, _ := s.allAs(args, Boolean)
		return Value{Op(name, nodes...), boolean}
	case strings.HasSuffix(name, "null"):
		return Value{Op(name, args[0].Node), boolean}
	case strings.HasSuffix(name, "like"):
		nodes, _ := s.allAs(args, Text)
		return Value{Op(name, nodes...), boolean}
	case name == "||":
		return s.call("concat", args)
	case slices.Contains(levels[sumLevel], name) || slices.Contains(levels[productLevel], name):
		return s.arithmetic(name, args)
	case strings.HasSuffix(name, "in") && len(args) == 2 && args[1].Type.Kind == List:
		return Value{Op(name, s.as(args[0], Text).Node, args[1].Node), boolean}
	case null < 0 || strings.HasSuffix(name, "in") || strings.HasSuffix(name, "from"):
		if name == "!=" && s.Dialect == DPE {
			s.note("in a formula, != with a null on either side is not true")
		}
		return s.compare(name, args...)
	case s.Dialect == DPE && (name == "=" || name == "!="):
		s.note("a comparison with NULL tests whether the value is null")
		return Value{Op(map[string]string{"=": "is null", "!=": "is not null"}[name], args[1-null].Node), boolean}
	}
	s.note("a comparison with null is never true")
	return Value{Cast("cast", Word("null"), "boolean"), boolean}
}

func (s *Scope) arithmetic(name string, args []Value) Value {
	a, b := args[0], args[len(args)-1]
	if name == "+" && (a.Form == IntervalForm || b.Type.Kind.Family() == Time) {
		a, b = b, a
	}
	switch sum := len(args) == 2 && (name == "+" || name == "-"); {
	case sum && b.Form == IntervalForm:
		if a = s.as(a, Time); slices.Contains([]string{"hour", "minute", "second"}, b.Name) {
			a = s.cast(a, Instant)
		}
		return Value{Op(name, a.Node, b.Node), a.Type.Kind.Type()}
	case sum && a.Type.Kind.Family() == Time && b.Type.Kind.Family() == Time && name == "-":
		return s.call("datediff", args)
	case sum && a.Type.Kind.Family() == Time:
		if name == "-" {
			b = s.arithmetic("-", []Value{b})
		}
		return s.call("date_add", []Value{a, b})
	case name == "+" && s.Dialect == DPE && a.Type.Kind == Text && b.Type.Kind == Text:
		return s.call("concat", args)
	}
	nodes, t := s.allAs(args, Number)
	switch t.From = nil; {
	case name == "-" && len(nodes) == 1 && nodes[0].Form == NumberForm && nodes[0].Name[0] != '-':
		return literal(NumberOf("-" + nodes[0].Name))
	case name == "/":
		s.note("dividing by zero gives null")
		t = Number.Type()
	case name == "*" && t.Scale > 0:
		t.Scale = s.as(a, Number).Type.Scale + s.as(b, Number).Type.Scale
	}
	return Value{Op(name, nodes...), t}
}

// places returns the number of places that round or trunc is asked for.
func places(args []*Node) int {
	if len(args) < 2 {
		return 0
	}
	n, _ := strconv.Atoi(args[1].Name)
	return max(n, 0)
}
