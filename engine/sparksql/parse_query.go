package sparksql

import (
	"cmp"
	"strings"
)

var setOperators = []string{"UNION ALL", "EXCEPT ALL", "INTERSECT ALL", "UNION", "EXCEPT", "INTERSECT"}

// notAliases are the words that may follow an item or a table without naming it.
const notAliases = " from where group having qualify window order limit offset fetch union except intersect on using join inner left right full cross semi anti" +
	" natural asof positional lateral tablesample pivot unpivot at isnull notnull collate glob similar exclude replace rename is not within export_state "

func (p *parser) alias() string {
	if t := p.peek(0); p.take("AS") || t.kind == quotedToken || t.kind == wordToken && !strings.Contains(notAliases, " "+strings.ToLower(t.text)+" ") {
		return p.name()
	}
	return ""
}

func (p *parser) seesQuery() bool { return p.sees("SELECT") || p.sees("WITH") || p.sees("FROM") }

func (p *parser) query() *query {
	var with []common
	recursive := p.take("WITH RECURSIVE")
	if recursive || p.take("WITH") {
		with = list(p, p.common)
	}
	q := p.selection()
	if operator := p.takeOne(setOperators...); operator != "" {
		q = &query{operator: operator, parts: []*query{q, p.selection()}}
		for next := p.takeOne(setOperators...); next != ""; next = p.takeOne(setOperators...) {
			if q.parts = append(q.parts, p.selection()); next != operator {
				p.fail()
			}
		}
	} else {
		if p.take("ORDER BY") {
			q.order = list(p, p.term)
		}
		if p.take("LIMIT") {
			q.limit = p.expression()
		}
	}
	q.with, q.recursive = with, recursive
	return q
}

func (p *parser) common() common {
	c := common{name: p.name()}
	defer func(outer string) { p.relation = outer }(p.relation)
	p.relation = cmp.Or(p.relation, c.name)
	if p.take("(") {
		c.columns = listTo(p, ")", p.name)
	}
	p.expect("AS")
	p.take("NOT MATERIALIZED")
	p.expect("(")
	c.query = p.query()
	p.expect(")")
	return c
}

func (p *parser) selection() *query {
	q := &query{items: []item{{value: &node{kind: starNode}}}}
	if p.take("(") { // as a query of its own, for an ORDER BY or a WITH outside to add to
		q.from = []source{{join: "FROM", query: p.query()}}
		p.expect(")")
		return q
	}
	if !p.sees("FROM") {
		p.expect("SELECT")
		q.distinct, q.sqlNode = p.take("DISTINCT"), p.sees("CAST ( #")
		q.items = list(p, p.item)
	}
	for join := p.takeOne("FROM"); join != ""; join = p.join() {
		q.from = append(q.from, p.source(join))
	}
	clause := func(words string) *node {
		if p.take(words) {
			return p.expression()
		}
		return nil
	}
	q.where = clause("WHERE")
	if q.grouped = p.take("GROUP BY"); q.grouped && !p.take("ALL") {
		if q.groups = list(p, p.expression); len(q.groups) == 1 && q.groups[0].calls("ROW") {
			q.groups = append([]*node{}, q.groups[0].args...)
		}
	}
	q.having, q.qualify = clause("HAVING"), clause("QUALIFY")
	return q
}

func (p *parser) join() string {
	return p.takeOne("JOIN", "INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN", "SEMI JOIN", "ANTI JOIN",
		"LEFT OUTER JOIN", "RIGHT OUTER JOIN", "FULL OUTER JOIN", ",")
}

func (p *parser) item() item {
	return item{value: p.expression(), alias: p.alias()}
}

func (p *parser) source(join string) source {
	s := source{join: join}
	switch {
	case p.take("("):
		s.query = p.query()
		p.expect(")")
	case p.sees("read_parquet ("):
		s.scan = p.operand()
	default:
		s.table = p.name()
	}
	if s.alias = p.alias(); p.take("ON") {
		s.on = p.expression()
	}
	return s
}

func (p *parser) term() term {
	t := term{value: p.expression()}
	if p.takeOne("ASC", "DESC") == "DESC" {
		t.direction = " DESC"
	}
	if nulls := p.takeOne("NULLS FIRST", "NULLS LAST"); nulls != "" {
		t.direction += " " + nulls
	}
	return t
}

func (p *parser) window() *window {
	w := &window{}
	p.expect("(")
	if p.take("PARTITION BY") {
		w.partition = list(p, p.expression)
	}
	if p.take("ORDER BY") {
		w.order = list(p, p.term)
	}
	if p.take("ROWS") {
		for w.frame = " ROWS"; p.peek(0).kind == wordToken || p.peek(0).kind == numberToken; {
			w.frame += " " + p.next().text
		}
	}
	p.expect(")")
	return w
}
