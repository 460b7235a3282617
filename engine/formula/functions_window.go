package formula

import (
	"strings"

	"tarn/engine/sqltext"
)

// WholePartition is the frame of every row of a partition.
const WholePartition = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"

func (w *Window) over(order, frame string) string {
	return " OVER (" + strings.TrimSpace(clause("PARTITION BY", w.Partition)+clause("ORDER BY", order)+" "+frame) + ")"
}

func windowFunctions() []Function {
	return []Function{
		{Signature: "row_number() integer", Aliases: "rownumber", Help: "The row's place in its partition, from 1. Ties are broken by key, then by the other fields.",
			Example: "row_number()", Gives: "1, 2, 3, 4", build: placed},
		{Signature: "rank() integer", Help: "The row's place; tied rows share one, and leave a gap.", Example: "rank()", Gives: "1, 2, 2, 4", build: ranked},
		{Signature: "dense_rank() integer", Help: "The row's place; tied rows share one, with no gap.", Example: "dense_rank()", Gives: "1, 2, 2, 3", build: ranked},
		{Signature: "percent_rank() float", Help: "The share of the other rows that come before it.", Example: "round(percent_rank(), 2)", Gives: "0, 0.33, 0.33, 1", build: ranked},
		{Signature: "cume_dist() float", Help: "The share of rows that come before it or tie with it.", Example: "cume_dist()", Gives: "0.25, 0.75, 0.75, 1", build: ranked},
		{Signature: "ntile(buckets fixed integer) integer", Help: "Which of that many equal buckets the row falls in.", Example: "ntile(2)", Gives: "1, 1, 2, 2",
			build: func(c *call) (Expr, error) {
				if c.fixedInteger(0) < 1 {
					return c.fail(0, "needs at least one bucket")
				}
				return placed(c)
			}},
		{Signature: "lag(value any, rows fixed integer = 1, default any?) same", Help: "The value that many rows before, or the default past the edge.",
			Example: "lag(x)", Gives: "null, 1, 2, 2", build: neighbour},
		{Signature: "lead(value any, rows fixed integer = 1, default any?) same", Help: "The value that many rows after, or the default past the edge.",
			Example: "lead(x, 2, 0)", Gives: "2, 7, 0, 0", build: neighbour},
		{Signature: "current(value any) same", Help: "The value in this row, as Data 360 writes it.", Example: "current(x) - lag(x)", Gives: "null, 1, 0, 5", sql: "{0}"},
	}
}

// overOrder calls DuckDB's window function of the same name; ties are the terms that settle equal rows.
func (c *call) overOrder(ties string) (Expr, error) {
	w := c.scope.Window
	if w.Order == "" {
		return c.fail(len(c.node.args), "needs the node's order_by")
	}
	t := c.resultType()
	return Expr{SQL: sqltext.Cast(c.fn.Name+"("+joinSQL(c.args, ", ")+")"+w.over(terms(w.Order, ties), ""), t), Type: t}, nil
}

func placed(c *call) (Expr, error) { return c.overOrder(c.scope.Window.Ties) }

func ranked(c *call) (Expr, error) { return c.overOrder("") }

func neighbour(c *call) (Expr, error) {
	if len(c.args) == 3 {
		both, _, err := unify([]*node{c.node.args[0], c.node.args[2]}, []Expr{c.args[0], c.args[2]})
		if err != nil {
			return Expr{}, err
		}
		c.args[0], c.args[2] = both[0], both[1]
	}
	return placed(c)
}
