package expr

import (
	"slices"
	"strings"
)

// Back returns one of tarn's formulas in the scope's dialect, or says what the dialect lacks.
func (s *Scope) Back(n *Node) (*Node, error) {
	s.err, s.steps = nil, 0
	back := s.back(n)
	back = back.with(back.Args...)
	back.Comments = n.Comments
	return back, s.err
}

// Unconverted returns what a conversion converts, or the node itself.
func (n *Node) Unconverted() *Node {
	switch {
	case n.Is("string", "to_date", "try_to_date", "cast", "try_cast") && len(n.Args) == 1,
		n.Is("format_number") && len(n.Args) == 2 && n.Args[1].isText(plainNumber),
		n.Is("array_join") && len(n.Args) == 2 && n.Args[1].isText(";"):
		return n.Args[0]
	}
	return n
}

// sameAs gives the functions and operators that a dialect lacks as formulas that it has, of the arguments a, b and c.
var sameAs = map[Dialect]map[string]string{
	DPE: {
		"is null": "isnull(a)", "isnotnull": "a is not null", "is not null": "not (a is null)",
		"is true": "if(a, true, false)", "is not true": "if(a, false, true)", "is false": "if(not a, true, false)", "is not false": "if(not a, false, true)",
		"is not distinct from": "if(a is null, b is null, (a = b) is true)", "is distinct from": "if(a is null, b is not null, (a = b) is not true)",
		"between": "a >= b and a <= c", "not between": "a < b or a > c", "||": "concat(a, b)", "%": "mod(a, b)", "div": "trunc(a / b)",
		"floor": "if(a < 0, roundup(a), trunc(a))", "ceil": "if(a < 0, trunc(a), roundup(a))", "nullif": "if(a = b, null, a)",
		"date_sub": "date_add(a, -b)", "left": "substr(a, 0, b)", "ln": "log(exp(1), a)", "current": "a", "to_boolean": "lower(string(a)) = 'true'",
		"int": "trunc(value(a))",
	},
	Spark: {
		"isblank": "coalesce(trim(a), '') = ''", "roundup": "case when a < 0 then floor(a) else ceil(a) end", "int": "cast(a as integer)", "value": "cast(a as " + anyNumber + ")",
		"monthdiff": "(year(a) - year(b)) * 12 + month(a) - month(b)", "in_period": "period_offset(a, b) between c and d",
	},
}

// periods gives period_offset for each unit.
var periods = map[string]string{
	"day": "datediff(a, now())", "week": "datediff(date_trunc('week', a), date_trunc('week', now())) / 7", "month": "monthdiff(a, now())",
	"quarter": "(year(a) - year(now())) * 4 + quarter(a) - quarter(now())", "year": "year(a) - year(now())",
}

// Fill returns a formula of tarn's with arguments in the place of its fields a, b, c and d.
func Fill(template string, args ...*Node) *Node {
	n, _ := Parse(template, Tarn) // the templates are the package's own, and its tests use each
	var fill func(n *Node) *Node
	fill = func(n *Node) *Node {
		if n.Form == FieldForm {
			return append(slices.Clone(args), slices.Repeat([]*Node{Word("null")}, 4)...)[n.Name[0]-'a']
		}
		for i, arg := range n.Args {
			n.Args[i] = fill(arg)
		}
		return n
	}
	return fill(n)
}

// maxBack bounds the parts of a formula going back, since those of sameAs can double at each level.
const maxBack = 100_000

func (s *Scope) back(n *Node) *Node {
	if s.steps++; s.steps > maxBack {
		s.fail("it grows too large")
	}
	switch {
	case s.err != nil:
		return n
	case n.Form == TimeForm:
		return s.back(Cast("cast", TextOf(n.Name), n.To))
	case n.Form == VariableForm && s.Dialect != DPE:
		s.fail("it has no variables, such as $" + n.Name)
	case n.Form == CallForm && n.To == "" && tarnNames[Tarn][n.Name] != "":
		n = n.with(n.Args...)
		if n.Name = tarnNames[Tarn][n.Name]; n.Is("min", "max") && len(n.Args) > 1 {
			n.Name = map[string]string{"min": "least", "max": "greatest"}[n.Name]
		}
	}
	if other := s.respelt(n); other != nil {
		return other
	}
	if template, ok := sameAs[s.Dialect][n.Name]; ok && (n.Form == CallForm || n.Form == OperatorForm) {
		return s.back(Fill(template, n.Args...))
	}
	f, known := functions[n.Name]
	back := n.with(n.Args...)
	if n.Form == CallForm && known && f.takes(len(n.Args)) {
		back.Args = slices.Clone(n.Args)
		for i, arg := range n.Args { // Salesforce makes a whole number unasked where it needs one
			if (f.param(i) == 'i' || n.Is("sequence")) && truncated(arg) {
				back.Args[i] = arg.Args[0].Args[0]
			}
		}
	}
	back.Args = s.allBack(back.Args)
	if n.Form == CallForm && known && f.takes(len(n.Args)) && len(f.names(n.Name, s.Dialect)) > 0 {
		back.Name, back.theirs = f.names(n.Name, s.Dialect)[0], true
	} else if n.Form == CallForm || s.Dialect == DPE && (n.Form == IntervalForm || n.Form == OperatorForm && strings.HasSuffix(n.Name, "like")) {
		s.fail("it has nothing like " + n.Name)
	}
	return back
}

