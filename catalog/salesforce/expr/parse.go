package expr

import (
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds nesting and chains of operators, as tarn does.
const maxDepth = 200

// parser keeps its first error, after which it sees no more tokens.
type parser struct {
	dialect  Dialect
	tokens   []token
	comments []string
	depth    int
	err      error
}

// Parse reads a formula.
func Parse(text string, dialect Dialect) (*Node, error) {
	p := &parser{dialect: dialect}
	if err := p.lex(text); err != nil {
		return nil, err
	}
	n := p.expression(0)
	if len(p.tokens) > 0 {
		p.fail("an operator")
	}
	n.Comments = p.comments
	return n, p.err
}

func (p *parser) fail(wanted string) {
	switch {
	case p.err != nil:
	case len(p.tokens) == 0:
		p.err = fmt.Errorf("it ends where %s should be", wanted)
	default:
		p.err = fmt.Errorf("it has %.40q where %s should be", p.tokens[0].text, wanted)
	}
	p.tokens = nil
}

func (p *parser) ahead(n int) token {
	if n >= len(p.tokens) {
		return token{}
	}
	return p.tokens[n]
}

// accept passes over a phrase of words, if it comes next.
func (p *parser) accept(phrase string) bool {
	words := strings.Fields(phrase)
	for i, word := range words {
		if p.ahead(i).word != word {
			return false
		}
	}
	p.tokens = p.tokens[len(words):]
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail(`"` + word + `"`)
	}
}

// The strengths of operators, weakest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	testLevel
	compareLevel
	joinLevel
	sumLevel
	productLevel
	powerLevel
	signLevel
)

var levels = [...][]string{
	orLevel: {"or"}, andLevel: {"and"},
	testLevel:    {"is null", "is not null", "is true", "is not true", "is false", "is not false", "is distinct from", "is not distinct from"},
	compareLevel: {"=", "!=", "<=>", "<=", ">=", "<", ">", "in", "not in", "between", "not between", "like", "not like", "ilike", "not ilike", "rlike", "not rlike"},
	joinLevel:    {"||"}, sumLevel: {"+", "-"}, productLevel: {"*", "/", "%", "div"}, powerLevel: {"^"}, signLevel: {"::"},
}

// expression reads operands joined by operators stronger than a level.
func (p *parser) expression(above int) *Node {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.deeper()
	left := p.operand()
	for level := signLevel; level > above; level-- {
		if i := slices.IndexFunc(levels[level], p.accept); i >= 0 {
			left, level = p.operator(levels[level][i], level, left), signLevel+1
		}
	}
	return left
}

func (p *parser) deeper() {
	if p.depth++; p.depth > maxDepth && p.err == nil {
		p.err, p.tokens = fmt.Errorf("it nests more than %d deep", maxDepth), nil
	}
}

func (p *parser) operator(name string, level int, left *Node) *Node {
	if level <= andLevel && left.Form == OperatorForm && left.Name == name {
		return left.with(append(left.Args, p.expression(level))...)
	}
	p.deeper()
	switch {
	case name == "::":
		return Cast("cast", left, p.typeName())
	case name == "^":
		return Call("power", left, p.expression(level))
	case name == "<=>":
		name = "is not distinct from"
	case strings.HasSuffix(name, "between"):
		low := p.expression(level)
		p.expect("and")
		return Op(name, left, low, p.expression(level))
	case strings.HasSuffix(name, "in") && p.accept("("):
		return Op(name, append([]*Node{left}, p.list()...)...)
	case level == testLevel && !strings.HasSuffix(name, "from"):
		return Op(name, left)
	case level == testLevel:
		level = compareLevel
	}
	return Op(name, left, p.expression(level))
}

// list reads expressions up to and including the closing bracket.
func (p *parser) list() (items []*Node) {
	for more := true; more; more = p.accept(",") {
		items = append(items, p.expression(0))
	}
	p.expect(")")
	return items
}

func (p *parser) operand() *Node {
	t, next := p.ahead(0), p.ahead(1)
	switch {
	case t.node != nil:
		p.tokens = p.tokens[1:]
		return t.node
	case p.accept("("):
		n := p.expression(0)
		p.expect(")")
		return n
	case p.accept("+"):
		return p.expression(powerLevel)
	case p.accept("-"):
		n := p.expression(powerLevel)
		if n.Form == NumberForm && n.Name[0] != '-' {
			return NumberOf("-" + n.Name)
		}
		return Op("-", n)
	case p.accept("!"), p.dialect == DPE && p.accept("not"):
		return Op("not", p.expression(powerLevel))
	case p.accept("not"):
		return Op("not", p.expression(notLevel))
	case !nameToken.MatchString(t.text):
		p.fail("a value")
		return Word("null")
	}
	p.tokens = p.tokens[1:]
	switch {
	case t.word == "null" || t.word == "true" || t.word == "false":
		return Word(t.word)
	case t.word == "case" && p.dialect != DPE:
		return p.caseExpression()
	case t.word == "interval" && (next.node != nil || next.word == "(" || next.word == "-" && isUnit(p.ahead(2).word)):
		return p.interval()
	case p.accept("("):
		return p.call(t.word)
	case next.node != nil && next.node.Form == TextForm && slices.Contains([]string{"date", "datetime", "timestamp", "instant"}, t.word):
		return Cast("cast", p.operand(), t.word)
	case t.word == "current_date" || t.word == "current_timestamp":
		return Call(t.word)
	}
	return Field(t.text)
}

func isUnit(word string) bool {
	return slices.Contains([]string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}, strings.TrimSuffix(word, "s"))
}

func (p *parser) interval() *Node {
	amount := p.expression(powerLevel)
	if amount.Form == TextForm && isNumber(amount.Name) {
		amount = NumberOf(amount.Name)
	}
	unit := p.ahead(0).word
	if !isUnit(unit) || !p.accept(unit) {
		p.fail("a unit of time")
	}
	return &Node{Form: IntervalForm, Name: strings.TrimSuffix(unit, "s"), Args: []*Node{amount}}
}

func (p *parser) caseExpression() *Node {
	n := Case()
	if p.ahead(0).word != "when" {
		n.Name, n.Args = "simple", []*Node{p.expression(0)}
	}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		n.Args = append(n.Args, p.expression(0))
		p.expect("then")
		n.Args = append(n.Args, p.expression(0))
	}
	if p.accept("else") {
		n.Args = append(n.Args, p.expression(0))
	}
	p.expect("end")
	return n
}

func (p *parser) call(name string) *Node {
	if name == "cast" || name == "try_cast" {
		value := p.expression(0)
		p.expect("as")
		n := Cast(name, value, p.typeName())
		p.expect(")")
		return n
	}
	n := Call(name)
	n.theirs = p.dialect != Tarn
	if n.Distinct = p.accept("distinct"); !p.accept(")") && !p.accept("* )") {
		n.Args = p.list()
	}
	return n
}

func (p *parser) typeName() string {
	name := p.ahead(0).word
	if !nameToken.MatchString(name) || !p.accept(name) {
		p.fail("a type")
	}
	if p.accept("(") {
		var sizes []string
		for _, size := range p.list() {
			sizes = append(sizes, size.Name)
		}
		name += "(" + strings.Join(sizes, ",") + ")"
	}
	return name
}
