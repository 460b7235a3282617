package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"tarn/catalog"
)

// kept is an unsaved draft on disk. Base lets Save notice a file that changed meanwhile.
type kept struct {
	Base []byte `json:"base"`
	Text []byte `json:"text"`
}

const keptSuffix = ".json"

func keptFolder(w *catalog.Workspace) string { return w.Path(filepath.Join(".tarn", "drafts")) }

func (d *Draft) keptPath() string { return filepath.Join(keptFolder(d.workspace), d.name+keptSuffix) }

// Keep stores unsaved work where Recover finds it, or clears that place if there is none.
func (d *Draft) Keep() error {
	if !d.Unsaved() {
		return d.Discard()
	}
	data, err := json.Marshal(kept{d.base, d.transform.Source})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(keptFolder(d.workspace), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(d.keptPath(), data, 0o666, renameio.WithTempDir(keptFolder(d.workspace)))
}

// Discard removes what Keep stored.
func (d *Draft) Discard() error {
	if err := os.Remove(d.keptPath()); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Kept names the transforms that have unsaved work stored.
func Kept(w *catalog.Workspace) (names []string) {
	entries, _ := os.ReadDir(keptFolder(w)) // with no folder there are none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), keptSuffix); ok && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

// Recover returns the draft that Keep stored. Undo takes it back to the file that it started from.
func Recover(w *catalog.Workspace, name string) (*Draft, error) {
	d := &Draft{workspace: w, name: name}
	data, err := os.ReadFile(d.keptPath())
	if err != nil {
		return nil, err
	}
	var k kept
	if err := json.Unmarshal(data, &k); err != nil {
		return nil, fmt.Errorf("%s is damaged; remove it: %w", d.keptPath(), err)
	}
	if d.base = k.Base; k.Base == nil {
		d.set(k.Text)
	} else {
		d.set(k.Base)
		d.Replace("restore the draft", k.Text)
	}
	return d, nil
}
