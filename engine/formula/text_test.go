package formula_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tarn/engine/formula"
	"tarn/lake"
)

// awkwardText favours what means something to SQL, to a template or to a formula.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	signs := rapid.SampledFrom(strings.Fields("' \" ` \\ {0} {1} %s $1 ? -- /* ; . lambda null end gen_random_uuid() é 😀 \x00"))
	return strings.Join(rapid.SliceOfN(rapid.OneOf(signs, rapid.StringN(0, 3, -1)), 0, 6).Draw(t, "parts"), "")
})

func TestAnyTextSurvivesAsALiteralOrAName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, name := awkwardText.Draw(t, "text"), awkwardText.Filter(func(s string) bool { return lake.ValidFieldName(s) == nil }).Draw(t, "name")
		s := scene{}.withText(t, name, lake.Text.Type(), text)
		for _, value := range []string{formula.QuoteText(text), formula.QuoteName(name)} {
			for _, shape := range []string{"%s", "substring(concat('x', %s), 2)", "array_join(array_distinct(array(%[1]s, %[1]s)), %[1]s)", "nvl(nullif(%s, ''), '')"} {
				if got := s.result(t, fmt.Sprintf(shape, value)); got != text {
					t.Fatalf("%q = %q; want %q", fmt.Sprintf(shape, value), got, text)
				}
			}
		}
	})
}

func TestNestedValuesAsTextKeepEveryDigitAndName(t *testing.T) {
	members := []lake.Field{{Name: `a.{0}"'`, Type: lake.DecimalOf(22, 2)}, {Name: "m", Type: lake.MapOf(lake.Integer.Type(), lake.ListOf(lake.Text.Type()))}}
	typ := lake.Type{Kind: lake.Struct, Fields: members}
	value := formula.Expr{SQL: `{'a.{0}"''': 12345678901234567890.10, 'm': MAP {1::BIGINT: ['x', NULL], 2: NULL}}`}
	s := scene{}.with("s", typ, value, formula.Null(typ))
	for text, want := range map[string]string{
		"string(s)":          `{"a.{0}\"'":12345678901234567890.10,"m":{"1":["x",null],"2":null}}, null`,
		`s."a.{0}""'" + 1`:   "12345678901234567891.10, null",
		"string(s.m)":        `{"1":["x",null],"2":null}, null`,
		"nullif(s, s) <=> s": "false, true",
	} {
		if got := s.result(t, text); got != want {
			t.Errorf("%s = %s; want %s", text, got, want)
		}
	}
}

func TestFindingAndDeletingAClassOfCharactersAgreesWithGo(t *testing.T) {
	quick := 0
	rapid.Check(t, func(t *rapid.T) {
		class := rapid.StringMatching(`(\(\?[iU]\))?(\[\^?(0-9|a-z|k|K|\\d|\\D|\\s|\\W|\\pL|é|\\x00-\\x7f|\\x80| |\+){1,3}\]|\\[dDsSwW])(\+|\*|\+\?|\*\?|\?)?`).Draw(t, "class")
		texts := rapid.SliceOfN(rapid.StringMatching(`([0-9akK é\x{212a}\x7f\x80\n+]|.){0,12}`), 1, 8).Draw(t, "texts")
		s := scene{}.withText(t, "a", lake.Text.Type(), texts...)
		e := s.compile(t, "regexp_replace(a, "+formula.QuoteText(class)+", '')")
		if strings.Contains(e.SQL, "tarn_keep_bytes") {
			quick++
		}
		cells, err := s.evaluate(t, e)
		for i, text := range texts {
			if want := regexp.MustCompile(class).ReplaceAllString(text, ""); err != nil || cells[i].Text != want {
				t.Fatalf("%q without %s = %v, %v; want %q", text, class, cells, err, want)
			}
		}
		cells, err = s.evaluate(t, s.compile(t, "regexp_like(a, "+formula.QuoteText(class)+")"))
		for i, text := range texts {
			if want := strconv.FormatBool(regexp.MustCompile(class).MatchString(text)); err != nil || cells[i].Text != want {
				t.Fatalf("%q like %s = %v, %v; want %s", text, class, cells, err, want)
			}
		}
	})
	if quick == 0 {
		t.Error("no pattern took the quick path")
	}
}
