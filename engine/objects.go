package engine

import (
	"context"
	"fmt"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// CreateJob returns the job of creating an empty object.
func CreateJob(name lake.Name, d lake.Definition) Job {
	return Job{Operation: "create", Subject: name.String(), stage: func(_ context.Context, s *Staged) error {
		if err := name.Validate(); err != nil {
			return err
		}
		change, err := s.change(name)
		if err != nil {
			return err
		}
		if change.Definition.Fields != nil {
			return fmt.Errorf("there is already an object called %s; choose another name, or change it with `tarn object alter`", name)
		}
		if change.Definition, err = d.Checked(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: name.String(), Mode: "create"})
		return s.checkRelationships(change.Definition, change.Definition.Relationships)
	}}
}

// Step returns a job that calls a function, to go Together with others.
func Step(stage func(context.Context, *Staged) error) Job { return Job{stage: stage} }

// DropJob returns the job of dropping an object. Its history stays.
func DropJob(object string) Job {
	return Job{Operation: "drop", Subject: object, stage: func(_ context.Context, s *Staged) error {
		change, err := s.existing(object)
		if err != nil {
			return err
		}
		s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: change.Name.String(), Mode: "drop", Counts: catalog.Counts{Deleted: change.Files.Rows()}})
		change.Drop, change.Files = true, nil
		return nil
	}}
}

func (s *Staged) existing(name string) (*lake.Change, error) {
	object, _, err := s.env().Object(name)
	if err != nil {
		return nil, err
	}
	if err := object.Writable(); err != nil {
		return nil, err
	}
	return s.change(object.Name)
}

// checkRelationships checks that each leads to an object whose key its field can hold, and spells that object's name.
func (s *Staged) checkRelationships(d lake.Definition, relationships []lake.Relationship) error {
	for i, r := range relationships {
		object, _, err := s.env().Object(r.Object)
		if err != nil {
			return fmt.Errorf("relationship %s: %w", r.Name, err)
		}
		if _, _, err := plan.Link(d, r, object); err != nil {
			return err
		}
		relationships[i].Object = object.Name.String()
	}
	return nil
}
