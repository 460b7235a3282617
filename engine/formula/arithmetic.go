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
			return Expr{SQL: fill(slowly(operator, t), a, b), Type: t}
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
			return Expr{SQL: fill(slowly(operator, t), a, b), Type: t}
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

// slowly is the template for arithmetic with no limit, rounded to t.
func slowly(operator string, t lake.Type) string {
	return sqltext.Cast(fmt.Sprintf("tarn_decimal('%s', {0}::VARCHAR, {1}::VARCHAR, '%d')", operator, t.Scale), t)
}

// exactly rounds the template quick to t for the rows where fits holds, and works the rest out slowly.
func exactly(operator string, a, b Expr, t lake.Type, fits, quick string) Expr {
	template := sqltext.Cast(fmt.Sprintf("round(%s, %d)", quick, t.Scale), t)
	return Expr{SQL: fill("CASE WHEN "+fits+" THEN "+template+" ELSE "+slowly(operator, t)+" END", a, b), Type: t}
}

// quotient divides exact numbers to type t, rounding half away from zero.
func quotient(a, b Expr, t lake.Type) Expr {
	template := slowly("/", t)
	if t.Scale < lake.MaxPrecision {
		template = "coalesce(" + sqltext.Cast(quickQuotient("{1}", t.Scale), t) + ", " + template + ")"
	}
	return Expr{SQL: fill(template, a, b), Type: t}
}

// quickQuotient is a template for {0} / divisor, rounded to fewer than 38 places. It may be null where tarn_decimal is not.
func quickQuotient(divisor string, places int) string {
	digits := fmt.Sprintf("tarn_quotient({0}, %s, %d)", divisor, places)
	if places == 0 {
		return digits
	}
	return digits + " * " + sqltext.Cast("'0."+strings.Repeat("0", places-1)+"1'", wide(places))
}
