package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"tarn/engine/schema"
	"tarn/lake"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema transform|feed",
		Short: "Print the JSON Schema of a transform's or a feed's file",
		Long: "Prints a JSON Schema, with which a text editor completes and checks the keys of the YAML files.\n" +
			"Only tarn check knows the fields and formulas.",
		Example: "  tarn schema transform > transform.schema.json",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			enc := json.NewEncoder(a.out)
			enc.SetIndent("", "  ")
			switch args[0] {
			case "transform":
				return enc.Encode(schema.Transform())
			case "feed":
				return enc.Encode(schema.Feed())
			}
			return lake.Unknown("schema", args[0], []string{"transform", "feed"})
		},
	}
}
