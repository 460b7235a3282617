package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// patternLetters maps Java's pattern letters, which Spark uses, to strftime's.
var patternLetters = map[string]string{
	"yyyy": "%Y", "y": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m", "dd": "%d", "d": "%-d", "DDD": "%j", "D": "%-j",
	"EEEE": "%A", "EEE": "%a", "EE": "%a", "E": "%a", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M",
	"ss": "%S", "s": "%-S", "SSS": "%g", "SSSSSS": "%f", "a": "%p",
}

// utcSpellings gives what each zone pattern writes, every time being written in UTC.
var utcSpellings = map[string]string{"X": "Z", "XX": "Z", "XXX": "Z", "Z": "+0000", "xx": "+0000", "xxx": "+00:00"}

var patternPart = regexp.MustCompile(`'(?:[^']|'')*'|y+|M+|d+|D+|E+|H+|h+|m+|s+|S+|X+|x+|Y+|(?s:.)`)

// datePattern is the runs of letters and the other text of a pattern.
type datePattern []string

func parseDatePattern(text string) (datePattern, error) {
	p := datePattern(patternPart.FindAllString(text, -1))
	for _, part := range p {
		reserved := part[0] <= unicode.MaxASCII && unicode.IsLetter(rune(part[0])) || part == "'" || part == "[" || part == "]"
		if reserved && patternLetters[part] == "" && utcSpellings[part] == "" {
			return nil, fmt.Errorf("the pattern cannot hold %s; use yyyy, MM, dd, HH, mm and ss, and put other letters in quotes", part)
		}
	}
	switch {
	case len(p) == 0:
		return nil, errors.New("the pattern is empty")
	case p.has("m") && p.has("yd") && !p.has("Hhs"): // this slip and the next give a plausible, wrong value
		return nil, errors.New("mm is minutes; write the month as MM")
	case p.has("D") && p.has("M") && !p.has("d"):
		return nil, errors.New("a capital D is the day of the year; write the day of the month as dd")
	}
	return p, nil
}

// has reports whether the pattern uses any of the letters.
func (p datePattern) has(letters string) bool {
	return slices.ContainsFunc(p, func(part string) bool { return strings.Contains(letters, part[:1]) })
}

func (p datePattern) zoned() bool { return p.has("XxZ") }

// format translates the pattern for strftime; zone gives the translation of a zone's letters.
func (p datePattern) format(zone func(letters string) string) string {
	var format strings.Builder
	for _, part := range p {
		switch {
		case patternLetters[part] != "":
			format.WriteString(patternLetters[part])
		case utcSpellings[part] != "":
			format.WriteString(zone(part))
		case part == "''":
			format.WriteString("'")
		case part[0] == '\'':
			format.WriteString(strings.NewReplacer("''", "'", "%", "%%").Replace(part[1 : len(part)-1]))
		default:
			format.WriteString(strings.ReplaceAll(part, "%", "%%"))
		}
	}
	return format.String()
}

// shape returns a regular expression for the digits that text of this pattern
// has. DuckDB alone would read 25 as the year 25, and guess where 2025131 parts.
func (p datePattern) shape() string {
	numeric := func(i int) bool {
		return i >= 0 && i < len(p) && strings.ContainsAny(p[i][:1], "yMdDHhmsS") && !strings.HasPrefix(p[i], "MMM")
	}
	shape := `\D*`
	for i, part := range p {
		switch {
		case part == "y":
			shape += `\d{4}`
		case numeric(i) && (part[0] == 'y' || numeric(i-1) || numeric(i+1)):
			shape += fmt.Sprintf(`\d{%d}`, len(part))
		case numeric(i):
			shape += `\d+`
		case utcSpellings[part] != "":
			shape += `(Z|[+-][\d:]+)`
		default:
			for _, r := range part {
				if unicode.IsDigit(r) {
					shape += `\D*` + string(r)
				}
			}
			shape += `\D*`
		}
	}
	return shape
}

// reader returns a format for strptime, and a template that reads the text {0}
// as type t or gives null. {1} is to be the format, and {2} the pattern's shape.
func (p datePattern) reader(t lake.Type) (format, template string) {
	format, text := p.format(func(string) string { return "%z" }), "trim({0})"
	if p.zoned() {
		text = "regexp_replace(" + text + `, '(\d ?)Z', '\1+00')`
	}
	if !p.has("y") { // as in Spark; DuckDB would take 1900
		format, text = "%Y "+format, "'1970 ' || "+text
	}
	parsed, fits := "try_strptime("+text+", {1})", "regexp_full_match({0}, {2})"
	if p.has("D") { // DuckDB would run on into the next year
		fits += " AND NOT (contains({0}, '366') AND dayofyear(" + parsed + ") = 1)"
	}
	if slices.Contains(p, "yy") { // as in Spark; DuckDB would take 1969 to 2068
		parsed = fmt.Sprintf("%[1]s + to_years(CASE WHEN year(%[1]s) < 2000 THEN 100 ELSE 0 END)", parsed)
	}
	return format, "CASE WHEN " + fits + " THEN " + sqltext.Cast(parsed, t) + " END"
}
