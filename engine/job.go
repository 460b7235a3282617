package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/keys"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/spark"
	"tarn/lake"
)

// Job is a write that has not started: see RunJob, ImportJob, CreateJob, AlterJob and DropJob.
type Job struct {
	// Operation and Subject name it in the history.
	Operation, Subject string

	stage func(ctx context.Context, s *Staged) error
}

// Together returns a job that does several in turn, and commits all or none of them.
func Together(operation, subject string, jobs ...Job) Job {
	return Job{Operation: operation, Subject: subject, stage: func(ctx context.Context, s *Staged) error {
		for _, job := range jobs {
			if err := job.stage(ctx, s); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Staged is a job that has been worked out in full and not committed. The caller closes it.
type Staged struct {
	// Run holds the counts.
	Run *catalog.Run
	// Snapshot is what the job read.
	Snapshot *lake.Snapshot
	// Changes are the objects as the job would leave them.
	Changes []lake.Change

	engine   *Engine
	staging  *lake.Staging
	db       *duck.DB
	spark    *spark.Session // while a transform runs there
	progress *tracker
	// findings are the warnings that came of the rows.
	findings []string
	memo     *memo // of a transform's run
}

// ErrStale refuses to commit a staged job whose objects have been written since.
var ErrStale = errors.New("an object has changed since this was worked out; run it again")

// Do waits for the writer lock, works a job out and commits it. Once the job
// has started there is a record, even with an error; a failed or cancelled job
// has changed nothing.
func (e *Engine) Do(ctx context.Context, job Job, observer Observer) (*catalog.Run, error) {
	progress := track(observer)
	defer progress.close()
	writer, err := e.lock(ctx, job.Operation+" "+job.Subject, progress)
	if err != nil {
		return nil, err
	}
	defer writer.Close() //nolint:errcheck // the lock goes with the process at the latest

	s := e.newStaged(job, writer.Snapshot, progress)
	defer s.Close() //nolint:errcheck // the next writer sweeps what is left
	if err := e.Workspace.SaveRun(s.Run); err != nil {
		return nil, err
	}
	if err = s.work(ctx, job); err == nil {
		err = s.commit(ctx, writer)
	}
	return s.Run, s.finish(err)
}

// Stage works a job out without taking the writer lock, to be looked at before
// it is committed. If it fails, that goes in the history as any run's failure does.
func (e *Engine) Stage(ctx context.Context, job Job, observer Observer) (*Staged, error) {
	s, err := e.stage(ctx, job, observer)
	if err == nil || s == nil {
		return s, err
	}
	// The lock keeps ids apart. The record is not worth a long wait for it.
	patience, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer stop()
	_ = e.locked(patience, job.Operation+" "+job.Subject, nil, func(*lake.Writer) error { return s.finish(err) })
	return nil, err
}

// DryRun is Stage for a job that is not meant to be committed. It leaves no trace.
func (e *Engine) DryRun(ctx context.Context, job Job, observer Observer) (*Staged, error) {
	reader := *e
	// It stages outside the workspace, which may be on a read-only disk, unless Spark has to see the files.
	reader.ReadOnly = e.ReadOnly || e.Spark == nil
	s, err := reader.stage(ctx, job, observer)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// stage returns a job that fails too, closed, if it got as far as starting.
func (e *Engine) stage(ctx context.Context, job Job, observer Observer) (*Staged, error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	s := e.newStaged(job, snapshot, track(observer))
	err = s.work(ctx, job)
	s.progress.close()
	s.Run.Status, s.Run.DurationMS = catalog.DryRun, time.Since(s.Run.Started).Milliseconds()
	if err != nil {
		return s, errors.Join(err, s.Close())
	}
	return s, nil
}

// Commit commits a staged job as it stands, or returns ErrStale.
func (s *Staged) Commit(ctx context.Context, observer Observer) (*catalog.Run, error) {
	s.progress = track(observer)
	defer s.progress.close()
	writer, err := s.engine.lock(ctx, s.Run.Operation+" "+s.Run.Subject, s.progress)
	if err != nil {
		return nil, err
	}
	defer writer.Close() //nolint:errcheck // the lock goes with the process at the latest
	if !s.current(writer.Snapshot) {
		return nil, ErrStale
	}
	// The time spent looking at the dry run is not the run's.
	worked, resumed := s.Run.Duration(), time.Now()
	s.Run.Status, s.Run.Snapshot = catalog.Running, writer.Snapshot.Seq
	return s.Run, s.finishAfter(s.commit(ctx, writer), worked+time.Since(resumed))
}

// Close discards whatever was not committed.
func (s *Staged) Close() error {
	var errs []error
	if s.db != nil {
		errs = append(errs, s.db.Close())
	}
	if s.staging != nil {
		errs = append(errs, s.staging.Close())
	}
	s.db, s.staging = nil, nil
	return errors.Join(errs...)
}

func (e *Engine) lock(ctx context.Context, job string, progress *tracker) (*lake.Writer, error) {
	if err := e.Writable(); err != nil {
		return nil, err
	}
	return e.Workspace.Lake.Write(ctx, job, progress.wait)
}

func (e *Engine) newStaged(job Job, snapshot *lake.Snapshot, progress *tracker) *Staged {
	return &Staged{engine: e, Snapshot: snapshot, progress: progress, Run: &catalog.Run{
		Operation: job.Operation, Subject: job.Subject, Status: catalog.Running, Started: time.Now().UTC(), Snapshot: snapshot.Seq,
	}}
}

func (s *Staged) work(ctx context.Context, job Job) (err error) {
	options := duck.Options{MemoryLimit: s.engine.MemoryLimit, Bulk: true}
	if !s.engine.ReadOnly {
		if s.staging, err = s.engine.Workspace.Lake.Stage(); err != nil {
			return err
		}
		options.Scratch = s.staging.Dir
	}
	s.db = duck.New(options)
	s.progress.watch(s.db)
	if err = job.stage(ctx, s); ctx.Err() != nil {
		return ctx.Err() // whatever else went wrong may only be an effect of that
	}
	return err
}

// env returns what to plan against: the snapshot, and the objects that this job has made so far.
func (s *Staged) env() plan.Env {
	env := plan.Env{Workspace: s.engine.Workspace, Snapshot: s.Snapshot, DB: s.db, Now: s.Run.Started}
	for _, c := range s.Changes {
		env.Pending = append(env.Pending, plan.Pending{Name: c.Name, Definition: c.Definition})
	}
	return env
}

// change returns the object's state so far in this job, to be moved on.
func (s *Staged) change(name lake.Name) (*lake.Change, error) {
	if i := slices.IndexFunc(s.Changes, func(c lake.Change) bool { return c.Name.Same(name) }); i >= 0 {
		return &s.Changes[i], nil
	}
	c := lake.Change{Name: name}
	object, err := s.Snapshot.Find(name)
	if err != nil {
		return nil, err
	}
	if object != nil {
		c.Definition, c.Files = object.Definition, object.Files
	}
	s.Changes = append(s.Changes, c)
	return &s.Changes[len(s.Changes)-1], nil
}

// target returns what stages an object's files.
func (s *Staged) target(name lake.Name, d lake.Definition) merge.Target {
	return merge.Target{DB: s.worker(), Definition: d, Hashes: s.hashes(name), Vectors: s.engine.Workspace.DeletionVectors, Small: s.engine.SmallObject}
}

func (s *Staged) hashes(name lake.Name) string {
	return s.engine.Workspace.Cache("keys", strings.ToLower(name.Space), strings.ToLower(name.Object))
}

// current reports whether every object that the job read or writes is as it was.
func (s *Staged) current(now *lake.Snapshot) bool {
	var names []lake.Name
	for _, c := range s.Changes {
		names = append(names, c.Name)
	}
	for _, input := range s.Run.Inputs {
		if o, err := s.Snapshot.Object(input.Object); err == nil {
			names = append(names, o.Name)
		}
	}
	return !slices.ContainsFunc(names, func(name lake.Name) bool {
		then, _ := s.Snapshot.Find(name)
		latest, err := now.Find(name)
		return err != nil || (then == nil) != (latest == nil) || then != nil && then.Version != latest.Version
	})
}

func (s *Staged) commit(ctx context.Context, writer *lake.Writer) error {
	s.progress.phase("committing", 0.98, 1)
	// The counts are stored first, so that a crash just after the commit still leaves them.
	if err := s.engine.Workspace.SaveRun(s.Run); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil { // the last moment at which to turn back
		return err
	}
	versions, err := writer.Commit(lake.Commit{ID: s.Run.ID, Operation: s.Run.Operation + " " + s.Run.Subject, Changes: s.Changes})
	for name, version := range versions {
		for i, o := range s.Run.Outputs {
			if lake.SameName(o.Object, name.String()) {
				s.Run.Outputs[i].Version = &version
			}
		}
	}
	if unsynced, ok := errors.AsType[*lake.UnsyncedError](err); ok {
		s.Run.Warnings = append(s.Run.Warnings, unsynced.Error())
	} else if err != nil {
		return err
	}
	for _, c := range s.Changes {
		keys.Keep(s.hashes(c.Name), s.staging.Dir, c.Files)
	}
	s.remember()
	return nil
}

func (s *Staged) finish(err error) error { return s.finishAfter(err, time.Since(s.Run.Started)) }

// finishAfter records how the job ended.
func (s *Staged) finishAfter(err error, took time.Duration) error {
	r := s.Run
	r.Status, r.DurationMS = r.Success(), took.Milliseconds()
	if errors.Is(err, context.Canceled) {
		r.Status, r.Outputs = catalog.Cancelled, nil
	} else if err != nil {
		r.Status, r.Outputs, r.Error = catalog.Failed, nil, err.Error()
	}
	if saveErr := s.engine.Workspace.SaveRun(r); saveErr != nil {
		r.Warnings = append(r.Warnings, fmt.Sprintf("the run's record could not be finished: %v", saveErr))
	}
	return err
}
