package duck

import (
	"reflect"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Progress returns how much of the running statement is done, from 0 to 1. It
// is 0 when nothing runs or DuckDB cannot tell.
//
// The driver exposes neither progress nor its connection handle, so the handle
// is read by reflection. A test fails if an upgrade of the driver moves it.
func (db *DB) Progress() float64 {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.raw == nil {
		return 0
	}
	field := reflect.ValueOf(db.raw).Elem().FieldByName("conn")
	if !field.IsValid() || field.Type() != reflect.TypeFor[mapping.Connection]() {
		return 0
	}
	progress := mapping.QueryProgress(*(*mapping.Connection)(field.Addr().UnsafePointer()))
	percent, _, _ := mapping.QueryProgressTypeMembers(&progress)
	return min(max(percent/100, 0), 1)
}
