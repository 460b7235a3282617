package trace

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// The working columns of the queries that explain.
const (
	weightColumn = lake.HiddenPrefix + "_weight"
	countColumn  = lake.HiddenPrefix + "_count"
	placeColumn  = lake.HiddenPrefix + "_place"
	firstColumn  = lake.HiddenPrefix + "_first"
)

// explain says what a node does to the traced rows that come into it.
func (t *tracer) explain(n *plan.Node) {
	in := n.Inputs[0].Result
	switch n.Kind {
	case "filter":
		t.explainConditions(n, Dropped, "")
	case "assert":
		if n.Checks[0].Severity == plan.Warn {
			t.explainConditions(n, Warns, "the run would warn: ")
		} else {
			t.explainConditions(n, Fails, "the run would fail: ")
		}
	case "formula":
		t.explainSteps(n)
	case "join", "update":
		for side, input := range n.Inputs {
			above, earlier := t.stops[input], len(t.stop.Findings)
			if above == nil || above.Rows == 0 {
				continue
			}
			t.explainPairs(n, side)
			for i := earlier; i < len(t.stop.Findings) && above.Rows < t.stop.In; i++ { // both sides are traced
				t.stop.Findings[i].Text = "from " + input.Name + ": " + t.stop.Findings[i].Text
			}
		}
	case "pivot":
		for _, view := range n.Views {
			if left := t.examples(t.marked(view.Rows), "1", label(in.Fields, "", view.Rows.Key...)); left.rows > 0 {
				t.note(Dropped, left.rows, "no field is made for the value of %s", left)
			}
		}
		t.explainGroups(n)
	case "aggregate":
		t.explainGroups(n)
	case "deduplicate", "top":
		t.explainRanks(n)
	case "rules":
		t.explainRules(n)
	case "unpivot":
		t.explainCounts(t.stop.In, t.stop.Rows, "turning "+n.Summary+" into rows", "they are null")
	case "window", "hierarchy":
		t.note(Passed, t.stop.Rows, "other rows may take values from these, and are not followed")
	case "output":
		t.explainWrite(n)
	}
}

// explainConditions names each part of a condition that some rows do not meet.
func (t *tracer) explainConditions(n *plan.Node, effect Effect, prefix string) {
	in := n.Inputs[0].Result
	table := t.marked(in)
	if effect == Dropped && t.stop.Rows == t.stop.In {
		return
	}
	reached := "true"
	for _, c := range n.Routing.Conditions {
		for _, outcome := range []string{"false", "null"} {
			ask := func(rows string) examples {
				return t.examples(fmt.Sprintf("%s WHERE CASE WHEN %s THEN %s IS %s END", table, rows, c.SQL, outcome), "1", label(in.Fields, "", slices.Concat(in.Key, c.Fields)...))
			}
			failed := t.err != nil
			broken := ask("true")
			if t.err != nil && !failed { // an earlier part guards this one, as a test for digits does a cast
				t.err = nil
				broken = ask(reached)
			}
			if broken.rows > 0 && len(in.Key)+len(c.Fields) == 0 {
				t.note(effect, broken.rows, "%s%s is %s%s", prefix, oneLine(c.Text), outcome, t.variables(c))
			} else if broken.rows > 0 {
				t.note(effect, broken.rows, "%s%s is %s for %s%s", prefix, oneLine(c.Text), outcome, broken, t.variables(c))
			}
		}
		reached = "CASE WHEN " + reached + " THEN " + c.SQL + " END"
	}
}

func oneLine(formula string) string {
	lines := strings.Split(strings.TrimSpace(formula), "\n")
	return sqltext.Each(lines, " ", strings.TrimSpace)
}

// variables gives the values of those that a condition reads, in brackets.
func (t *tracer) variables(c plan.Condition) string {
	read := slices.DeleteFunc(slices.Clone(t.plan.Variables), func(v *plan.Variable) bool { return !lake.HasName(c.Variables, v.Name) })
	if len(read) == 0 {
		return ""
	}
	values := sqltext.Each(read, " || ', ' || ", func(v *plan.Variable) string { return named("$"+v.Name, v.Value) })
	return " (" + t.examples("range(1)", "1", values).list + ")"
}

// explainSteps reports the steps that make more or fewer rows, which are those that explode a list.
func (t *tracer) explainSteps(n *plan.Node) {
	in := n.Inputs[0].Result
	for i, step := range n.Steps {
		before, _, _ := in.Counted()
		if after, _, _ := step.Result.Counted(); before != after {
			doing := fmt.Sprintf("step %d (%s)", i+1, step.Summary)
			came, went := t.count(t.marked(in)), t.count(t.marked(step.Result))
			// Rows lost and rows gained must not hide each other in the totals.
			if lost := t.lost(in, step.Result); lost.rows > 0 {
				t.note(Dropped, lost.rows, "%s finds no items for %s", doing, lost)
				came -= lost.rows
			}
			t.explainCounts(came, went, doing, "a list has no items")
		}
		in = step.Result
	}
}

