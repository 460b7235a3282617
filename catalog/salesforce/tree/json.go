package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	errTooDeep = fmt.Errorf("it nests more than %d deep", maxDepth)
	errTooWide = fmt.Errorf("a list or object has more than %d entries", maxItems)
)

// ParseJSON reads one JSON value.
func ParseJSON(data []byte) (*Value, error) {
	d := jsontext.NewDecoder(bytes.NewReader(data))
	v, err := readJSON(d)
	if err == nil {
		if _, end := d.ReadToken(); errors.Is(end, io.EOF) {
			return v, nil
		}
		err = errors.New("there is more after the end of the definition")
	}
	offset := d.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = errors.New("it is cut short")
	}
	return nil, fmt.Errorf("line %d: this is not valid JSON: %w", 1+bytes.Count(data[:min(int(offset), len(data))], []byte("\n")), err)
}

func readJSON(d *jsontext.Decoder) (*Value, error) {
	token, err := d.ReadToken()
	if err != nil {
		return nil, err
	}
	v := List()
	switch token.Kind() {
	case 'n':
		return Null(), nil
	case '"':
		return Text(token.String()), nil
	case '{':
		v = Object()
	case '[':
	default:
		return &Value{Kind: LiteralKind, Text: token.String()}, nil
	}
	if d.StackDepth() > maxDepth {
		return nil, errTooDeep
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		item, err := readJSON(d)
		if err == nil && v.Kind == ObjectKind {
			v.Keys = append(v.Keys, item.Text)
			item, err = readJSON(d)
		}
		if err != nil {
			return nil, err
		} else if v.Add(item).Len() > maxItems {
			return nil, errTooWide
		}
	}
	_, err = d.ReadToken()
	return v, err
}

// JSON returns the value on one line.
func (v *Value) JSON() string { return string(v.appendJSON(nil)) }

// Block returns the value as JSON that YAML can hold as a block, in few lines and none much longer than its longest text.
func (v *Value) Block() *Value {
	var out strings.Builder
	for _, r := range v.outline() {
		if r == '\n' || unicode.IsPrint(r) && r <= 0xFFFF {
			out.WriteRune(r)
			continue
		}
		for _, half := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, half)
		}
	}
	return Formula(out.String() + "\n")
}

func (v *Value) outline() string {
	const longest = 4000
	if text := v.JSON(); len(text) <= longest || v.Len() == 0 {
		return text
	}
	lines := make([]string, v.Len())
	for i, item := range v.Items {
		if lines[i] = item.outline(); v.Kind == ObjectKind {
			lines[i] = Text(v.Keys[i]).JSON() + ":" + lines[i]
		}
	}
	return brackets[v.Kind][:1] + strings.Join(lines, ",\n") + brackets[v.Kind][1:]
}

var brackets = map[Kind]string{ListKind: "[]", ObjectKind: "{}"}

// IndentedJSON returns the value as a file.
func (v *Value) IndentedJSON() ([]byte, error) {
	text := jsontext.Value(v.appendJSON(nil))
	err := text.Indent(jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

func (v *Value) appendJSON(out []byte) []byte {
	quote := func(text string) { out, _ = jsontext.AppendQuote(out, text) } // every reader has refused bad UTF-8
	switch v.Kind {
	case NullKind:
		return append(out, "null"...)
	case LiteralKind:
		return append(out, v.Text...)
	case TextKind, FormulaKind:
		quote(v.Text)
		return out
	}
	out = append(out, brackets[v.Kind][0])
	for i, item := range v.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind == ObjectKind {
			quote(v.Keys[i])
			out = append(out, ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[v.Kind][1])
}
