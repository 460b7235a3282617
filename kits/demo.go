package kits

import (
	"context"
	"errors"
	"fmt"

	"tarn/engine"
)

// The kit that the demo leads a newcomer through, and the object that it starts her with.
const (
	DemoKit    = "resort-guests"
	DemoObject = "Guests"
)

// DemoDelivery is the manifest, in the workspace, that the demo ingests once every kit is installed.
const DemoDelivery = "files/deliveries/good/manifest.xml"

// StartDemo loads the sample guests, and leaves the rest of their kit for the user to install.
func StartDemo(ctx context.Context, e *engine.Engine, observer engine.Observer) error {
	kit, err := Open(ctx, DemoKit)
	if err != nil {
		return err
	}
	_, err = kit.installSamples(ctx, e, []Choice{{Item: DemoObject}}, observer)
	return err
}

// InstallAll installs every bundled kit with its sample data, and returns the names of their transforms.
func InstallAll(ctx context.Context, e *engine.Engine, observer engine.Observer) ([]string, error) {
	all, err := Bundled(ctx)
	if err != nil {
		return nil, err
	}
	var transforms []string
	for _, kit := range all {
		p, err := kit.installSamples(ctx, e, nil, observer)
		if err != nil {
			return nil, err
		}
		transforms = append(transforms, p.Transforms...)
	}
	return transforms, nil
}

func (k *Kit) installSamples(ctx context.Context, e *engine.Engine, choices []Choice, observer engine.Observer) (*Plan, error) {
	p, err := k.Plan(ctx, e, Request{Choices: choices, SampleData: true})
	const touches = "the demo would touch your own object %s; give it a new folder"
	if mismatch, ok := errors.AsType[*Mismatch](err); ok {
		return nil, fmt.Errorf(touches, mismatch.Gaps[0].Own)
	} else if err != nil {
		return nil, err
	}
	for _, step := range p.Steps {
		if step.Action == Use {
			return nil, fmt.Errorf(touches, step.Name)
		}
	}
	_, err = p.Apply(ctx, e, observer)
	return p, err
}
