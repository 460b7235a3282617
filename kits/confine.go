package kits

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// confined returns the faults of form in the kit's definitions, and whatever in them reaches beyond the kit.
// A definition with a fault is refused whole, as it cannot be told what it would read.
func (k *Kit) confined() (problems catalog.Problems) {
	fail := func(file string, at catalog.Word, format string) {
		problems = append(problems, catalog.Problem{File: file, Line: at.Line, Message: fmt.Sprintf(format, at.Text)})
	}
	for _, t := range k.Transforms {
		problems = append(problems, plan.Outline(t).Problems...)
		for _, path := range pathsOf(t, k.Suites) {
			if !inFiles(path.Text) {
				fail(t.File, path, "%q is not allowed: a kit reads only under the workspace's "+filesDir+" folder")
			}
		}
	}
	for _, f := range k.Feeds {
		problems = append(problems, f.Problems...)
		for _, name := range f.Then {
			if k.Transform(name.Text) == nil {
				fail(f.File, name, "the kit has no transform %q")
			}
		}
	}
	for _, s := range k.Suites {
		if problems = append(problems, s.Problems...); s.Problems.Err() == nil && k.Transform(s.Transform.Text) == nil {
			fail(s.File, s.Transform, "the kit has no transform %q")
		}
	}
	return problems
}

// pathsOf returns every path that a transform may read without the user naming it.
// For a variable, that is its default and what test cases set it to.
func pathsOf(t *catalog.Transform, suites []*catalog.Suite) (paths catalog.Words) {
	for _, use := range plan.Outline(t).FilesNamed() {
		name, isVariable := strings.CutPrefix(use.Path.Text, "$")
		at := slices.IndexFunc(t.Variables, func(v catalog.Entry[catalog.Variable]) bool { return lake.SameName(v.Key.Text, name) })
		if !isVariable || at < 0 || t.Variables[at].Value.DefaultFormula.Line > 0 {
			paths = append(paths, use.Path)
			continue
		}
		paths = append(paths, t.Variables[at].Value.Default...)
		for _, s := range suites {
			for _, c := range s.Cases {
				for _, set := range c.Value.Set {
					if lake.SameName(s.Transform.Text, t.Name) && lake.SameName(set.Key.Text, name) {
						paths = append(paths, catalog.Word{Text: set.Value.Text, Line: use.Path.Line})
					}
				}
			}
		}
	}
	return paths
}

// inFiles reports whether a path or a pattern stays under the files folder. Braces and backslashes could spell "..".
func inFiles(path string) bool {
	parts := strings.Split(strings.TrimPrefix(path, "./"), "/")
	return parts[0] == filesDir && !slices.Contains(parts, "..") && !strings.ContainsAny(path, `{\`)
}

// checkLinks refuses a path that a link in the workspace could lead out of it.
func checkLinks(w *catalog.Workspace, path string) error {
	if at := strings.IndexAny(path, "*?["); at >= 0 {
		path = filepath.Dir(path[:at] + "_")
	}
	inside := func(name string) error {
		target, err := filepath.EvalSymlinks(name)
		if relative, _ := filepath.Rel(w.Root, target); err == nil && !filepath.IsLocal(relative) {
			return fmt.Errorf("%s leads out of the workspace, by a link; a kit cannot read there", strings.TrimPrefix(name, w.Root+"/"))
		}
		return nil
	}
	for above := filepath.Clean(path); above != "."; above = filepath.Dir(above) {
		if err := inside(w.Path(above)); err != nil {
			return err
		}
	}
	return filepath.WalkDir(w.Path(path)+"/", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrPermission) {
			return err
		} else if entry == nil || entry.Type()&fs.ModeSymlink == 0 {
			return nil
		}
		return inside(name)
	})
}
