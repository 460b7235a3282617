package catalog

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Word is a name or value exactly as written (007 stays 007), and where.
type Word struct {
	Text string
	// Line is 0 for a setting that was left out.
	Line int
	// Null marks a bare null, which YAML tells from the text "null".
	Null bool
}

// Words is a list of words. A single word may stand for a list of one.
type Words []Word

// Texts returns the words without their positions.
func (ws Words) Texts() []string {
	var texts []string
	for _, w := range ws {
		texts = append(texts, w.Text)
	}
	return texts
}

// WordsOf returns words that came from no file.
func WordsOf(texts ...string) Words {
	var words Words
	for _, text := range texts {
		words = append(words, Word{Text: text})
	}
	return words
}

// Entry is one key of a Map.
type Entry[T any] struct {
	Key   Word
	Value T
}

// Map is a YAML mapping in the order written. In a Map[Word], a list of names
// may stand for each name mapped to itself.
type Map[T any] []Entry[T]

// Keys returns the text of the keys.
func (m Map[T]) Keys() []string {
	keys := make([]string, len(m))
	for i, entry := range m {
		keys[i] = entry.Key.Text
	}
	return keys
}

func (Map[T]) isMap() {}

var mapType = reflect.TypeFor[interface{ isMap() }]()

// Shape is the form that a setting takes in YAML.
type Shape string

// The shapes of a setting.
const (
	TextShape    Shape = "text"
	FormulaShape Shape = "formula"
	FlagShape    Shape = "true or false"
	NumberShape  Shape = "whole number"
	ListShape    Shape = "list"
	MapShape     Shape = "mapping"
	GroupShape   Shape = "group"
)

// Setting describes one key of a definition, for forms and the reference. It
// is read from the tags of the struct that the key is decoded into:
//
//	yaml:"name" need:"true" oneof:"a b" means:"the first|the second" pick:"field" keys:"name" help:"One sentence."
type Setting struct {
	Name  string
	Help  string
	Shape Shape
	// Required is true for a key that cannot be left out.
	Required bool
	// Choices are the only values allowed, if there are any.
	Choices []string
	// Meanings, if there are any, say in a few words what each choice does.
	Meanings []string
	// Pick says what a text names, and Keys what a mapping's keys name: node,
	// object, file, type, name (a new field), field (of the first input), right
	// (a field of the second input), target (a field of the object read or
	// written), or order (a field, then perhaps desc). A trailing "+as" allows
	// `Field as Alias`; "right order" is an order of the second input. A formula
	// may be a condition, and a text sql.
	Pick, Keys string
	// Item describes the items of a list or the values of a mapping.
	Item *Setting
	// Members are the keys of a group.
	Members []Setting

	index []int
}

// Settings describes the keys of a struct that Decode can fill.
// The result is shared: do not change it.
func Settings(t reflect.Type) []Setting {
	if known, ok := described.Load(t); ok {
		return known.([]Setting)
	}
	var settings []Setting
	for _, f := range reflect.VisibleFields(t) {
		if name := f.Tag.Get("yaml"); name != "" {
			s := Setting{
				Name: name, Help: f.Tag.Get("help"), Required: f.Tag.Get("need") == "true", Choices: strings.Fields(f.Tag.Get("oneof")),
				Meanings: strings.FieldsFunc(f.Tag.Get("means"), func(r rune) bool { return r == '|' }), Pick: f.Tag.Get("pick"), Keys: f.Tag.Get("keys"), index: f.Index,
			}
			settings = append(settings, s.shaped(f.Type))
		}
	}
	described.Store(t, slices.Clip(settings))
	return slices.Clip(settings)
}

// described holds the Settings of each type, which a large transform asks for once a node.
var described sync.Map

func (s Setting) shaped(t reflect.Type) Setting {
	item := func(t reflect.Type) *Setting {
		shaped := Setting{Name: s.Name, Pick: s.Pick, Choices: s.Choices}.shaped(t)
		return &shaped
	}
	switch {
	case t == reflect.TypeFor[Word]() || t.Kind() == reflect.String:
		s.Shape = TextShape
	case t == reflect.TypeFor[Formula]():
		s.Shape = FormulaShape
	case t.Kind() == reflect.Bool:
		s.Shape = FlagShape
	case t.Kind() == reflect.Int:
		s.Shape = NumberShape
	case t == reflect.TypeFor[*yaml.Node](): // left for its owner to read
		s.Shape = GroupShape
	case t.Kind() == reflect.Pointer:
		return s.shaped(t.Elem())
	case t.Implements(mapType):
		s.Shape, s.Item = MapShape, item(t.Elem().Field(1).Type)
	case t.Kind() == reflect.Slice:
		s.Shape, s.Item = ListShape, item(t.Elem())
	default:
		s.Shape, s.Members = GroupShape, Settings(t)
	}
	return s
}
