package engine

import (
	"cmp"
	"context"

	"tarn/engine/plan"
	"tarn/lake"
)

// guarded runs work that reads stored files. It first checks that they are all
// there, and if work fails all the same it looks for damage that would explain it.
func guarded(ctx context.Context, stored lake.Files, work func() error) error {
	if err := stored.Check(); err != nil {
		return err
	}
	err := work()
	if err != nil && ctx.Err() == nil {
		return cmp.Or(stored.Verify(), err)
	}
	return err
}

// storedAbove returns the files of the objects that feed some nodes.
func storedAbove(nodes ...*plan.Node) (stored lake.Files) {
	for _, n := range plan.Upstream(nodes...) {
		for _, read := range n.Reads {
			if read.Object != nil {
				stored = append(stored, read.Object.Files.Without(stored)...)
			}
		}
	}
	return stored
}
