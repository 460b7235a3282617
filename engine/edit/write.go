package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/catalog"
)

// widestLine is how long a line may grow before its list goes onto several.
const widestLine = 120

func spaces(n int) string { return strings.Repeat(" ", n) }

func (v *Value) untouched() bool {
	w := v.was
	return w != nil && v.Key == w.key && v.Text == w.text && v.form == w.form &&
		slices.EqualFunc(v.Items, w.items, func(item *Value, was *written) bool { return item.was == was && item.untouched() })
}

func (v *Value) rootLines() []string {
	switch {
	case v.untouched():
		return v.was.lines
	case v.was == nil:
		return v.itemLines(0)
	case v.was.block:
		return v.itemLines(v.was.column)
	}
	return append(asides(v.was.comments(), 0), v.itemLines(0)...)
}

// itemLines writes the items of a list or mapping, each on lines of its own.
func (v *Value) itemLines(column int) (lines []string) {
	var old []*written
	if v.was != nil && v.was.block {
		old = v.was.items
	}
	kept := map[*written]bool{}
	for _, item := range v.Items {
		kept[item.was] = true
	}
	// Loose lines keep their place, whatever becomes of the item after them.
	next := 0
	catchUp := func(to int) {
		for ; next < to; next++ {
			if w := old[next]; kept[w] || !isBlank(strings.Join(w.loose, "")) {
				lines = append(lines, w.loose...)
			}
		}
	}
	for _, item := range v.Items {
		if at := slices.Index(old, item.was); at >= 0 {
			catchUp(at + 1)
			lines = append(lines, item.was.above...)
		}
		lines = append(lines, item.lines(v.form, column)...)
	}
	catchUp(len(old))
	return lines
}

// lines writes an item of a list or an entry of a mapping, starting in a column.
func (v *Value) lines(in form, column int) []string {
	w := v.was
	if v.untouched() && w.lines != nil {
		return w.lines
	}
	lead := spaces(column) + "-"
	if in == mapping {
		lead = spaces(column) + v.spellKey(asKey) + ":"
	}
	if w != nil && w.block && v.form == w.form && len(v.Items) > 0 {
		if len(w.head) == 0 {
			return dashed(v.itemLines(w.column), column)
		}
		head := w.head
		if v.Key != w.key {
			head = commented([]string{lead}, (&written{lines: head}).comments(), column)
		}
		return slices.Concat(head, v.itemLines(w.column))
	}
	lines := v.freshLines(lead, in, column)
	if w == nil {
		return lines
	}
	if w.block { // the comments inside it went with its items
		return append(commented(lines, (&written{lines: w.head}).comments(), column), (&Value{was: w}).itemLines(column)...)
	}
	return commented(lines, w.comments(), column)
}

func (v *Value) freshLines(lead string, in form, column int) []string {
	if v.form == scalar {
		text, rest := v.spellBlock(column + 2)
		return append([]string{lead + " " + text}, rest...)
	}
	room := widestLine
	if v.was != nil && len(v.was.lines) == 1 {
		room += len(v.was.lines[0]) / 2
	}
	if line := lead + " " + v.flow(); len(v.Items) == 0 || v.suitsBrackets() && len(line) <= room {
		return []string{line}
	}
	fresh := &Value{Items: v.Items, form: v.form}
	if in == list {
		return dashed(fresh.itemLines(column+2), column)
	}
	return append([]string{lead}, fresh.itemLines(column+2)...)
}

// suitsBrackets reports whether the value goes on one line: as it did, or because it is only words.
func (v *Value) suitsBrackets() bool {
	tall := false
	v.walk(func(item *Value) { tall = tall || strings.Contains(item.Text, "\n") })
	wasFlow := v.was != nil && v.was.style&yaml.FlowStyle != 0 && len(v.was.items) > 0
	return !tall && (wasFlow || v.Setting.Item != nil && v.Setting.Item.Shape == catalog.TextShape)
}

func (v *Value) flow() string {
	if v.form == scalar {
		return v.spellText(inBrackets)
	}
	// A shorthand stays one for as long as it can. A new default starts as one.
	was, form := yaml.Kind(0), v.form
	if v.was != nil && len(v.was.items) > 0 {
		was = v.was.kind
	} else if v.Key == "default" {
		was = yaml.ScalarNode
	}
	if form == mapping && (was == yaml.ScalarNode || was == yaml.SequenceNode) && slices.Equal(v.Keys(), v.Texts()) && len(v.Items) > 0 {
		form = list
	}
	if form == list && was == yaml.ScalarNode && len(v.Items) == 1 {
		return v.Items[0].flow()
	}
	var items []string
	for _, item := range v.Items {
		if form == mapping {
			items = append(items, item.spellKey(asKeyInBrackets)+": "+item.flow())
		} else {
			items = append(items, item.flow())
		}
	}
	if form == list {
		return "[" + strings.Join(items, ", ") + "]"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// dashed makes lines an item of a list whose dashes are in a column.
func dashed(lines []string, column int) []string {
	first := slices.IndexFunc(lines, func(line string) bool { return !isAside(line) })
	lines[first] = spaces(column) + "-" + lines[first][column+1:]
	return lines
}

// commented gives rewritten lines their comments back: the first at the end of the first line, and the rest above.
func commented(lines, comments []string, column int) []string {
	if len(comments) == 0 {
		return lines
	}
	if strings.HasPrefix(comments[0], "#") {
		lines[0] += " "
	}
	lines[0] += comments[0]
	return append(asides(comments[1:], column), lines...)
}

func asides(comments []string, column int) (lines []string) {
	for _, comment := range comments {
		lines = append(lines, spaces(column)+strings.TrimSpace(comment))
	}
	return lines
}
