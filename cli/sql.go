package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/engine"
)

func (a *app) sqlCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sql QUERY",
		Short:   "Query the objects",
		Long:    "Runs one read-only SELECT, in DuckDB's SQL, over the objects. It can reach no other file.",
		Example: `  tarn sql 'select Surname, count(*) from Guests group by all order by 2 desc limit 5'`,
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			p := a.printer()
			if err := e.Query(ctx, args[0], p); err != nil {
				return err
			}
			return p.End()
		}),
	}
}
