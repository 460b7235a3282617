package duck

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
)

// frugalBytes is enough for each thread to sort and write at nearly full speed.
var frugalBytes = int64(max(runtime.GOMAXPROCS(0), 4)) * 128 << 20

// Frugally runs work, which gains little from memory, so that it spills early.
// If that is too little for it, it runs again under the instance's own limit.
func (db *DB) Frugally(ctx context.Context, work func() error) error {
	limit, err := db.Counts(ctx, "SELECT parse_formatted_bytes(current_setting('memory_limit'))")
	if err != nil {
		return err
	} else if limit[0] <= frugalBytes {
		return work()
	}
	setLimit := func(bytes int64) error { return db.Exec(ctx, fmt.Sprintf("SET memory_limit = '%dB'", bytes)) }
	if err := setLimit(frugalBytes); err != nil {
		return err
	}
	err = work()
	if failure := setLimit(limit[0]); err == nil || !strings.HasSuffix(err.Error(), raiseLimit) {
		return cmp.Or(err, failure)
	}
	return work()
}
