package formula

import (
	"fmt"
	"strconv"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Dialect is the engine that SQL is bound for.
type Dialect string

// The dialects. The zero Dialect is DuckDB's.
const (
	DuckDB Dialect = ""
	// Spark's SQL is DuckDB's too, for package sparksql to translate, except
	// where DuckDB's only imitates something that Spark has: that is a SparkCall.
	Spark Dialect = "spark"
)

const (
	// SparkCall is the function that holds a template of Spark's own SQL, and then its arguments.
	SparkCall = "tarn_spark"
	// SparkCannot is the function that stands for what Spark cannot do, which its argument names.
	SparkCannot = "tarn_spark_cannot"
)

func sparkCall(t lake.Type, template string, args ...Expr) Expr {
	return Expr{SQL: sqltext.Cast(SparkCall+"("+sqltext.String(template)+", "+joinSQL(args, ", ")+")", t), Type: t}
}

// sparkTemplates are by function. They take its arguments once those have been checked.
var sparkTemplates = map[string]string{
	"substring":          "substring({0}, {1:int}, {2:int})",
	"substring_index":    "substring_index({0}, {1}, {2:int})",
	"dayofweek":          "dayofweek({0})",
	"weekday":            "weekday({0})",
	"unix_timestamp":     "unix_seconds(CAST({0} AS TIMESTAMP_LTZ))",
	"unix_date":          "unix_date(date({0}))",
	"timestamp_seconds":  "timestamp_seconds({0})",
	"timestamp_millis":   "timestamp_millis({0})",
	"add_months":         "add_months({0}, int({1}))",
	"monthdiff":          "(12 * (year({0}) - year({1})) + month({0}) - month({1}))",
	"months_between":     "months_between({0}, {1})",
	"to_utc_timestamp":   "convert_timezone({1}, 'UTC', {0})",
	"from_utc_timestamp": "convert_timezone('UTC', {1}, CAST({0} AS TIMESTAMP_NTZ))",
}

// forSpark returns a sound call, which DuckDB would work out as e, for Spark.
func (c *call) forSpark(e Expr) Expr {
	name, t, args := c.fn.Name, e.Type, c.args
	switch {
	case sparkTemplates[name] != "":
		return sparkCall(t, sparkTemplates[name], args...)
	case name == "mod":
		return c.exact(e, "%", args[0], args[1])
	case name == "round" && t.Kind == lake.Float: // Java before 19 may round a long float by other digits than its shortest
		places := c.fixedInteger(1)
		slow := Expr{SQL: fmt.Sprintf("tarn_decimal('nearest', %s, '0', '%d')", shortest(args[0].SQL), places)}
		return sparkCall(t, fmt.Sprintf("CASE WHEN {0} = 0 OR NOT abs({0}) < double('Infinity') THEN {0} WHEN abs({0}) < 1e%d THEN round({0}, %d) ELSE double({1}) END",
			max(13-max(places, 0), -300), places), args[0], slow)
	case name == "round":
		return sparkCall(t, "round({0}, "+strconv.Itoa(min(c.fixedInteger(1), args[0].Type.Scale))+")", args[0])
	case name == "from_unixtime":
		e, _ = c.writeTime(sparkCall(lake.Instant.Type(), sparkTemplates["timestamp_seconds"], args[0])) // the pattern has been checked
	case name == "timestampdiff":
		unit, _ := c.unit(0)
		return sparkCall(t, "timestampdiff("+strings.ToUpper(unit)+", CAST({0} AS TIMESTAMP_NTZ), CAST({1} AS TIMESTAMP_NTZ))", args[1], args[2])
	case name == "period_offset":
		unit, _ := c.unit(1)
		return sparkCall(t, "timestampdiff("+strings.ToUpper(unit)+", date_trunc('"+unit+"', {1}), date_trunc('"+unit+"', {0}))", args[0], c.clock(lake.Instant))
	case name == "avg" && t.Kind == lake.Decimal:
		return sparkQuotient(c.sum(asDecimal(Expr{Type: args[0].Type})), c.gather(lake.Integer.Type(), "count", args[0].SQL), t)
	case name == "median" && t.Kind == lake.Decimal:
		return c.sparkMedian(t)
	}
	return e
}

// exact returns e, the result of arithmetic on a and b, in the scope's dialect.
func (b *binder) exact(e Expr, operator string, left, right Expr) Expr {
	if b.scope.Dialect != Spark || e.Type.Kind != lake.Decimal {
		return e
	}
	if left.Type.Kind == lake.Null || right.Type.Kind == lake.Null {
		return Expr{SQL: sqltext.Null(e.Type), Type: e.Type}
	}
	switch left, right = Widen(left, asDecimal(left)), Widen(right, asDecimal(right)); operator {
	case "/":
		return sparkQuotient(left, right, e.Type)
	case "%":
		return sparkCall(e.Type, "({0} % nullif({1}, 0))", left, right)
	default:
		return sparkCall(e.Type, "({0} "+operator+" {1})", left, right)
	}
}

// sparkQuotient divides to the places of t with one rounding. Where Spark would choose
// others, it is given a dividend of 38 digits, which leaves it no room for more.
func sparkQuotient(a, b Expr, t lake.Type) Expr {
	x, y := asDecimal(a), asDecimal(b)
	if bounded(wholeDigits(x)+y.Scale, max(leastPlaces, x.Scale+y.Precision+1)).Scale != t.Scale {
		x = wide(t.Scale + y.Scale)
	}
	return sparkCall(t, "({0} / nullif({1}, 0))", Widen(a, x), Widen(b, y))
}

func (c *call) sparkMedian(t lake.Type) Expr {
	exact := asDecimal(Expr{Type: c.args[0].Type})
	if exact.Scale == lake.MaxPrecision {
		return Expr{SQL: SparkCannot + "('the median of a decimal(38,38)')", Type: t}
	}
	middle := func(fraction string) Expr { // with one place more, for Spark's sum to give up
		return Widen(c.gather(exact, "quantile_disc", c.args[0].SQL+", "+fraction), wide(exact.Scale+1))
	}
	return sparkQuotient(sparkCall(wide(exact.Scale), "({0} + {1})", middle("0.5"), middle("-0.5")), constant(lake.Integer.Type(), lake.IntegerCell(2)), t)
}
