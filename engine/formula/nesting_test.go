package formula_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tarn/engine/formula"
	"tarn/lake"
)

func nested(shape, core string, depth int) string {
	for range depth {
		core = fmt.Sprintf(shape, core)
	}
	return core
}

// Each shape gives back the value that it is given, and its SQL mentions that value more than once.
func TestSQLGrowsLinearlyWithNesting(t *testing.T) {
	s := scene{}.withText(t, "n", lake.Integer.Type(), "7").withText(t, "t", lake.Text.Type(), "Ab").withText(t, "d", lake.Date.Type(), "2025-03-01")
	for shape, core := range map[string]string{
		"int(%s / 1)": "n", "int(string(%s))": "n", "pmod(%s, 10)": "n", "floor(round(double(%s), 2))": "n", "nullif(%s, 0.5)": "n",
		"decode(%s, 1, 1, 2, 2, 7, 7)": "n", "if(%s between 1 and 9, 7, 0)": "n", "array_max(sequence(1, %s))": "n", "int(format_number(%s, 0))": "n",
		"initcap(%s)": "t", "substring(%s, -2)": "t", "lpad(%s, 2, t)": "t", "repeat(%s, 1)": "t", "split_part(%s, t || t, 1)": "t", "blankvalue(%s, t)": "t",
		"array_join(array_distinct(split(%s, ',')), t)": "t", "string(unbase64(base64(%s)))": "t",
		"to_date(date_format(%s, 'yy-MM-dd'), 'yy-MM-dd')": "d", "to_date(to_utc_timestamp(%s, 'UTC'))": "d",
	} {
		shallow, deep := s.compile(t, nested(shape, core, 10)), s.compile(t, nested(shape, core, 40))
		if len(deep.SQL) > 6*len(shallow.SQL) {
			t.Errorf("%s: %d bytes of SQL at depth 10, and %d at 40", shape, len(shallow.SQL), len(deep.SQL))
		}
		if got, want := s.result(t, nested(shape, core, 24)), s.result(t, core); got != want {
			t.Errorf("%s, nested, = %s; want %s", shape, got, want)
		}
	}
}

func TestAFormulaPastTheLimitsIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		nested("(%s)", "1", formula.MaxDepth):          "nests more than",
		nested("abs(%s)", "1", formula.MaxDepth):       "nests more than",
		strings.Repeat("not ", 10_000) + "true":        "nests more than",
		strings.Repeat("1 + ", 10_000) + "1":           "nests more than",
		strings.Repeat(" ", formula.MaxBytes) + "true": "is longer than",
		"'\xff'": "not UTF-8",
	} {
		if _, err := formula.Compile(text, formula.Scope{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s…: %v; want %s", text, err, want)
		}
	}
	if got := (scene{}).result(t, strings.Repeat("1 = 2 or ", 2000)+"true"); got != "true" {
		t.Errorf("a long list of conditions = %s", got)
	}
}

func TestARandomValueIsDrawnOnce(t *testing.T) {
	s := scene{}.withText(t, "n", lake.Integer.Type(), slices.Repeat([]string{"1"}, 200)...)
	for _, text := range []string{
		"decode(uuid() < '8', true, 1, false, 1)",
		"case uuid() < '8' when true then 1 when false then 1 end",
		"if(if(uuid() < '8', 0, 9) between 1 and 8, 0, 1)",
		"nvl(nullif(if(uuid() < '8', 0, 1), 0), 1)",
	} {
		if got := s.result(t, text); got != s.result(t, "n") {
			t.Errorf("%s = %s; want 1 in every row", text, got)
		}
	}
}

