package plan

import (
	"strings"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// MarkColumn is true in the rows that come from a marked one. It is in a
// relation's SQL but not among its Fields, so it changes no result.
const MarkColumn = lake.HiddenPrefix + "_mark"

// Place is a node's result, one of its steps counted from 1, or StoredRows.
type Place struct {
	Node string
	Step int
}

// StoredRows is the step of a source before it picks its fields.
const StoredRows = -1

// Marked reports whether the relation's SQL has MarkColumn.
func (r *Relation) Marked() bool { return r.marked }

// mark starts marking the rows of r, if a step of the current node is a place to.
func (b *builder) mark(step int, r *Relation) {
	if condition, ok := b.env.Marks[Place{b.node.Name, step}]; ok && !r.marked {
		r.SQL, r.marked = "SELECT *, "+condition+" IS TRUE AS "+MarkColumn+" FROM ("+r.SQL+"\n)", true
	}
}

// carried returns the select item, after a comma, that passes r's mark on; like those below, it is empty if there is none.
func (r *Relation) carried() string {
	if !r.marked {
		return ""
	}
	return ", " + MarkColumn
}

// carriedByGroup marks a group that has any marked row.
func (r *Relation) carriedByGroup() string {
	if !r.marked {
		return ""
	}
	return ", bool_or(" + MarkColumn + ") IS TRUE AS " + MarkColumn
}

// carriedByPair marks a row of l joined with r if either part is marked.
func carriedByPair(l, r *Relation) string {
	var sides []string
	if l.marked {
		sides = append(sides, "l."+MarkColumn)
	}
	if r.marked {
		sides = append(sides, "r."+MarkColumn)
	}
	if sides == nil {
		return ""
	}
	return ", (" + strings.Join(sides, " OR ") + ") AS " + MarkColumn
}

// unmarked returns the SELECT of r's fields alone.
func (r *Relation) unmarked() string {
	if !r.marked {
		return "FROM " + r.ref()
	}
	return "SELECT " + sqltext.Columns("", r.Fields.Names()) + " FROM " + r.ref()
}

// Routing is what decides a row's way through a node. Each kind fills in its own part.
type Routing struct {
	// Conditions are the parts of a filter or an assertion that must all hold, or the rules. Only a marked plan has them.
	Conditions []Condition
	Pairing    *Pairing
	// By names the input's fields that part its rows into groups.
	By []string
	// Order is how the rows of a group, or a row's matches, compete. Keeps is SQL for how many of a group stay.
	Order Order
	Keeps string
}

// Condition is a formula that is true or false of a row.
type Condition struct {
	// Name is the id of a rule.
	Name, Text string
	formula.Formula
}

// Pairing is how a join or an update matches its two inputs, which On calls l and r.
type Pairing struct {
	// Type is a join's, "gather" for a lookup that gathers, or "update".
	Type string
	Keys [2][]string
	On   string
	// Firsts, if only one right row of each key is used, holds those.
	Firsts *Relation
}

// Ranking returns the ORDER BY terms that put r's rows in an order, ties and all.
func (r *Relation) Ranking(order Order) string { return commas(order.SQL(), r.ties()) }

func (b *builder) routeConditions(in *Relation, text, sql string) {
	if !in.marked {
		return
	}
	for _, part := range formula.Conjuncts(text) {
		compiled, err := formula.Condition(part, b.scope(in, ""))
		if err != nil { // a bare name that a formula would have to quote
			b.node.Routing.Conditions = []Condition{{Text: text, Formula: formula.Formula{Expr: formula.Expr{SQL: sql}}}}
			return
		}
		b.node.Routing.Conditions = append(b.node.Routing.Conditions, Condition{Text: part, Formula: compiled})
	}
}

func (p pairing) route(b *builder, how string) *Pairing {
	b.node.Routing.Pairing = &Pairing{Type: how, Keys: [2][]string{p.leftKeys, p.rightKeys}, On: p.on}
	return b.node.Routing.Pairing
}
