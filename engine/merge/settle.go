package merge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// lostRows selects the places of the stored rows that are updated or deleted.
var lostRows = fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s IN (%d, %d)", sqltext.FileColumn, sqltext.RowColumn, changesTable, fateColumn, updated, deleted)

// settle returns the object's files after the changes, given how many rows each
// stored file loses. A file of a large object gets a deletion vector until a
// quarter of it is deleted. Otherwise what is left of it is written with the new rows.
func (m *merger) settle(ctx context.Context, lost []int64) (lake.Files, error) {
	newRows := m.counts.Inserted + m.counts.Updated
	like := m.batch
	if m.unstaged != "" {
		like = m.stored
	}
	toWrite := newRows * weight(like...) / max(like.Rows(), 1)
	before := weight(m.stored...)
	after := toWrite + before - before*(m.counts.Updated+m.counts.Deleted)/max(m.stored.Rows(), 1)
	crowded := m.crowded(m.stored, mostSmallFiles-1)

	var kept, replaced lake.Files
	var replacedPlaces []int
	marked := map[int]int{} // by place in m.stored, the place in kept
	for i, f := range m.stored {
		_, folds := crowded.Find(f.Path)
		markable := m.Vectors && after > m.large() && len(m.Definition.Key) > 0 && 4*(f.Deleted.Count+lost[i]) <= f.Rows+f.Deleted.Count
		switch {
		case lost[i] == f.Rows:
		case after <= m.small() || folds || lost[i] > 0 && !markable:
			replaced, replacedPlaces = append(replaced, f), append(replacedPlaces, i)
			toWrite += weight(f) * (f.Rows - lost[i]) / f.Rows
		default:
			if lost[i] > 0 {
				marked[i] = len(kept)
			}
			kept = append(kept, f)
		}
	}
	if err := errors.Join(replaced.Verify(), m.mark(ctx, kept, marked)); err != nil {
		return nil, err
	}
	whole := len(m.out.Mapped) == len(m.fields) || m.counts.Updated == 0 || m.out.Mode == plan.Overwrite
	switch {
	case len(replaced) == 0 && newRows == 0:
		return kept, nil
	case len(replaced) == 0 && newRows == m.batch.Rows() && whole && !m.out.GenerateIDs && m.batch[0].Fields == len(m.fields) && after > m.small():
		return append(kept, m.batch...), nil // they are the new rows already
	}
	survivors := fmt.Sprintf("SELECT %s FROM (%s) AS t ANTI JOIN (%s) AS c ON c.%s = list_extract([%s]::BIGINT[], t.%[4]s + 1) AND c.%[6]s = t.%[6]s",
		sqltext.Columns("t", m.fields.Names()), sqltext.ScanPositions(m.fields, replaced), lostRows,
		sqltext.FileColumn, sqltext.Each(replacedPlaces, ", ", strconv.Itoa), sqltext.RowColumn)
	written, err := m.write(ctx, survivors+"\nUNION ALL "+m.newRowsSQL(), min(toWrite, after))
	return append(kept, written...), err
}

// mark gives some of the kept files deletion vectors that add the rows that they lose.
func (m *merger) mark(ctx context.Context, kept lake.Files, places map[int]int) (err error) {
	if len(places) == 0 {
		return nil
	}
	var order []int
	var sets []*lake.Positions
	byFile := make([]*lake.Positions, len(m.stored))
	for i, f := range m.stored {
		if at, ok := places[i]; ok {
			if byFile[i], err = f.Deleted.Read(); err != nil {
				return err
			}
			order, sets = append(order, at), append(sets, byFile[i])
		}
	}
	var mu sync.Mutex
	err = m.DB.EachPlace(ctx, lostRows, "0", func(p duck.Places) error {
		mu.Lock()
		defer mu.Unlock()
		for row, file := range p.Files {
			if set := byFile[file]; set != nil {
				set.Add(p.Positions[row])
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	scratch, err := m.DB.Scratch()
	if err != nil {
		return err
	}
	vectors, err := lake.StageVectors(scratch, sets...)
	for i, v := range vectors {
		f := &kept[order[i]]
		f.Rows, f.Deleted = f.Rows+f.Deleted.Count-v.Count, v
	}
	return err
}

// newRowsSQL selects the inserted and updated rows, giving ids to those that need them.
func (m *merger) newRowsSQL() string {
	values := sqltext.Each(m.fields, ", ", func(f lake.Field) string {
		name := sqltext.Ident(f.Name)
		switch {
		case !m.out.GenerateIDs || f.Name != m.Definition.Key[0]:
			return name
		case f.Type.Kind == lake.Text:
			return "coalesce(" + name + ", uuid()::VARCHAR)"
		default:
			highest := fmt.Sprintf("(SELECT coalesce(max(%s), 0) FROM (%s))", name, sqltext.Scan(m.fields, slices.Concat(m.stored, m.batch)))
			return fmt.Sprintf("coalesce(%s, %s + row_number() OVER (PARTITION BY %[1]s IS NULL ORDER BY %[3]s))", name, highest, sqltext.Columns("", m.fields.Names()))
		}
	})
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s IN (%d, %d)", values, changesTable, fateColumn, inserted, updated)
}
