package ui_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"tarn/tui"
	"tarn/tui/tuitest"
	"tarn/tui/ui"
)

func start(t *testing.T) *tuitest.Driver {
	t.Helper()
	return tuitest.Start(t, tui.New(t.Context(), tui.Options{}))
}

type resource struct {
	name   string
	closed chan string
}

func (r resource) Close() error { r.closed <- r.name; return nil }

func TestALateReplyIsDroppedAndReleased(t *testing.T) {
	d, closed, proceed := start(t), make(chan string, 2), make(chan struct{})
	var task ui.Task
	var landed []string
	ui.Start(d.Shell, &task, "", func(context.Context, *ui.Progress) (resource, error) { <-proceed; return resource{"old", closed}, nil },
		func(r resource, _ error) { landed = append(landed, r.name) })
	ui.Start(d.Shell, &task, "", func(context.Context, *ui.Progress) (resource, error) { return resource{"new", closed}, nil },
		func(r resource, _ error) { landed = append(landed, r.name); close(proceed) })
	if d.Settle(); !slices.Equal(landed, []string{"new"}) || <-closed != "old" {
		t.Errorf("%q landed", landed)
	}
}

func TestSlowWorkShowsProgressWhileKeysAnswerAndEscStopsIt(t *testing.T) {
	d, reported := start(t), make(chan struct{})
	ui.Start(d.Shell, &ui.Task{}, "Sorting", func(ctx context.Context, progress *ui.Progress) (int, error) {
		progress.Set("merging", 0.4)
		close(reported)
		<-ctx.Done()
		return 0, ctx.Err()
	}, func(_ int, err error) { d.Shell.Fail(err) })
	<-reported
	d.Tick().See("Sorting: merging", "40%").Burst("1").See("No workspace here", "40%").Press("esc").See("Cancelled")
}

func TestAPanicInWorkIsAnErrorOnScreen(t *testing.T) {
	d := start(t)
	ui.Start(d.Shell, &ui.Task{}, "", func(context.Context, *ui.Progress) (int, error) { panic(errors.New("\x1b[2Jboom")) },
		func(_ int, err error) { d.Shell.Fail(err) })
	d.Settle().See("a fault in tarn: ␛[2Jboom").Sweep()
}
