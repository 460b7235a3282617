package duck

import (
	"slices"
	"testing"
)

func TestFrugalWorkGetsMoreMemoryOnlyIfItMust(t *testing.T) {
	const little, much = 8 << 20, 1 << 30
	usual := frugalBytes
	frugalBytes = little
	db := New(Options{MemoryLimit: much, Scratch: t.TempDir()})
	t.Cleanup(func() { frugalBytes, _ = usual, db.Close() })
	for query, want := range map[string][]int64{"1": {little}, "len(list(i)) FROM range(2000000) r(i)": {little, much}} {
		var limits []int64
		err := db.Frugally(t.Context(), func() error {
			limit, err := db.Counts(t.Context(), "SELECT parse_formatted_bytes(current_setting('memory_limit'))")
			if limits = append(limits, limit...); err != nil {
				return err
			}
			return db.Exec(t.Context(), "SELECT "+query)
		})
		if err != nil || !slices.Equal(limits, want) {
			t.Errorf("%s ran under the limits %v: %v", query, limits, err)
		}
	}
}
