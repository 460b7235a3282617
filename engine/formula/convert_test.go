package formula_test

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tarn/engine/formula"
	"tarn/lake"
)

// converted returns the field a as another type, or false if that value is refused.
func (s scene) converted(t reporter, to lake.Type, how formula.Conversion) (string, bool) {
	e, err := formula.Site{Subject: "field F"}.Convert(formula.Column(s.fields[0]), to, how)
	if err != nil {
		t.Fatalf("%v", err)
	}
	cells, err := s.evaluate(t, e)
	if err != nil && (how == formula.TryCast || !strings.HasPrefix(err.Error(), "field F: ")) {
		t.Fatalf("to %s%s: %v", to, s.from(), err)
	}
	if err == nil && cells[0].Null && how != formula.TryCast {
		t.Fatalf("to %s%s: a value became null", to, s.from())
	}
	if err != nil || cells[0].Null {
		return "", false
	}
	return cells[0].Text, true
}

var conversions = []formula.Conversion{formula.Assign, formula.Cast, formula.TryCast}

// number draws a field that holds a number in any form, and its exact value. A float stands for its shortest digits.
func number(t *rapid.T) (scene, *big.Rat) {
	typ := exactType(t)
	value := exactValue(t, typ)
	text := value.FloatString(typ.Scale)
	switch rapid.IntRange(0, 4).Draw(t, "form") {
	case 0:
		f, _ := value.Float64()
		typ, text = lake.Float.Type(), strconv.FormatFloat(f, 'g', -1, 64)
	case 1:
		typ = lake.Text.Type()
	case 2:
		typ, text = lake.Text.Type(), fmt.Sprintf("%se%d", text, rapid.IntRange(-45, 45).Draw(t, "exponent"))
	}
	value, _ = value.SetString(text)
	return scene{}.withText(t, "a", typ, text), value
}

func TestANumberConvertsExactlyOrNotAtAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, value := number(t)
		for range 3 {
			to, how := exactType(t), rapid.SampledFrom(conversions).Draw(t, "how")
			want, fits := stored(value, to)
			if back, _ := new(big.Rat).SetString(want); back.Cmp(value) != 0 {
				fits = false
			}
			if s.fields[0].Type.Kind == lake.Float && to.Kind == lake.Integer && fits { // here a float is its exact value
				f, _ := value.Float64()
				want = new(big.Rat).SetFloat64(f).FloatString(0)
			}
			if got, ok := s.converted(t, to, how); ok != fits || ok && got != want {
				t.Fatalf("to %s%s = %s, %t; want %s, %t", to, s.from(), got, ok, want, fits)
			}
		}
	})
}

func TestANumberBecomesTheNearestFloat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, value := number(t)
		nearest, exact := value.Float64()
		for _, how := range conversions {
			got, ok := s.converted(t, lake.Float.Type(), how)
			if f, _ := strconv.ParseFloat(got, 64); ok && f != nearest || !ok && how != formula.Assign {
				t.Fatalf("%s = %s, %t; want %v", s.from(), got, ok, nearest)
			}
			shown, _ := new(big.Rat).SetString(strconv.FormatFloat(nearest, 'g', -1, 64))
			if how == formula.Assign && s.fields[0].Type.Kind != lake.Text && ok && !exact && shown.Cmp(value) != 0 {
				t.Fatalf("%s was stored as the float %s", s.from(), got)
			}
		}
	})
}

func TestAFloatRoundsByTheDigitsThatItShows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]\.[0459]{0,17}e-?[12]?[0-9]`).Draw(t, "text")
		places := rapid.IntRange(-25, 40).Draw(t, "places")
		f, _ := strconv.ParseFloat(text, 64)
		value, _ := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
		value.SetString(value.Mul(value, tenTo(places)).FloatString(0))
		want, _ := value.Quo(value, tenTo(places)).Float64()
		s := scene{}.withText(t, "a", lake.Float.Type(), text)
		if got, _ := strconv.ParseFloat(s.result(t, fmt.Sprintf("round(a, %d)", places)), 64); got != want {
			t.Fatalf("round(%s, %d) = %v; want %v", text, places, got, want)
		}
	})
}

func TestAValueAsTextIsWhatIsShownAndReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const day, clock = `[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-8])`, ` [01][0-9]:[0-5][0-9]:[0-5][0-9](\.[0-9]{1,6})?`
		typ := exactType(t)
		for _, s := range []scene{
			scene{}.withExact(t, "a", typ, exactValue(t, typ)),
			scene{}.withText(t, "a", lake.Float.Type(), fmt.Sprint(rapid.Float64().Draw(t, "float"))),
			scene{}.withText(t, "a", lake.Date.Type(), rapid.StringMatching(day).Draw(t, "date")),
			scene{}.withText(t, "a", lake.Datetime.Type(), rapid.StringMatching(day+clock).Draw(t, "datetime")),
			scene{}.withText(t, "a", lake.Instant.Type(), rapid.StringMatching(day+clock).Draw(t, "instant")),
		} {
			value := s.columns[0][0]
			text, _ := s.converted(t, lake.Text.Type(), formula.Assign)
			back, _ := scene{}.withText(t, "a", lake.Text.Type(), text).converted(t, value.Type, formula.Cast)
			if text != value.Value.Text || back != text {
				t.Fatalf("the %s %s is %q as text, which reads back as %q", value.Type, value.Value.Text, text, back)
			}
		}
	})
}

func TestStoringRefusesWhatCouldNotBeTurnedBack(t *testing.T) {
	for _, c := range []struct{ from, value, to, want string }{
		{"text", "7", "integer", "7"},
		{"text", "007", "integer", ""},
		{"text", "+15550134", "integer", ""},
		{"text", "", "integer", ""},
		{"text", "1.500", "decimal(5,2)", "1.50"},
		{"text", "9007199254740992", "float", "9007199254740992"},
		{"text", "9007199254740993", "float", ""},
		{"integer", "9007199254740993", "float", ""},
		{"integer", "9223372036854775807", "float", ""},
		{"text", "2025-03-31 00:00:00", "date", "2025-03-31"},
		{"text", "2025-03-31 00:00:01", "date", ""},
		{"datetime", "2025-03-31 00:00:00", "date", "2025-03-31"},
		{"datetime", "2025-03-31 00:00:00.000001", "date", ""},
		{"text", "2025-03-31 14:05:00Z", "datetime", ""},
		{"text", "2025-03-31 14:05:00", "instant", ""},
		{"text", "2025-03-31T14:05:00+02:00", "instant", "2025-03-31T12:05:00Z"},
		{"list<text>", "1, 02", "list<integer>", ""},
	} {
		from, _ := lake.ParseType(c.from)
		to, _ := lake.ParseType(c.to)
		if got, _ := (scene{}).withText(t, "a", from, c.value).converted(t, to, formula.Assign); got != c.want {
			t.Errorf("the %s %q stored as %s is %q; want %q", from, c.value, to, got, c.want)
		}
	}
}
