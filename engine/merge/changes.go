package merge

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// What becomes of a row, as the table of changes records it.
const (
	unchanged = iota
	inserted
	updated
	deleted
	rejected
	superseded
)

const (
	// changesTable holds each row that is not unchanged: its fate, where it is stored, and its new values.
	changesTable = lake.HiddenPrefix + "_changes"
	fateColumn   = lake.HiddenPrefix + "_fate"
	inBatch      = lake.HiddenPrefix + "_in_batch"
)

// on is the condition under which a row of the batch, b, meets a stored one, t.
func (m *merger) on() string {
	return sqltext.Each(m.out.Match, " AND ", func(name string) string { return sqltext.Column("b", name) + " = " + sqltext.Column("t", name) })
}

// merge compares the batch with the stored rows, and rewrites only the files that it changes.
func (m *merger) merge(ctx context.Context) (lake.Files, error) {
	m.phase("comparing", 0.5, 0.75)
	if err := m.checkStored(ctx); err != nil {
		return nil, err
	}
	if err := m.db.Exec(ctx, m.changesSQL()); err != nil {
		return nil, err
	}
	touched, err := m.tally(ctx)
	if err != nil || !m.counts.Changed() {
		return m.stored, err
	}
	m.phase("writing", 0.75, 1)
	return m.rewrite(ctx, touched)
}

// newValue returns a field's value in a row that is written.
func (m *merger) newValue(name string) string {
	batch, stored := sqltext.Column("b", name), sqltext.Column("t", name)
	switch {
	case m.out.GenerateIDs && name == m.out.Definition.Key[0]:
		return "coalesce(" + batch + ", " + stored + ")"
	case m.out.Mode == plan.Overwrite || slices.Contains(m.out.Mapped, name):
		return batch
	default:
		return stored
	}
}

func (m *merger) changesSQL() string {
	differs := "false"
	for _, f := range m.fields.Without(m.out.Match...) {
		if value, stored := m.newValue(f.Name), sqltext.Column("t", f.Name); value != stored {
			differs += " OR " + value + " IS DISTINCT FROM " + stored
		}
	}
	unmatched, changed := inserted, strconv.Itoa(updated)
	switch m.out.Mode {
	case plan.Update:
		unmatched = rejected
	case plan.Insert:
		changed = strconv.Itoa(rejected)
	case plan.Delete:
		unmatched, differs, changed = unchanged, "true", strconv.Itoa(deleted)
	}
	if modified := m.out.Definition.RecordModified; slices.Contains(m.out.Mapped, modified) && (m.out.Mode == plan.Upsert || m.out.Mode == plan.Update) {
		b, t := sqltext.Column("b", modified), sqltext.Column("t", modified)
		changed = fmt.Sprintf("CASE WHEN coalesce(%s < %s, %[2]s IS NOT NULL) THEN %d ELSE %d END", b, t, superseded, updated)
	}
	join := "LEFT"
	if m.out.DeleteMissing {
		join = "FULL"
	}
	fate := fmt.Sprintf("CASE WHEN %s IS NULL THEN %d WHEN t.%s IS NULL THEN %d WHEN %s THEN %s ELSE %d END",
		inBatch, deleted, sqltext.RowColumn, unmatched, differs, changed, unchanged)
	values := sqltext.Each(m.fields, ", ", func(f lake.Field) string { return sqltext.As(m.newValue(f.Name), f.Name) })
	return fmt.Sprintf(`SET preserve_insertion_order = false;
CREATE OR REPLACE TEMP TABLE %s AS SELECT %s AS %s, t.%s, t.%s, %s
FROM (SELECT *, true AS %s FROM (%s)) AS b %s JOIN (%s) AS t ON %s WHERE %[3]s <> %[12]d;
SET preserve_insertion_order = true`,
		changesTable, fate, fateColumn, sqltext.FileColumn, sqltext.RowColumn, values,
		inBatch, sqltext.Scan(m.fields, m.batch), join, sqltext.ScanPositions(m.fields, m.stored), m.on(), unchanged)
}

// tally counts the changes, and returns the places in m.stored of the files that lose rows.
func (m *merger) tally(ctx context.Context) (touched []int, err error) {
	rows, err := m.db.Rows(ctx, fmt.Sprintf("SELECT %s, %s, count(*) FROM %s GROUP BY ALL", fateColumn, sqltext.FileColumn, changesTable))
	if err != nil {
		return nil, err
	}
	var by [superseded + 1]int64
	for _, row := range rows.Cells {
		fate := duck.Integer(row[0])
		if by[fate] += duck.Integer(row[2]); fate == updated || fate == deleted {
			touched = append(touched, int(duck.Integer(row[1])))
		}
	}
	c := &m.counts
	c.Inserted, c.Updated, c.Deleted, c.Rejected = by[inserted], by[updated], by[deleted], by[rejected]
	c.Superseded += by[superseded]
	c.Unchanged = m.batch.Rows() - c.Inserted - c.Updated - c.Rejected - by[superseded]
	if m.out.Mode == plan.Delete {
		c.Unchanged -= c.Deleted
	}
	if m.out.Mode == plan.Upsert && !m.out.DeleteMissing {
		c.NotInBatch = m.stored.Rows() - (m.batch.Rows() - c.Inserted)
	}
	return touched, nil
}

// rewrite writes the new rows together with what is left of the touched files.
func (m *merger) rewrite(ctx context.Context, touched []int) (lake.Files, error) {
	total := m.stored.Rows() + m.counts.Inserted - m.counts.Deleted
	small := slices.DeleteFunc(slices.Clone(m.stored), func(f lake.File) bool { return !isSmall(f) })
	var kept, replaced lake.Files
	var places []int
	for i, f := range m.stored {
		if total <= smallRows || slices.Contains(touched, i) || len(small) >= mostSmallFiles && isSmall(f) {
			replaced, places = append(replaced, f), append(places, i)
		} else {
			kept = append(kept, f)
		}
	}
	survivors := fmt.Sprintf("SELECT %s FROM (%s) AS t ANTI JOIN (FROM %s WHERE %s IN (%d, %d)) AS c ON c.%s = list_extract([%s]::BIGINT[], t.%[7]s + 1) AND c.%[9]s = t.%[9]s",
		sqltext.Columns("t", m.fields.Names()), sqltext.ScanPositions(m.fields, replaced), changesTable, fateColumn, updated, deleted,
		sqltext.FileColumn, sqltext.Each(places, ", ", strconv.Itoa), sqltext.RowColumn)
	written, err := write(ctx, m.db, m.out.Definition, survivors+"\nUNION ALL "+m.newRowsSQL(), total-kept.Rows())
	return append(kept, written...), err
}

// newRowsSQL selects the inserted and updated rows, giving ids to those that need them.
func (m *merger) newRowsSQL() string {
	values := sqltext.Each(m.fields, ", ", func(f lake.Field) string {
		name := sqltext.Ident(f.Name)
		switch {
		case !m.out.GenerateIDs || f.Name != m.out.Definition.Key[0]:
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
