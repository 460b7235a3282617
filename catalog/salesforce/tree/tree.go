// Package tree holds a JSON, XML or YAML document in the order written. A
// reader takes out the keys that it understands, so that what is left is
// exactly what must be kept. A nil *Value is an absent one, and safe to read.
package tree

import (
	"slices"
	"strconv"
	"strings"
)

// Kind is the form of a Value.
type Kind uint8

// The forms.
const (
	NullKind Kind = iota
	TextKind
	// LiteralKind is a number, true or false.
	LiteralKind
	// FormulaKind is text that YAML must write as tarn reads a formula.
	FormulaKind
	ListKind
	ObjectKind
)

// Limits on a document, far above those of any real definition.
const (
	maxDepth = 100
	maxItems = 10_000
)

// Value is one part of a document. An object's Keys go with its Items.
type Value struct {
	Kind  Kind
	Text  string
	Keys  []string
	Items []*Value
}

// Null returns an explicit null.
func Null() *Value { return &Value{} }

// Text returns a text.
func Text(text string) *Value { return &Value{Kind: TextKind, Text: text} }

// Formula returns a formula.
func Formula(text string) *Value { return &Value{Kind: FormulaKind, Text: text} }

// Int returns a number.
func Int(n int) *Value { return &Value{Kind: LiteralKind, Text: strconv.Itoa(n)} }

// Flag returns true or false.
func Flag(on bool) *Value { return &Value{Kind: LiteralKind, Text: strconv.FormatBool(on)} }

// List returns a list.
func List(items ...*Value) *Value { return &Value{Kind: ListKind, Items: items} }

// Texts returns a list of texts.
func Texts(texts ...string) *Value {
	list := List()
	for _, text := range texts {
		list.Add(Text(text))
	}
	return list
}

// Object returns an object of keys and texts in turn, less those whose text is empty.
func Object(keysAndTexts ...string) *Value {
	v := &Value{Kind: ObjectKind}
	for pair := range slices.Chunk(keysAndTexts, 2) {
		v.SetText(pair[0], pair[1])
	}
	return v
}

// Is reports whether the value is there, and of a kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// Len is the number of items or keys.
func (v *Value) Len() int {
	if v == nil {
		return 0
	}
	return len(v.Items)
}

// String returns the text of a single value, and otherwise "".
func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// True reports whether the value is true, as a literal or as text.
func (v *Value) True() bool { return strings.EqualFold(v.String(), "true") }

// Int returns a whole number, written as a literal or as text, or else the fallback.
func (v *Value) Int(fallback int) int {
	if n, err := strconv.Atoi(strings.TrimSpace(v.String())); err == nil {
		return n
	}
	return fallback
}

// All returns the items of a list. Any other value is a list of one, as in XML.
func (v *Value) All() []*Value {
	switch {
	case v == nil || v.Kind == NullKind:
		return nil
	case v.Kind == ListKind:
		return v.Items
	}
	return []*Value{v}
}

// Strings returns the text of each of All.
func (v *Value) Strings() (texts []string) {
	for _, item := range v.All() {
		texts = append(texts, item.String())
	}
	return texts
}

// Entries yields the keys and values of an object as it is now.
func (v *Value) Entries(yield func(string, *Value) bool) {
	if !v.Is(ObjectKind) {
		return
	}
	items := slices.Clone(v.Items)
	for i, key := range slices.Clone(v.Keys) {
		if !yield(key, items[i]) {
			return
		}
	}
}

// Get returns the value at a path of keys.
func (v *Value) Get(path ...string) *Value {
	for _, key := range path {
		if v == nil || !slices.Contains(v.Keys, key) {
			return nil
		}
		v = v.Items[slices.Index(v.Keys, key)]
	}
	return v
}

// Take removes keys that are spellings of one thing, and returns the first value that is not null.
func (v *Value) Take(keys ...string) (found *Value) {
	for _, key := range keys {
		if item := v.Get(key); item != nil {
			i := slices.Index(v.Keys, key)
			v.Keys, v.Items = slices.Delete(v.Keys, i, i+1), slices.Delete(v.Items, i, i+1)
			if found == nil && item.Kind != NullKind {
				found = item
			}
		}
	}
	return found
}

