package duck

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/zeebo/xxh3"
)

// textFunction is a function of ours from texts to a text, for what DuckDB
// does slowly, inexactly or not as Spark does. A null argument gives null.
type textFunction struct {
	name      string
	arguments int
	// apply appends one row's result to out, or reports false for a null. It must not keep args, and must give valid UTF-8.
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

func (db *DB) registerFunctions() error {
	functions := []function{db.marked(), db.taker(), losesBytes, quotient}
	for _, f := range textFunctions {
		functions = append(functions, function{
			name: f.name, arguments: slices.Repeat([]duckdb.Type{duckdb.TYPE_VARCHAR}, f.arguments), result: duckdb.TYPE_VARCHAR, apply: f.overVector,
		})
	}
	for _, f := range functions {
		if err := duckdb.RegisterScalarUDF(db.conn, f.name, f); err != nil {
			return fmt.Errorf("registering %s: %w", f.name, err)
		}
	}
	return nil
}

// overVector applies the function to a vector of rows, copying no input.
func (f textFunction) overVector(inputs []vector, result vector) error {
	texts, valid := make([][]text, len(inputs)), make([]validity, len(inputs))
	for i, v := range inputs {
		texts[i], valid[i] = values[text](v), v.validity()
	}
	results, given, args := values[text](result), result.validity(), make([]string, len(inputs))
	var out []byte
	for row := range results {
		present := true
		for i := 0; i < len(args) && present; i++ {
			if present = valid[i].has(row); present {
				args[i] = texts[i][row].String()
			}
		}
		if present {
			out, present = f.apply(out[:0], args)
		}
		if present {
			result.setText(results, row, out)
		} else {
			given.clear(row)
		}
	}
	return nil
}

// remembering saves parsing a function's argument again for each row. Threads
// may be at different calls of the function, so it keeps a few.
func remembering[T any](parse func(string) (T, error)) func(string) (T, error) {
	type parsed struct {
		text  string
		value T
		err   error
	}
	var recent [64]atomic.Pointer[parsed]
	return func(text string) (T, error) {
		slot := &recent[xxh3.HashString(text)%uint64(len(recent))]
		p := slot.Load()
		if p == nil || p.text != text {
			p = &parsed{text: strings.Clone(text)}
			p.value, p.err = parse(p.text)
			slot.Store(p)
		}
		return p.value, p.err
	}
}
