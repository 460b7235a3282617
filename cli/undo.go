package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
)

func (a *app) undoCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "undo [RUN]",
		Short: "Put back every object that a run changed",
		Long: "Undoes a run, an import, a change to an object or a drop; by default the latest that changed anything.\n" +
			"The undo is a run of its own, which can be undone. It refuses if a later write would be lost.",
		Example: "  tarn undo\n  tarn undo 12 --dry-run",
		Args:    arguments(0, 1),
	}
	dry := dryRunFlags(c)
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		run, err := namedRun(e, args)
		if err != nil {
			return err
		}
		return a.write(ctx, e, engine.UndoJob(run), dry)
	})
	return c
}

// namedRun returns the run of an id, or with none the latest that changed anything.
func namedRun(e *engine.Engine, args []string) (*catalog.Run, error) {
	if len(args) == 0 {
		return e.LastChange()
	}
	return e.Workspace.Run(args[0])
}

type droppedLine struct {
	Object  string `csv:"object"`
	Dropped string `csv:"dropped" show:"ago"`
}

func (a *app) restoreCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "restore [OBJECT[@VERSION]]",
		Short: "Bring back a dropped object, or an earlier version",
		Long: "Brings back a dropped object, or gives an object the rows and fields of an earlier version, as a new version that can be undone.\n" +
			"With no object, lists those that have been dropped. What has been vacuumed cannot be restored.",
		Example: "  tarn restore\n  tarn restore Guests\n  tarn restore Guests@3 --dry-run",
		Args:    arguments(0, 1),
	}
	dry := dryRunFlags(c)
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		if len(args) == 1 {
			return a.write(ctx, e, engine.RestoreJob(args[0]), dry)
		}
		snapshot, err := e.Snapshot()
		if err != nil {
			return err
		}
		var lines []droppedLine
		for _, o := range snapshot.Dropped() {
			lines = append(lines, droppedLine{o.Name.String(), timestamp(o.Written)})
		}
		return printListing(a, lines)
	})
	return c
}
