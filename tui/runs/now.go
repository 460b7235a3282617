package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

type phase uint8

const (
	staging phase = iota
	asking
	committing
	ended
)

// attempt is the screen of Run Now, an undo and the like: it works a job out, shows its rows, and writes them on a yes.
type attempt struct {
	*Runner
	job engine.Job
	// verb names the yes.
	title, question, verb string
	// transform is nil unless the job is its run.
	transform *catalog.Transform
	values    map[string]string
	// done and declined, if not nil, take over once the screen has gone.
	done, declined func()

	phase  phase
	task   ui.Task
	staged *engine.Staged // while asking
	guard  ui.Guard
	record *record // nil until there are counts or an error
}

var attemptKeys = ui.NewTable("Run Now", []ui.Row[*attempt]{
	{Keys: "y", Label: "write", Help: "Commit the changes shown; ignored until they have been on screen for a moment", Place: ui.Footer, Writes: true, When: in(asking), Run: func(a *attempt) {
		if a.guard.Accept() {
			a.commit()
		}
	}},
	{Keys: "esc n q ctrl+c", Label: "cancel", Help: "Stop, and write nothing", Place: ui.Footer, When: in(staging, asking, committing), Run: (*attempt).cancel},
	{Keys: "R r f5", Label: "run again", Help: "Run the transform again", Place: ui.Footer, When: func(a *attempt) bool { return a.phase == ended && a.transform != nil }, Run: func(a *attempt) { a.again(engine.RunJob) }},
	{Keys: "F", Label: "run in full", Help: "Work every row out afresh, taking nothing from the last run", Place: ui.Footer, When: (*attempt).tookShortcut, Run: func(a *attempt) { a.again(engine.FullRunJob) }},
})

// jobMaker is engine.RunJob or engine.FullRunJob.
type jobMaker func(*catalog.Transform, map[string]string) engine.Job

func (a *attempt) again(job jobMaker) {
	a.withValues(a.transform, a.values, func(values map[string]string) {
		a.values, a.job = values, job(a.transform, values)
		a.stage()
	})
}

func (a *attempt) tookShortcut() bool {
	return a.phase != committing && a.record != nil && (a.record.run.Way == catalog.Incremental || a.record.run.Way == catalog.Skipped)
}

func in(phases ...phase) func(*attempt) bool {
	return func(a *attempt) bool { return slices.Contains(phases, a.phase) }
}

// RunNow runs a transform, first asking for its variables if it has any. values are those to offer.
func (r *Runner) RunNow(t *catalog.Transform, values map[string]string) {
	r.start(t, values, engine.RunJob)
}

// runInFull runs the transform of a past run, as it is now, with that run's values on offer.
func (r *Runner) runInFull(past *catalog.Run) {
	if t, err := r.engine.Workspace.Transform(past.Subject); !r.sh.Fail(err) {
		r.start(t, past.Variables, engine.FullRunJob)
	}
}

func (r *Runner) start(t *catalog.Transform, values map[string]string, job jobMaker) {
	r.withValues(t, values, func(values map[string]string) {
		r.try(&attempt{job: job(t, values), title: "Run Now", question: "Write these changes?", verb: "write", transform: t, values: values})
	})
}

func (r *Runner) undo(run *catalog.Run) {
	r.try(&attempt{job: engine.UndoJob(run), title: "Undo", question: "Undo run " + run.ID + " (" + run.Operation + " " + run.Subject + ")?", verb: "undo"})
}

// Restore offers to bring back a dropped object, or the version that Object@3 names.
func (r *Runner) Restore(name string) {
	r.try(&attempt{job: engine.RestoreJob(name), title: "Restore", question: "Restore " + name + "?", verb: "restore"})
}

// Compact offers to fold the small files of an object, or with "" of every object.
func (r *Runner) Compact(name string) {
	r.try(&attempt{job: engine.CompactJob(name), title: "Compact", verb: "compact"})
}

