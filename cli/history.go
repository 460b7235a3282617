package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tarn/engine"
)

type versionLine struct {
	Version   int64  `csv:"version"`
	Written   string `csv:"written" show:"ago"`
	Run       string `csv:"run"`
	Operation string `csv:"operation"`
}

func (a *app) historyCommand() *cobra.Command {
	limit := int64(50)
	c := &cobra.Command{
		Use:     "history OBJECT",
		Short:   "List an object's versions, newest first",
		Long:    "Lists an object's versions. Wherever an object is read, Object@3 names its version 3.",
		Example: "  tarn history Guests\n  tarn head Guests@3",
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(_ context.Context, e *engine.Engine, args []string) error {
			snapshot, err := e.Snapshot()
			if err != nil {
				return err
			}
			o, err := engine.ObjectOrDropped(snapshot, args[0])
			if err != nil {
				return err
			}
			from := int64(0)
			if limit > 0 {
				from = o.Version + 1 - limit
			}
			versions, err := o.History(from)
			if err != nil {
				return err
			}
			var lines []versionLine
			for _, v := range versions {
				lines = append(lines, versionLine{v.Number, timestamp(v.Time), v.Run, v.Operation})
			}
			return printListing(a, lines)
		}),
	}
	countFlag(c, &limit, "rows", "n", "how many versions; 0 for all")
	return c
}
