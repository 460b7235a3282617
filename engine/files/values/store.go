package values

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"tarn/lake"
)

// The most digits of a decimal that Parquet keeps in 32 and in 64 bits.
const (
	digits32 = 9
	digits64 = 18
)

// Spelt reports whether a Storer keeps the column as the text that Convert gives, for DuckDB to cast.
func (c *Column) Spelt() bool { return c.Type.Nested() || c.Type.Kind == lake.Bytes }

// Node returns how Parquet holds the column, which unless it is Spelt is how DuckDB writes it.
func (c *Column) Node() parquet.Node {
	switch t := c.Type; t.Kind {
	case lake.Boolean:
		return parquet.Leaf(parquet.BooleanType)
	case lake.Integer:
		return parquet.Int(64)
	case lake.Float:
		return parquet.Leaf(parquet.DoubleType)
	case lake.Date:
		return parquet.Date()
	case lake.Datetime, lake.Instant:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == lake.Instant)
	case lake.Decimal:
		switch {
		case t.Precision <= digits32:
			return parquet.Decimal(t.Scale, t.Precision, parquet.Int32Type)
		case t.Precision <= digits64:
			return parquet.Decimal(t.Scale, t.Precision, parquet.Int64Type)
		}
		return parquet.Decimal(t.Scale, t.Precision, parquet.FixedLenByteArrayType(16))
	}
	return parquet.String()
}

// Same reports whether two columns convert alike.
func (c *Column) Same(other *Column) bool {
	return c.Type.Equal(other.Type) && (!c.Type.Numeric() || c.mark == other.mark) && (!c.Type.Temporal() || slices.Equal(c.orders, other.orders)) &&
		slices.EqualFunc(c.inner, other.inner, (*Column).Same)
}

// slot is a parquet.Value seen as its three words. Building values with the
// library's own functions, a byte at a time, took a quarter of a whole import.
type slot struct {
	data *byte
	bits uint64 // a number, or the length of data
	tag  uint64 // the kind and the levels; 0 is a null
}

var _ = [1]int{}[unsafe.Sizeof(slot{})-unsafe.Sizeof(parquet.Value{})] // compiles only if the sizes agree

// Storer does what Profile.Observe and then Column.Convert would, but parses the usual value only once.
type Storer struct {
	*Column
	profile *Profile
	tag     uint64
	batch   []slot
	// shapes are those of plain numbers that the profile has seen. Another of the same shape would tell it nothing.
	shapes [256]uint32
}

// Storer returns one that adds each value to p.
func (c *Column) Storer(p *Profile) *Storer {
	present := parquet.ZeroValue(c.Node().Type().Kind()).Level(0, 1, 0)
	return &Storer{Column: c, profile: p, tag: (*slot)(unsafe.Pointer(&present)).tag}
}

// Take returns the values that were added since the last call, as Node holds them. They last until the next Add.
func (s *Storer) Take() []parquet.Value {
	batch := s.batch
	s.batch = batch[:0]
	return unsafe.Slice((*parquet.Value)(unsafe.Pointer(unsafe.SliceData(batch))), len(batch))
}

// Null reports whether the latest value is missing.
func (s *Storer) Null() bool { return s.batch[len(s.batch)-1].tag == 0 }

// Drop takes the latest value back, though it stays observed.
func (s *Storer) Drop() { s.batch = s.batch[:len(s.batch)-1] }

// Add observes v and converts it. If it cannot, it adds a null and returns false.
func (s *Storer) Add(v Value) (fits bool) {
	fits = true
	switch kind := s.Type.Kind; {
	case v.Form == Null:
	case kind == lake.Text:
		if !s.profile.Settled() {
			s.profile.Observe(v)
		}
		s.addBytes(v.Text)
		return true
	case (kind == lake.Integer || kind == lake.Decimal || kind == lake.Float) && s.addNumber(v):
		return true
	case (kind == lake.Date || kind == lake.Datetime || kind == lake.Instant) && s.addMoment(v):
		return true
	default:
		s.profile.Observe(v)
		cell, err := s.Convert(v)
		if err == nil && !cell.Null && s.addCell(cell.Text) {
			return true
		}
		fits = err == nil && cell.Null
	}
	s.batch = append(s.batch, slot{})
	return fits
}

