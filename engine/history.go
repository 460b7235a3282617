package engine

import (
	"context"
	"errors"
	"fmt"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/lake"
)

// past fixes an engine at an earlier commit and clock.
type past struct {
	seq int64
	run *catalog.Run
}

func (e *Engine) at(seq int64, run *catalog.Run) *Engine {
	return &Engine{Workspace: e.Workspace, MemoryLimit: e.MemoryLimit, ReadOnly: true, past: &past{seq: seq, run: run}}
}

// committed reports whether a run added a version to any object.
func (e *Engine) committed(run *catalog.Run) bool {
	return e.Workspace.Lake.Committed(run.Snapshot+1, run.ID)
}

// After returns a read-only engine that sees the objects as a run left them.
func (e *Engine) After(run *catalog.Run) *Engine {
	if e.committed(run) {
		return e.at(run.Snapshot+1, run)
	}
	return e.at(run.Snapshot, run)
}

// Replay is a past run of a transform, ready to be previewed, counted or traced again.
type Replay struct {
	// Engine is read-only, and sees the objects and the clock that the run saw. Files are read as they are now.
	Engine    *Engine
	Transform *catalog.Transform
	Values    map[string]string
}

// Replay returns a run as it was, from its record.
func (e *Engine) Replay(run *catalog.Run) (Replay, error) {
	if run.Definition == "" {
		return Replay{}, fmt.Errorf("run %s (%s %s) is not the run of a transform, so it has no nodes", run.ID, run.Operation, run.Subject)
	}
	for _, input := range run.Inputs {
		if input.File != "" && input.Fingerprint != fingerprint(e.Workspace.Path(input.File)) {
			return Replay{}, fmt.Errorf("run %s read %s, which has changed since, so its rows cannot be worked out again", run.ID, input.File)
		}
	}
	return Replay{Engine: e.at(run.Snapshot, run), Transform: catalog.ParseTransform(run.Subject, []byte(run.Definition)), Values: run.Variables}, nil
}

// fingerprint tells whether a file, folder or pattern has changed, by sizes and times.
func fingerprint(path string) string {
	listing, _ := files.List(context.Background(), path) // what cannot be read counts as nothing
	return listing.Fingerprint
}

// Transitions returns each object that a run changed, before and after it.
func (e *Engine) Transitions(run *catalog.Run) ([]lake.Transition, error) {
	snapshot, err := e.Snapshot()
	if err != nil || !e.committed(run) {
		return nil, err
	}
	return snapshot.Transitions(run.Snapshot + 1)
}

// LastChange returns the latest run that changed rows or a definition.
func (e *Engine) LastChange() (*catalog.Run, error) {
	for run, err := range e.Workspace.EachRun() {
		if err != nil {
			return nil, err
		}
		if run.Operation != compactOperation && e.committed(run) {
			return run, nil
		}
	}
	return nil, errors.New("no run has changed anything yet")
}
