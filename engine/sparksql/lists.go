package sparksql

import (
	"fmt"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func listFunctions() map[string]translation {
	return map[string]translation{
		"len":        gives(integer, "array_size({0})"),
		"list_count": gives(integer, "array_size(array_compact({0}))"),
		"list_extract": func(s *selection, args []value) value {
			if n, ok := args[1].number(); ok && n != 0 {
				return s.fill(args[0].item(), "try_element_at({0}, {1:int})", args...)
			}
			return s.fill(args[0].item(), "try_element_at({0}, nullif({1:int}, 0))", args...)
		},
		"TAIL": func(s *selection, args []value) value { // tarn starts none from the end
			if args[0].t.Kind == lake.Text {
				return s.fill(text, "substring({0}, {1:int})", args...)
			}
			return s.fill(args[0].t, "slice({0}, {1:int}, array_size({0}))", args...)
		},
		"list_slice": same("CASE WHEN {1} IS NOT NULL AND {2} IS NOT NULL THEN filter({0}, ({x}, {i}) -> " +
			"{i} + 1 >= if({1} < 0, {1} + array_size({0}) + 1, {1}) AND {i} < if({2} < 0, {2} + array_size({0}) + 1, {2})) END"),
		"list_contains": func(s *selection, args []value) value {
			return s.fill(boolean, "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN coalesce(array_contains({0}, {1}), false) END", s.equatableItems(args[0]), s.equatable(args[1]))
		},
		"list_position": func(s *selection, args []value) value {
			return s.fill(integer, "nullif(array_position(transform({0}, {x} -> {x} <=> {1}), true), 0)", s.equatableItems(args[0]), s.equatable(args[1]))
		},
		"list_reverse": same("reverse({0})"),
		// These three take a null list for an empty one.
		"list_append": same("concat(coalesce({0}, array()), array({1}))"),
		"list_prepend": func(s *selection, args []value) value {
			return s.fill(args[1].t, "concat(array({0}), coalesce({1}, array()))", args...)
		},
		"list_concat": func(_ *selection, args []value) value {
			return value{sql: "concat(" + sqltext.Each(args, ", ", func(v value) string { return "coalesce(" + v.sql + ", array())" }) + ")", t: commonType(args)}
		},
		"list_sort": func(s *selection, args []value) value {
			return s.sorted(args[0], len(args) == 1 || args[1].text == "ASC")
		},
		"list_min": func(s *selection, args []value) value { return s.edge(args[0], "array_min") },
		"list_max": func(s *selection, args []value) value { return s.edge(args[0], "array_max") },
		"list_aggregate": func(s *selection, args []value) value {
			if args[1].text != "string_agg" {
				return s.refuse("list_aggregate with %s", args[1].text)
			}
			return s.fill(text, "CASE WHEN array_size(array_compact({0})) > 0 THEN array_join({0}, {2}) END", args...)
		},
		"generate_series": series,
	}
}

func (s *selection) equatableItems(list value) value {
	if list.t.Contains(lake.Map) {
		return s.each(list, s.sortable)
	}
	return list
}

// keyed returns a struct that sorts as v does, with v as its member item.
func (s *selection) keyed(v value) value {
	if v.t.Contains(lake.Map) {
		return s.refuse("the least or greatest of some maps")
	}
	return s.fill(v.t, "named_struct('key', {1}, 'item', {0})", v, s.sortable(v))
}

// sorted sorts a list, counting nulls as the smallest.
func (s *selection) sorted(list value, ascending bool) value {
	if !list.item().Nested() {
		return s.fill(list.t, fmt.Sprintf("sort_array({0}, %t)", ascending), list)
	}
	return s.fill(list.t, fmt.Sprintf("sort_array({0}, %t).item", ascending), s.each(list, s.keyed))
}

func (s *selection) edge(list value, function string) value {
	if !list.item().Nested() {
		return s.fill(list.item(), function+"({0})", list)
	}
	return s.fill(list.item(), function+"({0}).item", s.each(s.fill(list.t, "array_compact({0})", list), s.keyed))
}

// series gives an empty list where Spark's sequence would fail.
func series(s *selection, args []value) value {
	if len(args) == 2 {
		args = append(args, value{sql: "1", t: integer, text: "1", known: true})
	}
	const counted = "CASE WHEN {0} IS NULL OR {1} IS NULL OR {2} IS NULL THEN NULL WHEN {2} = 0 OR {2} > 0 AND {0} > {1} OR {2} < 0 AND {0} < {1} THEN array() " +
		"ELSE sequence(bigint({0}), bigint({1}), bigint({2})) END"
	if args[2].unit == "" {
		return s.fill(lake.ListOf(integer), counted, args...)
	} else if args[2].unit != "DAY" {
		return s.refuse("a series by the %s", strings.ToLower(args[2].unit))
	}
	days := s.fill(lake.ListOf(integer), counted, s.fill(integer, "0"), s.fill(integer, "datediff({1}, {0})", args...), args[2])
	return s.fill(lake.ListOf(args[0].t), "transform({0}, {x} -> timestampadd(DAY, {x}, {1}))", days, args[0])
}

// overItems translates a function of a list and a lambda.
func (s *selection) overItems(n *node) value {
	list, lambda := s.value(n.args[0]), n.args[1]
	parameters := s.fresh()
	defer func(outer []column) { s.lambdas = outer }(s.lambdas)
	s.lambdas = append(s.lambdas, column{lambda.names[0], value{sql: parameters, t: list.item()}})
	if len(lambda.names) > 1 {
		at := s.fresh()
		s.lambdas, parameters = append(s.lambdas, column{lambda.names[1], value{sql: at + " + 1", t: integer, loose: computing}}), "("+parameters+", "+at+")"
	}
	switch body := s.value(lambda.args[0]); n.text {
	case "list_transform":
		return value{sql: "transform(" + list.sql + ", " + parameters + " -> " + body.sql + ")", t: lake.ListOf(body.t)}
	case "list_filter":
		return value{sql: "filter(" + list.sql + ", " + parameters + " -> " + body.sql + ")", t: list.t}
	}
	return s.refuse("the function %s", n.text)
}
