package duck

import (
	"regexp"
	"strings"
)

const (
	// PastInteger ends the message of an overflow.
	PastInteger = " is too large for an integer; work in decimals, as in cast(value as decimal(38,0))"
	pastDecimal = " is too large for a decimal of this many places; round() the operands first, or work in floats with double()"
)

// rewordings are DuckDB's messages for faults that a formula can meet while
// running, and ours. Guarding each operation instead would slow every row.
var rewordings = []struct {
	theirs *regexp.Regexp
	ours   string
}{
	{regexp.MustCompile(`^Overflow in \w+ of INT64 \((.*)\)`), "$1" + PastInteger},
	{regexp.MustCompile(`^Overflow in division of (\S+) / (\S+)`), "$1 div $2" + PastInteger},
	{regexp.MustCompile(`^Overflow (in negation|on abs)`), "9223372036854775808" + PastInteger},
	{regexp.MustCompile(`^Type INT128 with value (\S+) can't be cast .* INT64`), "$1" + PastInteger},
	{regexp.MustCompile(`^Failed to cast decimal value (\S+) to type INT64`), "$1" + PastInteger},
	{regexp.MustCompile(`^Overflow in (\w+ of (DECIMAL|INT128)|HUGEINT)`), "a result" + pastDecimal},
	{regexp.MustCompile(`^(?:Could not convert string|Casting value|Could not cast value) "?(-?[\d.]*\d)"? to (?:type )?DECIMAL(\(\d+,\d+\))`), "$1 is too large for a decimal$2"},
	{regexp.MustCompile(`^Type INT64 with value (\S+) can't be cast .* INT32`), "$1 is out of range"},
	{regexp.MustCompile(`^Unknown TimeZone '(.*)'`), `unknown zone "$1"; name it like 'Europe/Paris' or 'UTC'`},
}

func reword(message string) string {
	for _, r := range rewordings {
		if match := r.theirs.FindStringSubmatchIndex(message); match != nil {
			return string(r.theirs.ExpandString(nil, r.ours, message, match))
		}
	}
	return strings.TrimSpace(message)
}
