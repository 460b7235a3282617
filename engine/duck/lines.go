package duck

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"sync"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Lines is the layout of a text file that has a line for each row.
type Lines struct {
	// Append adds a row's line to out. It is called from several threads, and must not keep the cells or their text.
	Append func(out []byte, cells []lake.Cell) []byte
	// Between parts the lines. If Before is empty, it also stands in for After.
	Before, Between, After string
}

const lineFunction = "tarn_line"

// WriteLines writes the rows of a query to a file, in order. The cells are
// those that Stream gives, but the result is spelt on all threads and never held whole.
func (db *DB) WriteLines(ctx context.Context, query, path string, lines Lines) (rows int64, err error) {
	p, err := db.prepare(ctx, query)
	if err != nil {
		return 0, err
	}
	if err := p.stmt.Close(); err != nil {
		return 0, err
	}
	// A function cannot be replaced, so each call has its own.
	db.spellers++
	name := fmt.Sprint(lineFunction, db.spellers)
	if err := duckdb.RegisterScalarUDF(db.conn, name, &speller{infos: p.infos, line: lines.Append}); err != nil {
		return 0, err
	}
	options := "FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none, USE_TMP_FILE false, NEW_LINE " + sqltext.String(lines.Between)
	if lines.Before != "" {
		options += ", PREFIX " + sqltext.String(lines.Before) + ", SUFFIX " + sqltext.String(lines.After)
	}
	counts, err := db.Counts(ctx, fmt.Sprintf("COPY (SELECT %s(*COLUMNS(*)) FROM (%s\n)) TO %s (%s)", name, query, sqltext.String(path), options))
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}

// speller is a function from the columns of a row to its line.
type speller struct {
	infos  []duckdb.TypeInfo
	line   func(out []byte, cells []lake.Cell) []byte
	spares sync.Pool // of *[]byte
}

func (*speller) Config() duckdb.ScalarFuncConfig {
	config := function{result: duckdb.TYPE_VARCHAR, volatile: true}.Config()
	config.VariadicTypeInfo, _ = duckdb.NewTypeInfo(duckdb.TYPE_ANY)
	return config
}

func (s *speller) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{ChunkContextExecutor: s.apply}
}

func (s *speller) apply(_ context.Context, state *duckdb.ChunkIteratorState) (err error) {
	args, result, err := vectorsOf(state)
	if err != nil || result.rows == 0 {
		return err
	}
	columns := make([]spelling, len(args))
	for i, v := range args {
		if columns[i] = spellingOf(v, s.infos[i]); columns[i].append == nil && columns[i].texts == nil {
			columns[i].append = func(out []byte, row int) []byte {
				value, failure := state.GetInputChunk().GetValue(i, row)
				err = errors.Join(err, failure)
				return append(out, cellOf(s.infos[i], value).Text...)
			}
		}
	}
	spare, _ := s.spares.Get().(*[]byte)
	if spare == nil {
		spare = new([]byte)
	}
	defer s.spares.Put(spare)
	out, ends, cells := (*spare)[:0], make([]int, result.rows), make([]lake.Cell, len(args))
	var spelt []byte
	for row := range ends {
		spelt = spelt[:0]
		for i := range columns {
			switch c, start := &columns[i], len(spelt); {
			case !c.valid.has(row):
				cells[i] = lake.NullCell
			case c.texts != nil:
				cells[i] = lake.Cell{Text: c.texts[row].String()}
			default:
				spelt = c.append(spelt, row)
				cells[i] = lake.Cell{Text: unsafe.String(unsafe.SliceData(spelt[start:]), len(spelt)-start)}
			}
		}
		out = s.line(out, cells)
		ends[row] = len(out)
	}
	*spare = out
	result.setTexts(out, ends)
	return err
}

// spelling gives the cells of a column: its own texts, or what append spells.
type spelling struct {
	valid  validity
	texts  []text
	append func(out []byte, row int) []byte
}

// spellingOf reads the usual types from the vector's memory, and leaves the others to the driver.
func spellingOf(v vector, info duckdb.TypeInfo) spelling {
	s := spelling{valid: v.validity()}
	decimal, _ := info.Details().(*duckdb.DecimalDetails)
	switch kind := plainTypes[info.InternalType()].Kind; info.InternalType() {
	case duckdb.TYPE_VARCHAR:
		s.texts = values[text](v)
	case duckdb.TYPE_BIGINT:
		s.append = spellNumbers(values[int64](v), 0)
	case duckdb.TYPE_DECIMAL:
		switch scale := int(decimal.Scale); { // by how DuckDB stores them
		case decimal.Width <= 4:
			s.append = spellNumbers(values[int16](v), scale)
		case decimal.Width <= 9:
			s.append = spellNumbers(values[int32](v), scale)
		case decimal.Width <= 18:
			s.append = spellNumbers(values[int64](v), scale)
		default:
			s.append = spellWide(values[int128](v), scale)
		}
	case duckdb.TYPE_BOOLEAN:
		truths := values[bool](v)
		s.append = func(out []byte, row int) []byte { return append(out, lake.BooleanCell(truths[row]).Text...) }
	case duckdb.TYPE_DOUBLE:
		bits := values[uint64](v)
		s.append = func(out []byte, row int) []byte { return lake.AppendFloat(out, math.Float64frombits(bits[row]), 64) }
	case duckdb.TYPE_DATE:
		days := values[int32](v)
		s.append = func(out []byte, row int) []byte {
			return lake.AppendTime(out, time.Unix(int64(days[row])*86400, 0), kind)
		}
	case duckdb.TYPE_TIMESTAMP, duckdb.TYPE_TIMESTAMP_TZ:
		micros := values[int64](v)
		s.append = func(out []byte, row int) []byte { return lake.AppendTime(out, time.UnixMicro(micros[row]), kind) }
	}
	return s
}

func spellNumbers[T int16 | int32 | int64](unscaled []T, scale int) func([]byte, int) []byte {
	return func(out []byte, row int) []byte { return lake.AppendDecimal(out, int64(unscaled[row]), scale) }
}

func spellWide(unscaled []int128, scale int) func([]byte, int) []byte {
	return func(out []byte, row int) []byte {
		n := unscaled[row]
		if int64(n.high) == int64(n.low)>>63 {
			return lake.AppendDecimal(out, int64(n.low), scale)
		}
		wide := big.NewInt(int64(n.high))
		return append(out, lake.DecimalCell(wide.Add(wide.Lsh(wide, 64), new(big.Int).SetUint64(n.low)), scale).Text...)
	}
}

// setTexts makes each row a piece of all, with one call into C. An empty piece is a null, which COPY writes as nothing.
func (v vector) setTexts(all []byte, ends []int) {
	texts, given := values[text](v), v.validity()
	var kept string
	if len(all) > longestInline {
		v.setText(texts, 0, all)
		kept = texts[0].String()
	}
	start := 0
	for row, end := range ends {
		if piece := all[start:end]; len(piece) == 0 {
			given.clear(row)
		} else if len(piece) <= longestInline {
			v.setText(texts, row, piece)
		} else {
			binary.NativeEndian.PutUint32(texts[row][:], uint32(len(piece)))
			copy(texts[row][4:8], piece)
			binary.NativeEndian.PutUint64(texts[row][8:], uint64(uintptr(unsafe.Pointer(unsafe.StringData(kept[start:])))))
		}
		start = end
	}
}
