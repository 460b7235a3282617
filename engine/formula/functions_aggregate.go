package formula

import (
	"cmp"
	"strings"

	"tarn/lake"
)

// The examples of aggregates and windows are over the rows x = 1, 2, 2 and 7, in that order.
func aggregateFunctions() []Function {
	simple := func(function string) func(*call) (Expr, error) {
		return func(c *call) (Expr, error) { return c.gather(c.resultType(), function, joinSQL(c.args, ", ")), nil }
	}
	spread := func(name, aliases, help, gives string) Function {
		return Function{Signature: name + "(value float) float", Aliases: aliases, Help: help, Example: "round(" + name + "(x), 3)", Gives: gives, build: simple(name)}
	}
	return []Function{
		{Signature: "count(value any?) integer", Help: "The number of values that are not null; count(*) is the number of rows, and count(distinct value) of different values.",
			Example: "count(distinct x)", Gives: "3", build: func(c *call) (Expr, error) {
				if len(c.args) == 0 && c.node.distinct {
					return c.fail(0, "distinct needs a value")
				}
				return c.gather(c.resultType(), "count", cmp.Or(joinSQL(c.args, ""), "*")), nil
			}},
		{Signature: "count_if(condition boolean) integer", Help: "The number of rows where the condition is true.",
			Example: "count_if(x > 1)", Gives: "3", build: func(c *call) (Expr, error) {
				return c.gather(c.resultType(), "count", "CASE WHEN "+c.args[0].SQL+" THEN 1 END"), nil
			}},
		{Signature: "sum(value number) number", Help: "The total; null if there are no values.", Example: "sum(x) filter (where x < 7)", Gives: "5",
			build: func(c *call) (Expr, error) { return c.sum(c.args[0].Type), nil }},
		{Signature: "avg(value number) number", Aliases: "mean average", Help: "The mean. Of exact numbers, a decimal with four more places and at least six.",
			Example: "avg(x)", Gives: "3.000000", build: average},
		{Signature: "median(value number) number", Help: "The middle value, or the mean of the middle two. Its type is that of avg.",
			Example: "median(x)", Gives: "2.000000", build: median},
		{Signature: "min(value any) same", Help: "The smallest value.", Example: "min(x)", Gives: "1", build: simple("min")},
		{Signature: "max(value any) same", Help: "The largest value.", Example: "max(x)", Gives: "7", build: simple("max")},
		spread("var_samp", "variance var", "The variance of a sample.", "7.333"),
		spread("var_pop", "varp", "The variance of a whole population.", "5.5"),
		spread("stddev_samp", "stddev std", "The standard deviation of a sample.", "2.708"),
		spread("stddev_pop", "stddevp stdp", "The standard deviation of a whole population.", "2.345"),
		{Signature: "bool_and(condition boolean) boolean", Aliases: "every", Help: "Whether it is true of every row.", Example: "bool_and(x > 1)", Gives: "false", build: simple("bool_and")},
		{Signature: "bool_or(condition boolean) boolean", Aliases: "any some", Help: "Whether it is true of any row.", Example: "bool_or(x > 1)", Gives: "true", build: simple("bool_or")},
		{Signature: "first(value any, skip_nulls fixed boolean = false) same", Aliases: "first_value firstvalue", Help: "The value of the first row, by its own order or the node's.",
			Example: "first(x order by x desc)", Gives: "7", build: edge("first")},
		{Signature: "last(value any, skip_nulls fixed boolean = false) same", Aliases: "last_value lastvalue", Help: "The value of the last row. In a window, the partition's last.",
			Example: "last(x order by x)", Gives: "7", build: edge("last")},
		{Signature: "min_by(value any, measure any) same", Help: "The value of the row with the smallest measure.", Example: "min_by(x, -x)", Gives: "7", build: extreme(" ASC")},
		{Signature: "max_by(value any, measure any) same", Help: "The value of the row with the largest measure.", Example: "max_by(x, -x)", Gives: "1", build: extreme(" DESC")},
		{Signature: "collect_list(value any) list", Aliases: "array_agg", Help: "The values that are not null, in order.",
			Example: "collect_list(x order by x desc)", Gives: "[7,2,2,1]", build: func(c *call) (Expr, error) { return c.collect(c.args[0]) }},
		{Signature: "collect_set(value any) list", Help: "The different values that are not null, smallest first.",
			Example: "collect_set(x)", Gives: "[1,2,7]", build: func(c *call) (Expr, error) {
				c.node.distinct = true
				return c.collect(c.args[0])
			}},
		{Signature: "string_agg(value any, separator fixed text = ', ') text", Aliases: "listagg", Help: "The values that are not null as one text, in order; null if there are none.",
			Example: "string_agg(distinct x, '/')", Gives: "1/2/7", build: func(c *call) (Expr, error) {
				list, err := c.collect(c.args[0])
				c.args[0] = textItems(list)
				if err != nil {
					return list, err
				}
				return c.give(c.resultType(), "list_aggregate({0}, 'string_agg', {1})")
			}},
	}
}

