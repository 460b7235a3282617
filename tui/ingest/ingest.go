// Package ingest is the screen of one delivery: what its manifest lists, and then each stage as it goes.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/ingest"
	"tarn/tui/ui"
)

type screen struct {
	sh         *ui.Shell
	engine     *engine.Engine
	openObject func(name string)
	delivery   *ingest.Delivery

	guard   ui.Guard
	task    ui.Task
	cursor  ui.Cursor
	started bool
	result  *ingest.Result
	err     error

	mu sync.Mutex
	// reached holds the stages that have begun; the ingestion adds to it from its own goroutine.
	reached []ingest.Stage
}

var keys = ui.NewTable("A delivery", []ui.Row[*screen]{
	{Keys: "y", Label: "ingest", Help: "Load the delivery and archive it; ignored until it has been on screen for a moment", Place: ui.Footer, Writes: true, When: (*screen).asking, Run: (*screen).start},
	{Keys: "esc q ctrl+c", Label: "stop", Help: "Stop the ingestion, and leave the delivery where it is", Place: ui.Footer, When: (*screen).running, Run: func(s *screen) { s.task.Interrupt() }},
	{Keys: "enter", Label: "rows", Help: "Show the object that was loaded", Place: ui.Footer, When: (*screen).loaded, Run: func(s *screen) { s.openObject(s.delivery.Feed.Object.Text) }},
})

// Open shows the delivery of a manifest, and offers to ingest it.
func Open(sh *ui.Shell, e *engine.Engine, manifest string, openObject func(name string)) {
	if e.Workspace == nil {
		sh.Fail(e.Writable())
		return
	}
	s := &screen{sh: sh, engine: e, openObject: openObject}
	from := sh.Top()
	ui.Start(sh, &s.task, "Reading the manifest", func(context.Context, *ui.Progress) (*ingest.Delivery, error) {
		return ingest.Open(e.Workspace, ingest.Request{Path: manifest})
	}, func(d *ingest.Delivery, err error) {
		if s.delivery = d; !sh.Fail(err) && sh.Top() == from {
			sh.Push(s)
			s.guard.Ask(sh)
		}
	})
}

func (s *screen) asking() bool  { return !s.started }
func (s *screen) running() bool { return s.task.Running() }

func (s *screen) loaded() bool {
	return s.result != nil && (s.result.Run.Status.Completed() || s.result.Run.Status == catalog.AlreadyLoaded)
}

func (s *screen) start() {
	if s.started = s.guard.Accept(); !s.started {
		return
	}
	request := ingest.Request{Path: s.delivery.Path}
	ui.Start(s.sh, &s.task, "Ingesting", func(ctx context.Context, progress *ui.Progress) (*ingest.Result, error) {
		return ingest.Do(ctx, s.engine, request, func(p ingest.Progress) {
			progress.Observe(p.Progress)
			s.mu.Lock()
			defer s.mu.Unlock()
			if !slices.Contains(s.reached, p.Stage) {
				s.reached = append(s.reached, p.Stage)
			}
		})
	}, func(result *ingest.Result, err error) {
		if s.result, s.err = result, err; errors.Is(err, context.Canceled) {
			s.err = fmt.Errorf("stopped; nothing was written, and %s is where it was", s.delivery.Name())
		}
		s.sh.Changed()
	})
}

// Leave waits for the ingestion's answer, since it may be too late to turn back.
func (s *screen) Leave(proceed func()) {
	if s.running() {
		s.task.Interrupt()
		return
	}
	proceed()
}

func (s *screen) Title() string        { return s.delivery.Name() }
func (s *screen) Actions() []ui.Action { return append(keys.Bind(s), s.cursor.Actions()...) }
