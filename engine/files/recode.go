package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"tarn/engine/duck"
	"tarn/engine/files/values"
	"tarn/lake"
	"tarn/lake/window"
)

// errNotForDuckDB marks a Parquet file that DuckDB cannot read, or would misread.
var errNotForDuckDB = errors.New("this cannot be read as Parquet")

var belowMicroseconds = regexp.MustCompile(`(\.\d{6})\d+`)

// recode copies a Parquet file through the viewer's reader, which knows some old
// and some new forms that DuckDB does not. So what can be viewed can be imported.
func recode(ctx context.Context, db *duck.DB, in input, o Options, cause error) (input, error) {
	table, err := window.Open(in.path)
	if err != nil || table.Len() == 0 {
		return in, cause
	}
	names, err := fieldNames(table.Fields().Names())
	if err != nil {
		return in, err
	}
	var fields lake.Fields
	var profiles []*values.Profile
	for i, f := range table.Fields() {
		fields, profiles = append(fields, lake.Field{Name: names[i], Type: f.Type}), append(profiles, &values.Profile{Want: f.Type})
	}
	columns := values.Decide(profiles, values.Rules{Decimal: "point"})
	out, err := newSpool(db, fields)
	if err != nil {
		return in, err
	}
	defer out.discard()
	for out.rows < table.Len() {
		rows, err := table.Read(ctx, out.rows, max(1, 500_000/len(fields)), nil)
		if err != nil {
			return in, err
		}
		for _, cells := range rows.Cells {
			for i, column := range columns {
				if cells[i], err = recodeCell(cells[i], column, o); err != nil {
					return in, fmt.Errorf("field %q: row %d: %w", names[i], out.rows+1, err)
				}
			}
			if err := out.add(cells); err != nil {
				return in, err
			}
		}
	}
	source, err := out.load(ctx, db)
	if err == nil {
		in.path, in.size, in.temporary = source.Staged[0].Path, source.Staged[0].Size, true
	}
	return in, err
}

func recodeCell(cell lake.Cell, column *values.Column, o Options) (lake.Cell, error) {
	switch t := column.Type; {
	case cell.Null:
	case t.Nested() || t.Kind == lake.Bytes:
		return column.Convert(values.Value{Form: values.Literal, Text: cell.Text})
	case t.Temporal() && belowMicroseconds.MatchString(cell.Text):
		if o.Nanoseconds != "drop" {
			return cell, tooFine(cell.Text)
		}
		cell.Text = belowMicroseconds.ReplaceAllString(cell.Text, "$1")
	}
	return cell, nil
}
