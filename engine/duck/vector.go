package duck

import (
	"context"
	"encoding/binary"
	"reflect"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"tarn/lake"
)

// vector is one column of a chunk of rows, in the layout of DuckDB's C API.
//
// The driver gives only text a typed view, and calls into C twice for each
// value that it sets. So its handle is read by reflection, as in Progress.
type vector struct {
	handle mapping.Vector
	rows   int
}

func vectorOf(v duckdb.Vector, rows int) vector {
	handle := reflect.ValueOf(v).FieldByName("v").Elem().FieldByName("vec")
	return vector{*(*mapping.Vector)(handle.Addr().UnsafePointer()), rows}
}

// vectorsOf returns the arguments and the result of a call.
func vectorsOf(state *duckdb.ChunkIteratorState) (args []vector, result vector, err error) {
	chunk := state.GetInputChunk()
	args = make([]vector, state.ColumnCount())
	for i := range args {
		v, err := chunk.GetVector(i)
		if err != nil {
			return nil, result, err
		}
		args[i] = vectorOf(v, chunk.GetSize())
	}
	return args, vectorOf(state.GetResultVector(), chunk.GetSize()), nil
}

// values returns the vector's own memory. T must be its type's; a null's value means nothing.
func values[T bool | int16 | int32 | int64 | uint64 | int128 | text](v vector) []T {
	return unsafe.Slice((*T)(mapping.VectorGetData(v.handle)), v.rows)
}

// validity has a bit for each row that is not null. It is empty if none is.
type validity []uint64

func (v vector) validity() validity {
	if bits := mapping.VectorGetValidity(v.handle); bits != nil {
		return unsafe.Slice((*uint64)(bits), (v.rows+63)/64)
	}
	return nil
}

func (v validity) has(row int) bool { return len(v) == 0 || v[row/64]&(1<<(row%64)) != 0 }

// clear makes a row of a result null. The driver has given every result its bits.
func (v validity) clear(row int) { v[row/64] &^= 1 << (row % 64) }

// text is a duckdb_string_t: a length, then the bytes if they fit, or else their first four and a pointer.
type text [16]byte

const longestInline = 12

// String returns the text without copying it, so it lasts only as long as the call.
func (t *text) String() string {
	length := binary.NativeEndian.Uint32(t[:])
	if length <= longestInline {
		return unsafe.String(&t[4], length)
	}
	return unsafe.String(*(**byte)(unsafe.Pointer(&t[8])), length)
}

// setText copies valid UTF-8 into a row of the vector, whose values are texts.
func (v vector) setText(texts []text, row int, value []byte) {
	if len(value) > longestInline {
		mapping.VectorAssignStringElementLen(v.handle, mapping.IdxT(row), value)
		return
	}
	texts[row] = text{}
	binary.NativeEndian.PutUint32(texts[row][:], uint32(len(value)))
	copy(texts[row][4:], value)
}

// function is a function of ours that takes a chunk of rows at a time, nulls included.
type function struct {
	name      string
	arguments []duckdb.Type
	result    duckdb.Type
	// volatile keeps DuckDB from skipping or repeating calls.
	volatile bool
	apply    func(args []vector, result vector) error
}

func (f function) Config() duckdb.ScalarFuncConfig {
	config := duckdb.ScalarFuncConfig{SpecialNullHandling: true, Volatile: f.volatile}
	if config.ResultTypeInfo, _ = duckdb.NewTypeInfo(f.result); f.result == duckdb.TYPE_DECIMAL { // the one with parameters
		config.ResultTypeInfo, _ = duckdb.NewDecimalInfo(lake.MaxPrecision, 0)
	}
	for _, t := range f.arguments {
		info, _ := duckdb.NewTypeInfo(t)
		config.InputTypeInfos = append(config.InputTypeInfos, info)
	}
	return config
}

func (f function) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: func(_ context.Context, state *duckdb.ChunkIteratorState) error {
		args, result, err := vectorsOf(state)
		if err != nil || result.rows == 0 {
			return err
		}
		return f.apply(args, result)
	}}
}
