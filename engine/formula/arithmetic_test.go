package formula_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tarn/lake"
)

// exactType draws an integer or a decimal, favouring the widths at which DuckDB changes its storage.
func exactType(t *rapid.T) lake.Type {
	precision := rapid.OneOf(rapid.IntRange(0, 38), rapid.SampledFrom([]int{0, 4, 9, 18, 19, 37, 38})).Draw(t, "precision")
	if precision == 0 {
		return lake.Integer.Type()
	}
	return lake.DecimalOf(precision, rapid.OneOf(rapid.IntRange(0, precision), rapid.Just(precision)).Draw(t, "scale"))
}

// exactValue draws a value of the type, favouring its extremes, and halves.
func exactValue(t *rapid.T, typ lake.Type) *big.Rat {
	if typ.Kind == lake.Integer {
		return new(big.Rat).SetInt64(rapid.Int64().Draw(t, "integer"))
	}
	pattern := rapid.SampledFrom([]string{`[0-9]{1,%d}`, `[0-9]{%d}`, `9{%d}`, `[0459]{1,%d}`, `0{0,%[1]d}[0-9]`}).Draw(t, "shape")
	digits := rapid.StringMatching("-?"+fmt.Sprintf(pattern, typ.Precision)).Draw(t, "digits")
	unscaled, _ := new(big.Rat).SetString(digits + ".0")
	return unscaled.Quo(unscaled, tenTo(typ.Scale))
}

func tenTo(n int) *big.Rat {
	power, _ := new(big.Rat).SetString(fmt.Sprintf("1e%d", n))
	return power
}

// stored returns an exact value as a type shows it, rounded half away from zero, and whether it fits.
func stored(value *big.Rat, typ lake.Type) (string, bool) {
	text := value.FloatString(typ.Scale)
	rounded, _ := new(big.Rat).SetString(text)
	if rounded.Sign() == 0 {
		text = strings.TrimPrefix(text, "-")
	}
	if typ.Kind == lake.Integer {
		return text, rounded.Num().IsInt64()
	}
	return text, rounded.Abs(rounded).Cmp(tenTo(typ.Precision-typ.Scale)) < 0
}

func truncated(value *big.Rat) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Quo(value.Num(), value.Denom()))
}

func (s scene) withExact(t *rapid.T, name string, typ lake.Type, values ...*big.Rat) scene {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = value.FloatString(typ.Scale)
	}
	return s.withText(t, name, typ, texts...)
}

// expectExact holds a formula to an exact value, or to null for nil. One that does not fit must be an error.
func (s scene) expectExact(t *rapid.T, text string, exact *big.Rat) lake.Type {
	e := s.compile(t, text)
	want, fits := "null", true
	if exact != nil {
		want, fits = stored(exact, e.Type)
	}
	cells, err := s.evaluate(t, e)
	if fits && (err != nil || shown(cells[0]) != want) || !fits && (err == nil || !strings.Contains(err.Error(), "is too large for")) {
		t.Fatalf("%s, %s,%s\n= %v, %v; want %s, which fits: %t", text, e.Type, s.from(), cells, err, want, fits)
	}
	return e.Type
}

// sparkType is the table in Spark's DecimalPrecision, with its adjustment past 38 digits.
func sparkType(operator string, a, b lake.Type) lake.Type {
	p1, s1, p2, s2 := a.Precision, a.Scale, b.Precision, b.Scale
	if a.Kind == lake.Integer {
		p1 = 20
	}
	if b.Kind == lake.Integer {
		p2 = 20
	}
	p, s := max(s1, s2)+max(p1-s1, p2-s2)+1, max(s1, s2)
	switch operator {
	case "*":
		p, s = p1+p2+1, s1+s2
	case "/":
		s = max(6, s1+p2+1)
		p = p1 - s1 + s2 + s
	case "%":
		p = min(p1-s1, p2-s2) + s
	}
	if p > 38 {
		return lake.DecimalOf(38, max(38-(p-s), min(s, 6)))
	}
	return lake.DecimalOf(p, s)
}

func TestArithmeticIsExactOrAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := exactType(t), exactType(t)
		a, b := exactValue(t, x), exactValue(t, y)
		s := scene{}.withExact(t, "a", x, a).withExact(t, "b", y, b)
		want := map[string]*big.Rat{"+": new(big.Rat).Add(a, b), "-": new(big.Rat).Sub(a, b), "*": new(big.Rat).Mul(a, b)}
		if b.Sign() != 0 {
			want["/"] = new(big.Rat).Quo(a, b)
			want["%"] = new(big.Rat).Sub(a, new(big.Rat).Mul(b, truncated(want["/"])))
		}
		for _, operator := range strings.Fields("+ - * / %") {
			got := s.expectExact(t, "a "+operator+" b", want[operator])
			if spark := sparkType(operator, x, y); (x.Kind == lake.Decimal || y.Kind == lake.Decimal) && !got.Equal(spark) {
				t.Fatalf("%s %s %s is %s; Spark makes it %s", x, operator, y, got, spark)
			}
		}
		order := a.Cmp(b)
		if got, want := s.result(t, "array(a < b, a = b, a > b, a in (b, b), nullif(a, b) is null)"),
			fmt.Sprintf("[%t,%t,%t,%[2]t,%[2]t]", order < 0, order == 0, order > 0); got != want {
			t.Fatalf("comparing%s gives %s; want %s", s.from(), got, want)
		}
	})
}

func TestRoundingIsExactOrAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ, places := exactType(t), rapid.IntRange(-40, 40).Draw(t, "places")
		a := exactValue(t, typ)
		s := scene{}.withExact(t, "a", typ, a)
		shifted := new(big.Rat).Mul(a, tenTo(places))
		nearest, _ := new(big.Rat).SetString(shifted.FloatString(0))
		s.expectExact(t, fmt.Sprintf("round(a, %d)", places), nearest.Quo(nearest, tenTo(places)))
		s.expectExact(t, fmt.Sprintf("trunc(a, %d)", places), new(big.Rat).Quo(truncated(shifted), tenTo(places)))
		floor := new(big.Int).Div(a.Num(), a.Denom())
		s.expectExact(t, "floor(a)", new(big.Rat).SetInt(floor))
		if !a.IsInt() {
			floor.Add(floor, big.NewInt(1))
		}
		s.expectExact(t, "ceil(a)", new(big.Rat).SetInt(floor))
	})
}

func TestSumsMeansAndMediansAreExactOrAnError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := exactType(t)
		values := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *big.Rat { return exactValue(t, typ) }), 1, 7).Draw(t, "values")
		s := scene{node: rapid.SampledFrom([]string{"group", "window"}).Draw(t, "node")}.withExact(t, "a", typ, values...)
		sum, size, n := new(big.Rat), new(big.Rat), len(values)
		for _, value := range values {
			sum.Add(sum, value)
			size.Add(size, new(big.Rat).Abs(value))
		}
		// A running sum that passes 38 digits is an error, even if later rows would bring it back.
		if _, fits := stored(size, lake.DecimalOf(38, typ.Scale)); fits || new(big.Rat).Abs(sum).Cmp(size) == 0 {
			s.expectExact(t, "sum(a)", sum)
		}
		if _, fits := stored(size, lake.DecimalOf(38, typ.Scale)); fits {
			s.expectExact(t, "avg(a)", new(big.Rat).Quo(sum, big.NewRat(int64(n), 1)))
		}
		slices.SortFunc(values, (*big.Rat).Cmp)
		middle := new(big.Rat).Add(values[(n-1)/2], values[n/2])
		s.expectExact(t, "median(a)", middle.Quo(middle, big.NewRat(2, 1)))
	})
}
