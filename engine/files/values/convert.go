package values

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tarn/lake"
)

// Convert returns v as text that DuckDB casts to the column's type without
// loss. A blank is null unless the column is text.
func (c *Column) Convert(v Value) (lake.Cell, error) {
	if v.Form != Null && c.Type.Kind == lake.Text {
		return lake.Cell{Text: v.Text}, nil
	}
	s := trim(v.Text)
	if s == "" {
		return lake.NullCell, nil
	}
	var text string
	var err error
	switch {
	case v.Form <= Quoted && (isNullWord(s) || slices.Contains([]string{"NA", "N/A", "n/a", "#N/A", "null", "None", "-"}, s)) && !c.Type.Nested():
		err = fmt.Errorf("is not %s; if it stands for a missing value, give --null '%s'", c.Type.WithArticle(), s)
	case c.Type.Numeric():
		text, err = c.convertNumber(s, v.Form)
	case c.Type.Temporal():
		text, err = c.convertMoment(s)
	case c.Type.Nested():
		text, err = c.convertNested(v)
	case c.Type.Kind == lake.Boolean:
		if text = truths[strings.ToLower(s)]; text == "" {
			err = c.misfit()
		}
	default:
		text, err = c.convertBytes(s)
	}
	if err != nil {
		return lake.Cell{}, fmt.Errorf("%s %w", Excerpt(v.Text), err)
	}
	return lake.Cell{Text: text}, nil
}

var truths = map[string]string{
	"true": "true", "t": "true", "yes": "true", "y": "true", "1": "true",
	"false": "false", "f": "false", "no": "false", "n": "false", "0": "false",
}

func (c *Column) misfit() error { return errors.New("is not " + c.Type.WithArticle()) }

func (c *Column) convertBytes(s string) (string, error) {
	digits, ok := strings.CutPrefix(s, "0x")
	if _, err := hex.DecodeString(digits); !ok || err != nil {
		return "", errors.New("is not bytes; write them like 0x00ff")
	}
	var escaped strings.Builder
	for i := 0; i < len(digits); i += 2 {
		escaped.WriteString(`\x` + digits[i:i+2])
	}
	return escaped.String(), nil
}

func (c *Column) convertNumber(s string, form Form) (string, error) {
	var n, other number
	mark := c.mark
	if form == Number || mark == unsettled {
		mark = point
	}
	if !n.parse(s, marks[mark]) {
		if c.Type.Kind == lake.Float && isNonFinite(s) {
			return s, nil
		}
		return "", c.misfit()
	}
	if form != Number && c.mark == unsettled && other.parse(s, ',') && len(other.fraction) != len(n.fraction) {
		return "", fmt.Errorf("may be %s or %s; give --decimal-mark point or --decimal-mark comma", n.text(len(s)), other.text(len(s)))
	}
	places := len(strings.TrimRight(n.fraction, "0"))
	switch t := c.Type; {
	case t.Kind == lake.Float && n.traits.has(pastFloat):
		return "", errors.New("has more digits than a float holds")
	case t.Kind == lake.Float:
	case n.traits.has(shortened) && form != Number:
		return "", fmt.Errorf("may have lost digits in a spreadsheet, so it is not read as %s", t.WithArticle())
	case t.Kind == lake.Integer && places > 0:
		return "", c.misfit()
	case t.Kind == lake.Integer && n.traits.has(pastInteger),
		t.Kind == lake.Decimal && (places > t.Scale || len(n.whole) > t.Precision-t.Scale):
		return "", fmt.Errorf("does not fit %s", t.WithArticle())
	}
	return n.text(places), nil
}

func (c *Column) convertMoment(s string) (string, error) {
	if digits, rest := cutDigits(s); len(digits) == 8 && rest == "" {
		s = s[:4] + "-" + s[4:6] + "-" + s[6:]
	}
	var m moment
	if !m.parse(s) {
		days, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
		if err != nil || len(s) < 5 || !m.parse(FromSerial(days).Round(time.Second).Format(time.DateTime)) || days < 61 {
			return "", c.misfit()
		} else if c.rules.DateOrder != "serial" {
			return "", fmt.Errorf("may be how a spreadsheet stores %s; if so, give --date-order serial", FromSerial(days).Format(time.DateOnly))
		}
	}
	t, err := c.time(&m)
	return lake.TimeCell(t, c.Type.Kind).Text, err
}

// time returns m as the column holds it.
func (c *Column) time(m *moment) (time.Time, error) {
	t, err := c.wall(m)
	switch kind := c.Type.Kind; {
	case err != nil:
		return t, err
	case kind == lake.Date && m.time == 0: // as Data Loader writes a date
		t = t.Add(m.offset)
	case kind != lake.Instant && m.traits.has(zoned):
		return t, fmt.Errorf("has an offset, which %s cannot hold; it is an instant", c.Type.WithArticle())
	case kind == lake.Date && m.time != 0:
		return t, errors.New("has a time of day, which a date cannot hold")
	case kind == lake.Instant && m.traits.has(unzoned):
		t, err = inZone(t, c.rules.Zone)
	}
	return t, err
}

// wall reads m in the column's order of day, month and year.
func (c *Column) wall(m *moment) (time.Time, error) {
	if !m.traits.has(anyOrder | shortYear) {
		return m.wall(c.orders[0]), nil
	}
	var first time.Time
	var read string
	for _, o := range c.orders {
		switch t := m.wall(o); {
		case m.traits.has(o.excluded):
		case read == "":
			first, read = t, o.name
		case !t.Equal(first):
			return t, fmt.Errorf("may be %s or %s; give --date-order %s or --date-order %s",
				first.Format("2 January 2006"), t.Format("2 January 2006"), read, o.name)
		}
	}
	switch {
	case read == "":
		return first, fmt.Errorf("is not a date in the order %s", c.orders[0].name)
	case m.traits.has(shortYear) && c.rules.DateOrder == "":
		return first, fmt.Errorf("has a two-digit year; give --date-order %s to read such years as 1969 to 2068", read)
	}
	return first, nil
}

// inZone returns the instant at which the zone's clocks showed wall.
func inZone(wall time.Time, zone *time.Location) (time.Time, error) {
	if zone == nil {
		return wall, errors.New("gives no offset, so it is not an instant; name its zone, as in --zone UTC")
	}
	var found []time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(near).In(zone).Zone()
		t := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := t.In(zone).Zone(); actual == offset {
			found = append(found, t)
		}
	}
	switch {
	case len(found) == 0:
		return wall, fmt.Errorf("never happened in %s, where the clocks went forward", zone)
	case !found[0].Equal(found[len(found)-1]):
		return wall, fmt.Errorf("happened twice in %s, where the clocks went back; add its offset", zone)
	}
	return found[0], nil
}

// Date reads one date, in any spelling that can mean only one day.
func Date(text string) (string, error) {
	v, p := Value{Form: Bare, Text: text}, &Profile{Want: lake.Date.Type()}
	p.Observe(v)
	cell, err := Decide([]*Profile{p}, Rules{})[0].Convert(v)
	if err != nil || cell.Null {
		return "", fmt.Errorf("%s is not a date, or could be more than one; write it like 2025-03-31", Excerpt(text))
	}
	return cell.Text, nil
}
