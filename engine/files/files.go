// Package files reads and writes users' data files.
package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Source is the rows of some files, ready to be queried.
type Source struct {
	// SQL is one SELECT that gives exactly Fields, in file order.
	SQL    string
	Fields lake.Fields
	// Paths are the files outside the scratch folder that SQL reads.
	Paths []string
	Rows  int64
	// Staged, if not empty, are Parquet files in the scratch folder that hold
	// exactly these rows and fields, and can be committed as they are.
	Staged lake.Files
}

// Known reports whether a name looks like that of a file that Open reads.
func Known(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".parquet"}, strings.ToLower(filepath.Ext(path)))
}

// Open reads files as one table.
func Open(ctx context.Context, db *duck.DB, paths []string, o Options) (*Source, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no file was given")
	}
	s := &Source{}
	for _, path := range paths {
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		s.Paths = append(s.Paths, abs)
	}
	list := sqltext.Each(s.Paths, ", ", func(p string) string { return sqltext.String(sqltext.Glob(p)) })
	typed := strings.EqualFold(filepath.Ext(paths[0]), ".parquet")
	from := "FROM read_parquet([" + list + "], hive_partitioning = false, union_by_name = true)"
	if !typed {
		from = "FROM read_csv([" + list + "], hive_partitioning = false, header = true, sample_size = -1, allow_quoted_nulls = false"
	}
	probe := from
	if !typed {
		probe += ")"
	}
	columns, err := db.Describe(ctx, probe)
	if err != nil {
		return nil, err
	}
	var items, types []string
	for _, c := range columns {
		f := c.Field
		if i := o.Types.Index(strings.TrimSpace(f.Name)); i >= 0 {
			f.Name = o.Types[i].Name
			if !typed {
				f.Type = o.Types[i].Type
			}
		}
		s.Fields = append(s.Fields, f)
		types = append(types, sqltext.String(sqltext.Type(f.Type)))
		items = append(items, sqltext.As(sqltext.Cast(sqltext.Ident(c.Name), f.Type), f.Name))
	}
	if !typed {
		from += ", types = [" + strings.Join(types, ", ") + "])"
	}
	s.SQL = "SELECT " + strings.Join(items, ", ") + " " + from
	s.Rows, err = db.Count(ctx, s.SQL)
	return s, err
}

// Export writes the rows of a query to path, in the format that its extension names.
func Export(ctx context.Context, db *duck.DB, query string, fields lake.Fields, path string) (int64, error) {
	format := strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), ".")
	if format != "csv" && format != "parquet" {
		return 0, fmt.Errorf("cannot tell what to write to %s: end its name in .csv or .parquet", path)
	}
	temp := path + ".partial"
	defer func() { _ = os.Remove(temp) }()
	counts, err := db.Counts(ctx, fmt.Sprintf("COPY (SELECT %s FROM (%s\n)) TO %s (FORMAT %s)", sqltext.Columns("", fields.Names()), query, sqltext.String(temp), format))
	if err != nil {
		return 0, err
	}
	return counts[0], os.Rename(temp, path)
}

// SpreadsheetText guards a text cell so that a spreadsheet does not run it.
func SpreadsheetText(text string) string {
	if rest := strings.TrimLeft(text, "'"); rest != "" && strings.ContainsRune("=+-@\t\r", rune(rest[0])) {
		return "'" + text
	}
	return text
}
