package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/ingest"
)

const rootHelp = "the `DIR` that a manifest's paths start from (default: the manifest's folder)"

func (a *app) ingestCommand() *cobra.Command {
	var request ingest.Request
	c := &cobra.Command{
		Use:   "ingest MANIFEST",
		Short: "Load a delivery: the files that an XML manifest lists",
		Long: "The manifest's processType picks a feed from feeds/, which names the object, the mode and any transforms to run afterwards.\n" +
			"Counts and sizes are checked first. The delivery then moves to deliveries/archived, or to deliveries/failed with a report.",
		Example: "  tarn ingest inbox/customers.xml\n  tarn ingest /srv/drop/manifests/purge.xml --root /srv/drop --format json",
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			request.Path = args[0]
			result, err := a.ingest(ctx, e, request)
			if result == nil {
				return err
			}
			return errors.Join(err, a.printIngestion(result, err))
		}),
	}
	flags := c.Flags()
	flags.StringVar(&request.Root, "root", "", rootHelp)
	flags.StringVar(&request.FeedName, "feed", "", "the `FEED` to use, whatever the manifest's processType")
	flags.BoolVar(&request.Keep, "keep", false, "leave the delivery's files where they are")
	flags.BoolVar(&request.Again, "again", false, "load the delivery even if it has been loaded before")
	return c
}

// ingest takes a delivery in, and says how it went.
func (a *app) ingest(ctx context.Context, e *engine.Engine, request ingest.Request) (*ingest.Result, error) {
	observer, done := a.progress()
	result, err := ingest.Do(ctx, e, request, func(p ingest.Progress) {
		if !p.Waiting {
			p.Doing = strings.TrimSuffix(string(p.Stage)+": "+p.Doing, ": ")
		}
		observer(p.Progress)
	})
	if done(); result == nil {
		return nil, err
	}
	for _, run := range append([]*catalog.Run{result.Run}, result.FollowOns...) {
		a.say("%s", ingest.Outcome(run))
	}
	for _, note := range result.Notes() {
		a.say("%s", note)
	}
	return result, err
}

// printIngestion prints the counts. In JSON those at the top are the load's own, and the transforms' are under runs.
func (a *app) printIngestion(result *ingest.Result, failure error) error {
	if a.format != jsonFormat {
		return a.printRuns(append([]*catalog.Run{result.Run}, result.FollowOns...), nil)
	}
	whole := reportOf(result.Run)
	for _, run := range result.FollowOns {
		each := reportOf(run)
		each.Transform = run.Subject
		whole.Runs = append(whole.Runs, each)
	}
	if failure != nil {
		whole.Error = failure.Error()
	}
	return printJSON(a, whole)
}
