package formula

import "tarn/lake"

const blankSQL = "coalesce(regexp_full_match({0}, '" + whiteSpace + "*'), true)"

func logicFunctions() []Function {
	combine := func(c *call) (Expr, error) { return logic(c.fn.Name, c.node.args, c.args) }
	return []Function{
		{Signature: "if(condition boolean, then any, otherwise any?) any", Aliases: "iff", Help: "then if the condition is true; otherwise if it is false or null.",
			Example: "if(2 > 1, 'more', 'less')", Gives: "more",
			build: func(c *call) (Expr, error) { return firstTrue(c.node.args, c.args) }},
		{Signature: "decode(value any, match any, result any...) any", Aliases: "case", Help: "The result after the first match that equals the value, null matching null; a last odd argument is the default.",
			Example: "decode('M', 'H', 'Home', 'M', 'Mobile', 'Other')", Gives: "Mobile",
			build: func(c *call) (Expr, error) { return c.firstMatch(c.node.args, c.args, "IS NOT DISTINCT FROM") }},
		{Signature: "and(condition boolean...) boolean", Help: "Whether all are true. Usually written a and b.", Example: "and(true, null)", Gives: "null", build: combine},
		{Signature: "or(condition boolean...) boolean", Help: "Whether any is true. Usually written a or b.", Example: "or(true, null)", Gives: "true", build: combine},
		{Signature: "coalesce(value any...) any", Aliases: "nvl ifnull nullvalue", Help: "The first value that is not null.",
			Example: "coalesce(null, 2, 3)", Gives: "2", build: overCommon("coalesce")},
		{Signature: "greatest(value any...) any", Help: "The largest value, skipping nulls. max(a, b) is the same.",
			Example: "greatest(1, null, 2.5)", Gives: "2.5", build: overCommon("greatest")},
		{Signature: "least(value any...) any", Help: "The smallest value, skipping nulls. min(a, b) is the same.",
			Example: "least('b', 'a')", Gives: "a", build: overCommon("least")},
		{Signature: "nullif(value any, unwanted any) same", Help: "Null if the two are equal, and otherwise the value.",
			Example: "nullif('n/a', 'n/a')", Gives: "null", build: nullIf},
		{Signature: "nvl2(value any, present any, absent any) any", Help: "present if the value is not null, and otherwise absent.",
			Example: "nvl2('x', 1, 0)", Gives: "1", build: func(c *call) (Expr, error) {
				return firstTrue(c.node.args, []Expr{boolean(c.args[0].SQL + " IS NOT NULL"), c.args[1], c.args[2]})
			}},
		{Signature: "isnull(value any) boolean", Help: "Whether it is null. Also written value is null.", Example: "isnull('')", Gives: "false", sql: "{0} IS NULL"},
		{Signature: "isnotnull(value any) boolean", Help: "Whether it is not null.", Example: "isnotnull(0)", Gives: "true", sql: "{0} IS NOT NULL"},
		{Signature: "isblank(value printable) boolean", Help: "Whether it is null, empty or only white space.", Example: "isblank('  ')", Gives: "true", sql: blankSQL},
		{Signature: "blankvalue(value any, fallback any) any", Help: "The fallback if the value is blank, and otherwise the value.",
			Example: "blankvalue('', 'unknown')", Gives: "unknown", build: func(c *call) (Expr, error) {
				both, t, err := unify(c.node.args, c.args)
				if err != nil || t.Kind != lake.Text {
					return overCommon("coalesce")(c)
				}
				c.args = both
				return c.give(t, "CASE WHEN "+blankSQL+" THEN {1} ELSE {0} END")
			}},
		{Signature: "to_boolean(value any) boolean", Aliases: "boolean", Help: "cast(value as boolean): true, t, yes, y or 1, and their opposites, in any case.",
			Example: "to_boolean('Yes')", Gives: "true", build: castToResult},
	}
}

func nullIf(c *call) (Expr, error) {
	// The value is compared as the common type, but returned as its own. Comparing a stand-in lets fill see both mentions.
	value, unwanted := c.args[0], c.args[1]
	value.SQL, unwanted.SQL = "{0}", "{1}"
	if value.Type.Nested() || unwanted.Type.Nested() { // the names of members must stay out of a template
		both, t, err := unify(c.node.args, c.args)
		if err != nil {
			return Expr{}, err
		}
		c.args = both
		return c.give(t, "CASE WHEN {0} = {1} THEN NULL ELSE {0} END")
	}
	both, err := comparands(c.node.args, []Expr{value, unwanted})
	if err != nil {
		return Expr{}, err
	}
	return c.give(value.Type, "CASE WHEN "+joinSQL(both, " = ")+" THEN NULL ELSE {0} END")
}

// overCommon applies a DuckDB function to arguments brought to one type.
func overCommon(function string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		args, t, err := unify(c.node.args, c.args)
		return Expr{SQL: function + "(" + joinSQL(args, ", ") + ")", Type: t}, err
	}
}
