package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tarn/engine"
)

type objectLine struct {
	Name     string `csv:"name"`
	Rows     int64  `csv:"rows" show:"count"`
	Size     int64  `csv:"size" show:"bytes"`
	Key      string `csv:"key"`
	Category string `csv:"category"`
	Version  int64  `csv:"version"`
	Written  string `csv:"last_write" show:"ago"`
}

func (a *app) lsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "ls",
		Short:   "List the objects",
		Example: "  tarn ls\n  tarn ls --format json",
		Args:    arguments(0, 0),
		RunE:    a.inWorkspace(func(_ context.Context, e *engine.Engine, _ []string) error { return a.listObjects(e) }),
	}
}

func (a *app) listObjects(e *engine.Engine) error {
	snapshot, err := e.Snapshot()
	if err != nil {
		return err
	}
	objects, unreadable := snapshot.Objects()
	var lines []objectLine
	for _, o := range objects {
		lines = append(lines, objectLine{o.Name.String(), o.Files.Rows(), o.Files.Size(), strings.Join(o.Key, ", "), string(o.Category), o.Version, timestamp(o.Written)})
	}
	if len(lines) == 0 && unreadable == nil {
		a.say("There are no objects yet. Load a file with `tarn import`, or see `tarn kit list`.")
	}
	return errors.Join(printListing(a, lines), unreadable)
}
