package sqltext

import (
	"fmt"
	"slices"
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

// ScanExcept is Scan for the rows that others, an earlier or later version of
// the same object, lacks. It reads no more than it must: a file that both have
// gives just the rows that only the others delete.
func ScanExcept(fields lake.Fields, files, others lake.Files) string {
	s := scan{fields: fields, only: map[string]lake.Vector{}}
	return s.sql(slices.DeleteFunc(files.Without(others), func(f lake.File) bool {
		theirs, shared := others.Find(f.Path)
		s.only[f.Path] = theirs.Deleted
		return shared && theirs.Deleted.Count == 0
	}))
}

// ScanAt is ScanPositions for the rows at some positions, by path. Files with none are not opened.
func ScanAt(fields lake.Fields, files lake.Files, only map[string]lake.Vector) string {
	return scan{fields: fields, positions: true, only: only, onlyThose: true}.sql(files)
}

// Marked is the function, of a vector and a position, by which a scan applies a deletion vector.
const Marked = "tarn_marked"

func marked(v lake.Vector) string {
	return fmt.Sprintf("%s(%s, file_row_number)", Marked, String(fmt.Sprintf("%d %d %s", v.Offset, v.Count, v.Path)))
}

// ParseVector reads the first argument of Marked.
func ParseVector(text string) (v lake.Vector, err error) {
	if _, err = fmt.Sscanf(text, "%d %d ", &v.Offset, &v.Count); err == nil {
		v.Path = strings.TrimPrefix(text, fmt.Sprintf("%d %d ", v.Offset, v.Count))
	}
	return v, err
}

type scan struct {
	fields    lake.Fields
	positions bool
	// only limits some files to some of their rows. If onlyThose, the other files are left out.
	only      map[string]lake.Vector
	onlyThose bool
}

// where returns the condition on the rows of a file, if there is one.
func (s scan) where(f lake.File) string {
	var conditions []string
	if only := s.only[f.Path]; only.Count > 0 {
		conditions = append(conditions, marked(only))
	}
	if f.Deleted.Count > 0 {
		conditions = append(conditions, "NOT "+marked(f.Deleted))
	}
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

// sql reads each run of files that hold the same fields apart, because
// read_parquet takes its columns from the first file alone, and each file with
// a condition apart, so that the condition is applied inside the scan.
func (s scan) sql(files lake.Files) string {
	var parts []string
	for first, end := 0, 0; first < len(files); first = end {
		if end++; s.onlyThose && s.only[files[first].Path].Count == 0 {
			continue
		}
		where := s.where(files[first])
		for where == "" && end < len(files) && files[end].Fields == files[first].Fields && s.where(files[end]) == "" {
			end++
		}
		parts = append(parts, s.read(files[first:end], first, where))
	}
	if len(parts) > 0 {
		return strings.Join(parts, "\nUNION ALL ")
	}
	fields := s.fields
	if s.positions {
		fields = append(slices.Clip(fields), lake.Field{Name: FileColumn, Type: lake.Integer.Type()}, lake.Field{Name: RowColumn, Type: lake.Integer.Type()})
	}
	return Empty(fields)
}

func (s scan) read(files lake.Files, first int, where string) string {
	// Passing a schema copes with missing columns and with a field that hides a
	// virtual column, but costs the planner its row estimates, so it is the exception.
	held := files[0].Fields
	bySchema := held == 0 || (s.positions || where != "") && (s.fields.Index("file_index") >= 0 || s.fields.Index("file_row_number") >= 0)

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
	return fmt.Sprintf("SELECT %s FROM read_parquet([%s], %s)%s", strings.Join(items, ", "), paths, options, where)
}
