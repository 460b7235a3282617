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
	differences, err := s.Differences()
	if err != nil {
		return err
	}
	for i, d := range differences {
		s.progress.phase(d.Object.String()+": comparing", float64(i)/float64(len(differences)), float64(i+1)/float64(len(differences)))
		counts, err := d.count(ctx, s.db)
		// Undoing is the way back from a damaged file, so it must not need to read one.
		if err != nil && ctx.Err() == nil && d.Before.Files.Verify() != nil {
			s.Run.Warnings = append(s.Run.Warnings, fmt.Sprintf("the rows of %s could not be counted, as a file that it leaves behind is damaged", d.Object))
		} else if err != nil {
			return err
		}
		s.Run.Outputs = append(s.Run.Outputs, catalog.RunOutput{Object: d.Object.String(), Mode: "undo", Counts: counts})
	}
	return nil
}
