package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// memo is what a transform's last run leaves for the next to start from. It
// is only a cache: without it, or if anything differs from it, the run is a full one.
type memo struct {
	Run string `json:"run"`
	// Plan stands for the plan and for the program that ran it.
	Plan string `json:"plan"`
	// Read holds the objects and files as the run found them, and Left its outputs' as it left them, by name.
	Read    map[string]mark     `json:"read"`
	Left    map[string]mark     `json:"left"`
	Outputs []catalog.RunOutput `json:"outputs"`
	// Findings are the warnings that came of the rows.
	Findings []string `json:"findings,omitempty"`
}

// mark is a version of an object. Versions with the same digest have the same
// rows, even after an undo, or in a workspace that was restored from a copy.
type mark struct {
	Version int64  `json:"version"`
	Digest  string `json:"digest"`
}

func markOf(o *lake.Object) mark {
	if o == nil {
		return mark{}
	}
	var parts []string
	for _, f := range o.Files {
		parts = append(parts, fmt.Sprint(filepath.Base(f.Path), f.Size, f.Rows, filepath.Base(f.Deleted.Path), f.Deleted.Offset, f.Partition))
	}
	slices.Sort(parts)
	return mark{o.Version, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", parts, sqltext.Empty(o.Fields), o.Key, o.RecordModified)))}
}

func readName(read plan.Read) string {
	if read.Object == nil {
		return "file:" + read.File
	}
	return read.Name
}

// newMemo notes what a run starts from.
func (s *Staged) newMemo(ctx context.Context, p *plan.Plan) *memo {
	self, _ := os.Executable() // a mended function must reach every row
	m := &memo{Plan: p.Digest() + " " + fingerprint(self), Read: map[string]mark{}}
	for _, read := range reads(p) {
		if m.Read[readName(read)] = markOf(read.Object); read.Object == nil {
			listing, _ := files.List(ctx, s.engine.Workspace.Path(read.File)) // with no identity it counts as changed
			m.Read[readName(read)] = mark{Digest: listing.Identity(s.Run.Started)}
		}
	}
	return m
}

func (e *Engine) memoPath(transform string) string {
	return e.Workspace.Cache("runs", fmt.Sprintf("%x.json", sha256.Sum256([]byte(transform))))
}

// recall returns the memo of a transform's last run, if there is one.
func (e *Engine) recall(transform string) (m memo, ok bool) {
	text, err := os.ReadFile(e.memoPath(transform))
	return m, err == nil && json.Unmarshal(text, &m) == nil
}

// remember stores the memo of a run that has been committed, under the writer lock.
func (s *Staged) remember() {
	m := s.memo
	now, err := s.engine.Snapshot()
	if m == nil || err != nil {
		return
	}
	m.Run, m.Outputs, m.Findings, m.Left = s.Run.ID, s.Run.Outputs, s.findings, map[string]mark{}
	for _, c := range s.Changes {
		o, _ := now.Find(c.Name) // one that cannot be read will match nothing
		m.Left[c.Name.String()] = markOf(o)
	}
	path := s.engine.memoPath(s.Run.Subject)
	if text, err := json.Marshal(m); err == nil && os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.WriteFile(path+".new", text, 0o666) == nil {
		_ = os.Rename(path+".new", path) // an old memo is still true of the versions that it names
	}
}
