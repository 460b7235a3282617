package graph

import (
	"context"
	"slices"

	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/grid"
)

// rows is what the grid shows at one stop: its rows, compared with those at the stop that feeds it.
type rows struct {
	store    *store
	at       stop
	relation *plan.Relation

	before stop
	input  *plan.Relation // nil if there is nothing to compare with
	// aligned is true if each row comes from the input's row of the same number.
	aligned bool
	columns []column
	dropped int          // how many of the input's fields are gone
	changed map[int]bool // the columns in which a changed cell has been seen
	// olds holds, for each page that has been compared, the input's row for each of its rows, or nil.
	olds map[int64][][]lake.Cell
	// compared is the store's count of reads when olds were made.
	compared int

	length   int64
	from, to int64 // the rows in view
	inView   []int // the columns
	// row and record are where the cursor should go once the rows are there.
	row    int64
	record map[string]lake.Cell
}

// column is a field and its positions at the stop and in the input; -1 where it is absent.
type column struct {
	lake.Field
	now, was int
}

func newRows(st *store, at stop) *rows {
	n := st.node(at)
	r := &rows{store: st, at: at, relation: st.relation(at), changed: map[int]bool{}, olds: map[int64][][]lake.Cell{}, length: -1}
	switch {
	case at.view != "" || len(n.Inputs) == 0:
	case at.step > 1:
		r.before = stop{node: at.node, step: at.step - 1}
	default:
		r.before = resultOf(n.Inputs[0])
	}
	var old lake.Fields
	if r.before.node != "" {
		r.input = st.relation(r.before)
		base, _, _ := r.relation.Counted()
		inputBase, _, _ := r.input.Counted()
		old, r.aligned = r.input.Fields, base == inputBase
	}
	kept := make([]bool, len(old))
	for i, f := range r.relation.Fields {
		was := i // most fields stay where they are, and there may be a thousand
		if i >= len(old) || old[i].Name != f.Name {
			was = old.Index(f.Name)
		}
		if r.columns = append(r.columns, column{f, i, was}); was >= 0 {
			kept[was] = true
		}
	}
	for i, f := range old {
		if kept[i] {
			continue
		}
		if r.dropped++; r.aligned {
			r.columns = append(r.columns, column{f, -1, i})
		}
	}
	return r
}

// lead moves to the front the key, then what the stop's formulas read, then what it sets, so that a narrow screen shows them.
func (r *rows) lead() {
	n := r.store.node(r.at)
	formulas, about := n.Formulas, []string(nil)
	if r.at.step > 0 {
		formulas, about = n.Steps[r.at.step-1].Formulas, n.Steps[r.at.step-1].About
	}
	var read []string
	for _, f := range formulas {
		read = append(read, f.Reads...)
	}
	rank := func(c column) int {
		added := r.input != nil && c.was < 0
		return slices.Index([]bool{c.now >= 0 && lake.HasName(r.relation.Key, c.Name), c.now >= 0 && !added && lake.HasName(read, c.Name), c.now >= 0 && (added || lake.HasName(about, c.Name)), true}, true)
	}
	slices.SortStableFunc(r.columns, func(a, b column) int { return rank(a) - rank(b) })
}

// comparable reports whether a row can be paired with the one that it came from.
func (r *rows) comparable() bool {
	return r.aligned || r.input != nil && r.store.node(r.at).Kind == "update" && r.relation.Unique && lake.SameNames(r.relation.Key, r.input.Key)
}

// compare pairs the rows of a page with their inputs, once both are there.
func (r *rows) compare(index int64) {
	if r.compared != r.store.filed {
		r.compared = r.store.filed
		clear(r.olds)
	}
	now, was := r.store.pages[pageID{r.at, index}], r.store.pages[pageID{r.before, index}]
	if r.olds[index] != nil || now == nil || was == nil {
		return
	}
	olds := make([][]lake.Cell, len(now.cells))
	for at, row := range now.cells {
		i := at
		if !r.aligned {
			i = find(was.cells, r.input, keyOf(row, r.relation))
		}
		if i < 0 || i >= len(was.cells) {
			continue
		}
		for c, column := range r.columns {
			r.changed[c] = r.changed[c] || column.now >= 0 && column.was >= 0 && now.held[column.now] && was.held[column.was] && row[column.now] != was.cells[i][column.was]
		}
		olds[at] = was.cells[i]
	}
	if len(r.olds) > 2 {
		clear(r.olds)
	}
	r.olds[index] = olds
}

func keyOf(row []lake.Cell, r *plan.Relation) map[string]lake.Cell {
	key := map[string]lake.Cell{}
	for _, name := range r.Key {
		key[name] = row[r.Fields.Index(name)]
	}
	return key
}

