package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
)

type runLine struct {
	ID        string `csv:"id"`
	Status    string `csv:"status"`
	Operation string `csv:"operation"`
	Subject   string `csv:"subject"`
	Started   string `csv:"started" show:"ago"`
	Duration  int64  `csv:"duration_ms" show:"ms"`
	Processed int64  `csv:"processed" show:"count"`
	Inserted  int64  `csv:"inserted" show:"count"`
	Updated   int64  `csv:"updated" show:"count"`
	Deleted   int64  `csv:"deleted" show:"count"`
}

func (a *app) runsCommand() *cobra.Command {
	limit, nodes, definition := int64(50), false, false
	c := &cobra.Command{
		Use:     "runs [RUN]",
		Short:   "List the runs, newest first, or show one",
		Long:    "Every write is a run: those of transforms, imports, installs and changes to objects, failed ones too.",
		Example: "  tarn runs\n  tarn runs 12 --format json\n  tarn runs 12 --nodes",
		Args:    arguments(0, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			if len(args) == 1 {
				run, err := e.Workspace.Run(args[0])
				if err != nil {
					return err
				}
				if definition {
					return a.printDefinition(run)
				} else if nodes {
					return a.countNodes(ctx, e, run)
				}
				return a.showRun(run)
			}
			if nodes || definition {
				return usage("--nodes and --definition are about one run; give its number")
			}
			runs, unreadable := e.Workspace.Runs(int(limit))
			var lines []runLine
			for _, r := range runs {
				total := r.Totals()
				lines = append(lines, runLine{r.ID, string(r.Status), r.Operation, r.Subject, timestamp(r.Started), r.DurationMS, r.Processed, total.Inserted, total.Updated, total.Deleted})
			}
			return errors.Join(printListing(a, lines), unreadable)
		}),
	}
	countFlag(c, &limit, "rows", "n", "how many runs; 0 for all")
	c.Flags().BoolVar(&nodes, "nodes", false, "work out the rows in and out of each node of the run, from the versions that it read")
	c.Flags().BoolVar(&definition, "definition", false, "print the transform as it ran")
	c.MarkFlagsMutuallyExclusive("nodes", "definition")
	return c
}

func (a *app) printDefinition(run *catalog.Run) error {
	if run.Definition == "" {
		return fmt.Errorf("run %s (%s %s) is not the run of a transform", run.ID, run.Operation, run.Subject)
	}
	return a.printText(run.Definition)
}

type nodeLine struct {
	Node string `csv:"node"`
	Kind string `csv:"kind"`
	In   string `csv:"rows_in"`
	Out  int64  `csv:"rows_out" show:"count"`
}

func (a *app) countNodes(ctx context.Context, e *engine.Engine, run *catalog.Run) error {
	replay, err := e.Replay(run)
	if err != nil {
		return err
	}
	p, counts, err := replay.Engine.CountNodes(ctx, replay.Transform, replay.Values)
	if err != nil {
		return err
	}
	spell := func(n int64) string { return strconv.FormatInt(n, 10) }
	if a.format == tableFormat {
		spell = humanize.Comma
	}
	var lines []nodeLine
	for _, n := range p.Nodes {
		in := sqltext.Each(n.Inputs, " and ", func(input *plan.Node) string { return spell(counts[input]) })
		lines = append(lines, nodeLine{n.Name, n.Kind, in, counts[n]})
	}
	return printListing(a, lines)
}

func (a *app) showRun(r *catalog.Run) error {
	if a.format == jsonFormat {
		return printJSON(a, r)
	}
	if a.format == tableFormat {
		facts := []fact{
			{"run", fmt.Sprintf("%s: %s %s", r.ID, r.Operation, r.Subject)}, {"status", string(r.Status)}, {"error", r.Error},
			{"started", timestamp(r.Started)}, {"took", r.Duration().String()}, {"processed", rowCount(r.Processed)},
		}
		facts = append(facts, fact{"way", r.Manner()})
		if d := r.Delivery; d != nil {
			facts = append(facts, fact{"manifest", d.Manifest}, fact{"feed", d.Feed}, fact{"loaded by", d.LoadedBy}, fact{"rejects", d.Rejects})
		}
		for _, name := range slices.Sorted(maps.Keys(r.Variables)) {
			facts = append(facts, fact{"variable", name + " = " + r.Variables[name]})
		}
		for _, input := range r.Inputs {
			what := input.File
			if what == "" {
				what = fmt.Sprintf("%s, version %d", input.Object, input.Version)
			}
			facts = append(facts, fact{"read", what + ": " + rowCount(input.Rows)})
		}
		for _, o := range r.Outputs {
			if o.Version != nil {
				facts = append(facts, fact{"wrote", fmt.Sprintf("%s, version %d", o.Object, *o.Version)})
			}
		}
		for _, warning := range r.Warnings {
			facts = append(facts, fact{"warning", warning})
		}
		a.printFacts(facts)
	}
	return a.printRuns([]*catalog.Run{r}, nil)
}
