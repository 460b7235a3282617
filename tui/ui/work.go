package ui

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"tarn/engine"
)

// tick is how often progress is redrawn, and how long work may take before it is shown at all.
const tick = 100 * time.Millisecond

// Task is a place for one piece of background work at a time. Starting another
// cancels the one before and drops its reply, so a late reply never lands. The
// zero Task is ready; a screen cancels its tasks in Close.
type Task struct{ current *job }

type job struct {
	label    string
	progress Progress
	cancel   context.CancelFunc
	discard  func() // releases a result that nobody wants
	ticks    int
	task     *Task
}

func (j *job) wanted() bool { return j.task.current == j }

// Running reports whether a reply is awaited.
func (t *Task) Running() bool { return t.current != nil }

// Cancel stops the work and drops its reply.
func (t *Task) Cancel() {
	if t.current != nil {
		t.current.cancel()
		t.current = nil
	}
}

// Interrupt stops the work but still delivers its reply, which says how far it got.
func (t *Task) Interrupt() {
	if t.current != nil {
		t.current.cancel()
	}
}

// Progress returns what the running work last reported.
func (t *Task) Progress() (stage string, fraction float64) {
	if t.current == nil {
		return "", 0
	}
	return t.current.progress.read()
}

// Progress is how work says how far it is. It is safe for concurrent use.
type Progress struct {
	mu       sync.Mutex
	stage    string
	fraction float64
	poll     func() float64
}

// Watch has the fraction done read from poll, which must be safe to call from another goroutine.
func (p *Progress) Watch(poll func() float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.poll = poll
}

// Set reports a stage, which may be "", and the fraction done, which is 0 if unknown.
func (p *Progress) Set(stage string, fraction float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage, p.fraction = stage, fraction
}

// Observe is an engine.Observer.
func (p *Progress) Observe(now engine.Progress) { p.Set(now.Doing, now.Fraction) }

func (p *Progress) read() (string, float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.poll != nil {
		return p.stage, p.poll()
	}
	return p.stage, p.fraction
}

// Start runs work in the background, then done on the shell's goroutine. work
// must touch no screen. If it is slow, the status line shows label and its
// progress, and Esc interrupts it; work with no label stays unseen. A dropped
// result that is an io.Closer is closed.
func Start[T any](sh *Shell, task *Task, label string, work func(context.Context, *Progress) (T, error), done func(T, error)) {
	task.Cancel()
	ctx, cancel := context.WithCancel(sh.ctx)
	var result T
	var err error
	j := &job{label: label, cancel: cancel, task: task, discard: func() {
		if c, ok := any(result).(io.Closer); ok && err == nil {
			sh.Release(c)
		}
	}}
	task.current, sh.jobs = j, append(sh.jobs, j)
	reply := func() {
		cancel()
		sh.jobs = slices.DeleteFunc(sh.jobs, func(other *job) bool { return other == j })
		if !j.wanted() {
			j.discard()
			return
		}
		task.current = nil
		done(result, err)
	}
	sh.working.Go(func() {
		defer sh.Post(reply)
		defer func() {
			// A fault in one job must not cost the user the drafts of other screens.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("this is a fault in tarn: %v", cause)
			}
		}()
		result, err = work(ctx, &j.progress)
	})
	sh.keepTicking()
}

// Relabel gives a task's running work another label, such as when work that was unseen comes to be awaited.
func (sh *Shell) Relabel(task *Task, label string) {
	task.current.label = label
	sh.keepTicking()
}

// Release closes something in the background, since closing may wait for its cancelled work.
func (sh *Shell) Release(c io.Closer) {
	sh.working.Go(func() { _ = c.Close() }) // all that can fail is removing a temporary file
}

// keepTicking redraws while labelled work runs, and only then: an idle screen sends nothing.
func (sh *Shell) keepTicking() {
	if sh.ticking || !slices.ContainsFunc(sh.jobs, func(j *job) bool { return j.label != "" && j.wanted() }) {
		return
	}
	sh.ticking = true
	before := slices.Clone(sh.jobs)
	sh.After(tick, func() {
		for _, j := range before {
			j.ticks++
		}
		sh.ticking = false
		sh.keepTicking()
	})
}

// Pending reports whether any work has yet to reply.
func (sh *Shell) Pending() bool { return len(sh.jobs) > 0 }

// slow returns the newest work that the status line shows, or nil.
func (sh *Shell) slow() *job {
	for _, j := range slices.Backward(sh.jobs) {
		if j.label != "" && j.ticks > 0 && j.wanted() {
			return j
		}
	}
	return nil
}

// Busy reports whether the status line shows work in progress.
func (sh *Shell) Busy() bool { return sh.slow() != nil }

// Interrupt stops the work that the status line shows.
func (sh *Shell) Interrupt() {
	if j := sh.slow(); j != nil {
		j.cancel()
	}
}
