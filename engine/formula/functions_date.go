package formula

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a zone's name checks the same on every machine

	"tarn/lake"
)

func dateFunctions() []Function {
	part := func(name, aliases, help, gives, sql string) Function {
		return Function{Signature: name + "(value time) integer", Aliases: aliases, Help: help,
			Example: name + "('2024-02-29 13:45:30')", Gives: gives, sql: strings.ReplaceAll(sql, "{0}", "{0}::TIMESTAMP")}
	}
	return []Function{
		{Signature: "current_date() date", Aliases: "today", Help: "The date in UTC when the run started.",
			Example: "current_date() > date '2025-01-01'", Gives: "true", build: func(c *call) (Expr, error) { return c.clock(lake.Date), nil }},
		{Signature: "current_timestamp() instant", Aliases: "now", Help: "The moment when the run started, the same for every row.",
			Example: "now() = now()", Gives: "true", build: func(c *call) (Expr, error) { return c.clock(lake.Instant), nil }},
		part("year", "", "The year. The parts of an instant are those in UTC.", "2024", "year({0})"),
		part("quarter", "", "The quarter, 1 to 4.", "1", "quarter({0})"),
		part("month", "", "The month, 1 to 12.", "2", "month({0})"),
		part("weekofyear", "week", "The ISO week, 1 to 53.", "9", "weekofyear({0})"),
		part("day", "dayofmonth", "The day of the month.", "29", "day({0})"),
		part("dayofyear", "", "The day of the year.", "60", "dayofyear({0})"),
		part("dayofweek", "", "1 for Sunday to 7 for Saturday.", "5", "dayofweek({0}) + 1"),
		part("weekday", "", "0 for Monday to 6 for Sunday.", "3", "isodow({0}) - 1"),
		part("hour", "", "The hour, 0 to 23.", "13", "hour({0})"),
		part("minute", "", "The minute.", "45", "minute({0})"),
		part("second", "", "The whole seconds.", "30", "second({0})"),
		part("unix_timestamp", "to_unix_timestamp unix_seconds", "Whole seconds since 1970 began. A datetime counts as UTC.", "1709214330", "epoch_us(date_trunc('second', {0})) // 1000000"),
		part("unix_date", "", "Days since 1970 began.", "19782", "{0}::DATE - DATE '1970-01-01'"),
		{Signature: "make_date(year integer, month integer, day integer) date", Help: "The date with those parts; an error if there is none.",
			Example: "make_date(2024, 2, 29)", Gives: "2024-02-29", build: func(c *call) (Expr, error) {
				parts, _ := c.give(lake.Text.Type(), "{0} || '-' || {1} || '-' || {2}")
				attempt := parseText(`regexp_replace('000' || {0}, '^0*(\d\d\d\d-)', '\1')`, c.resultType(), Cast)
				return c.site().orFail(attempt, c.resultType(), "is not a date", parts), nil
			}},
		{Signature: "timestamp_seconds(seconds integer) instant", Help: "The instant that many seconds after 1970 began.",
			Example: "timestamp_seconds(86400)", Gives: "1970-01-02T00:00:00Z", build: sinceEpoch(time.Second)},
		{Signature: "timestamp_millis(milliseconds integer) instant", Help: "The instant that many milliseconds after 1970 began.",
			Example: "timestamp_millis(1500)", Gives: "1970-01-01T00:00:01.5Z", build: sinceEpoch(time.Millisecond)},
		{Signature: "date_add(value date, days integer) date", Aliases: "adddays", Help: "That many days later. Also written date + days.",
			Example: "date_add('2024-02-28', 2)", Gives: "2024-03-01", sql: "{0} + {1}::INTEGER"},
		{Signature: "date_sub(value date, days integer) date", Help: "That many days earlier.",
			Example: "date_sub('2024-03-01', 1)", Gives: "2024-02-29", sql: "{0} - {1}::INTEGER"},
		{Signature: "add_months(value date, months integer) date", Aliases: "addmonths", Help: "That many months later, stopping at the end of a shorter month.",
			Example: "add_months('2024-01-31', 1)", Gives: "2024-02-29", sql: "{0} + to_months({1}::INTEGER)"},
		{Signature: "timestampadd(unit fixed text, amount integer, value time) time", Help: "That many units later. Also written value + interval 3 hour.",
			Example: "timestampadd('hour', 3, '2024-02-29 22:00:00')", Gives: "2024-03-01 01:00:00", build: func(c *call) (Expr, error) {
				unit, err := c.unit(0)
				return shifted(c.args[2], "+", c.args[1], unit), err
			}},
		{Signature: "datediff(end date, start date) integer", Aliases: "date_diff", Help: "The days from start to end, whatever the times of day.",
			Example: "datediff('2024-03-01', '2024-02-01')", Gives: "29", sql: "{0} - {1}"},
		{Signature: "monthdiff(end date, start date) integer", Help: "The calendar months from start to end, whatever the days.",
			Example: "monthdiff('2024-03-01', '2024-01-31')", Gives: "2", sql: "date_diff('month', {1}, {0})"},
		{Signature: "months_between(end time, start time) float", Help: "The months from start to end. Part of one counts 31 days, unless both are the same day or the last of their month.",
			Example: "months_between('2024-03-16', '2024-01-01')", Gives: "2.48387097",
			sql: "date_diff('month', {1}::DATE, {0}::DATE) + CASE WHEN day({0}) = day({1}) OR {0}::DATE = last_day({0}) AND {1}::DATE = last_day({1}) THEN 0 ELSE " +
				"(((floor(epoch({0}::TIMESTAMP - date_trunc('month', {0}::TIMESTAMP))) - floor(epoch({1}::TIMESTAMP - date_trunc('month', {1}::TIMESTAMP)))) / 2678400)::DECIMAL(18,8)) END"},
		{Signature: "timestampdiff(unit fixed text, start time, end time) integer", Help: "The whole units from start to end.",
			Example: "timestampdiff('year', '1990-06-15', '2024-06-14')", Gives: "33", build: wholeUnits},
		{Signature: "last_day(value date) date", Help: "The last day of the month.",
			Example: "last_day('2024-02-10')", Gives: "2024-02-29", sql: "last_day({0})"},
		{Signature: "date_trunc(unit fixed text, value time) time", Help: "Cut back to the start of its year, quarter, month, week (Monday), day, hour, minute or second. The type stays.",
			Example: "date_trunc('quarter', '2024-05-20')", Gives: "2024-04-01", build: func(c *call) (Expr, error) {
				unit, err := c.unit(0)
				if err != nil {
					return Expr{}, err
				}
				return c.give(c.args[1].Type, "date_trunc('"+unit+"', {1}::TIMESTAMP)")
			}},
		{Signature: "in_period(value time, unit fixed text, first integer, last integer) boolean",
			Help:    "Whether it falls in a span of periods counted from the current one, 0. in_period(Day, 'month', -3, -1) is the three months before this one.",
			Example: "in_period(date_sub(current_date(), 7), 'day', -7, 0)", Gives: "true", build: inPeriod},
		{Signature: "period_offset(value time, unit fixed text) integer", Help: "How many periods it lies after the current one, which is 0.",
			Example: "period_offset(add_months(current_date(), -2), 'month')", Gives: "-2", build: func(c *call) (Expr, error) {
				unit, err := c.unit(1)
				if err != nil {
					return Expr{}, err
				}
				return c.give(c.resultType(), fmt.Sprintf("date_sub('%[1]s', date_trunc('%[1]s', {2}::TIMESTAMP), date_trunc('%[1]s', {0}::TIMESTAMP))", unit), c.clock(lake.Instant))
			}},
		{Signature: "to_utc_timestamp(value datetime, zone text) instant", Help: "The instant at which clocks in a zone showed that time.",
			Example: "to_utc_timestamp('2025-07-01 09:00:00', 'Asia/Tokyo')", Gives: "2025-07-01T00:00:00Z", build: inZone},
		{Signature: "from_utc_timestamp(value instant, zone text) datetime", Help: "The time that clocks in a zone showed at that instant.",
			Example: "from_utc_timestamp('2025-07-01T00:00:00Z', 'America/Lima')", Gives: "2025-06-30 19:00:00", build: inZone},
	}
}

