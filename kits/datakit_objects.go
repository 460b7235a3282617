package kits

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tarn/catalog/salesforce"
	"tarn/catalog/salesforce/expr"
	xmltree "tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// fieldKinds has a lake object's one-letter types, and a model object's words.
var fieldKinds = map[string]expr.Kind{
	"S": expr.Text, "E": expr.Text, "H": expr.Text, "U": expr.Text, "N": expr.Number, "C": expr.Number, "P": expr.Number, "B": expr.Boolean, "D": expr.Date, "F": expr.Instant,
	"Text": expr.Text, "TextArea": expr.Text, "LongTextArea": expr.Text, "Email": expr.Text, "Phone": expr.Text, "Url": expr.Text,
	"Number": expr.Number, "Currency": expr.Number, "Percent": expr.Number, "Checkbox": expr.Boolean, "Boolean": expr.Boolean, "Date": expr.Date, "DateTime": expr.Instant,
}

func (d *dataKit) field(name, label, datatype string) lake.Field {
	kind, known := fieldKinds[datatype]
	if !known {
		kind = expr.Text
		d.note("the field %s has the unknown type %q, and is taken to be text", name, datatype)
	}
	t := kind.Type().Stored()
	if kind == expr.Number {
		t = (&expr.Guess{Name: name, Kind: kind}).Stored()
	}
	return lake.Field{Name: name, Label: label, Type: t}
}

// category reads an objectCategory, or returns "" if there is none. Related is the metadata's word for Other.
func category(v *xmltree.Value) lake.Category {
	text := v.Get("objectCategory").String()
	found, err := lake.ParseCategory(text[strings.LastIndex(text, ".")+1:])
	if err != nil && text != "" {
		return lake.Other
	}
	return found
}

// keyed collects the fields that have a place in the key.
type keyed map[string]int

func (k keyed) take(name string, attributes *xmltree.Value) {
	if order := attributes.Get("primaryIndexOrder").Int(0); order > 0 {
		k[name] = order
	}
}

func (k keyed) key() []string {
	return slices.SortedFunc(maps.Keys(k), func(a, b string) int { return cmp.Or(k[a]-k[b], strings.Compare(a, b)) })
}

func (d *dataKit) readLakeObject(file, root string, v *xmltree.Value) error {
	if root != "DataSourceObject" {
		return fmt.Errorf("its root element is %s, not DataSourceObject", root)
	}
	name := cmp.Or(v.Get("sourceObject").String(), component(file)+"__dll")
	def, key := lake.Definition{Label: v.Get("masterLabel").String(), Category: cmp.Or(category(v), d.categories[component(file)])}, keyed{}
	for _, source := range v.Get("dataSourceFields").All() {
		if source.Get("fullName").String() == "" {
			return errors.New("a field has no fullName")
		}
		f := d.field(strings.TrimSuffix(source.Get("fullName").String(), "__c")+"__c", source.Get("masterLabel").String(), source.Get("datatype").String())
		def.Fields = append(def.Fields, f)
		if key.take(f.Name, source); source.Get("isEventDate").True() {
			def.EventTime = f.Name
		} else if source.Get("isRecordModified").True() {
			def.RecordModified = f.Name
		}
		if full := name + "." + f.Name; source.Get("isFormula").True() && source.Get("definitionCreationType").String() != "System" && !slices.Contains(d.computed, full) {
			d.computed = append(d.computed, full)
		}
	}
	def.Key = key.key()
	return d.add(name, def)
}

// readModelObject reads an object's own file, which may hold its fields, or the file of one field.
func (d *dataKit) readModelObject(file, root string, v *xmltree.Value) error {
	var def lake.Definition
	fields, key := v.Get("fields").All(), keyed{}
	switch root {
	case "CustomObject":
		def.Label, def.Description, def.Category = v.Get("label").String(), v.Get("description").String(), category(v.Get("mktDataModelAttributes"))
	case "CustomField":
		fields = v.All()
	default:
		return nil
	}
	name := component(strings.Split(file, "/")[1])
	for _, source := range fields {
		f := d.field(cmp.Or(source.Get("fullName").String(), component(file)), source.Get("label").String(), source.Get("type").String())
		def.Fields = append(def.Fields, f)
		key.take(f.Name, source.Get("mktDataModelFieldAttributes"))
	}
	if def.Key = key.key(); root == "CustomField" && d.find(name) != nil { // each part of a key is in its own file
		o := d.find(name)
		o.Key, def.Key = append(o.Key, def.Key...), nil
	}
	return d.add(name, def)
}

