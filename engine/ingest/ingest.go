// Package ingest loads deliveries: data files that come with a manifest, as in
// Pega's customer data ingestion.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"tarn/catalog"
	"tarn/engine"
)

// Stage is one step of an ingestion.
type Stage string

// The stages. SetAside takes the place of all those after one that fails.
const (
	CheckFiles Stage = "check files"
	Validate   Stage = "validate"
	StageRows  Stage = "stage"
	Load       Stage = "load"
	FollowOn   Stage = "transforms"
	CleanUp    Stage = "clean up"
	SetAside   Stage = "error"
)

// Progress is the stage that an ingestion is in, and how far the run of that stage has come.
type Progress struct {
	Stage Stage
	engine.Progress
}

// Result is how an ingestion went.
type Result struct {
	Run *catalog.Run
	// FollowOns are the runs of the feed's transforms.
	FollowOns []*catalog.Run
	// Folder is where the delivery went, and Report the file that says why it
	// failed. They are relative to the workspace, and "" if there is none.
	Folder, Report string
}

// ingestion is the state of one.
type ingestion struct {
	*Delivery
	Result
	engine  *engine.Engine
	request Request
	route   *route

	mu       sync.Mutex
	observer func(Progress)
	now      Progress
}

// Do ingests a delivery as one run, runs its feed's transforms, and moves it to
// the archive, or aside if it failed. Once the run has started there is a
// result, even with an error. observer may be nil.
//
// The delivery moves last. Whenever the process dies, ingesting it again
// therefore does just what was left undone.
func Do(ctx context.Context, e *engine.Engine, request Request, observer func(Progress)) (*Result, error) {
	if err := e.Writable(); err != nil {
		return nil, err
	}
	in := &ingestion{engine: e, request: request, observer: observer}
	in.enter(CheckFiles)
	lock, err := takeTurn(ctx, e.Workspace, func() { in.observe(engine.Progress{Doing: "waiting for another ingestion", Waiting: true}) })
	if err != nil {
		return nil, err
	}
	defer lock.Close() //nolint:errcheck // the lock goes with the process at the latest
	if in.Delivery, err = Open(e.Workspace, request); errors.Is(err, fs.ErrNotExist) {
		return nil, explainAbsence(e.Workspace, request.Path, err)
	} else if err != nil {
		return nil, err
	}
	in.Run, err = e.Do(ctx, engine.IngestJob(in.Name(), in.load), in.observe)
	switch {
	case in.Run == nil:
		return nil, err
	case errors.Is(err, context.Canceled) || errors.Is(err, errChanged):
		return &in.Result, err
	case err != nil:
		in.enter(SetAside)
		return &in.Result, errors.Join(err, in.setAside())
	}
	if err = in.followOn(ctx); ctx.Err() != nil && err != nil {
		return &in.Result, errors.New("the delivery is loaded, but its transforms were stopped; ingest it again to finish")
	}
	in.enter(CleanUp)
	return &in.Result, errors.Join(err, in.moveTo("archived"))
}

// takeTurn waits until no other process is ingesting, and finishes any move that a dead one began.
func takeTurn(ctx context.Context, w *catalog.Workspace, waiting func()) (*flock.Flock, error) {
	if err := os.MkdirAll(w.Path(".tarn"), 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(w.Path(".tarn/ingest.lock"), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err == nil {
		err = finishMove(w)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Recover finishes moving a delivery whose ingestion was killed part of the way through that.
func Recover(ctx context.Context, w *catalog.Workspace) error {
	if _, err := os.Stat(w.Path(moveFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	lock, err := takeTurn(ctx, w, func() {})
	if err != nil {
		return err
	}
	return lock.Close()
}

// explainAbsence says where a manifest went, if an ingestion moved it.
func explainAbsence(w *catalog.Workspace, path string, err error) error {
	folder, _ := realPath(filepath.Dir(path))
	runs, _ := w.Runs(0) // this is only a hint
	for _, r := range runs {
		if r.Delivery != nil && r.Delivery.Manifest == filepath.Join(folder, filepath.Base(path)) {
			if moved, _ := fs.Glob(os.DirFS(w.Root), "deliveries/*/"+folderName(r)); len(moved) > 0 {
				return fmt.Errorf("%w; run %s (%s) moved it to %s", err, r.ID, r.Status, moved[0])
			}
		}
	}
	return err
}

func (in *ingestion) enter(stage Stage) {
	in.tell(func() { in.now = Progress{Stage: stage, Progress: engine.Progress{Fraction: in.now.Fraction}} })
}

func (in *ingestion) observe(p engine.Progress) { in.tell(func() { in.now.Progress = p }) }

func (in *ingestion) tell(change func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if change(); in.observer != nil {
		in.observer(in.now)
	}
}

// followOn runs the feed's transforms, less those that have run since the delivery was loaded.
func (in *ingestion) followOn(ctx context.Context) error {
	due := in.route.then
	if loadedBy := in.Run.Delivery.LoadedBy; loadedBy != "" {
		runs, _ := in.engine.Workspace.Runs(0) // the load has just read them all
		for _, r := range runs {
			if r.ID == loadedBy {
				break
			}
			due = slices.DeleteFunc(due, func(t *catalog.Transform) bool {
				return r.Operation == "run" && r.Subject == t.Name && r.Status.Completed()
			})
		}
	}
	if len(due) == 0 {
		return nil
	}
	in.enter(FollowOn)
	turns, err := in.engine.Schedule(ctx, due, nil)
	if err != nil {
		return fmt.Errorf("the delivery is loaded, but its transforms cannot run: %w", err)
	}
	for _, turn := range turns {
		run, err := in.engine.Do(ctx, engine.RunJob(turn.Transform, nil), in.observe)
		if run != nil {
			in.FollowOns = append(in.FollowOns, run)
		}
		if err != nil {
			return fmt.Errorf("the delivery is loaded, but %s failed after it: %w", turn.Transform.Name, err)
		}
	}
	return nil
}
