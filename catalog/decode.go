package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tarn/lake"
)

// Decode reads a YAML file into the struct that into points to (see Setting).
// Unlike the YAML library's own decoder it keeps positions and source text,
// suggests a key for a misspelt one, and goes on to report every fault.
func Decode[T any](file string, source []byte, into *T) Problems {
	d := newDecoder(file, source)
	if root := d.parse(); root != nil {
		d.decode(root, reflect.ValueOf(into).Elem(), Setting{Name: "the file"}.shaped(reflect.TypeFor[T]()))
	}
	return d.problems
}

type decoder struct {
	file     string
	text     string
	lines    []string
	node     string
	problems Problems
}

func (d *decoder) fail(line int, format string, args ...any) {
	d.problems = d.problems.With(Problem{File: d.file, Line: line, Node: d.node, Message: fmt.Sprintf(format, args...)})
}

// blank reports a key with nothing after it, or a bare null where text makes no sense.
func blank(n *yaml.Node, s Setting) bool {
	if n.Kind != yaml.ScalarNode || n.ShortTag() != "!!null" {
		return false
	}
	return n.Value == "" || s.Shape != TextShape && s.Shape != FormulaShape && (s.Item == nil || s.Item.Shape != TextShape)
}

func (d *decoder) decode(n *yaml.Node, v reflect.Value, s Setting) {
	switch {
	case d.problems.Full():
	case v.Type() == reflect.TypeFor[*yaml.Node]():
		v.Set(reflect.ValueOf(n))
	case blank(n, s) && s.Shape != GroupShape:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, v.Elem(), s)
	case s.Shape == GroupShape:
		d.group(n, v, s)
	case s.Shape == MapShape:
		d.mapping(n, v, s)
	case s.Shape == ListShape:
		d.list(n, v, s)
	case s.Shape == FormulaShape:
		v.Set(reflect.ValueOf(d.formula(n, s)))
	case n.Kind != yaml.ScalarNode:
		d.fail(n.Line, "%s takes one value, not a list or a mapping", s.Name)
	default:
		d.scalar(n, v, s)
	}
}

func word(n *yaml.Node) Word {
	return Word{Text: n.Value, Line: n.Line, Null: n.ShortTag() == "!!null"}
}

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, s Setting) {
	w := word(n)
	if len(s.Choices) > 0 {
		w.Text = strings.ToLower(w.Text)
		if !slices.Contains(s.Choices, w.Text) {
			d.fail(n.Line, "%v", lake.Unknown(s.Name, n.Value, s.Choices))
			// Reading on as if it were spelt right avoids faults that only follow from this one.
			w.Text = lake.Nearest(w.Text, s.Choices)
		}
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(w.Text)
	case reflect.Bool:
		if n.Decode(v.Addr().Interface()) != nil {
			d.fail(n.Line, "%s is true or false, not %q", s.Name, n.Value)
		}
	case reflect.Int:
		number, err := strconv.Atoi(n.Value)
		if err != nil {
			d.fail(n.Line, "%s is a whole number, not %q", s.Name, n.Value)
		}
		v.SetInt(int64(number))
	default:
		v.Set(reflect.ValueOf(w))
	}
}

func (d *decoder) list(n *yaml.Node, v reflect.Value, s Setting) {
	items := n.Content
	switch {
	case n.Kind == yaml.ScalarNode && s.Item.Shape == TextShape:
		items = []*yaml.Node{n}
	case n.Kind != yaml.SequenceNode:
		d.fail(n.Line, "%s is a list: start each item on a line of its own with \"- \"", s.Name)
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if blank(item, *s.Item) && s.Item.Shape != GroupShape {
			d.fail(item.Line, "%s has an empty item; fill it in or remove it", s.Name)
		}
		d.decode(item, v.Index(i), *s.Item)
	}
}

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's entries, less those that repeat a key. It gives
// up on a mapping in which YAML has cut a formula in two.
func (d *decoder) pairs(n *yaml.Node, s Setting) ([]pair, bool) {
	if n.Kind != yaml.MappingNode {
		d.fail(n.Line, "%s is a mapping: write each entry as \"name: value\"", s.Name)
		return nil, false
	}
	if d.splitAtComma(n) {
		return nil, false
	}
	var pairs []pair
	seen := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		if line, ok := seen[strings.ToLower(key.Value)]; ok {
			d.fail(key.Line, "%q is given twice; it is also on line %d", key.Value, line)
			continue
		}
		seen[strings.ToLower(key.Value)] = key.Line
		pairs = append(pairs, pair{key, n.Content[i+1]})
	}
	return pairs, true
}

func (d *decoder) mapping(n *yaml.Node, v reflect.Value, s Setting) {
	var pairs []pair
	switch names := s.Item.Shape == TextShape; {
	case names && n.Kind == yaml.ScalarNode:
		pairs = []pair{{n, n}}
	case names && n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			pairs = append(pairs, pair{item, item})
		}
	default:
		pairs, _ = d.pairs(n, s)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(pairs), len(pairs)))
	for i, p := range pairs {
		item := *s.Item
		item.Name = p.key.Value
		if blank(p.value, item) && item.Shape != GroupShape {
			d.fail(p.key.Line, "%q has no value", p.key.Value)
		}
		v.Index(i).Field(0).Set(reflect.ValueOf(word(p.key)))
		d.decode(p.value, v.Index(i).Field(1), item)
	}
}

// lined is embedded by a group that wants to know where it starts.
type lined interface{ setLine(line int) }

// Place records the line that a group of settings starts on, when the group embeds it.
type Place struct{ Line int }

func (p *Place) setLine(line int) { p.Line = line }

func (d *decoder) group(n *yaml.Node, v reflect.Value, s Setting) {
	if place, ok := v.Addr().Interface().(lined); ok {
		place.setLine(n.Line)
	}
	var pairs []pair
	if !blank(n, s) {
		var ok bool
		if pairs, ok = d.pairs(n, s); !ok {
			return
		}
	}
	names := make([]string, len(s.Members))
	for i, m := range s.Members {
		names[i] = m.Name
	}
	given := map[string]bool{}
	for _, p := range pairs {
		if d.problems.Full() {
			return
		}
		name := p.key.Value
		if !slices.Contains(names, name) {
			d.fail(p.key.Line, "%v", lake.Unknown("key", name, names))
			// Reading on as if it were spelt right finds the faults inside it too.
			if name = lake.Nearest(name, names); name == "" || given[name] {
				continue
			}
		}
		member := s.Members[slices.Index(names, name)]
		given[name] = !blank(p.value, member) && (p.value.Kind == yaml.ScalarNode || len(p.value.Content) > 0)
		d.decode(p.value, v.FieldByIndex(member.index), member)
	}
	for _, m := range s.Members {
		if m.Required && !given[m.Name] {
			d.fail(n.Line, "%s needs %q", s.Name, m.Name)
		}
	}
}
