package duck

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"tarn/engine/sqltext"
)

// marks holds the deletion vectors that an instance has read, a bit to a row.
type marks struct {
	mu   sync.Mutex
	bits map[string][]uint64
}

// marked is tarn_marked(vector, position). As a filter it keeps a scan's order,
// which an anti join does not, and lets DuckDB pass over the other columns of the rows that it drops.
func (db *DB) marked() function {
	return function{
		name: sqltext.Marked, arguments: []duckdb.Type{duckdb.TYPE_VARCHAR, duckdb.TYPE_BIGINT}, result: duckdb.TYPE_BOOLEAN,
		apply: func(args []vector, result vector) error {
			name := ""
			if args[0].validity().has(0) {
				name = values[text](args[0])[0].String() // the same in every row
			}
			bits, err := db.bitsOf(name)
			out := values[bool](result)
			for row, position := range values[uint64](args[1]) {
				out[row] = position/64 < uint64(len(bits)) && bits[position/64]&(1<<(position%64)) != 0
			}
			return err
		},
	}
}

func (db *DB) bitsOf(name string) ([]uint64, error) {
	db.marks.mu.Lock()
	defer db.marks.mu.Unlock()
	if bits, ok := db.marks.bits[name]; ok {
		return bits, nil
	}
	name = strings.Clone(name)
	v, err := sqltext.ParseVector(name)
	if err != nil || db.confined && !slices.Contains(db.readable, v.Path) && filepath.Dir(v.Path) != db.options.Scratch {
		return nil, fmt.Errorf("%s is only for tarn's own queries", sqltext.Marked)
	}
	positions, err := v.Read()
	if err != nil || positions.IsEmpty() {
		return nil, err
	}
	bits, some := make([]uint64, positions.Maximum()/64+1), make([]uint64, 1024)
	for all := positions.ManyIterator(); len(some) > 0; {
		some = some[:all.NextMany(some)]
		for _, position := range some {
			bits[position/64] |= 1 << (position % 64)
		}
	}
	db.marks.bits[name] = bits
	return bits, nil
}
