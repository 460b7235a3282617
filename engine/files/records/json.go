package records

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tarn/engine/files/values"
)

// JSON reads objects that stand one after another, as in JSON Lines, or in an array.
type JSON struct {
	object
	text    func() io.Reader
	decoder *jsontext.Decoder
	count   int
	start   int64 // of the latest record

	// How far lines have been counted.
	counted *bufio.Reader
	offset  int64
	lines   int
}

// OpenJSON returns a reader at the start of a file.
func OpenJSON(file io.ReaderAt, o Options) *JSON {
	j := &JSON{text: func() io.Reader { return o.decode(file) }, object: object{index: map[string]int{}}}
	j.decoder = jsontext.NewDecoder(j.text())
	return j
}

// Position implements Reader.
func (j *JSON) Position() string {
	if j.line(j.start) == 1 && j.count > 1 {
		return fmt.Sprintf("line 1, record %d", j.count)
	}
	return fmt.Sprintf("line %d", j.line(j.start))
}

// Line implements Reader.
func (j *JSON) Line() int { return j.line(j.start) }

// line returns the line of the first thing at or after an offset. Lines are counted only when a message needs one.
func (j *JSON) line(offset int64) int {
	if j.counted == nil || offset < j.offset {
		j.counted, j.offset, j.lines = bufio.NewReader(j.text()), 0, 1
	}
	for ; ; j.offset++ {
		next, err := j.counted.Peek(1)
		if err != nil || j.offset >= offset && strings.IndexByte(", \t\r\n", next[0]) < 0 {
			return j.lines
		}
		if b, _ := j.counted.ReadByte(); b == '\n' {
			j.lines++
		}
	}
}

// Next implements Reader.
func (j *JSON) Next() ([]values.Value, error) {
	d := j.decoder
	for kind := d.PeekKind(); kind != '{'; kind = d.PeekKind() {
		j.start = d.InputOffset()
		outer := kind == ']' || kind == '[' && d.StackDepth() == 0
		if _, err := d.ReadToken(); err != nil {
			return nil, j.explain(err)
		} else if !outer {
			return nil, fmt.Errorf(`line %d: a record must be an object, such as {"id": 1}`, j.line(j.start))
		}
	}
	j.start = d.InputOffset()
	j.count++
	err := j.read(d)
	if errors.Is(err, errTooWide) {
		return nil, fmt.Errorf("%s: %w", j.Position(), err)
	}
	return j.cells, j.explain(err)
}

// object is the latest record, with a cell for each name that any has had.
type object struct {
	names []string
	index map[string]int
	cells []values.Value
}

var errTooWide = fmt.Errorf("the records have more than the limit of %d fields", MaxFields)

// Names implements Reader.
func (o *object) Names() []string { return o.names }

func (o *object) read(d *jsontext.Decoder) error {
	clear(o.cells)
	return values.ReadMembers(d, func(name string, v values.Value) error {
		i, ok := o.index[name]
		if !ok {
			if i = len(o.names); i == MaxFields {
				return errTooWide
			}
			o.index[name], o.names, o.cells = i, append(o.names, name), append(o.cells, v)
		}
		o.cells[i] = v
		return nil
	})
}

func (j *JSON) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case !errors.As(err, &syntax):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the JSON stops short of its end", j.line(j.start))
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("line %d: an object has the name %q twice", j.line(syntax.ByteOffset), syntax.JSONPointer.LastToken())
	case strings.Contains(syntax.Err.Error(), "UTF-8"):
		return fmt.Errorf("line %d is not UTF-8 text; %s", j.line(syntax.ByteOffset), encodingAdvice)
	}
	return fmt.Errorf("line %d is not valid JSON: %w", j.line(syntax.ByteOffset), syntax.Err)
}
