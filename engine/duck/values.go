package duck

import (
	"fmt"
	"slices"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"tarn/lake"
)

var plainTypes = map[duckdb.Type]lake.Type{
	duckdb.TYPE_BOOLEAN: {Kind: lake.Boolean},
	duckdb.TYPE_TINYINT: {Kind: lake.Integer}, duckdb.TYPE_SMALLINT: {Kind: lake.Integer},
	duckdb.TYPE_INTEGER: {Kind: lake.Integer}, duckdb.TYPE_BIGINT: {Kind: lake.Integer},
	duckdb.TYPE_UTINYINT: {Kind: lake.Integer}, duckdb.TYPE_USMALLINT: {Kind: lake.Integer}, duckdb.TYPE_UINTEGER: {Kind: lake.Integer},
	duckdb.TYPE_UBIGINT: lake.DecimalOf(20, 0), duckdb.TYPE_HUGEINT: lake.DecimalOf(38, 0), duckdb.TYPE_UHUGEINT: lake.DecimalOf(38, 0),
	duckdb.TYPE_FLOAT: {Kind: lake.Float}, duckdb.TYPE_DOUBLE: {Kind: lake.Float},
	duckdb.TYPE_DATE:      {Kind: lake.Date},
	duckdb.TYPE_TIMESTAMP: {Kind: lake.Datetime}, duckdb.TYPE_TIMESTAMP_S: {Kind: lake.Datetime},
	duckdb.TYPE_TIMESTAMP_MS: {Kind: lake.Datetime}, duckdb.TYPE_TIMESTAMP_NS: {Kind: lake.Datetime},
	duckdb.TYPE_TIMESTAMP_TZ: {Kind: lake.Instant},
	duckdb.TYPE_BLOB:         {Kind: lake.Bytes},
}

// typeOf returns the type that tarn reads a DuckDB type as. Times, UUIDs and
// whatever else tarn has no type for are text.
func typeOf(info duckdb.TypeInfo) lake.Type {
	switch d := info.Details().(type) {
	case *duckdb.DecimalDetails:
		return lake.DecimalOf(int(d.Width), int(d.Scale))
	case *duckdb.ListDetails:
		return lake.ListOf(typeOf(d.Child))
	case *duckdb.ArrayDetails:
		return lake.ListOf(typeOf(d.Child))
	case *duckdb.MapDetails:
		return lake.MapOf(typeOf(d.Key), typeOf(d.Value))
	case *duckdb.StructDetails:
		t := lake.Type{Kind: lake.Struct}
		for _, e := range d.Entries {
			t.Fields = append(t.Fields, lake.Field{Name: e.Name(), Type: typeOf(e.Info())})
		}
		return t
	}
	if t, ok := plainTypes[info.InternalType()]; ok {
		return t
	}
	return lake.Text.Type()
}

// readAsText reports whether a value holds something that typeOf calls text
// and the driver would hand over in another form.
func readAsText(info duckdb.TypeInfo) bool {
	switch d := info.Details().(type) {
	case *duckdb.DecimalDetails:
		return false
	case *duckdb.ListDetails:
		return readAsText(d.Child)
	case *duckdb.ArrayDetails:
		return true
	case *duckdb.MapDetails:
		return readAsText(d.Key) || readAsText(d.Value)
	case *duckdb.StructDetails:
		return slices.ContainsFunc(d.Entries, func(e duckdb.StructEntry) bool { return readAsText(e.Info()) })
	}
	_, plain := plainTypes[info.InternalType()]
	return !plain && (info.InternalType() != duckdb.TYPE_VARCHAR || info.Alias() != "")
}

// cellOf converts a value of the driver, whose interface is untyped.
func cellOf(info duckdb.TypeInfo, value any) lake.Cell {
	switch v := value.(type) {
	case nil:
		return lake.NullCell
	case string:
		return lake.Cell{Text: v}
	case int64:
		return lake.IntegerCell(v)
	case float64:
		return lake.FloatCell(v, 64)
	case float32:
		return lake.FloatCell(float64(v), 32)
	case duckdb.Decimal:
		return lake.DecimalCell(v.Value, int(v.Scale))
	case time.Time:
		return lake.TimeCell(v, plainTypes[info.InternalType()].Kind)
	case []byte:
		return lake.BytesCell(v)
	case []any, map[string]any, duckdb.OrderedMap:
		return nestedCell(info, value)
	default: // booleans, and integers of other widths
		return lake.Cell{Text: fmt.Sprint(v)}
	}
}

func nestedCell(info duckdb.TypeInfo, value any) lake.Cell {
	t := typeOf(info)
	items, _ := value.([]any)
	switch d := info.Details().(type) {
	case *duckdb.ListDetails:
		return lake.ListCell(*t.Elem, cellsOf(d.Child, items))
	case *duckdb.MapDetails:
		m, _ := value.(duckdb.OrderedMap)
		return lake.MapCell(*t.Elem, cellsOf(d.Key, m.Keys()), cellsOf(d.Value, m.Values()))
	case *duckdb.StructDetails:
		members, _ := value.(map[string]any)
		cells := make([]lake.Cell, len(d.Entries))
		for i, e := range d.Entries {
			cells[i] = cellOf(e.Info(), members[e.Name()])
		}
		return lake.StructCell(t.Fields, cells)
	default:
		return lake.Cell{Text: fmt.Sprint(value)}
	}
}

func cellsOf(info duckdb.TypeInfo, values []any) []lake.Cell {
	cells := make([]lake.Cell, len(values))
	for i, value := range values {
		cells[i] = cellOf(info, value)
	}
	return cells
}
