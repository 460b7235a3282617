package records

import (
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"tarn/engine/files/values"
	"tarn/lake"
)

// MaxWorkbookBytes limits a workbook's unpacked size, since a sheet takes many times that in memory.
const MaxWorkbookBytes = 128 << 20

// maxSheetCells limits the rectangle that holds a sheet's values.
const maxSheetCells = 10_000_000

// Sheet is the values of one sheet of a workbook.
type Sheet struct {
	name    string
	rows    []row
	options Options
}

// ReadSheet reads the sheet that the options name, or else the only one in use.
func ReadSheet(ctx context.Context, file io.Reader, o Options) (*Sheet, error) {
	f, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: MaxWorkbookBytes})
	if err != nil {
		return nil, fmt.Errorf("this is not an xlsx workbook, or it unpacks to more than the limit of %d MB; save it as CSV (%w)", MaxWorkbookBytes>>20, err)
	}
	defer func() { _ = f.Close() }() // nothing was written
	b := workbook{File: f, formats: map[int]string{}}
	raw, err := b.choose(o.Sheet)
	if err != nil {
		return nil, err
	}
	properties, err := f.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	b.from1904 = properties.Date1904 != nil && *properties.Date1904

	width := 0
	for _, texts := range raw {
		width = max(width, len(texts))
	}
	if width*len(raw) > maxSheetCells {
		return nil, fmt.Errorf("the sheet %q spans more than the limit of %d cells", b.sheet, maxSheetCells)
	}
	s := &Sheet{name: b.sheet, options: o}
	for y := max(o.Header-1, 0); y < len(raw) && ctx.Err() == nil; y++ {
		r := row{line: y + 1, cells: make([]values.Value, width)}
		for x, text := range append(raw[y], make([]string, width-len(raw[y]))...) {
			ref, _ := excelize.CoordinatesToCellName(x+1, y+1) // both are in range
			if r.cells[x], err = b.value(ref, text); err != nil {
				return nil, fmt.Errorf("sheet %q, cell %s: %w", b.sheet, ref, err)
			}
			if o.Null != "" && text == o.Null {
				r.cells[x] = values.Value{}
			}
		}
		s.rows = append(s.rows, r)
	}
	return s, ctx.Err()
}

// Open returns a reader at the start of the sheet.
func (s *Sheet) Open() (Reader, error) {
	head := min(len(s.rows), headRows)
	rest := s.rows[head:]
	return newTable(slices.Clone(s.rows[:head]), func([]values.Value) (r row, err error) {
		if len(rest) == 0 {
			return r, io.EOF
		}
		r, rest = rest[0], rest[1:]
		return r, nil
	}, fmt.Sprintf("sheet %q, row", s.name), s.options)
}

type workbook struct {
	*excelize.File
	sheet    string
	from1904 bool
	formats  map[int]string // by style
}