// listFormula draws a formula of list functions, each of which makes a lambda, and works out its value.
func listFormula(t *rapid.T, depth int) (string, []int) {
	if depth == 0 {
		leaves := map[string][]int{"a": {1, 2, 2, 3}, "b": {3, 4, 1}, "array(2, 4, 4)": {2, 4, 4}}
		text := rapid.SampledFrom([]string{"a", "b", "array(2, 4, 4)"}).Draw(t, "leaf")
		return text, leaves[text]
	}
	left, l := listFormula(t, depth-1)
	right, r := listFormula(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	kept := func(items []int, keep func(int) bool) (distinct []int) {
		for _, item := range items {
			if keep(item) && !slices.Contains(distinct, item) {
				distinct = append(distinct, item)
			}
		}
		return distinct
	}
	switch rapid.IntRange(0, 4).Draw(t, "function") {
	case 0:
		return "array_union(" + left + ", " + right + ")", kept(slices.Concat(l, r), func(int) bool { return true })
	case 1:
		return "array_intersect(" + left + ", " + right + ")", kept(l, func(n int) bool { return slices.Contains(r, n) })
	case 2:
		return "array_except(" + left + ", " + right + ")", kept(l, func(n int) bool { return !slices.Contains(r, n) })
	case 3:
		return "array_remove(" + left + ", size(" + right + "))", slices.DeleteFunc(slices.Clone(l), func(n int) bool { return n == len(r) })
	default:
		return "cast(cast(" + left + " as list<text>) as list<integer>)", l
	}
}

func TestNestedLambdasKeepTheirOwnVariables(t *testing.T) {
	list := lake.ListOf(lake.Integer.Type())
	s := scene{}.withText(t, "a", list, "1, 2, 2, 3").withText(t, "b", list, "3, 4, 1")
	rapid.Check(t, func(t *rapid.T) {
		text, items := listFormula(t, rapid.IntRange(2, 4).Draw(t, "depth"))
		if got, want := s.result(t, text), strings.ReplaceAll(fmt.Sprint(items), " ", ","); got != want {
			t.Fatalf("%s = %s; want %s", text, got, want)
		}
	})
}

// fuzzScene has a field of each type, under the names that the scripts use most.
func fuzzScene(t reporter, node string) scene {
	s := scene{node: node, order: "k"}
	for _, field := range [][3]string{
		{"k", "integer", "1"}, {"x", "integer", "-3"}, {"d", "decimal(5,2)", "1.5"}, {"w", "decimal(38,37)", "0.5"}, {"f", "float", "2.5"}, {"t", "text", "é"},
		{"b", "boolean", "true"}, {"on", "date", "2025-03-31"}, {"at", "datetime", "2025-03-31 14:05"}, {"i", "instant", "2025-03-31"}, {"l", "list<integer>", "1"},
	} {
		typ, _ := lake.ParseType(field[1])
		s = s.withText(t, field[0], typ, field[2])
	}
	return s
}

var nodeKinds = []string{"rows", "group", "window"}

// refusedOrSound checks that a formula has a fault within its text, or else SQL that DuckDB accepts as the promised type.
func (s scene) refusedOrSound(t reporter, text string) bool {
	scope := s.scope()
	scope.CanExplode = false
	f, err := formula.Compile(text, scope)
	if err != nil {
		if fault, ok := errors.AsType[*formula.Error](err); !ok || fault.Offset < 0 || fault.Offset > len(text) {
			t.Fatalf("%q: %#v has no place in the formula", text, err)
		}
		return false
	}
	columns, err := db.Describe(t.Context(), "SELECT "+f.SQL+" AS __tarn_result"+s.from())
	if err != nil && strings.HasPrefix(err.Error(), "unknown zone") {
		return false // a fault of the value, which DuckDB finds early when it is a constant
	}
	if err != nil || !f.Type.Contains(lake.Null) && !columns[0].Type.Equal(f.Type) {
		t.Fatalf("%q, of type %s in %s, became %s: %v, %v", text, f.Type, s.node, f.SQL, columns, err)
	}
	return true
}

// Whatever the compiler lets through, DuckDB must accept: any function over arguments of any type.
func TestAnyCallIsRefusedOrSound(t *testing.T) {
	plain := strings.Fields(`x d w f t b on at i l null 2 -1 0.5 1e0 'a' '' 'day' 'yyyy' '2025-03-31' true array() array(t) array(l) unbase64(t) nullif(1,1) nullif('a','a') uuid()`)
	rapid.Check(t, func(t *rapid.T) {
		s := fuzzScene(t, rapid.SampledFrom(nodeKinds).Draw(t, "node"))
		values := slices.Clone(plain)
		for range 150 {
			arguments := rapid.SliceOfN(rapid.SampledFrom(values), 0, 4).Draw(t, "arguments")
			text := rapid.SampledFrom(formula.Functions()).Draw(t, "function").Name + "(" + strings.Join(arguments, ", ") + ")"
			if rapid.IntRange(0, 3).Draw(t, "form") == 3 && len(arguments) > 1 {
				text = "(" + arguments[0] + " " + rapid.SampledFrom(strings.Fields("+ - * / % || = < in")).Draw(t, "operator") + " " + arguments[1] + ")"
			}
			if s.refusedOrSound(t, text) && len(text) < 60 {
				values = slices.Insert(values, 0, text)
			}
		}
	})
}

func FuzzCompile(f *testing.F) {
	for i, c := range readScripts(f) {
		if i%4 == 0 {
			f.Add(c.formula, uint8(max(0, slices.Index(nodeKinds, c.scene.node))))
		}
	}
	f.Fuzz(func(t *testing.T, text string, node uint8) {
		fuzzScene(t, nodeKinds[int(node)%len(nodeKinds)]).refusedOrSound(t, text)
		for _, token := range formula.References(text) {
			if token.End > len(text) || token.Start >= token.End {
				t.Errorf("%q has no field at %d:%d", text, token.Start, token.End)
			}
		}
	})
}
