package tui

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// watchedTerminal calls drawn once the workbench has taken the screen.
type watchedTerminal struct {
	sent  bytes.Buffer
	drawn func()
}

func (w *watchedTerminal) Write(b []byte) (int, error) {
	if bytes.Contains(b, []byte(ansi.SetModeAltScreenSaveCursor)) {
		go w.drawn()
	}
	return w.sent.Write(b)
}

func TestTheTerminalIsRestoredHoweverTheWorkbenchEnds(t *testing.T) {
	for _, want := range []error{tea.ErrProgramPanic, context.Canceled} {
		ctx, hangUp := context.WithCancel(t.Context())
		sh, terminal := New(ctx, Options{}), &watchedTerminal{drawn: hangUp}
		if errors.Is(want, tea.ErrProgramPanic) {
			terminal.drawn = func() { sh.Post(func() { panic("a fault made by this test") }) }
		}
		keys, _ := io.Pipe()
		err := run(ctx, sh, tea.WithInput(keys), tea.WithOutput(terminal), tea.WithWindowSize(80, 24), tea.WithoutSignalHandler())
		hangUp()
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		_, after, _ := strings.Cut(terminal.sent.String(), ansi.SetModeAltScreenSaveCursor)
		for _, undo := range []string{ansi.ResetModeAltScreenSaveCursor, ansi.ResetModeMouseButtonEvent, ansi.ShowCursor} {
			if !strings.Contains(after, undo) {
				t.Errorf("after %v, %q was not sent", want, undo)
			}
		}
	}
}
