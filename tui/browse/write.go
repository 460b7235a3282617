package browse

import (
	"context"

	"tarn/catalog"
	"tarn/engine"
	"tarn/tui/dialog"
	"tarn/tui/ui"
)

// write is a change to the lake. It is worked out in full first, so that the
// question can say exactly what will happen, and a fault shows before it is asked.
type write struct {
	job           engine.Job
	heading, verb string
	// explain words the question. If it is nil, the changed rows are shown instead, and there must be a form.
	explain func(*catalog.Run) string
	// form, if not nil, stays open to show a fault, and goes once the write is made.
	form *dialog.Form
	// settle, if not nil, may take up a fault instead, and reports whether it has.
	settle func(error) bool
	// done is the message afterwards, and then, if not nil, what happens next.
	done string
	then func()
}

func (b *Browser) write(w *write) {
	from := b.sh.Top()
	fail := func(err error) bool {
		if err != nil && w.form != nil && b.sh.Dialog() == ui.Screen(w.form) {
			if w.settle == nil || !w.settle(err) {
				w.form.Fail(err)
			}
			return true
		}
		return b.sh.Fail(err)
	}
	if w.form != nil {
		w.form.Closed = b.staging.Cancel
	}
	ui.Start(b.sh, &b.staging, "Checking", func(ctx context.Context, progress *ui.Progress) (*engine.Staged, error) {
		return b.engine.Stage(ctx, w.job, progress.Observe)
	}, func(staged *engine.Staged, err error) {
		switch {
		case fail(err):
		case b.sh.Top() != from:
			b.sh.Release(staged)
		case w.explain == nil:
			b.sh.Dismiss(w.form)
			b.Review(w.job, staged, w.heading, w.verb, func() { w.then(); b.sh.Done(w.done) }, func() { w.form.Open(b.sh) })
		default:
			(&dialog.Confirm{
				Heading: w.heading, Text: w.explain(staged.Run), Verb: w.verb,
				Yes: func() { b.commit(w, staged, fail) }, No: func() { b.sh.Release(staged) },
			}).Open(b.sh)
		}
	})
}

// commit has a task of its own, so that nothing but Esc stops it and its outcome is always shown.
func (b *Browser) commit(w *write, staged *engine.Staged, fail func(error) bool) {
	from := b.sh.Top()
	ui.Start(b.sh, &ui.Task{}, "Saving", func(ctx context.Context, progress *ui.Progress) (*catalog.Run, error) {
		defer func() { _ = staged.Close() }() // the next writer sweeps what is left
		return staged.Commit(ctx, progress.Observe)
	}, func(_ *catalog.Run, err error) {
		if b.sh.Changed(); fail(err) {
			return
		}
		if w.form != nil {
			b.sh.Dismiss(w.form)
		}
		if b.sh.Done(w.done); w.then != nil && b.sh.Top() == from {
			w.then()
		}
	})
}
