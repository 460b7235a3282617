package formula

import (
	"fmt"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// The spellings that text may have. DuckDB alone would also take 1_000, 0x10, 24-01-02 and epoch.
const (
	exponentText = `[+-]?(\d+\.?\d*|\.\d+)[eE][+-]?\d{1,3}`
	dateText     = `([1-9]\d\d\d|0[1-9]\d\d|00[1-9]\d|000[1-9])-\d\d?-\d\d?`
	timeText     = `[T ]([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6}0*)?)?`
	zoneText     = `(Z|[+-][01]\d(:?[0-5]\d)?)`
)

// parseText returns a template that reads the text value as type to, or gives null.
func parseText(value string, to lake.Type, how Conversion) string {
	try := func(text string) string { return "TRY_CAST(" + text + " AS " + sqltext.Type(to) + ")" }
	matches := func(pattern string) string { return "regexp_full_match(" + value + ", '" + pattern + "')" }
	pick := func(assign, cast string) string {
		if how == Assign {
			return assign
		}
		return cast
	}
	when := func(condition, text string) string { return " WHEN " + condition + " THEN " + try(text) }
	// DuckDB reads a zone only after seconds.
	withSeconds := "regexp_replace(" + value + `, '([T ]\d\d?:\d\d)([Z+-])', '\1:00\2')`
	spelling := pick(`-?(0|[1-9]\d*)(\.\d*)?`, `[+-]?(\d+\.?\d*|\.\d+)`) + "|" + exponentText
	var branches string
	switch to.Kind {
	case lake.Integer, lake.Decimal:
		// The second branch is exact but slow; the first takes what is usual.
		branches = when(matches(fmt.Sprintf(`-?(0|[1-9]\d*)(\.\d{0,%d})?`, to.Scale)), value) +
			when(matches(spelling), fmt.Sprintf("tarn_decimal('exact', %s, '0', '%d')", value, to.Scale))
	case lake.Float:
		// A fraction becomes the nearest float. Overflow, underflow and, unasked, a changed whole number are losses.
		kept := "isfinite(" + try(value) + ") AND (" + try(value) + " <> 0 OR " + matches(`[^1-9]*([eE].*)?`) + ")" +
			pick(" AND (NOT "+matches(`-?\d+\.?0*`)+" OR printf('%.0f', "+try(value)+") = string_split("+value+", '.')[1])", "")
		branches = when(matches(`-?(0|[1-9]\d{0,14})(\.\d{1,30})?|NaN|-?Infinity`), value) +
			when(matches(spelling)+" AND "+kept, value)
	case lake.Boolean:
		branches = when("lower("+value+") IN ('true', 't', 'yes', 'y', '1')", "true") + when("lower("+value+") IN ('false', 'f', 'no', 'n', '0')", "false")
	case lake.Date:
		branches = when(matches(dateText), value) +
			when(matches(dateText+pick(`[T ]00:00(:00(\.0+)?)?`, timeText+zoneText+"?")), "regexp_extract("+value+", '^[^T ]+')")
	case lake.Datetime:
		branches = when(matches(dateText+"("+timeText+")?"), value)
	case lake.Instant:
		branches = when(matches(dateText+pick(timeText+zoneText, "("+timeText+zoneText+"?)?")), withSeconds)
	case lake.Bytes:
		return "encode({0})"
	default:
		return ""
	}
	return "CASE" + branches + " END"
}
