package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tarn/lake"
)

const (
	// measuredRows is how many rows a table waits for before it settles its widths.
	measuredRows = 1000
	// widestCell is where a cell is cut on a terminal, and where padding stops elsewhere.
	widestCell = 60
	// nullMark is not "null", so that it differs from any ordinary text.
	nullMark = "∅"
)

// tablePrinter prints aligned columns, with numbers to the right.
type tablePrinter struct {
	out *bufio.Writer
	// cut is true on a terminal, where one long cell would wrap every line.
	cut bool
	// title, if there is one, heads a table that is left out when it has no rows.
	title string

	fields  lake.Fields
	waiting [][]string
	widths  []int
}

func (p *tablePrinter) Begin(fields lake.Fields) error {
	p.fields = fields
	header := make([]lake.Cell, len(fields))
	for i, f := range fields {
		header[i].Text = f.Name
	}
	return p.Row(header)
}

func (p *tablePrinter) Row(cells []lake.Cell) error {
	line := make([]string, len(cells))
	for i, cell := range cells {
		if line[i] = lake.Printable(cell.Text); cell.Null {
			line[i] = nullMark
		} else if p.cut && i < len(cells)-1 {
			line[i] = ansi.Truncate(line[i], widestCell, "…")
		}
	}
	if p.waiting = append(p.waiting, line); p.widths == nil && len(p.waiting) < measuredRows {
		return nil
	}
	return p.flush()
}

func (p *tablePrinter) flush() error {
	if p.widths == nil && p.title != "" {
		if len(p.waiting) == 1 {
			return nil
		}
		fmt.Fprintln(p.out, printableLines(p.title))
	}
	if p.widths == nil {
		p.widths = make([]int, len(p.fields))
		for _, line := range p.waiting {
			for i, text := range line {
				p.widths[i] = min(max(p.widths[i], ansi.StringWidth(text)), widestCell)
			}
		}
	}
	for _, line := range p.waiting {
		for i, text := range line {
			padding := strings.Repeat(" ", max(p.widths[i]-ansi.StringWidth(text), 0))
			if line[i] = text + padding; p.fields[i].Type.Numeric() {
				line[i] = padding + text
			}
		}
		if _, err := p.out.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n"); err != nil {
			return err
		}
	}
	p.waiting = p.waiting[:0]
	return nil
}

func (p *tablePrinter) End() error {
	if err := p.flush(); err != nil {
		return err
	}
	return p.out.Flush()
}
