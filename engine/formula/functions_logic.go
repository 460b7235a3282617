package formula

import (
	"tarn/engine/sqltext"
	"tarn/lake"
)

const blankSQL = "coalesce(regexp_full_match({0}, '" + whiteSpace + "*'), true)"

func logicFunctions() []Function {
	combine := func(c *call) (Expr, error) { return logic(c.fn.Name, c.node.args, c.args) }
	return []Function{
		{Signature: "if(condition boolean, then any, otherwise any?) any", Aliases: "iff", Help: "then if the condition is true; otherwise if it is false or null.",
			Example: "if(2 > 1, 'more', 'less')", Gives: "more",
			build: func(c *call) (Expr, error) { return c.choose(&node{args: c.node.args}, c.args) }},
		{Signature: "decode(value any, match any, result any...) any", Aliases: "case", Help: "The result after the first match that equals the value; a last odd argument is the default.",
			Example: "decode('M', 'H', 'Home', 'M', 'Mobile', 'Other')", Gives: "Mobile",
			build: func(c *call) (Expr, error) { return c.choose(&node{name: "simple", args: c.node.args}, c.args) }},
		{Signature: "and(condition boolean...) boolean", Help: "Whether all are true. Usually written a and b.", Example: "and(true, null)", Gives: "null", build: combine},
		{Signature: "or(condition boolean...) boolean", Help: "Whether any is true. Usually written a or b.", Example: "or(true, null)", Gives: "true", build: combine},
		{Signature: "coalesce(value any...) any", Aliases: "nvl ifnull nullvalue", Help: "The first value that is not null.",
			Example: "coalesce(null, 2, 3)", Gives: "2", build: overCommon("coalesce")},
		{Signature: "greatest(value any...) any", Help: "The largest value, skipping nulls. max(a, b) is the same.",
			Example: "greatest(1, null, 2.5)", Gives: "2.5", build: overCommon("greatest")},
		{Signature: "least(value any...) any", Help: "The smallest value, skipping nulls. min(a, b) is the same.",
			Example: "least('b', 'a')", Gives: "a", build: overCommon("least")},
		{Signature: "nullif(value any, unwanted any) same", Help: "Null if the two are equal, and otherwise the value.",
			Example: "nullif('n/a', 'n/a')", Gives: "null", build: func(c *call) (Expr, error) {
				both, _, err := unify(c.node.args, c.args)
				if err != nil {
					return Expr{}, err
				}
				if value := c.args[0]; both[0].SQL != value.SQL {
					return c.give(value.Type, "CASE WHEN CAST({0} AS {3}) = {2} THEN NULL ELSE {0} END", both[1], raw(sqltext.Type(both[1].Type)))
				}
				return c.give(both[0].Type, "CASE WHEN {0} = {2} THEN NULL ELSE {0} END", both[1])
			}},
		{Signature: "nvl2(value any, present any, absent any) any", Help: "present if the value is not null, and otherwise absent.",
			Example: "nvl2('x', 1, 0)", Gives: "1", build: func(c *call) (Expr, error) {
				return c.choose(&node{args: c.node.args}, []Expr{boolean(c.args[0].SQL + " IS NOT NULL"), c.args[1], c.args[2]})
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

// overCommon applies a DuckDB function to arguments brought to one type.
func overCommon(function string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		args, t, err := unify(c.node.args, c.args)
		return Expr{SQL: function + "(" + joinSQL(args, ", ") + ")", Type: t}, err
	}
}

// randomSQL is the only source of chance in a formula.
const randomSQL = "gen_random_uuid()"

func hashFunctions() []Function {
	return []Function{
		{Signature: "md5(value printable) text", Help: "The MD5 digest of its text, in hexadecimal.",
			Example: "md5('abc')", Gives: "900150983cd24fb0d6963f7d28e17f72", sql: "md5({0})"},
		{Signature: "sha1(value printable) text", Aliases: "sha", Help: "The SHA-1 digest.",
			Example: "sha1('abc')", Gives: "a9993e364706816aba3e25717850c26c9cd0d89d", sql: "sha1({0})"},
		{Signature: "sha2(value printable, bits fixed integer = 256) text", Aliases: "sha256", Help: "The SHA-256 digest; 256 is the only size.",
			Example: "left(sha2('abc', 256), 16)", Gives: "ba7816bf8f01cfea", build: func(c *call) (Expr, error) {
				if c.fixedInteger(1) != 256 {
					return c.fail(1, "only 256 bits are supported")
				}
				return c.give(c.resultType(), "sha256({0})")
			}},
		{Signature: "hex(value any) text", Help: "An integer, text or bytes in hexadecimal.",
			Example: "hex(255)", Gives: "FF", build: func(c *call) (Expr, error) {
				if kind := c.args[0].Type.Kind; kind != lake.Integer && kind != lake.Bytes {
					c.args[0] = AsText(c.args[0])
				}
				return c.give(c.resultType(), "hex({0})")
			}},
		{Signature: "base64(value any) text", Help: "Text or bytes in Base64.",
			Example: "base64('tarn')", Gives: "dGFybg==", build: func(c *call) (Expr, error) {
				if c.args[0].Type.Kind == lake.Bytes {
					return c.give(c.resultType(), "to_base64({0})")
				}
				return c.give(c.resultType(), "to_base64(encode({1}))", AsText(c.args[0]))
			}},
		{Signature: "unbase64(value text) bytes", Help: "The bytes that Base64 text stands for.",
			Example: "string(unbase64('dGFybg=='))", Gives: "tarn", sql: "from_base64({0})"},
		{Signature: "uuid() text", Help: "A new random id for each row, different in every run.",
			Example: "length(uuid())", Gives: "36", build: func(c *call) (Expr, error) {
				c.result.Random = true
				return c.give(c.resultType(), randomSQL+"::VARCHAR")
			}},
	}
}
