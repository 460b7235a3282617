package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/catalog"
)

// written is a value as the file had it.
type written struct {
	key, text       string
	form            form
	items           []*written
	kind            yaml.Kind
	style, keyStyle yaml.Style

	// lines are its own lines, from line on. A value inside brackets or a shorthand has none.
	line  int
	lines []string
	// above are the comments that touch it, which go where it goes. loose are
	// the lines before those: blank ones, and comments on something else.
	above, loose []string
	// block is true if its items have lines of their own, starting in column,
	// and head are then its lines before them.
	block  bool
	column int
	head   []string
}

func readValue(n *yaml.Node, s catalog.Setting) *Value {
	v := &Value{Setting: s}
	entry := func(key, value *yaml.Node) {
		item := readValue(value, childSetting(s, key.Value))
		item.Key, item.was.key, item.was.keyStyle = key.Value, key.Value, key.Style
		v.Items = append(v.Items, item)
	}
	items, words := n.Content, s.Item != nil && s.Item.Shape == catalog.TextShape
	single := n.Kind == yaml.ScalarNode && words && (n.Value != "" || n.Style != 0)
	if single {
		items = []*yaml.Node{n}
	}
	switch {
	case n.Kind == yaml.MappingNode:
		v.form = mapping
		for pair := range slices.Chunk(items, 2) {
			entry(pair[0], pair[1])
		}
	case n.Kind != yaml.SequenceNode && !single:
		v.Text = n.Value
	case s.Shape == catalog.MapShape && words:
		v.form = mapping
		for _, item := range items {
			entry(item, item)
		}
	default:
		v.form = list
		for _, item := range items {
			v.Items = append(v.Items, readValue(item, childSetting(s, "")))
		}
	}
	if s.Shape == catalog.FormulaShape {
		v.Text = strings.TrimRight(v.Text, "\n")
	}
	v.was = &written{text: v.Text, form: v.form, kind: n.Kind, style: n.Style, line: n.Line}
	for _, item := range v.Items {
		v.was.items = append(v.was.items, item.was)
	}
	return v
}

// reader finds the lines of each value.
type reader struct{ lines []string }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// isAside reports a line that says nothing: a blank one or a comment.
func isAside(line string) bool { return isBlank(line) || strings.TrimSpace(line)[0] == '#' }

// end returns the line after the last of a value that starts at from, and ends before limit.
func (r reader) end(n *yaml.Node, from, limit int) int {
	last := n
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	for limit > from+1 && isAside(r.lines[limit-1]) {
		// In text that has lines of its own, # starts no comment.
		inText := last.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.Contains(last.Value, strings.TrimSpace(r.lines[limit-1]))
		if inText && !isBlank(r.lines[limit-1]) {
			break
		}
		limit--
	}
	return limit
}

// place shares out the lines from..to among a value and its items.
func (r reader) place(w *written, n *yaml.Node, from, to int) {
	w.line, w.lines = from+1, slices.Clone(r.lines[from:to])
	isList := n.Kind == yaml.SequenceNode && w.form == list
	if w.block = n.Style&yaml.FlowStyle == 0 && n.Anchor == "" && (isList || n.Kind == yaml.MappingNode); !w.block {
		return
	}
	w.column = n.Column - 1
	var values []*yaml.Node
	var starts []int
	for i, item := range n.Content {
		if isList || i%2 == 1 {
			values = append(values, item)
		}
		start := min(item.Line, to) - 1
		for isList && start > from && !strings.HasPrefix(r.lines[start][min(w.column, len(r.lines[start])):], "-") {
			start--
		}
		if isList || i%2 == 0 {
			starts = append(starts, start)
		}
	}
	if starts[0] == from { // the first item shares the line of this value's dash, which is not the item's
		r.lines[from] = strings.Repeat(" ", w.column) + r.lines[from][w.column:]
	}
	at := from
	for at < starts[0] && !isAside(r.lines[at]) {
		at++
	}
	w.head, starts = w.lines[:at-from], append(starts, to)
	for i, item := range w.items {
		touching := starts[i]
		for touching > at && !isBlank(r.lines[touching-1]) && indentOf(r.lines[touching-1]) <= w.column {
			touching--
		}
		item.loose, item.above = r.lines[at:touching], r.lines[touching:starts[i]]
		at = r.end(values[i], starts[i], starts[i+1])
		r.place(item, values[i], starts[i], at)
	}
}

// comments returns the comments among a value's own lines, each with the
// spaces before it. A # starts one if the value reads the same without the rest of that line.
func (w *written) comments() (comments []string) {
	read := func(lines []string) *Value {
		var n yaml.Node
		if yaml.Unmarshal([]byte(strings.Join(lines, "\n")), &n) != nil || len(n.Content) == 0 {
			return &Value{}
		}
		return readValue(n.Content[0], catalog.Setting{})
	}
	for i, line := range w.lines {
		for at, c := range line {
			if c != '#' {
				continue
			}
			cut := slices.Clone(w.lines)
			if cut[i] = strings.TrimRight(line[:at], " \t"); read(cut).equal(read(w.lines)) {
				comments = append(comments, line[len(cut[i]):])
				break
			}
		}
	}
	return comments
}
