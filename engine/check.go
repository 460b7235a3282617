package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/plan"
	"tarn/lake"
)

// Check checks a transform without reading a row of any object. Objects that
// other transforms will create count as there. The plan describes the
// transform; to see its rows, use Preview.
func (e *Engine) Check(ctx context.Context, t *catalog.Transform, values map[string]string) (*plan.Plan, error) {
	return e.checkFor(ctx, t, values, formula.DuckDB)
}

func (e *Engine) checkFor(ctx context.Context, t *catalog.Transform, values map[string]string, dialect formula.Dialect) (p *plan.Plan, err error) {
	err = e.read(func(env plan.Env) error {
		env.Values, env.Dialect = values, dialect
		if p = plan.Build(ctx, t, env); p.Problems.Err() == nil {
			return nil
		}
		all, err := e.Workspace.Transforms()
		if err != nil {
			return err
		}
		if makers := plan.Makers(t, all, env.Snapshot); len(makers) > 0 {
			env.Values = nil
			_, env.Pending = checkInTurn(ctx, makers, env)
			env.Values = values
			p = plan.Build(ctx, t, env)
		}
		return nil
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return p, err
}

// Turn is one transform of several that are to run, and the values that it declares.
type Turn struct {
	Transform *catalog.Transform
	Values    map[string]string
	// Follows are the objects that it reads or writes, and that an earlier turn writes.
	Follows []lake.Name
}

// Schedule orders transforms so that each runs after those that write what it
// reads, and checks them all, so that none runs if one has a fault.
func (e *Engine) Schedule(ctx context.Context, transforms []*catalog.Transform, values map[string]string) (turns []Turn, err error) {
	if len(transforms) == 1 { // its own run checks it
		return []Turn{{Transform: transforms[0], Values: values}}, nil
	}
	err = e.read(func(env plan.Env) error {
		ordered, err := plan.InOrder(transforms, env.Snapshot)
		if err != nil {
			return err
		}
		var declared []string
		var written []lake.Name
		for _, t := range ordered {
			declared = append(declared, t.VariableNames()...)
			use := plan.Uses(t, env.Snapshot)
			follows := slices.DeleteFunc(slices.Concat(use.Reads, use.Writes), func(name lake.Name) bool { return !slices.ContainsFunc(written, name.Same) })
			turns, written = append(turns, Turn{Transform: t, Values: ValuesFor(t, values), Follows: follows}), append(written, use.Writes...)
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if !lake.HasName(declared, name) {
				return lake.Unknown("variable", name, declared)
			}
		}
		env.Values, env.Dialect = values, e.dialect()
		plans, _ := checkInTurn(ctx, ordered, env)
		var faults []error
		for _, p := range plans {
			fault := Runnable(p)
			if fault == nil && e.Spark != nil {
				_, fault = sparkScript(p)
			}
			faults = append(faults, fault)
		}
		return errors.Join(faults...)
	})
	return turns, err
}

// checkInTurn checks each transform against the objects as those before it will leave them.
func checkInTurn(ctx context.Context, transforms []*catalog.Transform, env plan.Env) ([]*plan.Plan, []plan.Pending) {
	var plans []*plan.Plan
	values := env.Values
	for _, t := range transforms {
		env.Values = ValuesFor(t, values)
		p := plan.Build(ctx, t, env)
		env.Pending = append(env.Pending, p.Leaves(env.Snapshot)...)
		plans = append(plans, p)
	}
	return plans, env.Pending
}

// ValuesFor returns those of the values whose variables a transform declares.
func ValuesFor(t *catalog.Transform, values map[string]string) map[string]string {
	own := maps.Clone(values)
	maps.DeleteFunc(own, func(name, _ string) bool { return !lake.HasName(t.VariableNames(), name) })
	return own
}

// CheckJob returns a job that writes nothing, and fails if a transform does not fit the
// objects as the jobs before it leave them. Those that others would create count as there.
func CheckJob(t *catalog.Transform, others []*catalog.Transform) Job {
	return Job{Operation: "check", Subject: t.Name, stage: func(ctx context.Context, s *Staged) error {
		env := s.env()
		_, env.Pending = checkInTurn(ctx, plan.Makers(t, others, env.Snapshot), env)
		return plan.Build(ctx, t, env).Problems.Err()
	}}
}
