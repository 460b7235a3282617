package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Spot is a place in a transform whose rows can be looked at.
type Spot struct {
	Transform *catalog.Transform
	Values    map[string]string
	Node      string
	// Step, from 1, is a step of a formula node; 0 is the node's result.
	Step int
	// View, if not empty, is the name of one of the node's views.
	View string
	// Only, if not nil, names the fields that a preview reads, which saves much where there are hundreds.
	Only []string
}

// Preview is some of the rows at a spot. They are the run's own result, cut
// short and in a steady order, never worked out from samples.
type Preview struct {
	lake.Rows
	// Key names the fields that best identify a row.
	Key []string
	// Views names the other rows that the node can show.
	Views []string
	// Total is the number of rows at the spot if Exact, and otherwise a number that there are more than.
	Total int64
	Exact bool
}

// Preview returns up to limit rows at a spot, from offset.
func (e *Engine) Preview(ctx context.Context, spot Spot, offset, limit int64) (preview Preview, err error) {
	err = e.visit(ctx, spot, func(db *duck.DB, n *plan.Node, r *plan.Relation) error {
		preview.Views = n.ViewNames()
		fields, narrow := r.Fields, r
		if spot.Only != nil {
			fields = slices.DeleteFunc(slices.Clone(fields), func(f lake.Field) bool { return !lake.HasName(spot.Only, f.Name) })
			narrow = r.Narrow(spot.Only)
		}
		query, err := queryFor(ctx, db, narrow.Page(offset, limit+1))
		if err != nil {
			return err
		}
		if spot.Only != nil {
			query = "SELECT " + sqltext.Columns("", fields.Names()) + " FROM (" + query + "\n)"
		}
		if preview.Rows, err = db.Rows(ctx, query); err != nil {
			return err
		}
		read := int64(len(preview.Cells))
		preview.Fields, preview.Key, preview.Cells = fields, r.Key, preview.Cells[:min(read, limit)]
		switch _, total, known := r.Counted(); {
		case known:
			preview.Total, preview.Exact = total, true
		case read == 0 && offset > 0: // past the end, wherever that is
			preview.Total, preview.Exact = 0, false
		default:
			preview.Total, preview.Exact = offset+min(read, limit), read <= limit
		}
		return nil
	})
	return preview, err
}

// Counts is the exact number of rows at a spot, and in each view of its node.
type Counts struct {
	Rows  int64
	Views []ViewCount
}

// ViewCount is the number of rows in a view.
type ViewCount struct {
	plan.View
	Count int64
}

// Count counts the rows at a spot. It reads all of them, so it is slower than a preview.
func (e *Engine) Count(ctx context.Context, spot Spot) (counts Counts, err error) {
	err = e.visit(ctx, spot, func(db *duck.DB, n *plan.Node, r *plan.Relation) error {
		cheapest, total, known := r.Counted()
		roots := []*plan.Relation{cheapest}
		for _, view := range n.Views {
			roots = append(roots, view.Rows)
		}
		if counts.Rows = total; known && len(roots) == 1 {
			return nil
		}
		counted, err := countAll(ctx, db, roots)
		counts.Rows = counted[0]
		for i, view := range n.Views {
			counts.Views = append(counts.Views, ViewCount{View: view, Count: counted[i+1]})
		}
		return err
	})
	return counts, err
}

// CountNodes counts the rows that leave every node of a transform, doing shared work once.
func (e *Engine) CountNodes(ctx context.Context, t *catalog.Transform, values map[string]string) (p *plan.Plan, counts map[*plan.Node]int64, err error) {
	err = e.evaluate(ctx, t, values, func(planned *plan.Plan) ([]*plan.Node, error) { p = planned; return p.Nodes, nil }, func(db *duck.DB) error {
		counts = map[*plan.Node]int64{}
		var roots []*plan.Relation
		for _, n := range p.Nodes {
			if cheapest, _, known := n.Result.Counted(); !known && !slices.Contains(roots, cheapest) {
				roots = append(roots, cheapest)
			}
		}
		counted, err := countAll(ctx, db, roots)
		for _, n := range p.Nodes {
			cheapest, rows, known := n.Result.Counted()
			if counts[n] = rows; !known && err == nil {
				counts[n] = counted[slices.Index(roots, cheapest)]
			}
		}
		return err
	})
	return p, counts, err
}

