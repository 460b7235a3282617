package catalog

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Formula is the text of a formula, and enough of how YAML held it to notice
// when YAML has changed its meaning.
type Formula struct {
	Text  string
	Line  int
	style yaml.Style
	// commented is true if YAML took the end of the line for a comment.
	commented bool
}

// MayBeName reports whether the formula was written in double quotes, which
// YAML removes. If its text is the name of a field, it means that field.
func (f Formula) MayBeName() bool { return f.style == yaml.DoubleQuotedStyle }

// Problem returns a problem at a byte offset in the formula.
func (f Formula) Problem(offset int, message string) Problem {
	p := Problem{Line: f.Line, Message: message, Formula: f.Text, Offset: offset}
	switch {
	case f.style == yaml.LiteralStyle:
		p.Line += 1 + strings.Count(f.Text[:min(offset, len(f.Text))], "\n")
	case f.commented && strings.Count(f.Text, "'")%2 == 1:
		p.Message += `; YAML took " #" for the start of a comment, so put the whole formula in double quotes`
	case f.style != 0 && !strings.ContainsAny(f.Text, `'"()$<>=*`):
		p.Message += fmt.Sprintf(`; if you meant text, write "'%s'"`, f.Text)
	}
	return p
}

var (
	// bareValue is what someone who writes 'Mobile', '42' or '2025-03-31' means as text.
	bareValue = regexp.MustCompile(`^(?:[^\s'"()$<>=*` + "`" + `]*|\d[\d :./T+-]*\d)$`)
	// quotedParts are the pieces of a formula inside which brackets and dashes mean nothing.
	quotedParts = regexp.MustCompile("'[^']*'|\"[^\"]*\"|`[^`]*`")
)

func (d *decoder) formula(n *yaml.Node, s Setting) Formula {
	f := Formula{Text: strings.TrimRight(n.Value, "\n"), Line: n.Line, style: n.Style, commented: n.LineComment != ""}
	switch source := d.sourceFrom(n); {
	case n.Kind != yaml.ScalarNode:
		d.fail(n.Line, "%s takes a formula, but YAML read a list or a mapping; quote the formula, and write a list as array(1, 2)", s.Name)
	case strings.HasPrefix(source, "!"):
		d.fail(n.Line, "YAML drops a leading \"!\"; write:\n    %s: not %s", s.Name, strings.TrimSpace(source[1:]))
	case n.Style == yaml.SingleQuotedStyle && bareValue.MatchString(n.Value):
		bare := n.Value
		if bare == "" {
			bare = "null"
		}
		d.fail(n.Line, "YAML removes the quotes from '%s', so it would not be text; write one of:\n    %s: \"'%s'\"   # the text\n    %s: %s   # the field or value",
			n.Value, s.Name, n.Value, s.Name, bare)
	case n.Style == yaml.DoubleQuotedStyle && strings.ContainsFunc(n.Value, escaped):
		d.fail(n.Line, "inside double quotes YAML turns a backslash and a letter into a control character; double each backslash, or use single quotes")
	case n.Style == yaml.DoubleQuotedStyle && dateLike.MatchString(n.Value), n.Style == 0 && dateLike.MatchString(n.Value):
		d.fail(n.Line, "%s would be a subtraction; for the date write:\n    %s: date '%s'", n.Value, s.Name, n.Value)
	case n.Style != yaml.LiteralStyle && !strings.Contains(source, afterDashes(n.Value)):
		d.fail(n.Line, "YAML joins these lines, so the -- comment would swallow the rest; start the formula with \"%s: |\"", s.Name)
	default:
		return f
	}
	return Formula{}
}

var dateLike = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

func escaped(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp))
}

// afterDashes returns the text of a formula from its first comment on.
func afterDashes(formula string) string {
	masked := quotedParts.ReplaceAllStringFunc(formula, func(part string) string { return strings.Repeat("_", len(part)) })
	if at := strings.Index(masked, "--"); at >= 0 {
		return strings.TrimRight(formula[at:], "\n")
	}
	return ""
}

// sourceFrom returns the rest of the line on which n starts.
func (d *decoder) sourceFrom(n *yaml.Node) string {
	if n.Line < 1 || n.Line > len(d.lines) {
		return ""
	}
	line, column := d.lines[n.Line-1], 0
	for at := range line {
		if column++; column >= n.Column {
			return line[at:]
		}
	}
	return ""
}

// splitAtComma reports a mapping in braces where YAML has ended a value at a
// comma inside brackets or quotes, as in {Average: round(Total, 2)}.
func (d *decoder) splitAtComma(n *yaml.Node) bool {
	if n.Style&yaml.FlowStyle == 0 {
		return false
	}
	open := func(text string) bool {
		bare := quotedParts.ReplaceAllString(text, "")
		return strings.Count(bare, "(") > strings.Count(bare, ")") || strings.ContainsAny(bare, "'\"`")
	}
	valueless := func(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 }
	found := false
	for i := 0; i+3 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if value.Kind != yaml.ScalarNode || value.Style != 0 || !open(value.Value) || !valueless(n.Content[i+3]) {
			continue
		}
		// The whole value runs to the first comma or brace at which it is closed.
		source := d.sourceFrom(value)
		whole := source
		for end, r := range source {
			if (r == ',' || r == '}') && !open(source[:end]) {
				whole = strings.TrimSpace(source[:end])
				break
			}
		}
		line := d.lines[value.Line-1]
		fixed := line[:len(line)-len(source)] + Quote(whole) + source[len(whole):]
		d.fail(value.Line, "inside {...} YAML ends the value of %s at its first comma; write:\n    %s", key.Value, strings.TrimSpace(fixed))
		found = true
		for i+3 < len(n.Content) && valueless(n.Content[i+3]) {
			i += 2 // the other pieces of the same value
		}
	}
	return found
}
