// Package merge works out what an output's batch does to its object, and
// stages the files that result. It commits nothing.
package merge

import (
	"context"
	"errors"
	"slices"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/keys"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// DB runs SQL: a *duck.DB, which documents the methods, or a Spark session,
// which translates each statement and has no index of keys.
type DB interface {
	Exec(ctx context.Context, statements string) error
	Rows(ctx context.Context, query string) (lake.Rows, error)
	Count(ctx context.Context, query string) (int64, error)
	WriteFiles(ctx context.Context, query string, fields lake.Fields) (lake.Files, error)
	WriteInOrder(ctx context.Context, query string, fields lake.Fields) (lake.Files, error)
	EachPlace(ctx context.Context, query, value string, take func(duck.Places) error) error
	Scratch() (string, error)
}

// Target stages the files of one object.
type Target struct {
	DB DB
	// Definition is the object's, afterwards.
	Definition lake.Definition
	// Hashes is the folder that keeps the hashes of its keys.
	Hashes string
	// Vectors allows deletion vectors.
	Vectors bool
	// Small is the weight up to which an object is kept as one file in key
	// order, and from which its other sizes follow. Only tests set it.
	Small int64
}

// Result is an object after an output.
type Result struct {
	Files lake.Files
	catalog.Counts
}

// Phase is told what the merge is about to do, and which part of the whole that is.
type Phase func(doing string, from, to float64)

type merger struct {
	Target
	out    *plan.Output
	fields lake.Fields
	stored lake.Files
	batch  lake.Files
	phase  Phase
	counts catalog.Counts
	// unstaged, if set, is the query for a batch that has no files.
	unstaged string
	// writeBack is true if that query has the stored rows beside the new ones.
	writeBack bool
	// revision is set if batch holds only what is new since an earlier one.
	revision *revision
}

func (t Target) merger(out *plan.Output, stored lake.Files, phase Phase) *merger {
	return &merger{Target: t, out: out, fields: t.Definition.Fields, stored: stored, batch: out.Staged, phase: phase}
}

// local returns the DuckDB instance, or nil on another engine, which has no index of keys and reads no footers.
func (t Target) local() *duck.DB {
	db, _ := t.DB.(*duck.DB)
	return db
}

func (t Target) index(key []string) keys.Index {
	return keys.Index{DB: t.local(), Dir: t.Hashes, Fields: t.Definition.Fields, Key: key}
}

// Apply merges the rows of query, which is out.Batch, into the stored files.
// If nothing changes it returns those same files. A fault in the keys is a *KeyError.
func (t Target) Apply(ctx context.Context, out *plan.Output, query string, stored lake.Files, phase Phase) (Result, error) {
	m := t.merger(out, stored, phase)
	if m.needsNoStaging() {
		m.unstaged = query
		if files, err := m.merge(ctx); !errors.Is(err, ErrUnsure) {
			return Result{Files: files, Counts: m.counts}, err
		}
		m.unstaged = "" // a key is null, which the usual way will explain
	}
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

// WriteBack is Apply for a query from plan's WriteBack, of an output that is Revisable.
func (t Target) WriteBack(ctx context.Context, out *plan.Output, query string, stored lake.Files, phase Phase) (Result, error) {
	m := t.merger(out, stored, phase)
	m.unstaged, m.writeBack = query, true
	files, err := m.merge(ctx)
	return Result{Files: files, Counts: m.counts}, err
}

// needsNoStaging reports whether the batch can be compared as it is computed: its keys need
// no count, every stored row has to be read anyway, and its size is known or will follow.
func (m *merger) needsNoStaging() bool {
	rows, known := m.out.Batch.KnownRows()
	return m.out.Distinct && Revisable(m.out) && len(m.batch) == 0 && weight(m.stored...) > max(m.small(), 0) && (m.sweeps() || known && m.many(rows))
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
		m.batch, err = m.DB.WriteInOrder(ctx, query, m.out.Batch.Fields)
	default:
		m.batch, err = m.DB.WriteFiles(ctx, query, m.out.Batch.Fields)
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
	if err == nil && m.counts.Changed() && !lake.SameNames(m.out.Match, m.Definition.Key) {
		err = m.CheckKey(ctx, files)
	}
	return files, err
}

// adopt makes the batch the object's files, rewriting it only to sort a small one or shed hidden fields.
func (m *merger) adopt(ctx context.Context) (lake.Files, error) {
	inOrder := len(m.out.Match) == 0 && m.out.Batch.Steady
	if len(m.batch) == 0 || m.batch[0].Fields == len(m.fields) && (inOrder || weight(m.batch...) > m.small()) {
		return m.batch, nil
	}
	m.phase("writing", 0.9, 1)
	return m.write(ctx, sqltext.Scan(m.fields, m.batch), weight(m.batch...))
}

// keyless appends or overwrites. With no key, a changed row counts as one deleted and one inserted.
func (m *merger) keyless(ctx context.Context) (lake.Files, error) {
	if m.out.Mode == plan.Overwrite && len(m.stored) > 0 {
		m.phase("comparing", 0.4, 0.9)
		gone, err := m.DB.Count(ctx, "("+sqltext.Scan(m.fields, m.stored)+") EXCEPT ALL ("+sqltext.Scan(m.fields, m.batch)+")")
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
	files = slices.Concat(m.stored, files)
	return m.fold(ctx, files, m.crowded(files, mostSmallFiles))
}
