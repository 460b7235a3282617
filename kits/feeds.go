package kits

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/lake"
)

func readFeeds(folder fs.FS) (feeds []*catalog.Feed, err error) {
	files, err := fs.Glob(folder, "feeds/*.yaml")
	for _, file := range files {
		source, readErr := fs.ReadFile(folder, file)
		feed := catalog.ParseFeed(strings.TrimSuffix(path.Base(file), ".yaml"), source)
		feeds, err = append(feeds, feed), errors.Join(err, readErr, feed.Problems.Err())
	}
	return feeds, err
}

// Feed returns the kit's feed of that name, or nil.
func (k *Kit) Feed(name string) *catalog.Feed {
	if i := slices.IndexFunc(k.Feeds, func(f *catalog.Feed) bool { return lake.SameName(f.Name, name) }); i >= 0 {
		return k.Feeds[i]
	}
	return nil
}

// planFeeds plans the feeds of the objects that are settled, with the transforms that they run.
func (p *Plan) planFeeds() error {
	for _, f := range p.kit.Feeds {
		o := p.kit.Object(f.Object.Text)
		if o == nil || p.names[o.Name] == (lake.Name{}) {
			continue
		}
		if _, err := os.Lstat(p.workspace.Path(f.File)); !errors.Is(err, fs.ErrNotExist) {
			p.step(Keep, "feed", f.Name)
			continue
		}
		for _, name := range f.Then.Texts() {
			_, absent := p.workspace.Transform(name)
			if t := p.kit.Transform(name); t != nil && absent != nil && !lake.HasName(p.Transforms, name) {
				if err := p.transform(t, Choice{}); err != nil {
					return err
				}
			}
		}
		p.step(Create, "feed", f.Name)
		p.feeds = append(p.feeds, catalog.ParseFeed(f.Name, f.WithObject(p.names[o.Name].String())))
	}
	return nil
}
