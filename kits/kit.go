// Package kits reads data kits, bundled or shared, and installs and upgrades
// them: first as a plan, then all or nothing. It also packs a workspace as one.
package kits

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/lake"
)

// Kit is a set of objects and transforms that work together.
type Kit struct {
	Name, Label, Version, Description string
	// Source is what Open takes to get the kit again.
	Source string
	// Requires are the kits whose objects it uses, and the least version of each.
	Requires   catalog.Map[catalog.Word]
	Objects    []Object
	Transforms []*catalog.Transform
	// Feeds are installed along with their objects, and Suites with their transforms.
	Feeds  []*catalog.Feed
	Suites []*catalog.Suite
	// Notes say what was assumed or left out in reading a Salesforce data kit.
	Notes []string

	files tree
}

// The parts of a kit. A workspace has the same folders, but for data.
const (
	manifestFile  = "kit.yaml"
	transformsDir = "transforms"
	feedsDir      = "feeds"
	testsDir      = "tests"
	filesDir      = "files"
	dataDir       = "data"
)

var kitParts = []string{manifestFile, transformsDir, feedsDir, testsDir, filesDir, dataDir}

func definitionPath(folder, name string) string { return folder + "/" + name + ".yaml" }

func definitionName(file string) string { return strings.TrimSuffix(path.Base(file), ".yaml") }

// Object is an object as a kit defines it.
type Object struct {
	// Name is Object or space.Object.
	Name string
	lake.Definition
	// Sample is the path in the kit of its sample rows, if it has any.
	Sample string
}

// FullName returns the name that the object has unless the user gives it another.
func (o *Object) FullName() lake.Name {
	name, _ := lake.ParseName(o.Name) // it was checked when the kit was read
	return name
}

// read makes a kit of its files, or returns every fault in them. name is for a kit that gives itself none.
func read(name string, files tree) (*Kit, error) {
	k, err := readManifest(name, files[manifestFile])
	if err != nil {
		return nil, err
	}
	k.files = files
	var faults []error
	for _, o := range k.Objects {
		if _, ok := files[o.Sample]; o.Sample != "" && (!ok || !strings.HasPrefix(o.Sample, dataDir+"/")) {
			faults = append(faults, fmt.Errorf("object %s: its sample, %s, is not a file in the kit's %s folder", o.Name, o.Sample, dataDir))
		}
	}
	definitions := func(folder string, add func(name string, source []byte)) {
		for _, file := range files.under(folder) {
			if path.Ext(file) == ".yml" || path.Ext(file) == ".yaml" && path.Dir(file) != folder {
				faults = append(faults, fmt.Errorf("%s would not be read; a definition is %s", file, definitionPath(folder, "NAME")))
			} else if path.Ext(file) == ".yaml" {
				faults = append(faults, lake.ValidFileName("definition", definitionName(file)))
				add(definitionName(file), files[file])
			}
		}
	}
	definitions(transformsDir, func(name string, source []byte) {
		k.Transforms = append(k.Transforms, catalog.ParseTransform(name, source))
	})
	definitions(feedsDir, func(name string, source []byte) { k.Feeds = append(k.Feeds, catalog.ParseFeed(name, source)) })
	definitions(testsDir, func(name string, source []byte) { k.Suites = append(k.Suites, catalog.ParseSuite(name, source)) })
	if len(k.Items()) == 0 {
		faults = append(faults, errors.New("it has no objects and no transforms"))
	}
	return k, errors.Join(append(faults, k.confined().Err())...)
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

// Files returns the paths of the files that an install copies as they are.
func (k *Kit) Files() []string { return k.files.under(filesDir) }

// Object returns the kit's object of that name or label, or nil. A transform's name wins over a label.
func (k *Kit) Object(name string) *Object {
	i := slices.IndexFunc(k.Objects, func(o Object) bool { return lake.SameName(o.Name, name) })
	if i < 0 && name != "" && k.Transform(name) == nil {
		i = slices.IndexFunc(k.Objects, func(o Object) bool { return lake.SameName(o.Label, name) })
	}
	if i < 0 {
		return nil
	}
	return &k.Objects[i]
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
	if made := o.copies(snapshot); len(made) > 0 {
		return slices.MaxFunc(made, func(a, b *lake.Object) int { return a.Created.Compare(b.Created) }), nil
	}
	return snapshot.Find(o.FullName())
}

// copies returns the workspace's objects that were made from o.
func (o *Object) copies(snapshot *lake.Snapshot) []*lake.Object {
	all, _ := snapshot.Objects() // one that cannot be read cannot stand for anything
	return slices.DeleteFunc(all, func(other *lake.Object) bool { return other.Origin != o.Origin })
}
