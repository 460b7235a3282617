package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	rows, err = e.write(ctx, file)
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

// rowWriter is a duck.Sink that has something left to write at the end.
type rowWriter interface {
	duck.Sink
	finish() (rows int64, err error)
}

func (e export) write(ctx context.Context, file io.Writer) (int64, error) {
	separated := e.format == "csv" || e.format == "tsv"
	if e.format == "parquet" {
		return e.copy(ctx, e.typed, "FORMAT parquet")
	} else if separated && !slices.ContainsFunc(e.fields, func(f lake.Field) bool { return f.Type.Nested() }) {
		// With no rows DuckDB leaves a blank line, which in a file of one field would be a null.
		if rows, err := e.copyCSV(ctx); rows > 0 || err != nil {
			return rows, err
		} else if err := os.Truncate(e.path, 0); err != nil {
			return 0, err
		}
	}
	var zipper *gzip.Writer
	if e.zipped {
		zipper = gzip.NewWriter(file)
		file = zipper
	}
	out := bufio.NewWriter(file)
	var w rowWriter = &lineWriter{out: out, format: e.format}
	if e.format == "xlsx" {
		sheet := newSheetWriter(out)
		defer sheet.close()
		w = sheet
	}
	if err := e.db.Stream(ctx, e.selecting(e.typed), w); err != nil {
		return 0, err
	}
	rows, err := w.finish()
	if err = errors.Join(err, out.Flush()); zipper != nil {
		err = errors.Join(err, zipper.Close())
	}
	return rows, err
}

// typed is the select item that gives a field its declared type: a sum of integers would reach Parquet as a float.
func (export) typed(f lake.Field) string {
	return sqltext.As(sqltext.Cast(sqltext.Ident(f.Name), f.Type), f.Name)
}

func (e export) selecting(item func(lake.Field) string) string {
	return "SELECT " + sqltext.Each(e.fields, ", ", item) + " FROM " + e.query
}

func (e export) copy(ctx context.Context, item func(lake.Field) string, options string) (int64, error) {
	counts, err := e.db.Counts(ctx, fmt.Sprintf("COPY (%s) TO %s (%s, USE_TMP_FILE false)", e.selecting(item), sqltext.String(e.path), options))
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// copyCSV quotes all text, so that "42" and "" come back as text.
func (e export) copyCSV(ctx context.Context) (int64, error) {
	// DuckDB's own header would be quoted as the columns are, and a file of nothing but quotes reads "" as null.
	options := fmt.Sprintf("FORMAT csv, HEADER false, PREFIX %s, SUFFIX '\n', DELIMITER %s",
		sqltext.String(csvHeader(e.fields, e.format)), sqltext.String(separatorOf(e.format)))
	if e.zipped {
		options += ", COMPRESSION gzip"
	}
	var texts []string
	for _, f := range e.fields {
		if f.Type.Kind == lake.Text {
			texts = append(texts, f.Name)
		}
	}
	if len(texts) > 0 {
		options += ", FORCE_QUOTE (" + sqltext.Columns("", texts) + ")"
	}
	return e.copy(ctx, func(f lake.Field) string {
		expr := sqltext.Cast(sqltext.Ident(f.Name), f.Type)
		switch f.Type.Kind {
		case lake.Text: // as SpreadsheetText does
			expr = fmt.Sprintf(`CASE WHEN regexp_matches(%s, '^''*[-=+@\t\r]') THEN '''' || %[1]s ELSE %[1]s END`, expr)
		case lake.Instant:
			expr = fmt.Sprintf("replace(CAST(make_timestamp(epoch_us(%s)) AS VARCHAR), ' ', 'T') || 'Z'", expr)
		case lake.Bytes:
			expr = fmt.Sprintf("'0x' || lower(hex(%s))", expr)
		}
		return sqltext.As(expr, f.Name)
	}, options)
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

// lineWriter writes JSON, and CSV that has nested values: DuckDB's own JSON has no form for NaN or for bytes.
type lineWriter struct {
	out    *bufio.Writer
	format string
	fields lake.Fields
	rows   int64
}

func (w *lineWriter) Begin(fields lake.Fields) (err error) {
	switch w.fields = fields; w.format {
	case "json":
		err = w.out.WriteByte('[')
	case "csv", "tsv":
		_, err = w.out.WriteString(csvHeader(fields, w.format))
	}
	return err
}

func (w *lineWriter) Row(cells []lake.Cell) error {
	line := w.out.AvailableBuffer()
	switch w.format {
	case "json":
		if w.rows > 0 {
			line = append(line, ',')
		}
		line = append(append(line, '\n'), lake.StructCell(w.fields, cells).Text...)
	case "jsonl":
		line = append(append(line, lake.StructCell(w.fields, cells).Text...), '\n')
	default:
		for i, cell := range cells {
			if i > 0 {
				line = append(line, separatorOf(w.format)...)
			}
			if t := w.fields[i].Type; !cell.Null && (t.Kind == lake.Text || t.Nested()) {
				line = appendQuoted(line, SpreadsheetText(cell.Text))
			} else {
				line = append(line, cell.Text...)
			}
		}
		line = append(line, '\n')
	}
	w.rows++
	_, err := w.out.Write(line)
	return err
}

func (w *lineWriter) finish() (_ int64, err error) {
	if w.format == "json" {
		_, err = w.out.WriteString("\n]\n")
	}
	return w.rows, err
}
