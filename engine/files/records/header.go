package records

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tarn/engine/files/values"
)

// headRows is how many rows are looked at to find the header.
const headRows = 100

// row is a line of a CSV file or a row of a sheet.
type row struct {
	line  int
	cells []values.Value
}

func (r row) filled() (n int) {
	for _, v := range r.cells {
		if !v.Blank() {
			n++
		}
	}
	return n
}

// blank reports whether a row holds nothing.
func (r row) blank() bool {
	return !slices.ContainsFunc(r.cells, func(v values.Value) bool { return !v.Blank() })
}

func (r row) at(i int) values.Value {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return values.Value{}
}

// findHeader returns the index of the row that holds the field names, or
// len(head) if there is none. It passes over a title only when the file shows
// that it is one, since otherwise a record would be taken for the header.
func findHeader(head []row, o Options) (int, error) {
	first := slices.IndexFunc(head, func(r row) bool { return !r.blank() })
	if first < 0 {
		return len(head), nil
	}
	if o.Header > 0 || o.NoHeader {
		return first, nil
	}
	at := first
	for at < len(head) && !namesMost(head[at], head[at+1:]) {
		at++
	}
	switch {
	case at == first || at == len(head) || slices.ContainsFunc(head[at].cells, isData):
		return first, checkHeader(head[first], head[first+1:])
	case head[at-1].blank() || isTitle(head[first:at], head[at], head[at+1:]):
		return at, checkHeader(head[at], head[at+1:])
	case len(head[first].cells) < len(head[at].cells):
		return first, nil // which fails on the first wider row
	}
	return at, fmt.Errorf("the field names may be on line %d or on line %d; give --header %[1]d or --header %[2]d", head[first].line, head[at].line)
}

// namesMost reports whether r has a name for the columns in use below it. A
// few may lack one, as the index column that pandas and R write does.
func namesMost(r row, below []row) bool {
	// A stray long row should not count, so take the width of the middle one.
	var widths []int
	for _, b := range below {
		if !b.blank() {
			widths = append(widths, len(b.cells))
		}
	}
	if r.blank() || len(widths) == 0 {
		return !r.blank()
	}
	slices.Sort(widths)
	var unnamed []int
	for i := range widths[len(widths)/2] {
		if r.at(i).Blank() && slices.ContainsFunc(below, func(b row) bool { return !b.at(i).Blank() }) {
			unnamed = append(unnamed, i)
		}
	}
	return len(unnamed)*3 <= r.filled() || slices.Equal(unnamed, []int{0})
}

// isTitle reports whether the rows above a header are single phrases that cannot be the header themselves.
func isTitle(above []row, header row, below []row) bool {
	for _, r := range above {
		if r.filled() > 1 && !strings.HasPrefix(r.cells[0].Text, "#") {
			return false
		}
	}
	return strings.HasPrefix(above[0].cells[0].Text, "#") || len(above[0].cells) == len(header.cells) || len(typedColumns(header, below)) > 0
}

// typedColumns returns the columns in which the rows hold only numbers or dates.
func typedColumns(header row, rows []row) (columns []int) {
	rows = rows[:min(len(rows), 10)]
	for i := range header.cells {
		if slices.ContainsFunc(rows, func(r row) bool { return r.at(i).Typed() }) &&
			!slices.ContainsFunc(rows, func(r row) bool { return !r.at(i).Blank() && !r.at(i).Typed() }) {
			columns = append(columns, i)
		}
	}
	return columns
}

var (
	year = regexp.MustCompile(`^\s*(19|20)\d\d\s*$`)
	unit = regexp.MustCompile(`^\s*([(\[].{1,12}[)\]]|[%$€£¥]|USD|EUR|GBP|JPY|[kmc]?[gm]|m?[sl]|min|h|kWh|°[CF])\s*$`)
)

// isData reports whether v is unlike a field's name. Years often are names.
func isData(v values.Value) bool { return v.Typed() && !year.MatchString(v.Text) }

// checkHeader refuses a header that looks like a record, or that has a row of units under it.
func checkHeader(header row, below []row) error {
	typed := typedColumns(header, below)
	if slices.ContainsFunc(typed, func(i int) bool { return isData(header.cells[i]) }) &&
		!slices.ContainsFunc(typed, func(i int) bool { return !header.cells[i].Blank() && !header.cells[i].Typed() }) {
		return fmt.Errorf("line %d looks like a record, not like field names; give --header none, or --header %[1]d if they are names", header.line)
	}
	if len(below) < 2 || below[0].blank() {
		return nil
	}
	units, typed := below[0], typedColumns(header, below[1:])
	if slices.ContainsFunc(typed, func(i int) bool { return unit.MatchString(units.at(i).Text) }) && !slices.ContainsFunc(units.cells, values.Value.Typed) {
		return fmt.Errorf("line %d looks like a row of units under the field names; delete it, or give --header %d to read it as a record", units.line, header.line)
	}
	return nil
}
