package sparksql

import (
	"strconv"
	"strings"

	"tarn/lake"
)

func (p *parser) expression() *node {
	return p.run("OR", func() *node { return p.run("AND", p.negation) })
}

// run reads operands with one operator between them, as one node, since there may be thousands.
func (p *parser) run(operator string, read func() *node) *node {
	args := []*node{read()}
	for p.take(operator) {
		args = append(args, read())
	}
	if len(args) == 1 {
		return args[0]
	}
	return call(operator, args...)
}

func (p *parser) negation() *node {
	if p.take("NOT") {
		return call("NOT", p.negation())
	}
	n := p.comparison()
	for {
		if test := p.takeOne("IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE"); test != "" {
			n = call(test, n)
		} else if test := p.takeOne("IS DISTINCT FROM", "IS NOT DISTINCT FROM"); test != "" {
			n = call(test, n, p.comparison())
		} else {
			return n
		}
	}
}

func (p *parser) comparison() *node {
	n := p.joined()
	if p.take("NOT") {
		return call("NOT", p.test(n))
	}
	return p.test(n)
}

func (p *parser) test(n *node) *node {
	switch operator := p.takeOne("=", "<>", "!=", "<", "<=", ">", ">=", "BETWEEN", "IN (", "LIKE", "ILIKE"); operator {
	case "":
		return n
	case "BETWEEN":
		low := p.joined()
		p.expect("AND")
		return call("AND", call(">=", n, low), call("<=", n, p.joined()))
	case "IN (":
		if p.seesQuery() {
			p.fail()
		}
		return call("IN", append([]*node{n}, listTo(p, ")", p.expression)...)...)
	default:
		if n = call(operator, n, p.joined()); p.take("ESCAPE") {
			n.args = append(n.args, p.operand())
		}
		return n
	}
}

func (p *parser) joined() *node {
	return p.run("||", func() *node {
		return p.chain(func() *node { return p.chain(p.signed, "*", "/", "//", "%") }, "+", "-")
	})
}

func (p *parser) chain(read func() *node, operators ...string) *node {
	n := read()
	for operator := p.takeOne(operators...); operator != ""; operator = p.takeOne(operators...) {
		n = call(operator, n, read())
	}
	return n
}

func (p *parser) signed() *node {
	if sign := p.takeOne("-", "+"); sign != "" {
		return call("SIGN"+sign, p.signed())
	}
	n := p.operand()
	for {
		switch p.takeOne("::", "[") {
		case "::":
			n = p.cast("CAST", n)
		case "[":
			n = p.subscript(n)
		default:
			return n
		}
	}
}

func (p *parser) subscript(of *node) *node {
	defer p.expect("]")
	var from, to *node
	if !p.sees(":") {
		from = p.expression()
	}
	if !p.take(":") {
		return call("list_extract", of, from)
	}
	if !p.sees("]") {
		to = p.expression()
	}
	if from == nil {
		from = &node{kind: numberNode, text: "1"}
	}
	if to == nil {
		return call("TAIL", of, from)
	}
	return call("list_slice", of, from, to)
}

func (p *parser) operand() *node {
	switch t := p.peek(0); {
	case t.kind == stringToken:
		return &node{kind: stringNode, text: p.next().text}
	case t.kind == numberToken:
		return &node{kind: numberNode, text: p.next().text}
	case p.take("#"):
		return call("#", p.operand())
	case p.peek(1).kind == stringToken && (p.sees("DATE") || p.sees("TIMESTAMP")):
		n := p.cast("CAST", nil)
		n.args[0] = p.operand()
		return n
	case p.take("*"):
		return &node{kind: starNode}
	case p.take("("):
		return p.bracketed()
	case p.take("["):
		return call("LIST", listTo(p, "]", p.expression)...)
	case p.take("{"), p.take("MAP {"):
		return p.members()
	case p.take("CASE"):
		return p.branches()
	case p.take("INTERVAL"):
		amount := p.operand()
		return &node{kind: callNode, text: "INTERVAL", args: []*node{amount}, names: []string{strings.ToUpper(p.name())}}
	case p.take("lambda"):
		n := &node{kind: lambdaNode, names: listTo(p, ":", p.name)}
		n.args = []*node{p.expression()}
		return n
	case p.sees("CAST ("), p.sees("TRY_CAST ("):
		how := strings.ToUpper(p.next().text)
		p.next()
		n := p.expression()
		p.expect("AS")
		defer p.expect(")")
		return p.cast(how, n)
	case t.kind == wordToken && p.peek(1) == token{signToken, "("}:
		return p.call()
	case t.kind == wordToken && (p.sees("NULL") || p.sees("true") || p.sees("false")):
		return &node{kind: nameNode, text: strings.ToUpper(p.next().text)}
	}
	n := &node{kind: nameNode, names: []string{p.name()}}
	for p.take(".") {
		if p.take("*") {
			n.kind = starNode
			break
		}
		n.names = append(n.names, p.name())
	}
	return n
}

