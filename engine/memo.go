package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"tarn/catalog"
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
	// Read holds the objects as the run found them, and Left its outputs' as it left them, by name.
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
	var files []string
	for _, f := range o.Files {
		files = append(files, fmt.Sprint(filepath.Base(f.Path), f.Size, f.Rows, filepath.Base(f.Deleted.Path), f.Deleted.Offset, f.Partition))
	}
	slices.Sort(files)
	return mark{o.Version, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", files, sqltext.Empty(o.Fields), o.Key, o.RecordModified)))}
}

// planDigest changes with each build of tarn too, since a mended function must reach every row.
func planDigest(p *plan.Plan) string {
	self, _ := os.Executable() // without it the plan alone is compared
	return p.Digest() + " " + fingerprint(self)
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
