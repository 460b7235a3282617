package data360

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

// operators gives each as a test of the field a and one operand b.
var operators = draft.Words{
	{"EQUAL", "a = b"}, {"EQUALS", "a = b"}, {"NOT", "a != b"}, {"NOT_EQUAL", "a != b"}, {"IS_NULL", "a is null"}, {"IS_NOT_NULL", "a is not null"},
	{"GREATER_THAN", "a > b"}, {"GREATER_OR_EQUAL", "a >= b"}, {"GREATER_THAN_OR_EQUAL", "a >= b"},
	{"LESS_THAN", "a < b"}, {"LESS_OR_EQUAL", "a <= b"}, {"LESS_THAN_OR_EQUAL", "a <= b"}, {"IN_RANGE", inRange},
	{"LIKE", "a like b"}, {"STARTS_WITH", "startswith(a, b)"}, {"ENDS_WITH", "endswith(a, b)"}, {"CONTAINS", "contains(a, b)"}, {"DOES_NOT_CONTAIN", "not contains(a, b)"},
}

const (
	inRange = "a between b and c"
	fiscal  = "the fiscal year starts in January"
)

var periods = draft.Words{
	{"N_DAYS", "day"}, {"N_WEEKS", "week"}, {"N_MONTHS", "month"}, {"N_QUARTERS", "quarter"}, {"N_YEARS", "year"},
	{"N_FISCAL_QUARTERS", "quarter"}, {"N_FISCAL_YEARS", "year"},
}

// parse reads a formula, which the API may have escaped as HTML.
func parse(text string) (*expr.Node, error) {
	n, err := expr.Parse(text, expr.Spark)
	if plain := html.UnescapeString(text); err != nil && plain != text {
		return expr.Parse(plain, expr.Spark)
	}
	return n, err
}

// filter adds a filter whose parameters are p.
func (im *importer) filter(e *entry, n *draft.Node, p *tree.Value, in *draft.Rows) *draft.Rows {
	var condition *expr.Node
	var err error
	if e.action == "sqlFilter" {
		condition, err = parse(im.Need(p, "sqlFilterExpression"))
	} else {
		im.Assume("a filter matches text in its own case, empty text is not null, and a null passes no test but IS_NULL")
		var tests []*expr.Node
		for _, x := range p.Get("filterExpressions").All() {
			tests = append(tests, im.test(e, im.Need(x, "field"), x, in))
		}
		condition = im.combine(p.Get("filterBooleanLogic"), tests)
	}
	var where expr.Value
	if err == nil {
		where, err = im.Scope(expr.Spark, in).Condition(condition)
	}
	if err != nil {
		e.block("a filter (%v)", err)
	}
	if e.obstacle != "" {
		return nil
	}
	return im.Add(n, "filter", tree.Object().Set("where", tree.Formula(where.String())), in)
}

// combine joins tests by logic that numbers them from 1.
func (im *importer) combine(logic *tree.Value, tests []*expr.Node) *expr.Node {
	numbers := make([]int, len(tests))
	for i := range numbers {
		numbers[i] = i + 1
	}
	n, err := draft.Combine(logic.String(), numbers, tests, "not")
	if err != nil {
		im.Fail("%v", err)
		return expr.Word("true")
	}
	return n
}

