package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Rename gives a field another name.
type Rename struct{ From, To string }

// Alteration is a change to an object's definition. Fields are dropped, then
// renamed, retyped and added; everything else goes by the new names. A nil
// pointer leaves a setting as it is, and an empty value clears it.
type Alteration struct {
	Drop   []string
	Rename []Rename
	Retype lake.Fields
	Add    lake.Fields
	// Relabel gives labels to fields; their types are ignored.
	Relabel lake.Fields

	Key                                           *[]string
	Category                                      lake.Category
	Label, Description, EventTime, RecordModified *string
	Relate                                        []lake.Relationship
	Unrelate                                      []string
}

// noFormula rewords the advice of a failed conversion, for a command that takes no formula.
func noFormula(err error) error {
	if err == nil || !strings.Contains(err.Error(), formula.LossAdvice) {
		return err
	}
	return errors.New(strings.Replace(err.Error(), formula.LossAdvice, "; mend the value, or convert it in a transform", 1))
}

// AlterJob returns the job of changing an object's definition. It fails rather than lose a value.
func AlterJob(object string, a Alteration) Job {
	return Job{Operation: "alter", Subject: object, stage: func(ctx context.Context, s *Staged) error {
		change, err := s.existing(object)
		if err != nil {
			return err
		}
		if err := s.alter(ctx, change, a); err != nil {
			return fmt.Errorf("cannot alter %s: %w", change.Name, noFormula(err))
		}
		s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: change.Name.String(), Mode: "alter"})
		return nil
	}}
}

// Applied returns the definition that the alteration makes of d.
func (a Alteration) Applied(d lake.Definition) (lake.Definition, error) {
	d, _, err := a.apply(d)
	return d, err
}

// apply also returns, for each field, the SQL that gives it from the old rows.
func (a Alteration) apply(d lake.Definition) (lake.Definition, []string, error) {
	d = d.Clone()
	values, err := a.changeFields(&d)
	if err == nil {
		err = a.changeSettings(&d)
	}
	if err == nil {
		d, err = d.Checked()
	}
	return d, values, err
}

func (s *Staged) alter(ctx context.Context, change *lake.Change, a Alteration) error {
	old := change.Definition
	d, values, err := a.apply(old)
	if err != nil {
		return err
	}
	change.Definition = d
	added := d.Relationships[len(d.Relationships)-len(a.Relate):]
	if len(a.Retype) > 0 {
		added = d.Relationships
	}
	if err := s.checkRelationships(d, added); err != nil {
		return err
	}
	// Other readers go by the names and types in the files, so only new fields can do without a rewrite.
	if len(a.Drop)+len(a.Rename)+len(a.Retype) > 0 && len(change.Files) > 0 {
		s.progress.phase("rewriting "+change.Name.String(), 0, 0.8)
		for i, f := range d.Fields {
			values[i] = sqltext.As(values[i], f.Name)
		}
		query := "SELECT " + strings.Join(values, ", ") + " FROM (" + sqltext.Scan(old.Fields, change.Files) + ")"
		s.Run.Processed = change.Files.Rows()
		err = guarded(ctx, change.Files, func() (err error) {
			change.Files, err = s.target(change.Name, d).Rewrite(ctx, query, change.Files)
			return err
		})
	}
	if err == nil && (a.Key != nil || len(a.Retype) > 0) && len(change.Files) > 0 {
		s.progress.phase("checking keys", 0.8, 0.98)
		err = s.target(change.Name, d).CheckKey(ctx, change.Files)
	}
	return err
}

func (a Alteration) changeFields(d *lake.Definition) ([]string, error) {
	site := formula.Site{RowKey: slices.Clone(d.Key)}
	if len(site.RowKey) == 0 {
		site.RowKey = d.Fields[:min(3, len(d.Fields))].Names()
	}
	if _, err := d.Fields.Spell(a.Drop); err != nil {
		return nil, err
	}
	d.Fields = d.Fields.Without(a.Drop...)
	values := make([]string, len(d.Fields))
	for i, f := range d.Fields {
		values[i] = sqltext.Ident(f.Name)
	}
	if err := renameFields(d, a.Rename); err != nil {
		return nil, err
	}
	for _, want := range a.Retype {
		f, err := d.Fields.Find(want.Name)
		if err != nil {
			return nil, err
		}
		i := d.Fields.Index(f.Name)
		site.Subject = "field " + f.Name
		converted, err := site.Convert(formula.Expr{SQL: values[i], Type: f.Type}, want.Type, formula.Assign)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		values[i], d.Fields[i].Type = converted.SQL, want.Type
	}
	for _, f := range a.Add {
		values, d.Fields = append(values, sqltext.Null(f.Type)), append(d.Fields, f)
	}
	for _, f := range a.Relabel {
		if _, err := d.Fields.Find(f.Name); err != nil {
			return nil, err
		}
		d.Fields[d.Fields.Index(f.Name)].Label = f.Label
	}
	return values, nil
}

// renameFields renames all at once, wherever the definition names a field.
func renameFields(d *lake.Definition, renames []Rename) error {
	mentions := []*string{&d.EventTime, &d.RecordModified}
	for i := range d.Fields {
		mentions = append(mentions, &d.Fields[i].Name)
	}
	for i := range d.Key {
		mentions = append(mentions, &d.Key[i])
	}
	for i := range d.Relationships {
		mentions = append(mentions, &d.Relationships[i].Field)
	}
	for _, r := range renames {
		if _, err := d.Fields.Find(r.From); err != nil {
			return err
		}
	}
	for _, name := range mentions {
		if i := slices.IndexFunc(renames, func(r Rename) bool { return lake.SameName(r.From, *name) }); i >= 0 {
			*name = renames[i].To
		}
	}
	return nil
}

func (a Alteration) changeSettings(d *lake.Definition) error {
	if a.Key != nil {
		d.Key = *a.Key
	}
	d.Category = cmp.Or(a.Category, d.Category)
	for setting, value := range map[*string]*string{&d.Label: a.Label, &d.Description: a.Description, &d.EventTime: a.EventTime, &d.RecordModified: a.RecordModified} {
		if value != nil {
			*setting = *value
		}
	}
	for _, name := range a.Unrelate {
		if _, err := d.Relationship(name); err != nil {
			return err
		}
		d.Relationships = slices.DeleteFunc(d.Relationships, func(r lake.Relationship) bool { return lake.SameName(r.Name, name) })
	}
	d.Relationships = append(d.Relationships, a.Relate...)
	return nil
}
