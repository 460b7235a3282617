package explore

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine"
	"tarn/lake"
)

// Draft is an object's definition while it is being edited: a new one, or changes to one that exists.
type Draft struct {
	Name string
	lake.Definition
	// Original is nil for a new object.
	Original *lake.Object

	was []string // each field's name in Original, or "" for an added one
}

// NewDraft starts from an object, or from nothing if it is nil.
func NewDraft(o *lake.Object) *Draft {
	if o == nil {
		return &Draft{Definition: lake.Definition{Category: lake.Other}}
	}
	return &Draft{Name: o.Name.String(), Definition: o.Clone(), Original: o, was: o.Fields.Names()}
}

// SetField replaces the field at a position, or adds one just past the last. A new name is carried to the settings.
func (d *Draft) SetField(at int, f lake.Field) error {
	if err := lake.ValidFieldName(f.Name); err != nil {
		return err
	}
	if other := d.Fields.Index(f.Name); other >= 0 && other != at {
		return fmt.Errorf("there is already a field called %q", d.Fields[other].Name)
	}
	if at == len(d.Fields) {
		d.Fields, d.was = append(d.Fields, f), append(d.was, "")
		return nil
	}
	d.mention(d.Fields[at].Name, f.Name)
	d.Fields[at] = f
	return nil
}

// DropField removes the field at a position, and every setting that names it.
func (d *Draft) DropField(at int) {
	d.mention(d.Fields[at].Name, "")
	d.Key = slices.DeleteFunc(d.Key, func(name string) bool { return name == "" })
	d.Relationships = slices.DeleteFunc(d.Relationships, func(r lake.Relationship) bool { return r.Field == "" })
	d.Fields, d.was = slices.Delete(d.Fields, at, at+1), slices.Delete(d.was, at, at+1)
}

func (d *Draft) mention(old, now string) {
	names := []*string{&d.EventTime, &d.RecordModified}
	for i := range d.Key {
		names = append(names, &d.Key[i])
	}
	for i := range d.Relationships {
		names = append(names, &d.Relationships[i].Field)
	}
	for _, name := range names {
		if *name == old {
			*name = now
		}
	}
}

// Toggled returns a key with a field added at its end, or taken out.
func Toggled(key []string, field string) []string {
	if i := slices.Index(key, field); i >= 0 {
		return slices.Delete(slices.Clone(key), i, i+1)
	}
	return append(slices.Clip(key), field)
}

// Changes says in words, a line each, what saving the draft would do.
func (d *Draft) Changes() []string {
	if d.Original == nil && len(d.Fields) == 0 {
		return nil
	} else if d.Original == nil {
		return []string{fmt.Sprintf("create it with the fields %s", strings.Join(d.Fields.Names(), ", "))}
	}
	_, changes := d.alteration()
	return changes
}

// Job returns the write that saves the draft.
func (d *Draft) Job() (engine.Job, error) {
	if _, err := d.Checked(); err != nil {
		return engine.Job{}, err
	}
	if d.Original == nil {
		name, err := lake.ParseName(d.Name)
		return engine.CreateJob(name, d.Clone()), err
	}
	a, _ := d.alteration()
	return engine.AlterJob(d.Name, a), nil
}

func (d *Draft) alteration() (a engine.Alteration, changes []string) {
	old := d.Original
	say := func(format string, values ...any) { changes = append(changes, fmt.Sprintf(format, values...)) }
	for _, f := range old.Fields.Without(d.was...) {
		a.Drop = append(a.Drop, f.Name)
		say("drop %s and its values", f.Name)
	}
	for i, f := range d.Fields {
		before, err := old.Fields.Find(d.was[i])
		if err != nil {
			a.Add = append(a.Add, f)
			say("add %s (%s)", f.Name, f.Type)
			continue
		}
		if f.Name != before.Name {
			a.Rename = append(a.Rename, engine.Rename{From: before.Name, To: f.Name})
			say("rename %s to %s", before.Name, f.Name)
		}
		if !f.Type.Equal(before.Type) {
			a.Retype = append(a.Retype, f)
			say("change %s from %s to %s", f.Name, before.Type, f.Type)
		}
		if f.Label != before.Label {
			a.Relabel = append(a.Relabel, f)
			say("label %s %q", f.Name, f.Label)
		}
	}
	for _, r := range old.Relationships {
		if !slices.ContainsFunc(d.Relationships, func(kept lake.Relationship) bool { return kept.Name == r.Name }) {
			a.Unrelate = append(a.Unrelate, r.Name)
			say("remove the relationship %s", r.Name)
		}
	}
	if key := slices.Clone(d.Key); !slices.Equal(key, old.Key) {
		a.Key = &key
		say("make the key [%s]", strings.Join(key, ", "))
	}
	setting := func(name, now, before string) *string {
		if now == before {
			return nil
		}
		say("set the %s to %q", name, now)
		return &now
	}
	if setting("category", string(d.Category), string(old.Category)) != nil {
		a.Category = d.Category
	}
	a.Label, a.Description = setting("label", d.Label, old.Label), setting("description", d.Description, old.Description)
	a.EventTime, a.RecordModified = setting("event time", d.EventTime, old.EventTime), setting("record-modified field", d.RecordModified, old.RecordModified)
	return a, changes
}
