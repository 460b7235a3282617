package sqltext

import (
	"fmt"
	"strings"

	"tarn/lake"
)

// The columns that ScanPositions adds: a row's file, counted from 0 in the
// list that was scanned, and its position in that file.
const (
	FileColumn = lake.HiddenPrefix + "_file"
	RowColumn  = lake.HiddenPrefix + "_row"
)

var globEscapes = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Glob returns the pattern that matches path alone. DuckDB reads every path as a pattern.
func Glob(path string) string { return globEscapes.Replace(path) }

// Scan returns a query for the rows of an object's files, in their stored order.
func Scan(fields lake.Fields, files lake.Files) string { return scan{fields: fields}.sql(files) }

// ScanPositions is Scan with FileColumn and RowColumn added.
func ScanPositions(fields lake.Fields, files lake.Files) string {
	return scan{fields: fields, positions: true}.sql(files)
}

type scan struct {
	fields    lake.Fields
	positions bool
}

// sql reads each run of files that hold the same fields apart, because
// read_parquet takes its columns from the first file alone.
func (s scan) sql(files lake.Files) string {
	if len(files) == 0 {
		fields := s.fields
		if s.positions {
			fields = append(fields[:len(fields):len(fields)],
				lake.Field{Name: FileColumn, Type: lake.Integer.Type()}, lake.Field{Name: RowColumn, Type: lake.Integer.Type()})
		}
		return Empty(fields)
	}
	var parts []string
	for first := 0; first < len(files); {
		end := first
		for end < len(files) && files[end].Fields == files[first].Fields {
			end++
		}
		parts = append(parts, s.read(files[first:end], first))
		first = end
	}
	return strings.Join(parts, "\nUNION ALL ")
}

func (s scan) read(files lake.Files, first int) string {
	// Passing a schema copes with missing columns and with a field that hides a
	// virtual column, but costs the planner its row estimates, so it is the exception.
	held := files[0].Fields
	bySchema := held == 0 || s.positions && (s.fields.Index("file_index") >= 0 || s.fields.Index("file_row_number") >= 0)

	var items, schema []string
	for i, f := range s.fields {
		switch _, partitioned := files[0].Partition.Value(f.Name); {
		case partitioned:
			values := Each(files, ", ", func(file lake.File) string {
				cell, _ := file.Partition.Value(f.Name)
				return Literal(f.Type, cell)
			})
			items = append(items, As("list_extract(["+values+"], CAST(file_index AS BIGINT) + 1)", f.Name))
		case bySchema:
			schema = append(schema, fmt.Sprintf("%s: {name: 'c%d', type: %s, default_value: NULL}", String(f.Name), i, String(Type(f.Type))))
			items = append(items, As(fmt.Sprintf("c%d", i), f.Name))
		case i < held:
			items = append(items, Ident(f.Name))
		default:
			items = append(items, As(Null(f.Type), f.Name))
		}
	}
	if s.positions {
		items = append(items, As(fmt.Sprintf("CAST(file_index AS BIGINT) + %d", first), FileColumn), As("file_row_number", RowColumn))
	}
	options := "hive_partitioning = false" // or a parent folder k=9 would overwrite the field k
	if bySchema {
		options += ", schema = MAP {" + strings.Join(schema, ", ") + "}"
	}
	paths := Each(files, ", ", func(f lake.File) string { return String(Glob(f.Path)) })
	return fmt.Sprintf("SELECT %s FROM read_parquet([%s], %s)", strings.Join(items, ", "), paths, options)
}