// TakeText is Take for a text.
func (v *Value) TakeText(keys ...string) string { return v.Take(keys...).String() }

// Set gives a key of an object a value, unless that is nil. It returns the object.
func (v *Value) Set(key string, item *Value) *Value {
	if item == nil || !v.Is(ObjectKind) {
		return v
	}
	if i := slices.Index(v.Keys, key); i >= 0 {
		v.Items[i] = item
	} else {
		v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
	}
	return v
}

// SetText is Set, unless the text is empty.
func (v *Value) SetText(key, text string) *Value {
	if text == "" {
		return v
	}
	return v.Set(key, Text(text))
}

// SetTrue sets a key to true, if on.
func (v *Value) SetTrue(key string, on bool) *Value {
	if !on {
		return v
	}
	return v.Set(key, Flag(true))
}

// SetFilled is Set for a list or object that has something in it. Otherwise it removes the key.
func (v *Value) SetFilled(key string, item *Value) *Value {
	if item.Len() == 0 {
		v.Take(key)
		return v
	}
	return v.Set(key, item)
}

// Add appends to a list, and returns it.
func (v *Value) Add(items ...*Value) *Value {
	v.Items = append(v.Items, items...)
	return v
}

// Child returns the object under a key, which it makes if there is none.
func (v *Value) Child(key string) *Value {
	child := v.Get(key)
	if !child.Is(ObjectKind) {
		child = Object()
		v.Set(key, child)
	}
	return child
}

// Fill sets each of defaults' keys that the object lacks, and returns it.
func (v *Value) Fill(defaults *Value) *Value {
	for key, item := range defaults.Entries {
		if v.Get(key) == nil {
			v.Set(key, item.Clone())
		}
	}
	return v
}

// Omit undoes Fill: it removes the keys that have their default values, and returns the object.
func (v *Value) Omit(defaults *Value) *Value {
	for key, item := range defaults.Entries {
		if v.Get(key).Equal(item) {
			v.Take(key)
		}
	}
	return v
}

// Equal reports whether two values say the same, with 1 equal to "1". The order of keys counts only in a set step, where each sees those above it.
func (v *Value) Equal(other *Value) bool {
	switch {
	case v == nil || other == nil:
		return v == other
	case v.Text != other.Text || v.Len() != other.Len() || v.Text == "" && v.Kind != other.Kind:
		return false
	case v.Kind != ObjectKind:
		return slices.EqualFunc(v.Items, other.Items, (*Value).Equal)
	}
	return !slices.ContainsFunc(v.Keys, func(key string) bool {
		return !v.Get(key).Equal(other.Get(key)) || key == "set" && !slices.Equal(v.Get(key).Keys, other.Get(key).Keys)
	})
}

// Clone returns a deep copy.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	c := &Value{Kind: v.Kind, Text: v.Text, Keys: slices.Clone(v.Keys)}
	for _, item := range v.Items {
		c.Items = append(c.Items, item.Clone())
	}
	return c
}

// Copy returns a copy of an object, or an empty one for anything else.
func (v *Value) Copy() *Value {
	if !v.Is(ObjectKind) {
		return Object()
	}
	return v.Clone()
}

// Sorted returns a copy with the keys of every object in order.
func (v *Value) Sorted() *Value {
	c := &Value{Kind: v.Kind, Text: v.Text, Keys: slices.Sorted(slices.Values(v.Keys))}
	for i, item := range v.Items {
		if v.Kind == ObjectKind {
			item = v.Get(c.Keys[i])
		}
		c.Items = append(c.Items, item.Sorted())
	}
	return c
}

// OrderLike puts the items of a list in the order that another has them in, and any new ones after.
func (v *Value) OrderLike(other *Value, key func(*Value) string) {
	places := map[string]int{}
	for i, item := range other.All() {
		places[key(item)] = i - other.Len()
	}
	slices.SortStableFunc(v.All(), func(a, b *Value) int { return places[key(a)] - places[key(b)] })
}