// Review shows the rows of a job that is already staged, and writes them on a yes. Then it calls done, or after a no declined.
func (r *Runner) Review(job engine.Job, staged *engine.Staged, question, verb string, done, declined func()) {
	a := &attempt{Runner: r, job: job, title: "Review", question: question, verb: verb, done: done, declined: declined}
	r.sh.Push(a)
	a.ask(staged)
}

func (r *Runner) try(a *attempt) {
	a.Runner = r
	r.sh.Push(a)
	a.stage()
}

// folding words the question of a compaction, which changes no row.
func folding(differences []engine.Difference) string {
	var before, after int
	for _, d := range differences {
		before, after = before+len(d.Before.Files), after+len(d.After.Files)
	}
	return fmt.Sprintf("Fold %s into %d? No row changes.", lake.Counted(before, "file"), after)
}

func (r *Runner) withValues(t *catalog.Transform, values map[string]string, use func(map[string]string)) {
	if len(t.Variables) == 0 {
		use(nil)
		return
	}
	r.AskVariables(t, values, "run", use)
}

func (a *attempt) stage() {
	a.Close()
	a.phase, a.staged = staging, nil
	job := a.job
	ui.Start(a.sh, &a.task, "Running", func(ctx context.Context, progress *ui.Progress) (*engine.Staged, error) {
		return a.engine.Stage(ctx, job, progress.Observe)
	}, func(staged *engine.Staged, err error) {
		if err != nil {
			a.end(nil, err)
			return
		}
		switch a.staged = staged; {
		case a.transform != nil && !alters(staged) && a.engine.Writable() == nil:
			a.commit()
		case a.transform == nil && len(staged.Changes) == 0:
			a.sh.Pop()
			a.sh.Info("There is nothing to " + a.verb)
		default:
			a.ask(staged)
		}
	})
}

func (a *attempt) ask(staged *engine.Staged) {
	shown := *staged.Run // the commit writes to its own, in the background
	shown.Outputs = slices.Clone(shown.Outputs)
	a.show(asking, a.newRecord(&shown))
	differences, err := staged.Differences()
	a.staged, a.record.differences = staged, differences
	if a.sh.Fail(err); a.job.Operation == "compact" {
		a.question = folding(differences)
	}
	a.guard.Ask(a.sh)
}

func (a *attempt) show(next phase, r *record) {
	if a.record != nil {
		a.record.Close()
	}
	a.phase, a.record = next, r
}

// alters reports whether a commit would change any row, or create an object or a field.
func alters(staged *engine.Staged) bool {
	return staged.Run.Totals().Changed() || slices.ContainsFunc(staged.Changes, func(c lake.Change) bool {
		stored, err := staged.Snapshot.Find(c.Name)
		return err != nil || stored == nil || len(stored.Fields) != len(c.Definition.Fields)
	})
}

func (a *attempt) commit() {
	staged := a.staged
	a.show(committing, a.record)
	a.staged = nil
	ui.Start(a.sh, &a.task, "Writing", func(ctx context.Context, progress *ui.Progress) (*catalog.Run, error) {
		defer staged.Close() //nolint:errcheck // the next writer sweeps what is left
		return staged.Commit(ctx, progress.Observe)
	}, func(run *catalog.Run, err error) {
		if errors.Is(err, engine.ErrStale) {
			a.stage()
			a.sh.Warn("An object was written meanwhile, so the counts were worked out again")
			return
		}
		if a.end(run, err); err == nil && a.done != nil && a.sh.Top() == a {
			a.sh.Pop()
			a.done()
		}
	})
}

// end shows the outcome. A run that got no further than staging has no record, so one is made up to show.
func (a *attempt) end(run *catalog.Run, err error) {
	if run == nil {
		run = &catalog.Run{Status: catalog.Failed, Error: err.Error()}
		if errors.Is(err, context.Canceled) {
			run = &catalog.Run{Status: catalog.Cancelled}
		}
	}
	a.show(ended, a.newRecord(run))
}

