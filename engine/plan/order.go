package plan

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/lake"
)

// Outline returns a transform's nodes and how they connect, without looking at any object.
func Outline(t *catalog.Transform) *Plan {
	b := newBuilder(context.Background(), t, Env{})
	b.link()
	return b.plan
}

// Use is the objects that a transform touches.
type Use struct {
	Reads, Writes []lake.Name
	// Files are the paths that its sources read.
	Files []string
	// adds are the written objects that may gain rows.
	adds []lake.Name
}

// Uses returns the objects that a transform reads and writes, whether or not they exist.
func Uses(t *catalog.Transform, snapshot *lake.Snapshot) (use Use) {
	note := func(names *[]lake.Name, text string) *lake.Object {
		name, err := lake.ParseName(text)
		object, _ := snapshot.Object(text)
		if object != nil {
			name, err = object.Name, nil
		}
		if err == nil && !slices.ContainsFunc(*names, name.Same) {
			*names = append(*names, name)
		}
		return object
	}
	for _, n := range Outline(t).Nodes {
		switch s := n.settings.(type) {
		case *output:
			if note(&use.Writes, s.Object.Text); s.Mode != string(Update) && s.Mode != string(Delete) {
				note(&use.adds, s.Object.Text)
			}
		case *source:
			if given(s.File) {
				use.Files = append(use.Files, s.File.Text)
			}
			object := note(&use.Reads, s.Object.Text)
			for _, field := range s.Fields {
				at := object
				for _, hop := range strings.Split(field.Text, ".") {
					if at == nil {
						break
					}
					if relationship, err := at.Relationship(hop); err == nil {
						at = note(&use.Reads, relationship.Object)
					}
				}
			}
		}
	}
	return use
}

// FileUse is a setting that names a file.
type FileUse struct {
	Node *Node
	// Key is the setting's name.
	Key  string
	Path catalog.Word
}

// FilesNamed returns every setting of the plan's nodes that names a file.
func (p *Plan) FilesNamed() (uses []FileUse) {
	for _, n := range p.Nodes {
		switch s := n.settings.(type) {
		case *source:
			uses = append(uses, FileUse{n, "file", s.File})
		case *rules:
			uses = append(uses, FileUse{n, "mapping", s.Mapping})
		}
	}
	return slices.DeleteFunc(uses, func(use FileUse) bool { return !given(use.Path) })
}

func has(names []lake.Name, name lake.Name) bool { return slices.ContainsFunc(names, name.Same) }

// feeds returns an object through which a transform must run before another.
// Of two that write one object, only one that adds rows goes before one that just changes them.
func (u Use) feeds(later Use) (lake.Name, bool) {
	for _, name := range u.Writes {
		if has(later.Writes, name) && has(u.adds, name) && !has(later.adds, name) || !has(later.Writes, name) && has(later.Reads, name) {
			return name, true
		}
	}
	return lake.Name{}, false
}

// InOrder returns transforms so that each follows those that write what it
// reads, and otherwise as given.
func InOrder(transforms []*catalog.Transform, snapshot *lake.Snapshot) ([]*catalog.Transform, error) {
	uses := make([]Use, len(transforms))
	for i, t := range transforms {
		uses[i] = Uses(t, snapshot)
	}
	var ordered []*catalog.Transform
	var path []int
	var links []string
	var visit func(i int) error
	visit = func(i int) error {
		if at := slices.Index(path, i); at >= 0 {
			return fmt.Errorf("the transforms feed each other, so none can go first: %s; run them one at a time", strings.Join(links[at:], "; "))
		}
		if slices.Contains(ordered, transforms[i]) {
			return nil
		}
		for j, earlier := range uses {
			if name, ok := earlier.feeds(uses[i]); ok && j != i {
				path, links = append(path, i), append(links, fmt.Sprintf("%s needs %s from %s", transforms[i].Name, name, transforms[j].Name))
				if err := visit(j); err != nil {
					return err
				}
				path, links = path[:len(path)-1], links[:len(links)-1]
			}
		}
		ordered = append(ordered, transforms[i])
		return nil
	}
	for i := range transforms {
		if err := visit(i); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// Makers returns the transforms, of all, that would have to run before t to create the objects that it lacks.
func Makers(t *catalog.Transform, all []*catalog.Transform, snapshot *lake.Snapshot) []*catalog.Transform {
	var makers []*catalog.Transform
	seen := map[string]bool{t.Name: true}
	var visit func(t *catalog.Transform)
	visit = func(t *catalog.Transform) {
		use := Uses(t, snapshot)
		lacks := slices.DeleteFunc(slices.Concat(use.Reads, use.Writes), func(name lake.Name) bool {
			object, _ := snapshot.Find(name)
			return object != nil || has(use.adds, name) && !has(use.Reads, name)
		})
		for _, other := range all {
			if len(lacks) > 0 && !seen[other.Name] && slices.ContainsFunc(Uses(other, snapshot).adds, func(name lake.Name) bool { return has(lacks, name) }) {
				seen[other.Name] = true
				visit(other)
				makers = append(makers, other)
			}
		}
	}
	visit(t)
	return makers
}

// creatorOf returns another transform whose run would create an object, or "".
func (b *builder) creatorOf(object string) string {
	name, err := lake.ParseName(object)
	if err != nil || b.env.Workspace == nil {
		return ""
	}
	if b.others == nil {
		b.others, _ = b.env.Workspace.Transforms() // it is only for a hint
	}
	for _, other := range b.others {
		// The search of its text spares outlining every transform.
		if other.Name != b.plan.Transform.Name && bytes.Contains(bytes.ToLower(other.Source), []byte(strings.ToLower(name.Object))) && has(Uses(other, b.env.Snapshot).adds, name) {
			return other.Name
		}
	}
	return ""
}
