package records

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strings"
	"unicode/utf8"

	"tarn/engine/files/values"
)

// splitter cuts text into rows of Bare, Quoted and Null values. encoding/csv
// will not do: it cannot tell "" from a null, changes line ends inside quotes
// and drops blank lines.
type splitter struct {
	Options
	blocks  *bufio.Scanner
	block   string // whole lines, not yet read
	suspect bool   // some line of the block may be badly encoded
	hasCR   bool
	line    int
	read    int // bytes
}

func newSplitter(text io.Reader, o Options) *splitter {
	s := &splitter{Options: o, blocks: bufio.NewScanner(text)}
	s.blocks.Buffer(make([]byte, 64<<10), MaxRecordBytes)
	s.blocks.Split(scanLines)
	return s
}

// scanLines takes all the whole lines there are. A CR at the very end may be half of a CRLF.
func scanLines(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	if !atEOF {
		end = bytes.LastIndexAny(bytes.TrimSuffix(data, []byte("\r")), "\r\n") + 1
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// cutLine returns the next line with its ending, which is LF, CRLF or CR.
func (s *splitter) cutLine() (line string, ok bool) {
	if s.block == "" {
		if !s.blocks.Scan() {
			return "", false
		}
		s.block = s.blocks.Text()
		s.suspect, s.hasCR = s.Encoding != nil || !utf8.ValidString(s.block), strings.Contains(s.block, "\r")
	}
	end := strings.IndexByte(s.block, '\n') + 1
	if end == 0 {
		end = len(s.block)
	}
	if s.hasCR {
		if cr := strings.IndexByte(s.block[:end], '\r') + 1; cr > 0 && !strings.HasPrefix(s.block[cr:], "\n") {
			end = cr
		}
	}
	line, s.block = s.block[:end], s.block[end:]
	s.line++
	s.read += end
	return line, true
}

func (s *splitter) nextLine() (string, error) {
	switch line, ok := s.cutLine(); {
	case ok && !s.suspect:
		return line, nil
	case !ok && errors.Is(s.blocks.Err(), bufio.ErrTooLong):
		return "", fmt.Errorf("line %d is longer than the limit of %d MB", s.line+1, MaxRecordBytes>>20)
	case !ok:
		return "", cmp.Or(s.blocks.Err(), io.EOF)
	case !utf8.ValidString(line):
		return "", fmt.Errorf("line %d is not UTF-8 text; %s", s.line, encodingAdvice)
	case s.Encoding != nil && strings.ContainsRune(line, utf8.RuneError):
		return "", fmt.Errorf("line %d is not text in the encoding that --encoding names", s.line)
	default:
		return line, nil
	}
}

// skipTo passes over the lines before the given one, whatever they hold.
func (s *splitter) skipTo(line int) {
	for ok := true; ok && s.line < line-1; {
		_, ok = s.cutLine()
	}
}

// next reads a row, reusing the memory of spare.
func (s *splitter) next(spare []values.Value) (row, error) {
	rest, err := s.nextLine()
	if err != nil {
		return row{}, err
	}
	r := row{line: s.line, cells: spare[:0]}
	if len(s.Separator) == 1 && len(rest) < MaxFields && strings.IndexByte(rest, '"') < 0 {
		r.cells = splitBare(r.cells, trimEnding(rest), s.Separator[0])
		return r, nil
	}
	for more := true; more; {
		var text string
		v := values.Value{Form: values.Quoted}
		if start := s.unpad(rest); start != "" && start[0] == '"' && !s.NoQuotes {
			if v.Text, rest, err = s.cutQuoted(start[1:]); err != nil {
				return r, err
			}
			if text, rest, more = s.cutField(rest); text != "" && strings.TrimSpace(text) != "" {
				return r, fmt.Errorf("line %d: %s follows a closing quote; double each quote inside a quoted field, or give --quote none",
					s.line, values.Excerpt(strings.TrimSpace(text)))
			}
		} else {
			text, rest, more = s.cutField(rest)
			v = bare(text)
		}
		if r.cells = append(r.cells, v); len(r.cells) > MaxFields {
			return r, fmt.Errorf("line %d has more than the limit of %d fields", r.line, MaxFields)
		}
	}
	return r, nil
}

// splitBare cuts a line that has no quotes, as most have. It looks for separators eight bytes at a time.
func splitBare(cells []values.Value, line string, separator byte) []values.Value {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	start, at := 0, 0
	for ; at+8 <= len(line); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(line[at:at+8])) ^ ones*uint64(separator)
		for zeros := ^(word&low + low | word | low); zeros != 0; zeros &= zeros - 1 {
			end := at + bits.TrailingZeros64(zeros)/8
			cells, start = append(cells, bare(line[start:end])), end+1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == separator {
			cells, start = append(cells, bare(line[start:at])), at+1
		}
	}
	return append(cells, bare(line[start:]))
}

func bare(text string) values.Value {
	if text == "" {
		return values.Value{}
	}
	return values.Value{Form: values.Bare, Text: text}
}

func trimEnding(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

func (s *splitter) cutField(text string) (field, rest string, more bool) {
	var at int
	if len(s.Separator) == 1 {
		at = strings.IndexByte(text, s.Separator[0])
	} else {
		at = strings.Index(text, s.Separator)
	}
	if at < 0 {
		return trimEnding(text), "", false
	}
	return text[:at], text[at+len(s.Separator):], true
}

func (s *splitter) unpad(text string) string {
	for text != "" && text[0] == ' ' && s.Separator != " " {
		text = text[1:]
	}
	return text
}

// cutQuoted splits text at the quote that closes it, reading more lines if need be.
func (s *splitter) cutQuoted(text string) (field, rest string, err error) {
	var joined strings.Builder
	for start := s.line; ; {
		before, after, found := strings.Cut(text, `"`)
		if found && joined.Len() == 0 && !strings.HasPrefix(after, `"`) {
			return before, after, nil
		}
		joined.WriteString(before)
		if found {
			if text, found = strings.CutPrefix(after, `"`); !found {
				return joined.String(), after, nil
			}
			joined.WriteByte('"')
		} else if text, err = s.nextLine(); errors.Is(err, io.EOF) || joined.Len() > MaxRecordBytes {
			return "", "", fmt.Errorf("line %d: a quote is never closed; close it, or give --quote none", start)
		} else if err != nil {
			return "", "", err
		}
	}
}
