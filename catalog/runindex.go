package catalog

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"time"
)

// runIndex says which records are the runs of which transform, so that finding
// those does not mean reading every import's. It is only a cache.
type runIndex struct {
	// Last is the newest record that it covers. Started tells that from another of its number.
	Last    int       `json:"last"`
	Started time.Time `json:"started"`
	// Runs holds numbers, oldest first.
	Runs map[string][]int `json:"runs"`
}

// indexEvery bounds the records that the stored index lacks.
const indexEvery = 64

func (w *Workspace) runIndexPath() string { return w.Cache("run-index.json") }

// currentRunIndex returns the stored index with the later records added, and the errors in reading those.
func (w *Workspace) currentRunIndex() (x runIndex, unreadable error) {
	text, _ := os.ReadFile(w.runIndexPath()) // without it, every record is read
	sound := json.Unmarshal(text, &x) == nil && x.Runs != nil
	if last, err := w.Run(strconv.Itoa(x.Last)); !sound || err != nil || !last.Started.Equal(x.Started) {
		x = runIndex{Runs: map[string][]int{}}
	}
	numbers, unreadable := w.runNumbers()
	for _, n := range slices.Backward(numbers) {
		if n <= x.Last {
			continue
		}
		r, err := w.Run(strconv.Itoa(n))
		if err != nil {
			unreadable = errors.Join(unreadable, err)
			continue
		}
		if x.Last, x.Started = n, r.Started; r.Operation == "run" {
			x.Runs[r.Subject] = append(x.Runs[r.Subject], n)
		}
	}
	return x, unreadable
}

// saveRunIndex is best effort. It stores nothing while a record cannot be read, so that one is not forgotten.
func (w *Workspace) saveRunIndex() {
	if x, err := w.currentRunIndex(); err == nil {
		text, _ := json.Marshal(x) // it holds only numbers, names and a time
		_ = WriteFile(w.runIndexPath(), text)
	}
}

// TransformRuns returns the ids of each transform's runs, newest first, and the errors in reading records.
func (w *Workspace) TransformRuns() (map[string][]string, error) {
	x, unreadable := w.currentRunIndex()
	ids := map[string][]string{}
	for name, numbers := range x.Runs {
		for _, n := range slices.Backward(numbers) {
			ids[name] = append(ids[name], strconv.Itoa(n))
		}
	}
	return ids, unreadable
}