func (b *binder) clock(kind lake.Kind) Expr {
	b.result.Clock = true
	return constant(kind.Type(), lake.TimeCell(b.scope.Now.Truncate(time.Microsecond), kind))
}

// sinceEpoch reads a count of units since 1970. The range catches milliseconds taken for seconds.
func sinceEpoch(unit time.Duration) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		count := func(year int) int64 {
			return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro() / unit.Microseconds()
		}
		c.demand(0, fmt.Sprintf("{0} >= %d AND {0} < %d", count(1), count(10000)), "is outside the years 1 to 9999")
		return c.give(lake.Instant.Type(), fmt.Sprintf("make_timestamp({0} * %d)", unit.Microseconds()))
	}
}

// unitSpellings are Spark's other names for units.
var unitSpellings = map[string]string{"yyyy": "year", "yy": "year", "mon": "month", "mm": "month", "dd": "day"}

func (c *call) unit(arg int) (string, error) {
	written := c.args[arg].Value.Text
	unit := strings.TrimSuffix(strings.ToLower(written), "s")
	if known, ok := unitSpellings[unit]; ok {
		return known, nil
	}
	if !slices.Contains(timeUnits, unit) {
		_, err := c.fail(arg, "%v", lake.Unknown("unit", written, timeUnits))
		return "", err
	}
	return unit, nil
}

