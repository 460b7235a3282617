package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// Standing is a transform, the objects that it touches, and whether its outputs are up to date.
type Standing struct {
	*catalog.Transform
	plan.Use
	// Last is its latest run, however that ended, or nil.
	Last *catalog.Run
	// Stale holds the reasons that running it may change its outputs.
	Stale []string
}

// Standings is every transform of a workspace.
type Standings []*Standing

// Standings returns every transform. What cannot be read is left out, and reported in the error.
func (e *Engine) Standings() (Standings, error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	transforms, err := e.Workspace.Transforms()
	ids, unreadable := e.Workspace.TransformRuns()
	var all Standings
	for _, t := range transforms {
		runs, failure := e.runsBack(ids[t.Name], snapshot)
		s := &Standing{Transform: t, Use: plan.Uses(t, snapshot), Last: append(runs, nil)[0]}
		if all, unreadable = append(all, s), errors.Join(unreadable, failure); len(s.Writes) > 0 {
			s.Stale = e.staleness(s, runs, snapshot)
		}
	}
	all.spread()
	return all, errors.Join(err, unreadable)
}

// runsBack reads a transform's runs, newest first, as far as one that still stands.
func (e *Engine) runsBack(ids []string, snapshot *lake.Snapshot) (runs []*catalog.Run, unreadable error) {
	for _, id := range ids {
		run, err := e.Workspace.Run(id)
		if unreadable = errors.Join(unreadable, err); err != nil || e.past != nil && run.Started.After(e.past.run.Started) {
			continue
		}
		if runs = append(runs, run); run.Status.Completed() && stands(run, snapshot) {
			break
		}
	}
	return runs, unreadable
}

// staleness compares the workspace with the latest of a transform's runs that still stands.
func (e *Engine) staleness(s *Standing, runs []*catalog.Run, snapshot *lake.Snapshot) (reasons []string) {
	completed := slices.DeleteFunc(slices.Clone(runs), func(run *catalog.Run) bool { return !run.Status.Completed() })
	at := slices.IndexFunc(completed, func(run *catalog.Run) bool { return stands(run, snapshot) })
	switch {
	case len(runs) == 0:
		return []string{"it has never run"}
	case len(completed) == 0:
		return []string{"no run of it has completed"}
	case at < 0:
		return []string{"what run " + completed[0].ID + " wrote has been undone or dropped"}
	}
	run := completed[at]
	if run.Definition != string(s.Source) {
		reasons = append(reasons, "it was edited after run "+run.ID)
	}
	for _, input := range run.Inputs {
		if reason := e.news(input, run, snapshot); reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

// stands reports whether no output has gone back to before a run, or gone altogether.
func stands(run *catalog.Run, snapshot *lake.Snapshot) bool {
	return !slices.ContainsFunc(run.Outputs, func(out catalog.RunOutput) bool {
		o, err := snapshot.Object(out.Object)
		return err != nil || out.Version != nil && o.Contents() < *out.Version
	})
}

// news says how an input differs from what a run read, or returns "".
func (e *Engine) news(input catalog.RunInput, run *catalog.Run, snapshot *lake.Snapshot) string {
	if input.File != "" {
		if input.Fingerprint == fingerprint(e.Workspace.Path(input.File)) {
			return ""
		}
		return input.File + " changed after run " + run.ID
	}
	now, err := snapshot.Object(input.Object)
	if err != nil {
		return input.Object + " cannot be read"
	}
	seen := input.Version
	for _, out := range run.Outputs { // a run's own write is no news to it
		if out.Version != nil && lake.SameName(out.Object, input.Object) {
			seen = *out.Version
		}
	}
	if now.Version == seen || now.Contents() == seen || input.Pinned {
		return ""
	}
	if then, err := now.At(seen); err == nil && then.Contents() == now.Contents() {
		return ""
	}
	return fmt.Sprintf("%s changed after run %s, from version %d to %d", input.Object, run.ID, seen, now.Version)
}

// spread makes stale whatever reads the output of a stale transform.
func (all Standings) spread() {
	for again := true; again; {
		again = false
		for _, s := range all {
			for _, name := range s.Reads {
				writers := all.Writers(name)
				i := slices.IndexFunc(writers, func(writer *Standing) bool { return writer != s && writer.Stale != nil })
				if i >= 0 && s.Stale == nil && len(s.Writes) > 0 {
					s.Stale, again = []string{fmt.Sprintf("it reads %s, and %s is stale", name, writers[i].Name)}, true
				}
			}
		}
	}
}

// Readers returns the transforms that read an object.
func (all Standings) Readers(name lake.Name) Standings {
	return slices.DeleteFunc(slices.Clone(all), func(s *Standing) bool { return !slices.ContainsFunc(s.Reads, name.Same) })
}

// Writers returns the transforms that write an object.
func (all Standings) Writers(name lake.Name) Standings {
	return slices.DeleteFunc(slices.Clone(all), func(s *Standing) bool { return !slices.ContainsFunc(s.Writes, name.Same) })
}

// Names returns the transforms' names.
func (all Standings) Names() []string {
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.Name
	}
	return names
}

// Stale returns, for each of the transforms that is stale, its name and why.
func (all Standings) Stale() []string {
	reasons := []string{}
	for _, s := range all {
		if s.Stale != nil {
			reasons = append(reasons, s.Name+": "+s.Why())
		}
	}
	return reasons
}

// Why gives the reasons that the transform is stale in a line, or "".
func (s *Standing) Why() string { return strings.Join(s.Stale, "; ") }
