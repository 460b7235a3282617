package records

import (
	"cmp"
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
	g, err := b.choose(ctx, o.Sheet)
	if err != nil {
		return nil, err
	}
	properties, err := f.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	b.from1904 = properties.Date1904 != nil && *properties.Date1904

	if g.width*g.height > maxSheetCells {
		return nil, fmt.Errorf("the sheet %q spans more than the limit of %d cells", b.sheet, maxSheetCells)
	}
	rows, err := b.rows(ctx, g, o)
	if err != nil {
		return nil, err
	}
	return &Sheet{name: b.sheet, options: o, rows: rows[min(max(o.Header-1, 0), len(rows)):]}, nil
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
	main     string // the part that lists the sheets
	shared   []string
	sheet    string
	from1904 bool
	formats  map[int]string // by style
}

// choose picks the sheet and returns its cells.
func (b *workbook) choose(ctx context.Context, wanted string) (chosen *grid, err error) {
	if err := b.readShared(ctx); err != nil {
		return nil, err
	}
	chosen = &grid{}
	var used []string
	for i, name := range b.GetSheetList() {
		if visible, _ := b.GetSheetVisible(name); !lake.SameName(name, wanted) && (wanted != "" || !visible) {
			continue
		}
		g, err := b.readGrid(ctx, b.WorkBook.Sheets.Sheet[i].ID)
		if err != nil {
			return nil, err
		}
		if g.height > 0 || wanted != "" {
			b.sheet, chosen, used = name, g, append(used, strconv.Quote(name))
		}
	}
	switch {
	case len(used) > 1:
		return nil, fmt.Errorf("the workbook has the sheets %s; choose one, as in --sheet %s", strings.Join(used, ", "), used[0])
	case len(used) == 0 && wanted != "":
		return nil, lake.Unknown("sheet", wanted, b.GetSheetList())
	}
	return chosen, nil
}

func (b *workbook) rows(ctx context.Context, g *grid, o Options) ([]row, error) {
	rows := make([]row, g.height)
	for y := range rows {
		rows[y] = row{line: y + 1, cells: make([]values.Value, g.width)}
	}
	for _, c := range g.cells {
		if c.x > g.width || c.y > g.height || c.y < o.Header || o.Null != "" && c.text == o.Null {
			continue
		}
		v, err := b.value(c)
		if rows[c.y-1].cells[c.x-1] = v; err != nil || ctx.Err() != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("sheet %q, cell %s: %w", b.sheet, c.ref(), err))
		}
	}
	// What a merged cell covers is not empty text, whatever is stored there.
	left := g.width * g.height
	for _, corners := range g.merged {
		for y := corners[0].y; y <= min(corners[1].y, g.height) && corners[0].x <= g.width; y++ {
			for x := corners[0].x; x <= min(corners[1].x, g.width); x++ {
				if left--; left < 0 { // they overlap, which no spreadsheet allows
					return rows, nil
				}
				if v := &rows[y-1].cells[x-1]; v.Text == "" && (x > corners[0].x || y > corners[0].y) {
					*v = values.Value{}
				}
			}
		}
	}
	return rows, nil
}

func (b *workbook) value(c cell) (values.Value, error) {
	raw := c.text
	switch {
	case raw == "":
		return b.blank(c)
	case c.kind == "b":
		return values.Value{Form: values.Boolean, Text: strconv.FormatBool(raw == "1")}, nil
	case c.kind != "n" && c.kind != "":
		return values.Value{Form: values.String, Text: raw}, nil
	}
	n, err := strconv.ParseFloat(raw, 64)
	if err != nil {
		return values.Value{}, fmt.Errorf("%s is not a number", values.Excerpt(raw))
	}
	format, err := b.format(c.style)
	if err != nil {
		return values.Value{}, err
	}
	switch {
	case strings.ContainsAny(format, "ydhs") || strings.Contains(format, "mmm"):
		return values.Value{Form: values.String, Text: b.moment(n, format)}, nil
	case strings.HasPrefix(format, "00") && strings.Trim(format, "0-") == "": // a postal code, kept as a number and shown with its zeros
		shown, err := b.GetCellValue(b.sheet, c.ref())
		return values.Value{Form: values.Literal, Text: shown}, err
	case strings.ContainsAny(raw, ".eE"):
		// Past 15 digits, what a formula gives is noise that the spreadsheet never shows.
		if c.formula {
			n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
		}
		raw = lake.FloatCell(n, 64).Text
	}
	return values.Value{Form: values.Number, Text: raw}, nil
}

// blank tells empty text from a null, and both from a formula that was never worked out.
func (b *workbook) blank(c cell) (values.Value, error) {
	if c.isText() {
		return values.Value{Form: values.Quoted}, nil
	} else if c.kind == "str" {
		return values.Value{}, nil
	}
	formula, err := b.GetCellFormula(b.sheet, c.ref())
	if formula != "" {
		err = fmt.Errorf("the formula %s has no saved result; open the workbook in a spreadsheet and save it", values.Excerpt(formula))
	}
	return values.Value{}, err
}

// formatText matches the parts of a number format that are shown as they are, or that name a colour or a locale.
var formatText = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]`)

// format returns the letters and digits of a style's number format, in lower case.
func (b *workbook) format(id int) (string, error) {
	if format, ok := b.formats[id]; ok || id == 0 {
		return format, nil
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
