package records

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// cell is what a sheet stores of one cell. excelize gives a cell's kind and
// style only after building the whole sheet, at several times the cost of one walk over it.
type cell struct {
	x, y    int    // from 1
	kind    string // the attribute t of ECMA-376, 18.18.11
	style   int
	formula bool
	text    string
}

func (c cell) isText() bool { return c.kind == "s" || c.kind == "inlineStr" }

func (c cell) ref() string {
	ref, _ := excelize.CoordinatesToCellName(c.x, c.y) // both are in range
	return ref
}

// grid is the cells of a sheet, and the rectangle from A1 that holds their values.
type grid struct {
	cells         []cell
	merged        [][2]cell // corners
	width, height int
}

// part returns a file of the workbook, or nil.
func (b *workbook) part(name string) (content []byte) {
	for key, value := range b.Pkg.Range {
		if key, _ := key.(string); strings.EqualFold(key, name) {
			content, _ = value.([]byte)
		}
	}
	return content
}

// related returns the name of the part that another refers to by an id or a type, or "".
func (b *workbook) related(ctx context.Context, from, idOrType string) (name string, err error) {
	dir, file := path.Split(from)
	err = b.walk(ctx, dir+"_rels/"+file+".rels", func(e xml.StartElement) error {
		if attribute(e, "Id") == idOrType || path.Base(attribute(e, "Type")) == idOrType {
			if name = strings.ReplaceAll(attribute(e, "Target"), `\`, "/"); !path.IsAbs(name) {
				name = path.Join(dir, name)
			}
		}
		return nil
	}, func(string, []byte) error { return nil })
	return strings.TrimPrefix(name, "/"), err
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walk shows each element of a part to start, and then to end with the text of all the values in it
// since the last cell or shared string began. Guides to pronunciation are left out.
func (b *workbook) walk(ctx context.Context, name string, start func(xml.StartElement) error, end func(name string, text []byte) error) error {
	d := xml.NewDecoder(bytes.NewReader(b.part(name)))
	d.CharsetReader = b.CharsetReader
	var open []string
	var text []byte
	for count := 1; ; count++ {
		token, err := d.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			if open = append(open, t.Name.Local); t.Name.Local == "c" || t.Name.Local == "si" || t.Name.Local == "is" {
				text = text[:0]
			}
			err = start(t)
		case xml.CharData:
			if n := len(open); n > 1 && (open[n-1] == "v" || open[n-1] == "t" && open[n-2] != "rPh") {
				text = append(text, t...)
			}
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1] != t.Name.Local {
				err = fmt.Errorf("</%s> closes nothing", t.Name.Local)
			} else if open, err = open[:len(open)-1], end(t.Name.Local, text); len(open) == 0 && err == nil {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			err = errors.New("it is missing or cut short")
		}
		if err != nil {
			return fmt.Errorf("the workbook is damaged in %s: %w", name, err)
		} else if count%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

var escapes = regexp.MustCompile(`(_x[0-9a-fA-F]{4}_)+`)

// unescape reads the form, such as _x000D_, that a workbook has for characters that XML lacks.
func unescape(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return escapes.ReplaceAllStringFunc(string(text), func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16) // the pattern has checked it
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// readShared finds the workbook's main part, and reads the texts that its cells refer to by number.
func (b *workbook) readShared(ctx context.Context) (err error) {
	if b.main, err = b.related(ctx, "", "officeDocument"); err != nil {
		return err
	}
	name, err := b.related(ctx, b.main, "sharedStrings")
	if name = cmp.Or(name, "xl/sharedStrings.xml"); len(b.part(name)) == 0 || err != nil {
		return err
	}
	return b.walk(ctx, name, func(xml.StartElement) error { return nil }, func(name string, text []byte) error {
		if name == "si" {
			b.shared = append(b.shared, unescape(text))
		}
		return nil
	})
}

// readGrid reads the sheet that has the given id among the main part's relations.
func (b *workbook) readGrid(ctx context.Context, id string) (*grid, error) {
	name, err := b.related(ctx, b.main, id)
	if err != nil {
		return nil, err
	}
	g, c := &grid{}, cell{}
	return g, b.walk(ctx, name, func(e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "row":
			if c.x, c.y = 0, c.y+1; attribute(e, "r") != "" {
				c.y, err = strconv.Atoi(attribute(e, "r"))
			}
		case "c":
			c = cell{x: c.x + 1, y: c.y, kind: attribute(e, "t")}
			if ref := attribute(e, "r"); ref != "" {
				c.x, c.y, err = excelize.CellNameToCoordinates(ref)
			}
			if style := attribute(e, "s"); style != "" && err == nil {
				c.style, err = strconv.Atoi(style)
			}
		case "f":
			c.formula = true
		case "mergeCell":
			err = g.merge(attribute(e, "ref"))
		}
		return err
	}, func(name string, text []byte) error {
		if name != "c" {
			return nil
		}
		if c.kind == "s" && len(text) > 0 {
			i, err := strconv.Atoi(string(bytes.TrimSpace(text)))
			if err != nil || i < 0 || i >= len(b.shared) {
				return fmt.Errorf("the text of cell %s is missing", c.ref())
			}
			c.text = b.shared[i]
		} else {
			c.text = unescape(text)
		}
		return g.add(c)
	})
}

func (g *grid) add(c cell) error {
	if c.y < 1 || c.y > excelize.TotalRows || c.x > excelize.MaxColumns {
		return fmt.Errorf("no sheet has a row %d with a column %d", c.y, c.x)
	}
	if c.text != "" || c.formula {
		g.width, g.height = max(g.width, c.x), max(g.height, c.y)
	} else if !c.isText() {
		return nil
	}
	g.cells = append(g.cells, c)
	return nil
}

func (g *grid) merge(area string) error {
	from, to, ok := strings.Cut(area, ":")
	if !ok {
		return nil
	}
	x1, y1, err1 := excelize.CellNameToCoordinates(from)
	x2, y2, err2 := excelize.CellNameToCoordinates(to)
	g.merged = append(g.merged, [2]cell{{x: min(x1, x2), y: min(y1, y2)}, {x: max(x1, x2), y: max(y1, y2)}})
	return errors.Join(err1, err2)
}
