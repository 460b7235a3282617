// Package configcsv reads the small tables that configure tarn, such as field
// lists and rule mappings, into structs.
package configcsv

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/lake"
)

// maxRows bounds a table of settings, which is held in memory.
const maxRows = 100_000

// Read reads a table into structs whose string fields have csv tags. It goes
// through the same reader as data, so the table may be saved in any way that
// an import takes. required names the columns that it must have.
func Read[T any](ctx context.Context, db *duck.DB, path string, required ...string) ([]T, error) {
	var columns lake.Fields
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		columns = append(columns, lake.Field{Name: f.Tag.Get("csv"), Type: lake.Text.Type()})
	}
	source, err := files.Open(ctx, db, []string{path}, files.Options{Types: columns})
	if err != nil {
		return nil, err
	}
	name := filepath.Base(path)
	if source.Rows > maxRows {
		return nil, fmt.Errorf("%s has %d rows; a table of settings has at most %d", name, source.Rows, maxRows)
	}
	header, err := spell(source.Fields.Names(), columns.Names())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if !lake.HasNames(header, required) {
		return nil, fmt.Errorf("%s needs the columns %s", name, strings.Join(required, " and "))
	}
	rows, err := db.Rows(ctx, source.SQL)
	if err != nil {
		return nil, err
	}
	lines := table{header}
	for _, row := range rows.Cells {
		line := make([]string, len(row))
		for i, cell := range row {
			line[i] = strings.TrimSpace(cell.Text)
		}
		lines = append(lines, line)
	}
	var out []T
	err = gocsv.UnmarshalCSV(&lines, &out)
	return out, err
}

// spell returns a header with its known columns as tarn spells them. Others, such as
// remarks, are passed over, unless one may be meant for a column that the table lacks.
func spell(header, known []string) ([]string, error) {
	bare := func(name string) string { return strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(name)) }
	spelt := slices.Clone(header)
	for _, column := range known {
		if i := slices.IndexFunc(header, func(name string) bool { return bare(name) == bare(column) }); i >= 0 {
			spelt[i] = column
		}
	}
	for _, name := range spelt {
		for _, column := range known {
			resembles := strings.Contains(bare(name), bare(column)) || lake.Nearest(name, []string{column}) != ""
			if resembles && !slices.Contains(known, name) && !slices.Contains(spelt, column) {
				return nil, fmt.Errorf("unknown column %q; did you mean %q?", name, column)
			}
		}
	}
	return spelt, nil
}

// table hands lines that are already parsed to gocsv.
type table [][]string

func (t *table) Read() ([]string, error) {
	if len(*t) == 0 {
		return nil, io.EOF
	}
	line := (*t)[0]
	*t = (*t)[1:]
	return line, nil
}

func (t *table) ReadAll() ([][]string, error) { return *t, nil }
