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
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
		var run *catalog.Run
		if len(args) == 0 {
			run, err = e.LastChange()
		} else {
			run, err = e.Workspace.Run(args[0])
		}
		if err != nil {
			return err
		}
		return a.write(ctx, e, engine.UndoJob(run), dry)
	})
	return c
}
