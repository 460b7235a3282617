package lake

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

var plainNumber = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)$`)

// ParseCell reads one value as a user types it, refusing any loss. Dates and
// times are ISO 8601; an instant with no offset is in UTC.
func ParseCell(t Type, text string) (Cell, error) {
	s := strings.TrimSpace(text)
	example := ""
	switch t.Kind {
	case Text:
		return Cell{Text: text}, nil
	case Integer:
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			return IntegerCell(n), nil
		}
		example = "42"
	case Decimal:
		if plainNumber.MatchString(s) {
			return parseDecimal(t, s)
		}
		example = "1234.5"
	case Float:
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return FloatCell(f, 64), nil
		}
		example = "1234.5"
	case Boolean:
		if b, err := strconv.ParseBool(strings.ToLower(s)); err == nil {
			return BooleanCell(b), nil
		}
		example = "true or false"
	case Date, Datetime, Instant:
		if moment, ok := parseTime(t.Kind, s); ok {
			return TimeCell(moment, t.Kind), nil
		}
		example = TimeCell(time.Date(2025, 3, 31, 14, 30, 0, 0, time.UTC), t.Kind).Text
	default:
		return Cell{}, fmt.Errorf("a %s cannot be typed in as one value", t)
	}
	return Cell{}, fmt.Errorf("%q is not %s; write it like %s", text, t.WithArticle(), example)
}

// WithArticle returns the type's name for use in a sentence: "an integer".
func (t Type) WithArticle() string {
	switch t.Kind {
	case Null, Text, Bytes:
		return t.String()
	case Integer, Instant:
		return "an " + t.String()
	default:
		return "a " + t.String()
	}
}

func parseDecimal(t Type, s string) (Cell, error) {
	d, err := decimal.NewFromString(s)
	if err != nil {
		return Cell{}, err
	}
	unscaled := d.Shift(int32(t.Scale))
	if !unscaled.IsInteger() || unscaled.Abs().GreaterThanOrEqual(decimal.New(1, int32(t.Precision))) {
		return Cell{}, fmt.Errorf("%s does not fit %s", s, t)
	}
	return DecimalCell(unscaled.BigInt(), t.Scale), nil
}

func parseTime(kind Kind, s string) (time.Time, bool) {
	layouts := []string{time.DateOnly}
	if kind != Date {
		layouts = append(layouts, time.DateTime, "2006-01-02 15:04")
	}
	if kind == Instant {
		layouts = append(layouts, time.DateTime+"Z07:00", time.DateTime+"Z0700", time.DateTime+"Z07", "2006-01-02 15:04Z07:00")
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, strings.Replace(s, "T", " ", 1)); err == nil {
			return t, t.Nanosecond()%1000 == 0
		}
	}
	return time.Time{}, false
}

// SplitList reads the items of a list as a user types it: a JSON array, or
// items between commas with CSV quoting.
func SplitList(text string) ([]string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil, nil
	}
	var raw []json.RawMessage
	if strings.HasPrefix(text, "[") && json.Unmarshal([]byte(text), &raw) == nil {
		items := make([]string, len(raw))
		for i, item := range raw {
			items[i] = string(item)
			_ = json.Unmarshal(item, &items[i]) // only strings need decoding
		}
		return items, nil
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace, reader.LazyQuotes = true, true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) != 1 {
		return nil, fmt.Errorf(`%q is not a list; write it like a,b,"c,d"`, text)
	}
	return lines[0], nil
}

// ParseFlag reads a yes or no in a table that a person filled in. A blank is no.
func ParseFlag(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "1", "x":
		return true, nil
	case "", "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}
