package catalog

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Drafts stores unsaved work of one kind by name, so that it outlives a dropped connection.
type Drafts[T any] struct{ folder string }

const draftSuffix = ".json"

// DraftsOf returns a workspace's store for a kind of work.
func DraftsOf[T any](w *Workspace, kind string) Drafts[T] {
	return Drafts[T]{w.Path(filepath.Join(".tarn", "drafts", kind))}
}

func (d Drafts[T]) path(name string) string {
	return filepath.Join(d.folder, strings.NewReplacer("%", "%25", "/", "%2F").Replace(name)+draftSuffix)
}

// Keep stores work, replacing any of that name.
func (d Drafts[T]) Keep(name string, work T) error {
	data, err := json.Marshal(work)
	if err != nil {
		return err
	}
	return WriteFile(d.path(name), data)
}

// Read returns what Keep stored.
func (d Drafts[T]) Read(name string) (work T, err error) {
	data, err := os.ReadFile(d.path(name))
	if err != nil {
		return work, err
	}
	if err := json.Unmarshal(data, &work); err != nil {
		return work, fmt.Errorf("%s is damaged; remove it: %w", d.path(name), err)
	}
	return work, nil
}

// Discard removes what Keep stored, if anything.
func (d Drafts[T]) Discard(name string) error {
	if err := os.Remove(d.path(name)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Names lists the work that is stored.
func (d Drafts[T]) Names() (names []string) {
	entries, _ := os.ReadDir(d.folder) // with no folder there is none
	for _, entry := range entries {
		file, ok := strings.CutSuffix(entry.Name(), draftSuffix)
		if name, err := url.PathUnescape(file); ok && err == nil {
			names = append(names, name)
		}
	}
	return names
}
