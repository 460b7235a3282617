package formula

import (
	"strings"

	"tarn/lake"
)

// typedLiterals are the words that can stand before quoted text, as in date '2025-03-31'.
var typedLiterals = map[string]lake.Kind{"date": lake.Date, "datetime": lake.Datetime, "timestamp": lake.Datetime, "instant": lake.Instant}

func (p *parser) primary() *node {
	token := p.peek()
	word := strings.ToLower(token.Text)
	switch {
	case token.Kind == Number || token.Kind == String || token.is("null", "true", "false"):
		return p.build(literalNode, p.next(), "")
	case token.Kind == VariableName:
		return p.build(variableNode, p.next(), token.Text)
	case token.Kind == QuotedName:
		return p.build(fieldNode, p.next(), token.Text)
	case p.accept("("):
		n := p.expression()
		p.expect(")")
		return n
	case token.Kind != Name:
	case word == "case" && !p.commaInBrackets():
		return p.caseExpression()
	case word == "interval" && p.amountFollows():
		return p.interval()
	case p.ahead(1).is("("):
		return p.call()
	case typedLiterals[word] != lake.Null && p.ahead(1).Kind == String:
		p.next()
		n := p.build(literalNode, p.next(), "")
		n.typ, n.token.Start = typedLiterals[word].Type(), token.Start
		return n
	case !token.is("and", "or", "when", "then", "else", "is", "in", "not"):
		return p.build(fieldNode, p.next(), token.Text)
	}
	p.unexpected("a value")
	return &node{}
}

// commaInBrackets tells the function case(x, ...) from the expression case (x) when ....
func (p *parser) commaInBrackets() bool {
	depth := 0
	for i := 1; i == 1 || depth > 0; i++ {
		switch t := p.ahead(i); {
		case t.Kind == End:
			return false
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.is(",") && depth == 1:
			return true
		}
	}
	return false
}

func (p *parser) caseExpression() *node {
	token := p.next()
	var args []*node
	name := "case"
	if !p.peek().is("when") {
		name, args = "simple", []*node{p.expression()}
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		args = append(args, p.expression())
		p.expect("then")
		args = append(args, p.expression())
	}
	if p.accept("else") {
		args = append(args, p.expression())
	}
	p.expect("end")
	return p.build(caseNode, token, name, args...)
}

func intervalWords() (words []string) {
	for _, unit := range timeUnits {
		words = append(words, unit, unit+"s")
	}
	return words
}

// amountFollows tells interval 3 day from a field called Interval.
func (p *parser) amountFollows() bool {
	switch next := p.ahead(1); next.Kind {
	case End:
		return false
	case Symbol:
		return next.is("(") || next.is("-", "+") && p.ahead(3).is(intervalWords()...)
	default:
		return !next.is(Keywords...) && !next.is("as", "asc", "desc", "order")
	}
}

func (p *parser) interval() *node {
	token := p.next()
	amount := p.descend(p.signed)
	if amount.kind == literalNode && amount.token.Kind == String && numberToken.MatchString(strings.TrimPrefix(amount.token.Text, "-")) {
		amount.token.Kind = Number // interval '3' day
	}
	if !p.peek().is(intervalWords()...) {
		p.unexpected("a unit, as in interval 3 day")
	}
	return p.build(intervalNode, token, strings.TrimSuffix(strings.ToLower(p.next().Text), "s"), amount)
}

func (p *parser) call() *node {
	token := p.next()
	name := strings.ToLower(token.Text)
	p.next()
	switch name {
	case "cast", "try_cast":
		n := p.build(castNode, token, name, p.expression())
		p.expect("as")
		n.typ = p.typeName()
		p.expect(")")
		return n
	case "extract": // extract(year from d) is year(d)
		part := p.next()
		p.expect("from")
		return p.build(callNode, part, strings.ToLower(part.Text), p.list()...)
	}
	if unit := p.peek(); (name == "timestampadd" || name == "timestampdiff") && unit.is(timeUnits...) && p.ahead(1).is(",") {
		p.tokens[p.at].Kind = String // Spark leaves the unit unquoted
	}
	distinct := p.accept("distinct")
	var args []*node
	if star := name == "count" && p.accept("*"); !star && !p.peek().is(")") {
		for more := true; more; more = p.accept(",") {
			args = append(args, p.expression())
		}
	}
	n := p.build(callNode, token, name, args...)
	n.distinct, n.order = distinct, p.orderBy()
	if !p.accept(")") {
		p.unexpected(`"," or ")"`)
	}
	if p.peek().is("filter") && p.ahead(1).is("(") {
		p.at += 2
		p.expect("where")
		n.filter = p.expression()
		p.expect(")")
	}
	if p.peek().is("over") {
		p.fail(p.peek().Start, `leave out "over": use a window node, which says how to partition and order the rows`)
	}
	return n
}

func (p *parser) orderBy() (terms []orderTerm) {
	if !p.accept("order") {
		return nil
	}
	p.expect("by")
	for more := true; more; more = p.accept(",") {
		term := orderTerm{value: p.expression(), descending: p.accept("desc")}
		if !term.descending {
			p.accept("asc")
		}
		terms = append(terms, term)
	}
	return terms
}

// typeName reads a type, such as decimal(18,2) or list<text>.
func (p *parser) typeName() lake.Type {
	first := p.peek()
	if first.Kind != Name {
		p.unexpected("a type")
	}
	last := p.next()
	for depth := 0; p.peek().Kind != End && (depth > 0 || last == first && (p.peek().is("(") || first.is("list"))); {
		if last = p.next(); last.is("(", "<") {
			depth++
		} else if last.is(")", ">") {
			depth--
		}
	}
	t, err := lake.ParseType(p.text[first.Start:max(first.Start, last.End)])
	if err != nil {
		p.fail(first.Start, "%v", err)
	}
	return t
}
