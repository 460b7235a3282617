// Package edit changes transforms. An edit works on the tree of a transform's
// YAML, and only the lines that it touches are written anew, so comments,
// order and layout survive. What a setting means is read from its declaration.
package edit

import (
	"reflect"
	"slices"
	"strconv"
	"sync"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

type form uint8

const (
	scalar form = iota
	list
	mapping
)

// Value is one setting, list item or mapping entry. Shorthands are spelt out:
// a single word where a list is declared is a list of one.
type Value struct {
	// Key is empty for an item of a list.
	Key   string
	Text  string
	Items []*Value
	// Setting is its declaration, or zero if it has none.
	Setting catalog.Setting

	form form
	was  *written // nil if it is new
}

// Path leads to a value: by key in a mapping, by position from 0 in a list, and by name among the nodes.
type Path []string

// To returns the path continued.
func (p Path) To(keys ...string) Path { return slices.Concat(p, keys) }

// Item returns the path continued to a position in a list.
func (p Path) Item(i int) Path { return p.To(strconv.Itoa(i)) }

// Parent returns the path less its last part.
func (p Path) Parent() Path { return p[:len(p)-1] }

// Last returns the last part of the path.
func (p Path) Last() string { return p[len(p)-1] }

// NodePath returns the path of a node.
func NodePath(name string) Path { return Path{nodesKey, name} }

// Node returns the name of the node that the path leads into, or "".
func (p Path) Node() string {
	if len(p) > 1 && p[0] == nodesKey {
		return p[1]
	}
	return ""
}

const nodesKey, variablesKey = "nodes", "variables"

// Variables is the path of a transform's variables.
var Variables = Path{variablesKey}

// fileSetting declares a whole transform.
var fileSetting = sync.OnceValue(func() catalog.Setting {
	node := catalog.Setting{Shape: catalog.GroupShape}
	for _, key := range catalog.NodeKeys {
		node.Members = append(node.Members, catalog.Setting{Name: key, Shape: catalog.TextShape})
	}
	for _, kind := range plan.Kinds {
		node.Members = append(node.Members, catalog.Setting{Name: kind.Name, Help: kind.Help, Shape: catalog.GroupShape, Members: kind.Settings()})
	}
	nodes := catalog.Setting{Name: nodesKey, Shape: catalog.ListShape, Item: &node}
	return catalog.Setting{Shape: catalog.GroupShape, Members: append(catalog.Settings(reflect.TypeFor[catalog.Header]()), nodes)}
})

func memberIndex(s catalog.Setting, key string) int {
	return slices.IndexFunc(s.Members, func(m catalog.Setting) bool { return m.Name == key })
}

// childSetting returns the declaration of what lies under a key of s.
func childSetting(s catalog.Setting, key string) catalog.Setting {
	if s.Item != nil {
		return *s.Item
	}
	if i := memberIndex(s, key); i >= 0 {
		return s.Members[i]
	}
	return catalog.Setting{}
}

// SettingAt returns the declaration of the value at a path, whether or not there is such a value.
func SettingAt(path Path) catalog.Setting {
	s := fileSetting()
	for _, key := range path {
		s = childSetting(s, key)
	}
	return s
}

func formOf(s catalog.Setting) form {
	switch s.Shape {
	case catalog.ListShape:
		return list
	case catalog.MapShape, catalog.GroupShape:
		return mapping
	}
	return scalar
}

// Get returns what lies under a key, or nil. So does a nil Value.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	is := func(item *Value) bool { return lake.SameName(item.Key, key) }
	if v.Setting.Name == nodesKey {
		is = func(item *Value) bool { return lake.SameName(item.Get("name").String(), key) }
	} else if i, err := strconv.Atoi(key); v.form == list && err == nil && i < len(v.Items) {
		return v.Items[i]
	}
	if i := slices.IndexFunc(v.Items, is); i >= 0 {
		return v.Items[i]
	}
	return nil
}

// String returns the text of a value, which is "" for a nil one.
func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// All returns the items of a value, which are none for a nil one.
func (v *Value) All() []*Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// Texts returns the text of each item.
func (v *Value) Texts() (texts []string) {
	for _, item := range v.All() {
		texts = append(texts, item.Text)
	}
	return texts
}

// Keys returns the key of each item.
func (v *Value) Keys() (keys []string) {
	for _, item := range v.All() {
		keys = append(keys, item.Key)
	}
	return keys
}

// ensure returns what lies under a key, adding it if need be: a member of a
// group in its declared place, and anything else at the end.
func (v *Value) ensure(key string) *Value {
	if v.form != formOf(v.Setting) { // it was left blank, or written wrongly
		v.form, v.Text, v.Items = formOf(v.Setting), "", nil
	}
	if item := v.Get(key); item != nil {
		return item
	}
	s := childSetting(v.Setting, key)
	item, at := &Value{Setting: s, form: formOf(s)}, len(v.Items)
	if v.form == mapping {
		item.Key = key
	}
	for at > 0 && memberIndex(v.Setting, v.Items[at-1].Key) > memberIndex(v.Setting, key) {
		at--
	}
	v.Items = slices.Insert(v.Items, at, item)
	return item
}

func (v *Value) add(text string) { v.ensure(strconv.Itoa(len(v.Items))).Text = text }

// setTexts makes a list hold these texts. The items that it had keep their spelling and comments.
func (v *Value) setTexts(texts []string) {
	old := v.Items
	v.form, v.Text, v.Items = list, "", nil
	for _, text := range texts {
		if i := slices.IndexFunc(old, func(item *Value) bool { return item.Text == text }); i >= 0 {
			v.Items, old = append(v.Items, old[i]), slices.Delete(slices.Clone(old), i, i+1)
		} else {
			v.add(text)
		}
	}
}

func (v *Value) remove(item *Value) {
	v.Items = slices.DeleteFunc(v.Items, func(other *Value) bool { return other == item })
}

func (v *Value) clone() *Value {
	c := *v
	c.Items = make([]*Value, len(v.Items))
	for i, item := range v.Items {
		c.Items[i] = item.clone()
	}
	return &c
}

// walk visits v and all under it, parents first.
func (v *Value) walk(visit func(*Value)) {
	if v != nil {
		visit(v)
		for _, item := range v.Items {
			item.walk(visit)
		}
	}
}

// equal reports whether two values say the same, however they are spelt.
func (v *Value) equal(other *Value) bool {
	return v.Key == other.Key && v.Text == other.Text && slices.EqualFunc(v.Items, other.Items, (*Value).equal)
}
