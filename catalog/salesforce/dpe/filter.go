package dpe

import (
	"regexp"
	"strconv"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// operators gives each operator as a test of the field a and the value b. Those that say "not" are true of a null.
var operators = draft.Words{
	{"IsNull", "a is null"}, {"IsNotNull", "a is not null"}, {"Equals", "a = b"}, {"NotEquals", "a is distinct from b"},
	{"GreaterThan", "a > b"}, {"GreaterThanOrEquals", "a >= b"}, {"GreaterThanOrEqual", "a >= b"},
	{"LessThan", "a < b"}, {"LessThanOrEquals", "a <= b"}, {"LessThanOrEqual", "a <= b"},
	{"Contains", "contains(a, b)"}, {"DoesNotContain", "contains(a, b) is not true"}, {"StartsWith", "begins(a, b)"}, {"EndsWith", "ends(a, b)"},
	{"In", "a in (b)"}, {"NotIn", "(a in (b)) is not true"},
}

// not is what NOT means, since a test of a null is false there.
const not = "is not true"

func (im *importer) filter(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	im.Assume("a filter matches text in its own case, and a null passes IsNull, NotEquals, NotIn and DoesNotContain but no other test")
	var condition expr.Value
	var err error
	if v.Take("isDynamicFilter").True() {
		condition, err = im.scope(in).Condition(expr.Variable(im.Need(v, "filterParameterName")))
	} else {
		condition, err = criteria(v, im.scope(in))
	}
	if err != nil {
		im.Fail("%v", err)
		return in
	}
	return im.Add(n, "filter", tree.Object().Set("where", tree.Formula(condition.String())), in)
}

// criteria takes the tests and the logic of a filter, or of a filter variable's value.
func criteria(v *tree.Value, s *expr.Scope) (expr.Value, error) {
	d := draft.New()
	var numbers []int
	var tests []*expr.Node
	for i, criterion := range v.Take("criteria").All() {
		numbers = append(numbers, criterion.Take("sequence").Int(i+1))
		name := criterion.Get("sourceFieldName").String()
		tests = append(tests, test(d, criterion, s))
		keepItem(v, "criteria", name, criterion)
	}
	n, err := draft.Combine(v.TakeText("filterCondition"), numbers, tests, not)
	if d.Err() != nil {
		return expr.Value{}, d.Err()
	} else if err != nil {
		return expr.Value{}, err
	}
	return s.Condition(n)
}

func test(d *draft.Draft, criterion *tree.Value, s *expr.Scope) *expr.Node {
	field, template := expr.Field(d.Need(criterion, "sourceFieldName")), d.Translate(operators, "operator", d.Need(criterion, "operator"))
	name, text := criterion.TakeText("inputVariable"), criterion.TakeText("value")
	switch {
	case template == "":
		return field
	case name != "":
		return expr.Fill(template, field, expr.Variable(name))
	case text == "" && (template == "a = b" || template == "a is distinct from b"):
		if s.Note != nil {
			s.Note("Equals and NotEquals with no value test for null")
		}
		return expr.Op(map[bool]string{true: "is null", false: "is not null"}[template == "a = b"], field)
	case strings.Contains(template, " in ") && len(commaList(text)) > 0:
		among := expr.Op("in", field)
		for _, item := range commaList(text) {
			among.Args = append(among.Args, expr.TextOf(item))
		}
		return expr.Fill(strings.Replace(template, "a in (b)", "a", 1), among)
	}
	return expr.Fill(template, field, expr.TextOf(text))
}

var (
	jsonStart = regexp.MustCompile(`^\s*\{\s*"`)
	// braced finds a {Field} that is not inside text, which no formula of tarn's has.
	braced = regexp.MustCompile(`^(?:[^'"{]|'[^']*'|"[^"]*")*\{`)
)

// valueOf translates the value of a filter or expression variable.
func valueOf(text string, s *expr.Scope) (expr.Value, error) {
	if !jsonStart.MatchString(text) {
		return s.Formula(text, expr.Declared{})
	}
	v, err := tree.ParseJSON([]byte(text))
	if err != nil {
		return expr.Value{}, err
	} else if v.Get("criteria").Len() == 0 {
		return expr.Value{}, lake.Unknown("key", strings.Join(v.Keys, ", "), []string{"criteria"})
	}
	return criteria(v, s)
}

// Formula returns the value of a filter or expression variable as tarn's formula over some fields.
// A value that is not spelt as Salesforce spells them is taken to be tarn's already.
func Formula(text string, fields lake.Fields) (string, error) {
	if !braced.MatchString(text) {
		return text, nil
	}
	kind := draft.Kinds(nil, fields)
	s := draft.New().Scope(expr.DPE, &draft.Rows{})
	s.Field = func(name string) expr.Type { return kind(name).Type() }
	v, err := valueOf(text, s)
	if err != nil {
		return "", err
	}
	return v.String(), nil
}

// criteriaFor returns a condition as a filter's body, or draft.ErrNotCriteria.
func criteriaFor(n *expr.Node, s *expr.Scope, kept *tree.Value) (*tree.Value, error) {
	list := tree.List()
	add := func(test *expr.Node) string {
		criterion := criterionFor(test, s)
		if criterion == nil {
			return ""
		}
		list.Add(criterion.Set("sequence", tree.Int(list.Len()+1)).Fill(kept.Get(criterion.Get("sourceFieldName").String())))
		return strconv.Itoa(list.Len())
	}
	logic, err := draft.Split(n, not, func(test *expr.Node) string {
		positive := map[string]string{"!=": "=", "not in": "in"}[test.Name]
		if test.Form == expr.OperatorForm && positive != "" { // unlike Salesforce's, these drop nulls
			opposite := expr.Op(not, expr.Op(positive, test.Args...))
			if test.Is("!=") {
				opposite = expr.Op("is distinct from", test.Args...)
			}
			if test.Args[1].Form != expr.VariableForm && criterionFor(opposite, s) != nil {
				return add(opposite) + " AND " + add(expr.Op("is not null", expr.Field(test.Fields()[0])))
			}
		} else if test.Is("between") {
			if low, high := expr.Op(">=", test.Args[:2]...), expr.Op("<=", test.Args[0], test.Args[2]); criterionFor(low, s) != nil && criterionFor(high, s) != nil {
				return add(low) + " AND " + add(high)
			}
		}
		return add(test)
	})
	return tree.Object("filterCondition", logic).Set("criteria", list), err
}

// criterionFor returns the criterion that translates to a test, or nil if there is none.
func criterionFor(n *expr.Node, s *expr.Scope) *tree.Value {
	args := n.Args
	if n.Is(not) {
		args = args[0].Args
	}
	want, err := s.Restate(n)
	if len(args) == 0 || len(args[0].Fields()) != 1 || err != nil {
		return nil
	}
	candidate := tree.Object("sourceFieldName", args[0].Fields()[0])
	var values []string
	for _, arg := range args[1:] {
		if text, ok := arg.Constant(); ok {
			values = append(values, text)
		} else if arg = arg.Unconverted(); arg.Form == expr.VariableForm {
			candidate.SetText("inputVariable", arg.Name)
		}
	}
	candidate.SetText("value", strings.Join(values, ","))
	for _, operator := range operators {
		candidate.SetText("operator", operator[0])
		if got, err := s.Condition(test(draft.New(), candidate.Clone(), s)); err == nil && got.String() == want {
			return candidate
		}
	}
	return nil
}
