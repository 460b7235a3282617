package kits

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/edit"
	"tarn/engine/plan"
	"tarn/lake"
)

// Packing says what kit to make of a workspace.
type Packing struct {
	// Target is the folder or the .zip file to write.
	Target string
	// Items are objects, transforms and feeds; none means all. What they need comes too.
	Items []string
	// What is left empty is as the kit being replaced has it, or else a default.
	Name, Label, Version, Description string
	// SampleData packs the objects' rows, but for those that the kit's transforms create.
	SampleData bool
	// Replace overwrites a kit that is already at Target.
	Replace bool
}

type packer struct {
	*Kit
	engine   *engine.Engine
	snapshot *lake.Snapshot
	suites   []*catalog.Suite
}

// Pack makes a kit, and returns it as an install would read it. It changes nothing in the workspace.
func Pack(ctx context.Context, e *engine.Engine, request Packing, observer engine.Observer) (_ *Kit, err error) {
	target, err := filepath.Abs(request.Target)
	if err != nil {
		return nil, err
	}
	p := &packer{Kit: &Kit{}, engine: e}
	if p.snapshot, err = e.Snapshot(); err != nil {
		return nil, err
	}
	old, err := replaced(ctx, target, request.Replace)
	if err != nil {
		return nil, err
	}
	p.Name = cmp.Or(request.Name, old.Name, strings.TrimSuffix(filepath.Base(target), ".zip"))
	p.Label, p.Version, p.Description = cmp.Or(request.Label, old.Label, p.Name), cmp.Or(request.Version, old.Version, "1.0.0"), cmp.Or(request.Description, old.Description)
	p.files = tree{}
	if err := p.addItems(request.Items); err != nil {
		return nil, err
	}
	if request.SampleData {
		if err := p.addSamples(ctx, observer); err != nil {
			return nil, err
		}
	}
	if p.files[manifestFile], err = p.manifest(); err != nil {
		return nil, err
	}
	k, err := read(p.Name, p.files)
	if err != nil {
		return nil, err
	}
	if k.Source = target; strings.EqualFold(filepath.Ext(target), ".zip") {
		return k, k.files.writeZip(target)
	}
	return k, k.files.writeFolder(target)
}

// replaced returns the kit that is at the target, or an empty one.
func replaced(ctx context.Context, target string, allowed bool) (*Kit, error) {
	entries, err := os.ReadDir(target)
	isFolder := err == nil
	switch {
	case exists(filepath.Join(target, "tarn.yaml")):
		return nil, fmt.Errorf("%s is a workspace; give the kit a folder of its own", target)
	case !exists(target), isFolder && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(kitParts, e.Name()) }):
		return &Kit{}, nil
	case isFolder && !exists(filepath.Join(target, manifestFile)):
		return nil, fmt.Errorf("%s is not a kit, and has folders that packing would overwrite; give the kit a folder of its own", target)
	case !allowed:
		return nil, fmt.Errorf("%s is already there; overwrite it with --replace", target)
	}
	return Open(ctx, target)
}

// Packable returns the kind and the name of each thing in a workspace that can be packed.
func Packable(e *engine.Engine) (items []Step, err error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	objects, objectsErr := snapshot.Objects()
	transforms, transformsErr := e.Workspace.TransformNames()
	feeds, feedsErr := e.Workspace.Feeds()
	for _, o := range objects {
		items = append(items, Step{Kind: "object", Name: o.Name.String()})
	}
	for _, name := range transforms {
		items = append(items, Step{Kind: "transform", Name: name})
	}
	for _, f := range feeds {
		items = append(items, Step{Kind: "feed", Name: f.Name})
	}
	return items, errors.Join(objectsErr, transformsErr, feedsErr)
}

func (p *packer) addItems(names []string) error {
	items, err := Packable(p.engine)
	if err != nil {
		return err
	}
	if p.suites, err = p.engine.Workspace.Suites(); err != nil {
		return err
	}
	var known []string
	for _, it := range items {
		if known = append(known, it.Name); len(names) > 0 && !lake.HasName(names, it.Name) {
			continue
		}
		switch it.Kind {
		case "object":
			p.addObject(it.Name)
		case "transform":
			err = errors.Join(err, p.addTransform(it.Name))
		default:
			err = errors.Join(err, p.addFeed(it.Name))
		}
	}
	for _, name := range names {
		if !lake.HasName(known, name) {
			err = errors.Join(err, lake.Unknown("item", name, known))
		}
	}
	return err
}

func (p *packer) addFeed(name string) error {
	feeds, err := p.engine.Workspace.Feeds()
	for _, f := range feeds {
		if f.Name != name {
			continue
		}
		p.addObject(f.Object.Text)
		p.files[definitionPath(feedsDir, f.Name)] = f.Source
		for _, name := range f.Then.Texts() {
			err = errors.Join(err, p.addTransform(name))
		}
	}
	return err
}

