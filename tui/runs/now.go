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

// attempt is the screen of Run Now: it works a run out, shows the counts, and writes them on a yes.
type attempt struct {
	*Runner
	transform *catalog.Transform
	values    map[string]string

	phase  phase
	task   ui.Task
	staged *engine.Staged // while asking
	guard  ui.Guard
	record *record // nil until there are counts or an error
}

var attemptKeys = ui.NewTable("Run Now", []ui.Row[*attempt]{
	{Keys: "y", Label: "write", Help: "Commit the counts shown; ignored until they have been on screen for a moment", Place: ui.Footer, Writes: true, When: in(asking), Run: func(a *attempt) {
		if a.guard.Accept() {
			a.commit()
		}
	}},
	{Keys: "esc n q ctrl+c", Label: "cancel", Help: "Stop, and write nothing", Place: ui.Footer, When: in(staging, asking, committing), Run: (*attempt).cancel},
	{Keys: "R r f5", Label: "run again", Help: "Run the transform again", Place: ui.Footer, When: in(ended), Run: func(a *attempt) {
		a.withValues(a.transform, a.values, func(values map[string]string) { a.values = values; a.stage() })
	}},
})

func in(phases ...phase) func(*attempt) bool {
	return func(a *attempt) bool { return slices.Contains(phases, a.phase) }
}

// RunNow runs a transform, first asking for its variables if it has any. values are those to offer.
func (r *Runner) RunNow(t *catalog.Transform, values map[string]string) {
	r.withValues(t, values, func(values map[string]string) {
		a := &attempt{Runner: r, transform: t, values: values}
		r.sh.Push(a)
		a.stage()
	})
}

func (r *Runner) withValues(t *catalog.Transform, values map[string]string, use func(map[string]string)) {
	if len(t.Variables) == 0 {
		use(nil)
		return
	}
	r.AskVariables(t, values, "run", use)
}

func (a *attempt) stage() {
	a.phase, a.record = staging, nil
	job := engine.RunJob(a.transform, a.values)
	ui.Start(a.sh, &a.task, "Running", func(ctx context.Context, progress *ui.Progress) (*engine.Staged, error) {
		return a.engine.Stage(ctx, job, progress.Observe)
	}, func(staged *engine.Staged, err error) {
		if err != nil {
			a.end(nil, err)
			return
		}
		if a.staged = staged; !changes(staged) && a.engine.Writable() == nil {
			a.commit()
			return
		}
		shown := *staged.Run // the commit writes to its own, in the background
		shown.Outputs = slices.Clone(shown.Outputs)
		a.phase, a.record = asking, a.newRecord(&shown)
		a.guard.Ask(a.sh)
	})
}

// changes reports whether a commit would change any row, or create an object or a field.
func changes(staged *engine.Staged) bool {
	return staged.Run.Totals().Changed() || slices.ContainsFunc(staged.Changes, func(c lake.Change) bool {
		stored, err := staged.Snapshot.Find(c.Name)
		return err != nil || stored == nil || len(stored.Fields) != len(c.Definition.Fields)
	})
}

func (a *attempt) commit() {
	staged := a.staged
	a.phase, a.staged = committing, nil
	ui.Start(a.sh, &a.task, "Writing", func(ctx context.Context, progress *ui.Progress) (*catalog.Run, error) {
		defer staged.Close() //nolint:errcheck // the next writer sweeps what is left
		return staged.Commit(ctx, progress.Observe)
	}, func(run *catalog.Run, err error) {
		if errors.Is(err, engine.ErrStale) {
			a.stage()
			a.sh.Warn("An object was written meanwhile, so the counts were worked out again")
			return
		}
		a.end(run, err)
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
	a.phase, a.record = ended, a.newRecord(run)
}

// cancel waits for a commit's answer, since it may be too late to turn back.
func (a *attempt) cancel() {
	if a.phase == committing {
		a.task.Interrupt()
		return
	}
	a.sh.Pop()
	a.sh.Info("Cancelled; nothing was written")
}

func (a *attempt) Leave(proceed func()) {
	if a.phase == committing {
		a.task.Interrupt()
		return
	}
	proceed()
}

func (a *attempt) Close() {
	if a.task.Cancel(); a.staged != nil {
		a.sh.Release(a.staged)
	}
}

func (a *attempt) Title() string { return "Run Now" }

func (a *attempt) Actions() []ui.Action {
	if a.record == nil {
		return attemptKeys.Bind(a)
	}
	return append(attemptKeys.Bind(a), a.record.Actions()...)
}

func (a *attempt) Click(x, y int) {
	if a.record != nil {
		a.record.Click(x, y)
	}
}

func (a *attempt) View(width, height int) string {
	if a.record != nil {
		return a.record.viewUnder(a.headline(), width, height)
	}
	doing, fraction := a.task.Progress()
	barWidth := min(width-12, 60)
	done := draw.Bar(fraction, barWidth)
	bar := style.Key.Render(done) + style.Border.Render(draw.Repeat("░", barWidth-draw.Width(done))) + fmt.Sprintf(" %3d%%", int(fraction*100))
	lines := []string{style.Strong.Render(draw.Data(a.transform.Name, width)), "", bar, style.Muted.Render(draw.Data(doing, width))}
	for i, line := range lines {
		lines[i] = draw.Cut(draw.Repeat(" ", (width-barWidth-5)/2)+line, width)
	}
	return draw.Repeat("\n", (height-len(lines))/2) + draw.Lines(lines...)
}

func (a *attempt) headline() string {
	run := a.record.run
	switch {
	case a.phase == committing:
		return style.Warning.Render("Writing…")
	case a.phase == asking && a.sh.Unwritable != "":
		return style.Warning.Render("A dry run: " + lake.Printable(a.sh.Unwritable))
	case a.phase == asking:
		yes := style.Muted
		if a.guard.Armed() {
			yes = style.Cursor
		}
		return style.Strong.Render("Write these changes?") + "  " + yes.Render(" y write ") + "  " + style.Key.Render("n") + " cancel"
	case run.Status != catalog.Completed:
		return Look(run.Status).Render(Badge(run.Status) + ": nothing was written")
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
	case a.record.run.Totals().Changed():
		return draw.Hint("Enter shows an output's rows. R runs it again."), ""
	}
	return draw.Hint("The outputs are up to date. Import changed rows (Objects tab, i) and run again."), ""
}
