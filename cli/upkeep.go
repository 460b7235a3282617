package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/lake"
)

func (a *app) compactCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "compact [OBJECT]",
		Short:   "Fold an object's small files together",
		Long:    "Folds the small files of an object, or of every object, into one. No row changes. Writes do this by themselves once there are eight.",
		Example: "  tarn compact Events",
		Args:    arguments(0, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.write(ctx, e, engine.CompactJob(strings.Join(args, "")), nil)
		}),
	}
}

type litterLine struct {
	Object string `csv:"object"`
	Files  int    `csv:"files" show:"count"`
	Size   int64  `csv:"size" show:"bytes"`
}

func (a *app) vacuumCommand() *cobra.Command {
	keep, dryRun := lake.DefaultRetention, false
	c := &cobra.Command{
		Use:   "vacuum",
		Short: "Remove the files that only old versions need",
		Long: "Lists, and then removes, the files of versions that were replaced more than seven days ago.\n" +
			"Those versions can no longer be read or gone back to. It keeps whatever a running tarn may be reading.",
		Example: "  tarn vacuum --dry-run\n  tarn vacuum --keep 30d",
		Args:    arguments(0, 0),
	}
	c.Flags().Func("keep", "how long replaced versions stay, as a `TIME` such as 36h or 30d (default 7d)", func(text string) (err error) {
		keep, err = engine.ParseKeep(text)
		return err
	})
	c.Flags().BoolVar(&dryRun, "dry-run", false, "only say what it would remove")
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, _ []string) error {
		observer, done := a.progress()
		defer done()
		var all lake.Files
		var printErr error
		err := e.Vacuum(ctx, keep, observer, func(v lake.Vacuum) bool {
			var lines []litterLine
			for _, litter := range v.Litter {
				lines = append(lines, litterLine{litter.Object.String(), len(litter.Files), litter.Files.Size()})
			}
			if all = v.Files(); v.HeldBack {
				a.say("Some versions stay for now, as another tarn may be reading them.")
			}
			printErr = printListing(a, lines)
			return printErr == nil && !dryRun
		})
		if errors.Is(err, context.Canceled) {
			return errors.New("the vacuum was stopped part way; every object is as it was")
		} else if err = errors.Join(err, printErr); err != nil {
			return err
		}
		verb := "Removed"
		if dryRun {
			verb = "Would remove"
		}
		a.say("%s %s, %s.", verb, english.Plural(len(all), "file", ""), humanize.Bytes(uint64(all.Size())))
		return nil
	})
	return c
}

func (a *app) repairCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "repair",
		Short:   "Verify every stored file, and restore damaged log entries",
		Long:    "Restores missing or damaged log entries from the journal, and then verifies the checksum of every data file.",
		Example: "  tarn repair",
		Args:    arguments(0, 0),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, _ []string) error {
			observer, done := a.progress()
			restored, err := e.Repair(ctx, observer)
			done()
			for _, path := range restored {
				a.say("Restored %s", path)
			}
			if err == nil {
				a.say("Every object is sound.")
			}
			return err
		}),
	}
}
