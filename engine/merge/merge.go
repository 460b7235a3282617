// Package merge works out what an output's batch does to its object, and
// stages the files that result. It commits nothing.
package merge

import (
	"context"
	"slices"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// smallRows is the size up to which an object is kept as one file in key
// order. Rewriting that much takes no noticeable time. Tests lower it.
var smallRows int64 = 100_000

// mostSmallFiles is how many small files a large object gathers before a write folds them together.
const mostSmallFiles = 8

// Result is an object after an output.
type Result struct {
	Files lake.Files
	catalog.Counts
}

// Phase is told what the merge is about to do, and which part of the whole that is.
type Phase func(doing string, from, to float64)

type merger struct {
	db     *duck.DB
	out    *plan.Output
	fields lake.Fields
	stored lake.Files
	batch  lake.Files
	phase  Phase
	counts catalog.Counts
}

// Apply merges the rows of query, which is out.Batch, into the stored files.
// If nothing changes it returns those same files. A fault in the keys is a *KeyError.
func Apply(ctx context.Context, db *duck.DB, out *plan.Output, query string, stored lake.Files, phase Phase) (Result, error) {
	m := &merger{db: db, out: out, fields: out.Definition.Fields, stored: stored, batch: out.Staged, phase: phase}
	if err := m.stage(ctx, query); err != nil {
		return Result{}, err
	}
	apply := m.keyed
	if len(out.Match) == 0 {
		apply = m.keyless
	}
	files, err := apply(ctx)
	return Result{Files: files, Counts: m.counts}, err
}

// stage computes the batch once, into files that often become the object's own.
func (m *merger) stage(ctx context.Context, query string) (err error) {
	if len(m.stored) == 0 {
		m.phase("computing", 0, 0.8)
	} else {
		m.phase("computing", 0, 0.4)
	}
	switch {
	case len(m.batch) > 0:
	case len(m.out.Match) == 0 && m.out.Batch.Steady:
		m.batch, err = m.db.WriteInOrder(ctx, query, m.out.Batch.Fields)
	default:
		m.batch, err = m.db.WriteFiles(ctx, query, m.out.Batch.Fields)
	}
	return err
}

func (m *merger) keyed(ctx context.Context) (files lake.Files, err error) {
	if err := m.checkBatch(ctx); err != nil {
		return nil, err
	}
	if adds := m.out.Mode != plan.Update && m.out.Mode != plan.Delete; adds && len(m.stored) == 0 && !m.out.GenerateIDs {
		m.counts.Inserted = m.batch.Rows()
		files, err = m.adopt(ctx)
	} else {
		files, err = m.merge(ctx)
	}
	// Rows matched on other fields may still collide on the key.
	if key := m.out.Definition.Key; err == nil && m.counts.Changed() && !lake.SameNames(m.out.Match, key) {
		err = CheckKey(ctx, m.db, m.out.Definition, files)
	}
	return files, err
}

// adopt makes the batch the object's files, rewriting it only to sort a small one or shed hidden fields.
func (m *merger) adopt(ctx context.Context) (lake.Files, error) {
	inOrder := len(m.out.Match) == 0 && m.out.Batch.Steady
	if len(m.batch) == 0 || m.batch[0].Fields == len(m.fields) && (inOrder || m.batch.Rows() > smallRows) {
		return m.batch, nil
	}
	m.phase("writing", 0.9, 1)
	return write(ctx, m.db, m.out.Definition, sqltext.Scan(m.fields, m.batch), m.batch.Rows())
}

// write stages about that many rows of an object: in one sorted file if they are few.
func write(ctx context.Context, db *duck.DB, d lake.Definition, query string, rows int64) (lake.Files, error) {
	if rows > smallRows {
		return db.WriteFiles(ctx, query, d.Fields)
	}
	order := d.Key
	if len(order) == 0 {
		order = d.Fields.Names()
	}
	return db.WriteInOrder(ctx, "SELECT * FROM ("+query+") ORDER BY "+sqltext.Columns("", order), d.Fields)
}

// keyless appends or overwrites. With no key, a changed row counts as one deleted and one inserted.
func (m *merger) keyless(ctx context.Context) (lake.Files, error) {
	if m.out.Mode == plan.Overwrite && len(m.stored) > 0 {
		m.phase("comparing", 0.4, 0.9)
		gone, err := m.db.Count(ctx, "("+sqltext.Scan(m.fields, m.stored)+") EXCEPT ALL ("+sqltext.Scan(m.fields, m.batch)+")")
		if err != nil {
			return nil, err
		}
		m.counts.Deleted, m.counts.Unchanged = gone, m.stored.Rows()-gone
	}
	if m.counts.Inserted = m.batch.Rows() - m.counts.Unchanged; !m.counts.Changed() {
		return m.stored, nil
	}
	files, err := m.adopt(ctx)
	if err != nil || m.out.Mode == plan.Overwrite {
		return files, err
	}
	return fold(ctx, m.db, m.out.Definition, slices.Concat(m.stored, files), mostSmallFiles)
}