func (p *parser) bracketed() *node {
	if p.seesQuery() {
		defer p.expect(")")
		return &node{kind: queryNode, query: p.query()}
	}
	args := listTo(p, ")", p.expression)
	if len(args) == 1 {
		return args[0]
	}
	return call("ROW", args...)
}

func (p *parser) members() *node {
	n := call("STRUCT")
	n.args = listTo(p, "}", func() *node {
		n.names = append(n.names, p.next().text)
		p.expect(":")
		return p.expression()
	})
	return n
}

// branches reads a CASE as test, result, test, result and perhaps a default.
func (p *parser) branches() *node {
	var subject *node
	if !p.sees("WHEN") {
		subject = p.expression()
	}
	n := call("CASE")
	for p.take("WHEN") {
		test := p.expression()
		if p.expect("THEN"); subject != nil {
			test = call("=", subject, test)
		}
		n.args = append(n.args, test, p.expression())
	}
	if p.take("ELSE") {
		n.args = append(n.args, p.expression())
	}
	p.expect("END")
	return n
}

func (p *parser) call() *node {
	n := call(strings.ToLower(p.next().text))
	p.next()
	if n.distinct = p.take("DISTINCT"); !p.sees(")") {
		n.args = list(p, p.expression)
	}
	if p.take("ORDER BY") {
		n.order = list(p, p.term)
	}
	n.skipNulls = p.take("IGNORE NULLS")
	if p.expect(")"); p.take("FILTER ( WHERE") {
		n.filter = p.expression()
		p.expect(")")
	}
	if p.take("OVER") {
		n.over = p.window()
	}
	return n
}

// numbersRows reports whether n counts rows in the order that they come.
func (n *node) numbersRows() bool {
	return n.calls("row_number") && n.over != nil && n.over.order == nil
}

func (p *parser) cast(how string, of *node) *node {
	return &node{kind: castNode, text: how, args: []*node{of}, huge: p.sees("HUGEINT"), typ: p.typ()}
}

var kinds = map[string]lake.Kind{
	"VARCHAR": lake.Text, "BIGINT": lake.Integer, "INTEGER": lake.Integer, "DOUBLE": lake.Float, "BOOLEAN": lake.Boolean,
	"TEXT": lake.Text, "INT": lake.Integer, "DATE": lake.Date, "TIMESTAMP": lake.Datetime, "TIMESTAMPTZ": lake.Instant, "BLOB": lake.Bytes,
}

func (p *parser) typ() (t lake.Type) {
	switch kind, plain := kinds[strings.ToUpper(p.peek(0).text)]; {
	case plain:
		p.next()
		t = kind.Type()
	case p.take("HUGEINT"):
		t = lake.DecimalOf(lake.MaxPrecision, 0)
	case p.take("DECIMAL ("):
		precision, _ := strconv.Atoi(p.next().text)
		p.expect(",")
		scale, _ := strconv.Atoi(p.next().text)
		p.expect(")")
		t = lake.DecimalOf(precision, scale)
	case p.take("MAP ("):
		key := p.typ()
		p.expect(",")
		t = lake.MapOf(key, p.typ())
		p.expect(")")
	case p.take("STRUCT ("):
		t = lake.Type{Kind: lake.Struct, Fields: listTo(p, ")", func() lake.Field { return lake.Field{Name: p.name(), Type: p.typ()} })}
	default:
		p.fail()
	}
	for p.take("[ ]") {
		t = lake.ListOf(t)
	}
	return t
}
