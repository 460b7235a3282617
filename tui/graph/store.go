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
	// manyFields is the most fields that a page is read with at once.
	manyFields = 48
)

// store keeps the rows and counts of one plan. Each is filed under the stop
// that it was read for, so a reply can never show at another.
type store struct {
	sh     *ui.Shell
	engine *engine.Engine
	checked

	pages   map[pageID]*page
	bytes   int
	filed   int // how many reads have come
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
	// held says which fields have been read.
	held []bool
	err  error
}

// request is a page to read. One that is only read ahead does not show as work.
type request struct {
	pageID
	ahead bool
	// needed names the fields in view, and near those that are worth reading with them.
	needed, near []string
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
	i := slices.IndexFunc(wanted, st.lacks)
	if i < 0 {
		st.reading.Cancel()
		return
	}
	r, label := wanted[i], ""
	if !r.ahead {
		label = "Reading " + r.node
	}
	fields, spot := st.relation(r.stop).Fields, st.spot(r.stop)
	if under := st.request; st.reading.Running() && under.pageID == r.pageID && (len(fields) <= manyFields || lake.HasNames(slices.Concat(under.needed, under.near), r.needed)) {
		st.request.ahead = r.ahead
		st.sh.Relabel(&st.reading, label)
		return
	}
	if st.request = r; len(fields) > manyFields {
		spot.Only = slices.Concat(r.needed, r.near, st.relation(r.stop).Key, fields[:1].Names())
	}
	ui.Start(st.sh, &st.reading, label, func(ctx context.Context, _ *ui.Progress) (engine.Preview, error) {
		return st.engine.Preview(ctx, spot, r.index*pageRows, pageRows)
	}, func(preview engine.Preview, err error) { st.file(r.pageID, spot.Only, preview, err) })
}

func (st *store) lacks(r request) bool {
	p, fields := st.pages[r.pageID], st.relation(r.stop).Fields
	return p == nil || p.err == nil && slices.ContainsFunc(r.needed, func(name string) bool {
		i := fields.Index(name)
		return i >= 0 && !p.held[i]
	})
}

// file keeps the fields that were read of a page, beside any that it has already.
func (st *store) file(id pageID, only []string, preview engine.Preview, err error) {
	r := st.relation(id.stop)
	asked := slices.DeleteFunc(r.Fields.Names(), func(name string) bool { return only != nil && !lake.HasName(only, name) })
	if err == nil && !slices.Equal(preview.Fields.Names(), asked) {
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
	p := st.pages[id]
	if p == nil || p.err != nil || len(p.cells) != len(preview.Cells) {
		p = &page{held: make([]bool, len(r.Fields))}
		for range preview.Cells {
			p.cells = append(p.cells, make([]lake.Cell, len(r.Fields)))
			st.bytes += cellBytes * len(r.Fields)
		}
	}
	for c, name := range asked {
		i := r.Fields.Index(name)
		for row, cells := range preview.Cells {
			p.cells[row][i] = cells[c]
			st.bytes += len(cells[c].Text)
		}
		p.held[i] = true
	}
	st.pages[id] = p
	st.filed++
	st.learn(r, count{rows: preview.Total, exact: preview.Exact})
}

// forgetCancelled lets the pages that the user cancelled be read again.
func (st *store) forgetCancelled() {
	maps.DeleteFunc(st.pages, func(_ pageID, p *page) bool { return errors.Is(p.err, context.Canceled) })
}

// holds reports whether a field of a row has been read.
func (st *store) holds(at stop, row int64, field int) bool {
	return field >= 0 && st.row(at, row) != nil && st.pages[pageID{at, row / pageRows}].held[field]
}

// row returns one row at a stop, or nil if it has not been read.
func (st *store) row(at stop, row int64) []lake.Cell {
	if p := st.pages[pageID{at, row / pageRows}]; p != nil && int(row%pageRows) < len(p.cells) {
		return p.cells[row%pageRows]
	}
	return nil
}
