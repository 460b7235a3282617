package duck

import (
	"strconv"

	"github.com/shopspring/decimal"

	"tarn/lake"
)

// wideDecimal is tarn_decimal(operation, a, b, places): exact arithmetic,
// rounded half away from zero, for the rare row whose working would pass 38
// digits. round, trunc and exact ignore b; exact is null unless a fits the places.
func wideDecimal(out []byte, args []string) ([]byte, bool) {
	a, errA := decimal.NewFromString(args[1])
	b, errB := decimal.NewFromString(args[2])
	n, err := strconv.ParseInt(args[3], 10, 16)
	if errA != nil || errB != nil || err != nil {
		return out, false
	}
	places, ok := int32(n), true
	switch operation := args[0]; {
	case operation == "round":
	case operation == "trunc":
		a = a.RoundDown(places)
	case operation == "exact":
		ok = a.Round(places).Equal(a)
	case operation == "mean":
		a = a.Add(b).Mul(decimal.New(5, -1))
	case operation == "+":
		a = a.Add(b)
	case operation == "-":
		a = a.Sub(b)
	case operation == "*":
		a = a.Mul(b)
	case b.IsZero():
		ok = false
	case operation == "%":
		a = a.Mod(b)
	default:
		a = a.DivRound(b, places)
	}
	return append(out, a.StringFixed(places)...), ok
}

// floatText is tarn_float_text(text), which respells DuckDB's text of a float as tarn shows it.
func floatText(out []byte, args []string) ([]byte, bool) {
	f, err := strconv.ParseFloat(args[0], 64)
	if err != nil { // DuckDB writes -nan
		return append(out, "NaN"...), true
	}
	return append(out, lake.FloatCell(f, 64).Text...), true
}
