package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"tarn/lake"
)

// Limits past which a nested value is kept as JSON text: an object with that
// many different names is a dictionary, not a record.
const (
	maxDepth   = 32
	maxMembers = 1000
)

// ReadJSON reads the decoder's next value.
func ReadJSON(d *jsontext.Decoder) (Value, error) {
	if d.PeekKind() == '"' {
		token, err := d.ReadToken()
		if err != nil {
			return Value{}, err
		}
		return Value{String, token.String()}, nil
	}
	raw, err := d.ReadValue()
	if err != nil {
		return Value{}, err
	}
	switch raw.Kind() {
	case 'n':
		return Value{}, nil
	case 't', 'f':
		return Value{Boolean, string(raw)}, nil
	case '0':
		return Value{Number, string(raw)}, nil
	}
	if bytes.ContainsAny(raw, " \t\r\n") {
		raw = raw.Clone()
		err = raw.Compact()
	}
	if raw.Kind() == '[' {
		return Value{Array, string(raw)}, err
	}
	return Value{Object, string(raw)}, err
}

// ReadMembers reads the decoder's next array or object. An array's items have no names.
func ReadMembers(d *jsontext.Decoder, visit func(name string, v Value) error) error {
	open, err := d.ReadToken()
	if err != nil {
		return err
	}
	for kind := open.Kind(); d.PeekKind() != '}' && d.PeekKind() != ']'; {
		var name Value
		if kind == '{' {
			if name, err = ReadJSON(d); err != nil {
				return err
			}
		}
		v, err := ReadJSON(d)
		if err != nil {
			return err
		}
		if err := visit(name.Text, v); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// eachMember is ReadMembers for JSON that is known to be valid and compact. It copies only the strings that have escapes.
func eachMember(text string, visit func(name string, v Value) error) (err error) {
	gjson.Parse(text).ForEach(func(name, member gjson.Result) bool {
		v := Value{Text: member.Raw}
		switch member.Raw[0] {
		case '"':
			v = Value{String, member.Str}
		case 'n':
			v = Value{}
		case 't', 'f':
			v.Form = Boolean
		case '[':
			v.Form = Array
		case '{':
			v.Form = Object
		default:
			v.Form = Number
		}
		err = visit(name.Str, v)
		return err == nil
	})
	return err
}

// observeNested gives the items of arrays one profile, and each member of objects its own.
func (p *Profile) observeNested(v Value) {
	err := eachMember(v.Text, func(name string, item Value) error {
		if _, known := p.index[name]; v.Form == Object && !known && lake.ValidFieldName(name) != nil {
			return errors.ErrUnsupported
		}
		inner := p.admit(name)
		if inner == nil {
			return errors.ErrUnsupported
		}
		inner.Observe(item)
		return nil
	})
	if err != nil {
		p.seen |= texts
	}
}

// admit returns the profile of a member, adding it if it is new. If there is no room for it, p becomes text.
func (p *Profile) admit(name string) *Profile {
	i, ok := p.index[name]
	if !ok {
		if p.members.Index(name) >= 0 || p.depth == maxDepth || len(p.members) == maxMembers {
			p.seen |= texts
			return nil
		}
		if p.index == nil {
			p.index = map[string]int{}
		}
		name = strings.Clone(name) // its block's memory is used again
		i, p.index[name] = len(p.members), len(p.members)
		p.members, p.inner = append(p.members, lake.Field{Name: name}), append(p.inner, &Profile{depth: p.depth + 1})
	}
	return p.inner[i]
}

// member returns the profile of an object's member, or with no name that of an array's items.
func (p *Profile) member(name string) *Profile {
	if i := p.members.Index(name); i >= 0 {
		return p.inner[i]
	}
	return &Profile{}
}

// convertNested returns JSON in which every leaf is a string, so that no number passes through a float.
func (c *Column) convertNested(v Value) (string, error) {
	text, brackets := trim(v.Text), "{}"
	if c.Type.Kind == lake.List {
		brackets = "[]"
		if text[0] != '[' && text[0] != '{' {
			if items, err := lake.SplitList(text); err == nil {
				list, _ := json.Marshal(items) // strings always encode
				text = string(list)
			}
		}
	}
	if text[0] != brackets[0] {
		return "", c.misfit()
	} else if v.Form < Array { // no decoder has seen it yet
		raw := jsontext.Value(text)
		if !raw.IsValid() || raw.Compact() != nil {
			return "", c.misfit()
		}
		text = string(raw)
	}
	out := append(make([]byte, 0, 2*len(text)), brackets[0])
	add := func(name string, cell lake.Cell, t *lake.Type) {
		if len(out) > 1 {
			out = append(out, ',')
		}
		if c.Type.Kind != lake.List {
			out = append(lake.Cell{Text: name}.AppendJSON(out, &textType), ':')
		}
		if !t.Nested() {
			t = &textType
		}
		out = cell.AppendJSON(out, t)
	}
	given := make([]bool, len(c.Type.Fields))
	err := eachMember(text, func(name string, v Value) error {
		inner := c.inner[0]
		if c.Type.Kind == lake.Struct {
			i := lake.Fields(c.Type.Fields).Index(name)
			if i < 0 || given[i] {
				return fmt.Errorf("has a member %q that %s has no place for", name, c.Type)
			}
			inner, name, given[i] = c.inner[i], c.Type.Fields[i].Name, true
		}
		cell, err := inner.Convert(v)
		if err != nil {
			return fmt.Errorf("holds a bad value: %w", err)
		}
		if c.Type.Kind == lake.Map {
			key, err := c.inner[1].Convert(Value{String, name})
			if name = key.Text; err != nil {
				return fmt.Errorf("holds a bad key: %w", err)
			}
		}
		add(name, cell, &inner.Type)
		return nil
	})
	for i, f := range c.Type.Fields {
		if !given[i] {
			add(f.Name, lake.NullCell, &textType)
		}
	}
	return string(append(out, brackets[1])), err
}

var textType = lake.Text.Type()
