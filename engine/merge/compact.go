package merge

import (
	"context"
	"slices"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func isSmall(f lake.File) bool { return f.Rows < smallRows }

// Compact returns an object's files with the small ones folded together, if there are several.
func Compact(ctx context.Context, db *duck.DB, d lake.Definition, files lake.Files) (lake.Files, error) {
	return fold(ctx, db, d, files, 1)
}

// fold folds the small files together if there are more than allowed. Without a
// key the rows have an order to keep, so only those at the end can be folded.
func fold(ctx context.Context, db *duck.DB, d lake.Definition, files lake.Files, allowed int) (lake.Files, error) {
	small := slices.DeleteFunc(slices.Clone(files), func(f lake.File) bool { return !isSmall(f) })
	if len(d.Key) == 0 {
		first := len(files)
		for first > 0 && isSmall(files[first-1]) {
			first--
		}
		small = files[first:]
	}
	if len(small) <= allowed {
		return files, nil
	}
	if err := small.Check(); err != nil {
		return nil, err
	}
	folded, err := Rewrite(ctx, db, d, sqltext.Scan(d.Fields, small), small.Rows())
	return append(files.Without(small), folded...), err
}

// Rewrite stages rows that an object already holds. Without a key they keep their order.
func Rewrite(ctx context.Context, db *duck.DB, d lake.Definition, query string, rows int64) (lake.Files, error) {
	if len(d.Key) == 0 {
		return db.WriteInOrder(ctx, query, d.Fields)
	}
	return write(ctx, db, d, query, rows)
}