func (d *dataKit) find(name string) *Object {
	if at := slices.IndexFunc(d.Objects, func(o Object) bool { return lake.SameName(o.Name, name) }); at >= 0 {
		return &d.Objects[at]
	}
	return nil
}

// add merges what a file says of an object into what others have said, as one object can be in several.
func (d *dataKit) add(name string, def lake.Definition) error {
	if _, err := lake.ParseName(name); err != nil {
		return err
	} else if len(d.Objects) > maxObjects {
		return errTooManyObjects
	} else if d.find(name) == nil {
		d.Objects = append(d.Objects, Object{Name: name})
	}
	o := d.find(name)
	if o.Key == nil {
		o.Key = def.Key
	} else if def.Key != nil && !lake.SameNames(o.Key, def.Key) {
		return fmt.Errorf("it gives %s the key (%s), and another file gives (%s)", name, strings.Join(def.Key, ", "), strings.Join(o.Key, ", "))
	}
	o.Label, o.Description, o.Category = cmp.Or(o.Label, def.Label), cmp.Or(o.Description, def.Description), cmp.Or(o.Category, def.Category)
	o.EventTime, o.RecordModified = cmp.Or(o.EventTime, def.EventTime), cmp.Or(o.RecordModified, def.RecordModified)
	for _, f := range def.Fields {
		if at := o.Fields.Index(f.Name); at < 0 {
			o.Fields = append(o.Fields, f)
		} else if !o.Fields[at].Type.Equal(f.Type) {
			return fmt.Errorf("it makes %s.%s %s, and another file makes it %s", name, f.Name, f.Type.WithArticle(), o.Fields[at].Type.WithArticle())
		}
	}
	return nil
}

// addNeeds adds the objects and fields that only the transforms speak of: first those that they declare.
func (d *dataKit) addNeeds() {
	for _, declared := range []bool{true, false} {
		for _, need := range d.needs {
			o := d.find(need.Name)
			made := slices.ContainsFunc(d.needs, func(other salesforce.Need) bool { return other.Replaced && lake.SameName(other.Name, need.Name) })
			switch {
			case need.Declared != declared, o == nil && !declared && made: // a run creates that one
			case o == nil:
				if d.Objects = append(d.Objects, Object{Name: need.Name, Definition: need.Definition}); !declared {
					d.note("the kit does not define %s, so it has only the fields that the transforms use, with types worked out from that use", need.Name)
				}
			default:
				if more := need.Definition.Fields.Without(o.Fields.Names()...); len(more) > 0 {
					o.Fields = slices.Concat(o.Fields, more)
					d.note("%s gains %s, which a transform uses", o.Name, english.WordSeries(more.Names(), "and"))
				}
				if o.Key == nil {
					o.Key = need.Definition.Key
				}
				o.Category = cmp.Or(o.Category, need.Definition.Category)
			}
		}
	}
}

// settleObjects fills in what no file has said, and checks the objects.
func (d *dataKit) settleObjects() (err error) {
	d.Objects = slices.DeleteFunc(d.Objects, func(o Object) bool {
		if o.Fields == nil {
			d.note("%s is left out, as the kit has none of its fields", o.Name)
		}
		return o.Fields == nil
	})
	var uncategorised []string
	for i := range d.Objects {
		o := &d.Objects[i]
		if o.Category == "" && o.EventTime != "" {
			o.Category = lake.Engagement
		} else if o.Category == "" {
			uncategorised = append(uncategorised, o.Name)
		}
		written := slices.ContainsFunc(d.needs, func(n salesforce.Need) bool { return n.Written && lake.SameName(n.Name, o.Name) })
		if o.Category == lake.Engagement && o.Key != nil && o.EventTime != "" && !written && !lake.HasName(o.Key, o.EventTime) {
			o.Key = append(o.Key, o.EventTime)
			d.note("the key of %s has its event time too, since engagement rows may repeat a primary key", o.Name)
		}
		if _, fault := o.Checked(); fault != nil {
			err = errors.Join(err, fmt.Errorf("object %s: %w", o.Name, fault))
		}
	}
	if uncategorised != nil {
		d.note("the kit gives no category for %s; Other is taken", english.WordSeries(uncategorised, "and"))
	}
	return err
}
