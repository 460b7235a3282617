// Package engine does all that the commands and the workbench ask for: it
// checks, previews and runs transforms, and imports, changes and queries objects.
package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/spark"
	"tarn/lake"
)

// Engine works on one workspace. It holds no state, so it is safe for concurrent use.
type Engine struct {
	// Workspace is nil when only loose files are being read.
	Workspace *catalog.Workspace
	// MemoryLimit is in bytes for each piece of work; 0 is half of the machine's memory.
	MemoryLimit uint64
	ReadOnly    bool
	// SmallObject is merge.Target's Small. Tests set it so that a few rows take the paths of a large object.
	SmallObject int64
	// Spark, if set, is where transforms run. All other work stays on DuckDB.
	Spark *spark.Server

	past *past
}

// ErrReadOnly refuses a write under --read-only.
var ErrReadOnly = errors.New("nothing can be changed with --read-only")

// Writable returns why the workspace cannot be changed, or nil.
func (e *Engine) Writable() error {
	if e.past != nil {
		return fmt.Errorf("this is the workspace as of run %s, and the past cannot be changed", e.past.run.ID)
	}
	if e.ReadOnly {
		return ErrReadOnly
	}
	return e.needWorkspace()
}

func (e *Engine) needWorkspace() error {
	if e.Workspace == nil {
		return errors.New("this needs a workspace: make one with `tarn init`")
	}
	return nil
}

// Snapshot returns the objects as they are now.
func (e *Engine) Snapshot() (*lake.Snapshot, error) {
	if err := e.needWorkspace(); err != nil {
		return nil, err
	}
	if e.past != nil {
		return e.Workspace.Lake.SnapshotAt(e.past.seq)
	}
	return e.Workspace.Lake.Snapshot()
}

// NewDB returns a DuckDB instance for work that only reads. The caller closes it.
func (e *Engine) NewDB() *duck.DB { return duck.New(duck.Options{MemoryLimit: e.MemoryLimit}) }

// read runs work against one snapshot, with an instance of its own.
func (e *Engine) read(work func(env plan.Env) error) error {
	snapshot, err := e.Snapshot()
	if err != nil {
		return err
	}
	env := plan.Env{Workspace: e.Workspace, Snapshot: snapshot, DB: e.NewDB(), Now: time.Now()}
	env.Cache = files.Cache{Dir: e.Workspace.Cache("files"), ReadOnly: e.ReadOnly}
	if e.past != nil {
		env.Now = e.past.run.Started
	}
	return errors.Join(work(env), env.DB.Close())
}

// prepare makes the tables that queries on a program's relations share.
func prepare(ctx context.Context, db merge.DB, program *plan.Program) error {
	for _, statement := range program.Setup {
		if err := db.Exec(ctx, statement.SQL); err != nil {
			return err
		}
	}
	return nil
}

// queryFor prepares one relation and returns the SELECT for it.
func queryFor(ctx context.Context, db merge.DB, r *plan.Relation) (string, error) {
	program := plan.Compile(r)
	return program.Query(r), prepare(ctx, db, program)
}
