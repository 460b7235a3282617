package formula

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func numberFunctions() []Function {
	return []Function{
		{Signature: "abs(value number) same", Help: "Without its sign.", Example: "abs(-2.50)", Gives: "2.50", sql: "abs({0})"},
		{Signature: "sign(value number) integer", Aliases: "signum", Help: "-1, 0 or 1.", Example: "sign(-2.5)", Gives: "-1", sql: "CASE WHEN NOT isnan({0}::DOUBLE) THEN sign({0}) END"},
		{Signature: "round(value number, places fixed integer = 0) number", Help: "Rounded, halves away from zero. Negative places round to tens, hundreds and so on.",
			Example: "round(-2.345, 2)", Gives: "-2.35", build: func(c *call) (Expr, error) { return rounded("round", c.args[0], c.fixedInteger(1)), nil }},
		{Signature: "trunc(value any, places fixed any = 0) same", Help: "A number cut toward zero, or a date cut back to the start of a unit such as 'month'.",
			Example: "trunc(-2.79, 1)", Gives: "-2.7", build: truncate},
		{Signature: "floor(value number) number", Help: "The nearest whole number at or below.", Example: "floor(-2.1)", Gives: "-3", build: whole("floor")},
		{Signature: "ceil(value number) number", Aliases: "ceiling", Help: "The nearest whole number at or above.", Example: "ceil(2.1)", Gives: "3", build: whole("ceil")},
		{Signature: "roundup(value number) number", Help: "The nearest whole number away from zero.", Example: "roundup(-2.1)", Gives: "-3", build: awayFromZero},
		{Signature: "mod(value number, divisor number) number", Help: "The remainder, with the sign of the value. Also written value % divisor.",
			Example: "mod(-7, 3)", Gives: "-1", build: func(c *call) (Expr, error) { return arithmetic("%", c.args[0], c.args[1]) }},
		{Signature: "pmod(value integer, divisor integer) integer", Help: "The remainder, never negative for a positive divisor.",
			Example: "pmod(-7, 3)", Gives: "2", sql: "CASE WHEN {0} % {1} < 0 THEN ({0} % {1} + {1}) % {1} ELSE {0} % {1} END"},
		{Signature: "power(value float, exponent float) float", Aliases: "pow", Help: "Raised to a power.", Example: "power(2, 10)", Gives: "1024", sql: "pow({0}, {1})"},
		{Signature: "sqrt(value float) float", Help: "The square root; null for a negative number.", Example: "sqrt(2.25)", Gives: "1.5", sql: "CASE WHEN {0} >= 0 THEN sqrt({0}) END"},
		{Signature: "exp(value float) float", Help: "e raised to a power.", Example: "exp(0)", Gives: "1", sql: "exp({0})"},
		{Signature: "ln(value float) float", Help: "The natural logarithm; null at or below zero.", Example: "ln(1)", Gives: "0", sql: logarithm("ln")},
		{Signature: "log10(value float) float", Help: "The logarithm to base 10.", Example: "log10(1000)", Gives: "3", sql: logarithm("log10")},
		{Signature: "log2(value float) float", Help: "The logarithm to base 2.", Example: "log2(8)", Gives: "3", sql: logarithm("log2")},
		{Signature: "log(base float, value float?) float", Help: "The logarithm to a base. With one argument, the natural logarithm.",
			Example: "log(2, 4)", Gives: "2", build: func(c *call) (Expr, error) {
				if len(c.args) == 1 {
					return c.give(c.resultType(), logarithm("ln"))
				}
				return c.give(c.resultType(), "CASE WHEN {0} > 0 AND {0} <> 1 AND {1} > 0 THEN ln({1}) / ln({0}) END")
			}},
		{Signature: "pi() float", Help: "3.14159…", Example: "round(pi(), 2)", Gives: "3.14", sql: "pi()"},
		{Signature: "radians(degrees float) float", Help: "Degrees as radians.", Example: "round(radians(180), 2)", Gives: "3.14", sql: "radians({0})"},
		{Signature: "degrees(radians float) float", Help: "Radians as degrees.", Example: "degrees(pi())", Gives: "180", sql: "degrees({0})"},
		{Signature: "sin(radians float) float", Help: "The sine.", Example: "sin(0)", Gives: "0", sql: periodic("sin")},
		{Signature: "cos(radians float) float", Help: "The cosine.", Example: "cos(0)", Gives: "1", sql: periodic("cos")},
		{Signature: "atan2(y float, x float) float", Help: "The angle of a point, in radians.", Example: "degrees(atan2(1, 1))", Gives: "45", sql: "atan2({0}, {1})"},
		{Signature: "isnan(value float) boolean", Help: "Whether a float is NaN; false for null.", Example: "isnan(cast('NaN' as float))", Gives: "true", sql: "coalesce(isnan({0}), false)"},
		{Signature: "int(value any) integer", Aliases: "tointeger bigint", Help: "cast(value as integer).", Example: "int('042')", Gives: "42", build: castToResult},
		{Signature: "double(value any) float", Help: "cast(value as float).", Example: "double('2.50')", Gives: "2.5", build: castToResult},
		{Signature: "value(value any) decimal(38,10)", Help: "cast(value as decimal(38,10)).", Example: "value('2.5')", Gives: "2.5000000000", build: castToResult},
		{Signature: "format_number(value number, format fixed any) text", Help: "As text: with commas and that many places, or by a pattern such as '#,##0.0#' or '000'.",
			Example: "format_number(-1234.5, 2)", Gives: "-1,234.50", build: formatNumber},
	}
}

