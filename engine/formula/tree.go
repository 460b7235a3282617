package formula

import (
	"strings"

	"tarn/lake"
)

type nodeKind int

const (
	literalNode  nodeKind = iota // token, or text of type typ
	fieldNode                    // token
	memberNode                   // args[0].name
	variableNode                 // token
	operatorNode                 // name applied to args
	callNode                     // name(args), with an aggregate's extras
	castNode                     // name is cast or try_cast, to typ
	caseNode                     // args are condition, result, ... and perhaps a last result
	intervalNode                 // args[0] of the unit name
)

// node is a formula as written, before its names mean anything.
type node struct {
	kind  nodeKind
	token Token // where to point at
	name  string
	typ   lake.Type
	args  []*node
	depth int
	// texts are the args of an "and" or an "or", as written.
	texts []string

	distinct bool
	filter   *node
	order    []orderTerm
}

type orderTerm struct {
	value      *node
	descending bool
}

// start returns where the node's text begins; an operator's token is in its middle.
func (n *node) start() int {
	if len(n.args) > 0 {
		return min(n.token.Start, n.args[0].start())
	}
	return n.token.Start
}

// path returns the parts of a field's or member's name. A quoted name is one part.
func (n *node) path() []string {
	if n.token.Kind == Name {
		return strings.Split(n.name, ".")
	}
	return []string{n.name}
}

// walk visits n and all under it.
func (n *node) walk(visit func(*node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
	for _, term := range n.order {
		term.value.walk(visit)
	}
	n.filter.walk(visit)
}

// References returns the tokens of a formula that name fields, so that a
// rename can follow them. A formula that does not parse has none.
func References(text string) (tokens []Token) {
	if root, err := parse(text); err == nil {
		root.walk(func(n *node) {
			if n.kind == fieldNode {
				tokens = append(tokens, n.token)
			}
		})
	}
	return tokens
}

// Conjuncts returns the parts of a condition that "and" joins, as written.
func Conjuncts(text string) []string {
	root, err := parse(text)
	if err != nil {
		return []string{text}
	}
	return root.conjuncts(text)
}

func (n *node) conjuncts(text string) (parts []string) {
	if n.kind != operatorNode || n.name != "and" || n.texts == nil {
		return []string{text}
	}
	for i, arg := range n.args {
		parts = append(parts, arg.conjuncts(n.texts[i])...)
	}
	return parts
}

// Lint returns the first fault that shows without knowing any field: in the
// syntax, or in the name of a function.
func Lint(text string) error {
	root, err := parse(text)
	root.walk(func(n *node) {
		if err == nil && n.kind == callNode && Lookup(n.name) == nil {
			err = unknownFunction(n)
		}
	})
	return err
}
