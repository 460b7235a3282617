package sparksql

import (
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

var aggregates = map[string]bool{
	"count": true, "sum": true, "min": true, "max": true, "avg": true, "median": true, "quantile_disc": true, "list": true, "first": true, "last": true, "arg_max": true,
	"var_samp": true, "var_pop": true, "stddev_samp": true, "stddev_pop": true, "bool_and": true, "bool_or": true,
}

// gathering is an aggregate or window function being translated.
type gathering struct {
	*selection
	n *node
	// only is the condition on its rows, and over its OVER clause. Either may be empty.
	only, over string
	partition  []string
}

func (s *selection) aggregate(n *node) value {
	hoisting := s.hoisting
	s.hoisting = false
	defer func() { s.hoisting = hoisting }()

	g := gathering{selection: s, n: n, only: s.clause("", n.filter), partition: s.groups}
	if w := n.over; w != nil {
		g.partition = nil
		for _, v := range s.values(w.partition) {
			g.partition = append(g.partition, s.equatable(v).sql)
		}
		order := s.terms(w.order)
		if n.numbersRows() && !s.user {
			if len(s.tables) != 1 || s.tables[0].place == "" {
				return s.refuse("numbering rows that have no order")
			}
			order = s.tables[0].place
		}
		g.over = over(g.partition, order, w.frame)
	}
	var args []value
	if len(n.args) > 0 && n.args[0].kind != starNode {
		args = s.values(n.args)
	}
	if s.user {
		s.vet(n, args)
	}
	if s.err != nil {
		return value{}
	}
	v := g.translate(args)
	if hoisting {
		return s.hoist(v)
	}
	return v
}

func over(partition []string, order, frame string) string {
	var parts []string
	if partition != nil {
		parts = append(parts, "PARTITION BY "+strings.Join(partition, ", "))
	}
	if order != "" {
		parts = append(parts, "ORDER BY "+order)
	}
	return " OVER (" + strings.TrimSpace(strings.Join(parts, " ")+frame) + ")"
}

// hoist moves a window function into a query below this one.
func (s *selection) hoist(v value) value {
	at := slices.IndexFunc(s.hoisted, func(item string) bool { return strings.HasPrefix(item, v.sql+" AS ") })
	if at < 0 {
		at, s.hoisted = len(s.hoisted), append(s.hoisted, v.sql+" AS "+s.fresh())
	}
	return value{sql: strings.TrimPrefix(s.hoisted[at], v.sql+" AS "), t: v.t}
}

// apply calls one of Spark's aggregates, which skip nulls. Its windows take no FILTER.
func (g gathering) apply(t lake.Type, function string, args ...value) value {
	arguments := sqltext.Each(args, ", ", func(v value) string {
		if g.only == "" {
			return v.sql
		}
		return "CASE WHEN " + g.only + " THEN " + v.sql + " END"
	})
	v := value{sql: function + "(" + arguments + ")" + g.over, t: t}
	if g.over != "" {
		v.loose = computing
	}
	return v
}

func (g gathering) translate(args []value) value {
	name := g.n.text
	switch name {
	case "row_number", "rank", "dense_rank":
		return g.apply(integer, name)
	case "percent_rank", "cume_dist":
		return g.apply(float, name)
	case "ntile":
		return g.apply(integer, name, g.narrow(args[0]))
	case "lag", "lead":
		if len(args) > 1 {
			args[1] = g.narrow(args[1])
		}
		return g.apply(args[0].t, name, args...)
	case "count":
		if args == nil {
			args = []value{{sql: "1"}}
		}
	}
	if !aggregates[name] || args == nil {
		return g.refuse("the function %s", name)
	}
	v := args[0]
	switch name {
	case "count":
		if g.n.distinct && g.over != "" {
			return g.fill(integer, "array_size({0})", g.ascending(v))
		}
		count := g.plain(integer, name, v)
		count.exact = true
		return count
	case "sum":
		if v.t.Kind == lake.Integer { // DuckDB's total may pass 64 bits on the way
			v = g.cast(v, lake.DecimalOf(19, 0), "CAST")
		}
		if v.t.Kind == lake.Decimal {
			return g.plain(lake.DecimalOf(lake.MaxPrecision, v.t.Scale), name, v)
		}
	case "min", "max":
		if !v.t.Nested() {
			return g.apply(v.t, name, v)
		}
		return g.fill(v.t, "{0}.item", g.apply(v.t, name, g.fill(v.t, "CASE WHEN {0} IS NOT NULL THEN {1} END", v, g.keyed(v))))
	case "bool_and", "bool_or":
		return g.apply(boolean, name, v)
	case "arg_max":
		return g.apply(v.t, "max_by", args...)
	case "first", "last":
		return g.pick(v)
	case "list":
		return g.list(v)
	case "quantile_disc": // the middle value, or of two the lower or the upper
		place := map[string]string{"0.5": "(array_size({0}) - 1) div 2", "- 0.5": "array_size({0}) div 2"}[args[1].sql]
		if place == "" {
			return g.refuse("the function %s", name)
		}
		return g.fill(v.t, "get({0}, int("+place+"))", g.ascending(v))
	case "median":
		return g.let(g.ascending(v), func(all value) value {
			low, high := g.fill(float, "get({0}, int((array_size({0}) - 1) div 2))", all), g.fill(float, "get({0}, int(array_size({0}) div 2))", all)
			return g.fill(float, "if({0} = {1}, {0}, {0} * 0.5e0 + {1} * 0.5e0)", low, high)
		})
	}
	return g.plain(float, name, g.cast(v, float, "CAST"))
}

// plain is apply for a function that may take only different values.
func (g gathering) plain(t lake.Type, function string, v value) value {
	if !g.n.distinct {
		return g.apply(t, function, v)
	} else if g.over == "" {
		result := g.apply(t, function, g.equatable(v))
		result.sql = strings.Replace(result.sql, "(", "(DISTINCT ", 1)
		return result
	}
	// Spark's windows take no DISTINCT.
	zero := g.cast(value{sql: "0"}, t, "CAST")
	total := "aggregate({0}, {1}, ({a}, {x}) -> CAST({a} + {x} AS " + Type(t) + "))"
	if t.Kind == lake.Decimal { // with 38 digits the sum would give up a place
		t = lake.DecimalOf(lake.MaxPrecision-1, min(t.Scale, lake.MaxPrecision-1))
		zero, total = g.cast(value{sql: "0"}, t, "CAST"), "aggregate({0}, {1}, ({a}, {x}) -> CAST({a} + CAST({x} AS "+Type(t)+") AS "+Type(t)+"))"
	}
	switch function {
	case "avg":
		total += " / array_size({0})"
	case "sum":
	default:
		return g.refuse("%s(distinct …) in a window", function)
	}
	return g.fill(t, "CASE WHEN array_size({0}) > 0 THEN "+total+" END", g.ascending(v), zero)
}

// ascending returns the values that are not null, smallest first.
func (g gathering) ascending(v value) value {
	if !g.n.distinct {
		return g.sorted(g.apply(lake.ListOf(v.t), "collect_list", v), true)
	}
	all := g.sorted(g.apply(lake.ListOf(v.t), "collect_set", v), true)
	if v.t.Contains(lake.Float) || v.t.Contains(lake.Bytes) { // a set keeps every NaN, and both zeros
		return g.fill(all.t, "filter({0}, ({x}, {i}) -> {i} = 0 OR {x} <> get({0}, {i} - 1))", all)
	}
	return all
}

// rank numbers each group's rows by the aggregate's own order.
func (g gathering) rank() value {
	return g.hoist(value{sql: "row_number()" + over(g.partition, g.terms(g.n.order), ""), t: integer})
}

// pick translates first and last.
func (g gathering) pick(v value) value {
	if g.n.skipNulls {
		g.only = strings.TrimPrefix("("+g.only+") AND ", "() AND ") + v.operand() + " IS NOT NULL"
	}
	if g.n.order != nil {
		return g.apply(v.t, map[string]string{"first": "min_by", "last": "max_by"}[g.n.text], v, g.rank())
	} else if g.over == "" {
		return g.refuse("%s with no order", g.n.text)
	}
	boxed := g.apply(v.t, g.n.text, g.fill(v.t, "named_struct('item', {0})", v))
	boxed.sql = strings.TrimSuffix(boxed.sql, ")"+g.over) + ", true)" + g.over
	return g.fill(v.t, "{0}.item", boxed)
}

// list keeps nulls, which Spark's collect_list does not, and is null for no rows.
func (g gathering) list(v value) value {
	t := lake.ListOf(v.t)
	var items value
	switch {
	case g.n.distinct: // tarn has left out the nulls, and will sort them
		items = g.ascending(v)
	case g.n.order != nil:
		boxed := g.apply(t, "collect_list", g.fill(t, "named_struct('at', {1}, 'item', {0})", v, g.rank()))
		items = g.fill(t, "array_sort({0}, ({a}, {b}) -> {a}.at - {b}.at).item", boxed)
	case g.over != "":
		items = g.fill(t, "{0}.item", g.apply(t, "collect_list", g.fill(t, "named_struct('item', {0})", v)))
	default:
		return g.refuse("a list with no order")
	}
	return g.let(items, func(items value) value { return g.fill(t, "CASE WHEN array_size({0}) > 0 THEN {0} END", items) })
}
