// Package catalog holds a workspace and its definitions as plain data:
// transforms and run records, and how they are read and written.
package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"tarn/lake"
)

// FormatVersion is the newest workspace format that this release reads.
const FormatVersion = 1

const settingsFile = "tarn.yaml"

// Workspace is a folder of objects and transforms.
type Workspace struct {
	// Root is an absolute path.
	Root string
	Lake *lake.Lake
	// DeletionVectors is false if the settings turn them off, for other tools that misread them.
	DeletionVectors bool
}

// ErrNoWorkspace reports that a folder is not inside a workspace.
var ErrNoWorkspace = errors.New("no workspace")

// Init makes dir a workspace, or opens it if it is one.
func Init(dir string) (*Workspace, error) {
	if w, err := Open(dir); !errors.Is(err, ErrNoWorkspace) {
		return w, err
	}
	for _, sub := range []string{"transforms", "lake"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o777); err != nil {
			return nil, err
		}
	}
	if err := WriteFile(filepath.Join(dir, settingsFile), fmt.Appendf(nil, "format: %d\n", FormatVersion)); err != nil {
		return nil, err
	}
	return Open(dir)
}

// Open opens the workspace whose root is dir.
func Open(dir string) (*Workspace, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(filepath.Join(root, settingsFile))
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s: make one with `tarn init`, try `tarn demo`, or name one with -C", ErrNoWorkspace, root)
	} else if err != nil {
		return nil, err
	}
	var settings struct {
		Format          int   `yaml:"format" need:"true"`
		DeletionVectors *bool `yaml:"deletion_vectors"`
	}
	problems := Decode(settingsFile, source, &settings)
	if settings.Format > FormatVersion {
		return nil, fmt.Errorf("%s has format %d, and this tarn reads up to %d: upgrade tarn", root, settings.Format, FormatVersion)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	// DuckDB compares the paths that it may read by their text, so there must be one spelling.
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	return &Workspace{Root: root, Lake: lake.Open(root), DeletionVectors: settings.DeletionVectors == nil || *settings.DeletionVectors}, nil
}

// Find opens the nearest workspace at or above dir.
func Find(dir string) (*Workspace, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for at := start; at != filepath.Dir(at); at = filepath.Dir(at) {
		if w, err := Open(at); !errors.Is(err, ErrNoWorkspace) {
			return w, err
		}
	}
	return Open(start)
}

// Path returns a path that a definition gives, which is relative to the workspace.
func (w *Workspace) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Root, path)
}

// Cache returns a path in the folder of what can be worked out again, and so deleted at any time.
func (w *Workspace) Cache(names ...string) string {
	return filepath.Join(w.Root, ".tarn", "cache", filepath.Join(names...))
}

// WriteFile replaces path whole or not at all.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
