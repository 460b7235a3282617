package duck

import (
	"context"
	"errors"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"tarn/engine/sqltext"
)

// Places is some rows of a scan: for each, its file, its position there and a value.
type Places struct{ Files, Positions, Values []uint64 }

const takeFunction = "tarn_take"

// EachPlace hands take the places of a query that has the columns of
// sqltext.ScanPositions, with a value of each row: an unsigned 64-bit integer.
// It is called from several threads, must not keep what it is given, and is a
// hundred times as quick as reading a result.
func (db *DB) EachPlace(ctx context.Context, query, value string, take func(Places) error) error {
	db.take = take
	defer func() { db.take = nil }()
	_, err := db.Counts(ctx, "SELECT count("+takeFunction+"("+sqltext.FileColumn+", "+sqltext.RowColumn+", "+value+")) FROM ("+query+")")
	return err
}

func (db *DB) taker() function {
	return function{
		name: takeFunction, arguments: []duckdb.Type{duckdb.TYPE_BIGINT, duckdb.TYPE_BIGINT, duckdb.TYPE_UBIGINT}, result: duckdb.TYPE_BOOLEAN, volatile: true,
		apply: func(args []vector, result vector) error {
			if clear(values[bool](result)); db.take == nil {
				return errors.New(takeFunction + " is only for tarn's own queries")
			}
			return db.take(Places{values[uint64](args[0]), values[uint64](args[1]), values[uint64](args[2])})
		},
	}
}

// Version names the release of DuckDB, on which its hashes depend.
func Version() string { return mapping.LibraryVersion() }
