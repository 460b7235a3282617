// Package kits holds the bundled data kits, and installs their objects and
// transforms: first as a plan, then all or nothing.
package kits

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/lake"
)

//go:embed bundled
var bundled embed.FS

// Kit is a set of objects and transforms that work together.
type Kit struct {
	Name, Label, Version, Description string
	Objects                           []Object
	Transforms                        []*catalog.Transform
	// Feeds are installed along with their objects.
	Feeds []*catalog.Feed

	folder fs.FS
}

// Object is an object as a kit defines it.
type Object struct {
	Name string
	lake.Definition
	// Sample is the path in the kit of its sample rows, if it has any.
	Sample string
}

// manifest is kit.yaml.
type manifest struct {
	Label       string                  `yaml:"label" need:"true"`
	Version     string                  `yaml:"version" need:"true"`
	Description string                  `yaml:"description"`
	Objects     catalog.Map[objectSpec] `yaml:"objects"`
}

type objectSpec struct {
	Label          string                        `yaml:"label"`
	Description    string                        `yaml:"description"`
	Category       string                        `yaml:"category" oneof:"profile engagement other"`
	Key            catalog.Words                 `yaml:"key"`
	EventTime      string                        `yaml:"event_time"`
	RecordModified string                        `yaml:"record_modified"`
	Fields         catalog.Map[catalog.Word]     `yaml:"fields" need:"true"`
	Relationships  catalog.Map[relationshipSpec] `yaml:"relationships"`
	Sample         string                        `yaml:"sample"`
}

type relationshipSpec struct {
	Field  string `yaml:"field" need:"true"`
	Object string `yaml:"object" need:"true"`
}

func bundledNames() []string {
	entries, _ := bundled.ReadDir("bundled") // it is compiled in
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names
}

// Bundled returns the kits that come with tarn.
func Bundled() ([]*Kit, error) {
	var all []*Kit
	for _, name := range bundledNames() {
		kit, err := Open(name)
		if err != nil {
			return nil, err
		}
		all = append(all, kit)
	}
	return all, nil
}

// Open returns the bundled kit of that name.
func Open(name string) (*Kit, error) {
	names := bundledNames()
	i := slices.IndexFunc(names, func(known string) bool { return lake.SameName(known, name) })
	if i < 0 {
		return nil, lake.Unknown("kit", name, names)
	}
	folder, err := fs.Sub(bundled, path.Join("bundled", names[i]))
	if err != nil {
		return nil, err
	}
	return read(names[i], folder)
}

func read(name string, folder fs.FS) (*Kit, error) {
	source, err := fs.ReadFile(folder, "kit.yaml")
	if err != nil {
		return nil, err
	}
	var m manifest
	if err := catalog.Decode(path.Join(name, "kit.yaml"), source, &m).Err(); err != nil {
		return nil, err
	}
	kit := &Kit{Name: name, Label: m.Label, Version: m.Version, Description: strings.TrimSpace(m.Description), folder: folder}
	for _, entry := range m.Objects {
		d, err := entry.Value.definition()
		if err != nil {
			return nil, fmt.Errorf("kit %s, object %s: %w", name, entry.Key.Text, err)
		}
		d.Origin = name + "/" + entry.Key.Text
		kit.Objects = append(kit.Objects, Object{Name: entry.Key.Text, Definition: d, Sample: entry.Value.Sample})
	}
	if kit.Feeds, err = readFeeds(folder); err != nil {
		return nil, err
	}
	files, err := fs.Glob(folder, "transforms/*.yaml")
	for _, file := range files {
		source, readErr := fs.ReadFile(folder, file)
		err = errors.Join(err, readErr)
		kit.Transforms = append(kit.Transforms, catalog.ParseTransform(strings.TrimSuffix(path.Base(file), ".yaml"), source))
	}
	return kit, err
}

func (s objectSpec) definition() (lake.Definition, error) {
	d := lake.Definition{Label: s.Label, Description: strings.TrimSpace(s.Description), Key: s.Key.Texts(), EventTime: s.EventTime, RecordModified: s.RecordModified}
	d.Category, _ = lake.ParseCategory(s.Category) // Checked fills in a blank
	for _, f := range s.Fields {
		t, err := lake.ParseType(f.Value.Text)
		if err != nil {
			return d, err
		}
		d.Fields = append(d.Fields, lake.Field{Name: f.Key.Text, Type: t})
	}
	for _, r := range s.Relationships {
		d.Relationships = append(d.Relationships, lake.Relationship{Name: r.Key.Text, Field: r.Value.Field, Object: r.Value.Object})
	}
	return d.Checked()
}

// Items returns the names of the kit's objects, then of its transforms.
func (k *Kit) Items() []string {
	var names []string
	for _, o := range k.Objects {
		names = append(names, o.Name)
	}
	for _, t := range k.Transforms {
		names = append(names, t.Name)
	}
	return names
}

// Object returns the kit's object of that name or label, or nil. A transform's name wins over a label.
func (k *Kit) Object(name string) *Object {
	byLabel := name != "" && k.Transform(name) == nil
	if i := slices.IndexFunc(k.Objects, func(o Object) bool { return lake.SameName(o.Name, name) || byLabel && lake.SameName(o.Label, name) }); i >= 0 {
		return &k.Objects[i]
	}
	return nil
}

// Transform returns the kit's transform of that name, or nil.
func (k *Kit) Transform(name string) *catalog.Transform {
	if i := slices.IndexFunc(k.Transforms, func(t *catalog.Transform) bool { return lake.SameName(t.Name, name) }); i >= 0 {
		return k.Transforms[i]
	}
	return nil
}

// Installed returns the workspace's object that stands for one of the kit's,
// whatever the user has called it, or nil. The latest made from it wins; failing
// that, any object of the same name.
func (o *Object) Installed(snapshot *lake.Snapshot) (*lake.Object, error) {
	named, err := snapshot.Find(lake.Name{Space: lake.DefaultSpace, Object: o.Name})
	if err != nil {
		return nil, err
	}
	all, _ := snapshot.Objects() // one that cannot be read cannot stand for anything
	made := slices.DeleteFunc(all, func(other *lake.Object) bool { return other.Origin != o.Origin })
	if len(made) == 0 {
		return named, nil
	}
	return slices.MaxFunc(made, func(a, b *lake.Object) int { return a.Created.Compare(b.Created) }), nil
}
