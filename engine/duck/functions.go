package duck

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
)

// textFunction is a function of ours from texts to a text, for what DuckDB
// does slowly, inexactly or not as Spark does. A null argument gives null.
type textFunction struct {
	name      string
	arguments int
	// apply appends one row's result to out, or reports false for a null. It must not keep args.
	apply func(out []byte, args []string) ([]byte, bool)
}

var textFunctions = []textFunction{
	{"tarn_decimal", 4, wideDecimal},
	{"tarn_float_text", 1, floatText},
	{"tarn_keep_bytes", 2, keepBytes},
	{"tarn_levenshtein", 2, editDistance},
	{"tarn_upper", 1, upper},
	{"tarn_lower", 1, lower},
	{"tarn_initcap", 1, initcap},
	{"tarn_strip_accents", 1, stripAccents},
	{"tarn_substring_index", 3, substringIndex},
	{"tarn_pattern", 2, checkedPattern},
	{"tarn_split", 2, split},
	{"tarn_json_text", 2, jsonText},
	{"tarn_json_items", 1, jsonItems},
}

func registerFunctions(conn *sql.Conn) error {
	for _, f := range textFunctions {
		if err := duckdb.RegisterScalarUDF(conn, f.name, f); err != nil {
			return fmt.Errorf("registering %s: %w", f.name, err)
		}
	}
	return nil
}

func (f textFunction) Config() duckdb.ScalarFuncConfig {
	text, _ := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR) // fails only for types with parameters
	return duckdb.ScalarFuncConfig{InputTypeInfos: slices.Repeat([]duckdb.TypeInfo{text}, f.arguments), ResultTypeInfo: text}
}

func (f textFunction) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: f.overVector}
}

// overVector applies the function to a vector of rows, copying no input.
func (f textFunction) overVector(_ context.Context, state *duckdb.ChunkIteratorState) error {
	inputs := make([]duckdb.VectorView[string], f.arguments)
	for i := range inputs {
		vector, err := state.GetInputChunk().GetVector(i)
		if err != nil {
			return err
		}
		if inputs[i], err = duckdb.GetVectorView[string](vector); err != nil {
			return err
		}
	}
	output, err := duckdb.GetVectorWriter[string](state.GetResultVector())
	args := make([]string, f.arguments)
	var out []byte
	for row := 0; row < inputs[0].Len() && err == nil; row++ {
		present := true
		for i := 0; i < len(inputs) && present; i++ {
			args[i], present, _ = inputs[i].GetValueBorrowed(row) // fails only out of range
		}
		if !present {
			continue // the driver makes the result null
		}
		if out, present = f.apply(out[:0], args); present {
			err = output.Set(row, unsafe.String(unsafe.SliceData(out), len(out))) // Set copies
		} else {
			err = output.SetNull(row)
		}
	}
	return err
}
