package graph

import (
	"context"
	"time"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/ui"
)

// patience is how long other nodes than the selected one are counted unasked.
const patience = 10 * time.Second

// count is a number of rows, or one that there are more than.
type count struct {
	rows  int64
	exact bool
}

func (c count) String() string {
	if c.exact {
		return draw.Count(c.rows)
	}
	return ">" + draw.Count(c.rows)
}

func (c count) inWords() string {
	if c.exact {
		return lake.Counted(c.rows, "row")
	}
	return "more than " + lake.Counted(c.rows, "row")
}

// counter counts rows in the background, one stop at a time.
type counter struct {
	// counts are by the relation that decides the number, which the steps of a node share.
	counts      map[*plan.Relation]count
	uncountable map[stop]bool
	counting    ui.Task
	target      stop
	spent       time.Duration
	// everything lifts the limit of patience; stopped ends counting altogether.
	everything, stopped bool
}

func newCounter() counter {
	return counter{counts: map[*plan.Relation]count{}, uncountable: map[stop]bool{}}
}

func (c *counter) count(r *plan.Relation) (n count, known bool) {
	if r == nil {
		return n, false
	}
	base, rows, stored := r.Counted()
	if stored {
		return count{rows, true}, true
	}
	n, known = c.counts[base]
	return n, known
}

func (c *counter) learn(r *plan.Relation, n count) {
	base, _, _ := r.Counted()
	if old := c.counts[base]; n.exact || !old.exact && n.rows > old.rows {
		c.counts[base] = n
	}
}

// uncounted reports whether the rows at a stop, or in a view of its node, are yet to be counted.
func (st *store) uncounted(at stop) bool {
	n := st.node(at)
	if !n.Sound || st.uncountable[at] {
		return false
	}
	c, _ := st.count(st.relation(at))
	for _, view := range n.Views {
		rows, _ := st.count(view.Rows)
		c.exact = c.exact && rows.exact
	}
	return !c.exact && st.readable(n)
}

// countNext counts the selected stop, and then the nodes nearest to it. It gives way to any read of rows.
func (st *store) countNext(selected stop, nodes []*plan.Node, around int) {
	selected.view = ""
	waiting := st.reading.Running() && !st.request.ahead
	if st.stopped || waiting && st.target.node != selected.node {
		st.counting.Cancel()
	}
	if st.stopped || st.reading.Running() {
		return
	}
	if st.uncounted(selected) {
		if !st.counting.Running() || st.target.node != selected.node {
			st.startCount(selected)
		}
		return
	}
	for away := 0; away < len(nodes) && !st.counting.Running() && (st.everything || st.spent < patience); away++ {
		for _, i := range []int{around + away, around - away} {
			if i >= 0 && i < len(nodes) && !st.counting.Running() && st.uncounted(resultOf(nodes[i])) {
				st.startCount(resultOf(nodes[i]))
			}
		}
	}
}

func resultOf(n *plan.Node) stop { return stop{node: n.Name, step: len(n.Steps)} }

func (st *store) startCount(at stop) {
	st.target = at
	spot, started := st.spot(at), time.Now()
	ui.Start(st.sh, &st.counting, "", func(ctx context.Context, _ *ui.Progress) (engine.Counts, error) {
		return st.engine.Count(ctx, spot)
	}, func(counts engine.Counts, err error) {
		st.spent += time.Since(started)
		views := st.node(at).Views
		if err != nil || len(counts.Views) != len(views) {
			st.uncountable[at] = true
			return
		}
		st.learn(st.relation(at), count{counts.Rows, true})
		for i, view := range counts.Views {
			st.learn(views[i].Rows, count{view.Count, true})
		}
	})
}

// alarming reports whether a view of the node that should be empty is known not to be.
func (c *counter) alarming(n *plan.Node) bool {
	for _, view := range n.Views {
		if rows, _ := c.count(view.Rows); view.Warn && rows.rows > 0 {
			return true
		}
	}
	return false
}
