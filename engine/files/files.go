// Package files reads and writes users' data files: CSV, JSON, Parquet and
// xlsx. Import, file sources and the viewer all read through Open, so a file
// means the same to each of them.
package files

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/files/values"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Source is the rows of some files, checked and ready to be queried.
type Source struct {
	// SQL is one SELECT that gives exactly Fields, in file order.
	SQL    string
	Fields lake.Fields
	// Paths are the files outside the scratch folder that SQL reads.
	Paths []string
	Rows  int64
	// Records counts the records in each file, bad ones too, by its absolute path.
	Records map[string]int64
	// Staged, if not empty, are Parquet files in the scratch folder that hold
	// exactly these rows and fields, in order, and can be committed as they are.
	Staged lake.Files
}

// Open reads files, folders, patterns and archives as one table; "-" is
// standard input. Temporary files go in the scratch folder of db.
func Open(ctx context.Context, db *duck.DB, paths []string, o Options) (*Source, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(paths) == 1 && lake.IsTable(paths[0]) {
		return openTable(paths[0])
	}
	scratch, err := db.Scratch()
	if err != nil {
		return nil, err
	}
	inputs, err := gather(ctx, paths, o.Format, scratch)
	if err != nil {
		return nil, err
	}
	isParquet := func(in input) bool { return in.format == "parquet" }
	if i := slices.IndexFunc(inputs, func(in input) bool { return isParquet(in) != isParquet(inputs[0]) }); i >= 0 {
		return nil, fmt.Errorf("%s and %s cannot be read as one table, since only one is Parquet; name the files of one kind", inputs[0].name, inputs[i].name)
	}
	if isParquet(inputs[0]) {
		return openParquet(ctx, db, inputs, o)
	}
	if source, err := openDirect(ctx, db, scratch, inputs, o); !errors.Is(err, errIrregular) {
		return source, err
	}
	return openText(ctx, db, inputs, o)
}

// openTable reads a Delta table by its log, since its folder also holds old rows.
func openTable(path string) (*Source, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	table, err := lake.OpenTable(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the Delta table %s: %w", path, err)
	}
	return &Source{SQL: sqltext.Scan(table.Fields, table.Files), Fields: table.Fields, Paths: table.Files.Paths(), Rows: table.Files.Rows()}, table.Files.Check()
}

// SpreadsheetText guards a text cell of a CSV file so that a spreadsheet does
// not run it as a formula. Open takes the guard off again.
func SpreadsheetText(text string) string { return values.Guard(text) }

// fieldNames makes a file's column names fit to be fields: a column without a
// name gets its position, and a repeated name gets a number.
func fieldNames(columns []string) ([]string, error) {
	names := make([]string, len(columns))
	given, taken := map[string]bool{}, map[string]bool{}
	for _, column := range columns {
		given[strings.ToLower(tidyName(column))] = true
	}
	for i, column := range columns {
		own := tidyName(column)
		base := own
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		}
		name := base
		for n := 2; taken[strings.ToLower(name)] || name != own && given[strings.ToLower(name)]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		if err := lake.ValidFieldName(name); err != nil {
			return nil, err
		}
		names[i], taken[strings.ToLower(name)] = name, true
	}
	return names, nil
}
