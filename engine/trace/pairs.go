package trace

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var aliases = [2]string{"l", "r"}

// keepsUnmatched lists, for each side, the types of pairing whose result has its rows that match nothing.
var keepsUnmatched = [2][]string{{"left", "full", "lookup", "gather", "anti", "update"}, {"right", "full"}}

// explainPairs says what the traced rows of one side of a join or an update match on the other.
func (t *tracer) explainPairs(n *plan.Node, side int) {
	p, own, other := n.Routing.Pairing, n.Inputs[side].Result, n.Inputs[1-side]
	if p.Type == "cross" {
		came, others := t.stops[n.Inputs[side]].Rows, t.count(t.all(other.Result))
		effect := []Effect{Dropped, Matched, Multiplied}[min(others, 2)]
		t.note(effect, came, "each row is paired with every row of %s, which has %s", other.Name, rowCount(others))
		return
	}
	keys, alias := slices.Compact(slices.Sorted(slices.Values(p.Keys[side]))), aliases[side]
	columns := sqltext.Columns(alias, keys)
	// Keys that are equal as this side's type match the same rows, so each is looked for once.
	tally := t.keep("tally", fmt.Sprintf("SELECT %[1]s, any_value(%[2]s) AS %[2]s, count(%[3]s) AS %[4]s FROM (SELECT %[1]s, count(*) AS %[2]s FROM %[5]s AS %[6]s GROUP BY ALL) AS %[6]s LEFT JOIN %[7]s AS %[8]s ON %[9]s GROUP BY ALL",
		columns, weightColumn, sqltext.Column(aliases[1-side], p.Keys[1-side][0]), countColumn, t.marked(own), alias, t.all(other.Result), aliases[1-side], p.On))
	name := label(own.Fields, "", p.Keys[side]...)
	blank := "(" + sqltext.Each(keys, " OR ", func(key string) string { return sqltext.Ident(key) + " IS NULL" }) + ")"

	missed, outcome := Dropped, ""
	if slices.Contains(keepsUnmatched[side], p.Type) {
		missed, outcome = Unmatched, "kept, though "
		if p.Type == "anti" {
			missed, outcome = Passed, "kept, as "
		}
	}
	if nulls := t.examples(tally+" WHERE "+blank, weightColumn, name); nulls.rows > 0 {
		t.note(missed, nulls.rows, "%sa null key matches nothing: %s", outcome, nulls.list)
	}
	unmatched := tally + " WHERE NOT " + blank + " AND " + countColumn + " = 0"
	if none := t.examples(unmatched, weightColumn, name); none.rows > 0 {
		t.note(missed, none.rows, "%sno row of %s matches %s on %s%s", outcome, other.Name, none.list, strings.Join(p.Keys[1-side], ", "), t.nearMiss(n, side, unmatched))
	}

	matches := name + " || ' matches ' || " + countOf(countColumn) + " || " + sqltext.String(" of "+other.Name)
	for _, several := range []bool{false, true} {
		test := " = 1"
		if several {
			test = " > 1"
		}
		if found := t.examples(tally+" WHERE "+countColumn+test, weightColumn, matches); found.rows > 0 {
			effect, ending := matchEffect(p, side, several)
			t.note(effect, found.rows, "%s%s", found.list, ending)
		}
	}
	if side == 1 && p.Firsts != nil && p.Firsts != own {
		matched := fmt.Sprintf("(SELECT r.* FROM %s AS r SEMI JOIN %s AS l ON %s)", t.all(own), t.all(other.Result), p.On)
		t.explainLosers(own, matched, keys, n.Routing.Order, "1")
	}
}

// matchEffect returns what becomes of a row that has one match, or several, and the words to end with.
func matchEffect(p *plan.Pairing, side int, several bool) (Effect, string) {
	switch {
	case side == 1 && p.Type == "semi":
		return Matched, ", which the join lets through; those are not followed"
	case side == 1 && p.Type == "anti":
		return Matched, ", which the join drops"
	case p.Type == "anti":
		return Dropped, ", and an anti join keeps only rows that match none"
	case !several || p.Type == "semi":
		return Matched, ""
	case side == 0 && p.Type == "gather":
		return Matched, ", gathered into lists"
	case side == 0 && (p.Type == "lookup" || p.Type == "update"):
		return Matched, ", and takes the first"
	case side == 1 && p.Firsts != nil:
		return Matched, ""
	}
	return Multiplied, ""
}

// nearMiss looks on the other side for the usual reasons that keys fail to
// match: case and spaces, or just one part of a composite key.
func (t *tracer) nearMiss(n *plan.Node, side int, unmatched string) string {
	p, own, other := n.Routing.Pairing, n.Inputs[side].Result, n.Inputs[1-side].Result
	var loose []string
	hasText := false
	for i, key := range p.Keys[side] {
		f, _ := own.Fields.Find(key)
		g, _ := other.Fields.Find(p.Keys[1-side][i])
		a, b := sqltext.Column("a", f.Name), sqltext.Column("b", g.Name)
		if f.Type.Kind == lake.Text && g.Type.Kind == lake.Text {
			a, b, hasText = "lower(trim("+a+"))", "lower(trim("+b+"))", true
		} else if !f.Type.Equal(g.Type) {
			return ""
		}
		loose = append(loose, a+" = "+b)
	}
	find := func(tests []string) examples {
		return t.examples(fmt.Sprintf("%s AS b SEMI JOIN (FROM %s) AS a ON %s", t.all(other), unmatched, strings.Join(tests, " AND ")), "1", label(other.Fields, "b", p.Keys[1-side]...))
	}
	if hasText {
		if near := find(loose); near.rows > 0 {
			return "; it has " + near.list + ", which differs in case or spaces"
		}
	}
	for i := 0; len(loose) > 1 && i < len(loose); i++ {
		if near := find(slices.Delete(slices.Clone(loose), i, i+1)); near.rows > 0 {
			return "; it has " + near.list + ", which differs in " + p.Keys[1-side][i]
		}
	}
	return ""
}
