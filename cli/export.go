package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/engine"
)

func (a *app) exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export OBJECT FILE",
		Short:   "Write an object's rows to a file",
		Long:    "Writes an object's rows, in key order, as the file's extension says: .csv, .tsv, .jsonl, .parquet or .xlsx.\nIt replaces a file that is there.",
		Example: "  tarn export Guests guests.csv",
		Args:    arguments(2, 2),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			observer, done := a.progress()
			rows, err := e.Export(ctx, args[0], args[1], observer)
			if done(); err == nil {
				a.say("Wrote %s to %s", rowCount(rows), args[1])
			}
			return err
		}),
	}
}
