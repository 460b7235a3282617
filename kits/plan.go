package kits

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
)

// Choice is an item to install, and what the user has changed about it. Empty settings stay as the kit has them.
type Choice struct {
	Item string
	// As is another name for it.
	As string
	// The rest are for objects.
	Space    string
	Category lake.Category
	Key      []string
	Types    lake.Fields
}

// Request says what to install.
type Request struct {
	// Choices are the items wanted; none means all. The objects that they need come too.
	Choices []Choice
	// Space is the data space of new objects whose choice gives none.
	Space string
	// SampleData loads the sample rows into the kit's objects that have no rows.
	SampleData bool
}

// Action is what an install does about one thing.
type Action string

// The actions of an install. It never replaces anything.
const (
	Create Action = "create"
	Load   Action = "load"
	// Keep leaves something that an earlier install made, edited or not.
	Keep Action = "keep"
	// Use takes an object of the user's own, of the same name, for the kit's.
	Use Action = "use"
)

// Step is one line of a plan.
type Step struct {
	Action Action
	// Kind is object, sample rows, transform, feed or file.
	Kind, Name string
}

// Plan is an install that has been worked out and not applied.
type Plan struct {
	Steps []Step
	// Transforms names those that were asked for, as the workspace will have them.
	Transforms []string

	kit       *Kit
	request   Request
	workspace *catalog.Workspace
	snapshot  *lake.Snapshot
	// names gives the workspace's name for each kit object that is settled.
	names      map[string]lake.Name
	creates    []engine.Job
	samples    []sample
	transforms []*catalog.Transform
	feeds      []*catalog.Feed
	files      []string
}

type sample struct {
	path string
	into lake.Name
}

// Changes reports whether applying the plan would do anything.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Action == Create || s.Action == Load })
}

// Plan works out an install, changing nothing.
func (k *Kit) Plan(e *engine.Engine, request Request) (*Plan, error) {
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	p := &Plan{kit: k, request: request, workspace: e.Workspace, snapshot: snapshot, names: map[string]lake.Name{}}
	choices := request.Choices
	if len(choices) == 0 {
		for _, item := range k.Items() {
			choices = append(choices, Choice{Item: item})
		}
	}
	for _, choice := range choices {
		if o := k.Object(choice.Item); o != nil {
			_, err = p.object(o)
		} else if t := k.Transform(choice.Item); t != nil {
			err = p.transform(t, choice)
		} else if f := k.Feed(choice.Item); f != nil && k.Object(f.Object.Text) != nil && choice.As == "" {
			_, err = p.object(k.Object(f.Object.Text))
		} else {
			err = lake.Unknown("item", choice.Item, k.Items())
		}
		if err != nil {
			return nil, err
		}
	}
	return p, errors.Join(p.planFeeds(), p.planFiles())
}

func (p *Plan) step(action Action, kind, name string) {
	p.Steps = append(p.Steps, Step{Action: action, Kind: kind, Name: name})
}

// object settles which object stands for o, planning it and those that it relates to if need be.
func (p *Plan) object(o *Object) (lake.Name, error) {
	if name, settled := p.names[o.Name]; settled {
		return name, nil
	}
	var choice Choice
	if i := slices.IndexFunc(p.request.Choices, func(c Choice) bool { return p.kit.Object(c.Item) == o }); i >= 0 {
		choice = p.request.Choices[i]
	}
	name := lake.Name{Space: cmp.Or(choice.Space, p.request.Space, lake.DefaultSpace), Object: cmp.Or(choice.As, o.Name)}
	if err := name.Validate(); err != nil {
		return name, err
	}
	d, err := choice.apply(o.Definition)
	if o.LabelSpells(o.Name) && !o.LabelSpells(name.Object) {
		d.Label = "" // it would go on showing the old name
	}
	if err != nil {
		return name, fmt.Errorf("%s: %w", name, err)
	}
	existing, err := p.snapshot.Find(name)
	if err == nil && choice.As+choice.Space+p.request.Space == "" {
		existing, err = o.Installed(p.snapshot)
	}
	if err != nil {
		return name, err
	}
	if existing != nil {
		return existing.Name, p.reuse(o, existing, choice, d)
	}

	p.names[o.Name] = name
	for i, r := range d.Relationships {
		if related := p.kit.Object(r.Object); related != nil {
			target, err := p.object(related)
			if err != nil {
				return name, err
			}
			d.Relationships[i].Object = target.String()
		}
	}
	p.step(Create, "object", name.String())
	p.creates = append(p.creates, engine.CreateJob(name, d))
	p.planSample(o, name)
	return name, nil
}

