package delta

import (
	"cmp"
	"maps"
	"slices"
)

// State is a table as of one version: the result of replaying its log.
type State struct {
	Protocol Protocol
	Metadata Metadata
	// LastCommit describes the latest entry.
	LastCommit CommitInfo

	files map[string]addedFile
	added int
}

type addedFile struct {
	add   Add
	order int
}

// Apply moves the state on by one entry.
func (s *State) Apply(actions []Action) {
	if s.files == nil {
		s.files = map[string]addedFile{}
	}
	s.LastCommit = CommitInfo{}
	for _, action := range actions {
		switch {
		case action.CommitInfo != nil:
			s.LastCommit = *action.CommitInfo
		case action.Protocol != nil:
			s.Protocol = *action.Protocol
		case action.Metadata != nil:
			s.Metadata = *action.Metadata
		case action.Remove != nil:
			delete(s.files, action.Remove.Path)
		case action.Add != nil:
			s.added++
			s.files[action.Add.Path] = addedFile{add: *action.Add, order: s.added}
		}
	}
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
