package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/spark"
	"tarn/lake"
)

func (a *app) runCommand() *cobra.Command {
	var all, full bool
	var where engineChoice
	var server *spark.Server
	c := &cobra.Command{
		Use:   "run TRANSFORM...|--all",
		Short: "Run transforms",
		Long: "Runs transforms, each after those that write what it reads. All are checked before any runs.\n" +
			"Each run commits all its outputs or none, and the first that fails stops the rest.\n" +
			"A run computes only what has changed since the last, where that is sure to give the same result.",
		Example: "  tarn run \"Format Guest Phone Numbers\"\n  tarn run \"Partner Liability\" --set RunDate=2025-06-30 --dry-run\n  tarn run --all --format json\n" +
			"  tarn run \"Big Gift Count\" --engine spark --remote sc://localhost:15002",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if all == (len(args) > 0) {
				return errors.New("name the transforms to run, or say --all")
			}
			server, err = where.server()
			return err
		},
	}
	values := setFlag(c)
	c.Flags().BoolVar(&all, "all", false, "run every active transform")
	c.Flags().BoolVar(&full, "full", false, "compute every row afresh")
	dry := dryRunFlags(c)
	where.addFlags(c)
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		e.Spark = server
		transforms, err := namedTransforms(e, args)
		if all {
			transforms, err = e.Workspace.Transforms()
			transforms = slices.DeleteFunc(transforms, func(t *catalog.Transform) bool { return !t.IsActive() })
		}
		if err != nil {
			return err
		}
		if len(transforms) == 0 {
			return errors.New("there are no active transforms to run")
		}
		if err := a.askForVariables(ctx, values, transforms...); err != nil {
			return err
		}
		job := engine.RunJob
		if full {
			job = engine.FullRunJob
		}
		return a.printRuns(a.runInTurn(ctx, e, job, transforms, values, dry))
	})
	return c
}

// runInTurn returns the runs that were started, and the error that stopped the last.
func (a *app) runInTurn(ctx context.Context, e *engine.Engine, job func(*catalog.Transform, map[string]string) engine.Job, transforms []*catalog.Transform, values map[string]string, dry *dryRun) ([]*catalog.Run, error) {
	turns, err := e.Schedule(ctx, transforms, values)
	if err != nil {
		return nil, err
	}
	var runs []*catalog.Run
	for _, turn := range turns {
		if dry != nil && dry.wanted && !a.canTry(e, turn, runs) {
			continue
		}
		run, err := a.perform(ctx, e, job(turn.Transform, turn.Values), dry)
		if run != nil {
			runs = append(runs, run)
		}
		if err != nil && len(turns) > 1 {
			// Formatted, not wrapped: earlier runs stand, so this is not a cancellation that changed nothing.
			return runs, fmt.Errorf("%s changed nothing, and stopped those after it: %v", turn.Transform.Name, err) //nolint:errorlint
		} else if err != nil {
			return runs, err
		}
	}
	return runs, nil
}

// canTry reports whether a turn can have a dry run after others, which have written nothing. It says what that leaves out.
func (a *app) canTry(e *engine.Engine, turn engine.Turn, earlier []*catalog.Run) bool {
	for _, name := range turn.Follows {
		if objectNamed(e, name.String()) == nil {
			a.say("warning: %s is not tried, as it needs %s, which does not exist yet", turn.Transform.Name, name)
			return false
		}
	}
	for _, run := range earlier {
		for _, o := range run.Outputs {
			if o.Changed() && slices.ContainsFunc(turn.Follows, func(name lake.Name) bool { return name.String() == o.Object }) {
				a.say("warning: %s is tried on %s as it is now, without what %s would change", turn.Transform.Name, o.Object, run.Subject)
			}
		}
	}
	return true
}
