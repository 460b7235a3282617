package formula

import (
	"fmt"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Conversion is how firmly a change of type was asked for.
type Conversion int

const (
	// Assign is a conversion that nobody wrote, into a field of an object. It
	// fails on any value that could not be turned back: 007 as an integer, a
	// time of day as a date.
	Assign Conversion = iota
	// Cast fails on a value that is not of the type or would lose digits.
	Cast
	// TryCast gives null where Cast fails.
	TryCast
)

// Site is where a conversion happens, so that its failure can name the place and the row.
type Site struct {
	Subject string
	// RowKey names the fields in reach that identify a row.
	RowKey []string
}

// Convert returns e as type t. The error is for types that never convert; a
// value that does not is an error when the SQL runs.
func (s Site) Convert(e Expr, t lake.Type, how Conversion) (Expr, error) {
	from := e.Type
	switch {
	case from.Kind == lake.Null || from.Equal(t):
		return Widen(e, t), nil
	case t.Kind == lake.Text && from.Kind != lake.Bytes && (how != Assign || !from.Nested()):
		return AsText(e), nil
	case from.Kind == lake.List && t.Kind == lake.List:
		item, err := s.Convert(Expr{SQL: "__tarn_item", Type: *from.Elem}, *t.Elem, how)
		return Expr{SQL: sqltext.Cast("list_transform("+e.SQL+", lambda __tarn_item: "+item.SQL+")", t), Type: t}, err
	case how == Assign && from.Temporal() && t.Temporal() && (from.Kind == lake.Instant || t.Kind == lake.Instant):
		return Expr{}, fmt.Errorf("%s cannot be stored as %s without a zone; convert it with to_utc_timestamp() or from_utc_timestamp()", from.WithArticle(), t.WithArticle())
	case lossless(from, t, how):
		return Widen(e, t), nil
	}
	attempt := attempt(from, t, how)
	if attempt == "" {
		return Expr{}, fmt.Errorf("%s cannot be converted to %s", from.WithArticle(), t.WithArticle())
	}
	if how == TryCast {
		return Expr{SQL: fill(attempt, e), Type: t}, nil
	}
	complaint := "is not " + t.WithArticle() + "; try_cast() gives null for such values"
	if from.Kind != lake.Text && from.Kind != lake.Bytes || how == Assign {
		complaint = "cannot become " + t.WithArticle() + " without loss" + LossAdvice
	}
	return s.orFail(attempt, t, complaint, e), nil
}

// LossAdvice ends the error of a conversion that would lose part of a value.
const LossAdvice = "; say what to do with round(), to_date() or try_cast()"

// orFail evaluates the template attempt, and raises an error about args[0] where it gives null though no argument is.
func (s Site) orFail(attempt string, t lake.Type, complaint string, args ...Expr) Expr {
	value := "left(" + Shown(Expr{SQL: "{0}", Type: args[0].Type}) + ", 200)"
	if args[0].Type.Kind == lake.Text {
		value = `'"' || ` + value + ` || '"'`
	}
	n := len(args)
	present := "{0} IS NOT NULL"
	for i := 1; i < n; i++ {
		if args[i].Value == nil || args[i].Value.Null {
			present += fmt.Sprintf(" AND {%d} IS NOT NULL", i)
		}
	}
	template := fmt.Sprintf("coalesce(%s, CASE WHEN %s THEN error({%d} || %s || {%d}) END)", attempt, present, n, value, n+1)
	return Expr{SQL: fill(template, append(args[:n:n], raw(s.prefix()), raw(sqltext.String(" "+complaint)))...), Type: t}
}

// prefix returns SQL for the start of a message: the subject, then the row.
func (s Site) prefix() string {
	switch {
	case len(s.RowKey) > 0:
		return sqltext.String(terms(s.Subject, "in the row with ")) + " || " + RowLabel(s.RowKey) + " || ': '"
	case s.Subject != "":
		return sqltext.String(s.Subject + ": ")
	default:
		return "''"
	}
}

// RowLabel returns SQL for text that names a row by some of its fields: Id=7, Name=Ana.
func RowLabel(fields []string) string {
	return sqltext.Each(fields, " || ', ' || ", func(name string) string {
		return sqltext.String(name+"=") + " || coalesce(left(" + sqltext.Ident(name) + "::VARCHAR, 60), 'null')"
	})
}

// lossless reports whether a plain cast can be trusted with every value.
func lossless(from, to lake.Type, how Conversion) bool {
	switch {
	case from.Kind == lake.Integer && to.Kind == lake.Decimal:
		return wholeDigits(to) >= 19
	case from.Kind == lake.Decimal && to.Kind == lake.Decimal:
		return to.Scale >= from.Scale && wholeDigits(to) >= wholeDigits(from)
	case from.Kind == lake.Decimal && to.Kind == lake.Integer:
		return from.Scale == 0 && from.Precision <= 18
	case from.Numeric() && to.Kind == lake.Float:
		return how != Assign || from.Kind == lake.Decimal && from.Precision <= floatDigits
	case from.Temporal() && to.Temporal():
		return how != Assign || from.Kind == lake.Date
	default:
		return how != Assign && from.Kind == lake.Boolean && to.Numeric() && (to.Kind != lake.Decimal || wholeDigits(to) > 0)
	}
}

// attempt returns a template that converts {0} or gives null, or "" if the types never convert.
func attempt(from, to lake.Type, how Conversion) string {
	try := "TRY_CAST({0} AS " + sqltext.Type(to) + ")"
	when := func(condition string) string { return "CASE WHEN " + condition + " THEN " + try + " END" }
	switch {
	case from.Kind == lake.Text:
		return parseText("trim({0})", to, how)
	case from.Kind == lake.Bytes && to.Kind == lake.Text && how != Assign:
		return "CASE WHEN decode({0}, 'ignore') = decode({0}, 'replace') THEN decode({0}) END"
	case from.Kind == lake.Boolean && to.Kind == lake.Decimal && how != Assign:
		return when("NOT {0}")
	case from.Kind == lake.Float && to.Kind == lake.Integer:
		return when("{0} = trunc({0}) AND {0} < 9223372036854775808e0")
	case from.Kind == lake.Float && to.Kind == lake.Decimal: // by its shortest digits, so that 0.1 is 0.1
		return parseText(shortest("{0}"), to, Cast)
	case from.Kind == lake.Integer && to.Kind == lake.Float:
		return when("{0}::DOUBLE::HUGEINT = {0}")
	case from.Kind == lake.Decimal && to.Kind == lake.Float:
		viaText := "{0}::VARCHAR::DOUBLE"
		return "CASE WHEN " + parseText(shortest(viaText), from, Cast) + " = {0} THEN " + viaText + " END"
	case from.Numeric() && to.Numeric():
		if from.Scale <= to.Scale {
			return try
		}
		return when(fmt.Sprintf("trunc({0}, %d) = {0}", to.Scale))
	case from.Kind == lake.Datetime && to.Kind == lake.Date:
		return when("{0}::DATE = {0}")
	case from.Numeric() && to.Kind == lake.Boolean && how != Assign:
		return "CASE {0} WHEN 0 THEN false WHEN 1 THEN true END"
	}
	return ""
}
