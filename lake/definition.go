package lake

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Category says what kind of data an object holds.
type Category string

// The categories, as Data 360 names them.
const (
	Profile    Category = "Profile"
	Engagement Category = "Engagement"
	Other      Category = "Other"
)

// CategoryNames lists the categories for pickers and messages.
var CategoryNames = []string{string(Profile), string(Engagement), string(Other)}

// ParseCategory reads a category in any case.
func ParseCategory(text string) (Category, error) {
	for _, name := range CategoryNames {
		if SameName(name, text) {
			return Category(name), nil
		}
	}
	return "", Unknown("category", text, CategoryNames)
}

// Relationship says that a field holds the key of a row of another object.
type Relationship struct {
	Name   string `json:"name"`
	Field  string `json:"field"`
	Object string `json:"object"`
}

// Definition is everything about an object but its name and its rows.
type Definition struct {
	Label       string
	Description string
	Fields      Fields
	Key         []string
	Category    Category
	// EventTime names the field that dates an Engagement row.
	EventTime string
	// RecordModified names the field by which the newest row of a key wins.
	RecordModified string
	Relationships  []Relationship
	// Origin is "kit/item" for an object that was created from a kit.
	Origin string
}

// Clone returns a copy whose lists can be changed freely.
func (d Definition) Clone() Definition {
	d.Fields, d.Key, d.Relationships = slices.Clone(d.Fields), slices.Clone(d.Key), slices.Clone(d.Relationships)
	return d
}

// LabelSpells reports whether the label is just name with spaces put in.
func (d Definition) LabelSpells(name string) bool {
	return SameName(strings.ReplaceAll(d.Label, " ", ""), name)
}

// Relationship returns the relationship of that name.
func (d Definition) Relationship(name string) (Relationship, error) {
	var known []string
	for _, r := range d.Relationships {
		if known = append(known, r.Name); SameName(r.Name, name) {
			return r, nil
		}
	}
	return Relationship{}, Unknown("relationship", name, known)
}

// Checked returns the definition with its references spelt as its fields are,
// or an error if an object could not be stored under it.
func (d Definition) Checked() (Definition, error) {
	d = d.Clone()
	if err := d.checkFields(); err != nil {
		return d, err
	}
	var err error
	if d.Key, err = CheckKey(d.Fields, d.Key); err != nil {
		return d, err
	}
	if d.Category == "" {
		d.Category = Other
	}
	if d.EventTime, err = d.timeField("event-time", d.EventTime); err != nil {
		return d, err
	}
	if d.RecordModified, err = d.timeField("record-modified", d.RecordModified); err != nil {
		return d, err
	}
	var names []string
	for i, r := range d.Relationships {
		if r.Name == "" || strings.Contains(r.Name, ".") || HasName(names, r.Name) {
			return d, fmt.Errorf("the relationship %q needs a name of its own, without a dot", r.Name)
		}
		f, err := d.Fields.Find(r.Field)
		if err != nil {
			return d, fmt.Errorf("relationship %s: %w", r.Name, err)
		}
		names, d.Relationships[i].Field = append(names, r.Name), f.Name
	}
	return d, nil
}

func (d Definition) checkFields() error {
	if len(d.Fields) == 0 {
		return errors.New("an object needs at least one field")
	}
	seen := map[string]bool{}
	for _, f := range d.Fields {
		if err := ValidFieldName(f.Name); err != nil {
			return err
		}
		folded := strings.ToLower(f.Name)
		if seen[folded] {
			return fmt.Errorf("there are two fields called %q; names match whatever their case", f.Name)
		}
		seen[folded] = true
		if f.Type.Contains(Null) {
			return fmt.Errorf("the field %q is always null, so it has no type; give it one, as in cast(null as text)", f.Name)
		}
	}
	return nil
}

// CheckKey returns key as fields spell it, if those fields can identify a row.
func CheckKey(fields Fields, key []string) ([]string, error) {
	var spelt []string
	for _, name := range key {
		f, err := fields.Find(name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("key: %w", err)
		case HasName(spelt, f.Name):
			return nil, fmt.Errorf("the key names %q twice", f.Name)
		case f.Type.Kind == Float:
			return nil, fmt.Errorf("the key field %q is a float, and floats do not compare reliably; make it an integer, a decimal or text", f.Name)
		case f.Type.Nested():
			return nil, fmt.Errorf("the key field %q is a %s; a key holds plain values", f.Name, f.Type.Kind)
		}
		spelt = append(spelt, f.Name)
	}
	return spelt, nil
}

func (d Definition) timeField(role, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	f, err := d.Fields.Find(name)
	if err != nil {
		return "", fmt.Errorf("%s field: %w", role, err)
	}
	if !f.Type.Temporal() {
		return "", fmt.Errorf("the %s field %q is %s; it must be a date, a datetime or an instant", role, f.Name, f.Type.WithArticle())
	}
	return f.Name, nil
}
