package catalog

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a definition file. The largest real graphs are a hundredth of the size.
const (
	MaxDefinitionBytes = 8 << 20
	MaxLineBytes       = 300 << 10
	MaxValues          = 200_000
	MaxNesting         = 32
)

func newDecoder(file string, source []byte) *decoder {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), source) // bad bytes pass through, for parse to report
	d := &decoder{file: file, text: strings.ReplaceAll(string(text), "\r\n", "\n")}
	d.lines = strings.Split(d.text, "\n")
	return d
}

// parse returns the file's one document, or nil after reporting why there is none.
func (d *decoder) parse() *yaml.Node {
	if len(d.text) > MaxDefinitionBytes {
		d.fail(0, "the file is larger than %d MB, the limit for a definition", MaxDefinitionBytes>>20)
		return nil
	}
	for i, line := range d.lines {
		if !utf8.ValidString(line) {
			d.fail(i+1, "this line is not UTF-8; save the file as UTF-8")
			return nil
		}
		if len(line) > MaxLineBytes {
			d.fail(i+1, "this line is longer than %d kB; break it up", MaxLineBytes>>10)
			return nil
		}
	}
	var first, second yaml.Node
	stream := yaml.NewDecoder(strings.NewReader(d.text))
	err := stream.Decode(&first)
	if errors.Is(err, io.EOF) {
		d.fail(0, "the file is empty")
		return nil
	} else if err == nil {
		err = stream.Decode(&second)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		d.syntaxError(err)
		return nil
	case err == nil && !blank(second.Content[0], Setting{}):
		d.fail(second.Line, "a second document starts here; keep one definition to a file")
	}
	if values := 0; !d.withinLimits(first.Content[0], 1, &values) {
		return nil
	}
	return first.Content[0]
}

// withinLimits reports the first thing in a tree that would make it costly to read.
func (d *decoder) withinLimits(n *yaml.Node, depth int, values *int) bool {
	switch *values++; {
	case n.Kind == yaml.AliasNode:
		d.fail(n.Line, "YAML aliases such as *%s are not supported; write the value out", n.Value)
	case depth > MaxNesting:
		d.fail(n.Line, "the file nests more than %d deep", MaxNesting)
	case *values > MaxValues:
		d.fail(n.Line, "the file has more than %s keys and values; split it into several", humanize.Comma(MaxValues))
	default:
		return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !d.withinLimits(child, depth+1, values) })
	}
	return false
}

var (
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// keyAndValue splits "  - key: value" into the part up to the value, and the value.
	keyAndValue = regexp.MustCompile(`^\s*((?:- +)?(?:"[^"]*"|[^\s:#"'{\[][^:#]*): +)(\S.*?)\s*$`)
	// flowValue finds a value inside braces that starts with a quoted name or text and goes on.
	flowValue = regexp.MustCompile("([{,] *[^:,{}]+: +)((?:\"[^\"]*\"|'[^']*') *[^\\s,}\\]][^{}]*?|`[^{}]*?)(\\s*}+\\s*|, *[\\w ]+: .*)$")
)

// syntaxError reports a YAML error. The usual cause is a formula that YAML
// cannot take unquoted, which the library often pins on an earlier line, so
// every line is tried alone and those that fail are shown corrected.
func (d *decoder) syntaxError(err error) {
	before, literalIndent := len(d.problems), -1
	for i, line := range d.lines[:min(len(d.lines), MaxValues)] {
		if d.problems.Full() {
			break
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if literalIndent >= 0 && (indent > literalIndent || strings.TrimSpace(line) == "") {
			continue
		}
		literalIndent = -1
		if blockStart.MatchString(line) {
			literalIndent = indent
		} else if strings.HasPrefix(line[indent:], "\t") {
			d.fail(i+1, "this line is indented with a tab; YAML takes only spaces")
		} else if key, _, found := strings.Cut(line, ":\u00a0"); found && !strings.Contains(key, ": ") {
			d.fail(i+1, "a no-break space follows the colon, as in text copied from a web page; type an ordinary space")
		} else if strings.HasPrefix(line, "```") {
			d.fail(i+1, "this line is a Markdown fence, which is not YAML; delete it")
		} else if fixed, ok := correctLine(line); ok {
			d.fail(i+1, "YAML cannot read this value unless it is quoted; write:\n    %s", fixed)
		}
	}
	if len(d.problems) == before {
		m := yamlError.FindStringSubmatch(err.Error())
		if m == nil {
			m = []string{"", "", err.Error()}
		}
		line, _ := strconv.Atoi(m[1])
		d.fail(line, "this is not valid YAML: %s", m[2])
	}
}

var blockStart = regexp.MustCompile(`: +[|>][+-]?\d?\s*$`)

func correctLine(line string) (string, bool) {
	valid := func(text string) bool { return yaml.Unmarshal([]byte(text), new(yaml.Node)) == nil }
	m := keyAndValue.FindStringSubmatch(line)
	if m == nil || valid(line) {
		return "", false
	}
	head, value := m[1], m[2]
	switch {
	case strings.ContainsAny(value[:1], "{["):
		f := flowValue.FindStringSubmatchIndex(value)
		if f == nil {
			return "", false
		}
		value = value[:f[4]] + Quote(value[f[4]:f[5]]) + value[f[5]:]
	case strings.ContainsAny(value[:1], `"'`) && strings.Count(value, value[:1]) == 1:
		return "", false // a quoted value that goes on to the next line
	case value[0] == '"' && strings.Count(value, `"`) == 2 && strings.HasSuffix(value, `"`):
		value = Quote(value[1 : len(value)-1]) // the quotes were YAML's, and a backslash upset it
	default:
		value = Quote(value)
	}
	return head + value, valid(head + value)
}

// Quote returns a formula as a YAML value that reads back as exactly that formula.
func Quote(formula string) string {
	if strings.Contains(formula, "'") && !strings.ContainsAny(formula, `"\`) {
		return `"` + formula + `"`
	}
	return "'" + strings.ReplaceAll(formula, "'", "''") + "'"
}
