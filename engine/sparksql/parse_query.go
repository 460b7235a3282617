package sparksql

func (p *parser) seesQuery() bool { return p.sees("SELECT") || p.sees("WITH") || p.sees("FROM") }

func (p *parser) query() *query {
	var with []common
	recursive := p.take("WITH RECURSIVE")
	if recursive || p.take("WITH") {
		with = list(p, p.common)
	}
	q := p.selection()
	if operator := p.takeOne("UNION ALL", "EXCEPT ALL"); operator != "" {
		q = &query{operator: operator, parts: []*query{q, p.selection()}}
		for p.take(operator) {
			q.parts = append(q.parts, p.selection())
		}
	} else {
		if p.take("ORDER BY") {
			q.order = list(p, p.term)
		}
		if p.take("LIMIT") {
			q.limit = p.expression()
		}
	}
	if with != nil && q.with != nil {
		p.fail()
	} else if with != nil {
		q.with, q.recursive = with, recursive
	}
	return q
}

func (p *parser) common() common {
	c := common{name: p.name()}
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
	if p.take("(") {
		defer p.expect(")")
		return p.query()
	}
	q := &query{items: []item{{value: &node{kind: starNode}}}}
	if !p.sees("FROM") {
		p.expect("SELECT")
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
	return p.takeOne("JOIN", "INNER JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN", "SEMI JOIN", "ANTI JOIN")
}

func (p *parser) item() item {
	i := item{value: p.expression()}
	if p.take("AS") {
		i.alias = p.name()
	}
	return i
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
	if p.take("AS") {
		s.alias = p.name()
	}
	if p.take("ON") {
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
