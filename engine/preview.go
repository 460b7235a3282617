package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/plan"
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
		query, err := queryFor(ctx, db, r.Page(offset, limit+1))
		if err != nil {
			return err
		}
		if preview.Rows, err = db.Rows(ctx, query); err != nil {
			return err
		}
		read := int64(len(preview.Cells))
		preview.Fields, preview.Key, preview.Cells = r.Fields, r.Key, preview.Cells[:min(read, limit)]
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
		program := plan.Compile(roots...)
		if err := prepare(ctx, db, program); err != nil {
			return err
		}
		for i, root := range roots {
			count, err := db.Count(ctx, program.Query(root))
			if err != nil {
				return err
			}
			if i == 0 {
				counts.Rows = count
			} else {
				counts.Views = append(counts.Views, ViewCount{View: n.Views[i-1], Count: count})
			}
		}
		return nil
	})
	return counts, err
}

// visit plans a spot's transform and calls work with the relation there, once it is safe to read.
func (e *Engine) visit(ctx context.Context, spot Spot, work func(*duck.DB, *plan.Node, *plan.Relation) error) error {
	err := e.read(func(env plan.Env) error {
		env.Values = spot.Values
		p := plan.Build(ctx, spot.Transform, env)
		n, err := p.Node(spot.Node)
		if err != nil {
			return errors.Join(p.Ready(), err)
		}
		if err := p.Ready(n); err != nil {
			return err
		}
		r, err := spot.relation(n)
		if err != nil {
			return err
		}
		if err := env.DB.Confine(ctx, p.Files); err != nil {
			return err
		}
		if err := checkMeaningful(ctx, env.DB, n); err != nil {
			return err
		}
		return work(env.DB, n, r)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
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

// checkMeaningful runs the checks without which the rows at n would be wrong.
func checkMeaningful(ctx context.Context, db *duck.DB, n *plan.Node) error {
	for _, above := range plan.Upstream(n) {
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
