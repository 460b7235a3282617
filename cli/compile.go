package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"tarn/engine"
)

func (a *app) compileCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "compile TRANSFORM",
		Short:   "Print the SQL that computes a transform's outputs",
		Example: "  tarn compile \"Format Guest Phone Numbers\"\n  tarn compile \"Big Gift Count\" --dialect spark",
		Args:    arguments(1, 1),
	}
	values, dialect := setFlag(c), duckEngine
	c.Flags().Var(choice(&dialect, duckEngine, sparkEngine), "dialect", "the engine to write for")
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		t, err := e.Workspace.Transform(args[0])
		if err != nil {
			return err
		}
		sql, err := e.Compile(ctx, t, values, dialects[dialect])
		return errors.Join(err, a.printText(sql))
	})
	return c
}