// choose picks the sheet and returns its stored values.
func (b *workbook) choose(wanted string) (raw [][]string, err error) {
	var used []string
	for _, name := range b.GetSheetList() {
		if visible, _ := b.GetSheetVisible(name); !lake.SameName(name, wanted) && (wanted != "" || !visible) {
			continue
		}
		rows, err := b.GetRows(name, excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 || wanted != "" {
			b.sheet, raw, used = name, rows, append(used, strconv.Quote(name))
		}
	}
	switch {
	case len(used) > 1:
		return nil, fmt.Errorf("the workbook has the sheets %s; choose one, as in --sheet %s", strings.Join(used, ", "), used[0])
	case len(used) == 0 && wanted != "":
		return nil, lake.Unknown("sheet", wanted, b.GetSheetList())
	}
	return raw, nil
}

func (b *workbook) value(ref, raw string) (values.Value, error) {
	kind, err := b.GetCellType(b.sheet, ref)
	switch {
	case err != nil:
		return values.Value{}, err
	case raw == "":
		return b.blank(ref, kind)
	case kind == excelize.CellTypeBool:
		return values.Value{Form: values.Boolean, Text: strconv.FormatBool(raw == "1")}, nil
	case kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return values.Value{Form: values.String, Text: raw}, nil
	}
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return values.Value{}, fmt.Errorf("%s is not a number", values.Excerpt(raw))
	}
	format, err := b.format(ref)
	if err != nil {
		return values.Value{}, err
	}
	switch {
	case strings.ContainsAny(format, "ydhs") || strings.Contains(format, "mmm"):
		return values.Value{Form: values.String, Text: b.moment(n, format)}, nil
	case paddedFormat.MatchString(format): // a postal code, kept as a number and shown with its zeros
		shown, err := b.GetCellValue(b.sheet, ref)
		return values.Value{Form: values.Literal, Text: shown}, err
	case strings.ContainsAny(raw, ".eE"):
		// Past 15 digits, what a formula gives is noise that the spreadsheet never shows.
		if formula, _ := b.GetCellFormula(b.sheet, ref); formula != "" {
			n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
		}
		raw = lake.FloatCell(n, 64).Text
	}
	return values.Value{Form: values.Number, Text: raw}, nil
}

// blank tells empty text from a null, and both from a formula that was never worked out.
func (b *workbook) blank(ref string, kind excelize.CellType) (values.Value, error) {
	if whole, err := b.GetCellValue(b.sheet, ref); err != nil || whole != "" {
		return values.Value{}, err // part of a merged cell
	}
	if kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString {
		return values.Value{Form: values.Quoted}, nil
	}
	formula, err := b.GetCellFormula(b.sheet, ref)
	if formula != "" && kind != excelize.CellTypeFormula {
		err = fmt.Errorf("the formula %s has no saved result; open the workbook in a spreadsheet and save it", values.Excerpt(formula))
	}
	return values.Value{}, err
}

var (
	paddedFormat = regexp.MustCompile(`^00[0-]*$`)
	// formatText matches the parts of a number format that are shown as they are, or that name a colour or a locale.
	formatText = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]`)
)

// format returns the letters and digits of a cell's number format, in lower case.
func (b *workbook) format(ref string) (string, error) {
	id, err := b.GetCellStyle(b.sheet, ref)
	if format, ok := b.formats[id]; ok || err != nil || id == 0 {
		return format, err
	}
	style, err := b.GetStyle(id)
	if err != nil {
		return "", err
	}
	// The formats that are known by number alone are listed in ECMA-376, 18.8.30.
	switch n := style.NumFmt; {
	case style.CustomNumFmt != nil:
		b.formats[id] = formatText.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
	case n == 22:
		b.formats[id] = "ymd hms"
	case n >= 18 && n <= 21 || n >= 32 && n <= 35 || n >= 45 && n <= 47:
		b.formats[id] = "hms"
	case n >= 14 && n <= 17 || n >= 27 && n <= 36 || n >= 50 && n <= 58:
		b.formats[id] = "ymd"
	default:
		b.formats[id] = ""
	}
	return b.formats[id], nil
}

// moment spells a count of days as a date, a datetime or a length of time. Spreadsheets keep milliseconds.
func (b *workbook) moment(days float64, format string) string {
	ms := int64(math.Round(days * 86_400_000))
	if !strings.ContainsAny(format, "yd") && !strings.Contains(format, "mmm") {
		sign := ""
		if ms < 0 {
			sign, ms = "-", -ms
		}
		return fmt.Sprintf("%s%02d%s", sign, ms/3_600_000, time.UnixMilli(ms).UTC().Format(":04:05.999"))
	}
	if b.from1904 {
		days += 1462
	} else if days >= 1 && days < 60 { // Excel counts a 29 February 1900
		days++
	}
	kind := lake.Date
	if ms%86_400_000 != 0 || strings.ContainsAny(format, "hs") {
		kind = lake.Datetime
	}
	return lake.TimeCell(values.FromSerial(days), kind).Text
}
