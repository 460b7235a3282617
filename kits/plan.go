package kits

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"tarn/catalog"
	"tarn/engine"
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
	// Choices are the items wanted; none means all. What they need comes too.
	Choices []Choice
	// Space is the data space of new objects whose choice gives none.
	Space string
	// SampleData loads the sample rows into the kit's objects that have no rows.
	SampleData bool
	// Map gives the user's names for the kit's Object and Object.Field. A field mapped to "" is done without.
	Map map[string]string
	// AddFields adds to the user's objects the fields and relationships that the kit needs and they lack.
	AddFields bool
	// Add does so only for the gaps with these keys.
	Add []string
	// Replace overwrites definitions and files that differ from the kit's.
	Replace bool
	// Prefer settles an upgrade's conflicts, by the name of the item, or under "" for the rest.
	Prefer map[string]Side
}

// Action is what a plan does about one thing.
type Action string

// The actions of a plan.
const (
	Create Action = "create"
	Load   Action = "load"
	// Keep leaves something as it is.
	Keep Action = "keep"
	// Use takes an object of the user's own for the kit's.
	Use Action = "use"
	// Alter changes an object's definition, and loses no value.
	Alter   Action = "alter"
	Replace Action = "replace"
	// Update and Remove are an upgrade's, for what the user has not edited; Merge is for what she has.
	Update Action = "update"
	Remove Action = "remove"
	Merge  Action = "merge"
	// Clash marks an item that has a Conflict.
	Clash Action = "conflict"
)

// Changes reports whether the action changes the workspace.
func (a Action) Changes() bool { return a != Keep && a != Use }

// Step is one line of a plan.
type Step struct {
	Action Action
	// Kind is kit, object, sample rows, transform, feed, test cases or file.
	Kind, Name, Note string
}

// Plan is an install or an upgrade that has been worked out and not applied.
type Plan struct {
	Steps []Step
	// Transforms names those that were asked for, as the workspace will have them.
	Transforms []string
	// Conflicts must be settled, by Request.Prefer, before it can be applied.
	Conflicts []Conflict

	kit      *Kit
	request  Request
	engine   *engine.Engine
	root     *os.Root
	snapshot *lake.Snapshot
	receipt  *Receipt
	// previous is the installed version of the kit, in an upgrade.
	previous *Kit
	// objects are the kit's, then those of the kits that it requires.
	objects []*Object
	mapped  map[*Object]binding
	stands  map[*Object]*stand
	// installed gives the workspace's names for each of the kit's transforms that is settled.
	installed map[*catalog.Transform][]*installed
	gaps      []Gap

	// Alterations follow all the creations, so that objects can relate to each other.
	creates, alters []engine.Job
	samples         []sample
	checks          []*catalog.Transform
	writes          []write
}

// Changes reports whether applying the plan would do anything.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Action.Changes() })
}

func (p *Plan) step(action Action, kind, name, note string) {
	p.Steps = append(p.Steps, Step{Action: action, Kind: kind, Name: name, Note: note})
}

// Plan works out an install, changing nothing. If the user's objects lack what the kit needs, the error is a *Mismatch.
func (k *Kit) Plan(ctx context.Context, e *engine.Engine, request Request) (*Plan, error) {
	return k.plan(ctx, e, request, (*Plan).install)
}

func (k *Kit) plan(ctx context.Context, e *engine.Engine, request Request, choose func(*Plan, context.Context) error) (_ *Plan, err error) {
	p := &Plan{kit: k, request: request, engine: e, stands: map[*Object]*stand{}, installed: map[*catalog.Transform][]*installed{}}
	if p.snapshot, err = e.Snapshot(); err != nil {
		return nil, err
	}
	if p.root, err = os.OpenRoot(e.Workspace.Root); err != nil {
		return nil, err
	}
	defer p.root.Close() //nolint:errcheck // it was only read
	if p.receipt, err = FindReceipt(e.Workspace, k.Name); err != nil {
		return nil, err
	} else if p.receipt == nil {
		p.receipt = newReceipt(k.Name)
		p.receipt.Space = request.Space
		p.recordVersion()
	}
	for _, part := range []func(*Plan, context.Context) error{(*Plan).gather, (*Plan).readMap, choose, (*Plan).planRest, (*Plan).check} {
		if err := part(p, ctx); err != nil {
			return nil, err
		}
	}
	return p, p.planReceipt()
}

// gather lists the objects that the kit's definitions can name.
func (p *Plan) gather(ctx context.Context) error {
	all := []*Kit{p.kit}
	for i := 0; i < len(all); i++ {
		for j := range all[i].Objects {
			p.objects = append(p.objects, &all[i].Objects[j])
		}
		for _, required := range all[i].Requires {
			name, least := required.Key.Text, required.Value.Text
			at := slices.IndexFunc(all, func(k *Kit) bool { return lake.SameName(k.Name, name) })
			if at < 0 {
				k, err := p.required(ctx, name)
				if err != nil {
					return err
				}
				at, all = len(all), append(all, k)
			}
			if older(all[at].Version, least) {
				return fmt.Errorf("%s requires version %s of the kit %s, and there is only %s; upgrade that first", all[i].Name, least, name, all[at].Version)
			}
		}
	}
	return nil
}

