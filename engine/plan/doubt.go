package plan

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tarn/engine/formula"
	"tarn/lake"
)

// doubts holds what was written where a fault kept fields from being made. To
// report a later use of such a field would only repeat that fault.
type doubts map[string]bool

// doubt notes names of fields that the current node may have been meant to make.
func (b *builder) doubt(texts ...string) {
	for _, text := range texts {
		b.node.doubts[text] = true
	}
}

// inheritDoubts gives the current node those of its inputs, and their text if it could not all be read.
func (b *builder) inheritDoubts() {
	b.node.doubts = doubts{}
	for _, input := range b.node.Inputs {
		maps.Copy(b.node.doubts, input.doubts)
		if len(input.unread) > 0 {
			b.doubt(strings.Join(input.unread, "\n"))
		}
	}
}

// noteUnread keeps the lines of the current node, in whose settings there is a fault.
func (b *builder) noteUnread() {
	if b.lines == nil {
		b.lines = strings.Split(string(b.plan.Transform.Source), "\n")
	}
	end := len(b.lines)
	for _, other := range b.plan.Transform.Nodes {
		if other.Name.Line > b.node.Line {
			end = min(end, other.Name.Line-1)
		}
	}
	b.node.unread = b.lines[min(b.node.Line-1, end):end]
}

// doubted reports whether a field that is missing at a line may be so only because of an earlier fault.
func (b *builder) doubted(name string, line int) bool {
	n := b.node
	if n == nil || len(n.doubts)+len(n.unread) == 0 {
		return false
	}
	word, err := regexp.Compile(`(?i)(^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_])`)
	above := n.unread[:min(max(line-n.Line, 0), len(n.unread))]
	return err == nil && slices.ContainsFunc(slices.AppendSeq(slices.Clone(above), maps.Keys(n.doubts)), word.MatchString)
}

// readsDoubted reports whether a formula reads a field that is missing and doubted.
func (b *builder) readsDoubted(text string, line int, fields lake.Fields) bool {
	return slices.ContainsFunc(formula.References(text), func(t formula.Token) bool { return fields.Index(t.Text) < 0 && b.doubted(t.Text, line) })
}