// cancel waits for a commit's answer, since it may be too late to turn back.
func (a *attempt) cancel() {
	if a.phase == committing {
		a.task.Interrupt()
		return
	}
	a.sh.Pop()
	if a.sh.Info("Cancelled; nothing was written"); a.declined != nil {
		a.declined()
	}
}

func (a *attempt) Leave(proceed func()) {
	if a.phase == committing {
		a.task.Interrupt()
		return
	}
	proceed()
}

func (a *attempt) Close() {
	a.show(a.phase, nil)
	if a.task.Cancel(); a.staged != nil {
		a.sh.Release(a.staged)
	}
}

func (a *attempt) Title() string { return a.title }

func (a *attempt) Actions() []ui.Action {
	if a.record == nil {
		return attemptKeys.Bind(a)
	}
	actions := attemptKeys.Bind(a)
	if a.phase == asking {
		actions[0].Label = a.verb
	}
	return append(actions, a.record.Actions()...)
}

func (a *attempt) Click(x, y int) {
	if a.record != nil {
		a.record.Click(x, y)
	}
}

func (a *attempt) View(width, height int) string {
	if a.record != nil {
		return a.record.viewUnder(a.headline(width), width, height)
	}
	doing, fraction := a.task.Progress()
	barWidth := min(width-12, 60)
	done := draw.Bar(fraction, barWidth)
	bar := style.Key.Render(done) + style.Border.Render(draw.Repeat("░", barWidth-draw.Width(done))) + fmt.Sprintf(" %3d%%", int(fraction*100))
	lines := []string{style.Strong.Render(draw.Data(a.job.Subject, width)), "", bar, style.Muted.Render(draw.Data(doing, width))}
	for i, line := range lines {
		lines[i] = draw.Cut(draw.Repeat(" ", (width-barWidth-5)/2)+line, width)
	}
	return draw.Repeat("\n", (height-len(lines))/2) + draw.Lines(lines...)
}

func (a *attempt) headline(width int) string {
	run := a.record.run
	switch {
	case a.phase == committing:
		return style.Warning.Render("Writing…")
	case a.phase == asking && a.engine.Writable() != nil:
		return style.Warning.Render("A dry run: " + lake.Printable(a.engine.Writable().Error()))
	case a.phase == asking:
		yes := style.Muted
		if a.guard.Armed() {
			yes = style.Cursor
		}
		answers := "  " + yes.Render(" y "+a.verb+" ") + "  " + style.Key.Render("n") + " cancel"
		room := width - 2 - draw.Width(answers)
		return style.Strong.Render(draw.Cut(draw.Data(a.question, room), room)) + answers
	case run.Status == catalog.Failed && a.transform == nil:
		return style.Failure.Render("✗ Cannot " + a.verb + ": nothing was written")
	case run.Status != catalog.Completed:
		return Look(run.Status).Render(Badge(run.Status) + ": nothing was written")
	case a.transform == nil:
		return style.Success.Render(draw.Data("✓ Done: "+run.Operation+" "+run.Subject+", as run "+run.ID, width))
	case !run.Totals().Changed():
		return style.Success.Render("✓ Run " + run.ID + " completed, and no row changed")
	}
	return style.Success.Render("✓ Run " + run.ID + " completed in " + took(run))
}

func (a *attempt) Status() (left, right string) {
	switch {
	case a.phase == asking:
		return draw.Hint("Nothing is written yet. All outputs are committed together, or none."), ""
	case a.phase != ended || !a.record.wrote():
		return "", ""
	case a.transform == nil && !a.record.run.Totals().Changed():
		return "", ""
	case a.record.run.Totals().Changed():
		return draw.Hint("Enter shows an output's rows. u undoes this run."), ""
	}
	return draw.Hint("The outputs are up to date. Change an input (Objects, i) and run again."), ""
}
