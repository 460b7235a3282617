package delta

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
)

// State is a table as of one version: the result of replaying its log.
type State struct {
	Protocol Protocol
	Metadata Metadata

	files map[string]addedFile
	added int
}

type addedFile struct {
	add   Add
	order int
}

// Apply moves the state on by one entry. The order of an entry's actions means
// nothing, so a file that is both removed and added stays, in its place: that
// is how it gets another deletion vector.
func (s *State) Apply(actions []Action) {
	added := map[string]bool{}
	for _, action := range actions {
		if action.Add != nil {
			added[decoded(action.Add.Path)] = true
		}
	}
	for _, action := range actions {
		if action.Remove != nil && !added[decoded(action.Remove.Path)] {
			delete(s.files, decoded(action.Remove.Path))
		}
	}
	s.Restore(actions)
}

// Restore takes in the rows of a checkpoint, whose removals are only a record of the past.
func (s *State) Restore(actions []Action) {
	if s.files == nil {
		s.files = map[string]addedFile{}
	}
	for _, action := range actions {
		switch {
		case action.Protocol != nil:
			s.Protocol = *action.Protocol
		case action.Metadata != nil:
			s.Metadata = *action.Metadata
		case action.Add != nil:
			s.added++
			path := decoded(action.Add.Path)
			s.files[path] = addedFile{add: *action.Add, order: cmp.Or(s.files[path].order, s.added)}
		}
	}
}

// decoded gives a path one spelling, as writers differ in what they escape.
func decoded(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// Files returns the live data files, oldest first.
func (s *State) Files() []Add {
	ordered := slices.SortedFunc(maps.Values(s.files), func(a, b addedFile) int { return cmp.Compare(a.order, b.order) })
	files := make([]Add, len(ordered))
	for i, f := range ordered {
		files[i] = f.add
	}
	return files
}
