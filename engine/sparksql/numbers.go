package sparksql

import (
	"fmt"

	"tarn/lake"
)

// digits is a number's text, taken apart: its sign, its digits with no zeros at
// either end, and how many of them stand before the point.
type digits struct{ sign, digits, point value }

func (w *writer) withDigits(number value, body func(digits) value) value {
	parts := w.let(number, func(number value) value {
		return w.fill(text, `named_struct('sign', regexp_extract({0}, '^-?', 0), 'all', regexp_replace({0}, '[eE].*|\\D', ''), `+
			`'point', length(regexp_extract({0}, '^[+-]?(\\d*)')) + coalesce(try_cast(regexp_extract({0}, '[eE](.*)') AS INT), 0))`, number)
	})
	return w.let(parts, func(p value) value {
		return body(digits{
			sign:   w.fill(text, "{0}.sign", p),
			digits: w.fill(text, "btrim({0}.`all`, '0')", p),
			point:  w.fill(integer, "({0}.point - length(regexp_extract({0}.`all`, '^0*', 0)))", p),
		})
	})
}

// floatText spells a float as lake.FloatCell does. Java before 19 may give more digits than it takes to read a float back.
func (w *writer) floatText(v value) value {
	shortest := "CASE WHEN abs({0}) = 4.9e-324 THEN replace(string({0}), '4.9', '5')"
	for places := 14; places <= 15; places++ {
		shortest += fmt.Sprintf(" WHEN double(format_string('%%.%[1]de', {0})) = {0} THEN format_string('%%.%[1]de', {0})", places)
	}
	// Above a power of 2 floats are further apart, so the next 16 digits up may read back where the nearest do not.
	const above = "concat(string(CAST(substring_index(format_string('%.15e', {0}), 'e', 1) AS DECIMAL(17,15)) + int(signum({0})) * 0.000000000000001), " +
		"'e', substring_index(format_string('%.15e', {0}), 'e', -1))"
	shortest += " WHEN abs({0}) = pow(2, rint(log2(abs({0})))) AND double(" + above + ") = {0} THEN " + above + " ELSE format_string('%.16e', {0}) END"
	return w.let(v, func(v value) value {
		spelt := w.withDigits(w.fill(text, shortest, v), func(d digits) value {
			return w.fill(text, "concat({0}, CASE WHEN {1} = '' THEN '0' "+
				"WHEN {2} > 21 OR {2} < -5 THEN concat(left({1}, 1), if(length({1}) > 1, '.', ''), substring({1}, 2), 'e', format_string('%+03d', {2} - 1)) "+
				"WHEN {2} <= 0 THEN concat('0.', repeat('0', - {2}), {1}) WHEN {2} >= length({1}) THEN rpad({1}, {2}, '0') "+
				"ELSE concat(left({1}, {2}), '.', substring({1}, {2} + 1)) END)", d.sign, d.digits, d.point)
		})
		return value{sql: fmt.Sprintf("if(abs(%[1]s) < double('Infinity'), %[2]s, string(%[1]s))", v.sql, spelt.sql), t: text}
	})
}

// wideDecimal translates the uses of tarn_decimal that work on a number's text. Formulas have Spark's own arithmetic for the rest.
func wideDecimal(s *selection, args []value) value {
	operation, number := args[0].text, args[1]
	places, _ := args[3].number()
	switch operation {
	case "exact":
		return s.withDigits(number, func(d digits) value {
			return s.fill(text, fmt.Sprintf("CASE WHEN {1} = '' THEN '0' WHEN length({1}) - {2} <= %d THEN concat({0}, {1}, 'e', {2} - length({1})) END", places), d.sign, d.digits, d.point)
		})
	case "trunc":
		return s.withDigits(number, func(d digits) value {
			return s.fill(text, fmt.Sprintf("if({1} = '' OR {2} + %[1]d <= 0, '0', concat({0}, '0.', left({1}, {2} + %[1]d), 'e', {2}))", places), d.sign, d.digits, d.point)
		})
	case "nearest":
		return s.withDigits(number, func(d digits) value {
			return s.fill(text, fmt.Sprintf("CASE WHEN {2} + %[1]d < 0 THEN '0' WHEN {2} + %[1]d >= length({1}) THEN concat({0}, '0.', {1}, 'e', {2}) ELSE "+
				"concat(string((bigint(concat({0}, '0', left({1}, {2} + %[1]d + 1))) + bigint(concat({0}, '5'))) div 10), 'e', %[2]d) END", places, -places), d.sign, d.digits, d.point)
		})
	case "round":
		if places < 0 || places > 20 {
			break
		}
		// A number that is too long to cast has no digit to round.
		fraction := ""
		if places > 0 {
			fraction = fmt.Sprintf(", '.', rpad(substring({1}, {2} + 1), %d, '0')", places)
		}
		return s.let(number, func(number value) value {
			padded := s.withDigits(number, func(d digits) value {
				return s.fill(text, "concat({0}, rpad({1}, {2}, '0')"+fraction+")", d.sign, d.digits, d.point)
			})
			return value{sql: fmt.Sprintf(`if(%[1]s RLIKE '\\d', coalesce(string(try_cast(%[1]s AS DECIMAL(38,%[2]d))), %[3]s), NULL)`, number.sql, places, padded.sql), t: text}
		})
	}
	return s.refuse("decimal arithmetic (%s) past 38 digits", operation)
}

// truncate translates trunc.
func truncate(s *selection, args []value) value {
	v, places := args[0], 0
	if len(args) > 1 {
		places, _ = args[1].number()
	}
	switch {
	case v.t.Kind == lake.Float && places == 0:
		return s.fill(float, "if(abs({0}) < 1e16, {0} - {0} % 1, {0})", v)
	case v.t.Kind != lake.Decimal:
		return s.refuse("trunc of %s", v.t.WithArticle())
	case places >= v.t.Scale:
		return v
	case places <= -lake.MaxPrecision:
		return s.fill(v.t, "({0} - {0})", v)
	}
	t := lake.DecimalOf(v.t.Precision, max(places, 0))
	return s.exactly(s.fill(t, fmt.Sprintf("if(signum({0}) < 0, ceil({0}, %[1]d), floor({0}, %[1]d))", places), v))
}

// whole translates floor and ceil. tarn has checked that a float fits an integer.
func whole(name string) translation {
	return func(s *selection, args []value) value {
		t := integer
		if args[0].t.Kind == lake.Decimal {
			t = lake.DecimalOf(min(args[0].t.Precision-args[0].t.Scale+1, lake.MaxPrecision), 0)
		}
		return s.fill(t, name+"({0})", args...)
	}
}
