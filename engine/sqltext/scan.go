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
// the same object, lacks. A file that both have gives just the rows that only the others delete.
func ScanExcept(fields lake.Fields, files, others lake.Files) string {
	return scan{fields: fields, pick: func(f lake.File) (string, bool) {
		theirs, shared := others.Find(f.Path)
		return marked(theirs.Deleted), !shared || theirs.Deleted.Count > 0 && theirs.Deleted != f.Deleted
	}}.sql(files)
}

// ScanShared is Scan for the rows that ScanExcept leaves out.
func ScanShared(fields lake.Fields, files, others lake.Files) string {
	return scan{fields: fields, pick: func(f lake.File) (string, bool) {
		theirs, shared := others.Find(f.Path)
		return unmarked(theirs.Deleted), shared
	}}.sql(files)
}

// ScanAt is ScanPositions for the rows at some positions, by path. Files with none are not opened.
func ScanAt(fields lake.Fields, files lake.Files, at map[string]lake.Vector) string {
	return scan{fields: fields, positions: true, pick: func(f lake.File) (string, bool) { return marked(at[f.Path]), at[f.Path].Count > 0 }}.sql(files)
}

// ByFile picks, in a scan of Parquet files, from a list that has an item for each of them.
func ByFile(list string) string { return "list_extract(" + list + ", CAST(file_index AS BIGINT) + 1)" }

// Marked is the function, of a vector and a position, by which a scan applies a deletion vector.
const Marked = "tarn_marked"

// marked returns the condition that a vector holds a row, and unmarked the opposite. With no vector there is none.
func marked(v lake.Vector) string {
	if v.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%s(%s, file_row_number)", Marked, String(fmt.Sprintf("%d %d %s", v.Offset, v.Count, v.Path)))
}

func unmarked(v lake.Vector) string {
	if v.Count == 0 {
		return ""
	}
	return "NOT " + marked(v)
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
	// pick, if set, says whether to read a file, and under what condition.
	pick func(lake.File) (condition string, read bool)
}

// where returns the clause for the rows of a file, and whether to read it at all.
func (s scan) where(f lake.File) (clause string, read bool) {
	picked, read := "", true
	if s.pick != nil {
		picked, read = s.pick(f)
	}
	if conditions := slices.DeleteFunc([]string{picked, unmarked(f.Deleted)}, func(c string) bool { return c == "" }); len(conditions) > 0 {
		clause = " WHERE " + strings.Join(conditions, " AND ")
	}
	return clause, read
}

// sql reads each run of files that hold the same fields apart, because
// read_parquet takes its columns from the first file alone, and each file with
// a condition apart, so that the condition is applied inside the scan.
func (s scan) sql(files lake.Files) string {
	var parts []string
	for first, end := 0, 0; first < len(files); first = end {
		where, read := s.where(files[first])
		for end++; where == "" && end < len(files) && files[end].Fields == files[first].Fields; end++ {
			if next, readNext := s.where(files[end]); next != "" || readNext != read {
				break
			}
		}
		if read {
			parts = append(parts, s.read(files[first:end], first, where))
		}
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
			items = append(items, As(ByFile("["+values+"]"), f.Name))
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
