package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"

	"tarn/engine/duck"
	"tarn/engine/files/records"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Export writes the rows of a query, in order, in the format that the path's
// extension names. The file appears whole or not at all. db must not be confined.
func Export(ctx context.Context, db *duck.DB, query string, fields lake.Fields, path string) (rows int64, err error) {
	e := export{db: db, query: "(" + query + "\n)", fields: fields, format: formatOf(path), zipped: strings.EqualFold(filepath.Ext(path), ".gz")}
	if e.format == "" || e.format == "zip" || strings.EqualFold(filepath.Ext(path), ".xlsm") || e.zipped && (e.format == "parquet" || e.format == "xlsx") {
		return 0, fmt.Errorf("cannot tell what to write to %s: end its name in .csv, .tsv, .jsonl or .json (with or without .gz), .parquet or .xlsx", path)
	}
	if e.path, err = filepath.Abs(filepath.Join(filepath.Dir(path), "."+uuid.NewString()+".partial")); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(e.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(e.path) }() // gone already, unless the export failed
	if old, err := os.Stat(path); err == nil {
		_ = file.Chmod(old.Mode().Perm()) // a private file stays private, where the disk has modes
	}
	err = db.Frugally(ctx, func() (err error) {
		rows, err = e.write(ctx, file)
		return err
	})
	if err := errors.Join(err, file.Close()); err != nil {
		return 0, err
	}
	if err := (lake.OSDisk{}).Sync(e.path); err != nil {
		return 0, err
	}
	if err := os.Rename(e.path, path); err != nil {
		return 0, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return rows, nil
}

type export struct {
	db     *duck.DB
	query  string
	fields lake.Fields
	format string
	zipped bool
	path   string
}

func (e export) write(ctx context.Context, file io.Writer) (int64, error) {
	query := "SELECT " + sqltext.Each(e.fields, ", ", typed) + " FROM " + e.query
	switch {
	case e.format == "parquet":
		counts, err := e.db.Counts(ctx, fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet, USE_TMP_FILE false)", query, sqltext.String(e.path)))
		if err != nil {
			return 0, err
		}
		return counts[0], nil
	case e.format == "xlsx":
		sheet := newSheetWriter(file)
		defer sheet.close()
		if err := e.db.Stream(ctx, query, sheet); err != nil {
			return 0, err
		}
		return sheet.finish()
	case e.zipped:
		return e.writeZipped(ctx, query, file)
	}
	return e.writeLines(ctx, query, e.path)
}

// typed is the select item that gives a field its declared type: a sum of integers would reach Parquet as a float.
func typed(f lake.Field) string {
	return sqltext.As(sqltext.Cast(sqltext.Ident(f.Name), f.Type), f.Name)
}

// writeZipped compresses afterwards, which is several times as fast as DuckDB's own gzip.
func (e export) writeZipped(ctx context.Context, query string, file io.Writer) (int64, error) {
	scratch, err := e.db.Scratch()
	if err != nil {
		return 0, err
	}
	plain, err := os.CreateTemp(scratch, "export-")
	if err != nil {
		return 0, err
	}
	defer func() { _, _ = plain.Close(), os.Remove(plain.Name()) }() // it goes with the scratch folder anyway
	rows, err := e.writeLines(ctx, query, plain.Name())
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	zipper := gzip.NewWriter(out)
	if _, err := io.Copy(zipper, io.NewSectionReader(new(progress).through(ctx, plain), 0, math.MaxInt64)); err != nil {
		return 0, err
	}
	return rows, errors.Join(zipper.Close(), out.Flush())
}

func (e export) writeLines(ctx context.Context, query, path string) (int64, error) {
	lines := duck.Lines{Append: lake.StructAppender(e.fields), Between: "\n", After: "\n"}
	switch e.format {
	case "json":
		lines.Before, lines.Between, lines.After = "[\n", ",\n", "\n]\n"
	case "csv", "tsv":
		lines.Before, lines.Append = csvHeader(e.fields, e.format), csvAppender(e.fields, separatorOf(e.format)[0])
	}
	rows, err := e.db.WriteLines(ctx, query, path, lines)
	if rows > 0 || err != nil {
		return rows, err
	}
	// There is no last line to end, and in a file of one field a blank one would be a null.
	return 0, os.WriteFile(path, []byte(lines.Before+lines.After[1:]), 0o666)
}

func csvHeader(fields lake.Fields, format string) string {
	return sqltext.Each(fields, separatorOf(format), func(f lake.Field) string {
		name := SpreadsheetText(f.Name)
		if strings.ContainsAny(name, records.NeedQuotes) {
			return string(appendQuoted(nil, name))
		}
		return name
	}) + "\n"
}

// csvAppender quotes all text, so that "42" and "" come back as text.
func csvAppender(fields lake.Fields, separator byte) func([]byte, []lake.Cell) []byte {
	quoted := make([]bool, len(fields))
	for i, f := range fields {
		quoted[i] = f.Type.Kind == lake.Text || f.Type.Nested()
	}
	return func(line []byte, cells []lake.Cell) []byte {
		for i, cell := range cells {
			if i > 0 {
				line = append(line, separator)
			}
			if quoted[i] && !cell.Null {
				line = appendQuoted(line, SpreadsheetText(cell.Text))
			} else {
				line = append(line, cell.Text...)
			}
		}
		return line
	}
}
