// Package explore is the data side of browsing: it opens objects and files as
// tables that can be read a window at a time, and sorts, filters, searches and
// summarises them. Opening and scrolling Parquet needs only lake/window;
// everything else runs on a DuckDB instance of its own.
package explore

import (
	"errors"
	"os"
	"slices"
	"sync"

	"tarn/engine"
	"tarn/engine/duck"
)

// Explorer owns the temporary files of its tables. It is safe for concurrent use.
type Explorer struct {
	engine *engine.Engine

	mu      sync.Mutex
	temp    string
	running []*duck.DB
}

// New returns an explorer of the engine's workspace, if it has one, and of loose files.
func New(e *engine.Engine) *Explorer { return &Explorer{engine: e} }

// Close removes every temporary file. No work may be running.
func (e *Explorer) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return os.RemoveAll(e.temp)
}

// Progress returns how much of the newest running query is done, from 0 to 1; 0 if unknown.
func (e *Explorer) Progress() float64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.running) == 0 {
		return 0
	}
	return e.running[len(e.running)-1].Progress()
}

// scratch makes a folder that only this user can read.
func (e *Explorer) scratch() (dir string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.temp == "" {
		if e.temp, err = os.MkdirTemp("", "tarn-"); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(e.temp, "")
}

// keeping runs work on a new instance. If it succeeds, the caller owns the folder that it wrote to.
func (e *Explorer) keeping(work func(*duck.DB) error) (string, error) {
	dir, err := e.scratch()
	if err != nil {
		return "", err
	}
	db := duck.New(duck.Options{MemoryLimit: e.engine.MemoryLimit, Scratch: dir})
	e.mu.Lock()
	e.running = append(e.running, db)
	e.mu.Unlock()

	err = work(db)

	e.mu.Lock()
	e.running = slices.DeleteFunc(e.running, func(other *duck.DB) bool { return other == db })
	e.mu.Unlock()
	if err = errors.Join(err, db.Close()); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// with runs work on a new instance, and keeps nothing that it wrote.
func (e *Explorer) with(work func(*duck.DB) error) error {
	dir, err := e.keeping(work)
	return errors.Join(err, os.RemoveAll(dir))
}
