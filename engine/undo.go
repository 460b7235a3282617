package engine

import (
	"context"
	"errors"
	"fmt"

	"tarn/catalog"
	"tarn/lake"
)

// UndoJob returns the job of putting back every object that a run changed, as
// new versions that can be undone in turn. It fails if a later write would be lost.
func UndoJob(run *catalog.Run) Job {
	return Job{Operation: "undo", Subject: "run " + run.ID, stage: func(ctx context.Context, s *Staged) error {
		if err := s.undo(ctx, run); err != nil {
			return fmt.Errorf("cannot undo run %s (%s %s): %w", run.ID, run.Operation, run.Subject, err)
		}
		return nil
	}}
}

func (s *Staged) undo(ctx context.Context, run *catalog.Run) error {
	if !s.engine.committed(run) || run.Operation == compactOperation {
		return errors.New("it changed nothing")
	}
	transitions, err := s.Snapshot.Transitions(run.Snapshot + 1)
	if err != nil {
		return err
	}
	if s.Changes, err = lake.Reverse(transitions); err != nil {
		return err
	}
	return s.countReturn(ctx, "undo")
}

// RestoreJob returns the job of bringing back a dropped object, or of giving
// an object the rows and fields of an earlier version, named as Object@3.
func RestoreJob(name string) Job {
	return Job{Operation: "restore", Subject: name, stage: func(ctx context.Context, s *Staged) error {
		o, err := ObjectOrDropped(s.Snapshot, name)
		switch {
		case err != nil:
		case o.Dropped:
			o, err = o.At(o.Version - 1)
		case o.Foreign:
			err = o.Writable()
		case !o.Past:
			err = fmt.Errorf("%s has not been dropped; to go back to a version, name it as in %[1]s@%d", o.Name, max(o.Version-1, 0))
		}
		if err != nil {
			return err
		}
		if err := o.Files.Check(); err != nil {
			return fmt.Errorf("cannot restore version %d of %s: %w", o.Version, o.Name, err)
		}
		s.Changes = append(s.Changes, o.Rearranged(o.Files))
		return s.countReturn(ctx, "restore")
	}}
}

// ObjectOrDropped is Snapshot.Object, but also finds an object that has been dropped.
func ObjectOrDropped(snapshot *lake.Snapshot, text string) (*lake.Object, error) {
	o, err := snapshot.Object(text)
	if name, invalid := lake.ParseName(text); err != nil && invalid == nil {
		for _, dropped := range snapshot.Dropped() {
			if dropped.Name.Same(name) {
				return dropped, nil
			}
		}
	}
	return o, err
}

// countReturn records what going back to earlier files does to the rows.
func (s *Staged) countReturn(ctx context.Context, mode string) error {
	differences, err := s.Differences()
	if err != nil {
		return err
	}
	for i, d := range differences {
		s.progress.phase(d.Object.String()+": comparing", float64(i)/float64(len(differences)), float64(i+1)/float64(len(differences)))
		tally, err := d.count(ctx, s.db)
		// Undoing is the way back from a damaged file, so it must not need to read one.
		if err != nil && ctx.Err() == nil && d.Before.Files.Verify() != nil {
			s.Run.Warnings = append(s.Run.Warnings, fmt.Sprintf("the rows of %s could not be counted, as a file that it leaves behind is damaged", d.Object))
		} else if err != nil {
			return err
		}
		s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: d.Object.String(), Mode: mode, Counts: tally.Counts})
	}
	return nil
}
