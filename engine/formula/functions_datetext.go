package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
			Example: "date_format('2025-03-31', 'EEE d MMMM yyyy')", Gives: "Mon 31 March 2025", build: writeTime("{0}::TIMESTAMP")},
		{Signature: "from_unixtime(seconds integer, pattern fixed text = 'yyyy-MM-dd HH:mm:ss') text", Help: "Seconds since 1970 began, as text in UTC.",
			Example: "from_unixtime(86400)", Gives: "1970-01-02 00:00:00", build: writeTime("make_timestamp({0} * 1000000)")},
	}
}

// patternLetters maps Java's pattern letters, which Spark uses, to strftime's.
var patternLetters = map[string]string{
	"yyyy": "%Y", "y": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "dd": "%d", "d": "%-d", "DDD": "%j", "D": "%-j",
	"EEEE": "%A", "EEE": "%a", "EE": "%a", "E": "%a", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M",
	"ss": "%S", "s": "%-S", "SSS": "%g", "SSSSSS": "%f", "a": "%p",
}

// utcSpellings gives what each zone pattern writes, every time being written in UTC.
var utcSpellings = map[string]string{"X": "Z", "XX": "Z", "XXX": "Z", "Z": "+0000", "xx": "+0000", "xxx": "+00:00"}

var patternPart = regexp.MustCompile(`'[^']*'|y+|M+|d+|D+|E+|H+|h+|m+|s+|S+|X+|x+|Y+|(?s:.)`)

// strftime translates a pattern; zone gives the translation of a zone's letters.
func strftime(pattern string, zone func(letters string) string) (string, error) {
	var format strings.Builder
	for _, part := range patternPart.FindAllString(pattern, -1) {
		letter := part[0] | 0x20
		switch {
		case patternLetters[part] != "":
			format.WriteString(patternLetters[part])
		case utcSpellings[part] != "":
			format.WriteString(zone(part))
		case letter >= 'a' && letter <= 'z' || part == "'":
			return "", fmt.Errorf("the pattern cannot hold %s; use yyyy, MM, dd, HH, mm and ss, and put other letters in quotes", part)
		case part == "''":
			format.WriteString("'")
		default:
			format.WriteString(strings.ReplaceAll(strings.Trim(part, "'"), "%", "%%"))
		}
	}
	// These slips give a plausible, wrong value.
	has := func(letters ...string) bool {
		return slices.ContainsFunc(letters, func(l string) bool { return strings.Contains(format.String(), patternLetters[l]) })
	}
	if has("mm", "m") && has("yyyy", "yy") && !has("HH", "H", "hh", "h", "ss") {
		return "", errors.New("mm is minutes; write the month as MM")
	}
	if has("DDD", "D") && has("MM", "M", "MMM", "MMMM") {
		return "", errors.New("D is the day of the year; write the day of the month as dd")
	}
	return format.String(), nil
}

func writeTime(moment string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		format, err := strftime(c.args[1].Value.Text, func(letters string) string { return utcSpellings[letters] })
		if err != nil {
			return c.fail(1, "%v", err)
		}
		return c.give(lake.Text.Type(), "strftime("+moment+", {2})", raw(sqltext.String(format)))
	}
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
		pattern := c.args[1].Value.Text
		format, err := strftime(pattern, func(string) string {
			if kind == lake.Datetime {
				t = lake.Instant.Type()
			}
			return "%z"
		})
		if err != nil {
			return c.fail(1, "%v", err)
		}
		// DuckDB would read "epoch" as a time, and 25 as a four-digit year.
		const parsed = "try_strptime(trim({0}), {1})"
		attempt := "CASE WHEN regexp_matches({0}, '\\d') AND year(" + parsed + ") > 99 THEN " + sqltext.Cast(parsed, t) + " END"
		args := []Expr{AsText(value), raw(sqltext.String(format))}
		if how == TryCast {
			return Expr{SQL: fill(attempt, args...), Type: t}, nil
		}
		return c.site().orFail(attempt, t, fmt.Sprintf("does not fit the pattern %s; try_%s() gives null for such values", pattern, c.fn.Name), args...), nil
	}
}
