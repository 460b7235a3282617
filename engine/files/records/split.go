package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"tarn/engine/files/values"
)

// splitter cuts text into rows of Bare, Quoted and Null values. encoding/csv
// will not do: it cannot tell "" from a null, changes line ends inside quotes
// and drops blank lines.
type splitter struct {
	Options
	lines *bufio.Scanner
	line  int
	read  int // bytes
	width int // of the row before
}

func newSplitter(file io.ReaderAt, o Options) *splitter {
	s := &splitter{Options: o, lines: bufio.NewScanner(o.decode(file))}
	s.lines.Buffer(make([]byte, 64<<10), MaxRecordBytes)
	s.lines.Split(scanLine)
	return s
}

// scanLine ends a line at LF, CRLF or CR, and keeps the ending.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end == 0 || end == len(data) && data[end-1] == '\r':
		if end = len(data); !atEOF || end == 0 {
			return 0, nil, nil
		}
	case data[end-1] == '\r' && data[end] == '\n':
		end++
	}
	return end, data[:end], nil
}

func (s *splitter) nextLine() (string, error) {
	if !s.lines.Scan() {
		if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			return "", fmt.Errorf("line %d is longer than the limit of %d MB", s.line+1, MaxRecordBytes>>20)
		} else if err != nil {
			return "", err
		}
		return "", io.EOF
	}
	line := s.lines.Text()
	s.line++
	s.read += len(line)
	switch {
	case !utf8.ValidString(line):
		return "", fmt.Errorf("line %d is not UTF-8 text; %s", s.line, encodingAdvice)
	case s.Encoding != nil && strings.ContainsRune(line, utf8.RuneError):
		return "", fmt.Errorf("line %d is not text in the encoding that --encoding names", s.line)
	}
	return line, nil
}

// skipTo passes over the lines before the given one, whatever they hold.
func (s *splitter) skipTo(line int) {
	for s.line < line-1 && s.lines.Scan() {
		s.line++
	}
}

func (s *splitter) next() (row, error) {
	rest, err := s.nextLine()
	if err != nil {
		return row{}, err
	}
	r := row{line: s.line, cells: make([]values.Value, 0, s.width)}
	for more := true; more; {
		var text string
		v := values.Value{Form: values.Quoted}
		if inside, quoted := strings.CutPrefix(s.unpad(rest), `"`); quoted && !s.NoQuotes {
			if v.Text, rest, err = s.cutQuoted(inside); err != nil {
				return r, err
			}
			if text, rest, more = strings.Cut(rest, s.Separator); strings.TrimSpace(text) != "" {
				return r, fmt.Errorf("line %d: %s follows a closing quote; double each quote inside a quoted field, or give --quote none",
					s.line, values.Excerpt(strings.TrimSpace(text)))
			}
		} else {
			if text, rest, more = strings.Cut(rest, s.Separator); !more {
				text = strings.TrimRight(text, "\r\n")
			}
			if v = (values.Value{Form: values.Bare, Text: text}); text == "" {
				v.Form = values.Null
			}
		}
		if r.cells = append(r.cells, v); len(r.cells) > MaxFields {
			return r, fmt.Errorf("line %d has more than the limit of %d fields", r.line, MaxFields)
		}
	}
	s.width = len(r.cells)
	return r, nil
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
		if text = after; found {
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