// addObject adds an object, and those that it relates to. One that does not exist yet is for a run to create.
func (p *packer) addObject(name string) {
	o, _ := p.snapshot.Object(name)
	if o == nil || slices.ContainsFunc(p.Objects, func(other Object) bool { return other.Name == o.Name.String() }) {
		return
	}
	p.Objects = append(p.Objects, Object{Name: o.Name.String(), Definition: o.Definition})
	for _, r := range o.Relationships {
		p.addObject(r.Object)
	}
}

func (p *packer) addTransform(name string) error {
	w := p.engine.Workspace
	t, err := w.Transform(name)
	if err != nil {
		return err
	}
	path := definitionPath(transformsDir, t.Name)
	if p.files[path] != nil {
		return nil
	}
	if p.files[path], err = p.withFiles(t); err != nil {
		return fmt.Errorf("%s: %w", t.File, err)
	}
	p.Transforms = append(p.Transforms, t)
	use := plan.Uses(t, p.snapshot)
	for _, name := range slices.Concat(use.Reads, use.Writes) {
		p.addObject(name.String())
	}
	for _, s := range p.suites {
		if lake.SameName(s.Transform.Text, t.Name) {
			p.files[definitionPath(testsDir, s.Name)] = s.Source
		}
	}
	all, err := w.Transforms()
	for _, maker := range plan.Makers(t, all, p.snapshot) {
		err = errors.Join(err, p.addTransform(maker.Name))
	}
	return err
}

// withFiles adds the files that a transform reads, and returns its text with them all under the files folder.
func (p *packer) withFiles(t *catalog.Transform) ([]byte, error) {
	w := p.engine.Workspace
	document, unreadable := edit.Parse(t.Source)
	moved := false
	for _, use := range plan.Outline(t).FilesNamed() {
		if strings.HasPrefix(use.Path.Text, "$") {
			continue
		}
		path, err := filepath.Rel(w.Root, w.Path(use.Path.Text))
		if err != nil || !filepath.IsLocal(path) || path == "." {
			return nil, fmt.Errorf("it reads %s, which is not inside the workspace; move that under the %s folder", use.Path.Text, filesDir)
		}
		if err := cmp.Or(unreadable, checkLinks(w, path), p.addFiles(path)); err != nil {
			return nil, err
		}
		if !inFiles(use.Path.Text) {
			moved = true
			if err := document.Set(edit.NodePath(use.Node.Name).To(use.Node.Kind, use.Key), underFiles(path)); err != nil {
				return nil, err
			}
		}
	}
	if !moved {
		return t.Source, nil
	}
	return document.Bytes()
}

func underFiles(path string) string {
	if inFiles(path) {
		return path
	}
	return filesDir + "/" + path
}

// addFiles adds what a path or a pattern of the workspace names.
func (p *packer) addFiles(pattern string) error {
	root, err := os.OpenRoot(p.engine.Workspace.Root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it was only read
	matches := []string{pattern}
	if _, err := root.Stat(pattern); err != nil {
		if matches, _ = doublestar.Glob(root.FS(), pattern, doublestar.WithNoHidden()); len(matches) == 0 {
			return fmt.Errorf("no file matches %s", pattern)
		}
	}
	for _, match := range matches {
		files, err := readTree(context.Background(), root.FS(), filepath.Dir(match), within(filepath.Base(match)))
		for name, data := range files {
			err = errors.Join(err, p.addFile(underFiles(filepath.Join(filepath.Dir(match), name)), data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *packer) addFile(path string, data []byte) error {
	if other, ok := p.files[path]; ok && !bytes.Equal(other, data) {
		return fmt.Errorf("two different files would both be %s in the kit; rename one", path)
	}
	p.files[path] = data
	size := 0
	for _, data := range p.files {
		size += len(data)
	}
	if size > maxBytes {
		return fmt.Errorf("with %s, %w", path, errTooLarge)
	}
	return nil
}

// addSamples adds the objects' rows as Parquet, which holds every value exactly.
func (p *packer) addSamples(ctx context.Context, observer engine.Observer) (err error) {
	dir, err := os.MkdirTemp("", "tarn-pack-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var reads, writes []lake.Name
	for _, t := range p.Transforms {
		use := plan.Uses(t, p.snapshot)
		reads, writes = append(reads, use.Reads...), append(writes, use.Writes...)
	}
	for i, o := range p.Objects {
		if slices.ContainsFunc(writes, o.FullName().Same) && !slices.ContainsFunc(reads, o.FullName().Same) {
			continue
		}
		name := o.Name + ".parquet"
		if rows, err := p.engine.Export(ctx, o.Name, filepath.Join(dir, name), observer); err != nil {
			return err
		} else if rows == 0 {
			continue
		}
		p.Objects[i].Sample = dataDir + "/" + name
		data, err := readWithin(os.DirFS(dir), name, maxBytes)
		if err = cmp.Or(err, p.addFile(p.Objects[i].Sample, data)); err != nil {
			return fmt.Errorf("the rows of %s: %w", o.Name, err)
		}
	}
	return nil
}
