package values

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// number is an exact decimal number, and how it was written.
type number struct {
	negative        bool
	whole, fraction string // digits; whole has no leading zeros
	traits          traits
}

// floatDigits is how many digits a float holds, whatever they are.
const floatDigits = 15

var currencies = []string{"$", "€", "£", "¥", "₹"}

// parse reads s, which is not empty, with mark before its fraction.
func (n *number) parse(s string, mark byte) bool {
	*n = number{traits: ordinary}
	if s[0] == '-' {
		n.negative, s = true, s[1:]
	}
	if s != "" && (s[0]-'0' > 9 || s[len(s)-1]-'0' > 9) {
		s = n.cutSigns(s)
	}
	n.whole, s = cutDigits(s)
	if s != "" && s[0] != mark {
		s = n.cutGroups(s, mark)
	}
	if s != "" && s[0] == mark {
		if n.fraction, s = cutDigits(s[1:]); n.fraction == "" {
			return false
		}
		n.traits |= ordinary
	}
	if n.whole == "" && n.fraction == "" {
		return false
	}
	if len(n.whole) > 1 && n.whole[0] == '0' {
		n.traits |= codeLike
	}
	if s != "" && !n.shift(s) {
		return false
	}
	for n.whole != "" && n.whole[0] == '0' {
		n.whole = n.whole[1:]
	}
	if n.negative || len(n.whole) != 5 || n.whole[0] > '6' {
		n.traits |= notSerial
	}
	if len(n.whole)+len(n.fraction) > floatDigits {
		n.measure()
	}
	return true
}

// cutSigns takes off what stands around the digits: a currency, and a sign in any of its spellings.
func (n *number) cutSigns(s string) string {
	n.traits |= respelt
	if strings.HasPrefix(s, "\xef") { // full-width digits, from a Japanese or Chinese keyboard
		s = width.Fold.String(s)
	}
	s = n.cutCurrency(s)
	if n.negative {
		return s
	}
	if rest, ok := strings.CutPrefix(s, "+"); ok {
		n.traits |= codeLike
		return rest
	}
	for _, sign := range [][2]string{{"-", ""}, {"−", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(s, sign[0]); ok && strings.HasSuffix(rest, sign[1]) {
			if n.negative = true; sign[1] != "" {
				n.traits &^= ordinary
			}
			return n.cutCurrency(strings.TrimSuffix(rest, sign[1]))
		}
	}
	return s
}

func (n *number) cutCurrency(s string) string {
	for i, symbol := range currencies {
		rest, ok := strings.CutPrefix(s, symbol)
		if !ok {
			rest, ok = strings.CutSuffix(s, symbol)
		}
		if ok {
			n.traits |= firstCurrency<<i | ordinary
			return strings.TrimSpace(rest)
		}
	}
	return s
}

// cutGroups adds groups of thousands to the whole part. It takes nothing from s unless they are well formed.
func (n *number) cutGroups(s string, mark byte) string {
	r, size := utf8.DecodeRuneInString(s)
	if n.whole == "" || len(n.whole) > 3 || n.whole[0] == '0' || r == rune(mark) || !strings.ContainsRune(",. '’\u00a0\u202f", r) {
		return s
	}
	whole, group, rest := n.whole, "", s
	for strings.HasPrefix(rest, s[:size]) {
		group, rest = cutDigits(rest[size:])
		if len(group) != 3 && (len(group) != 2 || r != ',') { // India writes 1,23,456
			return s
		}
		if whole += group; len(whole) > 60 {
			return s
		}
	}
	if len(group) != 3 {
		return s
	}
	n.whole = whole
	n.traits |= respelt
	switch r {
	case ' ':
		n.traits |= spaceGrouped
	case '.':
		n.traits |= pointGrouped
	}
	return rest
}

// shift applies an exponent such as E+03.
func (n *number) shift(s string) bool {
	if s[0] != 'e' && s[0] != 'E' {
		return false
	}
	by, err := strconv.Atoi(s[1:])
	if err != nil || by < -400 || by > 400 {
		return false
	}
	n.traits |= exponent
	if n.fraction == "" && (s[1] != '+' && s[1] != '-' || len(n.whole) > 1) {
		n.traits |= codeLike
	}
	digits, point := n.whole+n.fraction, len(n.whole)+by
	if point > len(digits) && point > 11 {
		n.traits |= shortened
	}
	digits = strings.Repeat("0", max(-point, 0)) + digits + strings.Repeat("0", max(point-len(digits), 0))
	n.whole, n.fraction = digits[:max(point, 0)], strings.TrimRight(digits[max(point, 0):], "0")
	return true
}

// measure notes which types are too small for a long number.
func (n *number) measure() {
	if len(n.whole) > 18 {
		if _, err := strconv.ParseInt(n.text(0), 10, 64); err != nil {
			n.traits |= pastInteger
		}
	}
	digits := strings.Trim(n.whole+n.fraction, "0")
	if digits == "" {
		return
	}
	f, err := strconv.ParseFloat("0"+n.whole+"."+n.fraction, 64)
	for _, precision := range []int{-1, min(len(digits), 40) - 1} { // as short as it can be, or as printf rounds it
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision, 64), "e")
		if err == nil && strings.Replace(mantissa, ".", "", 1) == digits {
			return
		}
	}
	n.traits |= pastFloat
}

// text returns the number in plain digits, with at most that many places.
func (n *number) text(places int) string {
	s := n.whole
	if s == "" {
		s = "0"
	}
	if places = min(places, len(n.fraction)); places > 0 {
		s += "." + n.fraction[:places]
	}
	if n.negative {
		s = "-" + s
	}
	return s
}

func isNonFinite(s string) bool {
	switch s {
	case "NaN", "nan", "Infinity", "-Infinity", "Inf", "-Inf", "inf", "-inf":
		return true
	}
	return false
}
