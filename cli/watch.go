package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/watch"
	"tarn/lake"
)

func (a *app) watchCommand() *cobra.Command {
	w := &watch.Watcher{Now: time.Now, Log: a.logEvent}
	var every time.Duration
	c := &cobra.Command{
		Use:   "watch",
		Short: "Ingest deliveries as they arrive, and run transforms when they are due",
		Long: "Ingests each manifest in the inbox once its files are whole. Runs each active transform on its schedule,\n" +
			"or if it has none, when an object or a file that it reads changes. It prints a line for each event, until it is stopped.",
		Example: "  tarn watch\n  tarn watch --inbox /srv/drop --timeout 4h --format json",
		Args:    arguments(0, 0),
		PreRunE: func(*cobra.Command, []string) error {
			if a.format == csvFormat {
				return errors.New("watch prints plain lines, or JSON Lines with --format json")
			} else if every <= 0 || w.Settle < 0 || w.Timeout < 0 {
				return errors.New("--every must be above 0, and --settle and --timeout cannot be below it")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, _ []string) error {
			w.Engine, w.Inbox = e, cmp.Or(w.Inbox, e.Workspace.Path("inbox"))
			ticker := time.NewTicker(every)
			defer ticker.Stop()
			return w.Run(ctx, ticker.C)
		}),
	}
	flags := c.Flags()
	flags.StringVar(&w.Inbox, "inbox", "", "the `DIR` that manifests arrive in or below (default: inbox in the workspace)")
	flags.StringVar(&w.Root, "root", "", rootHelp)
	flags.DurationVar(&every, "every", time.Second, "how often to look")
	flags.DurationVar(&w.Settle, "settle", 5*time.Second, "how long files must stay unchanged before they are read")
	flags.DurationVar(&w.Timeout, "timeout", time.Hour, "how long to wait for a missing file or token, from the delivery's last change")
	return c
}

func (a *app) logEvent(e watch.Event) {
	if e.Time = e.Time.UTC(); a.format == jsonFormat {
		_ = printJSON(a, e) // a log that cannot be written is no reason to stop loading
		return
	}
	parts := []string{timestamp(e.Time) + " " + strings.TrimSpace(e.Kind+" "+e.Subject)}
	if e.Detail != "" {
		parts = append(parts, strings.ReplaceAll(e.Detail, "\n", "; "))
	}
	fmt.Fprintln(a.out, lake.Printable(strings.Join(parts, ": ")))
}