// sumDigits is the room that Spark leaves for a sum of decimals to grow.
const sumDigits = 10

// sum totals the argument as values of type t.
func (c *call) sum(t lake.Type) Expr {
	if t.Kind != lake.Decimal {
		return c.gather(t, "sum", c.args[0].SQL)
	}
	sum := c.gather(lake.DecimalOf(min(t.Precision+sumDigits, lake.MaxPrecision), t.Scale), "sum", c.args[0].SQL)
	if t.Precision+sumDigits > lake.MaxPrecision { // DuckDB's sum can pass 38 digits unnoticed
		largest := constant(sum.Type, lake.Cell{Text: strings.Repeat("9", wholeDigits(sum.Type)) + "." + strings.Repeat("9", t.Scale)})
		sum.SQL = fill("CASE WHEN abs({0}) > {1} THEN error({2} || 'the sum is too large for "+sum.Type.WithArticle()+"') ELSE {0} END", sum, largest, raw(c.site().prefix()))
	}
	return sum
}

// meanType is Spark's type for the mean of a decimal, with at least six places.
func meanType(e Expr) lake.Type {
	t := asDecimal(Expr{Type: e.Type})
	scale := min(max(t.Scale+4, leastPlaces), lake.MaxPrecision)
	return lake.DecimalOf(min(wholeDigits(t)+scale, lake.MaxPrecision), scale)
}

func average(c *call) (Expr, error) {
	value := c.args[0]
	if value.Type.Kind == lake.Float {
		return c.gather(value.Type, "avg", value.SQL), nil
	}
	sum := c.sum(asDecimal(Expr{Type: value.Type}))
	return quotient(sum, c.gather(lake.Integer.Type(), "count", value.SQL), meanType(value)), nil
}

// median takes the middle two by rank, since DuckDB's own median of decimals drops places.
func median(c *call) (Expr, error) {
	value := c.args[0]
	if value.Type.Kind == lake.Float {
		return c.gather(value.Type, "median", value.SQL), nil
	}
	exact := asDecimal(Expr{Type: value.Type})
	lower := c.gather(exact, "quantile_disc", value.SQL+", 0.5")
	upper := c.gather(exact, "quantile_disc", value.SQL+", -0.5") // counted from the top
	if exact.Precision == lake.MaxPrecision {                     // their sum might not fit
		return Expr{SQL: fill(slowly("mean", meanType(value)), lower, upper), Type: meanType(value)}, nil
	}
	return quotient(decimalArithmetic("+", lower, upper), constant(lake.Integer.Type(), lake.IntegerCell(2)), meanType(value)), nil
}

func edge(function string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		value := c.args[0]
		if c.args[1].Value.Text == "true" {
			c.only(value.SQL + " IS NOT NULL")
		}
		if c.node.distinct {
			return c.fail(0, "distinct has no meaning here")
		}
		if w := c.scope.Window; w != nil {
			if w.Order == "" {
				return c.fail(2, "needs the node's order_by")
			}
			whole := *w
			whole.Frame = WholePartition
			c.scope.Window = &whole
			defer func() { c.scope.Window = w }()
		} else if c.order == "" && c.scope.Group.Order == "" {
			return c.fail(2, "say which row that is, as in %s(value order by Day), or give the node an order_by", c.node.name)
		}
		return c.pick(function, value, c.inOrder()), nil
	}
}

func extreme(direction string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		if c.node.distinct {
			return c.fail(0, "distinct has no meaning here")
		}
		c.only(c.args[1].SQL + " IS NOT NULL")
		c.order = terms(orderTermSQL(c.args[1], direction), c.order)
		order := c.inOrder()
		if w := c.scope.Window; w != nil {
			order = clause("ORDER BY", terms(c.order, w.Order, w.Ties))
		}
		return c.pick("first", c.args[0], order), nil
	}
}

func (c *call) collect(value Expr) (Expr, error) {
	t := lake.ListOf(value.Type)
	c.only(value.SQL + " IS NOT NULL")
	order := c.inOrder()
	if c.node.distinct {
		if c.order != "" {
			return c.fail(0, "different values come smallest first; leave out the order, or use sort_array()")
		}
		order = ""
	}
	sql := "coalesce(" + c.gather(t, "list", value.SQL+order).SQL + ", [])"
	if c.node.distinct {
		sql = "list_sort(" + sql + ")"
	}
	return Expr{SQL: sql, Type: t}, nil
}
