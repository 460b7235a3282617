package plan

import (
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// pairing is two relations, called l and r in SQL, and the keys that match their rows.
type pairing struct {
	left, right         *Relation
	leftKeys, rightKeys []string
	// types are those that each pair of keys is compared as.
	types []lake.Type
	// on is the condition. A null key matches nothing.
	on string
	// compared is SQL for the right keys as those types.
	compared []string
	// blurred is true if keys that differ may compare equal, as large integers do with a float.
	blurred bool
}

func (b *builder) pair(left, right *Relation, keys catalog.Map[catalog.Word]) pairing {
	p := pairing{left: left, right: right}
	var tests []string
	for _, entry := range keys {
		l, hasLeft := b.field(left, entry.Key)
		r, hasRight := b.field(right, entry.Value)
		if !hasLeft || !hasRight {
			continue
		}
		t, ok := formula.Common(l.Type, r.Type)
		if !ok {
			b.fail(entry.Key.Line, "%s cannot match %s: %s, in a formula node before this one", l.Name, r.Name, formula.Clash(l.Type, r.Type))
		}
		p.leftKeys, p.rightKeys, p.types = append(p.leftKeys, l.Name), append(p.rightKeys, r.Name), append(p.types, t)
		tests = append(tests, widened("l", l, t)+" = "+widened("r", r, t))
		p.compared, p.blurred = append(p.compared, widened("", r, t)), p.blurred || blurs(l.Type, t) || blurs(r.Type, t)
	}
	p.on = strings.Join(tests, " AND ")
	return p
}

func blurs(own, common lake.Type) bool {
	if own.Kind == lake.List && common.Kind == lake.List {
		return blurs(*own.Elem, *common.Elem)
	}
	return common.Kind == lake.Float && own.Kind != lake.Float
}

// single reports whether a left row is sure to have at most one match.
func (p pairing) single() bool { return !p.blurred && p.right.uniqueOn(p.rightKeys) }

// perKey returns SQL for a row for each right key that can be matched: its fields, then the items.
func (p pairing) perKey(items ...string) string {
	var keys []string
	for i, name := range p.rightKeys {
		if !slices.Contains(p.rightKeys[:i], name) {
			keys = append(keys, sqltext.As("min("+sqltext.Ident(name)+")", name))
		}
	}
	return fmt.Sprintf("SELECT %s FROM %s GROUP BY %s", commas(append(keys, items...)...), p.right.ref(), commas(p.compared...))
}

func widened(table string, f lake.Field, t lake.Type) string {
	return formula.Widen(formula.Expr{SQL: sqltext.Column(table, f.Name), Type: f.Type}, t).SQL
}

// leftRows returns the left rows that a SEMI or ANTI join with right keeps.
func (p pairing) leftRows(how string, right *Relation) *Relation {
	rows := p.left.subset(fmt.Sprintf("SELECT l.* FROM %s AS l %s JOIN %s AS r ON %s", p.left.ref(), how, right.ref(), p.on))
	rows.Inputs, rows.Steady = append(rows.Inputs, right), false
	return rows
}

func (p pairing) unmatchedRight() *Relation {
	rows := p.right.subset(fmt.Sprintf("SELECT r.* FROM %s AS r ANTI JOIN %s AS l ON %s", p.right.ref(), p.left.ref(), p.on))
	rows.Inputs, rows.Steady = append(rows.Inputs, p.left), false
	return rows
}

// multiplied returns the left rows that match more than one right row.
func (p pairing) multiplied(b *builder) *Relation {
	repeated := &Relation{SQL: p.perKey() + " HAVING count(*) > 1", Inputs: []*Relation{p.right}}
	return p.leftRows("SEMI", b.part("repeated keys", repeated))
}

// firstMatches returns the right rows cut down to one for each key: the first by an order.
func (p pairing) firstMatches(b *builder, order Order) *Relation {
	if p.single() {
		return p.right
	}
	return b.part("first matches", p.right.subset(p.right.firstRows(commas(p.compared...), order.SQL(), "1")))
}

// viewUnmatched offers the rows of each side that match nothing.
func (p pairing) viewUnmatched(b *builder) {
	left, right := b.node.Inputs[0].Name, b.node.Inputs[1].Name
	b.view("unmatched-left", "rows of "+left+" that match nothing", p.leftRows("ANTI", p.right))
	b.view("unmatched-right", "rows of "+right+" that match nothing", p.unmatchedRight())
}