// required returns a kit that is installed or bundled. A kit cannot make tarn fetch another.
func (p *Plan) required(ctx context.Context, name string) (*Kit, error) {
	r, err := FindReceipt(p.engine.Workspace, name)
	switch {
	case err != nil:
		return nil, err
	case r == nil && lake.HasName(bundledNames(), name):
		return Open(ctx, name)
	case r == nil:
		return nil, fmt.Errorf("%s requires the kit %s; install that first", p.kit.Name, name)
	}
	for object, b := range r.Own {
		if _, ok := p.receipt.Own[object]; !ok && p.kit.Object(object) == nil {
			p.receipt.Own[object] = b
		}
	}
	return r.Outline()
}

func (p *Plan) install(ctx context.Context) (err error) {
	k := p.kit
	if k.Version != p.receipt.Version {
		return fmt.Errorf("version %s of %s is installed, and this is %s; move to it with `tarn kit upgrade`", p.receipt.Version, k.Name, k.Version)
	}
	choices := p.request.Choices
	if len(choices) == 0 {
		return p.addAll(ctx, func(*Object) bool { return true }, func(*catalog.Transform) bool { return true })
	}
	for _, choice := range choices {
		if o := k.Object(choice.Item); o != nil {
			_, err = p.object(o)
		} else if t := k.Transform(choice.Item); t != nil {
			err = p.transform(ctx, t, choice)
		} else if f := k.Feed(choice.Item); f != nil && p.named(f.Object.Text) != nil && choice.As == "" {
			_, err = p.object(p.named(f.Object.Text))
		} else {
			err = lake.Unknown("item", choice.Item, k.Items())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) addAll(ctx context.Context, object func(*Object) bool, transform func(*catalog.Transform) bool) error {
	for _, o := range p.objects[:len(p.kit.Objects)] {
		if !object(o) {
			continue
		}
		if _, err := p.object(o); err != nil {
			return err
		}
	}
	for _, t := range p.kit.Transforms {
		if !transform(t) {
			continue
		}
		if err := p.ensure(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// planRest plans what goes with the items that are settled.
func (p *Plan) planRest(ctx context.Context) error {
	if err := p.planFeeds(ctx); err != nil {
		return err
	}
	if len(p.gaps) > 0 {
		return &Mismatch{Gaps: p.gaps}
	}
	p.planAdditions()
	return errors.Join(p.planSuites(), p.planFiles())
}

// check tries the plan out, but for its rows and the transforms that read files which it has yet to write.
func (p *Plan) check(ctx context.Context) error {
	if len(p.Conflicts) > 0 || !p.Changes() {
		return nil
	}
	writesFiles := slices.ContainsFunc(p.writes, func(w write) bool { return inFiles(w.Path) })
	jobs, err := p.jobs(func(t *catalog.Transform) bool { return !writesFiles || len(pathsOf(t, nil)) == 0 })
	if err != nil {
		return err
	}
	staged, err := p.engine.DryRun(ctx, engine.Together(p.operation(), p.kit.Name, jobs...), nil)
	if err != nil {
		return err
	}
	return staged.Close()
}

// jobs returns the changes to the objects, and then the checks of those new transforms that are wanted.
func (p *Plan) jobs(wanted func(*catalog.Transform) bool) ([]engine.Job, error) {
	present, err := p.engine.Workspace.Transforms()
	jobs, all := slices.Concat(p.creates, p.alters), slices.Concat(p.checks, present)
	for _, t := range p.checks {
		if wanted(t) {
			jobs = append(jobs, engine.CheckJob(t, all))
		}
	}
	return jobs, err
}

func (p *Plan) operation() string {
	if p.previous != nil {
		return "upgrade"
	}
	return "install"
}

func (p *Plan) recordVersion() {
	r := p.receipt
	r.Version, r.Source, r.Manifest, r.Paths = p.kit.Version, p.kit.Source, decoded(p.kit.files[manifestFile]), p.kit.paths()
}

func (p *Plan) planReceipt() error {
	text, err := json.MarshalIndent(p.receipt, "", "  ")
	w := write{Path: receiptPath(p.receipt.Name), Old: p.receipt.source, content: append(text, '\n')}
	if !slices.Equal(w.Old, w.content) && p.previous != nil {
		note := p.previous.Version + " → " + p.kit.Version
		if older(p.kit.Version, p.previous.Version) {
			note += ", which is older"
		}
		p.Steps = slices.Insert(p.Steps, 0, Step{Action: Update, Kind: "kit", Name: p.kit.Name, Note: note})
	}
	p.writes = append(p.writes, w)
	return err
}