func logarithm(function string) string { return "CASE WHEN {0} > 0 THEN " + function + "({0}) END" }

// periodic gives NaN for an infinity, which DuckDB refuses.
func periodic(function string) string {
	return "CASE WHEN isinf({0}) THEN 'NaN'::DOUBLE ELSE " + function + "({0}) END"
}

func castToResult(c *call) (Expr, error) { return c.site().Convert(c.args[0], c.resultType(), Cast) }

// fixedInteger returns an argument that is known now, held to a range that any use can take.
func (c *call) fixedInteger(arg int) int {
	n, _ := strconv.Atoi(c.args[arg].Value.Text)
	return min(max(n, -1000), 1000)
}

// rounded applies DuckDB's round or trunc, giving Spark's result type.
func rounded(function string, e Expr, places int) Expr {
	t := e.Type
	if t.Kind == lake.Decimal && places >= t.Scale {
		return Widen(e, lake.DecimalOf(min(t.Precision+1, lake.MaxPrecision), t.Scale))
	}
	if t.Kind == lake.Integer && places >= 0 {
		return e
	}
	quick := func(value string, t lake.Type) string {
		return fmt.Sprintf("%s(%s, %d)", function, sqltext.Cast(value, t), places)
	}
	slow := func(text string) string {
		return fmt.Sprintf("tarn_decimal('%s', %s, '0', '%d')", function, text, places)
	}
	var template string
	switch t.Kind {
	case lake.Float:
		// By its shortest digits, as Spark does, so that 1.005 rounds up as it looks it should.
		template = "CASE WHEN {0} = 0 OR NOT isfinite({0}) THEN {0} WHEN abs({0}) BETWEEN 1e-4 AND 1e15 THEN " +
			quick("{0}::VARCHAR", wide(21)) + "::VARCHAR::DOUBLE ELSE " + slow(shortest("{0}")) + "::DOUBLE END"
	case lake.Integer:
		template = quick("{0}", wide(0))
	default:
		// DuckDB needs room for a carry.
		if template = quick("{0}", lake.DecimalOf(min(t.Precision+1, lake.MaxPrecision), t.Scale)); places < 0 && t.Precision == lake.MaxPrecision {
			template = slow("{0}::VARCHAR")
		} else if function == "round" && places >= 0 && t.Precision >= 18 { // past 64 bits, with the carry
			template = quickQuotient("1", places)
		}
		t = lake.DecimalOf(min(max(wholeDigits(t), -places)+1+max(places, 0), lake.MaxPrecision), max(places, 0))
	}
	return Expr{SQL: sqltext.Cast(fill(template, e), t), Type: t}
}

