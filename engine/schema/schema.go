// Package schema describes transform and feed files as JSON Schemas, for text
// editors. They are made of the declarations that the files are read by.
package schema

import (
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/engine/plan"
)

// draft is the newest that editors widely know.
const draft = "http://json-schema.org/draft-07/schema#"

const keptHelp = "What an imported definition said that only an export reads."

// Transform returns the schema of transforms/NAME.yaml.
func Transform() *jsonschema.Schema {
	node := group([]catalog.Setting{
		{Name: "name", Help: "What other nodes call it.", Shape: catalog.TextShape, Required: true},
		{Name: "label", Help: "The name to show.", Shape: catalog.TextShape},
		{Name: "description", Help: "What it is for.", Shape: catalog.TextShape},
	})
	for _, kind := range plan.Kinds {
		add(node, kind.Name, kind.Help, group(kind.Settings()))
		node.OneOf = append(node.OneOf, &jsonschema.Schema{Required: []string{kind.Name}})
	}
	add(node, catalog.KeptKey, keptHelp, &jsonschema.Schema{})

	file := group(catalog.Settings(reflect.TypeFor[catalog.Header]()))
	add(file, "nodes", "The nodes, in any order. Each has a name and one kind.", &jsonschema.Schema{Types: []string{"array", "null"}, Items: node})
	add(file, catalog.KeptKey, keptHelp, &jsonschema.Schema{})
	file.Schema, file.Title = draft, "A tarn transform"
	return file
}

// Feed returns the schema of feeds/NAME.yaml.
func Feed() *jsonschema.Schema {
	file := group(catalog.Settings(reflect.TypeFor[catalog.Feed]()))
	file.Schema, file.Title = draft, "A tarn feed"
	return file
}

func group(members []catalog.Setting) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
	for _, m := range members {
		if add(s, m.Name, m.Help, value(m)); m.Required {
			s.Required = append(s.Required, m.Name)
		}
	}
	return s
}

func add(group *jsonschema.Schema, key, help string, member *jsonschema.Schema) {
	member.Description = help
	group.Properties[key], group.PropertyOrder = member, append(group.PropertyOrder, key)
}

// scalars are what YAML may take a word or a formula for: 007 is a number to it.
var scalars = []string{"string", "number", "boolean", "null"}

// value returns what a setting takes. It allows the short forms that catalog.Decode
// does: a word for a list of words, and a list of words for a mapping of each to itself.
func value(s catalog.Setting) *jsonschema.Schema {
	switch words := s.Item != nil && s.Item.Shape == catalog.TextShape; {
	case len(s.Choices) > 0 && s.Shape == catalog.TextShape:
		return choice(s.Choices)
	case s.Shape == catalog.FlagShape:
		return &jsonschema.Schema{Type: "boolean"}
	case s.Shape == catalog.NumberShape:
		return &jsonschema.Schema{Type: "integer"}
	case s.Shape == catalog.GroupShape:
		return group(s.Members)
	case s.Shape == catalog.MapShape && s.Name == "read":
		return readOptions()
	case s.Shape == catalog.MapShape && words:
		return &jsonschema.Schema{Types: append([]string{"object", "array"}, scalars...), AdditionalProperties: value(*s.Item), Items: value(*s.Item)}
	case s.Shape == catalog.MapShape:
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: value(*s.Item)}
	case s.Shape == catalog.ListShape && words:
		return &jsonschema.Schema{Types: append([]string{"array"}, scalars...), Items: value(*s.Item)}
	case s.Shape == catalog.ListShape:
		return &jsonschema.Schema{Types: []string{"array", "null"}, Items: value(*s.Item)}
	}
	return &jsonschema.Schema{Types: scalars}
}

// choice offers the words as they are written, and allows them as Profile or REAL too.
func choice(words []string) *jsonschema.Schema {
	offered := &jsonschema.Schema{}
	var others []string
	for _, word := range words {
		offered.Enum, others = append(offered.Enum, word), append(others, strings.ToUpper(word[:1])+word[1:], strings.ToUpper(word))
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{offered, {Type: "string", Pattern: "^(" + strings.Join(others, "|") + ")$"}}}
}

func readOptions() *jsonschema.Schema {
	var members []catalog.Setting
	for _, option := range files.Settings {
		members = append(members, catalog.Setting{Name: option.Key(), Help: option.Help, Shape: catalog.TextShape})
	}
	return group(members)
}
