package values

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// moment is a date, perhaps with a time, whose order of parts may be open.
type moment struct {
	parts  [3]int
	time   time.Duration // since midnight
	offset time.Duration
	traits traits
}

// order is a way to read the three numbers of a date.
type order struct {
	name             string
	year, month, day int    // positions
	excluded         traits // marks a date that cannot be read this way
}

var orders = [...]order{{"dmy", 2, 1, 0, notDMY}, {"mdy", 2, 0, 1, notMDY}, {"ymd", 0, 1, 2, notYMD}}

// parse reads s. A date that starts with its year, or names its month, reads alike in every order.
func (m *moment) parse(s string) bool {
	rest, ok := m.cutDate(s)
	if !ok {
		if rest, ok = m.cutDate(numberMonth(s)); !ok {
			return false
		}
		m.traits |= respelt
	}
	if rest == "" {
		m.traits |= unzoned
		return true
	}
	if rest[0] == ',' {
		rest = rest[1:]
		m.traits |= respelt
	}
	if rest == "" || rest[0] != ' ' && rest[0] != 'T' {
		return false
	}
	rest, ok = m.cutTime(rest[1:])
	return ok && m.readOffset(rest)
}

// cutNumber splits s after a number, and says how many digits that had.
func cutNumber(s string) (n, digits int, rest string) {
	for digits < len(s) && s[digits]-'0' <= 9 {
		n = n*10 + int(s[digits]-'0')
		digits++
	}
	return n, digits, s[digits:]
}

func (m *moment) cutDate(s string) (string, bool) {
	*m = moment{}
	var a, b, c int // the digits of each part
	m.parts[0], a, s = cutNumber(s)
	if a == 0 || s == "" || s[0] != '-' && s[0] != '/' && s[0] != '.' {
		return "", false
	}
	separator := s[0]
	if m.parts[1], b, s = cutNumber(s[1:]); b == 0 || b > 2 || s == "" || s[0] != separator {
		return "", false
	}
	m.parts[2], c, s = cutNumber(s[1:])
	switch {
	case a == 4 && (c == 1 || c == 2):
		if separator != '-' || b+c < 4 {
			m.traits |= respelt
		}
		return s, validDate(m.parts[0], m.parts[1], m.parts[2])
	case a <= 2 && c == 4:
		m.traits |= respelt | notYMD
	case a <= 2 && c == 2:
		m.traits |= respelt | shortYear
		if separator != '/' {
			m.traits |= codeLike // a version or a sort code
		}
	default:
		return "", false
	}
	if separator == '.' {
		m.traits |= dotted
	}
	for _, o := range orders {
		if !validDate(m.date(o)) {
			m.traits |= o.excluded
		}
	}
	return s, m.traits&anyOrder != anyOrder
}

const anyOrder = notDMY | notMDY | notYMD

// date returns the parts as o reads them. Two-digit years run from 1969 to 2068, as in POSIX.
func (m *moment) date(o order) (year, month, day int) {
	if !m.traits.has(anyOrder | shortYear) {
		return m.parts[0], m.parts[1], m.parts[2]
	}
	year = m.parts[o.year]
	if m.traits.has(shortYear) {
		year = 1969 + (year+31)%100
	}
	return year, m.parts[o.month], m.parts[o.day]
}

// wall returns the instant if m has an offset, and otherwise what a clock showed, as a time in UTC.
func (m *moment) wall(o order) time.Time {
	year, month, day := m.date(o)
	return time.Date(year, time.Month(month), day, 0, 0, 0, int(m.time-m.offset), time.UTC)
}

// SerialEpoch is the number that a spreadsheet stores for 1 January 1970.
const SerialEpoch = 25569

// FromSerial returns the time that a spreadsheet stores as a count of days, to the millisecond.
func FromSerial(days float64) time.Time {
	return time.UnixMilli(int64(math.Round((days - SerialEpoch) * 86_400_000))).UTC()
}

func validDate(year, month, day int) bool {
	return year > 0 && month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || day <= time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day())
}

var namedMonth = regexp.MustCompile(`^(?:[A-Z][a-z]{2,8}, )?(?:(\d\d?)[ -]([A-Za-z]{3,9})\.?|([A-Za-z]{3,9})\.? (\d\d?)),?[ -](\d{4}|\d\d)\b(.*)$`)

// numberMonth respells 31 Jan 2024 and January 31, 2024 in numbers, and returns "" for anything else.
func numberMonth(s string) string {
	if len(s) > 60 {
		return ""
	}
	m := namedMonth.FindStringSubmatch(s)
	for month := time.January; m != nil && month <= time.December; month++ {
		if !strings.HasPrefix(strings.ToLower(month.String()), strings.ToLower(m[2]+m[3])) {
			continue
		}
		if len(m[5]) == 4 {
			return fmt.Sprintf("%s-%d-%s%s", m[5], month, m[1]+m[4], m[6])
		} else if m[1] != "" {
			return fmt.Sprintf("%s/%d/%s%s", m[1], month, m[5], m[6])
		}
	}
	return ""
}

func (m *moment) cutTime(s string) (string, bool) {
	var parts [3]int
	count := 0
	for count == 0 || count < 3 && strings.HasPrefix(s, ":") {
		digits := 0
		if parts[count], digits, s = cutNumber(s[min(count, 1):]); digits != 2 {
			if m.traits |= respelt; digits != 1 || count > 0 {
				return "", false
			}
		}
		count++
	}
	if count == 3 && strings.HasPrefix(s, ".") {
		var fraction string
		if fraction, s = cutDigits(s[1:]); fraction == "" || strings.Trim(fraction[min(len(fraction), 6):], "0") != "" {
			return "", false // tarn holds nothing below a microsecond
		}
		for i, unit := 0, 100*time.Millisecond; i < min(len(fraction), 6); i, unit = i+1, unit/10 {
			m.time += time.Duration(fraction[i]-'0') * unit
		}
	}
	if half := strings.TrimLeft(s, " \u202f"); len(half) >= 2 && half[1]|0x20 == 'm' && (half[0]|0x20 == 'a' || half[0]|0x20 == 'p') && parts[0] <= 12 {
		if parts[0] %= 12; half[0]|0x20 == 'p' {
			parts[0] += 12
		}
		s = half[2:]
		m.traits |= respelt
	}
	if m.traits |= clock; count < 3 {
		m.traits |= respelt
	}
	m.time += time.Duration(parts[0]*3600+parts[1]*60+parts[2]) * time.Second
	return s, count > 1 && parts[0] < 24 && parts[1] < 60 && parts[2] < 60
}

func (m *moment) readOffset(s string) bool {
	if s == "" {
		m.traits |= unzoned
		return true
	}
	if m.traits |= zoned; s[0] == ' ' {
		s = s[1:]
		m.traits |= respelt
	}
	if s == "Z" {
		return true
	}
	if s == "UTC" || s == "GMT" {
		m.traits |= respelt
		return true
	} else if offset, ok := strings.CutPrefix(s, "GMT"); ok {
		s, m.traits = offset, m.traits|respelt
	}
	if s == "" || s[0] != '+' && s[0] != '-' {
		return false
	}
	hours, digits, rest := cutNumber(s[1:])
	minutes := 0
	if digits == 4 {
		hours, minutes, digits = hours/100, hours%100, 2
	} else if digits == 2 && strings.HasPrefix(rest, ":") {
		minutes, digits, rest = cutNumber(rest[1:])
	}
	if m.offset = time.Duration(hours*60+minutes) * time.Minute; s[0] == '-' {
		m.offset = -m.offset
	}
	return digits == 2 && rest == "" && hours < 16 && minutes < 60
}
