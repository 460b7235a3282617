package ui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Host delivers messages to the shell: the running program, or a test driver.
type Host interface {
	// Send may be called from any goroutine but the shell's own.
	Send(msg tea.Msg)
	// After sends msg once d has passed.
	After(d time.Duration, msg tea.Msg)
}

// Shell is the root model.
type Shell struct {
	// Host must be set before Init.
	Host Host
	// Place is shown at the top right: the workspace, and whether it is read-only.
	Place string
	// Unwritable says why actions that write are unavailable, or is "".
	Unwritable string
	// Everywhere returns the actions of every screen, which come after the screen's own.
	Everywhere func() []Action
	// Starting, if not nil, runs first, to choose the opening tab or screen.
	Starting func()
	// Ending, if not nil, runs last, when no work is left.
	Ending func()

	tabs    []Screen
	tab     int
	stack   []Screen
	dialogs []Screen
	shown   Screen // the screen that was last refreshed

	ctx     context.Context
	jobs    []*job
	working sync.WaitGroup
	ticking bool

	message  message
	terminal terminal
	frame    frame
	commands []tea.Cmd
}

// New returns a shell whose background work ends with ctx.
func New(ctx context.Context) *Shell { return &Shell{ctx: ctx} }

// AddTabs appends tabs to the navigator, which lies under every other screen.
func (sh *Shell) AddTabs(tabs ...Screen) { sh.tabs = append(sh.tabs, tabs...) }

// Tabs returns the navigator's tabs, and which of them is in front.
func (sh *Shell) Tabs() (tabs []Screen, current int) { return sh.tabs, sh.tab }

// ShowTab closes every screen above the navigator, without asking, and shows the tab of that title.
func (sh *Shell) ShowTab(title string) {
	for len(sh.stack) > 0 {
		sh.Pop()
	}
	sh.tab = max(0, slices.IndexFunc(sh.tabs, func(tab Screen) bool { return tab.Title() == title }))
}

// Depth returns how many screens lie above the navigator.
func (sh *Shell) Depth() int { return len(sh.stack) }

// Top returns the screen in view, under any dialog.
func (sh *Shell) Top() Screen {
	if len(sh.stack) > 0 {
		return sh.stack[len(sh.stack)-1]
	}
	return sh.tabs[sh.tab]
}

// Push shows a screen above the current one.
func (sh *Shell) Push(s Screen) { sh.stack = append(sh.stack, s) }

// Pop closes the top screen without asking.
func (sh *Shell) Pop() {
	if n := len(sh.stack) - 1; n >= 0 {
		release(sh.stack[n])
		sh.stack = sh.stack[:n]
	}
}

// Back closes the top screen once it agrees to go.
func (sh *Shell) Back() { leave([]Screen{sh.Top()}, sh.Pop) }

// Quit ends the program once every screen agrees to go.
func (sh *Shell) Quit() { leave(sh.stack, func() { sh.Do(tea.Quit) }) }

func leave(screens []Screen, proceed func()) {
	if len(screens) == 0 {
		proceed()
		return
	}
	next := func() { leave(screens[:len(screens)-1], proceed) }
	if s, ok := screens[len(screens)-1].(Leaver); ok {
		s.Leave(next)
	} else {
		next()
	}
}

// Open shows a dialog above any others. It has the keys until it is dismissed.
func (sh *Shell) Open(dialog Screen) { sh.dialogs = append(sh.dialogs, dialog) }

// Dismiss closes a dialog, wherever it is among the open ones.
func (sh *Shell) Dismiss(dialog Screen) {
	if i := slices.Index(sh.dialogs, dialog); i >= 0 {
		sh.dialogs = slices.Delete(sh.dialogs, i, i+1)
		release(dialog)
	}
}

// Dialog returns the dialog that has the keys, or nil.
func (sh *Shell) Dialog() Screen {
	if len(sh.dialogs) == 0 {
		return nil
	}
	return sh.dialogs[len(sh.dialogs)-1]
}

func (sh *Shell) focused() Screen {
	if d := sh.Dialog(); d != nil {
		return d
	}
	return sh.Top()
}

func release(s Screen) {
	if c, ok := s.(Closer); ok {
		c.Close()
	}
}

// Changed says that the workspace was written, so that the screen in view reads it again.
func (sh *Shell) Changed() { sh.shown = nil }

// Do has Bubble Tea carry out a command, such as tea.ExecProcess.
func (sh *Shell) Do(cmd tea.Cmd) { sh.commands = append(sh.commands, cmd) }

// Call is a message that runs on the shell's goroutine.
type Call func()

// Post runs fn on the shell's goroutine. It is for other goroutines, such as a file watcher's.
func (sh *Shell) Post(fn func()) { sh.Host.Send(Call(fn)) }

// After runs fn on the shell's goroutine once d has passed.
func (sh *Shell) After(d time.Duration, fn func()) { sh.Host.After(d, Call(fn)) }

// Close cancels all work, waits for it and releases every screen. Call it after the program has ended.
func (sh *Shell) Close() {
	for _, j := range sh.jobs {
		j.cancel()
	}
	sh.working.Wait()
	for _, j := range sh.jobs {
		j.discard()
	}
	for _, s := range slices.Backward(slices.Concat(sh.tabs, sh.stack, sh.dialogs)) {
		release(s)
	}
	sh.working.Wait()
	if sh.Ending != nil {
		sh.Ending()
	}
}
