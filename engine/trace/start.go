package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Value is a field, and what it holds as a user would type it.
type Value struct {
	Field string
	lake.Cell
}

// ParseValue reads FIELD=VALUE.
func ParseValue(text string) (Value, error) {
	field, value, ok := strings.Cut(text, "=")
	if field = strings.TrimSpace(field); !ok || field == "" {
		return Value{}, fmt.Errorf("%q needs a field, an = and a value, as in Id=1042", text)
	}
	return Value{field, lake.Cell{Text: value}}, nil
}

// Spell writes values as they are asked for.
func Spell(values []Value) string {
	return sqltext.Each(values, ", ", func(v Value) string {
		if v.Null {
			return v.Field + " null"
		}
		return v.Field + "=" + v.Text
	})
}

func fieldNames(values []Value) (names []string) {
	for _, v := range values {
		names = append(names, v.Field)
	}
	return names
}

// test returns the condition that a field holds the value.
func (v Value) test(f lake.Field) (string, error) {
	column := formula.Column(f)
	switch {
	case v.Null:
		return column.SQL + " IS NULL", nil
	case f.Type.Nested() || f.Type.Kind == lake.Bytes || f.Type.Kind == lake.Null:
		return formula.Shown(column) + " = " + sqltext.String(v.Text), nil
	}
	value, err := formula.Constant(f.Type, v.Text)
	if err != nil {
		return "false", fmt.Errorf("%s: %w", f.Name, err)
	}
	return column.SQL + " = " + value.SQL, nil
}

// condition returns SQL that is true of the rows with the values. If one cannot be of its field's type, it is never true.
func condition(fields lake.Fields, values []Value) (string, error) {
	var failure error
	sql := sqltext.Each(values, " AND ", func(v Value) string {
		f, unknown := fields.Find(v.Field)
		test, err := v.test(f)
		failure = cmp.Or(failure, unknown, err)
		return test
	})
	return "(" + sql + ")", failure
}

// relationAt returns the rows at a step of a sound node.
func relationAt(n *plan.Node, step int) *plan.Relation {
	if step > 0 && step <= len(n.Steps) {
		return n.Steps[step-1].Result
	}
	return n.Result
}

// starts returns where to mark rows, and the condition for each place.
func starts(p *plan.Plan, q Question) (map[plan.Place]string, error) {
	if len(q.Where) == 0 {
		return nil, errors.New("say which rows to follow, as in Id=1042")
	}
	if q.From.Node != "" {
		n, err := p.Node(q.From.Node)
		if err = cmp.Or(err, readiness(p, n)); err != nil {
			return nil, err
		}
		place, fields := placeIn(n, q)
		sql, err := condition(fields, q.Where)
		if err != nil {
			return nil, fmt.Errorf("node %s: %w", n.Name, err)
		}
		return map[plan.Place]string{place: sql}, nil
	}
	// A field that no source has is looked for in the first nodes to make it.
	var known []string
	for _, sources := range []bool{true, false} {
		found, below := map[plan.Place]string{}, map[*plan.Node]bool{}
		var misfits []error
		for _, n := range p.Nodes {
			below[n] = slices.ContainsFunc(n.Inputs, func(input *plan.Node) bool { return below[input] })
			if !n.Sound || below[n] || sources != (n.Kind == "source") {
				continue
			}
			place, fields := placeIn(n, q)
			if known = append(known, fields.Names()...); !lake.HasNames(fields.Names(), fieldNames(q.Where)) {
				continue
			}
			sql, err := condition(fields, q.Where)
			if found[place], below[n] = sql, true; err != nil {
				misfits = append(misfits, err)
			}
		}
		if len(found) > len(misfits) {
			return found, nil
		} else if len(found) > 0 {
			return nil, misfits[0]
		}
	}
	if err := p.Problems.Err(); err != nil {
		return nil, err
	}
	for _, v := range q.Where {
		if !lake.HasName(known, v.Field) {
			return nil, lake.Unknown("field", v.Field, slices.Compact(slices.Sorted(slices.Values(known))))
		}
	}
	return nil, fmt.Errorf("no node has all of %s", strings.Join(fieldNames(q.Where), ", "))
}

// readiness returns the faults that keep a node, which may be nil, from having rows.
func readiness(p *plan.Plan, n *plan.Node) error {
	if n == nil || n.Sound {
		return nil
	}
	return cmp.Or(p.Ready(n), p.Problems.Err())
}

// placeIn returns where in a node to look: a source may leave out or rename a field that its object has.
func placeIn(n *plan.Node, q Question) (plan.Place, lake.Fields) {
	fields, wanted := relationAt(n, q.From.Step).Fields, fieldNames(q.Where)
	if len(n.Reads) > 0 && n.Reads[0].Object != nil && !lake.HasNames(fields.Names(), wanted) {
		if stored := n.Reads[0].Object.Fields; lake.HasNames(stored.Names(), wanted) {
			return plan.Place{Node: n.Name, Step: plan.StoredRows}, stored
		}
	}
	return plan.Place{Node: n.Name, Step: q.From.Step}, fields
}

func (t *tracer) startsAt(n *plan.Node) bool {
	for place := range t.starts {
		if place.Node == n.Name {
			return true
		}
	}
	return false
}

// Earliest moves a question up the graph, to the first node whose fields
// reach its own unchanged, so that rows lost on the way are traced too.
func Earliest(p *plan.Plan, q Question) Question {
	n, err := p.Node(q.From.Node)
	if err != nil || !n.Sound {
		return q
	}
	owners := ownersOf(p)
	at := relationAt(n, q.From.Step)
	where := slices.Clone(q.Where)
	for {
		var above *plan.Relation
		for i, v := range where {
			origin := plan.Ref{Relation: at, Field: v.Field}.Origin()
			// A null may stand for a row that a join did not find.
			if origin.Formula != "" || len(origin.From) != 1 || above != nil && above != origin.From[0].Relation || v.Null && len(at.Inputs) > 1 {
				return q
			}
			above, where[i].Field = origin.From[0].Relation, origin.From[0].Field
		}
		if at = above; at == nil {
			return q
		} else if owner := owners[at]; owner != nil {
			q.From, q.Where = plan.Place{Node: owner.Name}, slices.Clone(where)
		}
	}
}

func ownersOf(p *plan.Plan) map[*plan.Relation]*plan.Node {
	owners := map[*plan.Relation]*plan.Node{}
	for _, n := range p.Nodes {
		owners[n.Result] = n
	}
	return owners
}

// Check returns what is wrong with a question, without reading a row.
func Check(p *plan.Plan, q Question) error {
	_, err := starts(p, q)
	return err
}
