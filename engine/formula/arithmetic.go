package formula

import (
	"errors"
	"fmt"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// leastPlaces is the fewest places that a quotient has, and that a result keeps when cut to 38 digits.
const leastPlaces = 6

func arithmetic(operator string, a, b Expr) (Expr, error) {
	for _, e := range []*Expr{&a, &b} {
		if e.Type.Kind == lake.Null {
			*e = Null(lake.Integer.Type())
		}
	}
	float, integer := lake.Float.Type(), lake.Integer.Type()
	switch {
	case a.Type.Temporal() || b.Type.Temporal():
		return dateArithmetic(operator, a, b)
	case operator == "+" && a.Type.Kind == lake.Text && b.Type.Kind == lake.Text:
		return Expr{}, errors.New("+ adds numbers; join text with || or concat()")
	case !a.Type.Numeric() || !b.Type.Numeric():
		return Expr{}, fmt.Errorf("%s needs two numbers, not %s and %s; convert with cast(value as decimal(18,2))", operator, a.Type, b.Type)
	case a.Type.Kind == lake.Integer && b.Type.Kind == lake.Integer && operator != "/":
		// DuckDB gives null for an integer divided by zero.
		return Expr{SQL: "(" + a.SQL + " " + strings.Replace(operator, "div", "//", 1) + " " + b.SQL + ")", Type: integer}, nil
	case operator == "div":
		return Expr{}, errors.New("div needs two integers; for other numbers write trunc(a / b)")
	case a.Type.Kind != lake.Float && b.Type.Kind != lake.Float:
		return decimalArithmetic(operator, a, b), nil
	case operator == "/" || operator == "%":
		return Expr{SQL: fill("CASE WHEN {1} <> 0 THEN {0} "+operator+" {1} END", Widen(a, float), Widen(b, float)), Type: float}, nil
	default:
		return Expr{SQL: fill("({0} "+operator+" {1})", Widen(a, float), Widen(b, float)), Type: float}, nil
	}
}

func dateArithmetic(operator string, a, b Expr) (Expr, error) {
	if operator == "+" && b.Type.Kind == lake.Date {
		a, b = b, a
	}
	switch {
	case a.Type.Kind != lake.Date || operator != "+" && operator != "-":
	case b.Type.Kind == lake.Integer:
		return Expr{SQL: fill("({0} "+operator+" {1}::INTEGER)", a, b), Type: a.Type}, nil
	case b.Type.Kind == lake.Date && operator == "-":
		return Expr{SQL: fill("({0} - {1})", a, b), Type: lake.Integer.Type()}, nil
	}
	return Expr{}, fmt.Errorf("%s %s %s has no meaning; shift a time with + interval 3 hour, and measure with datediff() or timestampdiff()", a.Type, operator, b.Type)
}

// bounded applies Spark's rule for a result past 38 digits: keep the whole
// digits and give up places, down to six.
func bounded(whole, scale int) lake.Type {
	if whole+scale <= lake.MaxPrecision {
		return lake.DecimalOf(max(whole+scale, 1), scale)
	}
	return lake.DecimalOf(lake.MaxPrecision, max(lake.MaxPrecision-whole, min(scale, leastPlaces)))
}

// wide returns the widest decimal of a scale.
func wide(scale int) lake.Type { return lake.DecimalOf(lake.MaxPrecision, scale) }

// decimalArithmetic is exact. DuckDB's own operators would overflow early,
// and turn a quotient into a float.
func decimalArithmetic(operator string, a, b Expr) Expr {
	x, y := asDecimal(a), asDecimal(b)
	whole, scale := max(wholeDigits(x), wholeDigits(y)), max(x.Scale, y.Scale)
	operands := func(left, right lake.Type) string {
		return sqltext.Cast("{0}", left) + " " + operator + " " + sqltext.Cast("{1}", right)
	}
	switch operator {
	case "/":
		if a.Type.Kind == lake.Integer && b.Type.Kind == lake.Integer { // Spark has no decimal rule for this
			return quotient(a, b, bounded(integerDigits, leastPlaces))
		}
		return quotient(a, b, bounded(wholeDigits(x)+y.Scale, max(leastPlaces, x.Scale+y.Precision+1)))
	case "%":
		t := bounded(min(wholeDigits(x), wholeDigits(y)), scale)
		if whole+scale > lake.MaxPrecision {
			return exactly(operator, a, b, t, "", "")
		}
		both := lake.DecimalOf(whole+scale, scale)
		return Expr{SQL: sqltext.Cast(fill(operands(both, both), a, b), t), Type: t}
	case "*":
		scale = x.Scale + y.Scale
		t := bounded(wholeDigits(x)+wholeDigits(y)+1, scale)
		if t.Precision > 18 { // or DuckDB would multiply in 64 bits
			x.Precision = max(x.Precision, 19)
		}
		switch {
		case t.Scale == scale:
			return Expr{SQL: sqltext.Cast(fill(operands(x, y), a, b), t), Type: t}
		case scale >= lake.MaxPrecision:
			return exactly(operator, a, b, t, "", "")
		}
		return exactly(operator, a, b, t, below("{0}::DOUBLE * {1}::DOUBLE", scale), operands(x, y))
	default:
		t := bounded(whole+1, scale)
		if t.Scale == scale {
			return Expr{SQL: sqltext.Cast(fill(operands(t, t), a, b), t), Type: t}
		}
		return exactly(operator, a, b, t, below("abs({0}::DOUBLE) + abs({1}::DOUBLE)", scale), operands(wide(scale), wide(scale)))
	}
}

// below is a condition that a float, scaled up by some digits, safely fits 38 of them.
func below(value string, digits int) string {
	return fmt.Sprintf("abs(%s) < 9e%d", value, lake.MaxPrecision-1-digits)
}

// exactly rounds the template quick to t for the rows where fits holds, and
// hands the rest, or all if quick is empty, to slower arithmetic with no limit.
func exactly(operator string, a, b Expr, t lake.Type, fits, quick string) Expr {
	sql := sqltext.Cast(fmt.Sprintf("tarn_decimal('%s', {0}::VARCHAR, {1}::VARCHAR, '%d')", operator, t.Scale), t)
	if quick != "" {
		slow := sql
		if sql = sqltext.Cast(fmt.Sprintf("round(%s, %d)", quick, t.Scale), t); fits != "" {
			sql = "CASE WHEN " + fits + " THEN " + sql + " ELSE " + slow + " END"
		}
	}
	return Expr{SQL: fill(sql, a, b), Type: t}
}

// quotient divides exact numbers to type t, rounding half away from zero. It
// divides their digits as integers to one place more, which decides the rounding.
func quotient(a, b Expr, t lake.Type) Expr {
	x, y := asDecimal(a), asDecimal(b)
	places := t.Scale + 1
	shift := places + y.Scale - x.Scale
	if places > lake.MaxPrecision || shift < 0 || x.Scale+shift >= lake.MaxPrecision {
		return exactly("/", a, b, t, "", "")
	}
	digits := fmt.Sprintf("%s * '1%s'::HUGEINT // %s", unscaled("{0}", x), strings.Repeat("0", shift), unscaled("{1}", y))
	lastPlace := sqltext.Cast("'0."+strings.Repeat("0", places-1)+"1'", wide(places))
	fits := ""
	if x.Precision+shift > lake.MaxPrecision {
		fits = below("{0}::DOUBLE", x.Scale+shift)
	}
	return exactly("/", a, b, t, fits, sqltext.Cast(digits, wide(0))+" * "+lastPlace)
}

// unscaled returns a decimal's digits as one integer: 12.30 gives 1230.
func unscaled(value string, t lake.Type) string {
	switch {
	case t.Scale == 0:
		return value + "::HUGEINT"
	case t.Precision+t.Scale <= lake.MaxPrecision:
		return fmt.Sprintf("(%s * 1%s::DECIMAL(38,0))::HUGEINT", sqltext.Cast(value, wide(t.Scale)), strings.Repeat("0", t.Scale))
	default:
		return "replace(" + value + "::VARCHAR, '.', '')::HUGEINT"
	}
}
