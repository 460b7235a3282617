package formula

import (
	"fmt"
	"time"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func dateTextFunctions() []Function {
	return []Function{
		{Signature: "to_date(value any, pattern fixed text?) date", Aliases: "datevalue date", Help: "The date of a time, or text read as a date: ISO, or by a pattern. Other text is an error.",
			Example: "to_date('31/03/2025', 'dd/MM/yyyy')", Gives: "2025-03-31", build: readTime(lake.Date, Cast)},
		{Signature: "try_to_date(value any, pattern fixed text?) date", Help: "to_date, giving null for other text.",
			Example: "try_to_date('31/02/2025', 'dd/MM/yyyy')", Gives: "null", build: readTime(lake.Date, TryCast)},
		{Signature: "to_timestamp(value any, pattern fixed text?) time", Aliases: "datetimevalue", Help: "Text read as a datetime, or as an instant if the pattern has a zone. Other text is an error.",
			Example: "to_timestamp('3/31/2025 2:05 PM', 'M/d/yyyy h:mm a')", Gives: "2025-03-31 14:05:00", build: readTime(lake.Datetime, Cast)},
		{Signature: "try_to_timestamp(value any, pattern fixed text?) time", Help: "to_timestamp, giving null for other text.",
			Example: "try_to_timestamp('soon')", Gives: "null", build: readTime(lake.Datetime, TryCast)},
		{Signature: "date_format(value time, pattern fixed text) text", Help: "As text, by a pattern.",
			Example: "date_format('2025-03-31', 'EEE d MMMM yyyy')", Gives: "Mon 31 March 2025", build: func(c *call) (Expr, error) { return c.writeTime(c.args[0]) }},
		{Signature: "from_unixtime(seconds integer, pattern fixed text = 'yyyy-MM-dd HH:mm:ss') text", Help: "Seconds since 1970 began, as text in UTC.",
			Example: "from_unixtime(86400)", Gives: "1970-01-02 00:00:00", build: fromUnixTime},
	}
}

// writeTime spells a moment by the pattern in the second argument.
func (c *call) writeTime(moment Expr) (Expr, error) {
	pattern, err := parseDatePattern(c.args[1].Value.Text)
	if err != nil {
		return c.fail(1, "%v", err)
	}
	format := pattern.format(func(letters string) string { return utcSpellings[letters] })
	return c.give(lake.Text.Type(), "strftime({2}::TIMESTAMP, {3})", moment, raw(sqltext.String(format)))
}

func fromUnixTime(c *call) (Expr, error) {
	moment, _ := sinceEpoch(time.Second)(c) // its only errors are raised while running
	return c.writeTime(moment)
}

func readTime(kind lake.Kind, how Conversion) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		value, t := c.args[0], kind.Type()
		if value.Type.Kind == lake.Instant && kind == lake.Datetime {
			return value, nil
		}
		if len(c.args) == 1 || value.Type.Kind != lake.Text && value.Type.Kind != lake.Integer {
			return c.site().Convert(value, t, how)
		}
		pattern, err := parseDatePattern(c.args[1].Value.Text)
		if err != nil {
			return c.fail(1, "%v", err)
		}
		if pattern.has("h") && !pattern.has("a") {
			return c.fail(1, "hh runs from 1 to 12, so it needs an a for AM or PM; write HH for 0 to 23")
		}
		if pattern.zoned() && kind == lake.Datetime {
			t = lake.Instant.Type()
		}
		format, attempt := pattern.reader(t)
		args := []Expr{AsText(value), raw(sqltext.String(format)), raw(sqltext.String(pattern.shape()))}
		if how == TryCast {
			return Expr{SQL: fill(attempt, args...), Type: t}, nil
		}
		return c.site().orFail(attempt, t, fmt.Sprintf("does not fit the pattern %s; try_%s() gives null for such values", c.args[1].Value.Text, c.fn.Name), args...), nil
	}
}
