package engine

import (
	"sync"
	"time"
)

// Progress is how far a write has come.
type Progress struct {
	// Doing says what is happening, such as "Guests: checking keys".
	Doing string
	// Fraction goes from 0 to 1 and never back.
	Fraction float64
	// Waiting is true while another writer holds the lock; Doing then names it.
	Waiting bool
}

// Observer is told of progress, one call at a time but from another goroutine. It may be nil.
type Observer func(Progress)

// progressor knows how far its running statement has come, from 0 to 1.
type progressor interface{ Progress() float64 }

// tracker turns the progress of one statement after another into that of the whole.
type tracker struct {
	observer Observer
	stop     chan struct{}
	done     sync.WaitGroup

	mu       sync.Mutex
	db       progressor
	now      Progress
	from, to float64
}

func track(observer Observer) *tracker {
	t := &tracker{observer: observer, stop: make(chan struct{})}
	if observer == nil {
		return t
	}
	t.done.Go(func() {
		ticker := time.NewTicker(100 * time.Millisecond)
		defer ticker.Stop()
		for ticks := 1; ; ticks++ {
			select {
			case <-t.stop:
				return
			case <-ticker.C:
				t.mu.Lock()
				if t.db != nil {
					t.report(t.now.Doing, t.from+(t.to-t.from)*t.db.Progress())
					if ticks%10 == 0 { // an observer that waits before it draws must hear of work that is not moving, too
						t.observer(t.now)
					}
				}
				t.mu.Unlock()
			}
		}
	})
	return t
}

func (t *tracker) report(doing string, fraction float64) {
	next := Progress{Doing: doing, Fraction: max(fraction, t.now.Fraction)}
	if next != t.now && t.observer != nil {
		t.observer(next)
	}
	t.now = next
}

// watch follows the statements of db from now on.
func (t *tracker) watch(db progressor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.db = db
}

// phase starts a part of the work that takes the whole from one fraction to another.
func (t *tracker) phase(doing string, from, to float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.from, t.to = from, to
	t.report(doing, from)
}

// advance reports how far the phase has come, for work that is not a statement.
func (t *tracker) advance(fraction float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if next := t.from + (t.to-t.from)*fraction; next >= t.now.Fraction+0.005 {
		t.report(t.now.Doing, next)
	}
}

// wait is called before any statement runs, so no tick can come between it and the observer.
func (t *tracker) wait(holder string) {
	if t.observer != nil {
		t.observer(Progress{Doing: "waiting for " + holder, Waiting: true})
	}
}

func (t *tracker) close() {
	close(t.stop)
	t.done.Wait()
}
