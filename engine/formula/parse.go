package formula

import (
	"slices"
	"strings"
)

// parser descends by precedence. It keeps the first error, after which it
// reads only End, so that the rules need not check at each step.
type parser struct {
	text   string
	tokens []Token
	at     int
	nested int
	err    error
}

func parse(text string) (*node, error) {
	tokens, err := Tokens(text)
	if err != nil {
		return nil, err
	}
	p := &parser{text: text, tokens: tokens}
	if p.peek().Kind == End {
		return nil, errorAt(0, "the formula is empty")
	}
	root := p.expression()
	if p.peek().Kind != End {
		p.unexpected("an operator or the end of the formula")
	}
	return root, p.err
}

func (p *parser) peek() Token { return p.ahead(0) }

func (p *parser) ahead(n int) Token {
	if p.err != nil {
		n = len(p.tokens)
	}
	return p.tokens[min(p.at+n, len(p.tokens)-1)]
}

func (p *parser) next() Token {
	t := p.peek()
	p.at++
	return t
}

// is reports whether the token is one of the given keywords or symbols.
func (t Token) is(words ...string) bool {
	return (t.Kind == Name || t.Kind == Symbol) && slices.Contains(words, strings.ToLower(t.Text))
}

func (p *parser) accept(word string) bool {
	found := p.peek().is(word)
	if found {
		p.at++
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(`"` + word + `"`)
	}
}

func (p *parser) fail(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(offset, format, args...)
	}
}

func (p *parser) unexpected(wanted string) {
	if t := p.peek(); t.Kind == End {
		p.fail(t.Start, "expected %s, but the formula ends here", wanted)
	} else {
		p.fail(t.Start, "expected %s, not %s", wanted, p.text[t.Start:t.End])
	}
}

func (p *parser) tooDeep(offset int) {
	p.fail(offset, "the formula nests more than %d deep; split it over several fields", MaxDepth)
}

func (p *parser) build(kind nodeKind, token Token, name string, args ...*node) *node {
	n := &node{kind: kind, token: token, name: name, args: args}
	for _, arg := range args {
		n.depth = max(n.depth, arg.depth+1)
	}
	if n.depth > MaxDepth {
		p.tooDeep(token.Start)
	}
	return n
}

func (p *parser) operator(token Token, name string, args ...*node) *node {
	return p.build(operatorNode, token, name, args...)
}

// descend runs a rule that may recur, within the limit on nesting.
func (p *parser) descend(rule func() *node) *node {
	if p.nested++; p.nested > MaxDepth {
		p.tooDeep(p.peek().Start)
	}
	n := rule()
	p.nested--
	return n
}

func (p *parser) expression() *node {
	return p.descend(func() *node {
		return p.chain("or", func() *node { return p.chain("and", p.negation) })
	})
}

// chain reads operands joined by one operator into one node, so that a long
// list of conditions is not a deep one.
func (p *parser) chain(word string, operand func() *node) *node {
	var args []*node
	var texts []string
	read := func() {
		start := p.peek().Start
		if args = append(args, operand()); p.err == nil {
			texts = append(texts, p.text[start:p.tokens[p.at-1].End])
		}
	}
	read()
	token := p.peek()
	for p.accept(word) {
		read()
	}
	if len(args) == 1 {
		return args[0]
	}
	n := p.operator(token, word, args...)
	n.texts = texts
	return n
}

func (p *parser) negation() *node {
	if p.peek().is("not") {
		return p.operator(p.next(), "not", p.descend(p.negation))
	}
	return p.comparison()
}

var comparisons = map[string]string{"=": "=", "==": "=", "!=": "<>", "<>": "<>", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "<=>": "<=>"}

func (p *parser) comparison() *node {
	left := p.joined()
	if token := p.peek(); token.Kind == Symbol && comparisons[token.Text] != "" {
		left = p.operator(p.next(), comparisons[token.Text], left, p.joined())
		if next := p.peek(); next.Kind == Symbol && comparisons[next.Text] != "" {
			p.fail(next.Start, `comparisons cannot be chained; join them with "and", or use "between"`)
		}
	} else if token.is("not") {
		left = p.operator(p.next(), "not", p.predicate(left))
	} else if token.is("between", "in", "like", "ilike", "rlike", "regexp") {
		left = p.predicate(left)
	}
	for p.peek().is("is") {
		left = p.test(left)
	}
	return left
}

func (p *parser) predicate(left *node) *node {
	token := p.peek()
	switch {
	case p.accept("between"):
		low := p.joined()
		p.expect("and")
		return p.operator(token, "between", left, low, p.joined())
	case p.accept("in"):
		if p.accept("(") {
			return p.operator(token, "in", append([]*node{left}, p.list()...)...)
		}
		return p.operator(token, "in", left, p.joined())
	case token.is("like", "ilike", "rlike", "regexp"):
		return p.build(callNode, p.next(), strings.ToLower(token.Text), left, p.joined())
	}
	p.unexpected(`"in", "between" or "like"`)
	return left
}

// test reads what follows "is".
func (p *parser) test(left *node) *node {
	token := p.next()
	negated := p.accept("not")
	var n *node
	switch {
	case p.accept("null"):
		n = p.build(callNode, token, "isnull", left)
	case p.peek().is("true", "false"):
		n = p.operator(token, "<=>", left, p.primary())
	case p.accept("distinct"):
		p.expect("from")
		n, negated = p.operator(token, "<=>", left, p.joined()), !negated
	default:
		p.unexpected(`"null", "true", "false" or "distinct from"`)
		return left
	}
	if negated {
		return p.operator(token, "not", n)
	}
	return n
}

// list reads expressions up to and including the closing bracket.
func (p *parser) list() []*node {
	items := []*node{p.expression()}
	for p.accept(",") {
		items = append(items, p.expression())
	}
	p.expect(")")
	return items
}

func (p *parser) joined() *node { return p.chain("||", p.sum) }

func (p *parser) sum() *node { return p.binary(p.product, "+", "-") }

func (p *parser) product() *node { return p.binary(p.signed, "*", "/", "%", "div") }

func (p *parser) binary(operand func() *node, operators ...string) *node {
	left := operand()
	for p.peek().is(operators...) {
		token := p.next()
		left = p.operator(token, strings.ToLower(token.Text), left, operand())
	}
	return left
}

func (p *parser) signed() *node {
	token := p.peek()
	switch {
	case !token.is("-", "+"):
		return p.suffixed()
	case p.ahead(1).Kind == Number && !p.ahead(2).is("::"):
		p.next()
		number := p.next()
		number.Text, number.Start = token.Text+number.Text, token.Start
		return p.build(literalNode, number, "")
	default:
		return p.operator(p.next(), "sign"+token.Text, p.descend(p.signed))
	}
}

func (p *parser) suffixed() *node {
	n := p.primary()
	for {
		switch token := p.peek(); {
		case p.accept("::"):
			n = p.build(castNode, token, "cast", n)
			n.typ = p.typeName()
		case p.accept("."):
			if kind := p.peek().Kind; kind != Name && kind != QuotedName {
				p.unexpected("the name of a member")
			}
			name := p.next()
			n = p.build(memberNode, name, name.Text, n)
		default:
			return n
		}
	}
}
