package cli

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gocarina/gocsv"

	"tarn/lake"
)

// printListing prints records whose fields have csv tags. In a table, the tag
// show:"bytes", "count", "mark", "ago" or "ms" rewords a value for a person.
func printListing[T any](a *app, records []T) error {
	var lines collected
	if err := gocsv.MarshalCSV(records, &lines); err != nil {
		return err
	}
	var rows lake.Rows
	columns := reflect.VisibleFields(reflect.TypeFor[T]())
	for i, name := range lines[0] {
		kind := map[reflect.Kind]lake.Kind{reflect.Int: lake.Integer, reflect.Int64: lake.Integer, reflect.Bool: lake.Boolean}[columns[i].Type.Kind()]
		if a.format == tableFormat {
			name = strings.TrimSuffix(name, "_ms") // each value says its own unit
		}
		rows.Fields = append(rows.Fields, lake.Field{Name: name, Type: max(kind, lake.Text).Type()})
	}
	for _, line := range lines[1:] {
		cells := make([]lake.Cell, len(line))
		for i, text := range line {
			if cells[i].Text = text; a.format == tableFormat {
				cells[i].Text = reword(text, columns[i].Tag.Get("show"))
			}
			cells[i].Null = text == "" && a.format == csvFormat // a blank, not quoted empty text
		}
		rows.Cells = append(rows.Cells, cells)
	}
	return a.printRows(rows)
}

func reword(text, show string) string {
	n, _ := strconv.ParseInt(text, 10, 64)
	switch moment, err := time.Parse(time.RFC3339, text); {
	case show == "bytes":
		return humanize.Bytes(uint64(n))
	case show == "count":
		return humanize.Comma(n)
	case show == "mark":
		return map[string]string{"true": "yes"}[text]
	case show == "ms":
		return (time.Duration(n) * time.Millisecond).String()
	case show == "ago" && err == nil:
		return humanize.Time(moment)
	}
	return text
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// collected takes the lines that gocsv makes of records.
type collected [][]string

func (c *collected) Write(line []string) error {
	*c = append(*c, append([]string(nil), line...))
	return nil
}

func (*collected) Flush() {}

func (*collected) Error() error { return nil }
