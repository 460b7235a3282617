package sparksql

import (
	"strconv"

	"tarn/lake"
)

// exactly returns a value with the very type that it is taken to have.
func (w *writer) exactly(v value) value {
	if v.t.Kind == lake.Null {
		return v
	}
	return w.cast(v, v.t, "CAST")
}

// cast translates CAST or TRY_CAST. Text is read only as tarn does it: after its spelling has been checked.
func (w *writer) cast(v value, t lake.Type, how string) value {
	from := v.t
	plain := func(v value) value { return value{sql: how + "(" + v.sql + " AS " + Type(t) + ")", t: t, exact: true} }
	n, isNumber := v.number()
	switch {
	case v.null:
		return value{sql: "CAST(NULL AS " + Type(t) + ")", t: t, exact: true, null: true}
	case isNumber && t.Kind == lake.Integer:
		v = value{sql: strconv.Itoa(n) + "L", t: t, exact: true, text: strconv.Itoa(n), known: true}
		if n < 0 {
			v.loose = computing
		}
		return v
	case from.Equal(t) && (v.exact || !t.Contains(lake.Integer) && !t.Contains(lake.Decimal) && !t.Nested()):
		return v
	case from.Kind == lake.Null && (t.Kind == lake.Text || t.Kind == lake.Boolean) && !v.exact: // a formula's own Spark SQL
		v.t = t
		return v
	case from.Equal(t) || v.known && from.Kind == lake.Text && t.Kind != lake.Integer:
		return plain(v)
	case from.Kind == lake.List && t.Kind == lake.List && v.item().Kind != lake.Null && (v.item().Contains(lake.Float) || t.Contains(lake.Text)):
		return plain(w.each(v, func(item value) value { return w.cast(item, *t.Elem, how) }))
	case t.Kind == lake.Text:
		return w.spell(v)
	case t.Kind == lake.Integer && from.Kind == lake.Text: // Spark takes no point and no exponent in an integer
		return plain(w.cast(v, lake.DecimalOf(lake.MaxPrecision, 0), how))
	case t.Kind == lake.Integer && from.Kind == lake.Float: // Spark would cut where DuckDB rounds
		return plain(w.fill(from, "rint({0})", v))
	case t.Kind == lake.Integer && from.Scale > 0:
		return plain(w.fill(from, "round({0})", v))
	case t.Kind == lake.Instant && from.Kind == lake.Text: // Spark takes no offset past 18 hours
		const zone = `'(?<=:\\d\\d|\\.\\d{1,99})(Z|[+-][\\d:]+)$'`
		local := plain(w.fill(text, "regexp_replace({0}, "+zone+", '')", v))
		return w.fill(t, "timestampadd(SECOND, - {1}, {0})", local, w.offset(w.fill(text, "regexp_extract({0}, "+zone+")", v)))
	case t.Kind == lake.Decimal && from.Kind == lake.Decimal && t.Scale >= from.Scale && t.Precision-t.Scale >= from.Precision-from.Scale:
		wider := plain(v)
		wider.narrower = &v
		return wider
	}
	return plain(v)
}

// offset returns the seconds of a zone written as +05, +0530, +05:30 or +05:30:00, and 0 for any other text.
func (w *writer) offset(zone value) value {
	return w.let(w.fill(text, "rpad(translate({0}, ':Z', ''), 7, '0')", zone), func(digits value) value {
		return w.fill(integer, "(if(startswith({0}, '-'), -1, 1) * (3600 * int(substring({0}, 2, 2)) + 60 * int(substring({0}, 4, 2)) + int(substring({0}, 6, 2))))", digits)
	})
}

// spell returns a value as text.
func (w *writer) spell(v value) value {
	switch t := v.t; {
	case t.Kind == lake.Float:
		return w.floatText(v)
	case t.Kind == lake.Decimal && t.Precision == t.Scale: // DuckDB leaves out the zero of 0.5
		return w.fill(text, "replace(string({0}), '0.', '.')", v)
	case t.Kind == lake.Instant:
		return w.fill(text, "concat(string({0}), '+00')", v)
	}
	return w.fill(text, "string({0})", v)
}

// wholeFloat returns every digit of a whole float below 2^126. Spark's own cast keeps only the first seventeen.
func (w *writer) wholeFloat(v value) value {
	const half = "9223372036854775808"
	return w.fill(lake.DecimalOf(lake.MaxPrecision, 0),
		"(CAST(try_cast({0} / "+half+"e0 AS BIGINT) AS DECIMAL(19,0)) * "+half+" + try_cast({0} % "+half+"e0 AS BIGINT))", v)
}
