package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/formula"
	"tarn/lake"
)

// Condition is a formula cut into the tests that and, or else or, joins at its top.
type Condition struct {
	Tests []string
	// Any is true if one test is enough.
	Any bool
}

// ReadCondition cuts up a formula. One that has a fault or a comment stays whole.
func ReadCondition(text string) Condition {
	if strings.TrimSpace(text) == "" {
		return Condition{}
	}
	joints := jointsOf(text)
	c, from := Condition{Any: slices.ContainsFunc(joints, isOr)}, 0
	for _, t := range joints {
		if isOr(t) == c.Any {
			c.Tests, from = append(c.Tests, strings.TrimSpace(text[from:t.Start])), t.End
		}
	}
	c.Tests = append(c.Tests, strings.TrimSpace(text[from:]))
	return c
}

func isOr(t formula.Token) bool { return strings.EqualFold(t.Text, "or") }

// jointsOf returns each and and or that is outside brackets, case and between.
func jointsOf(text string) (joints []formula.Token) {
	tokens, err := formula.Tokens(text)
	if err != nil {
		return nil
	}
	depth, between, end := 0, false, 0
	for _, t := range tokens {
		if strings.TrimSpace(text[end:t.Start]) != "" {
			return nil
		}
		if end = t.End; t.Kind != formula.Name && t.Kind != formula.Symbol {
			continue
		}
		switch word := strings.ToLower(t.Text); {
		case word == "(" || word == "case":
			depth++
		case word == ")" || word == "end":
			depth--
		case depth > 0:
		case word == "between" || word == "and" && between:
			between = !between
		case word == "and" || word == "or":
			joints = append(joints, t)
		}
	}
	return joints
}

// String joins the tests, with brackets round any that would otherwise change its meaning.
func (c Condition) String() string {
	tests := slices.Clone(c.Tests)
	for i, test := range tests {
		commented := strings.Contains(test, "--") || strings.Contains(test, "/*")
		if len(tests) > 1 && commented && jointsOf(test+" and 1") == nil {
			tests[i] = "(" + test + "\n)"
		} else if len(tests) > 1 && !c.Any && slices.ContainsFunc(jointsOf(test), isOr) {
			tests[i] = "(" + test + ")"
		}
	}
	if c.Any {
		return strings.Join(tests, " or ")
	}
	return strings.Join(tests, " and ")
}

// Comparison is one way to test a field.
type Comparison struct {
	Name, Help string
	// template has {f} for the field, and {v} for a value or {vs} for several.
	template string
	suits    func(lake.Type) bool
}

func ofKind(kind lake.Kind) func(lake.Type) bool {
	return func(t lake.Type) bool { return t.Kind == kind }
}
func anyType(lake.Type) bool   { return true }
func ordered(t lake.Type) bool { return t.Kind != lake.Boolean && t.Kind != lake.List }

var comparisons = []Comparison{
	{"is true", "", "{f}", ofKind(lake.Boolean)},
	{"is false", "", "not {f}", ofKind(lake.Boolean)},
	{"=", "equals", "{f} = {v}", ordered},
	{"!=", "differs from; a null does not", "{f} != {v}", ordered},
	{">", "greater than, after", "{f} > {v}", ordered},
	{">=", "at least, on or after", "{f} >= {v}", ordered},
	{"<", "less than, before", "{f} < {v}", ordered},
	{"<=", "at most, on or before", "{f} <= {v}", ordered},
	{"is one of", "in a list", "{f} in ({vs})", ordered},
	{"is none of", "not in a list", "{f} not in ({vs})", ordered},
	{"contains", "", "contains({f}, {v})", ofKind(lake.Text)},
	{"starts with", "", "startswith({f}, {v})", ofKind(lake.Text)},
	{"ends with", "", "endswith({f}, {v})", ofKind(lake.Text)},
	{"is null", "has no value", "{f} is null", anyType},
	{"is not null", "has a value", "{f} is not null", anyType},
}

// Comparisons returns the ways to test a field of a type.
func Comparisons(t lake.Type) []Comparison {
	return slices.DeleteFunc(slices.Clone(comparisons), func(c Comparison) bool { return !c.suits(t) })
}

// TakesValue reports whether the field is compared with something.
func (c Comparison) TakesValue() bool { return strings.Contains(c.template, "{v") }

// TakesList reports whether that is several values, between commas.
func (c Comparison) TakesList() bool { return strings.Contains(c.template, "{vs}") }

// Test is a field compared with a value as a person types it: without quotes, or as $Variable.
type Test struct {
	Field lake.Field
	Comparison
	Value string
}

// Formula returns the test as a formula, or why its value does not fit the field.
func (t Test) Formula() (string, error) {
	var values []string
	if t.TakesList() {
		var err error
		if values, err = lake.SplitList(t.Value); err != nil || len(values) == 0 {
			return "", errors.New("list one or more values between commas, with double quotes round any that holds a comma")
		}
	} else if t.TakesValue() {
		values = []string{t.Value}
	}
	for i, value := range values {
		var err error
		if values[i], err = literal(t.Field.Type, value); err != nil {
			return "", err
		}
	}
	value := strings.Join(values, ", ")
	return strings.NewReplacer("{f}", formula.QuoteName(t.Field.Name), "{v}", value, "{vs}", value).Replace(t.template), nil
}

func literal(t lake.Type, typed string) (string, error) {
	if name, ok := strings.CutPrefix(typed, "$"); ok && formula.ValidVariableName(name) {
		return typed, nil
	}
	if t.Kind == lake.Integer || t.Kind == lake.Decimal { // a bound may have more places than the values
		t = lake.DecimalOf(lake.MaxPrecision, 10)
	}
	if _, err := lake.ParseCell(t, typed); err != nil && t.Kind == lake.Decimal {
		return "", fmt.Errorf("%q is not a number; write it like 1234.5", typed)
	} else if err != nil {
		return "", err
	}
	switch {
	case t.Kind == lake.Text:
		return formula.QuoteText(typed), nil
	case t.Temporal():
		return formula.QuoteText(strings.TrimSpace(typed)), nil
	}
	return strings.TrimSpace(typed), nil
}

// ReadTest returns the test that gives exactly a formula, if there is one.
func ReadTest(text string, fields lake.Fields) (Test, bool) {
	references := formula.References(text)
	if len(references) != 1 || fields.Index(references[0].Text) < 0 {
		return Test{}, false
	}
	tokens, _ := formula.Tokens(text) // it has references, so it is sound
	var values []string
	for _, t := range tokens {
		switch t.Kind {
		case formula.String, formula.Number:
			values = append(values, t.Text)
		case formula.VariableName:
			values = append(values, "$"+t.Text)
		}
	}
	test := Test{Field: fields[fields.Index(references[0].Text)], Value: strings.Join(values, ", ")}
	for _, test.Comparison = range Comparisons(test.Field.Type) {
		if written, err := test.Formula(); err == nil && written == text {
			return test, true
		}
	}
	return Test{}, false
}
