package records

import (
	"errors"
	"io"
	"slices"
	"strings"

	"tarn/engine/files/values"
)

// NeedQuotes are the characters for which a field's name is put in quotes.
const NeedQuotes = "\",;|\t\r\n"

// CSV reads separated values.
type CSV struct {
	*table
	Separator string

	padded    bool        // a space follows each separator
	allQuoted bool        // so the writer had only "" for a null
	needless  values.Form // what quotes mean around a value that needs none
}

// OpenCSV reads a file's header. likely is the separator that the file's name suggests.
func OpenCSV(file io.ReaderAt, likely string, o Options) (*CSV, error) {
	start := max(o.Header, 1)
	if first, _ := newSplitter(o.decode(file), o).nextLine(); start == 1 {
		// Excel obeys a first line such as sep=;
		if named, ok := strings.CutPrefix(strings.Trim(first, "\"\r\n"), "sep="); ok && len(named) == 1 {
			o.Separator, start = named, 2
		}
	}
	if o.Separator == "" {
		o.Separator = findSeparator(file, start, likely, o)
	}
	s := newSplitter(o.decode(file), o)
	s.skipTo(start)
	head, err := s.head()
	if err != nil {
		return nil, err
	}
	c := &CSV{Separator: o.Separator}
	if c.table, err = newTable(head, s.next, "line", o); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(c.names, func(name string) bool { return strings.ContainsRune(name, 0) }) {
		return nil, errors.New("this is not UTF-8 text; if it is UTF-16, give --encoding utf-16le")
	}
	for i, name := range c.names {
		c.names[i], _ = values.Unguard(name)
	}
	c.learnStyle()
	return c, nil
}

// head returns the first rows, and any error that cut them short.
func (s *splitter) head() ([]row, error) {
	var rows []row
	for len(rows) < headRows && (s.read < 4<<20 || len(rows) < 3) {
		r, err := s.next(nil)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// findSeparator picks the separator that gives a header of several names and the most rows of its width.
func findSeparator(file io.ReaderAt, start int, likely string, o Options) string {
	best, bestRows, bestWidth := likely, 0, 0
	for _, o.Separator = range []string{likely, ",", "\t", ";", "|"} {
		s := newSplitter(o.decode(file), o)
		s.skipTo(start)
		head, _ := s.head() // the wrong separator is apt to fail
		at, _ := findHeader(head, o)
		if at == len(head) || len(head[at].cells) == 1 {
			continue
		}
		rows, width := 0, len(head[at].cells)
		for _, r := range head[at:] {
			if len(r.cells) == width {
				rows++
			}
		}
		if rows > bestRows || rows == bestRows && width > bestWidth {
			best, bestRows, bestWidth = o.Separator, rows, width
		}
	}
	return best
}

// learnStyle works out what the writer meant by spaces and quotes.
func (c *CSV) learnStyle() {
	isBare := func(v values.Value) bool { return v.Form == values.Bare }
	names := c.header.cells
	c.padded = len(names) > 1 && slices.ContainsFunc(names[1:], isBare) &&
		!slices.ContainsFunc(names[1:], func(v values.Value) bool { return isBare(v) && v.Text[0] != ' ' })
	c.needless = values.Quoted
	c.allQuoted = len(names) == 0 || slices.ContainsFunc(names, func(v values.Value) bool { return !strings.ContainsAny(v.Text, NeedQuotes) })
	for _, r := range append([]row{c.header}, c.ahead...) {
		if len(r.cells) == len(c.names) && slices.ContainsFunc(r.cells, func(v values.Value) bool { return v.Form != values.Quoted }) {
			c.allQuoted = false
		}
		if slices.ContainsFunc(r.cells, isBare) {
			c.needless = values.String
		}
	}
	// Writers that quote their header quote dates too. Others quote text alone.
	if slices.ContainsFunc(names, isBare) {
		c.needless = values.Literal
	}
}

// Next implements Reader.
func (c *CSV) Next() ([]values.Value, error) {
	cells, err := c.table.Next()
	usual := !c.padded && c.options.Null == ""
	for i := range cells {
		v := &cells[i]
		if usual && v.Form == values.Bare && v.Text[0] != '\'' {
			continue
		}
		if c.padded && v.Form == values.Bare {
			v.Text = strings.Trim(v.Text, " ")
		}
		if (v.Form == values.Bare || c.allQuoted) && (v.Text == "" || v.Text == c.options.Null) {
			*v = values.Value{}
		} else if text, guarded := values.Unguard(v.Text); guarded {
			*v = values.Value{Form: values.Literal, Text: text}
		} else if v.Form == values.Quoted && !strings.ContainsAny(v.Text, " ,") && !strings.Contains(v.Text, c.Separator) {
			v.Form = c.needless
		}
	}
	return cells, err
}
