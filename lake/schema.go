package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// deltaType is a type in Delta's schema JSON: a name, or an object for nested types.
type deltaType struct {
	Type              string       `json:"type"`
	Fields            []deltaField `json:"fields,omitempty"`
	ElementType       *deltaType   `json:"elementType,omitempty"`
	ContainsNull      bool         `json:"containsNull,omitempty"`
	KeyType           *deltaType   `json:"keyType,omitempty"`
	ValueType         *deltaType   `json:"valueType,omitempty"`
	ValueContainsNull bool         `json:"valueContainsNull,omitempty"`
}

type deltaField struct {
	Name     string    `json:"name"`
	Type     deltaType `json:"type"`
	Nullable bool      `json:"nullable"`
	Metadata struct {
		Label string `json:"tarn.label,omitempty"`
	} `json:"metadata"`
}

// nestedDeltaType has deltaType's fields without its methods.
type nestedDeltaType deltaType

func (t deltaType) MarshalJSON() ([]byte, error) {
	if t.Type == "struct" || t.Type == "array" || t.Type == "map" {
		return json.Marshal(nestedDeltaType(t))
	}
	return json.Marshal(t.Type)
}

func (t *deltaType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	return json.Unmarshal(data, (*nestedDeltaType)(t))
}

var deltaNames = map[Kind]string{
	Text: "string", Integer: "long", Float: "double", Boolean: "boolean", Date: "date",
	Datetime: "timestamp_ntz", Instant: "timestamp", Bytes: "binary",
}

// narrowDeltaNames are the types that other tools write and tarn reads wider.
var narrowDeltaNames = map[string]Kind{"integer": Integer, "short": Integer, "byte": Integer, "float": Float}

func toDelta(t Type) *deltaType {
	switch t.Kind {
	case Decimal:
		return &deltaType{Type: t.String()}
	case List:
		return &deltaType{Type: "array", ElementType: toDelta(*t.Elem), ContainsNull: true}
	case Map:
		return &deltaType{Type: "map", KeyType: toDelta(*t.Key), ValueType: toDelta(*t.Elem), ValueContainsNull: true}
	case Struct:
		fields := make([]deltaField, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = deltaField{Name: f.Name, Type: *toDelta(f.Type), Nullable: true}
			fields[i].Metadata.Label = f.Label
		}
		return &deltaType{Type: "struct", Fields: fields}
	default:
		return &deltaType{Type: deltaNames[t.Kind]}
	}
}

func fromDelta(t *deltaType) (Type, error) {
	switch {
	case t == nil:
		return Type{}, errors.New("a nested type is incomplete")
	case t.Type == "array":
		elem, err := fromDelta(t.ElementType)
		return ListOf(elem), err
	case t.Type == "map":
		key, err := fromDelta(t.KeyType)
		if err != nil {
			return Type{}, err
		}
		value, err := fromDelta(t.ValueType)
		return MapOf(key, value), err
	case t.Type == "struct":
		fields := make([]Field, len(t.Fields))
		for i, f := range t.Fields {
			member, err := fromDelta(&f.Type)
			if err != nil {
				return Type{}, fmt.Errorf("field %q: %w", f.Name, err)
			}
			fields[i] = Field{Name: f.Name, Label: f.Metadata.Label, Type: member}
		}
		return Type{Kind: Struct, Fields: fields}, nil
	case strings.HasPrefix(t.Type, "decimal"):
		return ParseType(t.Type)
	}
	for kind, name := range deltaNames {
		if name == t.Type {
			return kind.Type(), nil
		}
	}
	if kind, ok := narrowDeltaNames[t.Type]; ok {
		return kind.Type(), nil
	}
	return Type{}, fmt.Errorf("the Delta type %q is not supported", t.Type)
}

func encodeSchema(fields Fields) (string, error) {
	text, err := json.Marshal(toDelta(Type{Kind: Struct, Fields: fields}))
	return string(text), err
}

// maxNesting bounds the depth of a schema's JSON, which is read again at each level.
const maxNesting = 300

// nesting returns how deep JSON goes before it ends or goes wrong.
func nesting(text string) (deepest int) {
	dec := json.NewDecoder(strings.NewReader(text))
	for depth := 0; deepest <= maxNesting; deepest = max(deepest, depth) {
		switch token, err := dec.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
	}
	return deepest
}

func decodeSchema(text string) (Fields, error) {
	if strings.Count(text, "{") > maxNesting && nesting(text) > maxNesting {
		return nil, fmt.Errorf("its schema nests more than %d deep", maxNesting)
	}
	var root deltaType
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("its schema cannot be read: %w", err)
	}
	t, err := fromDelta(&root)
	return t.Fields, err
}