// test returns what an operator and its operands ask of a field.
func (im *importer) test(e *entry, name string, x *tree.Value, in *draft.Rows) *expr.Node {
	word, operands := x.Get("operator").String(), x.Get("operands").All()
	template, field := operators.Ours(word), expr.Field(name)
	kind := expr.TypeNamed(types.Ours(cmp.Or(x.Get("type").String(), x.Get("opType").String()))).Kind
	if kind != expr.Text {
		in.Type(name).Expect(kind)
		in.Type(name).Suggest(kind)
	}
	against := func(template string, operand *tree.Value) *expr.Node {
		a, b := im.operand(e, field, kind, operand)
		if in.Type(name).Kind == expr.List && (template == "a = b" || template == "a != b") {
			im.Assume("a multivalue equals a value if any of its items does")
			template = strings.Replace(strings.Replace(template, "a != b", "not a = b", 1), "a = b", "array_contains(a, b)", 1)
		}
		return expr.Fill(template, a, b)
	}
	switch {
	case template == "":
		e.block("the filter operator %q", word)
		return expr.Word("true")
	case !strings.Contains(template, "b"):
		return expr.Fill(template, field)
	case len(operands) == 0:
		im.Fail("%s of %s has no operands", word, name)
		return expr.Word("true")
	case template == inRange:
		im.Assume("a range holds both its ends, a null end is open, and a relative date is the whole of its period, in UTC")
		return span(bounds(against, operands[0], tree.List(operands[1:]...).Add(nil).Items[0], "a <= b"))
	}
	var tests []*expr.Node
	for _, operand := range operands {
		tests = append(tests, against(template, operand))
	}
	return anyOf(tests)
}

// bounds returns the tests of the ends of a range that are given. upper is that of the high end.
func bounds(against func(template string, operand *tree.Value) *expr.Node, low, high *tree.Value, upper string) (tests []*expr.Node) {
	for i, end := range []*tree.Value{low, high} {
		if end.String() != "" || end.Get("argument").String() != "" {
			tests = append(tests, against([]string{"a >= b", upper}[i], end))
		}
	}
	return tests
}

// span joins the tests of a range's ends.
func span(tests []*expr.Node) *expr.Node {
	switch {
	case len(tests) == 0:
		return expr.Word("true")
	case len(tests) == 1 || !tests[1].Is("<=") || tests[0].Args[0].String() != tests[1].Args[0].String():
		return expr.Op("and", tests...)
	}
	subject, low, high := tests[0].Args[0], tests[0].Args[1], tests[1].Args[1]
	if subject.Is("period_offset") {
		return expr.Call("in_period", subject.Args[0], subject.Args[1], low, high)
	}
	return expr.Op("between", subject, low, high)
}

// anyOf joins the tests of one operator's operands: a value must match any of them, or, if the operator denies, none.
func anyOf(tests []*expr.Node) *expr.Node {
	first := tests[0]
	denies := first.Is("!=", "not")
	if len(tests) > 1 && first.Is("=", "!=") && !slices.ContainsFunc(tests, func(t *expr.Node) bool { return t.Args[0].String() != first.Args[0].String() }) {
		among := expr.Op(map[bool]string{false: "in", true: "not in"}[denies], first.Args[0])
		for _, t := range tests {
			among.Args = append(among.Args, t.Args[1])
		}
		return among
	}
	return expr.Op(map[bool]string{false: "or", true: "and"}[denies], tests...)
}

// operand returns a field and an operand of a kind, in the terms in which they compare.
func (im *importer) operand(e *entry, field *expr.Node, kind expr.Kind, operand *tree.Value) (a, b *expr.Node) {
	if operand.Is(tree.ObjectKind) {
		word := operand.Get("type").String()
		operand = operand.Get("argument")
		if unit := periods.Ours(word); unit != "" {
			if strings.Contains(strings.ToUpper(word), "FISCAL") {
				im.Assume(fiscal)
			} else if unit == "week" {
				im.Assume("a week starts on Monday")
			}
			return expr.Call("period_offset", field, expr.TextOf(unit)), expr.NumberOf(strconv.Itoa(operand.Int(0)))
		} else if kind = expr.Time; draft.Choose(word, "ABSOLUTE", "DATE", "DATE_ONLY", "DATETIME", "") == "" && word != "" {
			e.block("a date of the type %s", word)
		}
	}
	b = expr.TextOf(operand.String())
	if ms, err := strconv.ParseInt(b.Name, 10, 64); err == nil && kind.Family() == expr.Time {
		b.Name = time.UnixMilli(ms).UTC().Format(time.RFC3339Nano)
	}
	if read := expr.ReadAs(b, kind.Family()); read != nil {
		b = read
	}
	if b.To == "date" && kind != expr.Date { // which stands for the whole day
		field = expr.Call("to_date", field)
	}
	return field, b
}