func countAll(ctx context.Context, db *duck.DB, relations []*plan.Relation) ([]int64, error) {
	program := plan.Compile(relations...)
	err := prepare(ctx, db, program)
	counts := make([]int64, len(relations))
	for i := 0; err == nil && i < len(relations); i++ {
		counts[i], err = db.Count(ctx, program.Query(relations[i]))
	}
	return counts, err
}

// visit calls work with the relation at a spot.
func (e *Engine) visit(ctx context.Context, spot Spot, work func(*duck.DB, *plan.Node, *plan.Relation) error) error {
	var n *plan.Node
	return e.evaluate(ctx, spot.Transform, spot.Values, func(p *plan.Plan) (_ []*plan.Node, err error) {
		if n, err = p.Node(spot.Node); err != nil {
			return nil, errors.Join(p.Ready(), err)
		}
		return []*plan.Node{n}, nil
	}, func(db *duck.DB) error {
		r, err := spot.relation(n)
		if err != nil {
			return err
		}
		return work(db, n, r)
	})
}

// evaluate plans a transform, and calls work once the nodes that choose picks are safe to read.
func (e *Engine) evaluate(ctx context.Context, t *catalog.Transform, values map[string]string, choose func(*plan.Plan) ([]*plan.Node, error), work func(*duck.DB) error) error {
	return e.EvaluateMarked(ctx, t, values, nil, choose, work)
}

// EvaluateMarked is evaluate for a plan that marks some rows, so that they can be followed.
func (e *Engine) EvaluateMarked(ctx context.Context, t *catalog.Transform, values map[string]string, marks map[plan.Place]string,
	choose func(*plan.Plan) ([]*plan.Node, error), work func(*duck.DB) error,
) error {
	err := e.read(func(env plan.Env) error {
		env.Values, env.Marks = values, marks
		p := plan.Build(ctx, t, env)
		nodes, err := choose(p)
		if err != nil {
			return err
		}
		if err := p.Ready(nodes...); err != nil {
			return err
		}
		if err := env.DB.Confine(ctx, p.Files); err != nil {
			return err
		}
		return guarded(ctx, storedAbove(nodes...), func() error {
			if err := checkMeaningful(ctx, env.DB, nodes); err != nil {
				return err
			}
			return work(env.DB)
		})
	})
	return cmp.Or(ctx.Err(), err)
}

func (spot Spot) relation(n *plan.Node) (*plan.Relation, error) {
	names := n.ViewNames()
	if i := slices.Index(names, spot.View); i >= 0 {
		return n.Views[i].Rows, nil
	}
	switch {
	case spot.View != "" && len(names) == 0:
		return nil, fmt.Errorf("the %s node %s has no views", n.Kind, n.Name)
	case spot.View != "":
		return nil, lake.Unknown("view", spot.View, names)
	case spot.Step == 0:
		return n.Result, nil
	case len(n.Steps) == 0:
		return nil, fmt.Errorf("the %s node %s has no steps", n.Kind, n.Name)
	case spot.Step < 0 || spot.Step > len(n.Steps):
		return nil, fmt.Errorf("the steps of %s go from 1 to %d", n.Name, len(n.Steps))
	}
	return n.Steps[spot.Step-1].Result, nil
}

// checkMeaningful runs the checks without which the rows at some nodes would be wrong.
func checkMeaningful(ctx context.Context, db *duck.DB, nodes []*plan.Node) error {
	for _, above := range plan.Upstream(nodes...) {
		for _, check := range above.Checks {
			if check.Severity != plan.Void {
				continue
			}
			query, err := queryFor(ctx, db, check.Rows)
			if err != nil {
				return err
			}
			if finding, err := runCheck(ctx, db, above, check, query); err != nil {
				return err
			} else if finding != "" {
				return errors.New(finding)
			}
		}
	}
	return nil
}
