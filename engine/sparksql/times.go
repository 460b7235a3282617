package sparksql

import (
	"fmt"
	"regexp"
	"strings"

	"tarn/lake"
)

func timeFunctions() map[string]translation {
	interval := func(unit string) translation {
		return func(_ *selection, args []value) value {
			args[0].unit = unit
			return args[0]
		}
	}
	all := map[string]translation{
		"to_months": interval("MONTH"), "to_years": interval("YEAR"),
		"last_day":     gives(date, "last_day({0})"),
		"date_trunc":   gives(datetime, "CAST(date_trunc({0}, {1}) AS TIMESTAMP_NTZ)"),
		"strftime":     strftime,
		"try_strptime": strptime,
	}
	for _, part := range []string{"year", "quarter", "month", "weekofyear", "day", "dayofyear", "hour", "minute", "second"} {
		all[part] = gives(integer, part+"({0})")
	}
	return all
}

func (s *selection) dateArithmetic(operator string, a, b value) value {
	switch {
	case operator != "+" && operator != "-":
	case b.unit != "":
		if a.t.Kind == lake.Date {
			a = s.cast(a, datetime, "CAST")
		}
		return s.fill(a.t, "timestampadd("+b.unit+", "+strings.Replace(operator+" ", "+ ", "", 1)+"{1}, {0})", a, b)
	case a.t.Kind == lake.Date && b.t.Kind == lake.Integer:
		return s.fill(date, map[string]string{"+": "date_add", "-": "date_sub"}[operator]+"({0}, int({1}))", a, b)
	case a.t.Kind == lake.Date && b.t.Kind == lake.Date && operator == "-":
		return s.fill(integer, "datediff({0}, {1})", a, b)
	}
	return s.refuse("%s %s %s", a.t, operator, b.t)
}

// directive is one of strftime's: its Java letters, and a pattern for the text that DuckDB reads for it.
type directive struct{ letters, pattern string }

const (
	monthNames = "january|february|march|april|may|june|july|august|september|october|november|december"
	dayNames   = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
	monthStems = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
	twoDigits  = `\d{1,2}+`
)

var directives = map[string]directive{
	"%Y": {"yyyy", `\d{1,4}+`}, "%y": {"yy", twoDigits}, "%B": {"MMMM", "(?i:" + monthNames + ")"}, "%b": {"MMM", "(?i:" + monthStems + ")"},
	"%m": {"MM", twoDigits}, "%-m": {"M", twoDigits}, "%d": {"dd", twoDigits}, "%-d": {"d", twoDigits}, "%j": {"DDD", `\d{1,3}+`}, "%-j": {"D", `\d{1,3}+`},
	"%A": {"EEEE", "(?i:" + dayNames + ")"}, "%a": {"EEE", "(?i:mon|tue|wed|thu|fri|sat|sun)"},
	"%H": {"HH", twoDigits}, "%-H": {"H", twoDigits}, "%I": {"hh", twoDigits}, "%-I": {"h", twoDigits}, "%M": {"mm", twoDigits}, "%-M": {"m", twoDigits},
	"%S": {"ss", twoDigits}, "%-S": {"s", twoDigits}, "%g": {"SSS", `\d{1,3}+`}, "%f": {"SSSSSS", `\d{1,6}+`}, "%p": {"a", "(?i:am|pm)"},
	"%z": {"", `[+-]\d\d(?::\d\d(?::\d\d)?+|\d\d)?+`},
}

var formatPart = regexp.MustCompile(`%-?[a-zA-Z]|(?:[^%]|%%)+`)

func strftime(s *selection, args []value) value {
	pattern := formatPart.ReplaceAllStringFunc(args[1].text, func(part string) string {
		if letters := directives[part].letters; letters != "" {
			return letters
		}
		part = strings.NewReplacer("%%", "%", "'", "''").Replace(part)
		if strings.Trim(part, " -/:.,'") == "" {
			return part
		}
		return "'" + part + "'"
	})
	return s.fill(text, "date_format({0}, {1})", args[0], literal(pattern))
}

// strptime reads a time by a regular expression, since Spark's patterns are stricter about digits and spaces than DuckDB's.
func strptime(s *selection, args []value) value {
	pattern, groups, count := `\A\s*+`, map[byte]int{}, 0
	for _, part := range formatPart.FindAllString(strings.TrimSpace(args[1].text), -1) {
		if d, ok := directives[part]; ok {
			count++
			pattern, groups[part[len(part)-1]] = pattern+"("+d.pattern+")", count
			continue
		}
		for _, r := range strings.ReplaceAll(part, "%%", "%") {
			if !strings.ContainsRune(" \t\r\n\v\f", r) {
				pattern += escaped(r)
			} else if !strings.HasSuffix(pattern, `\s++`) {
				pattern += `\s++`
			}
		}
	}
	pattern += `\s*\z`
	if groups['j'] > 0 && groups['m']+groups['d']+groups['b']+groups['B'] > 0 || len(groups) < count {
		return s.refuse("reading a time by a pattern that gives a part of it twice")
	}
	found := func(letter byte) string { return fmt.Sprintf("regexp_extract({0}, {1}, %d)", groups[letter]) }
	number := func(otherwise string, letters ...byte) string {
		for _, letter := range letters {
			if groups[letter] > 0 {
				return "int(" + found(letter) + ")"
			}
		}
		return otherwise
	}
	year, month, hour, fits := number("1900", 'Y'), number("1", 'm'), number("0", 'H', 'I'), number("0", 'S')+" < 60"
	if groups['y'] > 0 {
		year = "(" + number("", 'y') + " + 31) % 100 + 1969"
	}
	if name := byte('b'); groups['b']+groups['B'] > 0 {
		if groups[name] == 0 {
			name = 'B'
		}
		month = "instr('|" + monthStems + "', concat('|', lower(left(" + found(name) + ", 3)))) div 4 + 1"
	}
	if groups['I'] > 0 {
		fits += " AND " + hour + " > 0"
	}
	if groups['p'] > 0 {
		fits, hour = fits+" AND "+hour+" <= 12", hour+" % 12 + if(lower("+found('p')+") = 'pm', 12, 0)"
	}
	second := number("0", 'S')
	for _, letter := range []byte("gf") {
		if groups[letter] > 0 {
			second += " + CAST(concat('0.', " + found(letter) + ") AS DECIMAL(7,6))"
		}
	}
	moment, t := fmt.Sprintf("try_make_timestamp_ntz(%s, int(%s), %s, %s, %s, %s)", year, month, number("1", 'd'), hour, number("0", 'M'), second), datetime
	if day := number("", 'j'); day != "" {
		moment, fits = "timestampadd(DAY, "+day+" - 1, "+moment+")", fits+" AND "+day+" BETWEEN 1 AND 366"
	}
	return s.let(args[0], func(written value) value {
		inputs := []value{written, literal(pattern)}
		if groups['z'] > 0 {
			moment, t = "CAST(timestampadd(SECOND, - {2}, "+moment+") AS TIMESTAMP_LTZ)", instant
			inputs = append(inputs, s.offset(s.fill(text, found('z'), inputs...)))
		}
		return s.fill(t, "CASE WHEN {0} RLIKE {1} THEN CASE WHEN "+fits+" THEN "+moment+" END END", inputs...)
	})
}
