package lake

import (
	"encoding/hex"
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"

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

// FloatCell returns the shortest text that reads back as the same float of
// that many bits, 32 or 64.
func FloatCell(f float64, bits int) Cell {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return Cell{Text: "Infinity"}
	case math.IsInf(f, -1):
		return Cell{Text: "-Infinity"}
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return Cell{Text: strconv.FormatFloat(f, 'e', -1, bits)}
	default:
		return Cell{Text: strconv.FormatFloat(f, 'f', -1, bits)}
	}
}

// TimeCell returns the cell of a date, a datetime or an instant.
func TimeCell(t time.Time, kind Kind) Cell {
	layout := "2006-01-02 15:04:05.999999999"
	switch kind {
	case Date:
		layout = time.DateOnly
	case Instant:
		layout = time.RFC3339Nano
	}
	return Cell{Text: t.UTC().Format(layout)}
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
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = quoteJSON(fields[i].Name) + ":" + value.JSON(fields[i].Type)
	}
	return Cell{Text: "{" + strings.Join(parts, ",") + "}"}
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
func (c Cell) JSON(t Type) string {
	switch {
	case c.Null:
		return "null"
	case t.Kind == Float && (c.Text == "NaN" || strings.HasSuffix(c.Text, "Infinity")):
		return quoteJSON(c.Text)
	case t.Numeric() || t.Nested() || t.Kind == Boolean:
		return c.Text
	default:
		return quoteJSON(c.Text)
	}
}

func quoteJSON(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes, and a Builder never fails
	return strings.TrimSuffix(b.String(), "\n")
}

// Counted returns "1 row" or "1,234 rows".
func Counted(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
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
