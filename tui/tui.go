// Package tui is the workbench: it wires the tabs into the shell and runs it on a terminal.
package tui

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	tea "charm.land/bubbletea/v2"

	"tarn/catalog"
	"tarn/tui/browse"
	"tarn/tui/ui"
)

// Options say what the workbench opens.
type Options struct {
	// Workspace is nil outside one; files can still be browsed.
	Workspace *catalog.Workspace
	// Path is a file or a folder to open, or "" for the workspace's objects.
	Path string
	// Hint is shown above the objects: what to try next.
	Hint     string
	ReadOnly bool
}

// New returns the workbench's model. Its work ends with ctx.
func New(ctx context.Context, o Options) *ui.Shell {
	sh := ui.New(ctx)
	sh.Everywhere = func() []ui.Action { return globalActions(sh) }
	b := browse.New(sh, o.Workspace)
	if o.Workspace == nil {
		sh.Place, sh.Unwritable = "no workspace", "there is no workspace here; tarn init makes one"
	} else {
		sh.Place = filepath.Base(o.Workspace.Root)
	}
	if o.ReadOnly {
		sh.Place, sh.Unwritable = sh.Place+" (read-only)", "tarn was started with --read-only"
	}
	sh.AddTabs(b.Objects(o.Hint))
	if o.Path != "" {
		sh.Starting = func() { b.OpenPath(o.Path) }
	}
	return sh
}

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error {
	sh := New(ctx, o)
	// At the default of 60 frames a second, a key could wait 16 ms for its frame alone.
	program := tea.NewProgram(sh, tea.WithContext(ctx), tea.WithFPS(120))
	sh.Host = host{program}
	defer sh.Close()
	_, err := program.Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) || errors.Is(err, tea.ErrInterrupted) {
		return context.Canceled
	}
	return err
}

type host struct{ *tea.Program }

func (h host) After(d time.Duration, msg tea.Msg) { time.AfterFunc(d, func() { h.Send(msg) }) }
