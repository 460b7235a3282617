package watch

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/lake"
)

// timetable is what the watcher knows of past runs. Reading them all is slow,
// so it is done only after a commit.
type timetable struct {
	seq int64
	// latest holds each transform's last run that came to an end: not one that was killed or cancelled.
	latest map[string]*catalog.Run
	// ran holds when this watcher last finished with each transform.
	ran map[string]time.Time
}

func (t *timetable) refresh(w *catalog.Workspace, snapshot *lake.Snapshot) error {
	if t.latest != nil && t.seq == snapshot.Seq {
		return nil
	}
	runs, err := w.Runs(0)
	if t.seq, t.latest = snapshot.Seq, map[string]*catalog.Run{}; t.ran == nil {
		t.ran = map[string]time.Time{}
	}
	for _, r := range slices.Backward(runs) {
		if r.Operation == "run" && (r.Status.Completed() || r.Status == catalog.Failed) {
			t.latest[r.Subject] = r
		}
	}
	return err
}

// runTransforms runs the active transforms that are due, each after those that write what it reads.
func (w *Watcher) runTransforms(ctx context.Context) {
	transforms, err := w.Engine.Workspace.Transforms()
	w.fault(ctx, "", err)
	transforms = slices.DeleteFunc(transforms, func(t *catalog.Transform) bool {
		if t.IsActive() {
			w.fault(ctx, t.Name, t.Problems.Err())
		}
		return !t.IsActive() || t.Problems.Err() != nil
	})
	snapshot := w.snapshot(ctx)
	if snapshot == nil {
		return
	}
	if ordered, err := plan.InOrder(transforms, snapshot); err == nil {
		transforms = ordered
	} else {
		// They would set each other off for ever.
		w.fault(ctx, "", fmt.Errorf("only schedules are kept until this is mended: %w", err))
		transforms = slices.DeleteFunc(transforms, func(t *catalog.Transform) bool { return t.Schedule.Text == "" })
	}
	for _, t := range transforms {
		if snapshot == nil || ctx.Err() != nil {
			return
		}
		reason, err := w.due(ctx, t, snapshot)
		if w.fault(ctx, t.Name, err); reason != "" {
			w.run(ctx, t, reason)
			snapshot = w.snapshot(ctx)
		}
	}
}

// snapshot returns the objects as they are now, or nil, and brings the timetable up to them.
func (w *Watcher) snapshot(ctx context.Context) *lake.Snapshot {
	snapshot, err := w.Engine.Snapshot()
	if err == nil {
		err = w.timetable.refresh(w.Engine.Workspace, snapshot)
	}
	w.fault(ctx, "", err)
	return snapshot
}

func (w *Watcher) run(ctx context.Context, t *catalog.Transform, reason string) {
	w.state(Event{Kind: "due", Subject: t.Name, Detail: reason})
	run, err := w.Engine.Do(ctx, engine.RunJob(t, nil), func(p engine.Progress) {
		if p.Waiting {
			w.log(Event{Kind: "waiting", Subject: t.Name, Detail: strings.TrimPrefix(p.Doing, "waiting ")})
		}
	})
	if run == nil {
		w.fault(ctx, t.Name, err)
		return
	}
	w.timetable.latest[t.Name], w.timetable.ran[t.Name] = run, w.Now()
	w.logRun(t.Name, run, run.Warnings)
}

// due says why a transform should run now, or returns "". It counts from the
// transform's last run, or if there is none, from when its file was saved.
func (w *Watcher) due(ctx context.Context, t *catalog.Transform, snapshot *lake.Snapshot) (string, error) {
	use := plan.Uses(t, snapshot)
	if len(use.Writes) == 0 {
		return "", nil
	}
	last := w.timetable.latest[t.Name]
	if last == nil {
		info, err := os.Stat(w.Engine.Workspace.Path(t.File))
		if err != nil {
			return "", err
		}
		last = &catalog.Run{Started: info.ModTime()}
	}
	if schedule, _ := t.Cron(); schedule != nil { // a fault in it is among the transform's problems
		since, now := last.Started, w.Now()
		if ran := w.timetable.ran[t.Name]; ran.After(since) {
			since = ran
		}
		if next := schedule.Next(since.In(now.Location())); !next.After(now) {
			return "scheduled for " + next.Format(time.RFC3339), nil
		}
		return "", nil
	}
	for _, name := range use.Reads {
		if slices.ContainsFunc(use.Writes, name.Same) {
			continue // or it would set itself off
		}
		object, err := snapshot.Find(name)
		if err != nil {
			return "", err
		} else if object == nil {
			continue
		}
		if written, err := lastWrite(object); err != nil {
			return "", err
		} else if isNews(name, written, last) {
			return fmt.Sprintf("%s changed, to version %d", name, written.Number), nil
		}
	}
	if i := slices.IndexFunc(use.Files, func(file string) bool { return w.hasChanged(ctx, file, last) }); i >= 0 {
		return use.Files[i] + " changed", nil
	}
	return "", nil
}

// hasChanged reports whether a source's files are not as a run saw them, and have stopped changing.
func (w *Watcher) hasChanged(ctx context.Context, file string, last *catalog.Run) bool {
	now, err := files.List(ctx, w.Engine.Workspace.Path(file))
	if err != nil || w.Now().Sub(now.Changed) < w.Settle {
		return false
	}
	if i := slices.IndexFunc(last.Inputs, func(input catalog.RunInput) bool { return input.File == file }); i >= 0 && last.Inputs[i].Fingerprint != now.Fingerprint {
		return true
	}
	return now.Changed.After(last.Started)
}

// lastWrite returns the latest version of an object that is not just a compaction.
func lastWrite(object *lake.Object) (lake.Version, error) {
	for from := object.Version; ; from-- {
		versions, err := object.History(from)
		if err != nil || len(versions) == 0 {
			return lake.Version{}, err
		}
		if v := versions[len(versions)-1]; from <= 0 || v.Number != from || !strings.HasPrefix(v.Operation, "compact") {
			return v, nil
		}
	}
}

// isNews reports whether a run has yet to see a version. One that failed early has recorded no inputs.
func isNews(name lake.Name, written lake.Version, last *catalog.Run) bool {
	for _, input := range last.Inputs {
		if lake.SameName(input.Object, name.String()) {
			return written.Number > input.Version
		}
	}
	return written.Time.After(last.Started)
}
