// Package values reads values as people write them. A Profile watches every
// value of a column, Decide gives the columns types that hold them all, and a
// Column then converts each value or says why it cannot.
package values

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Form is what a file's own syntax says about a value.
type Form uint8

// The forms of a value.
const (
	Null    Form = iota
	Bare         // a CSV field without quotes, which may be anything
	Quoted       // a CSV field whose quotes say nothing about its type
	String       // text, or else a date, which JSON has no other way to write
	Literal      // text, unless its column also holds bare values
	Number       // with a decimal point and no grouping
	Boolean
	Array
	Object
)

// Value is one value of a text file or a workbook.
type Value struct {
	Form Form
	// Text is JSON for an array or an object.
	Text string
}

// Blank reports whether v shows nothing.
func (v Value) Blank() bool { return trim(v.Text) == "" }

// Typed reports whether v reads as a number or a date, as a field's name seldom does.
func (v Value) Typed() bool {
	var p Profile
	p.Observe(v)
	return p.seen.has(numbers | moments)
}

// Guard returns text as a spreadsheet will show it instead of running it. Text
// that already looks guarded is guarded again, so that Unguard is exact.
func Guard(text string) string {
	if rest := strings.TrimLeft(text, "'"); rest != "" && strings.IndexByte(FormulaStarts, rest[0]) >= 0 {
		return "'" + text
	}
	return text
}

// FormulaStarts are the characters that make a spreadsheet take a cell for a formula.
const FormulaStarts = "=+-@\t\r"

// Unguard undoes Guard, and reports whether there was a guard.
func Unguard(text string) (string, bool) {
	if text != "" && text[0] == '\'' && Guard(text) != text {
		return text[1:], true
	}
	return text, false
}

// Excerpt quotes a value for a message.
func Excerpt(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		text = string([]rune(text)[:most]) + "…"
	}
	return strconv.Quote(text)
}

// trim is strings.TrimSpace, made cheap for the usual value, which needs none.
func trim(s string) string {
	if s != "" && s[0]-'!' < 94 && s[len(s)-1]-'!' < 94 {
		return s
	}
	return strings.TrimSpace(s)
}

// cutDigits splits s after its leading digits.
func cutDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

// traits are the things that can be noticed about a value.
type traits uint64

const (
	// What the value is.
	texts traits = 1 << iota
	booleans
	numbers
	moments
	arrays
	objects
	nonFinite
	nullWords // NULL or \N
	blanks

	// How it is written.
	unquoted
	asString
	asLiteral
	respelt // more than plain digits, or than an ISO date

	// Numbers.
	codeLike      // 007, +1555, 12E3
	ordinary      // without an accountant's sign, or else plainly an amount
	spaceGrouped  // 555 123 456 may be a phone number
	pointGrouped  // 192.168.100.200 may be an address
	exponent      // 1.5e-7
	shortened     // 1.23457E+15, as a spreadsheet cuts a long id
	notSerial     // unlike a spreadsheet's count of days to a date in living memory
	pastInteger   // too large for 64 bits
	pastFloat     // has digits that a float would lose
	notPoint      // cannot be read with a decimal point
	notComma      // cannot be read with a decimal comma
	pointOrGroups // 1.234
	commaOrGroups // 1,234

	// Dates and times.
	notDMY
	notMDY
	notYMD
	dotted    // 03.04.2025
	shortYear // 3/4/25
	clock
	zoned
	unzoned

	firstCurrency // and one more bit for each further currency
)

func (t traits) has(some traits) bool { return t&some != 0 }
