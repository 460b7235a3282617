package formula

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func boolean(sql string) Expr { return Expr{SQL: "(" + sql + ")", Type: lake.Boolean.Type()} }

func joinSQL(values []Expr, sep string) string {
	return sqltext.Each(values, sep, func(e Expr) string { return e.SQL })
}

func (b *binder) operate(n *node, args []Expr) (Expr, error) {
	switch n.name {
	case "and", "or", "not":
		return logic(n.name, n.args, args)
	case "||":
		return concat(args), nil
	case "in":
		return among(n, args)
	case "sign-", "sign+":
		number, ok := accept(args[0], "number")
		if !ok {
			return Expr{}, errorAt(n.token.Start, "%s needs a number, not %s", n.token.Text, number.Type.WithArticle())
		}
		return Expr{SQL: "(" + n.token.Text + " " + number.SQL + ")", Type: number.Type}, nil
	case "+", "-", "*", "/", "%", "div":
		e, err := arithmetic(n.name, args[0], args[1])
		return b.exact(e, n.name, args[0], args[1]), at(n.token.Start, err)
	}
	return compare(n, args)
}

// conditions checks that each value is true or false.
func conditions(what string, nodes []*node, values []Expr) ([]Expr, error) {
	checked := make([]Expr, len(values))
	for i, e := range values {
		if e.Type.Kind != lake.Boolean && e.Type.Kind != lake.Null {
			return nil, errorAt(nodes[i].start(), "%q needs true or false, but this is %s; compare it with something", what, e.Type.WithArticle())
		}
		checked[i] = Widen(e, lake.Boolean.Type())
	}
	return checked, nil
}

func logic(word string, nodes []*node, args []Expr) (Expr, error) {
	args, err := conditions(word, nodes, args)
	if err != nil {
		return Expr{}, err
	}
	if word == "not" {
		return boolean("NOT " + args[0].SQL), nil
	}
	return boolean(joinSQL(args, " "+strings.ToUpper(word)+" ")), nil
}

func compare(n *node, args []Expr) (Expr, error) {
	for i, arg := range n.args {
		if arg.token.is("null") && arg.kind == literalNode && n.name != "<=>" {
			return Expr{}, errorAt(n.args[i].start(), `a comparison with null is never true; write "is null" or "is not null"`)
		}
	}
	args, err := comparands(n.args, args)
	if err != nil {
		return Expr{}, err
	}
	switch n.name {
	case "between":
		return boolean(fill("{0} >= {1} AND {0} <= {2}", args...)), nil
	case "<=>":
		return boolean(joinSQL(args, " IS NOT DISTINCT FROM ")), nil
	default:
		return boolean(joinSQL(args, " "+n.name+" ")), nil
	}
}

// among is "x in (a, b)", or "x in list".
func among(n *node, args []Expr) (Expr, error) {
	if list := args[1]; len(args) == 2 && list.Type.Kind == lake.List && args[0].Type.Kind != lake.List {
		return contains(n.args[0], args[0], list)
	}
	args, err := comparands(n.args, args)
	if err != nil {
		return Expr{}, err
	}
	return boolean(args[0].SQL + " IN (" + joinSQL(args[1:], ", ") + ")"), nil
}

// contains reports whether a list holds item.
func contains(n *node, item, list Expr) (Expr, error) {
	known := list.Value != nil
	item, list, err := unifyItem(n, item, list)
	template := "list_contains({0}, {1})"
	if !known { // as with in (...), a null item might be the one
		template = "CASE WHEN list_contains({0}, {1}) THEN true WHEN list_count({0}) = len({0}) AND {1} IS NOT NULL THEN false END"
	}
	return boolean(fill(template, list, item)), err
}

// unifyItem brings a value and the items of a list to their common type.
func unifyItem(n *node, item, list Expr) (Expr, Expr, error) {
	unified, common, err := unify([]*node{n, n}, []Expr{{Type: *list.Type.Elem}, item})
	if err != nil {
		return item, list, err
	}
	return unified[1], Widen(list, lake.ListOf(common)), nil
}

// concat joins values as text; a null makes the whole null.
func concat(args []Expr) Expr {
	text := lake.Text.Type()
	return Expr{SQL: sqltext.Cast(sqltext.Each(args, " || ", func(e Expr) string { return AsText(e).SQL }), text), Type: text, Spells: spelt(args)}
}

// spelt returns the field that can be read back from values joined as text: the
// first that is not constant, if it is the only one or is an integer that no digit can follow.
func spelt(args []Expr) string {
	varies := func(e Expr) bool { return e.Value == nil }
	first := slices.IndexFunc(args, varies)
	if first < 0 {
		return ""
	}
	e, rest := args[first], args[first+1:]
	alone := !slices.ContainsFunc(rest, varies) && (e.Type.Kind == lake.Text || e.Type.Kind == lake.Integer)
	if alone || e.Type.Kind == lake.Integer && !varies(rest[0]) && strings.IndexFunc(rest[0].Value.Text, func(r rune) bool { return !unicode.IsDigit(r) }) == 0 {
		return cmp.Or(e.Field, e.Spells)
	}
	return ""
}

// timeUnits are the units of an interval, largest first.
var timeUnits = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

// shift binds "moment + interval 3 day".
func (b *binder) shift(n, start, interval *node) (Expr, error) {
	args, err := b.bindAll([]*node{start, interval.args[0]})
	if err != nil {
		return Expr{}, err
	}
	moment, ok := accept(args[0], "time")
	if !ok {
		return Expr{}, errorAt(n.token.Start, "an interval shifts a date or time, not %s", args[0].Type.WithArticle())
	}
	amount, ok := accept(args[1], "integer")
	if !ok {
		return Expr{}, errorAt(interval.args[0].start(), "an interval takes a whole number, not %s", args[1].Type.WithArticle())
	}
	return shifted(moment, n.name, amount, interval.name), nil
}

// shifted moves a moment by whole units. A date stays one unless the unit is finer than a day.
func shifted(moment Expr, operator string, amount Expr, unit string) Expr {
	t := moment.Type
	if t.Kind == lake.Date && (unit == "hour" || unit == "minute" || unit == "second") {
		t = lake.Datetime.Type()
	}
	return Expr{SQL: sqltext.Cast(fill("{0} "+operator+" INTERVAL 1 "+unit+" * {1}", moment, amount), t), Type: t}
}
