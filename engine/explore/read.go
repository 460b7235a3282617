package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tarn/engine/duck"
	"tarn/lake"
	"tarn/lake/window"
)

// Read returns up to count rows from row first. columns are positions in Fields; nil means all.
func (t *Table) Read(ctx context.Context, first int64, count int, columns []int) (lake.Rows, error) {
	first = min(first, t.length)
	if end := min(first+int64(count), t.length); end <= int64(len(t.head)) {
		return project(lake.Rows{Fields: t.fields, Cells: t.head[first:end]}, columns), nil
	}
	t.mu.Lock()
	stored := t.stored
	t.mu.Unlock()
	if start := t.length - int64(len(t.head)); stored == nil && first >= start {
		tail, err := t.readTail(ctx)
		if err != nil {
			return lake.Rows{}, err
		}
		tail = tail[first-start:]
		return project(lake.Rows{Fields: t.fields, Cells: tail[:min(count, len(tail))]}, columns), nil
	}
	var unreadable error
	if stored != nil {
		rows, err := stored.Read(ctx, first, count, columns)
		if unreadable = err; !errors.Is(err, window.ErrUnreadable) {
			return rows, err
		}
	}
	stored, err := t.copy(ctx)
	if err != nil {
		return lake.Rows{}, firstCause(ctx, unreadable, err)
	}
	return stored.Read(ctx, first, count, columns)
}

// readTail finds the last rows as the first of the opposite order, which needs no full sort.
func (t *Table) readTail(ctx context.Context) ([][]lake.Cell, error) {
	t.storing.Lock()
	defer t.storing.Unlock()
	if t.tail != nil {
		return t.tail, nil
	}
	opposite := slices.Clone(t.order)
	for i := range opposite {
		opposite[i].Descending = !opposite[i].Descending
	}
	err := t.query(func(db *duck.DB) error {
		rows, err := db.Rows(ctx, fmt.Sprintf("%s LIMIT %d", t.sorted(opposite), len(t.head)))
		if err != nil {
			return err
		} else if len(rows.Cells) < len(t.head) {
			return t.changed()
		}
		slices.Reverse(rows.Cells)
		t.tail = rows.Cells
		return nil
	})
	return t.tail, err
}

func (t *Table) changed() error {
	return fmt.Errorf("%s has changed since it was opened; open it again", t.Name)
}

// firstCause prefers the grid reader's reason, which names the file and the column, when both readers fail.
func firstCause(ctx context.Context, unreadable, engine error) error {
	if unreadable == nil || ctx.Err() != nil {
		return engine
	}
	return unreadable
}

func project(rows lake.Rows, columns []int) lake.Rows {
	if columns == nil {
		return rows
	}
	projected := lake.Rows{Fields: pick(rows.Fields, columns)}
	for _, row := range rows.Cells {
		projected.Cells = append(projected.Cells, pick(row, columns))
	}
	return projected
}

func pick[S ~[]T, T any](items S, positions []int) S {
	picked := make(S, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}

// copy has the engine write the rows to a file of our own, once.
func (t *Table) copy(ctx context.Context) (*window.Table, error) {
	t.storing.Lock()
	defer t.storing.Unlock()
	if t.copied {
		return t.stored, nil
	}
	if err := t.queryable(); err != nil {
		return nil, err
	}
	var written lake.Files
	dir, err := t.explorer.keeping(func(db *duck.DB) (err error) {
		if written, err = db.WriteInOrder(ctx, t.ordered, t.fields); err == nil && written.Rows() != t.length {
			return t.changed()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stored, t.copied, t.dirs = window.OpenFiles(t.fields, written), true, append(t.dirs, dir)
	return t.stored, nil
}

// files returns Parquet files that hold exactly the table's rows.
func (t *Table) files(ctx context.Context) (*window.Table, error) {
	t.mu.Lock()
	stored := t.stored
	t.mu.Unlock()
	if stored == nil {
		return t.copy(ctx)
	}
	return stored, nil
}
