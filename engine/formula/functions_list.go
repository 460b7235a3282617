package formula

import (
	"fmt"
	"regexp"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// distinctSQL keeps the first of each item of a list. DuckDB's list_distinct has no steady order.
func distinctSQL(list string) string {
	return "list_filter(" + list + ", lambda __tarn_item, __tarn_at: list_position(" + list + ", __tarn_item) = __tarn_at)"
}

func listFunctions() []Function {
	return []Function{
		{Signature: "array(item any?...) list", Help: "A list of the items.", Example: "array(1, 2.5)", Gives: "[1.0,2.5]", build: func(c *call) (Expr, error) {
			items, t, err := unify(c.node.args, c.args)
			return Expr{SQL: sqltext.Cast("["+joinSQL(items, ", ")+"]", lake.ListOf(t)), Type: lake.ListOf(t)}, err
		}},
		{Signature: "size(items list) integer", Aliases: "array_size cardinality", Help: "The number of items.", Example: "size(array('a', null))", Gives: "2", sql: "len({0})"},
		{Signature: "element_at(items list, position integer) item", Aliases: "try_element_at", Help: "One item, counted from 1, or from the end if negative; null if there is none.",
			Example: "element_at(array('a', 'b'), -1)", Gives: "b", build: func(c *call) (Expr, error) {
				c.clamp(1, -longest, longest)
				return c.give(c.resultType(), "list_extract({0}, {1})")
			}},
		{Signature: "slice(items list, start integer, length integer) same", Help: "Some items, from start, counted from 1 or from the end if negative.",
			Example: "slice(array(1, 2, 3, 4), 2, 2)", Gives: "[2,3]", build: func(c *call) (Expr, error) {
				c.clamp(1, -longest, longest)
				c.clamp(2, 0, longest)
				return c.give(c.resultType(), "list_slice(list_slice({0}, CASE WHEN {1} = 0 OR - {1} > len({0}) THEN len({0}) + 1 ELSE {1} END, -1), 1, {2})")
			}},
		{Signature: "array_contains(items list, item any) boolean", Help: "Whether the list holds the item. Also written item in list.",
			Example: "array_contains(array(1, 2), 2)", Gives: "true", build: func(c *call) (Expr, error) { return contains(c.node.args[1], c.args[1], c.args[0]) }},
		{Signature: "array_position(items list, item any) integer", Help: "The position of the item, from 1, or 0.",
			Example: "array_position(array('a', 'b'), 'b')", Gives: "2", build: withItem("coalesce(list_position({0}, {1}), 0)")},
		{Signature: "array_remove(items list, item any) same", Help: "Without the item.",
			Example: "array_remove(array(1, 2, 1), 1)", Gives: "[2]", build: withItem("list_filter({0}, lambda __tarn_item: __tarn_item IS DISTINCT FROM {1})")},
		{Signature: "array_distinct(items list) same", Help: "The first of each item.", Example: "array_distinct(array(2, 1, 2))", Gives: "[2,1]", sql: distinctSQL("{0}")},
		{Signature: "array_compact(items list) same", Help: "Without nulls.",
			Example: "array_compact(array(1, null))", Gives: "[1]", sql: "list_filter({0}, lambda __tarn_item: __tarn_item IS NOT NULL)"},
		{Signature: "sort_array(items list, ascending boolean = true) same", Help: "Sorted, with nulls counting as the smallest.",
			Example: "sort_array(array(2, null, 1))", Gives: "[null,1,2]",
			sql: "CASE WHEN {1} THEN list_sort({0}, 'ASC', 'NULLS FIRST') WHEN NOT {1} THEN list_sort({0}, 'DESC', 'NULLS LAST') END"},
		{Signature: "array_min(items list) item", Help: "The smallest item.", Example: "array_min(array(2, 1))", Gives: "1", sql: "list_min({0})"},
		{Signature: "array_max(items list) item", Help: "The largest item.", Example: "array_max(array(2, 1))", Gives: "2", sql: "list_max({0})"},
		{Signature: "array_join(items list, separator text) text", Help: "The items as one text, skipping nulls.",
			Example: "array_join(array(1, null, 2), '/')", Gives: "1/2", build: func(c *call) (Expr, error) { return joinItems(textItems(c.args[0]), c.args[1]), nil }},
		{Signature: "array_union(a list, b list) same", Help: "The items of either list, once each.",
			Example: "array_union(array(1, 2), array(2, 3))", Gives: "[1,2,3]", build: withLists(distinctSQL("({0} || {1})"))},
		{Signature: "array_intersect(a list, b list) same", Help: "The items of both lists, once each.",
			Example: "array_intersect(array(1, 2), array(2, 3))", Gives: "[2]", build: withLists("list_filter(" + distinctSQL("{0}") + ", lambda __tarn_item: list_position({1}, __tarn_item) IS NOT NULL)")},
		{Signature: "array_except(a list, b list) same", Help: "The items of a that b lacks, once each.",
			Example: "array_except(array(1, 2), array(2, 3))", Gives: "[1]", build: withLists("list_filter(" + distinctSQL("{0}") + ", lambda __tarn_item: list_position({1}, __tarn_item) IS NULL)")},
		{Signature: "sequence(first any, last any, step integer?) list", Help: "The integers, or the dates, from first to last. The step is 1 or -1 unless given.",
			Example: "sequence(5, 1, -2)", Gives: "[5,3,1]", build: sequence},
		{Signature: "explode(items list) item", Help: "A row for each item, and none for an empty or null list. It must be the whole formula of a set step.",
			Example: "explode(array(7))", Gives: "7", build: func(c *call) (Expr, error) {
				if !c.scope.CanExplode || c.node != c.root {
					return c.fail(1, "it must be the whole formula of a set step")
				}
				c.result.Explodes = true
				return Expr{SQL: "unnest(" + c.args[0].SQL + ")", Type: c.resultType()}, nil
			}},
		{Signature: "get_json_object(json text, path fixed text) text", Help: "The value at a path such as $.items[0].name, as text; null if there is none or the text is not JSON.",
			Example: `get_json_object('{"a": [{"b": 1.50}]}', '$.a[0].b')`, Gives: "1.50", build: func(c *call) (Expr, error) {
				if !jsonPath.MatchString(c.args[1].Value.Text) {
					return c.fail(1, `write the path like $.items[0].name or $."odd key"`)
				}
				return c.give(c.resultType(), "tarn_json_text({0}, {1})")
			}},
		{Signature: "json_items(json text) list<text>", Help: "The items of a JSON array, each as text, ready for explode; null for anything else.",
			Example: `json_items('["a", {"b": 1}]')`, Gives: `["a","{\"b\": 1}"]`,
			sql: listFromJSON("tarn_json_items({0})")},
	}
}

var jsonPath = regexp.MustCompile(`^\$(\.[^.\[\]"*]+|\."[^"]*"|\['[^']*'\]|\[\d+\])*$`)

// listFromJSON reads a list of text as our own functions, which return only text, hand it over.
func listFromJSON(json string) string { return "from_json(" + json + `, '["VARCHAR"]')` }

func textItems(list Expr) Expr {
	e, _ := Site{}.Convert(list, lake.ListOf(lake.Text.Type()), Cast) // anything converts to text
	return e
}

// joinItems joins a list of text, skipping nulls. The separator may differ by
// row, which DuckDB's array_to_string does not allow.
func joinItems(list, separator Expr) Expr {
	const template = "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN substring(coalesce(list_aggregate(list_transform({0}, lambda __tarn_item: {1} || __tarn_item), 'string_agg', ''), ''), length({1}) + 1) END"
	return Expr{SQL: fill(template, list, separator), Type: lake.Text.Type()}
}

// bothPresent makes a template null where either argument is.
func bothPresent(template string) string {
	return "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN " + template + " END"
}

func withItem(template string) func(*call) (Expr, error) {
	return func(c *call) (e Expr, err error) {
		if c.args[1], c.args[0], err = unifyItem(c.node.args[1], c.args[1], c.args[0]); err != nil {
			return e, err
		}
		return c.give(c.resultType(), bothPresent(template))
	}
}

func withLists(template string) func(*call) (Expr, error) {
	return func(c *call) (e Expr, err error) {
		if c.args, _, err = unify(c.node.args, c.args); err != nil {
			return e, err
		}
		return c.give(c.resultType(), bothPresent(template))
	}
}

func sequence(c *call) (Expr, error) {
	ends, t, err := unify(c.node.args[:2], c.args[:2])
	if err != nil {
		return Expr{}, err
	}
	if t.Kind != lake.Integer && t.Kind != lake.Date {
		return c.fail(0, "needs integers or dates, not %s", t.WithArticle())
	}
	step := "CASE WHEN {1} < {0} THEN -1 ELSE 1 END"
	if len(c.args) == 3 {
		step, ends = "{2}", append(ends, c.args[2])
	}
	span, series := "{1}::DOUBLE - {0}::DOUBLE", "generate_series({0}, {1}, "+step+")"
	if t.Kind == lake.Date {
		span, series = "{1} - {0}", "generate_series({0}::TIMESTAMP, {1}::TIMESTAMP, INTERVAL 1 day * "+step+")"
	}
	t = lake.ListOf(t)
	attempt := fmt.Sprintf("CASE WHEN %[1]s = 0 OR (%[2]s) / %[1]s < %[3]d THEN %[4]s END", step, span, maxGenerated, sqltext.Cast(series, t))
	return c.site().orFail(attempt, t, fmt.Sprintf("is too far from the last value; sequence gives at most %d items", maxGenerated), ends...), nil
}
