package duck

import (
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/duckdb/duckdb-go/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// keepBytes is tarn_keep_bytes(text, mask), which deletes a class of characters
// several times faster than a regular expression. Place i of mask is '1' to
// keep the ASCII character i, and place 128 stands for all other characters.
func keepBytes(out []byte, args []string) ([]byte, bool) {
	text, mask := args[0], args[1]
	if len(mask) <= 128 {
		return out, false
	}
	end := len(out)
	out = append(out, text...)
	for i := range len(text) { // with no branch to mispredict: '1' is odd and '0' even
		out[end] = text[i]
		end += int(mask[min(text[i], 128)] & 1)
	}
	return out[:end], true
}

// losesBytes is tarn_loses_bytes(text, mask): whether tarn_keep_bytes would delete anything. The mask is the same in every row.
var losesBytes = function{
	name: "tarn_loses_bytes", arguments: []duckdb.Type{duckdb.TYPE_VARCHAR, duckdb.TYPE_VARCHAR}, result: duckdb.TYPE_BOOLEAN,
	apply: func(args []vector, result vector) error {
		var mask [129]byte
		if args[1].validity().has(0) {
			copy(mask[:], values[text](args[1])[0].String())
		}
		texts, valid, out, given := values[text](args[0]), args[0].validity(), values[bool](result), result.validity()
		for row := range out {
			if !valid.has(row) {
				given.clear(row)
				continue
			}
			text, i := texts[row].String(), 0
			for i < len(text) && mask[min(text[i], 128)] == '1' {
				i++
			}
			out[row] = i < len(text)
		}
		return nil
	},
}

// editDistance is tarn_levenshtein(a, b). DuckDB's own counts bytes, not characters.
func editDistance(out []byte, args []string) ([]byte, bool) {
	return strconv.AppendInt(out, int64(levenshtein.ComputeDistance(args[0], args[1])), 10), true
}

// upper is tarn_upper(text). DuckDB maps case one character to one, so Straße would not equal STRASSE.
func upper(out []byte, args []string) ([]byte, bool) {
	return recase(out, args[0], 'a', cases.Upper), true
}

// lower is tarn_lower(text).
func lower(out []byte, args []string) ([]byte, bool) {
	return recase(out, args[0], 'A', cases.Lower), true
}

// recase flips the 26 letters that start at first, and hands any text beyond ASCII to caser.
func recase(out []byte, text string, first byte, caser func(language.Tag, ...cases.Option) cases.Caser) []byte {
	start := len(out)
	out = append(out, text...)
	for i, c := range out[start:] {
		if c >= utf8.RuneSelf {
			return append(out[:start], caser(language.Und).String(text)...)
		}
		if c-first < 26 {
			out[start+i] ^= 'a' - 'A'
		}
	}
	return out
}

// initcap is tarn_initcap(text).
func initcap(out []byte, args []string) ([]byte, bool) {
	for word := range strings.SplitAfterSeq(args[0], " ") {
		_, size := utf8.DecodeRuneInString(word)
		out = recase(out, word[:size], 'a', cases.Title)
		// The whole word is lowered, since a sigma's form depends on what comes before it.
		start := len(out)
		first := len(recase(out, word[:size], 'A', cases.Lower)) - start
		out = slices.Delete(recase(out, word, 'A', cases.Lower), start, start+first)
	}
	return out, true
}

// accents are the combining marks of the Latin, Greek and Cyrillic scripts.
var accents = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x36f, Stride: 1}}}

// stripAccents is tarn_strip_accents(text). DuckDB's own also takes the vowels out of Hindi.
func stripAccents(out []byte, args []string) ([]byte, bool) {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(accents, r) {
			return -1
		}
		return r
	}, norm.NFD.String(args[0]))
	return append(out, norm.NFC.String(bare)...), true
}

// substringIndex is tarn_substring_index(text, separator, count). As in Spark, occurrences may overlap.
func substringIndex(out []byte, args []string) ([]byte, bool) {
	text, separator := args[0], args[1]
	count, err := strconv.ParseInt(args[2], 10, 64)
	if separator == "" || count == 0 {
		return out, err == nil
	}
	for from := 0; count > 0; count-- {
		at := strings.Index(text[from:], separator)
		if at < 0 {
			break
		}
		if from += at + 1; count == 1 {
			text = text[:from-1]
		}
	}
	for to := len(text); count < 0; count++ {
		at := strings.LastIndex(text[:to], separator)
		if at < 0 {
			break
		}
		if to = at + len(separator) - 1; count == -1 {
			text = text[to+1:]
		}
	}
	return append(out, text...), true
}

// checkedPattern is tarn_pattern(pattern, groups): the pattern, if it is sound
// and has that many groups. DuckDB would pass over a bad one without a word.
func checkedPattern(out []byte, args []string) ([]byte, bool) {
	parsed, err := syntax.Parse(args[0], syntax.Perl)
	groups, _ := strconv.Atoi(args[1])
	return append(out, args[0]...), err == nil && parsed.MaxCap() >= groups
}

var patterns = remembering(regexp.Compile)

// split is tarn_split(text, pattern): the parts between matches, as a JSON array.
func split(out []byte, args []string) ([]byte, bool) {
	pattern, err := patterns(args[1])
	if err != nil {
		return out, false
	}
	encoded, err := json.Marshal(pattern.Split(args[0], -1))
	return append(out, encoded...), err == nil
}