func (s *Scope) allBack(nodes []*Node) (back []*Node) {
	for _, n := range nodes {
		back = append(back, s.back(n))
	}
	return back
}

// respelt undoes what a translation wrote out. It returns nil for any other node.
func (s *Scope) respelt(n *Node) *Node {
	switch args := n.Args; {
	case n.To != "":
		return s.castBack(n)
	case n.Is("format_number", "array_join") && n.Unconverted() != n:
		return s.back(Call("string", args[0]))
	case truncated(n):
		if s.Dialect == Spark {
			return Cast("cast", s.back(args[0].Args[0]), "int")
		}
		return s.back(args[0])
	case n.Is("timestamp_seconds") && len(args) == 1:
		return s.back(Call("to_timestamp", args...))
	case n.Is("period_offset"):
		if len(args) != 2 || periods[args[1].Name] == "" {
			s.fail("it counts periods only in days, weeks, months, quarters and years")
			return n
		}
		return s.back(Fill(periods[args[1].Name], args[0]))
	case n.Is("blankvalue") && len(args) == 2: // tarn's takes spaces for blank
		return s.back(Fill("if(isblank(a), b, a)", args...))
	case s.Dialect == DPE:
		return s.respeltForDPE(n)
	}
	return nil
}

// truncated reports whether the node is int(trunc(x)).
func truncated(n *Node) bool {
	return n.Is("int") && len(n.Args) == 1 && n.Args[0].Is("trunc") && len(n.Args[0].Args) == 1
}

func (s *Scope) castBack(n *Node) *Node {
	value, t := n.Args[0], TypeNamed(n.To)
	name := map[Kind]string{Text: "string", Boolean: "to_boolean", Date: "to_date", Instant: "to_timestamp", Integer: "int", Number: "value"}[t.Kind]
	switch {
	case value.Is("null") && s.Dialect == DPE, value.Is("try_to_timestamp") && t.Kind == Instant:
		return s.back(value)
	case name == "":
		s.fail("it has no type like " + n.To)
		return n
	case s.Dialect == Spark && t.Kind.Family() == Number:
		return Cast("cast", s.back(value), strings.NewReplacer("integer", "int", "float", "double").Replace(n.To))
	}
	return s.back(Call(name, value))
}

func (s *Scope) respeltForDPE(n *Node) *Node {
	args := n.Args
	emptyOr := func(n *Node, name string) bool { return n.Is(name) && len(n.Args) == 2 && n.Args[1].isText("") }
	switch {
	case emptyOr(n, "=") && emptyOr(args[0], "coalesce"):
		return Call("isblank", s.back(args[0].Args[0]))
	case n.Is("coalesce") && len(args) == 2 && emptyOr(args[0], "nullif"):
		return Call("blankvalue", s.back(args[0].Args[0]), s.back(args[1]))
	case n.Is("coalesce") && len(args) > 2:
		return s.back(Call("coalesce", args[0], Call("coalesce", args[1:]...)))
	case n.Is("coalesce") && len(args) == 2:
		return s.back(Fill("if(a is null, b, a)", args...))
	case n.Is("isblank") && len(args) == 1:
		return Call("isblank", s.back(Call("trim", args...)))
	case n.Is("trunc") && len(args) == 1:
		return Call("floor", s.back(args[0]))
	case n.Is("log10") && len(args) == 1:
		return Call("log", s.back(args[0]))
	case n.Is("log") && len(args) == 1:
		return s.back(Call("ln", args...))
	case n.Is("to_date", "to_timestamp", "lag", "lead") && len(args) > 1, n.Is("trunc") && len(args) == 2 && args[1].Form == TextForm:
		s.fail("its " + n.Name + " takes no " + args[1].String())
	case n.Is("not"):
		return Call("not", s.back(args[0]))
	case n.Is("if") && len(args) == 2:
		return s.back(Call("if", args[0], args[1], Word("null")))
	case n.Is("in", "not in"):
		var tests []*Node
		for _, item := range args[1:] {
			if tests = append(tests, Op("=", args[0], item)); item.Form == VariableForm && s.Variable(item.Name).Kind == List {
				s.fail("only a filter can test the items of $" + item.Name)
			}
		}
		if n.Is("in") {
			return s.back(Op("or", tests...))
		}
		return s.back(Op("not", Op("or", tests...)))
	case n.Form == CaseForm && n.Name == "simple":
		return &Node{Form: CallForm, Name: "case", Args: s.allBack(args), theirs: true}
	case n.Form == CaseForm && len(args) > 3:
		return s.back(Call("if", args[0], args[1], Case(args[2:]...)))
	case n.Form == CaseForm:
		return s.back(Call("if", args...))
	case n.Is("+", "-") && len(args) == 2 && args[1].Form == IntervalForm && (args[1].Name == "day" || args[1].Name == "month"):
		amount := args[1].Args[0]
		if n.Is("-") {
			amount = Op("-", amount)
		}
		return s.back(Call(map[string]string{"day": "date_add", "month": "add_months"}[args[1].Name], args[0], amount))
	}
	return nil
}
