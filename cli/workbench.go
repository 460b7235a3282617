package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/tui"
)

func (a *app) workbenchCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "tarn [PATH]",
		Short: "A terminal workbench over a local Parquet lake",
		Long: "tarn browses the objects of a workspace, steps through transforms, and runs them with keyed upserts.\n" +
			"With no command it opens the workbench on a workspace, a folder or one file.",
		Example: "  tarn demo\n  tarn\n  tarn orders.parquet",
	}
	c.Args = func(c *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if _, err := os.Stat(args[0]); err != nil && filepath.Ext(args[0]) == "" && filepath.Base(args[0]) == args[0] {
			return unknownCommand(c, args[0])
		}
		return arguments(0, 1)(c, args)
	}
	c.RunE = a.do(func(ctx context.Context, args []string) error {
		workspace, path, err := a.whatToOpen(args)
		if err != nil {
			return err
		}
		e, err := a.engine(workspace)
		switch {
		case err != nil:
			return err
		case a.interactive():
			return tui.Run(ctx, tui.Options{Engine: e, Path: path})
		case path == "":
			return a.listObjects(e)
		case path == "." && len(args) == 0:
			return c.Help()
		}
		return a.head(ctx, &engine.Engine{MemoryLimit: a.memoryLimit}, path, files.Options{}, 0, headRows)
	})
	return c
}

// whatToOpen returns the workspace, if any, and the file or folder to show instead of its objects.
func (a *app) whatToOpen(args []string) (*catalog.Workspace, string, error) {
	if len(args) == 0 {
		workspace, err := a.optionalWorkspace()
		if workspace == nil {
			return nil, ".", err
		}
		return workspace, "", err
	}
	info, err := os.Stat(args[0])
	if errors.Is(err, os.ErrNotExist) {
		return nil, "", fmt.Errorf("there is no file or folder %s", args[0])
	} else if err != nil {
		return nil, "", err
	}
	if info.IsDir() {
		if workspace, err := catalog.Open(args[0]); !errors.Is(err, catalog.ErrNoWorkspace) {
			return workspace, "", err
		}
	}
	workspace, err := a.optionalWorkspace()
	return workspace, args[0], err
}

func (a *app) interactive() bool { return isTerminal(a.out) && term.IsTerminal(int(os.Stdin.Fd())) }
