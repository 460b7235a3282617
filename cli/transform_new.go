package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/explore"
)

func (a *app) transformNewCommand() *cobra.Command {
	var from string
	var recipe explore.Recipe
	c := &cobra.Command{
		Use:     "new NAME --from OBJECT --into OBJECT",
		Short:   "Start a transform that reads one object and writes a new one",
		Long:    "Writes transforms/NAME.yaml with a source, perhaps a filter, and an output. Add nodes to it in the workbench or a text editor.",
		Example: "  tarn transform new \"Late Orders\" --from Orders --into LateOrders --where \"Shipped > Due\"",
		Args:    arguments(1, 1),
		PreRunE: func(*cobra.Command, []string) error {
			if from == "" || recipe.Output == "" {
				return errors.New("new needs --from OBJECT and --into OBJECT")
			}
			return nil
		},
		RunE: a.inWorkspace(func(_ context.Context, e *engine.Engine, args []string) error {
			table, err := explore.New(e).OpenObject(from)
			if err != nil {
				return err
			}
			for _, filter := range recipe.Query.Filters {
				if err := table.Check(filter); err != nil {
					return fmt.Errorf("--where %s: %w", filter, err)
				}
			}
			recipe.Transform, recipe.Keep = args[0], table.Fields()
			if err = table.SaveTransform(recipe); err == nil {
				a.say("Wrote transforms/%s.yaml. Nothing has run yet.", args[0])
			}
			return err
		}),
	}
	c.Flags().StringVar(&from, "from", "", "the `OBJECT` to read")
	c.Flags().StringVar(&recipe.Output, "into", "", "the `NAME` of the object to write, which the first run creates")
	c.Flags().StringArrayVar(&recipe.Query.Filters, "where", nil, "keep only the rows that meet a `CONDITION`")
	return c
}
