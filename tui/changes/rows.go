package changes

import (
	"context"
	"errors"
	"slices"
	"sync"

	"tarn/engine"
	"tarn/lake"
	"tarn/tui/grid"
)

// pageRows is large, since each read compares and sorts all the changed files again.
const pageRows = 2048

// rows is a grid.Source of the rows with one fate.
type rows struct {
	engine  *engine.Engine
	diff    engine.Difference
	fate    engine.Fate
	length  int64
	fields  lake.Fields
	columns []column

	mu    sync.Mutex
	pages map[int64][]engine.DiffRow
}

// column is a place in a DiffRow, on its old side or else its latest.
type column struct {
	at  int
	old bool
}

// newRows lays out the key, then each field that any update changed beside its old value, then the rest.
func newRows(e *engine.Engine, d engine.Difference, tally engine.Tally, fate engine.Fate) *rows {
	r := &rows{engine: e, diff: d, fate: fate, length: tally.Of(fate), pages: map[int64][]engine.DiffRow{}}
	all := d.Fields()
	add := func(f lake.Field, c column) { r.fields, r.columns = append(r.fields, f), append(r.columns, c) }
	var rest []int
	for i, f := range all {
		switch {
		case i < len(d.Key()):
			add(f, column{at: i})
		case fate == engine.Updated && tally.Cells[i] > 0:
			was := lake.Field{Name: f.Name + " (old)", Type: f.Type}
			for all.Index(was.Name) >= 0 {
				was.Name += "'"
			}
			add(was, column{i, true})
			add(f, column{at: i})
		default:
			rest = append(rest, i)
		}
	}
	for _, i := range rest {
		add(all[i], column{at: i})
	}
	return r
}

func (r *rows) Fields() lake.Fields { return r.fields }
func (r *rows) Len() int64          { return r.length }

func (r *rows) held(row int64) (engine.DiffRow, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if page := r.pages[row/pageRows]; int(row%pageRows) < len(page) {
		return page[row%pageRows], true
	}
	return engine.DiffRow{}, false
}

func (r *rows) row(ctx context.Context, row int64) (engine.DiffRow, error) {
	if held, ok := r.held(row); ok {
		return held, nil
	}
	var page []engine.DiffRow
	err := r.engine.Diff(ctx, r.diff, []engine.Fate{r.fate}, row-row%pageRows, pageRows, func(row engine.DiffRow) error {
		page = append(page, engine.DiffRow{Fate: row.Fate, Old: slices.Clone(row.Old), New: slices.Clone(row.New)})
		return nil
	})
	if err == nil && int(row%pageRows) >= len(page) {
		err = errors.New("there are fewer changed rows than were counted")
	}
	if err != nil {
		return engine.DiffRow{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pages[row/pageRows] = page
	return page[row%pageRows], nil
}

func (r *rows) Read(ctx context.Context, first int64, count int, columns []int) (result lake.Rows, err error) {
	for _, c := range columns {
		result.Fields = append(result.Fields, r.fields[c])
	}
	for at := first; at < min(first+int64(count), r.length); at++ {
		row, err := r.row(ctx, at)
		if err != nil {
			return result, err
		}
		cells := make([]lake.Cell, len(columns))
		for i, c := range columns {
			if cells[i] = row.Latest()[r.columns[c].at]; r.columns[c].old {
				cells[i] = row.Old[r.columns[c].at]
			}
		}
		result.Cells = append(result.Cells, cells)
	}
	return result, nil
}

// mark leaves an old cell plain, as a − before a number would read as its sign.
func (r *rows) mark(at int64, c int) grid.Mark {
	if row, ok := r.held(at); ok && row.Changed(r.columns[c].at) && !r.columns[c].old {
		return grid.Changed
	}
	return grid.Unmarked
}
