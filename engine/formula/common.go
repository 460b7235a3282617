package formula

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// integerDigits is the precision that an integer counts as beside a decimal, as in Spark.
const integerDigits = 20

// floatDigits is the most digits that always survive being made a float.
const floatDigits = 15

// Common returns the type that holds the values of both a and b, if there is one.
func Common(a, b lake.Type) (lake.Type, bool) {
	switch {
	case a.Kind == lake.Null:
		return b, true
	case b.Kind == lake.Null || a.Equal(b):
		return a, true
	case a.Numeric() && b.Numeric():
		if a.Kind == lake.Float || b.Kind == lake.Float {
			return lake.Float.Type(), true
		}
		a, b = asDecimal(Expr{Type: a}), asDecimal(Expr{Type: b})
		scale := max(a.Scale, b.Scale)
		return lake.DecimalOf(min(max(wholeDigits(a), wholeDigits(b))+scale, lake.MaxPrecision), scale), true
	case a.Kind == lake.Date && b.Temporal():
		return b, true
	case b.Kind == lake.Date && a.Temporal():
		return a, true
	case a.Kind == lake.List && b.Kind == lake.List:
		elem, ok := Common(*a.Elem, *b.Elem)
		return lake.ListOf(elem), ok
	}
	return a, false
}

func wholeDigits(t lake.Type) int { return t.Precision - t.Scale }

// asDecimal returns the decimal type that an exact number counts as. A literal
// counts only its own digits, so that Amount * 2 does not balloon.
func asDecimal(e Expr) lake.Type {
	switch {
	case e.Type.Kind == lake.Decimal:
		return e.Type
	case e.literal && !e.Value.Null:
		return lake.DecimalOf(len(strings.TrimPrefix(e.Value.Text, "-")), 0)
	default:
		return lake.DecimalOf(integerDigits, 0)
	}
}

// Widen returns e as a type that Common gave for it.
func Widen(e Expr, t lake.Type) Expr {
	switch {
	case e.Type.Equal(t):
		return e
	case e.Type.Kind == lake.Null:
		return Null(t)
	case t.Kind == lake.Float && e.Type.Precision > floatDigits: // DuckDB's own cast can miss the nearest float
		return Expr{SQL: sqltext.Cast(e.SQL+"::VARCHAR", t), Type: t}
	default:
		return Expr{SQL: sqltext.Cast(e.SQL, t), Type: t}
	}
}

// Clash explains why two types have nothing in common.
func Clash(a, b lake.Type) string {
	message := fmt.Sprintf("%s and %s do not mix", a, b)
	if a.Temporal() && b.Temporal() {
		return message + ", as a datetime has no zone; give it one with to_utc_timestamp(value, 'UTC')"
	}
	if a.Kind == lake.Text {
		a = b
	}
	return fmt.Sprintf("%s; convert one, as in cast(value as %s)", message, a)
}

func isTextLiteral(e Expr) bool { return e.literal && e.Type.Kind == lake.Text }

// readAsTime reads quoted text that stands where a date or time is wanted.
func readAsTime(e Expr, want lake.Type) (Expr, error) {
	moment, err := Constant(want, e.Value.Text)
	if err != nil && want.Kind == lake.Date {
		for _, kind := range []lake.Kind{lake.Datetime, lake.Instant} {
			if finer, err := Constant(kind.Type(), e.Value.Text); err == nil {
				return finer, nil
			}
		}
	}
	return moment, err
}

// unify brings values to their common type; nodes are where to point on a clash.
func unify(nodes []*node, values []Expr) ([]Expr, lake.Type, error) {
	var moment lake.Type
	hasDecimal := false
	for _, e := range values {
		hasDecimal = hasDecimal || e.Type.Kind == lake.Decimal
		if e.Type.Temporal() && (moment.Kind == lake.Null || moment.Kind == lake.Date) {
			moment = e.Type
		}
	}
	unified := make([]Expr, len(values))
	var common lake.Type
	for i, e := range values {
		if isTextLiteral(e) && moment.Temporal() {
			var err error
			if e, err = readAsTime(e, moment); err != nil {
				return nil, common, at(nodes[i].start(), err)
			}
		}
		t := e.Type
		if hasDecimal && t.Kind == lake.Integer {
			t = asDecimal(e)
		}
		next, ok := Common(common, t)
		if !ok {
			return nil, common, errorAt(nodes[i].start(), "%s", literalClash(common, e))
		}
		unified[i], common = e, next
	}
	for i, e := range unified {
		unified[i] = Widen(e, common)
	}
	return unified, common, nil
}

// comparands is unify for values that are only compared. Exact numbers that no
// one decimal holds become pairs, of the whole part and the fraction.
func comparands(nodes []*node, values []Expr) ([]Expr, error) {
	unified, t, err := unify(nodes, values)
	overflows := func(e Expr) bool { return e.Type.Numeric() && wholeDigits(asDecimal(e)) > wholeDigits(t) }
	if err != nil || t.Kind != lake.Decimal || !slices.ContainsFunc(values, overflows) {
		return unified, err
	}
	for i, e := range values {
		e = Widen(e, wide(e.Type.Scale))
		unified[i].SQL = fill("CASE WHEN {0} IS NOT NULL THEN (trunc({0}), "+sqltext.Cast("{0} - trunc({0})", t)+") END", e)
		unified[i].Value, unified[i].Field = nil, ""
	}
	return unified, nil
}

// literalClash is Clash with the plainest remedy for a value that is merely spelt as the wrong type.
func literalClash(want lake.Type, e Expr) string {
	if e.literal && want.Kind == lake.Text {
		return fmt.Sprintf("text and %s do not mix; write the text in quotes: %s", e.Type.Kind, QuoteText(e.Value.Text))
	}
	if isTextLiteral(e) {
		if cell, err := lake.ParseCell(want, e.Value.Text); err == nil {
			return fmt.Sprintf("%s and text do not mix; leave out the quotes: %s", want, cell.Text)
		}
	}
	return Clash(want, e.Type)
}
