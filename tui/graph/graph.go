// Package graph is the screen that draws a transform and steps through it, with the real rows at each stop.
//
// An editor embeds a *Screen, puts its own actions before the screen's, and
// calls SetDraft after each edit.
package graph

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"time"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/grid"
	"tarn/tui/runs"
	"tarn/tui/ui"
)

// Screen shows one transform: its graph above, and the rows at the selected stop below.
type Screen struct {
	// Advice is shown where a transform has no nodes.
	Advice string
	// Checked, if not nil, is told of each check as it comes back. Both are nil if it failed.
	Checked func(*plan.Plan, *lake.Snapshot)

	sh     *ui.Shell
	engine *engine.Engine
	runner *runs.Runner

	transform *catalog.Transform
	values    map[string]string
	checking  ui.Task
	arriving  chan checked // the check under way, for Hurry
	checked   checked
	failure   error // why there is no plan

	at      stop
	next    *stop // where to go once the check is done
	picture picture
	store   *store
	rows    *rows
	grid    *grid.Grid
	trace   traced

	inRows, zoomed, outlined, ownOrder bool
	stepped                            bool // the user has found the keys, so needs no hint about them
	panes                              panes
}

// stop is a place whose rows can be shown. It outlasts the plan that it was chosen in.
type stop struct {
	node string
	// step counts from 1 in a node that has steps, and is otherwise 0.
	step int
	view string
}

// checked is a plan and what it was made from.
type checked struct {
	plan     *plan.Plan
	values   map[string]string
	snapshot *lake.Snapshot
}

// New returns the screen of a transform. Push it.
func New(sh *ui.Shell, e *engine.Engine, runner *runs.Runner, t *catalog.Transform) *Screen {
	s := &Screen{sh: sh, engine: e, runner: runner, transform: t, grid: grid.New(sh), Advice: "Add some to " + t.File + "."}
	s.picture.folded = map[string]bool{}
	return s
}

// SetDraft shows a transform that need not be saved, once it is checked.
func (s *Screen) SetDraft(t *catalog.Transform) {
	s.transform = t
	s.Refresh()
}

// Transform returns the transform as it was last read or set.
func (s *Screen) Transform() *catalog.Transform { return s.transform }

// Plan returns the latest check, or nil before the first. While Checking, it may be that of an earlier draft.
func (s *Screen) Plan() *plan.Plan { return s.checked.plan }

// Checking reports whether a check is under way.
func (s *Screen) Checking() bool { return s.checking.Running() }

// Values returns the values that the user has given to variables.
func (s *Screen) Values() map[string]string { return engine.ValuesFor(s.transform, s.values) }

// Selection returns the selected node of Plan, or nil, and its step: from 1, or 0 if it has none.
func (s *Screen) Selection() (node *plan.Node, step int) { return s.node(), s.at.step }

// Select goes to a node and a step of it; step 0 is its result. While Checking, it takes effect in the new plan.
func (s *Screen) Select(node string, step int) {
	if at := (stop{node: node, step: step}); s.Checking() {
		s.next = &at
	} else {
		s.goTo(at)
	}
}

// InRows reports whether the rows have the keys, rather than the graph.
func (s *Screen) InRows() bool { return s.inRows }

// Refresh implements ui.Refresher.
func (s *Screen) Refresh() {
	t, values, arriving := s.transform, s.Values(), make(chan checked, 1)
	s.arriving = arriving
	ui.Start(s.sh, &s.checking, "Checking", func(ctx context.Context, _ *ui.Progress) (c checked, err error) {
		c.values = values
		if c.snapshot, err = s.engine.Snapshot(); err != nil {
			return c, err
		}
		if c.plan, err = s.engine.Check(ctx, t, values); err == nil {
			arriving <- c
		}
		return c, err
	}, s.arrive)
}

// Hurry implements ui.Hurrier. It waits once for each check, so a slow one does not hold up every key.
func (s *Screen) Hurry() {
	const patience = 250 * time.Millisecond
	arriving := s.arriving
	if s.arriving = nil; arriving == nil || !s.Checking() {
		return
	}
	select {
	case c := <-arriving:
		s.checking.Cancel()
		s.trace.task.Cancel()
		s.arrive(c, nil)
	case <-time.After(patience):
	}
}

func (s *Screen) arrive(c checked, err error) {
	if s.failure = err; s.sh.Fail(err) {
		c = checked{}
	} else {
		s.adopt(c)
	}
	if s.next != nil {
		s.at, s.next = *s.next, nil
	}
	if s.settle(); s.Checked != nil {
		s.Checked(c.plan, c.snapshot)
	}
}

// adopt takes a new plan, unless the rows that were read for the old one still hold.
func (s *Screen) adopt(c checked) {
	s.transform = c.plan.Transform
	if old := s.checked; old.plan != nil && old.snapshot.Seq == c.snapshot.Seq && maps.Equal(old.values, c.values) &&
		bytes.Equal(old.plan.Transform.Source, s.transform.Source) && !readsFiles(c.plan) && !readsFiles(old.plan) && !s.store.troubled() {
		return
	}
	s.store.close()
	s.checked, s.store = c, newStore(s.sh, s.engine, c)
	s.picture.arrange(c.plan)
}

// readsFiles reports whether a plan's rows can change without a commit, or a fault in it be mended without an edit.
func readsFiles(p *plan.Plan) bool {
	return len(p.Problems) > 0 || slices.ContainsFunc(p.Nodes, func(n *plan.Node) bool {
		return slices.ContainsFunc(n.Reads, func(r plan.Read) bool { return r.Object == nil || r.Object.Foreign })
	})
}

// node returns the selected node, or nil if there are none.
func (s *Screen) node() *plan.Node {
	if len(s.picture.shown) == 0 {
		return nil
	}
	return s.picture.shown[s.picture.selected]
}

// settle makes the stop one that the plan has. If its node has gone, it takes the one now in that place.
func (s *Screen) settle() {
	if s.Plan() == nil || len(s.Plan().Nodes) == 0 {
		return
	}
	n, err := s.Plan().Node(s.at.node)
	if err != nil {
		n, s.at = s.node(), stop{}
	}
	s.picture.show(n)
	if s.at.node = n.Name; s.at.step < 1 || s.at.step > len(n.Steps) {
		s.at.step = len(n.Steps)
	}
	if !lake.HasName(n.ViewNames(), s.at.view) {
		s.at.view = ""
	}
	s.showRows()
}

// Title implements ui.Screen.
func (s *Screen) Title() string { return s.transform.Name }

// Close implements ui.Closer.
func (s *Screen) Close() {
	s.checking.Cancel()
	s.store.close()
	s.grid.Close()
}
