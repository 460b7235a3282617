package migrate

import (
	"fmt"
	"slices"
	"strings"

	"tarn/catalog/salesforce"
	"tarn/engine"
	"tarn/lake"
)

// State is how an object that a definition needs stands after the import.
type State string

// The states.
const (
	Missing   State = "missing"
	Present   State = "present"
	Created   State = "created empty"
	Extended  State = "fields added"
	MadeByRun State = "made by a run"
)

// Object is a need, and how the workspace meets it.
type Object struct {
	salesforce.Need
	State State
	// Lacks names the fields that an object which is there does not have.
	Lacks []string
}

// planned is an object as the jobs so far leave it.
type planned struct {
	lake.Definition
	empty bool
}

// stubs works out the jobs that give definitions their objects.
type stubs struct {
	snapshot *lake.Snapshot
	create   bool
	planned  map[string]*planned
	jobs     []engine.Job
}

func (s *stubs) survey(needs []salesforce.Need) (objects []Object, err error) {
	for _, need := range needs {
		name, err := lake.ParseName(need.Name)
		if err != nil {
			return nil, err
		}
		stored, err := s.snapshot.Find(name)
		if err != nil {
			return nil, err
		}
		key := strings.ToLower(name.String())
		if s.planned[key] == nil && stored != nil {
			s.planned[key] = &planned{stored.Definition, stored.Files.Rows() == 0}
		}
		s.copyTypes(need)
		o := Object{Need: need, State: Missing}
		switch have := s.planned[key]; {
		case have != nil:
			err = s.extend(&o, have)
		case need.Replaced && !need.Read() && (!need.Declared || !s.create):
			o.State = MadeByRun
		case s.create:
			o.State, s.planned[key] = Created, &planned{need.Definition, true}
			s.jobs = append(s.jobs, engine.CreateJob(name, need.Definition))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// copyTypes gives the fields that are copies of stored ones their types, in the place of guesses.
func (s *stubs) copyTypes(need salesforce.Need) {
	for name, from := range need.Copies {
		object, err := s.snapshot.Object(from.Object)
		if err != nil || lake.HasName(need.Definition.Key, name) {
			continue
		}
		if f, err := object.Fields.Find(from.Field); err == nil && (need.Replaced || !f.Type.Nested()) {
			need.Definition.Fields[need.Definition.Fields.Index(name)].Type = f.Type
		}
	}
}

// extend adds the fields that an object lacks. It adds none that is read to an object with rows, where nulls would pass for data.
func (s *stubs) extend(o *Object, have *planned) (err error) {
	var change engine.Alteration
	for _, f := range o.Definition.Fields.Without(have.Fields.Names()...) {
		relationship, _, dotted := strings.Cut(f.Name, ".")
		_, undeclared := have.Relationship(relationship)
		switch read := lake.HasName(o.Reads, f.Name); {
		case dotted && undeclared == nil, lake.HasName(o.Optional, f.Name), !read && !slices.Contains(o.Writes, f.Name):
		case s.create && (have.empty || !read):
			change.Add = append(change.Add, f)
		default:
			o.Lacks = append(o.Lacks, f.Name)
		}
	}
	if key := o.Definition.Key; s.create && have.empty && have.Key == nil && key != nil && lake.HasNames(append(have.Fields.Names(), change.Add.Names()...), key) {
		change.Key = &key
	}
	if o.State = Present; change.Add == nil && change.Key == nil {
		return nil
	}
	o.State, s.jobs = Extended, append(s.jobs, engine.AlterJob(o.Name, change))
	have.Definition, err = change.Applied(have.Definition)
	return err
}

// Use says whether the definition reads the object, writes it, or both.
func (o Object) Use() string {
	switch {
	case !o.Written:
		return "read"
	case !o.Read():
		return "written"
	}
	return "read and written"
}

// Standing says how the object stands, for a person.
func (o Object) Standing() string {
	if o.Lacks != nil {
		return "lacks " + strings.Join(o.Lacks, ", ")
	}
	return string(o.State)
}
