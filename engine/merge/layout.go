package merge

import (
	"cmp"
	"context"
	"slices"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// weight is about what it costs to write some files' rows, in rows of ordinary width.
func weight(files ...lake.File) (total int64) {
	const ordinaryBytes = 160
	for _, f := range files {
		total += max(f.Rows, f.Size/ordinaryBytes*f.Rows/max(f.Rows+f.Deleted.Count, 1))
	}
	return total
}

// small is a weight that takes no noticeable time to rewrite.
func (t Target) small() int64 { return cmp.Or(t.Small, 100_000) }

// large is the weight past which an object takes deletion vectors, which some other readers refuse.
func (t Target) large() int64 { return 10 * t.small() }

// mostSmallFiles is how many small files an object gathers before a write folds them together.
const mostSmallFiles = 8

// crowded returns the small files, if there are more than allowed. Without a
// key the rows have an order to keep, so only those at the end count.
func (t Target) crowded(files lake.Files, allowed int) (small lake.Files) {
	for _, f := range files {
		if weight(f) < 2*t.small() {
			small = append(small, f)
		} else if len(t.Definition.Key) == 0 {
			small = nil
		}
	}
	if len(small) <= allowed {
		return nil
	}
	return small
}

// Compact returns an object's files with the small ones folded together, and with no deleted rows.
func (t Target) Compact(ctx context.Context, files lake.Files) (lake.Files, error) {
	folded := slices.DeleteFunc(slices.Clone(files), func(f lake.File) bool { return f.Deleted.Count == 0 })
	allowed := 1
	if len(folded) > 0 {
		allowed = 0
	}
	return t.fold(ctx, files, append(folded, t.crowded(files.Without(folded), allowed)...))
}

// fold returns the files with some of them written again, together.
func (t Target) fold(ctx context.Context, files, some lake.Files) (lake.Files, error) {
	if len(some) == 0 {
		return files, nil
	}
	folded, err := t.Rewrite(ctx, sqltext.Scan(t.Definition.Fields, some), some)
	return append(files.Without(some), folded...), err
}

// Rewrite stages a query for the rows that some files hold. Without a key they keep their order.
func (t Target) Rewrite(ctx context.Context, query string, from lake.Files) (lake.Files, error) {
	if err := from.Verify(); err != nil { // or damage would get a sound checksum
		return nil, err
	}
	if len(t.Definition.Key) == 0 {
		return t.DB.WriteInOrder(ctx, query, t.Definition.Fields)
	}
	return t.write(ctx, query, weight(from...))
}

// write stages rows of about a weight: in one sorted file if that is small.
func (t Target) write(ctx context.Context, query string, weight int64) (lake.Files, error) {
	d := t.Definition
	if weight > t.small() {
		return t.DB.WriteFiles(ctx, query, d.Fields)
	}
	order := d.Key
	if len(order) == 0 {
		order = d.Fields.Names()
	}
	return t.DB.WriteInOrder(ctx, "SELECT * FROM ("+query+") ORDER BY "+sqltext.Columns("", order), d.Fields)
}
