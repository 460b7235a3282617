package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"tarn/lake"
)

func (w *Workspace) runPath(id string) string {
	return filepath.Join(w.Root, ".tarn", "runs", id+".json")
}

// runNumbers returns the numbers of the stored runs, newest first.
func (w *Workspace) runNumbers() ([]int, error) {
	entries, err := os.ReadDir(filepath.Dir(w.runPath("0")))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, e := range entries {
		if n, err := strconv.Atoi(strings.TrimSuffix(e.Name(), ".json")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.SortFunc(numbers, func(a, b int) int { return b - a })
	return numbers, err
}

// SaveRun stores a run's record, giving it the next id if it has none. The
// caller holds the writer lock, which keeps ids apart.
func (w *Workspace) SaveRun(r *Run) error {
	if r.ID == "" {
		numbers, err := w.runNumbers()
		if err != nil {
			return err
		}
		next := append(numbers, 0)[0] + 1
		if r.ID = strconv.Itoa(next); next%indexEvery == 0 {
			w.saveRunIndex()
		}
	}
	if r.Process = 0; r.Status == Running {
		r.Process = os.Getpid()
	}
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	return WriteFile(w.runPath(r.ID), text)
}

// EachRun yields the records of the runs, newest first, or the error in reading one.
func (w *Workspace) EachRun() iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		numbers, err := w.runNumbers()
		if err != nil && !yield(nil, err) {
			return
		}
		for _, n := range numbers {
			if !yield(w.Run(strconv.Itoa(n))) {
				return
			}
		}
	}
}

// Runs returns the records of the latest runs, newest first; all of them if limit is 0.
func (w *Workspace) Runs(limit int) (runs []*Run, unreadable error) {
	for r, err := range w.EachRun() {
		if err != nil {
			unreadable = errors.Join(unreadable, err)
		} else if runs = append(runs, r); len(runs) == limit {
			break
		}
	}
	return runs, unreadable
}

// Run returns the record of one run.
func (w *Workspace) Run(id string) (*Run, error) {
	text, err := os.ReadFile(w.runPath(filepath.Base(id)))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no run %q; `tarn runs` lists them", id)
	} else if err != nil {
		return nil, err
	}
	r := &Run{}
	if err := json.Unmarshal(text, r); err != nil {
		return nil, &lake.DamageError{Path: w.runPath(id), Err: err}
	}
	if r.Status != Running {
		return r, nil
	}
	// The journal, not the record, says whether a run happened.
	if w.Lake.Committed(r.Snapshot+1, r.ID) {
		r.Status = r.Success()
	} else if errors.Is(syscall.Kill(r.Process, 0), syscall.ESRCH) {
		r.Status, r.Outputs = Interrupted, nil
	}
	return r, nil
}
