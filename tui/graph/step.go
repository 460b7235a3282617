package graph

import (
	"slices"

	"tarn/engine/plan"
	"tarn/tui/dialog"
)

// neighbour returns the stop after or before the selected one, if there is one.
func (s *Screen) neighbour(by int) (stop, bool) {
	if step := s.at.step + by; s.at.step > 0 && step >= 1 && step <= len(s.node().Steps) {
		return stop{node: s.at.node, step: step}, true
	}
	i := s.picture.selected + by
	if i < 0 || i >= len(s.picture.shown) {
		return s.at, false
	}
	return s.entering(s.picture.shown[i], by), true
}

// entering returns the first stop of a node when going forward, and otherwise its last.
func (s *Screen) entering(n *plan.Node, by int) stop {
	if by > 0 && s.picture.hides[n] == nil {
		return stop{node: n.Name, step: min(1, len(n.Steps))}
	}
	return resultOf(n)
}

func (s *Screen) goTo(at stop) {
	s.at, s.stepped = at, true
	s.settle()
}

func (s *Screen) step(by int) {
	if at, ok := s.neighbour(by); ok {
		s.goTo(at)
	}
}

// goToBox selects the result of the node shown at a position, if there is one.
func (s *Screen) goToBox(i int) {
	if i >= 0 && i < len(s.picture.shown) && i != s.picture.selected {
		s.goTo(resultOf(s.picture.shown[i]))
	}
}

// follow steps along a connector: to the first reader, or to the main input.
func (s *Screen) follow(by int) {
	n := s.node()
	if at, _ := s.neighbour(by); at.node == n.Name && at.step != s.at.step {
		s.goTo(at)
		return
	}
	var next []*plan.Node
	if next = s.picture.readers[n]; by < 0 {
		next = nil
		for _, member := range append(slices.Clone(s.picture.hides[n]), n) {
			next = append(next, member.Inputs...)
		}
	}
	for _, other := range next {
		if other = s.picture.standIn(other); other != n {
			s.goTo(s.entering(other, by))
			return
		}
	}
}

func (s *Screen) climb(by int) {
	switch d, i := s.picture.diagram, s.picture.selected; {
	case s.inOutline():
		s.goToBox(i + by)
	case by < 0:
		s.goToBox(d.Above(i))
	default:
		s.goToBox(d.Below(i))
	}
}

func (s *Screen) inOutline() bool { return s.outlined || s.picture.diagram == nil }

func (s *Screen) nextView() {
	views := append(s.node().ViewNames(), "")
	at := s.at
	at.view = views[(slices.Index(views, at.view)+1)%len(views)]
	s.goTo(at)
}

func (s *Screen) findNode() {
	var options []dialog.Option
	for _, n := range s.Plan().Nodes {
		options = append(options, dialog.Option{Value: n.Name, Note: kindOf(n) + "  " + n.Label})
	}
	(&dialog.Picker{Heading: "Go to node", Options: options, Pick: func(name string) { s.goTo(stop{node: name}) }}).Open(s.sh)
}

// troubled returns the next node, going round, that has a problem or rows that it should not.
func (s *Screen) troubled() *plan.Node {
	nodes := s.Plan().Nodes
	at := slices.Index(nodes, s.node())
	for i := range nodes {
		if n := nodes[(at+1+i)%len(nodes)]; len(n.Problems) > 0 || s.store.alarming(n) {
			return n
		}
	}
	return nil
}

func (s *Screen) fold() {
	s.picture.toggle(s.node())
	s.settle()
}

func (s *Screen) foldAll() {
	n := s.node()
	s.picture.toggleAll()
	if into := s.picture.standIn(n); into != n {
		s.at = resultOf(into)
	}
	s.settle()
}

// showRows turns the grid to the selected stop, keeping the cursor on its record where it can.
func (s *Screen) showRows() {
	old := s.rows
	if old != nil && old.store == s.store && old.at == s.at {
		return
	}
	s.store.forgetCancelled()
	if s.rows = nil; !s.store.readable(s.node()) {
		return
	}
	r := s.rowsAt(s.at)
	if old != nil && old.length < 0 {
		r.row, r.record = old.row, old.record
	} else if old != nil {
		if cells := old.store.row(old.at, s.grid.Row()); cells != nil {
			r.record = keyOf(cells, old.relation)
		}
		r.row = s.grid.Row()
	}
	if old != nil && !sameRecords(old, r) {
		r.row = 0
	}
	r.from, r.to = r.row, r.row+1
	s.rows, s.grid.Key, s.grid.ColumnMark, s.grid.CellMark = r, r.relation.Key, r.columnMark, r.cellMark
	s.grid.SetKeeper(r)
	s.grid.GoToColumn(s.grid.Visible()[0])
}

func (s *Screen) rowsAt(at stop) *rows {
	r := newRows(s.store, at)
	if !s.ownOrder {
		r.lead()
	}
	return r
}

// sameRecords reports whether two stops have their records in the same places.
func sameRecords(a, b *rows) bool {
	baseA, _, _ := a.relation.Counted()
	baseB, _, _ := b.relation.Counted()
	return baseA == baseB || a.at == b.at
}

// fill gives the grid the rows that have come.
func (s *Screen) fill() {
	r := s.rows
	total, _ := s.store.count(r.relation)
	if r.length >= 0 {
		if r.length != total.rows {
			r.length = total.rows
			s.grid.SetKeeper(r)
		}
		return
	}
	p := s.store.pages[pageID{r.at, r.row / pageRows}]
	if p == nil || p.err != nil {
		return
	}
	if cells := s.store.row(r.at, r.row); cells == nil || find(p.cells[r.row%pageRows:][:1], r.relation, r.record) < 0 {
		if i := find(p.cells, r.relation, r.record); i >= 0 {
			r.row += int64(i) - r.row%pageRows
		}
	}
	r.length = total.rows
	s.grid.SetKeeper(r)
	s.grid.GoToRow(r.row)
}

// work starts whatever is most wanted: the rows in view, then those of the stops on either side, then counts.
func (s *Screen) work() {
	var wanted []request
	if r := s.rows; r != nil {
		wanted = r.wanted()
		for _, by := range []int{1, -1} {
			// Only rows that need no sort or join are cheap enough to read unasked.
			if at, ok := s.neighbour(by); ok && s.store.readable(s.store.node(at)) && s.store.relation(at).Steady && r.failure() == nil {
				if s.store.pages[pageID{at, 0}] == nil {
					ahead := s.rowsAt(at).request(at, 0)
					ahead.ahead = true
					wanted = append(wanted, ahead)
				}
			}
		}
	}
	s.store.read(wanted)
	if s.rows == nil || s.rows.failure() == nil {
		s.store.countNext(s.at, s.picture.shown, s.picture.selected)
	}
}
