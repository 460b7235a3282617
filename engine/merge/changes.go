package merge

import (
	"cmp"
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
	// unsure is an added row of a revision whose key is stored, perhaps for a row that the batch still has;
	// or a row of an unstaged batch whose key is null.
	unsure
)

const (
	// changesTable holds each row that is not unchanged: its fate, where it is stored, and its new values.
	changesTable = lake.HiddenPrefix + "_changes"
	fateColumn   = lake.HiddenPrefix + "_fate"
	inBatch      = lake.HiddenPrefix + "_in_batch"
	wasInBatch   = lake.HiddenPrefix + "_was_in_batch"
)

// on is the condition under which a row of the batch, b, meets a stored one, t.
func (m *merger) on() string {
	return sqltext.Each(m.out.Match, " AND ", func(name string) string { return sqltext.Column("b", name) + " = " + sqltext.Column("t", name) })
}

// merge compares the batch with the stored rows, and writes only what changes.
func (m *merger) merge(ctx context.Context) (lake.Files, error) {
	if m.unstaged != "" {
		m.phase("computing and comparing", 0, 0.75)
	} else {
		m.phase("comparing", 0.5, 0.75)
	}
	stored, err := m.candidates(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.checkStored(ctx, stored); err != nil {
		return nil, err
	}
	if err := m.DB.Exec(ctx, m.changesSQL(stored)); err != nil {
		return nil, err
	}
	lost, err := m.tally(ctx)
	if err != nil || !m.counts.Changed() {
		return m.stored, err
	}
	m.phase("writing", 0.75, 1)
	return m.settle(ctx, lost)
}

// sweeps reports whether every stored row that the batch's files lack is deleted.
func (m *merger) sweeps() bool { return m.out.DeleteMissing && m.revision == nil }

// many reports whether a batch is so large that finding its rows first would save little, and take much memory.
func (m *merger) many(rows int64) bool {
	const share, most = 8, 4_000_000
	return rows > min(m.stored.Rows()/share+2, most)
}

// candidates returns a scan, with positions, of at least the stored rows that the batch bears on.
func (m *merger) candidates(ctx context.Context) (string, error) {
	sought := m.batch
	if m.revision != nil {
		sought = slices.Concat(sought, m.revision.gone)
	}
	if m.local() == nil || m.sweeps() || m.unstaged != "" || weight(m.stored...) <= m.small() || m.many(sought.Rows()) {
		return sqltext.ScanPositions(m.fields, m.stored), nil
	}
	found, err := m.index(m.out.Match).Locate(ctx, m.stored, sought)
	return sqltext.ScanAt(m.fields, m.stored, found), err
}

// oldValue returns a field's value in the stored row.
func (m *merger) oldValue(name string) string {
	if m.writeBack {
		return plan.OldColumn(m.fields.Index(name))
	}
	return sqltext.Column("t", name)
}

// newValue returns a field's value in a row that is written.
func (m *merger) newValue(name string) string {
	batch, stored := sqltext.Column("b", name), m.oldValue(name)
	switch {
	case m.out.GenerateIDs && name == m.out.Definition.Key[0]:
		return "coalesce(" + batch + ", " + stored + ")"
	case m.out.Mode == plan.Overwrite || slices.Contains(m.out.Mapped, name):
		return batch
	default:
		return stored
	}
}

// fate is the SQL for what becomes of one of the pairs.
func (m *merger) fate() string {
	differs := "false"
	for _, f := range m.fields.Without(m.out.Match...) {
		if value, old := m.newValue(f.Name), m.oldValue(f.Name); value != old {
			differs += " OR " + value + " IS DISTINCT FROM " + old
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
		b, t := sqltext.Column("b", modified), m.oldValue(modified)
		changed = fmt.Sprintf("CASE WHEN coalesce(%s < %s, %[2]s IS NOT NULL) THEN %d ELSE %d END", b, t, superseded, updated)
	}
	keyless, doubt := "false", "false"
	if m.unstaged != "" {
		keyless = sqltext.Each(m.out.Match, " OR ", func(name string) string { return sqltext.Column("b", name) + " IS NULL" })
	}
	if m.revision != nil && !m.out.Distinct {
		doubt = wasInBatch + " IS NULL"
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL THEN %d WHEN %s THEN %d WHEN %s IS NULL THEN %d WHEN %s THEN %d WHEN %s THEN %s ELSE %d END",
		inBatch, deleted, keyless, unsure, sqltext.RowColumn, unmatched, doubt, unsure, differs, changed, unchanged)
}

// pairs is a FROM clause that puts the batch's rows, b, beside the stored ones, t.
func (m *merger) pairs(stored string) string {
	batch, join := fmt.Sprintf("SELECT *, true AS %s FROM (%s)", inBatch, cmp.Or(m.unstaged, sqltext.Scan(m.fields, m.batch))), "LEFT"
	switch {
	case m.writeBack:
		return "(" + batch + ") AS b"
	case m.sweeps():
		join = "FULL"
	case m.revision != nil:
		batch = m.revisedBatch()
	}
	return fmt.Sprintf("(%s) AS b %s JOIN (%s) AS t ON %s", batch, join, stored, m.on())
}

func (m *merger) changesSQL(stored string) string {
	values := sqltext.Each(m.fields, ", ", func(f lake.Field) string { return sqltext.As(m.newValue(f.Name), f.Name) })
	return fmt.Sprintf(`SET preserve_insertion_order = false;
CREATE OR REPLACE TEMP TABLE %s AS SELECT %s AS %s, %s, %s, %s
FROM %s WHERE %[3]s <> %[8]d;
SET preserve_insertion_order = true`,
		changesTable, m.fate(), fateColumn, sqltext.FileColumn, sqltext.RowColumn, values, m.pairs(stored), unchanged)
}

// tally counts the changes, and returns how many rows each stored file loses.
func (m *merger) tally(ctx context.Context) (lost []int64, err error) {
	rows, err := m.DB.Rows(ctx, fmt.Sprintf("SELECT %s, %s, count(*) FROM %s GROUP BY 1, 2", fateColumn, sqltext.FileColumn, changesTable))
	if err != nil {
		return nil, err
	}
	var by [unsure + 1]int64
	lost = make([]int64, len(m.stored))
	for _, row := range rows.Cells {
		fate, count := duck.Integer(row[0]), duck.Integer(row[2])
		if by[fate] += count; fate == updated || fate == deleted {
			lost[duck.Integer(row[1])] += count
		}
	}
	if by[unsure] > 0 {
		return nil, ErrUnsure
	}
	c, size := &m.counts, m.batch.Rows()
	switch {
	case m.revision != nil:
		size += m.revision.kept
	case m.unstaged != "" && m.sweeps():
		size = m.stored.Rows() - by[deleted] + by[inserted]
	case m.unstaged != "":
		size, _ = m.out.Batch.KnownRows()
	}
	c.Inserted, c.Updated, c.Deleted, c.Rejected = by[inserted], by[updated], by[deleted], by[rejected]
	c.Superseded += by[superseded]
	c.Unchanged = size - c.Inserted - c.Updated - c.Rejected - by[superseded]
	if m.out.Mode == plan.Delete {
		c.Unchanged -= c.Deleted
	}
	if m.out.Mode == plan.Upsert && !m.out.DeleteMissing {
		c.NotInBatch = m.stored.Rows() - (size - c.Inserted)
	}
	return lost, nil
}