func truncate(c *call) (Expr, error) {
	if number, ok := accept(c.args[0], "number"); ok && c.args[1].Type.Kind == lake.Integer {
		return rounded("trunc", number, c.fixedInteger(1)), nil
	}
	date, ok := accept(c.args[0], "date")
	if !ok || c.args[1].Type.Kind != lake.Text {
		return c.fail(0, "takes a number and its places, or a date and a unit")
	}
	c.args[0] = date
	unit, err := c.unit(1)
	if err != nil {
		return Expr{}, err
	}
	return c.give(date.Type, "date_trunc('"+unit+"', {0})")
}

func whole(function string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		switch t := c.args[0].Type; {
		case t.Kind == lake.Float:
			const attempt = "CASE WHEN {0} >= -9223372036854775808e0 AND {0} < 9223372036854775808e0 THEN %s({0})::BIGINT END"
			return c.site().orFail(fmt.Sprintf(attempt, function), lake.Integer.Type(), "cannot become an integer; round() keeps a float", c.args[0]), nil
		case t.Scale == 0:
			return c.args[0], nil
		default:
			return c.give(lake.DecimalOf(wholeDigits(t)+1, 0), function+"({0})")
		}
	}
}

func awayFromZero(c *call) (Expr, error) {
	up, _ := whole("ceil")(c) // their only errors are raised while running
	down, _ := whole("floor")(c)
	return c.give(up.Type, "CASE WHEN {0} < 0 THEN {1} ELSE {2} END", down, up)
}

// numberPattern is text before, the whole digits, the places, and text after.
var numberPattern = regexp.MustCompile(`^([^#0,.%;E]*)([#,]*[0,]*)(?:\.(0*)(#*))?([^#0,.%;E]*)$`)

func formatNumber(c *call) (Expr, error) {
	pattern := c.args[1].Value.Text
	if c.args[1].Type.Kind == lake.Integer {
		pattern = "#,##0." + strings.Repeat("0", max(c.fixedInteger(1), 0))
	}
	m := numberPattern.FindStringSubmatch(pattern)
	if m == nil || m[2]+m[3]+m[4] == "" || len(m[3]+m[4]) > 15 || c.fixedInteger(1) < 0 && c.args[1].Type.Kind == lake.Integer {
		return c.fail(1, "the format is a number of places from 0 to 15, or a pattern such as '#,##0.00'")
	}
	places := len(m[3] + m[4])
	// The rest works on text, which no size of number overflows.
	c.args = []Expr{{SQL: fill(fmt.Sprintf("coalesce(tarn_decimal('round', {0}, '0', '%d'), {0})", places), AsText(c.args[0])), Type: lake.Text.Type()}}

	digits := `regexp_extract({0}, '\d+')`
	if least := strings.Count(m[2], "0"); least > 1 {
		digits = fmt.Sprintf("repeat('0', %d - length(%s)) || %[2]s", least, digits)
	}
	if comma := strings.LastIndex(m[2], ","); comma >= 0 && comma < len(m[2])-1 {
		digits = fmt.Sprintf(`ltrim(reverse(regexp_replace(reverse(%s), '(%s)', '\1,', 'g')), ',')`, digits, strings.Repeat(`\d`, len(m[2])-comma-1))
	}
	fraction := fmt.Sprintf(`rtrim(regexp_replace(regexp_extract({0}, '\.\d+'), '0{0,%d}$', ''), '.')`, len(m[4]))
	return c.give(lake.Text.Type(), `CASE WHEN regexp_matches({0}, '\d') THEN regexp_extract({0}, '^-') || {1} || `+digits+" || "+fraction+" || {2} ELSE {0} END",
		raw(sqltext.String(m[1])), raw(sqltext.String(m[5])))
}
