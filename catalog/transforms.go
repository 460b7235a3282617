package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tarn/lake"
)

func transformFile(name string) string { return filepath.Join("transforms", name+".yaml") }

// TransformNames lists the workspace's transforms.
func (w *Workspace) TransformNames() ([]string, error) { return w.definitionNames("transforms") }

func (w *Workspace) definitionNames(folder string) ([]string, error) {
	entries, err := os.ReadDir(w.Path(folder))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".yaml"); ok && !e.IsDir() && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return names, err
}

// Transforms reads every transform. Faults in one are in its Problems.
func (w *Workspace) Transforms() ([]*Transform, error) {
	names, err := w.TransformNames()
	transforms := make([]*Transform, len(names))
	for i, name := range names {
		transforms[i] = w.readTransform(name)
	}
	return transforms, err
}

// Transform reads the transform of that name, in any case. The path of its
// file, as a shell completes it, does too. If there is none, the error is a *lake.UnknownError.
func (w *Workspace) Transform(name string) (*Transform, error) {
	names, err := w.TransformNames()
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, name) {
		return w.readTransform(name), nil
	}
	for _, known := range names {
		if lake.SameName(known, name) || known+".yaml" == name || strings.HasSuffix(name, transformFile(known)) {
			return w.readTransform(known), nil
		}
	}
	if _, err := os.Stat(w.Path(filepath.Join("transforms", name+".yml"))); err == nil {
		return nil, fmt.Errorf("transforms/%s.yml must end in .yaml to be read; rename it", name)
	}
	return nil, lake.Unknown("transform", name, names)
}

func (w *Workspace) readTransform(name string) *Transform {
	source, err := ReadDefinition(w.Path(transformFile(name)))
	t := ParseTransform(name, source)
	if err != nil {
		t.Problems = Problems{{File: t.File, Message: err.Error()}}
	}
	return t
}

// ReadDefinition reads a file, stopping just past the limit for a definition.
func ReadDefinition(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxDefinitionBytes+1))
}

// ErrChangedOnDisk refuses to overwrite a file that is not as the caller last saw it.
var ErrChangedOnDisk = errors.New("it has changed on disk")

// CheckNewTransform returns why a new transform cannot have a name, or nil.
func (w *Workspace) CheckNewTransform(name string) error {
	if err := lake.ValidFileName("transform", name); err != nil {
		return err
	}
	names, err := w.TransformNames()
	if err != nil {
		return err
	}
	if lake.HasName(names, name) {
		return fmt.Errorf("there is already a transform called %s; choose another name", name)
	}
	return nil
}

// CreateTransform writes a new transform, and never replaces one.
func (w *Workspace) CreateTransform(name string, source []byte) error {
	if err := w.CheckNewTransform(name); err != nil {
		return err
	}
	return WriteFile(w.Path(transformFile(name)), source)
}

// SaveTransform replaces the file of old, which the caller read earlier, with source.
func (w *Workspace) SaveTransform(old *Transform, source []byte) error {
	current, err := ReadDefinition(w.Path(old.File))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err == nil && !bytes.Equal(current, old.Source) {
		return fmt.Errorf("%s was not saved: %w", old.File, ErrChangedOnDisk)
	}
	return WriteFile(w.Path(old.File), source)
}

// RemoveTransform deletes a transform's file.
func (w *Workspace) RemoveTransform(name string) error { return os.Remove(w.Path(transformFile(name))) }
