package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Make a folder a workspace",
		Example: "  tarn init sales",
		Args:    arguments(0, 1),
		RunE: a.do(func(_ context.Context, args []string) error {
			workspace, err := a.initWorkspace(args, ".")
			if err == nil {
				a.say("%s is a workspace. Load a file with `tarn import`, or see `tarn kit list`.", workspace.Root)
			}
			return err
		}),
	}
}

// initWorkspace makes a workspace of the folder given as an argument, or by -C, or else of fallback.
func (a *app) initWorkspace(args []string, fallback string) (*catalog.Workspace, error) {
	if a.readOnly {
		return nil, engine.ErrReadOnly
	}
	return catalog.Init(cmp.Or(append(args, a.dir, fallback)...))
}