func wholeUnits(c *call) (Expr, error) {
	unit, err := c.unit(0)
	if err != nil {
		return Expr{}, err
	}
	if _, _, err := unify(c.node.args[1:], c.args[1:]); err != nil {
		return Expr{}, err
	}
	months := map[string]int{"year": 12, "quarter": 3, "month": 1}[unit]
	if months == 0 {
		return c.give(c.resultType(), "date_sub('"+unit+"', {1}::TIMESTAMP, {2}::TIMESTAMP)")
	}
	// As in Spark, the end's day counts only once its time reaches the start's. DuckDB would also count reaching a month's end.
	const start, end = "{1}::TIMESTAMP", "{2}::TIMESTAMP"
	const reached = "({2}::DATE + CASE WHEN {2}::DATE > {1}::DATE AND " + end + "::TIME < " + start + "::TIME THEN -1 " +
		"WHEN {2}::DATE < {1}::DATE AND " + end + "::TIME > " + start + "::TIME THEN 1 ELSE 0 END)"
	return c.give(c.resultType(), fmt.Sprintf("(32 * date_diff('month', {1}::DATE, %[1]s) + day(%[1]s) - day({1}::DATE)) // %[2]d", reached, 32*months))
}

func inPeriod(c *call) (Expr, error) {
	unit, err := c.unit(1)
	if err != nil {
		return Expr{}, err
	}
	period := func(offset string) string {
		return "date_trunc('" + unit + "', {4}::TIMESTAMP) + INTERVAL 1 " + unit + " * " + offset
	}
	return c.give(c.resultType(), "CASE WHEN {2} + {3} IS NOT NULL THEN {0}::TIMESTAMP >= "+period("{2}")+" AND {0}::TIMESTAMP < "+period("({3} + 1)")+" END", c.clock(lake.Instant))
}

func inZone(c *call) (Expr, error) {
	if zone := c.args[1].Value; zone != nil && !zone.Null {
		if _, err := time.LoadLocation(zone.Text); err != nil || zone.Text == "" || zone.Text == "Local" {
			return c.fail(1, "unknown zone %q; name it like 'Europe/Paris' or 'UTC'", zone.Text)
		}
	}
	if c.args[0].Type.Kind == lake.Instant {
		return c.give(c.resultType(), "timezone({1}, {0})")
	}
	// Of a time that clocks showed twice DuckDB takes the second; the first has the offset of the day before.
	const first = "(timezone({1}, {0} - INTERVAL 24 hour) + INTERVAL 24 hour)"
	return c.give(c.resultType(), "CASE WHEN timezone({1}, "+first+") = {0} THEN "+first+" ELSE timezone({1}, {0}) END")
}
