// Package lake stores objects as Delta tables and commits changes to several
// of them at once. It also defines the types and values that the rest of tarn
// speaks in. It needs no cgo.
package lake

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind is the family of a Type.
type Kind uint8

// The kinds of value. Null is the type of the formula `null` and is never stored.
const (
	Null Kind = iota
	Text
	Integer
	Decimal
	Float
	Boolean
	Date
	Datetime
	Instant
	Bytes
	List
	Struct
	Map
)

var kindNames = [...]string{
	Null: "null", Text: "text", Integer: "integer", Decimal: "decimal", Float: "float",
	Boolean: "boolean", Date: "date", Datetime: "datetime", Instant: "instant",
	Bytes: "bytes", List: "list", Struct: "struct", Map: "map",
}

func (k Kind) String() string { return kindNames[k] }

// Type returns the type of a kind that takes no parameters.
func (k Kind) Type() Type { return Type{Kind: k} }

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// Type is the type of a field or a formula.
type Type struct {
	Kind             Kind
	Precision, Scale int     // Decimal
	Key              *Type   // Map
	Elem             *Type   // List, and the values of a Map
	Fields           []Field // Struct
}

// DecimalOf returns the type decimal(precision,scale).
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}

// ListOf returns the type list<elem>.
func ListOf(elem Type) Type { return Type{Kind: List, Elem: &elem} }

// MapOf returns the type map<key,value>.
func MapOf(key, value Type) Type { return Type{Kind: Map, Key: &key, Elem: &value} }

func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case List:
		return "list<" + t.Elem.String() + ">"
	case Map:
		return "map<" + t.Key.String() + "," + t.Elem.String() + ">"
	case Struct:
		parts := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			parts[i] = f.Name + ":" + f.Type.String()
		}
		return "struct<" + strings.Join(parts, ",") + ">"
	default:
		return t.Kind.String()
	}
}

// Equal reports whether two types hold exactly the same values.
func (t Type) Equal(other Type) bool { return t.String() == other.String() }

// Numeric reports whether t is an integer, a decimal or a float.
func (t Type) Numeric() bool { return t.Kind == Integer || t.Kind == Decimal || t.Kind == Float }

// Temporal reports whether t is a date, a datetime or an instant.
func (t Type) Temporal() bool { return t.Kind == Date || t.Kind == Datetime || t.Kind == Instant }

// Nested reports whether t is a list, a struct or a map.
func (t Type) Nested() bool { return t.Kind == List || t.Kind == Struct || t.Kind == Map }

// Contains reports whether t is of kind k or holds such a value at any depth.
func (t Type) Contains(k Kind) bool {
	return t.Kind == k ||
		t.Key != nil && t.Key.Contains(k) ||
		t.Elem != nil && t.Elem.Contains(k) ||
		slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.Contains(k) })
}

// TypeNames are the types that a user can write, as offered in pickers and messages.
var TypeNames = []string{"text", "integer", "decimal(18,2)", "float", "boolean", "date", "datetime", "instant", "list<text>"}

// sqlTypeNames are the spellings that people bring from SQL.
var sqlTypeNames = map[string]Kind{
	"string": Text, "varchar": Text, "int": Integer, "bigint": Integer, "long": Integer,
	"double": Float, "bool": Boolean, "timestamp_ntz": Datetime,
}

var decimalType = regexp.MustCompile(`^decimal\((\d{1,3})(?:,(\d{1,3}))?\)$`)

// ParseType reads a type as a user writes it, such as decimal(18,2) or list<text>.
func ParseType(text string) (Type, error) {
	s := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if inner, ok := strings.CutPrefix(s, "list<"); ok && strings.HasSuffix(inner, ">") {
		elem, err := ParseType(strings.TrimSuffix(inner, ">"))
		return ListOf(elem), err
	}
	if m := decimalType.FindStringSubmatch(s); m != nil {
		precision, _ := strconv.Atoi(m[1])
		scale, _ := strconv.Atoi(m[2])
		if precision < 1 || precision > MaxPrecision || scale > precision {
			return Type{}, fmt.Errorf("%s is out of range: a decimal has 1 to %d digits, and no more places than digits", s, MaxPrecision)
		}
		return DecimalOf(precision, scale), nil
	}
	if kind, ok := sqlTypeNames[s]; ok {
		return kind.Type(), nil
	}
	for _, kind := range []Kind{Text, Integer, Float, Boolean, Date, Datetime, Instant, Bytes} {
		if s == kind.String() {
			return kind.Type(), nil
		}
	}
	if strings.HasPrefix(s, "decimal") {
		return Type{}, fmt.Errorf("unknown type %q: give the digits and the places, as in decimal(18,2)", text)
	}
	return Type{}, Unknown("type", text, TypeNames)
}
