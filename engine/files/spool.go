package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// spool carries converted rows to DuckDB as a CSV file with nothing to guess about.
type spool struct {
	fields  lake.Fields
	file    *os.File
	out     *bufio.Writer
	line    []byte
	longest int
	rows    int64
}

func newSpool(db *duck.DB, fields lake.Fields) (*spool, error) {
	scratch, err := db.Scratch()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(scratch, "rows-")
	return &spool{fields: fields, file: file, out: bufio.NewWriterSize(file, 1<<20)}, err
}

func (s *spool) add(cells []lake.Cell) error {
	s.line = append(s.line[:0], '0') // a column of its own, so that no line is blank
	for _, cell := range cells {
		if s.line = append(s.line, ','); !cell.Null {
			s.line = appendQuoted(s.line, cell.Text)
		}
	}
	s.line = append(s.line, '\n')
	s.longest = max(s.longest, len(s.line))
	s.rows++
	_, err := s.out.Write(s.line)
	return err
}

func appendQuoted(line []byte, text string) []byte {
	if strings.IndexByte(text, '"') >= 0 {
		text = strings.ReplaceAll(text, `"`, `""`)
	}
	return append(append(append(line, '"'), text...), '"')
}

// load turns the rows into a Parquet file.
func (s *spool) load(ctx context.Context, db *duck.DB) (*Source, error) {
	if err := errors.Join(s.out.Flush(), s.file.Close()); err != nil {
		return nil, err
	}
	// Threads would each have to guess where a record starts, which line breaks inside quotes can foil.
	from := readCSV([]string{s.file.Name()}, len(s.fields)+1,
		fmt.Sprintf(`header = false, new_line = '\n', allow_quoted_nulls = false, parallel = false, max_line_size = %d`, max(s.longest+16, 1<<20)))
	return stage(ctx, db, s.fields, from, 1, s.rows)
}

// stage casts the columns of a scan, less the first few, to the types of fields and writes them to a Parquet file.
func stage(ctx context.Context, db *duck.DB, fields lake.Fields, from string, skip int, rows int64) (*Source, error) {
	items := make([]string, len(fields))
	for i, f := range fields {
		items[i] = sqltext.As(fromText(fmt.Sprintf("#%d", skip+i+1), f.Type), f.Name)
	}
	staged, err := db.WriteInOrder(ctx, "SELECT "+strings.Join(items, ", ")+" FROM "+from, fields)
	if err != nil {
		return nil, err
	}
	if staged.Rows() != rows {
		return nil, fmt.Errorf("%d records were read but %d were staged", rows, staged.Rows())
	}
	return &Source{SQL: sqltext.Scan(fields, staged), Fields: fields, Rows: rows, Staged: staged}, nil
}

func (s *spool) discard() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name()) // it goes with the scratch folder anyway
}

// fromText casts what values.Column.Convert gave.
func fromText(column string, t lake.Type) string {
	if t.Nested() {
		// A cast from JSON would take the escapes that stand for bytes as the bytes.
		column = sqltext.Cast("CAST("+column+" AS JSON)", bytesAsText(t))
	}
	return sqltext.Cast(column, t)
}

func bytesAsText(t lake.Type) lake.Type {
	switch t.Kind {
	case lake.Bytes:
		return lake.Text.Type()
	case lake.List:
		return lake.ListOf(bytesAsText(*t.Elem))
	case lake.Map:
		return lake.MapOf(bytesAsText(*t.Key), bytesAsText(*t.Elem))
	}
	fields := t.Fields
	t.Fields = nil
	for _, f := range fields {
		t.Fields = append(t.Fields, lake.Field{Name: f.Name, Type: bytesAsText(f.Type)})
	}
	return t
}

func textColumn(i int) string { return fmt.Sprintf("c%d", i) }

// readCSV returns a scan of text columns that guesses nothing and skips nothing.
func readCSV(paths []string, width int, options string) string {
	columns := make([]string, width)
	for i := range columns {
		columns[i] = textColumn(i) + ": 'VARCHAR'"
	}
	return fmt.Sprintf(`read_csv(%s, columns = {%s}, auto_detect = false, hive_partitioning = false, compression = 'none', `+
		`strict_mode = true, quote = '"', escape = '"', %s)`, pathList(paths), strings.Join(columns, ", "), options)
}

func pathList(paths []string) string {
	return "[" + sqltext.Each(paths, ", ", func(path string) string { return sqltext.String(sqltext.Glob(path)) }) + "]"
}
