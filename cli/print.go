package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/lake"
)

type format string

const (
	tableFormat format = "table"
	csvFormat   format = "csv"
	jsonFormat  format = "json"
)

var formats = []string{string(tableFormat), string(csvFormat), string(jsonFormat)}

// printer prints rows as they come.
type printer interface {
	duck.Sink
	End() error
}

func (a *app) printer() printer {
	out := bufio.NewWriter(a.out)
	switch a.format {
	case csvFormat:
		return &csvPrinter{out: out, shown: isTerminal(a.out)}
	case jsonFormat:
		return &jsonPrinter{out: out}
	default:
		return &tablePrinter{out: out, cut: isTerminal(a.out)}
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (a *app) printRows(rows lake.Rows) error {
	p := a.printer()
	err := p.Begin(rows.Fields)
	for _, row := range rows.Cells {
		err = errors.Join(err, p.Row(row))
	}
	return errors.Join(err, p.End())
}

// printText prints a definition or SQL as it is, or made safe if a terminal will get it.
func (a *app) printText(text string) error {
	if isTerminal(a.out) {
		text = printableLines(text)
	}
	_, err := io.WriteString(a.out, text)
	return err
}

// printJSON prints a value that is not rows.
func printJSON[T any](a *app, value T) error {
	enc := json.NewEncoder(a.out)
	enc.SetEscapeHTML(false)
	return enc.Encode(value)
}

// csvPrinter keeps null and empty text apart, which encoding/csv cannot: only empty text is quoted.
type csvPrinter struct {
	out    *bufio.Writer
	fields lake.Fields
	// shown is true if a terminal, and not a program, will get the text.
	shown bool
}

func (p *csvPrinter) Begin(fields lake.Fields) error {
	header := make([]lake.Cell, len(fields))
	p.fields = make(lake.Fields, len(fields))
	for i, f := range fields {
		header[i], p.fields[i].Type = lake.Cell{Text: f.Name}, lake.Text.Type()
	}
	defer func() { p.fields = fields }()
	return p.Row(header)
}

func (p *csvPrinter) Row(cells []lake.Cell) error {
	values := make([]string, len(cells))
	for i, cell := range cells {
		text := cell.Text
		if p.fields[i].Type.Kind == lake.Text {
			text = files.SpreadsheetText(text)
		}
		if p.shown {
			text = lake.Printable(text)
		}
		if !cell.Null && (text == "" || strings.ContainsAny(text, "\",\r\n") || strings.TrimSpace(text) != text) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		values[i] = text
	}
	_, err := p.out.WriteString(strings.Join(values, ",") + "\n")
	return err
}

func (p *csvPrinter) End() error { return p.out.Flush() }

// jsonPrinter prints an array of objects, one to a line.
type jsonPrinter struct {
	out    *bufio.Writer
	fields lake.Fields
	rows   int
}

func (p *jsonPrinter) Begin(fields lake.Fields) error {
	p.fields = fields
	return p.out.WriteByte('[')
}

func (p *jsonPrinter) Row(cells []lake.Cell) error {
	separator := ",\n"
	if p.rows++; p.rows == 1 {
		separator = "\n"
	}
	_, err := p.out.WriteString(separator + lake.StructCell(p.fields, cells).Text)
	return err
}

func (p *jsonPrinter) End() error {
	end := "\n]\n"
	if p.rows == 0 {
		end = "]\n"
	}
	_, err := p.out.WriteString(end)
	return errors.Join(err, p.out.Flush())
}
