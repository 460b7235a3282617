package duck

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"unsafe"

	"github.com/agnivade/levenshtein"
	"github.com/duckdb/duckdb-go/v2"
	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"
)

// textFunction is a function of ours from text arguments to text.
type textFunction struct {
	name      string
	arguments int
	executor  duckdb.ScalarFuncExecutor
}

var textFunctions = []textFunction{
	{"tarn_decimal", 4, duckdb.ScalarFuncExecutor{RowExecutor: wideDecimal}},
	{"tarn_keep_bytes", 2, duckdb.ScalarFuncExecutor{ChunkContextExecutor: overPairs(keepBytes)}},
	{"tarn_levenshtein", 2, duckdb.ScalarFuncExecutor{ChunkContextExecutor: overPairs(editDistance)}},
	{"tarn_json_text", 2, duckdb.ScalarFuncExecutor{ChunkContextExecutor: overPairs(jsonText)}},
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

// pairFunction appends its result for two texts to out, or reports false for a null.
type pairFunction func(out []byte, a, b string) ([]byte, bool)

// overPairs runs f over a vector of rows at a time, copying no input.
func overPairs(f pairFunction) duckdb.ChunkContextExecutorFn {
	return func(_ context.Context, state *duckdb.ChunkIteratorState) error {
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
		var out []byte
		for row := 0; row < inputs[0].Len() && err == nil; row++ {
			a, hasA, _ := inputs[0].GetValueBorrowed(row) // fails only out of range
			b, hasB, _ := inputs[1].GetValueBorrowed(row)
			if !hasA || !hasB {
				continue // the driver makes the result null
			}
			var ok bool
			if out, ok = f(out[:0], a, b); ok {
				err = output.Set(row, unsafe.String(unsafe.SliceData(out), len(out))) // Set copies
			} else {
				err = output.SetNull(row)
			}
		}
		return err
	}
}

// keepBytes is tarn_keep_bytes(text, mask), which deletes a class of characters
// several times faster than a regular expression. Place i of mask is '1' to
// keep the ASCII character i, and place 128 stands for all other characters.
func keepBytes(out []byte, text, mask string) ([]byte, bool) {
	if len(mask) <= 128 {
		return out, false
	}
	for i := range len(text) {
		if mask[min(text[i], 128)] == '1' {
			out = append(out, text[i])
		}
	}
	return out, true
}

// editDistance is tarn_levenshtein(a, b). DuckDB's own counts bytes, not characters.
func editDistance(out []byte, a, b string) ([]byte, bool) {
	return strconv.AppendInt(out, int64(levenshtein.ComputeDistance(a, b)), 10), true
}

var jsonStep = regexp.MustCompile(`\."([^"]*)"|\.([^.\[]+)|\[(\d+)\]`)

// jsonText is tarn_json_text(json, path). DuckDB's own extraction passes
// numbers through a float, which changes 1.50 and long ids.
func jsonText(out []byte, json, path string) ([]byte, bool) {
	if !gjson.Valid(json) {
		return out, false
	}
	value := gjson.Parse(json)
	for _, step := range jsonStep.FindAllStringSubmatch(path, -1) {
		if value.IsArray() != (step[3] != "") {
			return out, false
		}
		value = value.Get(gjson.Escape(step[1] + step[2] + step[3]))
	}
	if value.Type == gjson.String {
		return append(out, value.Str...), true
	}
	return append(out, value.Raw...), value.Type != gjson.Null
}
