package keys

import (
	"context"
	"math/bits"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sync/errgroup"

	"tarn/lake"
)

// sieve is a Bloom filter whose three bits for a hash lie in one word, so a lookup touches memory once.
type sieve []uint64

func newSieve(hashes, bitsEach int64) sieve { return make(sieve, hashes*bitsEach/64+1) }

func (s sieve) place(hash uint64) (word *uint64, mask uint64) {
	at, _ := bits.Mul64(hash, uint64(len(s)))
	return &s[at], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}

// hit is a row that has one of the hashes that were looked for.
type hit struct {
	position, hash uint64
}

// search returns, for each file, the rows that are not deleted and have one of the wanted hashes.
func (x Index) search(ctx context.Context, files lake.Files, wanted []uint64) ([][]hit, error) {
	quick, exact := newSieve(max(int64(len(wanted)), 1024), 32), make(map[uint64]struct{}, len(wanted))
	for _, hash := range wanted {
		word, mask := quick.place(hash)
		*word, exact[hash] = *word|mask, struct{}{}
	}
	hits := make([][]hit, len(files))
	for i, f := range files {
		deleted, err := f.Deleted.Read()
		if err != nil {
			return nil, err
		}
		err = x.with(ctx, f, func(hashes []uint64) {
			parts := make([][]hit, runtime.GOMAXPROCS(0))
			var group errgroup.Group
			for p := range parts {
				group.Go(func() error {
					first := len(hashes) * p / len(parts)
					for at, hash := range hashes[first : len(hashes)*(p+1)/len(parts)] {
						if word, mask := quick.place(hash); *word&mask != mask {
							continue
						}
						if _, ok := exact[hash]; ok && !deleted.Contains(uint64(first+at)) {
							parts[p] = append(parts[p], hit{uint64(first + at), hash})
						}
					}
					return nil
				})
			}
			_ = group.Wait() // none fails
			hits[i] = slices.Concat(parts...)
		})
		if err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// Locate returns the rows of stored that may share a key with a row of batch, by path. No others do.
func (x Index) Locate(ctx context.Context, stored, batch lake.Files) (map[string]lake.Vector, error) {
	wanted := make([]uint64, 0, batch.Rows())
	for _, f := range batch {
		if err := x.with(ctx, f, func(hashes []uint64) { wanted = append(wanted, hashes...) }); err != nil {
			return nil, err
		}
	}
	hits, err := x.search(ctx, stored, wanted)
	if err != nil {
		return nil, err
	}
	sets := make([]*lake.Positions, len(stored))
	for i := range sets {
		sets[i] = &lake.Positions{}
		for _, h := range hits[i] {
			sets[i].Add(h.position)
		}
	}
	scratch, err := x.DB.Scratch()
	if err != nil {
		return nil, err
	}
	vectors, err := lake.StageVectors(scratch, sets...)
	found := map[string]lake.Vector{}
	for i, v := range vectors {
		found[stored[i].Path] = v
	}
	return found, err
}

// Distinct reports true if no two rows have the same hash, and so none the same key.
// It needs about two bytes a row: one pass finds the few hashes that may have
// come before, and another counts those.
func (x Index) Distinct(ctx context.Context, files lake.Files) (bool, error) {
	var rows int64
	for _, f := range files {
		rows += storedRows(f)
	}
	if rows > 20_000_000 {
		defer debug.FreeOSMemory() // DuckDB is about to use all that it may, and Go would not collect meanwhile
	}
	seen, most := newSieve(rows, 16), int(rows/32)+1024
	var suspects []uint64
	for _, f := range files {
		err := x.with(ctx, f, func(hashes []uint64) {
			for _, hash := range hashes {
				word, mask := seen.place(hash)
				if *word&mask == mask && len(suspects) < most {
					suspects = append(suspects, hash)
				}
				*word |= mask
			}
		})
		if err != nil || len(suspects) == most { // far more than chance gives
			return false, err
		}
	}
	hits, err := x.search(ctx, files, suspects)
	found := make(map[uint64]struct{}, len(suspects))
	all := slices.Concat(hits...)
	for _, h := range all {
		found[h.hash] = struct{}{}
	}
	return err == nil && len(found) == len(all), err
}
