package kits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
)

// stand is the workspace's object that stands for one of a kit's, as it is or as it will be created.
type stand struct {
	*lake.Object
	// own is true of an object that was not made from the kit's. Only then can its fields be mapped.
	own    bool
	fields map[string]string
	// pending is true until the object's creation is planned.
	pending bool
	// additions are what Request.AddFields adds to it.
	additions engine.Alteration
}

type sample struct {
	path string
	into lake.Name
}

// named returns the object that a definition of the kit means by a name, or nil.
func (p *Plan) named(text string) *Object {
	name, _ := lake.ParseName(text)
	at := slices.IndexFunc(p.objects, func(o *Object) bool {
		return o.FullName().Same(name) || o.LabelSpells(o.Name) && lake.SameName(o.Label, text)
	})
	if at < 0 {
		return nil
	}
	return p.objects[at]
}

// object settles what stands for o, planning it and those that it relates to if need be.
func (p *Plan) object(o *Object) (*stand, error) {
	if s := p.stands[o]; s != nil {
		return s, nil
	}
	var choice Choice
	if i := slices.IndexFunc(p.request.Choices, func(c Choice) bool { return p.kit.Object(c.Item) == o }); i >= 0 {
		choice = p.request.Choices[i]
	}
	placed := choice.As+choice.Space+p.request.Space != ""
	if b, ok := p.mapped[o]; ok {
		return p.useOwn(o, b)
	} else if b, ok := p.receipt.Own[o.Name]; ok && !placed {
		if _, gone := p.snapshot.Object(b.Object); gone == nil {
			return p.useOwn(o, b)
		}
	}
	name := lake.Name{Space: cmp.Or(choice.Space, p.request.Space, p.receipt.Space, o.FullName().Space), Object: cmp.Or(choice.As, o.FullName().Object)}
	if err := name.Validate(); err != nil {
		return nil, err
	}
	d, err := choice.apply(o.Definition)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if o.LabelSpells(o.Name) && !o.LabelSpells(name.Object) {
		d.Label = "" // it would go on showing the old name
	}
	existing, err := p.snapshot.Find(name)
	if err == nil && !placed && (existing == nil || len(o.copies(p.snapshot)) > 0) {
		existing, err = o.Installed(p.snapshot)
	}
	switch {
	case err != nil:
		return nil, err
	case existing == nil:
		return p.create(o, name, d)
	case choice.differs(d, existing) || choice.Item != "" && existing.Origin != o.Origin:
		return nil, fmt.Errorf("there is already an object called %s; install this one under another name with --as", existing.Name)
	case existing.Origin != o.Origin:
		return p.useOwn(o, binding{Object: existing.Name.String()})
	}
	delete(p.receipt.Own, o.Name)
	p.stands[o] = &stand{Object: existing}
	if err := p.keep(o, existing); err != nil {
		return nil, err
	}
	if existing.Files.Rows() == 0 {
		p.planSample(o, existing.Name)
	}
	return p.stands[o], nil
}

func (p *Plan) create(o *Object, name lake.Name, d lake.Definition) (*stand, error) {
	s := &stand{Object: &lake.Object{Name: name, Definition: d}, pending: true}
	p.stands[o] = s
	delete(p.receipt.Own, o.Name)
	var now, later []lake.Relationship
	note := p.lookalike(o)
	for _, r := range d.Relationships {
		target, err := p.relate(&r)
		if err != nil {
			return nil, err
		}
		if target != nil && target.own {
			if _, _, unfit := plan.Link(d, r, target.Object); unfit != nil {
				note = "without " + unfit.Error()
				continue
			}
		}
		if target != nil && target.pending {
			later = append(later, r)
		} else {
			now = append(now, r)
		}
	}
	d.Relationships, s.Relationships, s.pending = now, slices.Concat(now, later), false
	p.step(Create, "object", name.String(), note)
	if p.creates = append(p.creates, engine.CreateJob(name, d)); later != nil {
		p.alters = append(p.alters, engine.AlterJob(name.String(), engine.Alteration{Relate: later}))
	}
	p.planSample(o, name)
	return s, nil
}

// relate points a relationship at what stands for its object, and returns that, or nil if the object is not a kit's.
func (p *Plan) relate(r *lake.Relationship) (*stand, error) {
	related := p.named(r.Object)
	if related == nil {
		return nil, nil
	}
	target, err := p.object(related)
	if err == nil {
		r.Object = target.Name.String()
	}
	return target, err
}

// useOwn takes an object of the user's for the kit's.
func (p *Plan) useOwn(o *Object, b binding) (*stand, error) {
	s, err := p.standOf(o, b)
	if err != nil {
		return nil, err
	}
	p.stands[o], p.receipt.Own[o.Name] = s, s.binding()
	note := "your own"
	if !lake.SameName(s.Name.String(), o.Name) {
		note += ", for " + o.Name
	}
	for _, field := range slices.Sorted(maps.Keys(s.fields)) {
		if s.fields[field] == "" {
			note += ", without " + field
		} else {
			note += ", " + s.fields[field] + " as " + field
		}
	}
	p.step(Use, "object", s.Name.String(), note)
	return s, nil
}

func (p *Plan) standOf(o *Object, b binding) (*stand, error) {
	existing, err := p.snapshot.Object(b.Object)
	if err != nil {
		return nil, fmt.Errorf("for %s: %w", o.Name, err)
	}
	return &stand{Object: existing, own: existing.Origin != o.Origin || len(b.Fields) > 0, fields: b.Fields}, nil
}

func (s *stand) binding() binding { return binding{Object: s.Name.String(), Fields: s.fields} }

func (p *Plan) planSample(o *Object, into lake.Name) {
	// The rows of a required kit's object are that kit's to load.
	if p.request.SampleData && o.Sample != "" && p.kit.Object(o.Name) == o {
		p.step(Load, "sample rows", into.String(), "")
		p.samples = append(p.samples, sample{path: o.Sample, into: into})
	}
}

func (c Choice) apply(d lake.Definition) (lake.Definition, error) {
	change := engine.Alteration{Category: c.Category}
	if c.Key != nil {
		change.Key = &c.Key
	}
	d = d.Clone()
	for _, want := range c.Types { // there are no rows yet, so any type will do
		if _, err := d.Fields.Find(want.Name); err != nil {
			return d, err
		}
		d.Fields[d.Fields.Index(want.Name)].Type = want.Type
	}
	return change.Applied(d)
}

// differs reports whether the user has asked for something that an existing object is not.
func (c Choice) differs(wanted lake.Definition, existing *lake.Object) bool {
	return c.Category != "" && wanted.Category != existing.Category || c.Key != nil && !lake.SameNames(wanted.Key, existing.Key) ||
		slices.ContainsFunc(c.Types, func(want lake.Field) bool {
			f, err := existing.Fields.Find(want.Name)
			return err != nil || !f.Type.Equal(want.Type)
		})
}
