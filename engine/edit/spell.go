package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

// spot is a small document with a place for a scalar, in which a spelling can be tried.
type spot string

const (
	inBlock         spot = "k: %s\n"
	inBrackets      spot = "{k: %s}\n"
	asKey           spot = "%s: v\n"
	asKeyInBrackets spot = "{%s: v}\n"
)

// reads reports whether YAML reads a spelling as the text. Only a bare null is left to mean null.
func (s spot) reads(spelling, text string) bool {
	var file yaml.Node
	if yaml.Unmarshal(fmt.Appendf(nil, string(s), spelling), &file) != nil || len(file.Content) == 0 {
		return false
	}
	top := file.Content[0]
	if top.Kind != yaml.MappingNode || len(top.Content) != 2 {
		return false
	}
	n := top.Content[1]
	if s == asKey || s == asKeyInBrackets {
		n = top.Content[0]
	}
	return n.Kind == yaml.ScalarNode && n.Value == text && (n.ShortTag() != "!!null" || text == "null") && n.ShortTag() != "!!merge"
}

// takesFormula reports whether a spelling avoids the traps that a transform's reader refuses.
func (s spot) takesFormula(spelling string) bool {
	var into struct {
		K catalog.Formula `yaml:"k"`
	}
	return len(catalog.Decode("", fmt.Appendf(nil, string(s), spelling), &into)) == 0
}

// spellings returns the ways to write text on one line that read back as it, the plainest first.
func (s spot) spellings(text string) []string {
	return append(slices.DeleteFunc([]string{text, catalog.Quote(text)}, func(spelling string) bool {
		return strings.ContainsAny(spelling, "\n\r\t\u0085\u2028\u2029\ufeff") || !s.reads(spelling, text)
	}), strconv.Quote(text))
}

// asBefore spells text in the quotes that it had, which may be part of its meaning.
func asBefore(text string, style yaml.Style, s spot) string {
	switch {
	case style&yaml.DoubleQuotedStyle != 0:
		return strconv.Quote(text)
	case style&yaml.SingleQuotedStyle != 0 && !strings.Contains(text, "\n"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case style == 0 && slices.Contains([]string{"", "~", "NULL", "Null"}, text):
		return text
	}
	return s.spellings(text)[0]
}

func (v *Value) spellKey(s spot) string {
	if v.was != nil && v.was.key == v.Key {
		return asBefore(v.Key, v.was.keyStyle, s)
	}
	return s.spellings(v.Key)[0]
}

func (v *Value) sameText() bool { return v.was != nil && v.was.form == scalar && v.was.text == v.Text }

func (v *Value) spellText(s spot) string {
	if v.sameText() && (v.was.style != 0 || v.Setting.Shape != catalog.FormulaShape || v.Text == "") {
		return asBefore(v.Text, v.was.style, s)
	}
	spellings := s.spellings(v.Text)
	if v.Setting.Shape == catalog.FormulaShape {
		// If none will do, the formula is itself a trap, such as a date with no quotes, and the check says so.
		return spellings[max(0, slices.IndexFunc(spellings, s.takesFormula))]
	}
	return spellings[0]
}

// spellBlock returns what follows a scalar's key, and the lines under that if the text has several.
func (v *Value) spellBlock(column int) (first string, rest []string) {
	body, whole := strings.CutSuffix(v.Text, "\n")
	if first = "|-"; whole {
		first = "|"
	}
	for line := range strings.SplitSeq(body, "\n") {
		if line != "" {
			line = spaces(column) + line
		}
		rest = append(rest, line)
	}
	if strings.Contains(v.Text, "\n") && !strings.ContainsAny(v.Text, "\u0085\u2028\u2029") && inBlock.reads(first+"\n"+strings.Join(rest, "\n"), v.Text) {
		return first, rest
	}
	return v.spellText(inBlock), nil
}

// Formula returns a formula as it is meant over some fields. YAML removes the
// double quotes from a formula that is only "A Field", and this puts them back.
func (v *Value) Formula(fields lake.Fields) string {
	if v != nil && v.sameText() && v.was.style == yaml.DoubleQuotedStyle && fields.Index(v.Text) >= 0 {
		return formula.QuoteName(v.Text)
	}
	return v.String()
}
