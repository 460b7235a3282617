package kits

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
)

// Apply carries a plan out, all or nothing. The record is nil if there was nothing to do.
func (p *Plan) Apply(ctx context.Context, e *engine.Engine, observer engine.Observer) (run *catalog.Run, err error) {
	if len(p.Conflicts) > 0 {
		return nil, fmt.Errorf("there are conflicts in %s", english.Plural(len(p.Conflicts), "item", ""))
	}
	if err := e.Writable(); err != nil || !p.Changes() {
		return nil, err
	}
	j, err := openJournal(e.Workspace)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, j.close()) }()
	if _, err := j.lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	if err := j.recover(); err != nil {
		return nil, err
	}
	staging, err := e.Workspace.Lake.Stage()
	if err != nil {
		return nil, err
	}
	defer staging.Close() //nolint:errcheck // the next writer sweeps what is left

	// Files go first, since the check of a transform may read them. The lake's commit comes last, and decides.
	jobs, err := p.jobs(func(*catalog.Transform) bool { return true })
	if err != nil {
		return nil, err
	}
	jobs = append([]engine.Job{engine.Step(func(_ context.Context, s *engine.Staged) error { return j.begin(s.Run, p.writes) })}, jobs...)
	for i, s := range p.samples {
		file := filepath.Join(staging.Dir, strconv.Itoa(i), path.Base(s.path))
		if err := errors.Join(os.Mkdir(filepath.Dir(file), 0o777), os.WriteFile(file, p.kit.files[s.path], 0o666)); err != nil {
			return nil, err
		}
		jobs = append(jobs, engine.ImportJob(engine.Import{Paths: []string{file}, Load: plan.Load{Object: s.into.String()}}))
	}
	if run, err = e.Do(ctx, engine.Together(p.operation(), p.kit.Name, jobs...), observer); err != nil {
		return run, errors.Join(err, j.recover())
	}
	return run, j.end()
}
