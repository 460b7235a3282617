package files

import (
	"context"

	"tarn/engine/duck"
)

// TreatAsLarge has small files read as large ones are, in blocks of about that many rows, until the test ends.
func TreatAsLarge(t interface{ Cleanup(func()) }, sample, rows int) {
	bytes, sampled, group, text := minDirectBytes, sampleRecords, groupRows, textPerFile
	minDirectBytes, sampleRecords, groupRows, textPerFile = 0, sample, rows, min(100*rows, text)
	t.Cleanup(func() { minDirectBytes, sampleRecords, groupRows, textPerFile = bytes, sampled, group, text })
}

// ReadsInBlocks reports whether the reader of large files reads a path to its end.
func ReadsInBlocks(ctx context.Context, db *duck.DB, path string, o Options) bool {
	scratch, _ := db.Scratch() // without it the rest fails
	inputs, err := gather(ctx, []string{path}, "", scratch)
	if err == nil {
		_, err = openDirect(ctx, db, scratch, inputs, o)
	}
	return err == nil
}
