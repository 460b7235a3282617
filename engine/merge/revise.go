package merge

import (
	"context"
	"errors"
	"fmt"

	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Revision is a batch given by how it differs from the last one. Every row of
// that one must be stored as it was written, and no two may have shared a key.
type Revision struct {
	// Gone holds the last batch's rows that this one may lack, as staged by StageGone.
	Gone lake.Files
	// Added is a query for the rows that take their place.
	Added string
	// LastRows is the size of the last batch.
	LastRows int64
}

type revision struct {
	gone lake.Files
	// kept is how many rows the batches share for certain.
	kept int64
}

// ErrUnsure reports a revision whose keys can be checked only against the whole batch.
var ErrUnsure = errors.New("a changed row has a key that another row may have")

// Revisable reports whether an output can take a Revision.
func Revisable(out *plan.Output) bool {
	return len(out.Match) > 0 && lake.SameNames(out.Match, out.Definition.Key) && !out.GenerateIDs && out.Mode != plan.Append && out.Mode != plan.Delete
}

// StageGone keeps the keys of a query for rows of out.Batch.
func (t Target) StageGone(ctx context.Context, out *plan.Output, query string) (lake.Files, error) {
	values := sqltext.Each(t.Definition.Fields, ", ", func(f lake.Field) string {
		if lake.HasName(out.Match, f.Name) {
			return sqltext.Ident(f.Name)
		}
		return sqltext.As(sqltext.Null(f.Type), f.Name)
	})
	return t.DB.WriteFiles(ctx, "SELECT "+values+" FROM ("+query+")", t.Definition.Fields)
}

// Revise gives what Apply would for the whole batch, or an error that Apply may not.
func (t Target) Revise(ctx context.Context, out *plan.Output, r Revision, stored lake.Files, phase Phase) (Result, error) {
	m := t.merger(out, stored, phase)
	m.revision = &revision{gone: r.Gone, kept: r.LastRows - r.Gone.Rows()}
	if err := m.stage(ctx, r.Added); err != nil {
		return Result{}, err
	}
	if err := m.checkBatch(ctx); err != nil {
		return Result{}, err
	}
	files, err := m.merge(ctx)
	return Result{Files: files, Counts: m.counts}, err
}

// revisedBatch selects the added rows, and with them the keys that are only gone if those are to be deleted.
func (m *merger) revisedBatch() string {
	join := "LEFT"
	if m.out.DeleteMissing {
		join = "FULL"
	}
	key := sqltext.Columns("", m.out.Match)
	return fmt.Sprintf("FROM (SELECT *, true AS %s FROM (%s)) %s JOIN (SELECT %s, true AS %s FROM (%s)) USING (%[4]s)",
		inBatch, sqltext.Scan(m.fields, m.batch), join, key, wasInBatch, sqltext.Scan(m.fields, m.revision.gone))
}
