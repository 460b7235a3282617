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
		RunE: a.do(func(ctx context.Context, args []string) error {
			workspace, err := a.optionalWorkspace()
			if err != nil {
				return err
			}
			e, err := a.engine(workspace)
			if err != nil {
				return err
			}
			return a.head(ctx, e, args[0], options, offset, rows)
		}),
	}
	countFlag(c, &rows, "rows", "n", "how many rows")
	countFlag(c, &offset, "offset", "", "how many rows to skip")
	fieldsFlag(c, &options.Types, "type", "read a field of a CSV, JSON or xlsx file as a type, as `FIELD=TYPE`")
	readFlags(c, &options)
	return c
}

func (a *app) head(ctx context.Context, e *engine.Engine, target string, options files.Options, offset, count int64) error {
	rows, err := e.Head(ctx, target, options, offset, int(count))
	if err != nil {
		return err
	}
	return a.printRows(rows)
}
