package window

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"tarn/lake"
)

type cellFunc = func(parquet.Value) lake.Cell

// scalar returns the type that tarn reads a leaf as, and how its values become cells.
func scalar(e *format.SchemaElement) (lake.Type, cellFunc) {
	integer, _ := e.LogicalType.Value.(*format.IntType)
	stamp, _ := e.LogicalType.Value.(*format.TimestampType)
	text := lake.Text.Type()
	switch {
	case is[*format.DecimalType](e) || converted(e, deprecated.Decimal):
		return decimals(e)
	case is[*format.StringType](e) || is[*format.EnumType](e) || is[*format.JsonType](e) || converted(e, deprecated.UTF8, deprecated.Enum, deprecated.Json):
		return text, func(v parquet.Value) lake.Cell { return lake.Cell{Text: string(v.ByteArray())} }
	case is[*format.UUIDType](e):
		return text, func(v parquet.Value) lake.Cell { return lake.Cell{Text: uuid.UUID(v.ByteArray()).String()} }
	case is[*format.DateType](e) || converted(e, deprecated.Date):
		return lake.Date.Type(), func(v parquet.Value) lake.Cell {
			return lake.TimeCell(time.Unix(int64(v.Int32())*secondsPerDay, 0), lake.Date)
		}
	case stamp != nil && stamp.IsAdjustedToUTC:
		return timestamps(e, lake.Instant)
	case stamp != nil || e.Type.V == format.Int96 || converted(e, deprecated.TimestampMillis, deprecated.TimestampMicros):
		return timestamps(e, lake.Datetime)
	case is[*format.TimeType](e) || converted(e, deprecated.TimeMillis, deprecated.TimeMicros):
		return text, timesOfDay(e)
	case converted(e, deprecated.Interval):
		return text, intervalCell
	case is[*format.Float16Type](e):
		return lake.Float.Type(), float16Cell
	case integer != nil && !integer.IsSigned || converted(e, deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64):
		if e.Type.V == format.Int32 {
			return lake.Integer.Type(), func(v parquet.Value) lake.Cell { return lake.IntegerCell(int64(v.Uint32())) }
		}
		return lake.DecimalOf(20, 0), func(v parquet.Value) lake.Cell { return lake.Cell{Text: strconv.FormatUint(v.Uint64(), 10)} }
	}
	return physical(e.Type.V)
}

func physical(t format.Type) (lake.Type, cellFunc) {
	switch t {
	case format.Boolean:
		return lake.Boolean.Type(), func(v parquet.Value) lake.Cell { return lake.BooleanCell(v.Boolean()) }
	case format.Int32, format.Int64:
		return lake.Integer.Type(), func(v parquet.Value) lake.Cell { return lake.IntegerCell(signed(v)) }
	case format.Float:
		return lake.Float.Type(), func(v parquet.Value) lake.Cell { return lake.FloatCell(float64(v.Float()), 32) }
	case format.Double:
		return lake.Float.Type(), func(v parquet.Value) lake.Cell { return lake.FloatCell(v.Double(), 64) }
	default:
		return lake.Bytes.Type(), func(v parquet.Value) lake.Cell { return lake.BytesCell(v.ByteArray()) }
	}
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func decimals(e *format.SchemaElement) (lake.Type, cellFunc) {
	t := lake.DecimalOf(int(e.Precision.V), int(e.Scale.V))
	if d, ok := e.LogicalType.Value.(*format.DecimalType); ok {
		t = lake.DecimalOf(int(d.Precision), int(d.Scale))
	}
	return t, func(v parquet.Value) lake.Cell {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			return lake.DecimalCell(big.NewInt(signed(v)), t.Scale)
		}
		b := v.ByteArray() // big-endian two's complement
		unscaled := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return lake.DecimalCell(unscaled, t.Scale)
	}
}

const (
	secondsPerDay   = 24 * 60 * 60
	julianDayOf1970 = 2440588
)

// clock returns how a count of the element's unit since 1970 becomes a time.
func clock(e *format.SchemaElement) func(int64) time.Time {
	var unit format.TimeUnitValue
	switch t := e.LogicalType.Value.(type) {
	case *format.TimestampType:
		unit = t.Unit.Value
	case *format.TimeType:
		unit = t.Unit.Value
	}
	if _, ok := unit.(*format.NanoSeconds); ok {
		return func(n int64) time.Time { return time.Unix(0, n) }
	}
	if _, ok := unit.(*format.MilliSeconds); ok || converted(e, deprecated.TimestampMillis, deprecated.TimeMillis) {
		return time.UnixMilli
	}
	return time.UnixMicro
}

func timestamps(e *format.SchemaElement, kind lake.Kind) (lake.Type, cellFunc) {
	if e.Type.V != format.Int96 {
		at := clock(e)
		return kind.Type(), func(v parquet.Value) lake.Cell { return lake.TimeCell(at(v.Int64()), kind) }
	}
	return kind.Type(), func(v parquet.Value) lake.Cell {
		// Counting in microseconds reaches the year 9999, and undoes the wrap that Spark writes far dates with.
		words := v.Int96()
		days, nanos := int64(int32(words[2]))-julianDayOf1970, words.Int64()
		t := time.UnixMicro(days*secondsPerDay*1e6 + nanos/1e3)
		return lake.TimeCell(t.Add(time.Duration(nanos%1e3)), kind)
	}
}

// timesOfDay and intervalCell spell their values as the engine does.
func timesOfDay(e *format.SchemaElement) cellFunc {
	at, zone := clock(e), ""
	if t, ok := e.LogicalType.Value.(*format.TimeType); ok && t.IsAdjustedToUTC {
		zone = "+00"
	}
	return func(v parquet.Value) lake.Cell {
		return lake.Cell{Text: clockText(at(signed(v)).Sub(time.Unix(0, 0))) + zone}
	}
}

func clockText(d time.Duration) string {
	return fmt.Sprintf("%02d", d/time.Hour) + time.Time{}.Add(d).Format(":04:05.999999999")
}

func intervalCell(v parquet.Value) lake.Cell {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(v.ByteArray()[4*i:]) }
	var parts []string
	for i, n := range []uint32{word(0) / 12, word(0) % 12, word(1)} {
		if unit := []string{"year", "month", "day"}[i]; n == 1 {
			parts = append(parts, "1 "+unit)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, unit))
		}
	}
	if word(2) > 0 || parts == nil {
		parts = append(parts, clockText(time.Duration(word(2))*time.Millisecond))
	}
	return lake.Cell{Text: strings.Join(parts, " ")}
}

func float16Cell(v parquet.Value) lake.Cell {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		f = math.Inf(1)
	case exponent == 0x1f:
		f = math.NaN()
	}
	if bits>>15 == 1 {
		f = -f
	}
	return lake.FloatCell(f, 32)
}