// find returns the position of the first row with a key, or -1.
func find(cells [][]lake.Cell, r *plan.Relation, key map[string]lake.Cell) int {
	return slices.IndexFunc(cells, func(row []lake.Cell) bool {
		for name, cell := range key {
			if i := r.Fields.Index(name); i < 0 || row[i] != cell {
				return false
			}
		}
		return len(key) > 0
	})
}

// old returns what a cell was in the input, if it was something else.
func (r *rows) old(row int64, c int) (lake.Cell, bool) {
	olds, column, now := r.olds[row/pageRows], r.columns[c], r.store.row(r.at, row)
	if i := int(row % pageRows); now != nil && i < len(olds) && olds[i] != nil && r.store.holds(r.at, row, column.now) && r.store.holds(r.before, row, column.was) {
		return olds[i][column.was], olds[i][column.was] != now[column.now]
	}
	return lake.Cell{}, false
}

func (r *rows) cellMark(row int64, c int) grid.Mark {
	if _, changed := r.old(row, c); changed {
		return grid.Changed
	}
	return grid.Unmarked
}

func (r *rows) columnMark(c int) grid.Mark {
	switch column := r.columns[c]; {
	case r.input == nil:
	case column.now < 0:
		return grid.Dropped
	case column.was < 0:
		return grid.Added
	case r.changed[c] || !column.Type.Equal(r.input.Fields[column.was].Type):
		return grid.Changed
	}
	return grid.Unmarked
}

// request asks for the columns in view, or else the first, of a page at this stop or its input.
func (r *rows) request(at stop, index int64) request {
	wanted, last := request{pageID: pageID{at, index}}, 0
	for _, c := range r.inView {
		wanted.needed, last = append(wanted.needed, r.columns[c].Name), max(last, c)
	}
	first := max(last-manyFields*2/3, 0)
	for _, c := range r.columns[first:min(first+manyFields, len(r.columns))] {
		wanted.near = append(wanted.near, c.Name)
	}
	return wanted
}

// wanted lists the pages in view, those to compare them with, and the next if the view is near it.
func (r *rows) wanted() (wanted []request) {
	first, last := r.from/pageRows, max(r.to-1, r.from)/pageRows
	for index := first; index <= last; index++ {
		wanted = append(wanted, r.request(r.at, index))
	}
	for index := first; index <= last && r.comparable(); index++ {
		wanted = append(wanted, r.request(r.before, index))
		r.compare(index)
	}
	if total, known := r.store.count(r.relation); known && r.to%pageRows > pageRows*3/4 || r.to > 0 && r.to%pageRows == 0 {
		if next := last + 1; !total.exact || next*pageRows < total.rows {
			wanted = append(wanted, r.request(r.at, next))
		}
	}
	return wanted
}

// failure returns why a page in view could not be read, or nil.
func (r *rows) failure() error {
	for _, row := range []int64{r.from, max(r.to-1, r.from)} {
		if p := r.store.pages[pageID{r.at, row / pageRows}]; p != nil && p.err != nil {
			return p.err
		}
	}
	return nil
}

func (r *rows) Fields() lake.Fields {
	fields := make(lake.Fields, len(r.columns))
	for i, c := range r.columns {
		fields[i] = c.Field
	}
	return fields
}

func (r *rows) Len() int64 { return max(r.length, 0) }

func (r *rows) Want(from, to int64, columns []int) { r.from, r.to, r.inView = from, to, columns }

func (r *rows) At(row int64, c int) (lake.Cell, bool) {
	at, i := r.at, r.columns[c].now
	if i < 0 {
		at, i = r.before, r.columns[c].was
	}
	if r.store.holds(at, row, i) {
		return r.store.row(at, row)[i], true
	}
	return lake.Cell{}, false
}

// Read serves a row that is asked for before its page has come.
func (r *rows) Read(ctx context.Context, first int64, count int, columns []int) (result lake.Rows, err error) {
	read := map[stop]lake.Rows{}
	for _, c := range columns {
		at, name := r.at, r.columns[c].Name
		if r.columns[c].now < 0 {
			at = r.before
		}
		if _, done := read[at]; !done {
			preview, err := r.store.engine.Preview(ctx, r.store.spot(at), first, int64(count))
			if err != nil {
				return result, err
			}
			read[at] = preview.Rows
		}
		i := read[at].Fields.Index(name)
		if result.Cells == nil {
			result.Cells = make([][]lake.Cell, len(read[at].Cells))
		}
		if i < 0 || len(result.Cells) == 0 || len(read[at].Cells) != len(result.Cells) {
			return result, errChanged
		}
		for row, cells := range read[at].Cells {
			result.Cells[row] = append(result.Cells[row], cells[i])
		}
		result.Fields = append(result.Fields, r.columns[c].Field)
	}
	return result, nil
}
