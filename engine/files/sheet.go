package files

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"tarn/engine/files/values"
	"tarn/lake"
)

// sheetWriter writes a workbook of one sheet. What a spreadsheet would round
// or shift, such as a long id or an instant, goes in as text.
type sheetWriter struct {
	out    io.Writer
	book   *excelize.File
	stream *excelize.StreamWriter
	fields lake.Fields
	styles []int // by field
	rows   int
}

func newSheetWriter(out io.Writer) *sheetWriter {
	return &sheetWriter{out: out, book: excelize.NewFile()}
}

func (w *sheetWriter) Begin(fields lake.Fields) (err error) {
	w.fields = fields
	if w.stream, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err != nil {
		return err
	}
	names := make([]any, len(fields))
	for i, f := range fields {
		if err := checkSheetText(f.Name); err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
		format := numberFormat(f.Type)
		style, err := w.book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		if err != nil {
			return err
		}
		w.styles, names[i] = append(w.styles, style), f.Name
	}
	// A date that is wider than its column shows as ####.
	return errors.Join(w.stream.SetColWidth(1, len(fields), 20), w.stream.SetRow("A1", names))
}

func numberFormat(t lake.Type) string {
	switch t.Kind {
	case lake.Integer, lake.Decimal:
		return strings.TrimSuffix("0."+strings.Repeat("0", min(t.Scale, 30)), ".")
	case lake.Float, lake.Boolean:
		return "General"
	case lake.Date:
		return "yyyy-mm-dd"
	case lake.Datetime:
		return "yyyy-mm-dd hh:mm:ss"
	}
	return "@"
}

func (w *sheetWriter) Row(cells []lake.Cell) error {
	if w.rows++; w.rows >= excelize.TotalRows {
		return fmt.Errorf("a sheet holds only %d rows under its header; export to CSV or Parquet", excelize.TotalRows-1)
	}
	row := make([]any, len(cells))
	for i, cell := range cells {
		if err := checkSheetText(cell.Text); err != nil {
			return fmt.Errorf("row %d, field %q: %w", w.rows, w.fields[i].Name, err)
		}
		if !cell.Null {
			row[i] = excelize.Cell{StyleID: w.styles[i], Value: sheetValue(w.fields[i].Type, cell.Text)}
		}
	}
	return w.stream.SetRow("A"+strconv.Itoa(w.rows+1), row)
}

// sheetValue returns a value for excelize, whose interface is untyped.
func sheetValue(t lake.Type, text string) any {
	switch t.Kind {
	case lake.Boolean:
		return text == "true"
	case lake.Integer, lake.Decimal, lake.Float:
		mantissa, _, _ := strings.Cut(text, "e")
		digits := strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")
		if n, err := strconv.ParseFloat(text, 64); err == nil && n-n == 0 && len(digits) <= 15 {
			return n
		}
	case lake.Date, lake.Datetime:
		// Spreadsheets keep milliseconds, and disagree about days before March 1900.
		moment, err := time.Parse(time.DateTime[:min(len(text), len(time.DateTime))], text)
		if err == nil && text >= "1900-03" && moment.Nanosecond()%1e6 == 0 {
			return values.SerialEpoch + float64(moment.UnixMilli())/86_400_000
		}
	}
	return text
}

var outsideXML = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]`)

// checkSheetText refuses text that excelize would cut or change without a word.
func checkSheetText(text string) error {
	if outsideXML.MatchString(text) {
		return errors.New("a sheet cannot hold a control character; export to CSV or Parquet")
	}
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return fmt.Errorf("a cell of a sheet holds only %d characters; export to CSV or Parquet", excelize.TotalCellChars)
	}
	return nil
}

func (w *sheetWriter) finish() (int64, error) {
	if err := w.stream.Flush(); err != nil {
		return 0, err
	}
	return int64(w.rows), w.book.Write(w.out)
}

func (w *sheetWriter) close() { _ = w.book.Close() } // it only removes temporary files
