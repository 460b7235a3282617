package sparksql

import (
	"slices"
	"strconv"
	"strings"

	"tarn/engine/formula"
	"tarn/lake"
)

// Many translations hold only for the arguments that tarn gives them. The query
// of an sql node is a user's, so it is held to those that are right for any.

// plainForms are the operators and functions that a user may apply to values of the kinds listed, or of any kind if none is.
func plainForms(name string) (kinds []lake.Kind, plain bool) {
	switch name {
	case "AND", "OR", "NOT", "IS TRUE", "IS NOT TRUE", "bool_and", "bool_or":
		return []lake.Kind{lake.Boolean}, true
	case "SIGN-", "SIGN+", "*", "/", "abs", "sum", "avg", "round":
		return []lake.Kind{lake.Integer, lake.Decimal, lake.Float}, true
	case "+", "-":
		return []lake.Kind{lake.Integer, lake.Decimal, lake.Float, lake.Date}, true
	case "%", "//", "ntile":
		return []lake.Kind{lake.Integer}, true
	case "||":
		return []lake.Kind{lake.Text, lake.Integer}, true
	case "LIKE", "ILIKE", "length", "lower", "trim", "replace", "contains", "starts_with", "ends_with", "strpos", "md5":
		return []lake.Kind{lake.Text}, true
	case "year", "quarter", "month", "day", "last_day":
		return []lake.Kind{lake.Date, lake.Datetime, lake.Instant}, true
	case "IS NULL", "IS NOT NULL", "count", "min", "max", "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "lag", "lead", "CASE":
		return nil, true
	}
	return nil, alike(name)
}

// alike reports whether a form brings all its arguments to one type.
func alike(name string) bool {
	return slices.Contains([]string{"=", "<>", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM", "IN", "coalesce", "nullif", "greatest", "least"}, name)
}

func (w *writer) refuseUser(what string) value {
	return w.refuse("%s in an sql node", what)
}

// vet refuses a user's call that is not plain, and readies the arguments of one that is.
func (w *writer) vet(n *node, args []value) {
	name := n.text
	kinds, plain := plainForms(name)
	if !plain || n.order != nil || n.skipNulls || (name == "LIKE" || name == "ILIKE") && len(args) > 2 {
		w.refuseUser(strings.ToLower(name))
		return
	}
	var unified []int
	for i, v := range args {
		switch {
		case kinds != nil && !v.null && !slices.Contains(kinds, v.t.Kind), alike(name) && v.t.Nested():
			w.refuseUser(strings.ToLower(name) + " with " + v.t.WithArticle())
		case alike(name), name == "CASE" && (i%2 == 1 || i == len(args)-1), (name == "lag" || name == "lead") && i != 1:
			unified = append(unified, i)
		case name == "CASE" && v.t.Kind != lake.Boolean:
			w.refuseUser("a condition that is " + v.t.WithArticle())
		}
	}
	var t lake.Type
	for _, i := range unified {
		if v := args[i]; !v.known || v.t.Kind != lake.Text {
			t = w.shared(t, v.t)
		}
	}
	for _, i := range unified { // quoted text takes the type of what it meets
		if v := args[i]; v.known && v.t.Kind == lake.Text && t.Kind != lake.Null {
			args[i] = w.userCast(v, t, "CAST")
		} else if (name == "lag" || name == "lead") && !v.null && !v.known && !v.t.Equal(args[0].t) {
			w.refuseUser(name + " with a default of another type")
		} else if t.Kind == lake.Decimal && name != "lag" && name != "lead" { // past 38 digits Spark would round one
			args[i] = w.cast(v, t, "CAST")
		}
	}
}

// shared returns the type that values of two types are brought to, if both engines would choose it.
func (w *writer) shared(a, b lake.Type) lake.Type {
	t, ok := formula.Common(a, b)
	if !ok {
		w.refuseUser("mixing " + a.String() + " and " + b.String())
	}
	return t
}

// userCast takes the casts that have one meaning: of a literal, and between numbers or times.
func (w *writer) userCast(v value, t lake.Type, how string) value {
	from := v.t
	if v.known && from.Kind == lake.Text && t.Kind != lake.Text && t.Kind != lake.Bytes && !t.Nested() {
		cell, err := lake.ParseCell(t, v.text)
		if err != nil {
			return w.refuseUser("reading " + String(v.text) + " as " + t.WithArticle())
		}
		return w.cast(literal(cell.Text), t, "CAST")
	}
	exact := from.Kind == lake.Integer || from.Kind == lake.Decimal
	spelt := t.Kind == lake.Text && (from.Kind == lake.Integer || from.Kind == lake.Date)
	if how == "CAST" && (v.null || from.Equal(t) || spelt || exact && t.Numeric() || from.Temporal() && t.Temporal()) {
		return w.cast(v, t, how)
	}
	return w.refuseUser(strings.ToLower(how) + " from " + from.String() + " to " + t.String())
}

// round is right only for exact numbers: of floats, the engines round different digits.
func round(s *selection, args []value) value {
	v, places, known := args[0], 0, true
	if len(args) > 1 {
		places, known = args[1].number()
	}
	if v.t.Kind != lake.Decimal || !known || places < 0 {
		return s.refuse("round, except of a decimal to a written number of places")
	} else if places >= v.t.Scale {
		return v
	}
	return s.fill(lake.DecimalOf(v.t.Precision, places), "round({0}, {1:int})", v, value{text: strconv.Itoa(places), known: true})
}
