// Package watch works unattended: it ingests deliveries as they arrive, and
// runs transforms when they are due. It keeps nothing of its own on disk. What
// is left to do follows from the inbox and the run records, so after a kill it
// carries on where it was.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/ingest"
)

// Event is one thing that happened.
type Event struct {
	Time time.Time `json:"time"`
	// Kind is started, stopped, arrived, waiting, timed out, ignored, due, error, or a run's status.
	Kind string `json:"event"`
	// Subject is a manifest's path in the inbox, or a transform's name.
	Subject string `json:"subject"`
	Run     string `json:"run,omitempty"`
	Detail  string `json:"detail"`
}

// Watcher watches one workspace. It does one thing at a time, so no two runs overlap.
type Watcher struct {
	Engine *engine.Engine
	// Inbox is the folder that manifests arrive in or below. Root is as in ingest.Request.
	Inbox, Root string
	// Settle is how long a whole delivery must stay as it is before it is taken.
	// Timeout is how long one that is not whole may, before it fails.
	Settle, Timeout time.Duration
	Now             func() time.Time
	Log             func(Event)

	arrivals  map[string]*arrival
	timetable timetable
	// said holds the states that were logged in this round and in the one before.
	said, saidBefore map[Event]bool
}

// Run looks round at once and then at every tick, until ctx ends or ticks is closed.
func (w *Watcher) Run(ctx context.Context, ticks <-chan time.Time) error {
	lock, err := w.start()
	if err != nil {
		return err
	}
	defer lock.Close() //nolint:errcheck // the lock goes with the process at the latest
	w.log(Event{Kind: "started", Detail: "watching " + w.Inbox})
	for more := true; more; {
		w.Round(ctx)
		select {
		case <-ctx.Done():
			more = false
		case _, more = <-ticks:
		}
	}
	w.log(Event{Kind: "stopped"})
	return nil
}

func (w *Watcher) start() (*flock.Flock, error) {
	if err := w.Engine.Writable(); err != nil {
		return nil, err
	}
	workspace := w.Engine.Workspace
	err := errors.Join(os.MkdirAll(w.Inbox, 0o777), os.MkdirAll(workspace.Path(".tarn"), 0o777))
	if err == nil {
		w.Inbox, err = filepath.Abs(w.Inbox)
	}
	if err == nil {
		w.Inbox, err = filepath.EvalSymlinks(w.Inbox)
	}
	if err != nil {
		return nil, err
	}
	if archive, inbox := workspace.Path("deliveries")+"/", strings.TrimSuffix(w.Inbox, "/")+"/"; strings.HasPrefix(archive, inbox) || strings.HasPrefix(inbox, archive) {
		return nil, fmt.Errorf("the inbox %s overlaps the workspace's archive of deliveries; give it a folder of its own", w.Inbox)
	}
	lock := flock.New(workspace.Path(".tarn/watch.lock"), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another tarn watch is already running on this workspace")
	}
	return lock, err
}

// Round does all that is due now.
func (w *Watcher) Round(ctx context.Context) {
	defer w.Engine.Workspace.Lake.Release() // or no vacuum could get past a watch
	w.said, w.saidBefore = map[Event]bool{}, w.said
	w.fault(ctx, "", ingest.Recover(ctx, w.Engine.Workspace))
	w.takeDeliveries(ctx)
	w.runTransforms(ctx)
}

func (w *Watcher) log(e Event) {
	e.Time = w.Now()
	w.Log(e)
}

// state logs something that may go on for many rounds, only as it begins.
func (w *Watcher) state(e Event) {
	if !w.said[e] && !w.saidBefore[e] {
		w.log(e)
	}
	w.said[e] = true
}

func (w *Watcher) fault(ctx context.Context, subject string, err error) {
	if err != nil && ctx.Err() == nil {
		w.state(Event{Kind: "error", Subject: subject, Detail: err.Error()})
	}
}

func (w *Watcher) logRun(subject string, r *catalog.Run, notes []string) {
	details := append([]string{ingest.Outcome(r)}, ingest.Changes(r)...)
	if r.Error != "" {
		details = append(details, r.Error)
	}
	w.log(Event{Kind: string(r.Status), Subject: subject, Run: r.ID, Detail: strings.Join(append(details, notes...), "\n")})
}
