package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tarn/catalog/salesforce"
	"tarn/engine"
	"tarn/engine/migrate"
)

func (a *app) transformExportCommand() *cobra.Command {
	var family string
	c := &cobra.Command{
		Use:   "export TRANSFORM FILE",
		Short: "Write a transform as a Salesforce definition",
		Long: "Writes an imported transform, with your edits, in the format that it came from: JSON or XML, as the file's name ends.\n" +
			"What you have not edited goes back as it came. What the format cannot express is refused by name, and nothing is written.",
		Example: "  tarn transform export Rebates Rebates.batchCalcJobDefinition-meta.xml\n  tarn transform export \"Big Gifts\" gifts.json --to dpe",
		Args:    arguments(2, 2),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			t, err := e.Workspace.Transform(args[0])
			if err != nil {
				return err
			}
			exported, err := migrate.Export(ctx, e, t, salesforce.Family(family), args[1])
			if errors.Is(err, salesforce.ErrNoFamily) {
				return fmt.Errorf("%w; choose a format with --to dpe, data360 or recipe", err)
			} else if err != nil {
				return err
			}
			for _, assumed := range exported.Assumptions {
				a.say("note: %s", assumed)
			}
			a.say("Wrote %s, a %s", args[1], exported.Family)
			return nil
		}),
	}
	c.Flags().Var(choice(&family, string(salesforce.DPE), string(salesforce.Data360), string(salesforce.Recipe)), "to", "the format (default: the one that it was imported from)")
	return c
}