// reuse takes an existing object for the kit's, unless the user asked for one that differs.
func (p *Plan) reuse(o *Object, existing *lake.Object, choice Choice, wanted lake.Definition) error {
	differs := choice.Category != "" && wanted.Category != existing.Category || choice.Key != nil && !lake.SameNames(wanted.Key, existing.Key) ||
		slices.ContainsFunc(choice.Types, func(want lake.Field) bool {
			f, err := existing.Fields.Find(want.Name)
			return err != nil || !f.Type.Equal(want.Type)
		})
	if fromKit := existing.Origin == o.Origin; differs || choice.Item != "" && !fromKit {
		return fmt.Errorf("there is already an object called %s; install this one under another name with --as", existing.Name)
	} else if p.names[o.Name] = existing.Name; !fromKit {
		p.step(Use, "object", existing.Name.String())
		return nil
	}
	if p.step(Keep, "object", existing.Name.String()); existing.Files.Rows() == 0 {
		p.planSample(o, existing.Name)
	}
	return nil
}

func (p *Plan) planSample(o *Object, into lake.Name) {
	if p.request.SampleData && o.Sample != "" {
		p.step(Load, "sample rows", into.String())
		p.samples = append(p.samples, sample{path: o.Sample, into: into})
	}
}

func (c Choice) apply(d lake.Definition) (lake.Definition, error) {
	d = d.Clone()
	if d.Category = cmp.Or(c.Category, d.Category); c.Key != nil {
		d.Key = c.Key
	}
	for _, want := range c.Types {
		if _, err := d.Fields.Find(want.Name); err != nil {
			return d, err
		}
		d.Fields[d.Fields.Index(want.Name)].Type = want.Type
	}
	return d.Checked()
}

// transform plans a transform, pointed at the objects as the workspace names them.
func (p *Plan) transform(t *catalog.Transform, choice Choice) error {
	if choice.Category != "" || choice.Key != nil || choice.Types != nil {
		return fmt.Errorf("%s is a transform; a category, a key and types are for objects", t.Name)
	}
	use := plan.Uses(t, p.snapshot)
	for _, name := range slices.Concat(use.Reads, use.Writes) {
		if o := p.kit.Object(name.Object); o != nil {
			if _, err := p.object(o); err != nil {
				return err
			}
		}
	}
	source := t.WithObjects(func(object string) string {
		if o := p.kit.Object(object); o != nil {
			return p.names[o.Name].String()
		}
		return object
	})
	name := cmp.Or(choice.As, t.Name)
	if err := lake.ValidFileName("transform", name); err != nil {
		return err
	}
	existing, err := p.workspace.Transform(name)
	switch _, isNew := errors.AsType[*lake.UnknownError](err); {
	case isNew:
		p.step(Create, "transform", name)
		p.transforms = append(p.transforms, catalog.ParseTransform(name, source))
	case err != nil:
		return err
	case len(p.request.Choices) > 0 && !bytes.Equal(existing.Source, source):
		return fmt.Errorf("there is already a different transform called %s; install this one under another name with --as", existing.Name)
	default:
		name = existing.Name
		p.step(Keep, "transform", name)
	}
	p.Transforms = append(p.Transforms, name)
	return nil
}

// planFiles plans the copies of the kit's files folder, which goes to the workspace's.
func (p *Plan) planFiles() error {
	return fs.WalkDir(p.kit.folder, "files", func(path string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || entry.IsDir() {
			return err
		}
		if _, err := os.Lstat(p.workspace.Path(path)); errors.Is(err, fs.ErrNotExist) {
			p.step(Create, "file", path)
			p.files = append(p.files, path)
		}
		return nil
	})
}
