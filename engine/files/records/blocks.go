package records

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"tarn/engine/files/values"
)

// ErrUncut reports a file that cannot be read in blocks.
var ErrUncut = errors.New("the file cannot be cut between its records")

// Block is a stretch of a file that can be read while others are.
//
// Where a block ends is only a good guess at the end of a record, but reading
// proves it: a block that ends inside a record is an error, and if none does, each starts at one.
type Block interface {
	// Names and Next are those of a Reader. A block of JSON knows only its own names.
	Names() []string
	Next() ([]values.Value, error)
	// Close reports whether a block that has been read to its end gave what the whole file would have.
	Close() error
}

// Cutter cuts a file into blocks.
type Cutter struct {
	text    io.Reader
	size    int
	rest    []byte
	started bool
	// end returns where the last whole record of text is likely to end, or 0.
	end  func(text []byte) int
	open func(text []byte, first, last bool) (Block, error)
}

// Next returns the next block, or io.EOF. The block and its values keep their text in buffer.
func (c *Cutter) Next(buffer *[]byte) (Block, error) {
	if c.text == nil {
		return nil, io.EOF
	}
	// Reading ahead leaves the last block enough rows to hold a footer.
	want := c.size + c.size/8
	text := append(slices.Grow((*buffer)[:0], want), c.rest...)
	n, err := io.ReadFull(c.text, text[len(text):max(want, len(text))])
	text = text[:len(text)+n]
	*buffer = text
	first, last := !c.started, errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if c.started = true; last {
		c.text = nil
	} else if err != nil {
		return nil, err
	} else {
		end := c.end(text[:c.size])
		if end == 0 {
			return nil, ErrUncut
		}
		text, c.rest = text[:end], append(c.rest[:0], text[end:]...)
	}
	return c.open(text, first, last)
}

// CSVBlock is a block that ends at a line break which an even number of quotes leads up to.
type CSVBlock struct {
	*CSV
	lines *splitter
}

// Cutter starts again on the file that c was opened on. Blocks are about size bytes long.
func (c *CSV) Cutter(file io.ReaderAt, size int) *Cutter {
	return &Cutter{text: c.options.decode(file), size: size, open: c.block, end: func(text []byte) int { return recordsEnd(text, c.options) }}
}

func (c *CSV) block(text []byte, first, last bool) (Block, error) {
	o := c.options
	if !last {
		o.Footer = 0
	}
	s := newSplitter(bytes.NewReader(text), o)
	if first {
		if s.skipTo(c.start); s.line < c.start-1 {
			return nil, ErrUncut
		}
		if !o.NoHeader {
			if _, err := s.next(nil); err != nil {
				return nil, ErrUncut
			}
		}
	}
	b := &CSVBlock{CSV: new(*c), lines: s}
	b.table = &table{options: o, more: s.next, unit: b.unit, header: b.header, names: b.names, width: b.width, before: !first, after: !last}
	return b, nil
}

func recordsEnd(text []byte, o Options) int {
	const tries = 10_000 // past that, the odd quote is more likely part of a value such as 5" nail
	quote := []byte(`"`)
	last := bytes.LastIndexByte(text, '\n') + 1
	end, quotes := last, bytes.Count(text[:last], quote)
	for try := 0; end > 0 && try < tries && !o.NoQuotes; try++ {
		if quotes%2 == 0 {
			return end
		}
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		end, quotes = start, quotes-bytes.Count(text[start:end], quote)
	}
	return last
}

// Lines returns how many lines have been read. Line counts from the block's start too.
func (b *CSVBlock) Lines() int { return b.lines.line }

// Close implements Block.
func (b *CSVBlock) Close() error {
	if b.before && !b.after && b.count < 2 { // the footer or a row of totals may lie in the block before
		return ErrUncut
	}
	return nil
}
