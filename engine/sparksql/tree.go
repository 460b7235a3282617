package sparksql

import (
	"slices"

	"tarn/lake"
)

type nodeKind int

const (
	stringNode nodeKind = iota
	numberNode
	// nameNode is a column, a lambda's parameter, or one of the words null, true and false.
	nameNode
	starNode
	// callNode is a function, or an operator or other form under a name in capitals or signs.
	callNode
	castNode
	lambdaNode
	queryNode
)

// node is an expression of DuckDB's SQL.
type node struct {
	kind nodeKind
	// text is a literal's value or a function's name; for a cast, CAST or TRY_CAST.
	text string
	// names are the parts of a dotted name, the parameters of a lambda or the members of a struct.
	names []string
	args  []*node
	typ   lake.Type
	huge  bool // the cast is to HUGEINT
	query *query

	distinct, skipNulls bool
	order               []term
	filter              *node
	over                *window
}

func call(name string, args ...*node) *node { return &node{kind: callNode, text: name, args: args} }

func (n *node) calls(name string) bool { return n != nil && n.kind == callNode && n.text == name }

// term is one of an ORDER BY. Both engines count a null as the smallest value.
type term struct {
	value     *node
	direction string
}

type window struct {
	partition []*node
	order     []term
	frame     string
}

// query is a SELECT, or several parts with an operator between them.
type query struct {
	with      []common
	recursive bool

	operator string
	parts    []*query

	distinct bool
	// sqlNode marks the SELECT that gives an sql node its fields, which it picks by position. All below it is a user's.
	sqlNode                bool
	items                  []item
	from                   []source
	where, having, qualify *node
	grouped                bool
	// groups is nil for GROUP BY ALL.
	groups []*node
	order  []term
	limit  *node
}

// common is a query that a WITH names.
type common struct {
	name    string
	columns []string
	query   *query
}

type item struct {
	value *node
	alias string
}

// source is a table, a query or a call of read_parquet, and how it joins those before it.
type source struct {
	table string
	query *query
	scan  *node
	alias string
	join  string
	on    *node
}

// holds reports whether the expression, or any part of it, passes a test.
func (n *node) holds(test func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.holds(test) })
}

func isAggregate(n *node) bool { return n.kind == callNode && aggregates[n.text] && n.over == nil }
