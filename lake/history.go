package lake

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Version describes one version of an object.
type Version struct {
	Number int64
	Time   time.Time
	// Operation says what made it, and Run is the id of that run, if it was tarn's.
	Operation, Run string
}

// History returns the object's versions from one number on, newest first.
func (o *Object) History(from int64) ([]Version, error) {
	var versions []Version
	for v := o.Version; v >= max(from, 0); v-- {
		entry, err := o.log.entry(v)
		if err != nil && o.Foreign { // it has cleaned up the rest
			break
		} else if err != nil {
			return versions, err
		}
		version := Version{Number: v, Time: time.UnixMilli(entry.Info.Timestamp), Operation: entry.Info.Operation}
		if entry.Info.Stamp != nil {
			version.Run = entry.Info.Stamp.ID
		}
		versions = append(versions, version)
	}
	return versions, nil
}

// At returns an earlier version of the object. Version -1, before the first, counts as dropped.
func (o *Object) At(version int64) (*Object, error) {
	if version == -1 {
		return &Object{Name: o.Name, Definition: o.Definition, Dir: o.Dir, Version: -1, Past: true, Dropped: true, contents: -1}, nil
	}
	if version < 0 || version > o.Version {
		return nil, fmt.Errorf("%s has no version %d; its latest is %d", o.Name, version, o.Version)
	}
	past, err := o.log.object(o.Name, version)
	if err != nil {
		return nil, fmt.Errorf("cannot read version %d of %s: %w", version, o.Name, err)
	}
	past.Past = true
	return past, nil
}

// SnapshotAt returns the lake as it was after the commit numbered seq.
func (l *Lake) SnapshotAt(seq int64) (*Snapshot, error) {
	l.pin(seq)
	s, err := l.Snapshot()
	if err != nil {
		return nil, err
	}
	s.versions, s.past = maps.Clone(s.versions), true
	for ; s.Seq > seq; s.Seq-- {
		r, err := l.readRecord(s.Seq)
		if err != nil {
			return nil, err
		}
		for _, e := range r.Entries {
			s.versions[e.Table] = e.Version - 1
		}
	}
	return s, nil
}

// Transition is what one commit did to one object.
type Transition struct {
	Before, After *Object

	latest *Object
}

// Transitions returns what the commit numbered seq, which the snapshot holds, did to each object.
func (s *Snapshot) Transitions(seq int64) ([]Transition, error) {
	s.lake.pin(seq - 1)
	r, err := s.lake.readRecord(seq)
	if err != nil {
		return nil, err
	}
	transitions := make([]Transition, len(r.Entries))
	for i, e := range r.Entries {
		t := &transitions[i]
		space, object, _ := strings.Cut(e.Table, "/")
		if t.latest, err = s.load(Name{Space: space, Object: object}); err == nil && t.latest == nil {
			err = fmt.Errorf("the folder of %s is gone", e.Table)
		}
		if err == nil {
			t.After, err = t.latest.At(e.Version)
		}
		if err == nil {
			t.Before, err = t.latest.At(e.Version - 1)
		}
		if err != nil {
			return nil, err
		}
	}
	return transitions, nil
}

// ErrUndone refuses to undo a commit whose objects are already as they were before it.
var ErrUndone = errors.New("its objects are already as they were before it")

// Reverse returns the changes that put objects back as they were before a
// commit. It refuses if that would lose a later write, and names those writes.
func Reverse(transitions []Transition) ([]Change, error) {
	if !slices.ContainsFunc(transitions, func(t Transition) bool { return t.latest.contents != t.Before.contents }) {
		return nil, ErrUndone
	}
	var changes []Change
	var later []string
	for _, t := range transitions {
		if t.latest.contents != t.After.contents {
			writes, err := t.laterWrites()
			if err != nil {
				return nil, err
			}
			later = append(later, writes...)
		}
		if err := t.Before.Files.Without(t.latest.Files).Check(); err != nil {
			return nil, err
		}
		changes = append(changes, Change{Name: t.Before.Name, Definition: t.Before.Definition, Files: t.Before.Files, Drop: t.Before.Dropped, sameAs: &t.Before.contents})
	}
	if len(later) > 0 {
		return nil, fmt.Errorf("later writes would be lost; undo these first, newest first:\n  %s", strings.Join(later, "\n  "))
	}
	return changes, nil
}

// laterWrites names the writes since the transition that still stand: not compactions, nor those undone.
func (t Transition) laterWrites() (writes []string, err error) {
	const most = 10
	for at := t.latest; at.contents != t.After.contents && at.Version > t.After.Version; {
		if len(writes) == most {
			return append(writes, "and earlier writes to "+at.Name.String()), nil
		}
		// An undo that went back past the transition is itself the write to name.
		version := at.contents
		if version <= t.After.Version {
			version = at.Version
		}
		entry, err := at.log.entry(version)
		if err != nil {
			return nil, err
		}
		writes = append(writes, fmt.Sprintf("run %s (%s) wrote version %d of %s", entry.Info.Stamp.ID, entry.Info.Operation, version, at.Name))
		if at, err = t.latest.At(version - 1); err != nil {
			return nil, err
		}
	}
	return writes, nil
}

// Rearranged returns the change that gives an object the same rows in other files.
func (o *Object) Rearranged(files Files) Change {
	return Change{Name: o.Name, Definition: o.Definition, Files: files, sameAs: &o.contents}
}

// Contents returns the earliest version that held what this one does: compacting and undoing add versions, but no new contents.
func (o *Object) Contents() int64 { return o.contents }

// Dropped returns the objects that were dropped and not made again, each at the version that dropped it.
func (s *Snapshot) Dropped() (dropped []*Object) {
	for _, folder := range s.folders {
		if o, _ := s.load(folder); o != nil && o.Dropped { // Objects reports what cannot be read
			dropped = append(dropped, o)
		}
	}
	return dropped
}
