package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/catalog"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// shortcut is a way to get a run's result from the last one's: by doing
// nothing, or from the source rows that have changed. Whatever goes wrong on
// it is only a reason for a full run, which alone reports faults, so that the two cannot differ.
type shortcut struct {
	last memo
	// before holds the objects that have changed, as the last run read them.
	before map[lake.Name]*lake.Object
}

// findShortcut returns why there is none, if so.
func (s *Staged) findShortcut(p *plan.Plan) (shortcut, error) {
	last, ok := s.engine.recall(p.Transform.Name)
	if !ok {
		return shortcut{}, errors.New("there is no earlier run to start from")
	}
	if err := s.repeats(p, last); err != nil {
		return shortcut{}, err
	}
	before := map[lake.Name]*lake.Object{}
	for _, read := range reads(p) {
		o, then := read.Object, last.Read[readName(read)]
		if now := s.memo.Read[readName(read)]; now.Digest == then.Digest && now.Digest != "" {
			continue
		} else if o == nil {
			return shortcut{}, fmt.Errorf("%s may have changed since run %s", read.File, last.Run)
		}
		past, err := o.At(then.Version)
		if err != nil || markOf(past).Digest != then.Digest || past.Files.Without(o.Files).Check() != nil {
			return shortcut{}, fmt.Errorf("%s can no longer be read as run %s read it", o.Name, last.Run)
		}
		if moved := movedRows(past.Files, o.Files) + movedRows(o.Files, past.Files); moved > o.Files.Rows()/2 {
			return shortcut{}, fmt.Errorf("%s has been rewritten, or much of it has changed, since run %s", o.Name, last.Run)
		}
		before[o.Name] = past
	}
	return shortcut{last, before}, nil
}

// paths returns what the shortcut reads that a full run does not.
func (c shortcut) paths() (paths []string) {
	for _, past := range c.before {
		paths = append(paths, past.Files.Paths()...)
	}
	return paths
}

// take stages the outputs by a shortcut, or returns why not.
func (s *Staged) take(ctx context.Context, p *plan.Plan, c shortcut) error {
	s.Run.Way, s.Run.Why = catalog.Incremental, "only some source rows have changed since run "+c.last.Run
	if len(c.before) == 0 {
		s.Run.Way, s.Run.Why = catalog.Skipped, "nothing has changed since run "+c.last.Run
	}
	return s.stageChanges(ctx, p, c.last, c.before)
}

// repeats returns why the run would not be the last one again, given the same rows.
func (s *Staged) repeats(p *plan.Plan, last memo) error {
	switch {
	case p.Clock:
		return errors.New("it reads the clock")
	case p.Random || slices.ContainsFunc(p.Outputs, func(o *plan.Output) bool { return o.GenerateIDs }):
		return errors.New("it makes ids or random values")
	case last.Plan != s.memo.Plan || len(last.Outputs) != len(p.Outputs):
		return fmt.Errorf("its definition, its variables, an object's fields or tarn itself changed after run %s", last.Run)
	}
	for i, out := range p.Outputs {
		object, _ := s.Snapshot.Find(out.Name)
		switch {
		case out.Mode == plan.Append:
			return fmt.Errorf("it appends to %s", out.Name)
		case slices.ContainsFunc(p.Outputs[:i], func(earlier *plan.Output) bool { return earlier.Name.Same(out.Name) }):
			return fmt.Errorf("it writes %s more than once", out.Name)
		case object == nil || markOf(object).Digest != last.Left[out.Name.String()].Digest:
			return fmt.Errorf("%s has been written since run %s", out.Name, last.Run)
		}
	}
	return nil
}

func reads(p *plan.Plan) (all []plan.Read) {
	for _, n := range plan.Upstream(p.Goals()...) {
		all = append(all, n.Reads...)
	}
	return all
}

// movedRows is about how many rows sqltext.ScanExcept gives.
func movedRows(files, others lake.Files) (rows int64) {
	for _, f := range files {
		theirs, _ := others.Find(f.Path)
		rows += max(f.Rows-theirs.Rows, 0)
	}
	return rows
}

// stageChanges runs the nodes that changed objects feed twice: over the rows
// that those have lost since they were as in before, and over those that they have gained.
func (s *Staged) stageChanges(ctx context.Context, p *plan.Plan, last memo, before map[lake.Name]*lake.Object) error {
	reached, obstacle := p.Reach(func(o *lake.Object) bool { return before[o.Name] != nil })
	if obstacle != nil {
		return fmt.Errorf("the %s node %s needs all its rows when some change", obstacle.Kind, obstacle.Name)
	} else if len(before) > 0 && len(last.Findings) > 0 {
		return fmt.Errorf("run %s warned of rows, which have to be counted again", last.Run)
	}
	for i, out := range p.Outputs {
		if was := last.Outputs[i]; reached[out.Node] && (!merge.Revisable(out) || was.Rejected+was.Superseded > 0) {
			return fmt.Errorf("%s does not hold just one row for each key that the output gives", out.Name)
		}
	}
	goals := slices.DeleteFunc(p.Goals(), func(n *plan.Node) bool { return !reached[n] })
	over := func(rows func(then, now lake.Files) (files, others lake.Files)) (*plan.Program, error) {
		program := plan.ProgramOver(goals, func(o *lake.Object) string {
			if past := before[o.Name]; past != nil {
				files, others := rows(past.Files, o.Files)
				return sqltext.ScanExcept(o.Fields, files, others)
			}
			return sqltext.Scan(o.Fields, o.Files)
		})
		return program, prepare(ctx, s.db, program)
	}

	s.progress.phase("finding what changed", 0.02, 0.3)
	program, err := over(func(then, now lake.Files) (lake.Files, lake.Files) { return then, now })
	gone := make([]lake.Files, len(p.Outputs))
	for i, out := range p.Outputs {
		if err == nil && reached[out.Node] {
			gone[i], err = s.target(out.Name, out.Definition).StageGone(ctx, out, program.Query(out.Batch))
		}
	}
	if err == nil {
		program, err = over(func(then, now lake.Files) (lake.Files, lake.Files) { return now, then })
	}
	if err == nil {
		if err = s.runChecks(ctx, plan.Upstream(goals...), program, 0.3); len(s.findings) > 0 {
			return errors.New("rows break a check, and all that do have to be counted")
		}
	}
	if err == nil {
		s.findings = last.Findings
		err = s.writeEach(p, 0.3, func(i int, target merge.Target, stored lake.Files, phase merge.Phase) (merge.Result, error) {
			out, was := p.Outputs[i], last.Outputs[i].Counts
			if !reached[out.Node] {
				return merge.Result{Files: stored, Counts: again(out, was)}, nil
			}
			return target.Revise(ctx, out, merge.Revision{Gone: gone[i], Added: program.Query(out.Batch), LastRows: again(out, was).Unchanged}, stored, phase)
		})
	}
	if err != nil && !errors.Is(err, merge.ErrUnsure) {
		return fmt.Errorf("the changed rows alone gave a fault (%w)", err)
	}
	return err
}

// again returns the counts of an output that writes the same batch a second time.
func again(out *plan.Output, was catalog.Counts) catalog.Counts {
	counts := catalog.Counts{Unchanged: was.Inserted + was.Updated + was.Unchanged, Rejected: was.Rejected, Superseded: was.Superseded, NotInBatch: was.NotInBatch}
	if out.Mode == plan.Delete {
		counts.Unchanged += was.Deleted
	}
	return counts
}
