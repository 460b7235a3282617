package kits

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/plan"
	"tarn/lake"
)

// kinds says what each folder that a kit writes to holds.
var kinds = map[string]string{transformsDir: "transform", feedsDir: "feed", testsDir: "test cases", filesDir: "file"}

// describe returns the kind and the name of what is at a path of the workspace.
func describe(path string) (kind, name string) {
	folder, _, _ := strings.Cut(path, "/")
	if folder == filesDir {
		return kinds[folder], path
	}
	return kinds[folder], definitionName(path)
}

// installed is one copy, in the workspace, of a kit's transform.
type installed struct {
	name   string
	stands map[*Object]*stand
	// foreign is true if the workspace's transform of that name is the user's own, or is gone.
	foreign bool
}

// ensure plans a transform that is not settled yet: as it was installed before, or else under its own name.
func (p *Plan) ensure(ctx context.Context, t *catalog.Transform) error {
	if _, settled := p.installed[t]; settled {
		return nil
	}
	names := p.receipt.Copies(t.Name)
	if p.previous == nil {
		names = slices.DeleteFunc(names, func(name string) bool { _, gone := p.engine.Workspace.Transform(name); return gone != nil })
	}
	if len(names) == 0 {
		names = []string{t.Name}
	}
	for _, name := range names {
		if err := p.transform(ctx, t, Choice{As: name}); err != nil {
			return err
		}
	}
	return nil
}

// transform plans a transform, pointed at the objects as the workspace names them.
func (p *Plan) transform(ctx context.Context, t *catalog.Transform, choice Choice) error {
	if choice.Category != "" || choice.Key != nil || choice.Types != nil {
		return fmt.Errorf("%s is a transform; a category, a key and types are for objects", t.Name)
	}
	c := &installed{name: cmp.Or(choice.As, t.Name)}
	if err := lake.ValidFileName("transform", c.name); err != nil {
		return err
	}
	existing, absent := p.engine.Workspace.Transform(c.name)
	if absent == nil {
		c.name = existing.Name
	}
	if slices.ContainsFunc(p.installed[t], func(other *installed) bool { return other.name == c.name }) {
		return nil
	}
	p.installed[t] = append(p.installed[t], c)
	path := definitionPath(transformsDir, c.name)
	var pinned map[string]binding
	if earlier, tracked := p.receipt.Made[path]; tracked && (p.previous != nil || choice.Item == "" && p.request.Space == "") {
		if pinned, c.foreign = earlier.Objects, absent != nil && p.previous != nil; c.foreign {
			p.step(Keep, "transform", c.name, "deleted, as you have it")
			return nil
		}
	}
	if err := p.planUndeclared(ctx, t); err != nil {
		return err
	}
	source, stands, err := p.adapt(ctx, t, pinned)
	if err != nil {
		return err
	}
	if c.stands = stands; choice.Item != "" && absent == nil && !p.request.Replace && !bytes.Equal(existing.Source, source) {
		return fmt.Errorf("there is already a different transform called %s; overwrite it with --replace, or install this one under another name with --as", c.name)
	}
	record := made{From: definitionPath(transformsDir, t.Name), Objects: map[string]binding{}}
	for o, s := range stands {
		record.Objects[o.Name] = s.binding()
	}
	written, err := p.place(path, source, record)
	if err != nil {
		return err
	}
	c.foreign, p.Transforms = p.receipt.Made[path].From != record.From, append(p.Transforms, c.name)
	if written == nil {
		return nil
	}
	p.checks = append(p.checks, catalog.ParseTransform(c.name, written))
	// A merge could put the kit's lines together into a path that neither side wrote.
	for _, file := range pathsOf(p.checks[len(p.checks)-1], nil) {
		if !inFiles(file.Text) && (absent != nil || !slices.Contains(pathsOf(existing, nil).Texts(), file.Text)) {
			return fmt.Errorf("%s would read %s, which is not under the %s folder", c.name, file.Text, filesDir)
		}
	}
	return nil
}

// planUndeclared sees to what a transform uses beyond the kit's objects: files,
// objects that the kit's other transforms create, and objects that the user already has.
func (p *Plan) planUndeclared(ctx context.Context, t *catalog.Transform) error {
	for _, path := range pathsOf(t, p.kit.Suites) {
		if err := checkLinks(p.engine.Workspace, path.Text); err != nil {
			return err
		}
	}
	use := plan.Uses(t, p.snapshot)
	for _, name := range slices.Concat(use.Reads, use.Writes) {
		if p.named(name.String()) != nil {
			continue
		}
		if o, _ := p.snapshot.Find(name); o != nil && slices.Contains(use.Writes, name) {
			p.noteUse(o.Name, "written by "+t.Name)
		} else if o != nil {
			p.noteUse(o.Name, "read by "+t.Name)
		}
		for _, other := range p.kit.Transforms {
			if !slices.ContainsFunc(use.Reads, name.Same) || !slices.ContainsFunc(plan.Uses(other, p.snapshot).Writes, name.Same) {
				continue
			}
			if err := p.ensure(ctx, other); err != nil {
				return err
			}
		}
	}
	return nil
}