func (s *Storer) addBits(n int64) { s.batch = append(s.batch, slot{bits: uint64(n), tag: s.tag}) }

func (s *Storer) addBytes(text string) {
	s.batch = append(s.batch, slot{unsafe.StringData(text), uint64(len(text)), s.tag})
}

func (s *Storer) addMoment(v Value) bool {
	var m moment
	if len(trim(v.Text)) != len(v.Text) || !m.parse(v.Text) {
		return false
	}
	s.profile.seen |= formTraits[v.Form] | moments | m.traits
	t, err := s.time(&m)
	if err == nil {
		s.addTime(t)
	}
	return err == nil
}

// addNumber takes a number that is only digits, a minus sign and the decimal mark, if it plainly fits.
func (s *Storer) addNumber(v Value) bool {
	if v.Form > Number || v.Form != Number && s.mark == unsettled {
		return false
	}
	mark := s.mark
	if v.Form == Number {
		mark = point
	}
	text, negative := strings.CutPrefix(v.Text, "-")
	n, whole, rest := cutNumber(text)
	places := 0
	if rest != "" && rest[0] == marks[mark] {
		for ; places+1 < len(rest) && rest[places+1]-'0' <= 9; places++ {
			n = n*10 + int(rest[places+1]-'0')
		}
		if places > 0 {
			rest = rest[places+1:]
		}
	}
	if rest != "" || whole == 0 || whole > 1 && text[0] == '0' || whole+places > 31 {
		return false
	}
	shape := uint32(whole<<16 | places<<8 | int(text[0]-'0')<<4 | int(v.Form)<<1)
	if negative {
		n, shape = -n, shape|1
	}
	// Whether a float holds a long number depends on every digit.
	inexact := func() bool { return s.profile.readings[mark].traits.has(pastFloat) }
	if slot := &s.shapes[shape*0x9e3779b1>>24]; *slot != shape || whole+places > floatDigits && !inexact() {
		s.profile.Observe(v)
		*slot = shape
	}
	switch t := &s.Type; {
	case t.Kind == lake.Float:
		return !inexact() && s.addCell(v.Text)
	case places > t.Scale || whole+t.Scale > digits64 || t.Kind == lake.Decimal && whole+t.Scale > t.Precision:
		return false
	}
	for range s.Type.Scale - places {
		n *= 10
	}
	s.addUnscaled(int64(n))
	return true
}

func (s *Storer) addUnscaled(n int64) {
	if s.Type.Precision <= digits64 {
		s.addBits(n)
		return
	}
	s.addBytes(string(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(n>>63)), uint64(n))))
}

func (s *Storer) addTime(t time.Time) {
	if s.Type.Kind == lake.Date {
		s.addBits(t.Unix() / 86400)
	} else {
		s.addBits(t.UnixMicro())
	}
}

// addCell adds what Convert gave.
func (s *Storer) addCell(text string) bool {
	if s.Spelt() {
		s.addBytes(text)
		return true
	}
	switch s.Type.Kind {
	case lake.Boolean:
		s.addBits(int64(strings.Count(text, "true")))
	case lake.Float:
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return false
		}
		s.addBits(int64(math.Float64bits(f)))
	case lake.Integer, lake.Decimal:
		whole, fraction, _ := strings.Cut(text, ".")
		digits := whole + fraction + strings.Repeat("0", s.Type.Scale-len(fraction))
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
			s.addUnscaled(n)
			break
		}
		n, _ := new(big.Int).SetString(digits, 10) // it fits the type, so that is a wide decimal
		twosComplement := n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 128))
		s.addBytes(string(twosComplement.FillBytes(make([]byte, 16))))
	default:
		var m moment
		if !m.parse(text) {
			return false
		}
		s.addTime(m.wall(orders[0]))
	}
	return true
}
