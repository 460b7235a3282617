package graph

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/ui"
)

const (
	pageRows = 200
	// mostBytes bounds the rows that are kept.
	mostBytes = 64 << 20
)

// store keeps the rows and counts of one plan. Each is filed under the stop
// that it was read for, so a reply can never show at another.
type store struct {
	sh     *ui.Shell
	engine *engine.Engine
	checked

	pages   map[pageID]*page
	bytes   int
	reading ui.Task
	request request

	counter
}

type pageID struct {
	stop
	index int64
}

type page struct {
	cells [][]lake.Cell
	err   error
}

// request is a page to read. One that is only read ahead does not show as work.
type request struct {
	pageID
	ahead bool
}

var errChanged = errors.New("its fields have changed since the transform was checked")

func newStore(sh *ui.Shell, e *engine.Engine, c checked) *store {
	return &store{sh: sh, engine: e, checked: c, pages: map[pageID]*page{}, counter: newCounter()}
}

func (st *store) close() {
	if st != nil {
		st.reading.Cancel()
		st.counting.Cancel()
	}
}

// troubled reports whether any read failed, and so is worth trying again.
func (st *store) troubled() bool {
	for _, p := range st.pages {
		if p.err != nil {
			return true
		}
	}
	return len(st.uncountable) > 0
}

func (st *store) spot(at stop) engine.Spot {
	return engine.Spot{Transform: st.plan.Transform, Values: st.values, Node: at.node, Step: at.step, View: at.view}
}

func (st *store) node(at stop) *plan.Node {
	n, _ := st.plan.Node(at.node) // every stop is made from the plan
	return n
}

// relation returns the rows at a stop, or nil if even their fields are unknown.
func (st *store) relation(at stop) *plan.Relation {
	n := st.node(at)
	if i := slices.Index(n.ViewNames(), at.view); i >= 0 {
		return n.Views[i].Rows
	} else if at.step > 0 {
		return n.Steps[at.step-1].Result
	}
	return n.Result
}

func (st *store) readable(n *plan.Node) bool { return n.Sound && st.plan.Ready(n) == nil }

// read starts on the first of the pages that is missing, dropping a read of any other.
func (st *store) read(wanted []request) {
	i := slices.IndexFunc(wanted, func(r request) bool { return st.pages[r.pageID] == nil })
	if i < 0 {
		st.reading.Cancel()
		return
	}
	r, label := wanted[i], ""
	if st.reading.Running() && st.request == r {
		return
	}
	if st.request = r; !r.ahead {
		label = "Reading " + r.node
	}
	spot := st.spot(r.stop)
	ui.Start(st.sh, &st.reading, label, func(ctx context.Context, _ *ui.Progress) (engine.Preview, error) {
		return st.engine.Preview(ctx, spot, r.index*pageRows, pageRows)
	}, func(preview engine.Preview, err error) { st.file(r.pageID, preview, err) })
}

func (st *store) file(id pageID, preview engine.Preview, err error) {
	r := st.relation(id.stop)
	if err == nil && !slices.Equal(preview.Fields.Names(), r.Fields.Names()) {
		err = errChanged
		st.sh.Changed()
	}
	if err != nil {
		st.pages[id] = &page{err: err}
		return
	}
	if st.bytes > mostBytes {
		maps.DeleteFunc(st.pages, func(other pageID, _ *page) bool {
			return other.index < id.index-1 || other.index > id.index+1 || other.node != id.node
		})
		st.bytes = 0
	}
	const cellBytes = 24
	for _, row := range preview.Cells {
		for _, cell := range row {
			st.bytes += cellBytes + len(cell.Text)
		}
	}
	st.pages[id] = &page{cells: preview.Cells}
	st.learn(r, count{rows: preview.Total, exact: preview.Exact})
}

// forgetCancelled lets the pages that the user cancelled be read again.
func (st *store) forgetCancelled() {
	maps.DeleteFunc(st.pages, func(_ pageID, p *page) bool { return errors.Is(p.err, context.Canceled) })
}

// row returns one row at a stop, or nil if it has not been read.
func (st *store) row(at stop, row int64) []lake.Cell {
	if p := st.pages[pageID{at, row / pageRows}]; p != nil && int(row%pageRows) < len(p.cells) {
		return p.cells[row%pageRows]
	}
	return nil
}
