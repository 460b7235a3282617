// Package migrate brings Salesforce's definitions into a workspace, and takes them out again.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"tarn/catalog"
	"tarn/catalog/salesforce"
	"tarn/engine"
	"tarn/lake"
)

// Request asks for definitions to be imported.
type Request struct {
	Paths []string
	// Name, if not empty, is that of the one transform.
	Name string
	// Stub creates the objects that are missing, and Replace allows a transform of the same name to be replaced.
	Stub, Replace bool
}

// Import is a request that has been worked out, and has changed nothing yet.
type Import struct {
	Definitions []*Definition

	request Request
	jobs    []engine.Job
}

// Definition is one that has been translated, and how the workspace stands to it.
type Definition struct {
	salesforce.Imported
	Objects []Object
	// Faults are those that a check finds once it is imported, if no object is missing.
	Faults catalog.Problems
}

// Plan reads and translates the files.
func Plan(e *engine.Engine, request Request) (*Import, error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	im, objects := &Import{request: request}, &stubs{snapshot: snapshot, create: request.Stub, planned: map[string]*planned{}}
	for _, path := range request.Paths {
		all, err := read(path)
		if err != nil {
			return nil, err
		}
		for _, imported := range all {
			if request.Name != "" {
				imported.Transform = catalog.ParseTransform(request.Name, imported.Transform.Source)
			}
			d := &Definition{Imported: imported}
			if d.Objects, err = objects.survey(imported.Needs); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			im.Definitions = append(im.Definitions, d)
		}
	}
	if request.Name != "" && len(im.Definitions) > 1 {
		return nil, fmt.Errorf("there are %d definitions, so one name will not do", len(im.Definitions))
	}
	im.jobs = objects.jobs
	return im, nil
}

func read(path string) ([]salesforce.Imported, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the files in it, or give a data kit to `tarn kit install`", path)
	}
	data, err := catalog.ReadDefinition(path)
	if err != nil {
		return nil, err
	}
	all, err := salesforce.Import(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be imported: %w", path, err)
	}
	return all, nil
}

// ErrNameTaken refuses to replace a transform unasked.
var ErrNameTaken = errors.New("there is already a transform")

// replaced returns, for each definition, the transform whose place it takes, or nil.
func (im *Import) replaced(w *catalog.Workspace) (old []*catalog.Transform, err error) {
	taken, err := w.TransformNames()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, d := range im.Definitions {
		name := d.Transform.Name
		var t *catalog.Transform
		switch {
		case lake.HasName(names, name):
			err = fmt.Errorf("two of the definitions are called %s; import them one at a time, under other names", name)
		case !lake.HasName(taken, name):
			err = w.CheckNewTransform(name)
		case im.request.Replace:
			t, err = w.Transform(name)
		default:
			err = fmt.Errorf("%w called %s", ErrNameTaken, name)
		}
		if err != nil {
			return nil, err
		}
		old, names = append(old, t), append(names, name)
	}
	return old, nil
}

// Apply creates the stubs, in one run that can be undone, writes the transforms and checks them.
func (im *Import) Apply(ctx context.Context, e *engine.Engine, observer engine.Observer) error {
	if err := e.Writable(); err != nil {
		return err
	}
	old, err := im.replaced(e.Workspace)
	if err != nil {
		return err
	}
	if len(im.jobs) > 0 {
		if _, err := e.Do(ctx, engine.Together("create", "stubs for "+im.Definitions[0].Transform.Name, im.jobs...), observer); err != nil {
			return err
		}
	}
	for i, d := range im.Definitions {
		if old[i] == nil {
			err = e.Workspace.CreateTransform(d.Transform.Name, d.Transform.Source)
		} else {
			err, d.Transform = e.Workspace.SaveTransform(old[i], d.Transform.Source), catalog.ParseTransform(old[i].Name, d.Transform.Source)
		}
		if err != nil {
			return err
		}
	}
	for _, d := range im.Definitions {
		if d.Incomplete() {
			continue
		}
		p, err := e.Check(context.WithoutCancel(ctx), d.Transform, nil) // it is too late to cancel
		if err != nil {
			return err
		}
		if p.Problems.Err() != nil {
			d.Faults = slices.DeleteFunc(p.Problems, func(problem catalog.Problem) bool { return problem.Warning })
		}
	}
	return nil
}

// Incomplete reports whether an object or a field that the definition needs is missing.
func (d *Definition) Incomplete() bool {
	return slices.ContainsFunc(d.Objects, func(o Object) bool { return o.State == Missing || o.Lacks != nil })
}

// Unset returns the variables that a run must be given.
func (d *Definition) Unset() (names []string) {
	for _, v := range d.Transform.Variables {
		if v.Value.Default == nil && v.Value.DefaultFormula.Line == 0 {
			names = append(names, v.Key.Text)
		}
	}
	return names
}

// Export writes a transform as a definition. An empty family is the one that it was imported from.
func Export(ctx context.Context, e *engine.Engine, t *catalog.Transform, family salesforce.Family, path string) (salesforce.Exported, error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return salesforce.Exported{}, err
	}
	p, err := e.Check(ctx, t, nil)
	if err != nil {
		return salesforce.Exported{}, err
	}
	// Without its objects a transform cannot be checked in full, but is worth exporting all the same.
	faults := slices.DeleteFunc(slices.Clone(p.Problems), func(problem catalog.Problem) bool { return strings.HasPrefix(problem.Message, "unknown object") })
	if err := faults.Err(); err != nil {
		return salesforce.Exported{}, err
	}
	exported, err := salesforce.Export(t, family, path, func(name string) lake.Fields {
		if object, err := snapshot.Object(name); err == nil {
			return object.Fields
		}
		return nil
	})
	if err != nil {
		return exported, fmt.Errorf("%s cannot be exported: %w", t.Name, err)
	}
	if err := renameio.WriteFile(path, exported.Data, 0o666, renameio.WithTempDir(filepath.Dir(path)), renameio.WithExistingPermissions()); err != nil {
		return exported, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return exported, nil
}
