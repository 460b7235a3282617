package records

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"tarn/engine/files/values"
)

// jsonLayout is what the start of a file shows of how its records follow each other.
type jsonLayout struct {
	array bool
	// seams run from the last byte of the first record into the second: up to its first name's end, and up to its brace.
	seams [][]byte
}

// JSONCutter cuts objects that stand one after another, or in one array, into blocks of about size bytes.
func JSONCutter(file io.ReaderAt, o Options, size int) *Cutter {
	l := &jsonLayout{}
	return &Cutter{text: o.decode(file), size: size, end: l.end, open: l.block}
}

func (l *jsonLayout) end(text []byte) int {
	if l.seams == nil {
		start := max(bytes.IndexByte(text, '{'), 0)
		d := jsontext.NewDecoder(bytes.NewReader(text[start:]))
		if d.SkipValue() != nil {
			return 0
		}
		rest := text[start+int(d.InputOffset())-1:]
		for _, upTo := range []byte(":{") {
			if at := bytes.IndexByte(rest, upTo); at > 0 {
				l.seams = append(l.seams, slices.Clone(rest[:at+1]))
			}
		}
	}
	for _, seam := range l.seams {
		if at := bytes.LastIndex(text[len(text)/2:], seam); at >= 0 {
			return len(text)/2 + at + 1
		}
	}
	return bytes.LastIndex(text, []byte("}\n")) + 1
}

func (l *jsonLayout) block(text []byte, first, last bool) (Block, error) {
	b := &jsonBlock{object: object{index: map[string]int{}}, raw: text, text: unsafe.String(unsafe.SliceData(text), len(text)), last: last}
	if first {
		b.at = skipSpace(b.text, 0)
		l.array = strings.HasPrefix(b.text[b.at:], "[")
	}
	if l.array && first {
		b.before = '['
	} else if l.array {
		b.before = ','
	}
	return b, nil
}

// jsonBlock reads the usual record itself, several times as fast as the decoder, which reads any other.
type jsonBlock struct {
	object
	raw     []byte
	text    string // the same memory
	at      int
	before  byte // what must come before the next record of an array
	last    bool
	labels  []string // each name in its quotes
	decoder jsontext.Decoder
}

// Next implements Block.
func (b *jsonBlock) Next() ([]values.Value, error) {
	at := skipSpace(b.text, b.at)
	if b.before != 0 && byteAt(b.text, at) == b.before {
		at, b.before = skipSpace(b.text, at+1), ','
	} else if b.before != 0 || at == len(b.text) {
		return nil, io.EOF
	}
	if byteAt(b.text, at) != '{' {
		return nil, ErrUncut
	}
	if b.at = b.scan(at + 1); b.at > 0 {
		return b.cells, nil
	}
	if b.read(b.decoderAt(at)) != nil {
		return nil, ErrUncut
	}
	b.at = at + int(b.decoder.InputOffset())
	for _, name := range b.names[len(b.labels):] {
		label, _ := jsontext.AppendQuote(nil, name) // the decoder has checked it
		b.labels = append(b.labels, string(label))
	}
	return b.cells, nil
}

// Close implements Block.
func (b *jsonBlock) Close() error {
	end := ""
	if b.last && b.before != 0 {
		end = "]"
	}
	if strings.Trim(b.text[b.at:], " \t\r\n") != end || !utf8.Valid(b.raw) {
		return ErrUncut
	}
	return nil
}

// scan reads the members of a record whose names are known and in their order,
// so none is there twice. It returns where the record ends, or 0 if it is not like that.
func (b *jsonBlock) scan(at int) int {
	text := b.text
	at = skipSpace(text, at)
	for i, label := range b.labels {
		if !strings.HasPrefix(text[at:], label) {
			b.cells[i] = values.Value{}
			continue
		}
		if at = skipSpace(text, at+len(label)); byteAt(text, at) != ':' {
			return 0
		}
		if b.cells[i], at = b.value(skipSpace(text, at+1)); at == 0 {
			return 0
		}
		switch at = skipSpace(text, at); byteAt(text, at) {
		case ',':
			at = skipSpace(text, at+1)
		case '}':
			clear(b.cells[i+1:])
			return at + 1
		default:
			return 0
		}
	}
	return 0
}

// value returns a value and where it ends, or 0.
func (b *jsonBlock) value(at int) (values.Value, int) {
	if v, end := scanScalar(b.text, at); end > 0 {
		return v, end
	}
	v, err := values.ReadJSON(b.decoderAt(at))
	if err != nil {
		return v, 0
	}
	return v, at + int(b.decoder.InputOffset())
}

func (b *jsonBlock) decoderAt(at int) *jsontext.Decoder {
	b.decoder.Reset(bytes.NewBuffer(b.raw[at:])) // which it reads in place
	return &b.decoder
}

// scanScalar reads a string with no escapes, a number with no exponent, true, false or null. It returns where that ends, or 0.
func scanScalar(text string, start int) (values.Value, int) {
	at, first := start, byteAt(text, start)
	switch {
	case first == '"':
		for at++; at < len(text) && text[at] >= ' ' && text[at] != '\\'; at++ {
			if text[at] == '"' {
				return values.Value{Form: values.String, Text: text[start+1 : at]}, at + 1
			}
		}
		return values.Value{}, 0
	case first == '-':
		at++
	case first > '9':
		for _, word := range [...]values.Value{{Form: values.Boolean, Text: "true"}, {Form: values.Boolean, Text: "false"}} {
			if strings.HasPrefix(text[at:], word.Text) {
				return word, at + len(word.Text)
			}
		}
		if strings.HasPrefix(text[at:], "null") {
			return values.Value{}, at + len("null")
		}
	}
	end := skipDigits(text, at)
	if end == at || text[at] == '0' && end > at+1 {
		return values.Value{}, 0
	}
	if byteAt(text, end) == '.' && byteAt(text, end+1)-'0' <= 9 {
		end = skipDigits(text, end+1)
	}
	return values.Value{Form: values.Number, Text: text[start:end]}, end
}

// byteAt is 0 past the end of text.
func byteAt(text string, at int) byte {
	if at < len(text) {
		return text[at]
	}
	return 0
}

func skipDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}
