package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
)

// report is what a write prints with --format json.
type report struct {
	ID         string         `json:"id"`
	Status     catalog.Status `json:"status"`
	DurationMS int64          `json:"duration_ms"`
	Processed  int64          `json:"processed"`
	Outputs    []outputReport `json:"outputs"`
	Error      string         `json:"error,omitempty"`
	Warnings   []string       `json:"warnings,omitempty"`
	// Transform and Runs are for a command that ran several: the totals, and then each.
	Transform string   `json:"transform,omitempty"`
	Runs      []report `json:"runs,omitempty"`
}

type outputReport struct {
	Object string `json:"object"`
	catalog.Counts
}

// outputLine is an output in a table or CSV.
type outputLine struct {
	Object     string `csv:"object"`
	Inserted   int64  `csv:"inserted" show:"count"`
	Updated    int64  `csv:"updated" show:"count"`
	Unchanged  int64  `csv:"unchanged" show:"count"`
	Deleted    int64  `csv:"deleted" show:"count"`
	Rejected   int64  `csv:"rejected" show:"count"`
	NotInBatch int64  `csv:"not_in_batch" show:"count"`
}

func reportOf(runs ...*catalog.Run) report {
	total := report{Outputs: []outputReport{}}
	for _, run := range runs {
		total.ID, total.Status, total.Error = run.ID, run.Status, run.Error
		total.DurationMS, total.Processed = total.DurationMS+run.DurationMS, total.Processed+run.Processed
		total.Warnings = append(total.Warnings, run.Warnings...)
		for _, o := range run.Outputs {
			total.Outputs = append(total.Outputs, outputReport{Object: o.Object, Counts: o.Counts})
		}
		if len(runs) > 1 {
			each := reportOf(run)
			each.Transform = run.Subject
			total.Runs = append(total.Runs, each)
		}
	}
	return total
}

// dryRun is the flags of a command that can be tried first. nil means that it cannot.
type dryRun struct {
	wanted bool
	diffOptions
}

func dryRunFlags(c *cobra.Command) *dryRun {
	dry := &dryRun{diffOptions: diffOptions{rows: headRows}}
	c.Flags().BoolVar(&dry.wanted, "dry-run", false, "show what would change, and write nothing")
	diffFlags(c, &dry.diffOptions)
	return dry
}

// perform does a job, or only tries it, and says how it went.
func (a *app) perform(ctx context.Context, e *engine.Engine, job engine.Job, dry *dryRun) (run *catalog.Run, err error) {
	if dry != nil && dry.wanted {
		run, err = a.try(ctx, e, job, dry.diffOptions)
	} else {
		observer, done := a.progress()
		run, err = e.Do(ctx, job, observer)
		done()
	}
	if run != nil && err == nil {
		a.sayOutcome(run)
	}
	return run, err
}

// try works a job out and shows its rows: in a table, or in any format if some kind of them is asked for.
func (a *app) try(ctx context.Context, e *engine.Engine, job engine.Job, rows diffOptions) (_ *catalog.Run, err error) {
	observer, done := a.progress()
	staged, err := e.DryRun(ctx, job, observer)
	if done(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, staged.Close()) }()
	if a.format != tableFormat && rows.only == "" {
		return staged.Run, nil
	}
	differences, err := staged.Differences()
	if err == nil {
		err = a.printDifferences(ctx, e, differences, rows)
	}
	if a.format != tableFormat {
		return nil, err // the rows stand in for the counts, so that there is one document
	}
	fmt.Fprintln(a.out)
	return staged.Run, err
}

func (a *app) sayOutcome(run *catalog.Run) {
	for _, warning := range run.Warnings {
		a.say("warning: %s", warning)
	}
	for _, o := range run.Outputs {
		if o.Superseded > 0 {
			a.say("%s: %s gave way to another with the same key", o.Object, rowCount(o.Superseded))
		}
	}
	if run.Way == catalog.Incremental || run.Way == catalog.Skipped {
		a.say("%s: %s; --full computes every row afresh", run.Way, run.Why)
	}
	outcome := fmt.Sprintf("Run %s completed", run.ID)
	if run.Status == catalog.DryRun {
		outcome = "Dry run, with nothing written, took"
	} else {
		outcome += " in"
	}
	processed := ""
	if len(run.Inputs) > 0 || run.Processed > 0 {
		processed = ", " + rowCount(run.Processed) + " processed"
	}
	a.say("%s %s: %s %s%s", outcome, run.Duration(), run.Operation, run.Subject, processed)
}

func rowCount(n int64) string { return lake.Counted(n, "row") }

// printRuns prints what runs did, and passes on the error that ended them.
func (a *app) printRuns(runs []*catalog.Run, failure error) error {
	if len(runs) == 0 {
		return failure
	}
	total := reportOf(runs...)
	if failure != nil && total.Status != catalog.Cancelled {
		total.Status, total.Error = catalog.Failed, strings.TrimSpace(failure.Error())
	}
	if a.format == jsonFormat {
		return errors.Join(failure, printJSON(a, total))
	}
	var lines []outputLine
	for _, o := range total.Outputs {
		lines = append(lines, outputLine{o.Object, o.Inserted, o.Updated, o.Unchanged, o.Deleted, o.Rejected, o.NotInBatch})
	}
	if len(lines) == 0 {
		return failure
	}
	return errors.Join(failure, printListing(a, lines))
}

// write does one job and prints its counts.
func (a *app) write(ctx context.Context, e *engine.Engine, job engine.Job, dry *dryRun) error {
	run, err := a.perform(ctx, e, job, dry)
	if run == nil {
		return err
	}
	return a.printRuns([]*catalog.Run{run}, err)
}
