package files

import (
	"context"
	"io"
	"sync/atomic"
)

// progress counts the bytes that are read from files.
type progress struct {
	report func(float64)
	total  int64
	done   atomic.Int64
}

func (p *progress) begin(total int64) {
	p.total = total
	p.done.Store(0)
}

// through returns file such that reading it counts, and fails once ctx is cancelled.
func (p *progress) through(ctx context.Context, file io.ReaderAt) io.ReaderAt {
	return readerAt(func(buffer []byte, offset int64) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := file.ReadAt(buffer, offset)
		if p.report != nil && p.total > 0 {
			p.report(min(float64(p.done.Add(int64(n)))/float64(p.total), 1))
		}
		return n, err
	})
}

type readerAt func(buffer []byte, offset int64) (int, error)

func (read readerAt) ReadAt(buffer []byte, offset int64) (int, error) { return read(buffer, offset) }