// lost finds the traced rows of in that give none in out, where a key tells them apart.
func (t *tracer) lost(in, out *plan.Relation) examples {
	if len(in.Key) == 0 || !lake.SameNames(in.Key, out.Key) {
		return examples{}
	}
	return t.examples(fmt.Sprintf("%s AS l ANTI JOIN %s AS r ON %s", t.marked(in), t.marked(out), alike(in.Key)), "1", label(in.Fields, "l", in.Key...))
}

func (t *tracer) explainCounts(came, went int64, doing, whyFewer string) {
	if went > came {
		t.note(Multiplied, came, "%s makes %s of %s", doing, rowCount(went), rowCount(came))
	} else if went < came {
		t.note(Dropped, came-went, "%s leaves %s of %s, as %s", doing, rowCount(went), rowCount(came), whyFewer)
	}
}

// explainGroups says which groups the rows go into, and how many others are there.
func (t *tracer) explainGroups(n *plan.Node) {
	in, by := n.Inputs[0].Result, n.Routing.By
	groups := fmt.Sprintf("(SELECT %s AS name, count(*) FILTER (%s) AS traced, count(*) AS size FROM %s AS l SEMI JOIN %s AS r ON %s GROUP BY (%s))",
		label(in.Fields, "l", by...), plan.MarkColumn, t.all(in), t.marked(in), alike(by), sqltext.Columns("l", by))
	found := t.examples(groups, "traced", "name || ' (' || format('{:,}', traced) || ' of its ' || "+countOf("size")+" || ')'")
	t.note(Grouped, found.rows, "in the group of %s", found.list)
}

// explainRanks says which rows lose to others, and to which.
func (t *tracer) explainRanks(n *plan.Node) {
	in, r := n.Inputs[0].Result, n.Routing
	if r.Keeps == "" {
		t.explainCounts(t.stop.In, t.stop.Rows, "removing repeats", "the others are the same in every field")
		return
	}
	if t.stop.Rows < t.stop.In {
		t.explainLosers(in, t.all(in), r.By, r.Order, r.Keeps)
	}
}

// explainLosers describes the traced rows that are not among the first few of their group.
func (t *tracer) explainLosers(in *plan.Relation, rows string, by []string, order plan.Order, keeps string) {
	shown := slices.Clone(in.RowKey())
	for _, term := range order[:min(len(order), 2)] {
		shown = append(shown, term.Field)
	}
	ranked := fmt.Sprintf(`(SELECT *, row_number() OVER w AS %s, first_value(%s) OVER w AS %s, count(*) OVER (%s) AS %s
FROM (SELECT l.* FROM %s AS l SEMI JOIN %s AS r ON %s) WINDOW w AS (%[4]s ORDER BY %[9]s)) WHERE %[10]s AND %[1]s > coalesce(%[11]s, 0)`,
		placeColumn, label(in.Fields, "", shown...), firstColumn, partition(by), countColumn, rows, t.marked(in), alike(by), in.Ranking(order), plan.MarkColumn, keeps)
	group := "''"
	if len(by) > 0 {
		group = "' with ' || " + label(in.Fields, "", by...)
	}
	verdict := "', and only ' || greatest(" + keeps + ", 0) || ' stay'"
	if keeps == "1" || keeps == "1::BIGINT" {
		verdict = "', and loses to ' || " + firstColumn
	}
	losers := t.examples(ranked, "1", fmt.Sprintf("%s || ' comes ' || %s || ' of ' || %s || %s || %s", label(in.Fields, "", shown...), placeColumn, countColumn, group, verdict))
	if losers.rows > 0 {
		t.note(Dropped, losers.rows, "%s", losers)
	}
}

func (t *tracer) explainRules(n *plan.Node) {
	in := n.Inputs[0].Result
	quiet := "true"
	for _, c := range n.Routing.Conditions {
		if fired := t.examples(t.marked(in)+" WHERE "+c.SQL, "1", label(in.Fields, "", slices.Concat(in.RowKey(), c.Fields)...)); fired.rows > 0 {
			t.note(Matched, fired.rows, "the rule %s (%s) fires for %s", c.Name, oneLine(c.Text), fired)
		}
		quiet += " AND " + c.SQL + " IS NOT TRUE"
	}
	lost := t.examples(t.marked(in)+" WHERE "+quiet, "1", label(in.Fields, "", in.RowKey()...))
	if lost.rows > 0 {
		t.note(Dropped, lost.rows, "no rule fires for %s", lost)
	}
	t.explainCounts(t.stop.In-lost.rows, t.stop.Rows, "a row for each rule that fires", "")
}
