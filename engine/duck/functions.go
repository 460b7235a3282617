package duck

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/shopspring/decimal"
)

// textFunction is a function of ours from text arguments to text.
type textFunction struct {
	name      string
	arguments int
	executor  duckdb.ScalarFuncExecutor
}

var textFunctions = []textFunction{
	{"tarn_decimal", 4, duckdb.ScalarFuncExecutor{RowExecutor: wideDecimal}},
	{"tarn_keep_bytes", 2, duckdb.ScalarFuncExecutor{ChunkContextExecutor: keepBytes}},
}

func (f textFunction) Executor() duckdb.ScalarFuncExecutor { return f.executor }

func (f textFunction) Config() duckdb.ScalarFuncConfig {
	text, _ := duckdb.NewTypeInfo(duckdb.TYPE_VARCHAR) // fails only for types with parameters
	return duckdb.ScalarFuncConfig{InputTypeInfos: slices.Repeat([]duckdb.TypeInfo{text}, f.arguments), ResultTypeInfo: text}
}

func registerFunctions(conn *sql.Conn) error {
	for _, f := range textFunctions {
		if err := duckdb.RegisterScalarUDF(conn, f.name, f); err != nil {
			return fmt.Errorf("registering %s: %w", f.name, err)
		}
	}
	return nil
}

// wideDecimal is tarn_decimal(operator, a, b, scale): exact arithmetic, rounded
// half away from zero, for the rare row whose working would pass 38 digits.
func wideDecimal(values []driver.Value) (any, error) {
	a, err := decimal.NewFromString(fmt.Sprint(values[1]))
	if err != nil {
		return nil, err
	}
	b, err := decimal.NewFromString(fmt.Sprint(values[2]))
	if err != nil {
		return nil, err
	}
	scale, err := strconv.ParseInt(fmt.Sprint(values[3]), 10, 32)
	if err != nil {
		return nil, err
	}
	var result decimal.Decimal
	switch operator := values[0]; {
	case operator == "+":
		result = a.Add(b)
	case operator == "-":
		result = a.Sub(b)
	case operator == "*":
		result = a.Mul(b)
	case b.IsZero():
		return nil, nil
	case operator == "%":
		result = a.Mod(b)
	default:
		result = a.DivRound(b, int32(scale))
	}
	return result.StringFixed(int32(scale)), nil
}

// keepBytes is tarn_keep_bytes(text, mask), which deletes a class of characters
// several times faster than a regular expression. Place i of mask is '1' to
// keep the ASCII character i, and place 128 stands for all other characters.
func keepBytes(_ context.Context, state *duckdb.ChunkIteratorState) error {
	var inputs [2]duckdb.VectorView[string]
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
	if err != nil {
		return err
	}
	var kept []byte
	for row := range inputs[0].Len() {
		text, valid, err := inputs[0].GetValueBorrowed(row)
		if err != nil {
			return err
		}
		mask, _, err := inputs[1].GetValueBorrowed(row)
		if err != nil {
			return err
		}
		if !valid || len(mask) <= 128 {
			continue // the driver makes the result null
		}
		kept = kept[:0]
		for i := range len(text) {
			if mask[min(text[i], 128)] == '1' {
				kept = append(kept, text[i])
			}
		}
		// Set copies the bytes, so the buffer can be lent to it.
		if err := output.Set(row, unsafe.String(unsafe.SliceData(kept), len(kept))); err != nil {
			return err
		}
	}
	return nil
}
