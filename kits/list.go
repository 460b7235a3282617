package kits

import (
	"context"
	"maps"
	"slices"

	"tarn/catalog"
	"tarn/lake"
)

// Listed is a kit that is bundled, or that a workspace has installed.
type Listed struct {
	Name, Label, Version, Description string
	Objects, Transforms               int
	// Items are the names of its objects, then of its transforms, then of its feeds.
	Items []string
	// Source is what Open takes to get the kit.
	Source string
	// Installed is the version that the workspace has, or "".
	Installed string
	// Bundled is the kit itself, if it comes with tarn.
	Bundled *Kit
}

// From says where the kit comes from.
func (l Listed) From() string {
	if l.Bundled != nil {
		return "bundled"
	}
	return l.Source
}

// List returns the bundled kits, then the others of a workspace, which may be nil. It fetches nothing.
func List(ctx context.Context, w *catalog.Workspace) (all []Listed, err error) {
	bundled, err := Bundled(ctx)
	if err != nil {
		return nil, err
	}
	for _, k := range bundled {
		all = append(all, listed(k, k.paths()))
		all[len(all)-1].Bundled = k
	}
	receipts, err := Receipts(w)
	for _, r := range receipts {
		at := slices.IndexFunc(all, func(l Listed) bool { return l.Source == r.Source && lake.SameName(l.Name, r.Name) })
		if at < 0 {
			k, err := r.Outline()
			if err != nil {
				return all, err
			}
			at, all = len(all), append(all, listed(k, r.Paths))
		}
		all[at].Installed = r.Version
	}
	return all, err
}

func listed(k *Kit, paths []string) Listed {
	l := Listed{Name: k.Name, Label: k.Label, Version: k.Version, Description: k.Description, Source: k.Source, Objects: len(k.Objects), Items: k.Items()[:len(k.Objects)]}
	in := func(folder string) (names []string) {
		for _, file := range paths {
			if file == definitionPath(folder, definitionName(file)) {
				names = append(names, definitionName(file))
			}
		}
		return names
	}
	l.Transforms, l.Items = len(in(transformsDir)), slices.Concat(l.Items, in(transformsDir), in(feedsDir))
	return l
}

func (k *Kit) paths() []string { return slices.Sorted(maps.Keys(k.files)) }
