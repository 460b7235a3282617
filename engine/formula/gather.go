package formula

import (
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// enter checks that the function may be called here, and returns how to leave its arguments.
func (c *call) enter() (leave func(), err error) {
	n, family, scope := c.node, c.fn.Family, c.scope
	switch offset := n.token.Start; {
	case family != aggregateFamily && (n.distinct || n.filter != nil || n.order != nil):
		return nil, errorAt(offset, "%s is not an aggregate, so it takes no distinct, filter or order by", n.name)
	case family != aggregateFamily && family != windowFamily:
		return func() {}, nil
	case c.inside != "":
		return nil, errorAt(offset, "%s cannot be used inside %s; work it out in an earlier node", n.name, c.inside)
	case family == windowFamily && scope.Window == nil:
		return nil, errorAt(offset, "%s looks at neighbouring rows, so it belongs in a window node", n.name)
	case scope.Group == nil && scope.Window == nil:
		return nil, errorAt(offset, "%s combines rows, so it belongs in an aggregate or window node", n.name)
	case scope.Window != nil && n.order != nil:
		return nil, errorAt(offset, "in a window node the order comes from order_by")
	}
	c.inside, c.result.Aggregates = n.name, true
	return func() { c.inside = "" }, nil
}

// bindExtras binds an aggregate's order by and filter.
func (c *call) bindExtras() error {
	for _, term := range c.node.order {
		e, err := c.bind(term.value)
		if err != nil {
			return err
		}
		direction := " ASC"
		if term.descending {
			direction = " DESC"
		}
		c.order = terms(c.order, orderTermSQL(e, direction))
	}
	if n := c.node.filter; n != nil {
		e, err := c.bind(n)
		if err != nil {
			return err
		}
		checked, err := conditions("filter", []*node{n}, []Expr{e})
		c.filter = joinSQL(checked, "")
		return err
	}
	return nil
}

// orderTermSQL casts a constant, since DuckDB refuses to order by a bare literal.
func orderTermSQL(e Expr, direction string) string {
	if e.Value != nil {
		return sqltext.Cast(e.SQL, e.Type) + direction
	}
	return e.SQL + direction
}

func joinPresent(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), sep)
}

func terms(parts ...string) string { return joinPresent(", ", parts...) }

// clause returns a keyword and what follows it, or nothing if nothing does.
func clause(keyword, body string) string {
	if body == "" {
		return ""
	}
	return " " + keyword + " " + body
}

// only narrows the aggregate to the rows where a condition holds too.
func (c *call) only(condition string) { c.filter = joinPresent(" AND ", c.filter, condition) }

// gather calls one of DuckDB's aggregates over the group or the window's frame.
func (c *call) gather(t lake.Type, function, arguments string) Expr {
	if c.node.distinct {
		arguments = "DISTINCT " + arguments
	}
	sql, filter := function+"("+arguments+")", c.filter
	if c.scope.Group != nil {
		filter = joinPresent(" AND ", filter, c.scope.Group.Only)
	}
	if filter != "" {
		sql += " FILTER (WHERE " + filter + ")"
	}
	if w := c.scope.Window; w != nil {
		sql += w.over(terms(w.Order, w.Ties), w.Frame)
	}
	return Expr{SQL: sqltext.Cast(sql, t), Type: t}
}

// pick takes the value of the first or last row. In a window DuckDB cannot
// filter those, so the rows that count are boxed and the others skipped as nulls.
func (c *call) pick(function string, value Expr, order string) Expr {
	if c.scope.Window == nil || c.filter == "" {
		return c.gather(value.Type, function, value.SQL+order)
	}
	boxed := "CASE WHEN " + c.filter + " THEN [" + value.SQL + "] END" + order + " IGNORE NULLS"
	c.filter = ""
	return Expr{SQL: c.gather(lake.ListOf(value.Type), function, boxed).SQL + "[1]", Type: value.Type}
}

// inOrder returns the ORDER BY clause of an aggregate that takes rows in order. A window's frame has its own.
func (c *call) inOrder() string {
	if g := c.scope.Group; g != nil {
		return clause("ORDER BY", terms(c.order, g.Order, g.Ties))
	}
	return ""
}
