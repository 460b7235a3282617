package lake

import "slices"

// Field is a named, typed column.
type Field struct {
	Name  string
	Label string
	Type  Type
}

// Fields are the columns of an object, a file or a node, in order.
type Fields []Field

// Names returns the fields' names in order.
func (fs Fields) Names() []string {
	names := make([]string, len(fs))
	for i, f := range fs {
		names[i] = f.Name
	}
	return names
}

// Index returns the position of the field called name, whatever its case, or -1.
func (fs Fields) Index(name string) int {
	return slices.IndexFunc(fs, func(f Field) bool { return SameName(f.Name, name) })
}

// Find returns the field called name, or an error that suggests the nearest one.
func (fs Fields) Find(name string) (Field, error) {
	if i := fs.Index(name); i >= 0 {
		return fs[i], nil
	}
	return Field{}, Unknown("field", name, fs.Names())
}

// Spell returns names as the fields spell them.
func (fs Fields) Spell(names []string) ([]string, error) {
	var spelt []string
	for _, name := range names {
		f, err := fs.Find(name)
		if err != nil {
			return nil, err
		}
		spelt = append(spelt, f.Name)
	}
	return spelt, nil
}

// Without returns the fields that are not named.
func (fs Fields) Without(names ...string) Fields {
	return slices.DeleteFunc(slices.Clone(fs), func(f Field) bool { return HasName(names, f.Name) })
}
