package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/files"
)

const headRows = 10

func (a *app) headCommand() *cobra.Command {
	var options files.Options
	rows, offset := int64(headRows), int64(0)
	c := &cobra.Command{
		Use:     "head OBJECT|FILE",
		Short:   "Print some rows of an object or a file",
		Example: "  tarn head Guests\n  tarn head orders.parquet -n 5 --offset 1000000",
		Args:    arguments(1, 1),
		RunE: a.anywhere(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.head(ctx, e, args[0], options, offset, rows)
		}),
	}
	countFlag(c, &rows, "rows", "n", "how many rows")
	countFlag(c, &offset, "offset", "", "how many rows to skip")
	fileFlags(c, &options)
	return c
}

func (a *app) head(ctx context.Context, e *engine.Engine, target string, options files.Options, offset, count int64) error {
	rows, err := e.Head(ctx, target, options, offset, int(count))
	if err != nil {
		return err
	}
	return a.printRows(rows)
}
