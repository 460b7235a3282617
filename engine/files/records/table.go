package records

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tarn/engine/files/values"
)

// table reads the records under a header, from the rows of a CSV file or a sheet.
type table struct {
	options Options
	more    func(spare []values.Value) (row, error)
	unit    string // what the file calls a row

	start  int // the line of the header, or of the first record if there is none
	header row
	names  []string
	width  int            // of a record, which may end in a separator that the header lacks
	ahead  []row          // read and not yet returned
	spare  []values.Value // the cells of the record before
	line   int
	count  int
	// A block of a file may have records before it, and after it.
	before, after bool
}

func newTable(head []row, more func(spare []values.Value) (row, error), unit string, o Options) (*table, error) {
	at, err := findHeader(head, o)
	if err != nil {
		return nil, err
	}
	if at == len(head) {
		return nil, ErrEmpty
	}
	t := &table{options: o, more: more, unit: unit, start: head[at].line, names: make([]string, len(head[at].cells))}
	if !o.NoHeader {
		t.header = head[at]
		for i, v := range t.header.cells {
			t.names[i] = v.Text
		}
		at++
	}
	t.ahead = slices.DeleteFunc(head[at:], t.skips)
	t.width = len(t.names)
	if len(t.ahead) > 0 && !slices.ContainsFunc(t.ahead, func(r row) bool { return len(r.cells) != t.width+1 || !r.cells[t.width].Blank() }) {
		t.width++
	}
	return t, nil
}

// skips reports whether r is a blank row that is not a record.
func (t *table) skips(r row) bool {
	switch {
	case !r.blank():
		return false
	case len(r.cells) < len(t.names) || t.options.BlankRows == "skip":
		return true
	case t.options.BlankRows == "keep" || len(t.names) == 1:
		return false
	}
	// Quotes around nothing, where the header has none, are empty text written on purpose.
	quoted := func(v values.Value) bool { return v.Form == values.Quoted }
	return !slices.ContainsFunc(r.cells, quoted) || !slices.ContainsFunc(t.header.cells, func(v values.Value) bool { return !quoted(v) })
}

// Names implements Reader.
func (t *table) Names() []string { return t.names }

// Position implements Reader.
func (t *table) Position() string { return fmt.Sprintf("%s %d", t.unit, t.line) }

// Line implements Reader.
func (t *table) Line() int { return t.line }

// Next implements Reader.
func (t *table) Next() ([]values.Value, error) {
	for len(t.ahead) < t.options.Footer+2 { // one more than needed, to know the last record
		r, err := t.more(t.spare)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if t.spare = nil; !t.skips(r) {
			t.ahead = append(t.ahead, r)
		}
	}
	if len(t.ahead) <= t.options.Footer {
		return nil, io.EOF
	}
	if ended, err := t.atReportFooter(); ended || err != nil {
		return nil, cmp.Or(err, io.EOF)
	}
	r := t.ahead[0]
	t.ahead = slices.Delete(t.ahead, 0, 1)
	t.line, t.spare = r.line, r.cells
	t.count++
	last := len(t.ahead) == 0 && t.count > 1 && !t.after
	if last && !t.options.KeepTotals && r.isTotals() {
		return nil, fmt.Errorf("%s looks like a row of totals; give --footer 1 to leave it out, or --footer 0 to read it as a record", t.Position())
	}
	for len(r.cells) < len(t.names) && t.names[len(r.cells)] == "" && !t.options.NoHeader {
		r.cells = append(r.cells, values.Value{})
	}
	if n := len(t.names); len(r.cells) == n || len(r.cells) == t.width && r.cells[n].Blank() {
		return r.cells[:n], nil
	}
	return r.cells, t.misshapen(r, last)
}

// atReportFooter reports whether all that is left is what Salesforce puts under
// a report: blank lines, its name, a copyright notice and a few lines more.
func (t *table) atReportFooter() (bool, error) {
	const longest = 10
	first := t.ahead[0]
	if first.at(0).Text != "" && first.at(1).Text != "" || t.after || t.options.KeepTotals || len(t.ahead) < 2 || !t.ahead[1].isNotice() && !first.blank() {
		return false, nil
	}
	for len(t.ahead) <= longest {
		r, err := t.more(nil)
		if errors.Is(err, io.EOF) {
			rest := slices.DeleteFunc(slices.Clone(t.ahead), row.blank)
			return len(rest) > 1 && rest[1].isNotice() && !slices.ContainsFunc(rest, func(r row) bool { return r.filled() > 1 }), nil
		} else if err != nil {
			return false, err
		}
		if !t.skips(r) {
			t.ahead = append(t.ahead, r)
		}
	}
	return false, nil
}

func (r row) isNotice() bool {
	return slices.ContainsFunc(r.cells, func(v values.Value) bool {
		return strings.HasPrefix(v.Text, "Copyright (c) ") && strings.Contains(strings.ToLower(v.Text), "salesforce")
	})
}

func (t *table) misshapen(r row, last bool) error {
	advice := "a value may be missing, or a line break may need quotes around it"
	switch wide := len(r.cells) > len(t.names); {
	case wide && t.count == 1 && !t.before:
		advice = "put quotes around a value that holds the separator, or give --separator or --header"
	case wide:
		advice = "put quotes around a value that holds the separator"
	case last:
		advice = "the file may be cut short; if the line is a footnote, give --footer 1"
	}
	var shown []string
	for _, v := range r.cells {
		shown = append(shown, v.Text)
	}
	return &ShapeError{position: t.Position(), Fault: fmt.Sprintf("has %s where the header has %d, in %s; %s",
		english.Plural(len(r.cells), "field", ""), len(t.names), values.Excerpt(strings.Join(shown, t.options.Separator)), advice)}
}

// isTotals reports whether a row is a label such as Total and otherwise only numbers.
func (r row) isTotals() bool {
	at := slices.IndexFunc(r.cells, func(v values.Value) bool { return !v.Blank() })
	return at >= 0 && isTotalsLabel(r.cells[at].Text) && r.filled() > 1 &&
		!slices.ContainsFunc(r.cells[at+1:], func(v values.Value) bool { return !v.Blank() && !v.Typed() })
}

// isTotalsLabel reports whether text is what people write beside a row of totals.
func isTotalsLabel(text string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(strings.TrimRight(text, ": ")))
}
