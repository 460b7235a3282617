package duck

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/google/uuid"

	"tarn/lake"
)

// Inspect returns a condition that is always true, and that shows visit the
// text columns of every row that passes through it, a batch at a time. Several
// threads call visit at once, and it must not keep the cells. An error from it
// ends the query.
func (db *DB) Inspect(ctx context.Context, columns []string, visit func(byColumn [][]lake.Cell) error) (string, error) {
	if err := db.start(ctx); err != nil {
		return "", err
	}
	name := "tarn_inspect_" + strings.ReplaceAll(uuid.NewString(), "-", "")
	err := duckdb.RegisterScalarUDF(db.conn, name, &inspector{visit: visit})
	return fmt.Sprintf("%s(%s) IS NOT NULL", name, strings.Join(columns, ", ")), err
}

type inspector struct {
	visit   func([][]lake.Cell) error
	batches sync.Pool
}

func (f *inspector) Config() duckdb.ScalarFuncConfig {
	text, _ := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR) // fails only for types with parameters
	result, _ := duckdb.NewTypeInfo(duckdb.TYPE_BOOLEAN)
	return duckdb.ScalarFuncConfig{VariadicTypeInfo: text, ResultTypeInfo: result, Volatile: true, SpecialNullHandling: true}
}

// Executor leaves the result unset: it is not null, and nothing reads its value.
func (f *inspector) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: func(_ context.Context, state *duckdb.ChunkIteratorState) error {
		batch, ok := f.batches.Get().(*[][]lake.Cell)
		if !ok {
			batch = new(make([][]lake.Cell, state.ColumnCount()))
		}
		defer f.batches.Put(batch)
		for i, cells := range *batch {
			vector, err := state.GetInputChunk().GetVector(i)
			if err != nil {
				return err
			}
			view, err := duckdb.GetVectorView[string](vector)
			if err != nil {
				return err
			}
			cells = cells[:0]
			for row := range view.Len() {
				text, valid, err := view.GetValueBorrowed(row)
				if err != nil {
					return err
				}
				cells = append(cells, lake.Cell{Text: text, Null: !valid})
			}
			(*batch)[i] = cells
			defer clear(cells) // they point into DuckDB's memory
		}
		return f.visit(*batch)
	}}
}
