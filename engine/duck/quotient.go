package duck

import (
	"math/bits"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// quotient is tarn_quotient(a, b, places): the digits of a / b, rounded half
// away from zero to that many places. a and b are decimals or integers. DuckDB
// divides wide numbers a bit at a time, which takes twenty times as long.
//
// It is only a short cut. It gives null for a divisor past 64 bits or a result
// past 38 digits, as for a zero divisor, and tarn_decimal then has the last word.
var quotient = function{
	name: "tarn_quotient", arguments: []duckdb.Type{duckdb.TYPE_ANY, duckdb.TYPE_ANY, duckdb.TYPE_BIGINT}, result: duckdb.TYPE_DECIMAL,
	apply: func(args []vector, result vector) error {
		a, b, out, given := exactOf(args[0]), exactOf(args[1]), values[int128](result), result.validity()
		shift := int(min(max(values[int64](args[2])[0], -100), 100)) + b.scale - a.scale // the same in every row
		for row := range out {
			ok := a.at != nil && b.at != nil && a.valid.has(row) && b.valid.has(row)
			if ok {
				out[row], ok = divide(a.at(row), b.at(row), shift)
			}
			if !ok {
				given.clear(row)
			}
		}
		return nil
	},
}

// int128 is a duckdb_hugeint, in two's complement.
type int128 struct{ low, high uint64 }

func (x int128) negative() bool { return x.high>>63 == 1 }

func (x int128) negatedIf(negate bool) int128 {
	if !negate {
		return x
	}
	low, borrow := bits.Sub64(0, x.low, 0)
	return int128{low, -x.high - borrow}
}

// exact reads a vector of decimals or integers as their digits. For any other type at is nil.
type exact struct {
	at    func(row int) int128
	scale int
	valid validity
}

func exactOf(v vector) exact {
	t := mapping.VectorGetColumnType(v.handle)
	defer mapping.DestroyLogicalType(&t)
	e, stored := exact{valid: v.validity()}, mapping.GetTypeId(t)
	if stored == duckdb.TYPE_DECIMAL {
		e.scale, stored = int(mapping.DecimalScale(t)), mapping.DecimalInternalType(t)
	}
	switch stored {
	case duckdb.TYPE_SMALLINT:
		e.at = widened(values[int16](v))
	case duckdb.TYPE_INTEGER:
		e.at = widened(values[int32](v))
	case duckdb.TYPE_BIGINT:
		e.at = widened(values[int64](v))
	case duckdb.TYPE_HUGEINT:
		all := values[int128](v)
		e.at = func(row int) int128 { return all[row] }
	default:
	}
	return e
}

func widened[T int16 | int32 | int64](all []T) func(int) int128 {
	return func(row int) int128 { return int128{uint64(all[row]), uint64(int64(all[row]) >> 63)} }
}

// tens holds the powers of ten that fit 64 bits.
var tens = func() (powers [20]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// divide returns a × 10^shift / b, rounded. It takes twice that, rounded down, whose last bit is the half.
func divide(a, b int128, shift int) (int128, bool) {
	x, y := a.negatedIf(a.negative()), b.negatedIf(b.negative())
	if y.high != 0 || y.low == 0 {
		return int128{}, false
	}
	const step = len(tens) - 1
	n := uint192{x.low << 1, x.high<<1 | x.low>>63, x.high >> 63}
	for left := shift; left > 0; left -= step {
		if !n.multiply(tens[min(left, step)]) {
			return int128{}, false
		}
	}
	n.divide(y.low)
	for left := -shift; left > 0; left -= step {
		n.divide(tens[min(left, step)])
	}
	low, carry := bits.Add64(n[0]>>1|n[1]<<63, n[0]&1, 0)
	high := n[1]>>1 + carry
	mostHigh, mostLow := bits.Mul64(tens[step], tens[step])
	fits := n[2] == 0 && (high < mostHigh || high == mostHigh && low < mostLow)
	return int128{low, high}.negatedIf(a.negative() != b.negative()), fits
}

// uint192 has its lowest word first.
type uint192 [3]uint64

// multiply reports false if the product does not fit.
func (n *uint192) multiply(by uint64) bool {
	var over uint64
	for i, word := range n {
		high, low := bits.Mul64(word, by)
		low, carry := bits.Add64(low, over, 0)
		n[i], over = low, high+carry
	}
	return over == 0
}

func (n *uint192) divide(by uint64) {
	var rest uint64
	for i := len(n) - 1; i >= 0 && by > 1; i-- {
		if rest != 0 || n[i] != 0 {
			n[i], rest = bits.Div64(rest, n[i], by)
		}
	}
}
