package cli

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/sqltext"
)

func (a *app) previewCommand() *cobra.Command {
	var spot engine.Spot
	rows, offset := int64(headRows), int64(0)
	c := &cobra.Command{
		Use:   "preview TRANSFORM NODE",
		Short: "Print the rows at a node of a transform",
		Long: "Prints the run's own result at a node, cut short and in a steady order, and writes nothing.\n" +
			"For a join it also counts the rows of each side that match nothing, and warns if rows multiply.",
		Example: "  tarn preview \"Format Guest Phone Numbers\" \"Format Mobile\" --step 2\n  tarn preview \"Format Guest Phone Numbers\" \"Has Mobile\" --view dropped",
		Args:    arguments(1, 2),
	}
	spot.Values = setFlag(c)
	c.Flags().IntVar(&spot.Step, "step", 0, "stop after step `N` of a formula node, counted from 1")
	c.Flags().StringVar(&spot.View, "view", "", "show other `ROWS`: dropped, unmatched-left, unmatched-right, multiplied, broken or unlisted")
	countFlag(c, &rows, "rows", "n", "how many rows")
	countFlag(c, &offset, "offset", "", "how many rows to skip")
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
		if spot.Transform, err = e.Workspace.Transform(args[0]); err != nil {
			return err
		}
		if len(args) == 1 {
			return usage("preview needs NODE, one of: %s", sqltext.Each(spot.Transform.Nodes, ", ", func(n catalog.Node) string { return n.Name.Text }))
		}
		spot.Node = args[1]
		if err := a.askForVariables(ctx, spot.Values, spot.Transform); err != nil {
			return err
		}
		preview, err := e.Preview(ctx, spot, offset, rows)
		if err != nil {
			return err
		}
		if err := a.printRows(preview.Rows); err != nil {
			return err
		}
		return a.sayCounts(ctx, e, spot, preview)
	})
	return c
}

// sayCounts counts in full only where rows may go astray unseen: at a join or an assertion.
func (a *app) sayCounts(ctx context.Context, e *engine.Engine, spot engine.Spot, preview engine.Preview) error {
	var counts engine.Counts
	if spot.View == "" && slices.ContainsFunc(preview.Views, func(view string) bool { return view != "dropped" }) {
		var err error
		if counts, err = e.Count(ctx, spot); err != nil {
			return err
		}
		preview.Total, preview.Exact = counts.Rows, true
	}
	switch {
	case preview.Exact:
		a.say("%s in all", rowCount(preview.Total))
	case len(preview.Cells) > 0:
		a.say("more than %s", rowCount(preview.Total))
	}
	for _, view := range counts.Views {
		if view.Warn && view.Count > 0 {
			a.say("warning: %s: %s (--view %s)", view.Meaning, humanize.Comma(view.Count), view.Name)
		} else if !view.Warn {
			a.say("%s: %s (--view %s)", view.Meaning, humanize.Comma(view.Count), view.Name)
		}
	}
	return nil
}
