package kits

import (
	"context"
	"slices"

	"tarn/catalog"
	"tarn/lake"
)

// Feed returns the kit's feed of that name, or nil.
func (k *Kit) Feed(name string) *catalog.Feed {
	if i := slices.IndexFunc(k.Feeds, func(f *catalog.Feed) bool { return lake.SameName(f.Name, name) }); i >= 0 {
		return k.Feeds[i]
	}
	return nil
}

// planFeeds plans the feeds of the objects that are settled, with the transforms that they run.
// One whose object the kit leaves to its first delivery comes with the whole kit.
func (p *Plan) planFeeds(ctx context.Context) error {
	for _, f := range p.kit.Feeds {
		o, object := p.named(f.Object.Text), f.Object.Text
		switch s := p.stands[o]; {
		case s == nil && (o != nil || len(p.request.Choices) > 0):
			continue
		case s != nil && s.own && (len(s.fields) > 0 || !lake.SameNames(s.Key, o.Key)):
			p.step(Keep, "feed", f.Name, "not installed: its deliveries have other fields or another key than your "+s.Name.String())
			continue
		case s != nil:
			object = s.Name.String()
		}
		if own, _ := p.snapshot.Object(object); own != nil && (o == nil || p.stands[o].own) {
			p.noteUse(own.Name, "written by the feed "+f.Name)
		}
		for _, name := range f.Then.Texts() {
			if err := p.ensure(ctx, p.kit.Transform(name)); err != nil {
				return err
			}
		}
		text, err := f.Retargeted(object, func(name string) string { return p.installed[p.kit.Transform(name)][0].name })
		if path := definitionPath(feedsDir, f.Name); err == nil {
			_, err = p.place(path, text, made{From: path})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
