package lake

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/shopspring/decimal"
)

// Cell is one value in its canonical text. Every reader produces cells through
// the constructors below, so a value looks the same whoever read it. Nested
// values are JSON.
type Cell struct {
	Text string
	Null bool
}

// Rows is a run of rows and the fields that they have.
type Rows struct {
	Fields Fields
	Cells  [][]Cell // by row, then by field
}

// NullCell is the cell of a missing value.
var NullCell = Cell{Null: true}

// IntegerCell returns the cell of an integer.
func IntegerCell(n int64) Cell { return Cell{Text: strconv.FormatInt(n, 10)} }

// BooleanCell returns the cell true or false.
func BooleanCell(b bool) Cell { return Cell{Text: strconv.FormatBool(b)} }

// BytesCell returns the cell of binary data, in hexadecimal.
func BytesCell(b []byte) Cell { return Cell{Text: "0x" + hex.EncodeToString(b)} }

// DecimalCell returns the cell of unscaled / 10^scale, with all its places.
func DecimalCell(unscaled *big.Int, scale int) Cell {
	return Cell{Text: decimal.NewFromBigInt(unscaled, int32(-scale)).StringFixed(int32(scale))}
}

// AppendDecimal appends the text of a DecimalCell, or with no places that of an IntegerCell.
func AppendDecimal(out []byte, unscaled int64, scale int) []byte {
	start := len(out)
	if out = strconv.AppendInt(out, unscaled, 10); scale == 0 {
		return out
	} else if unscaled < 0 {
		start++
	}
	for len(out)-start <= scale {
		out = slices.Insert(out, start, '0')
	}
	point := len(out) - scale
	out = append(out, 0)
	copy(out[point+1:], out[point:])
	out[point] = '.'
	return out
}

// FloatCell returns the shortest text that reads back as the same float of
// that many bits, 32 or 64.
func FloatCell(f float64, bits int) Cell {
	return Cell{Text: string(AppendFloat(make([]byte, 0, 32), f, bits))}
}

// AppendFloat appends the text of a FloatCell.
func AppendFloat(out []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(out, "Infinity"...)
	case math.IsInf(f, -1):
		return append(out, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(out, f, 'e', -1, bits)
	default:
		return strconv.AppendFloat(out, f, 'f', -1, bits)
	}
}

// TimeCell returns the cell of a date, a datetime or an instant.
func TimeCell(t time.Time, kind Kind) Cell {
	return Cell{Text: string(AppendTime(make([]byte, 0, 40), t, kind))}
}

// AppendTime appends the text of a TimeCell. All are cut from RFC 3339, the one layout that package time writes quickly.
func AppendTime(out []byte, t time.Time, kind Kind) []byte {
	start := len(out)
	if out = t.UTC().AppendFormat(out, time.RFC3339Nano); kind == Instant {
		return out
	}
	clock := start + bytes.IndexByte(out[start:], 'T')
	if kind == Date {
		return out[:clock]
	}
	out[clock] = ' '
	return out[:len(out)-len("Z")]
}

// ListCell returns the cell of a list whose elements are of type elem.
func ListCell(elem Type, items []Cell) Cell {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = item.JSON(elem)
	}
	return Cell{Text: "[" + strings.Join(parts, ",") + "]"}
}

// StructCell returns the cell of a struct, or of a whole row, as a JSON object.
func StructCell(fields []Field, values []Cell) Cell {
	return Cell{Text: string(StructAppender(fields)(nil, values))}
}

// StructAppender returns a function that appends the text of a StructCell.
func StructAppender(fields []Field) func(out []byte, values []Cell) []byte {
	labels := make([][]byte, len(fields))
	for i, f := range fields {
		labels[i] = append(appendQuoted([]byte(","[:min(i, 1)]), f.Name), ':')
	}
	return func(out []byte, values []Cell) []byte {
		out = append(out, '{')
		for i, value := range values {
			out = value.AppendJSON(append(out, labels[i]...), &fields[i].Type)
		}
		return append(out, '}')
	}
}

// MapCell returns the cell of a map whose values are of type elem.
func MapCell(elem Type, keys, values []Cell) Cell {
	fields := make([]Field, len(keys))
	for i, key := range keys {
		fields[i] = Field{Name: key.Text, Type: elem}
	}
	return StructCell(fields, values)
}

// JSON returns the cell, of type t, as a JSON value. Numbers keep every digit.
func (c Cell) JSON(t Type) string { return string(c.AppendJSON(make([]byte, 0, 64), &t)) }

// AppendJSON appends what JSON returns.
func (c Cell) AppendJSON(out []byte, t *Type) []byte {
	switch {
	case c.Null:
		return append(out, "null"...)
	case t.Kind == Float && (c.Text == "NaN" || strings.HasSuffix(c.Text, "Infinity")):
	case t.Numeric() || t.Nested() || t.Kind == Boolean:
		return append(out, c.Text...)
	}
	return appendQuoted(out, c.Text)
}

func appendQuoted(out []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf {
			return append(out, quoteJSON(s)...)
		}
	}
	return append(append(append(out, '"'), s...), '"')
}

func quoteJSON(s string) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes, and a Buffer never fails
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}

// Counted returns "1 row" or "1,234 rows".
func Counted[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Printable returns text that is safe to send to a terminal: control and
// direction-changing characters are shown as symbols instead of being obeyed.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '↵'
		case r < ' ':
			return '␀' + r
		case r == 0x7f:
			return '␡'
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
