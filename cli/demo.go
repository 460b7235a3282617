package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/engine/ingest"
	"tarn/kits"
	"tarn/tui"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Try tarn on sample data",
		Long: "Makes a workspace, by default in ./tarn-demo, loads the sample guests and opens the workbench.\n" +
			"Without a terminal it installs every bundled kit, ingests a delivery, runs the transforms and prints the results.",
		Example: "  tarn demo\n  tarn demo /tmp/try | cat",
		Args:    arguments(0, 1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			workspace, err := a.initWorkspace(args, "tarn-demo")
			if err != nil {
				return err
			}
			e, err := a.engine(workspace)
			if err != nil {
				return err
			}
			if !a.interactive() {
				return a.runDemo(ctx, e)
			}
			if err := kits.StartDemo(ctx, e, nil); err != nil {
				return err
			}
			if err := os.Chdir(workspace.Root); err != nil { // the hint names a file in it
				return err
			}
			if err := tui.Run(ctx, tui.Options{Engine: e, Hint: tui.DemoHint}); err != nil {
				return err
			}
			a.say("The demo's workspace is %s.", workspace.Root)
			return nil
		}),
	}
}

func (a *app) runDemo(ctx context.Context, e *engine.Engine) error {
	names, err := kits.InstallAll(ctx, e, nil)
	if err != nil {
		return err
	}
	// The files stay, to be looked at; a second demo finds them already loaded.
	delivery, err := a.ingest(ctx, e, ingest.Request{Path: e.Workspace.Path(kits.DemoDelivery), Keep: true})
	if err != nil {
		return err
	}
	done := append([]*catalog.Run{delivery.Run}, delivery.FollowOns...)
	transforms, err := namedTransforms(e, slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(done, func(run *catalog.Run) bool { return run.Subject == name })
	}))
	if err != nil {
		return err
	}
	runs, err := a.runInTurn(ctx, e, engine.RunJob, transforms, nil, nil)
	runs = slices.Concat(done, runs)
	if err := a.printRuns(runs, err); err != nil || a.format != tableFormat {
		return err
	}
	for _, run := range runs {
		for _, o := range run.Outputs {
			fmt.Fprintf(a.out, "\n%s, after %s:\n", o.Object, run.Subject)
			if err := a.head(ctx, e, o.Object, files.Options{}, 0, 3); err != nil {
				return err
			}
		}
	}
	a.say("\nThe demo's workspace is %s.", e.Workspace.Root)
	return nil
}
