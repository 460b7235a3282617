// Package tui is the workbench: it wires the tabs into the shell and runs it on a terminal.
package tui

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tarn/engine"
	"tarn/kits"
	"tarn/tui/browse"
	"tarn/tui/editor"
	"tarn/tui/graph"
	"tarn/tui/ingest"
	"tarn/tui/install"
	"tarn/tui/past"
	"tarn/tui/runs"
	"tarn/tui/ui"
)

// DemoHint leads a newcomer on from the objects that kits.StartDemo makes.
const DemoHint = "Enter shows the guests. Next: press 4 for Kits, and open " + kits.DemoKit + ".\n" +
	"After a run, i imports files/changed-guests.csv into " + kits.DemoObject + "."

// Options say what the workbench opens.
type Options struct {
	// Engine may have no workspace; files can still be browsed.
	Engine *engine.Engine
	// Path is a file or a folder to open, or "" for the workspace's objects.
	Path string
	// Hint is shown above the objects: what to try next.
	Hint string
}

// New returns the workbench's model. Its work ends with ctx.
func New(ctx context.Context, o Options) *ui.Shell {
	sh := ui.New(ctx)
	e := cmp.Or(o.Engine, &engine.Engine{})
	if sh.Place = "no workspace"; e.Workspace != nil {
		sh.Place = filepath.Base(e.Workspace.Root)
	}
	if e.ReadOnly {
		sh.Place += " (read-only)"
	}
	if err := e.Writable(); err != nil {
		sh.Unwritable = err.Error()
	}
	b := browse.New(sh, e)
	b.OpenManifest = func(path string) { ingest.Open(sh, e, path, b.OpenObject) }
	filesTab, openPath := b.Files()
	runner := runs.New(sh, e, b.OpenObject)
	runner.OpenAsOf, b.Review = b.OpenAsOf, runner.Review
	runner.OpenReplay = func(replay engine.Replay, node string) { sh.Push(graph.NewReplay(sh, runner, replay, node)) }
	b.ObjectActions = (&past.Keeper{Shell: sh, Engine: e, Runner: runner, OpenObject: b.OpenObject}).Actions
	transformsTab := editor.NewTab(sh, e, runner)
	b.OpenTransform, b.OpenDefinition = transformsTab.Open, transformsTab.Review
	installer := &install.Installer{Shell: sh, Engine: e, OpenObject: b.OpenObject, OpenTransform: transformsTab.Open}
	find := &finder{sh: sh, engine: e, openObject: b.OpenObject, openTransform: transformsTab.Open, openRun: runner.Show}
	sh.Everywhere = func() []ui.Action {
		return slices.Concat(globalActions(sh), finderKeys.Bind(find), b.ManifestActions())
	}
	sh.AddTabs(b.Objects(o.Hint), filesTab, transformsTab, installer.Tab(), runner.Tab())
	if o.Path != "" {
		sh.Starting = func() { openPath(o.Path) }
	} else if e.Workspace == nil {
		sh.ShowTab(filesTab.Title())
	}
	return sh
}

// Run shows the workbench until the user quits or ctx ends.
func Run(ctx context.Context, o Options) error { return run(ctx, New(ctx, o)) }

func run(ctx context.Context, sh *ui.Shell, options ...tea.ProgramOption) error {
	// At the default of 60 frames a second, a key could wait 16 ms for its frame alone.
	program := tea.NewProgram(sh, append(options, tea.WithContext(ctx), tea.WithFPS(120))...)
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