// noteUse adds to what the plan says about an object of the user's.
func (p *Plan) noteUse(name lake.Name, note string) {
	at := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Action == Use && s.Name == name.String() })
	if at < 0 {
		p.step(Use, "object", name.String(), note)
	} else if !strings.Contains(p.Steps[at].Note, note) {
		p.Steps[at].Note += "; " + note
	}
}

// current returns a file of the workspace, or nil if there is none.
func (p *Plan) current(path string) ([]byte, error) {
	data, err := readWithin(p.root.FS(), path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("a kit cannot write %s: %w", path, err)
	}
	return data, nil
}

// place plans one file, and returns what will be written to it, or nil.
func (p *Plan) place(path string, content []byte, record made) ([]byte, error) {
	current, err := p.current(path)
	if err != nil {
		return nil, err
	}
	if record.SHA256 = digest(content); mergeable(content) {
		record.Text = string(content)
	}
	kind, name := describe(path)
	earlier := p.receipt.Made[path]
	action, note := Keep, ""
	switch {
	case bytes.Equal(current, content) && current != nil:
	case p.previous != nil && earlier.From == record.From:
		action, content, note = p.reconcile(name, earlier, current, content)
	case current == nil:
		action = Create
	case p.request.Replace:
		action = Replace
	default:
		p.step(Keep, kind, name, "yours differs from the kit's")
		return nil, nil
	}
	p.step(action, kind, name, note)
	if p.receipt.Made[path] = record; action == Keep || action == Clash {
		return nil, nil
	}
	p.writes = append(p.writes, write{Path: path, Old: current, content: append([]byte{}, content...)})
	return content, nil
}

// planFiles plans the copies of the kit's files folder, which goes to the workspace's.
func (p *Plan) planFiles() error {
	for _, path := range p.kit.Files() {
		if _, err := p.place(path, p.kit.files[path], made{From: path}); err != nil {
			return err
		}
	}
	return nil
}

// planSuites plans the test cases of each transform that is settled.
func (p *Plan) planSuites() error {
	for _, suite := range p.kit.Suites {
		t := p.kit.Transform(suite.Transform.Text)
		for _, c := range p.installed[t] {
			if c.foreign {
				continue
			}
			name := suite.Name
			if name == t.Name {
				name = c.name
			} else if c.name != t.Name {
				name += " (" + c.name + ")"
			}
			if reason := p.unfit(suite, c); reason != "" {
				p.step(Keep, "test cases", name, "not installed: "+reason)
				continue
			}
			text, err := suite.Retargeted(c.name, func(object, rows string) (string, string) {
				if s := c.stands[p.named(object)]; s != nil {
					return s.Name.String(), s.table(p.named(object), rows)
				}
				return object, rows
			})
			if err == nil {
				_, err = p.place(definitionPath(testsDir, name), text, made{From: definitionPath(testsDir, suite.Name)})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// unfit says what keeps the user's own objects from taking the rows that some cases give, or returns "".
func (p *Plan) unfit(suite *catalog.Suite, c *installed) string {
	for _, one := range suite.Cases {
		for _, given := range one.Value.Given {
			o := p.named(given.Key.Text)
			s := c.stands[o]
			if s == nil || !s.own {
				continue
			}
			header, _, _ := strings.Cut(given.Value.Text, "\n")
			names, _ := lake.SplitList(header) // a case that cannot be read fails when it is run
			for i, name := range names {
				names[i] = s.field(name)
				kits, _ := o.Fields.Find(name)
				if own, absent := s.Fields.Find(names[i]); names[i] == "" || absent == nil && own.Type.Kind != kits.Type.Kind {
					return "they need " + name + ", as " + kits.Type.WithArticle()
				}
			}
			if len(s.Key) > 1 && !lake.HasNames(names, s.Key) { // a case makes up only a key of one field
				return "they do not give the key of " + s.Name.String()
			}
		}
	}
	return ""
}

// csvCell finds a cell and what ends it. Cells are kept as written, as quotes tell empty text from null.
var csvCell = regexp.MustCompile(`("(?:[^"]|"")*"|[^,\n]*)([,\n])`)

// table returns a case's rows under the user's names for the fields, and without those that her object lacks.
func (s *stand) table(o *Object, rows string) string {
	if !s.own {
		return rows
	}
	var text strings.Builder
	var kept []bool
	var line []string
	column, inHeader := 0, true
	for _, m := range csvCell.FindAllStringSubmatch(strings.TrimSuffix(rows, "\n")+"\n", -1) {
		cell := m[1]
		if inHeader {
			name := strings.ReplaceAll(strings.Trim(cell, `" `), `""`, `"`)
			if kept = append(kept, o.Fields.Index(name) < 0 || s.has(s.field(name))); s.field(name) != name {
				if cell = s.field(name); strings.ContainsAny(cell, `",`) {
					cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
			}
		}
		if column >= len(kept) || kept[column] {
			line = append(line, cell)
		}
		if column++; m[2] == "\n" {
			text.WriteString(strings.Join(line, ",") + "\n")
			line, column, inHeader = nil, 0, false
		}
	}
	return text.String()
}
