// Package tuitest drives the real workbench by keys. After each key it waits
// until no work is pending, and it never sleeps: timers fire once all else is quiet.
package tuitest

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tarn/tui/draw"
	"tarn/tui/ui"
)

// Driver is a user at a terminal.
type Driver struct {
	Shell *ui.Shell
	// Quit is set once the workbench has asked to end.
	Quit bool
	// Sent is every other message that the workbench had for the terminal or for Bubble Tea.
	Sent []tea.Msg

	t             *testing.T
	width, height int
	inbox         chan tea.Msg
	timers        []timer
}

type timer struct {
	after time.Duration
	msg   tea.Msg
}

// Start opens a shell on a terminal of 80 by 24.
func Start(t *testing.T, sh *ui.Shell) *Driver {
	t.Helper()
	d := &Driver{Shell: sh, t: t, inbox: make(chan tea.Msg, 4096)}
	sh.Host = d
	t.Cleanup(sh.Close)
	d.run(sh.Init())
	return d.Resize(80, 24)
}

// Send implements ui.Host.
func (d *Driver) Send(msg tea.Msg) { d.inbox <- msg }

// After implements ui.Host.
func (d *Driver) After(after time.Duration, msg tea.Msg) {
	d.timers = append(d.timers, timer{after, msg})
	slices.SortStableFunc(d.timers, func(a, b timer) int { return int(a.after - b.after) })
}

// Deliver hands the model one message, without waiting for what follows from it.
func (d *Driver) Deliver(msg tea.Msg) {
	_, cmd := d.Shell.Update(msg)
	d.run(cmd)
}

func (d *Driver) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.run(cmd)
		}
	case tea.QuitMsg:
		d.Quit = true
	case ui.Call:
		d.Send(msg)
	default:
		if d.Sent = append(d.Sent, msg); msg == tea.RequestCursorPosition() {
			d.Send(tea.CursorPositionMsg{})
		}
	}
}

// Settle waits until no work is pending and no timer is set.
func (d *Driver) Settle() *Driver {
	d.t.Helper()
	for d.Shell.Pending() || len(d.inbox) > 0 || len(d.timers) > 0 {
		if d.Shell.Pending() || len(d.inbox) > 0 {
			d.Await()
		} else {
			d.Tick()
		}
	}
	return d
}

// Await delivers the next message from the background, such as one that a file watcher posts.
func (d *Driver) Await() *Driver {
	d.t.Helper()
	select {
	case msg := <-d.inbox:
		d.Deliver(msg)
	case <-time.After(time.Minute):
		d.t.Fatalf("nothing came from the background:\n%s", d.Screen())
	}
	return d
}

// Tick fires the shortest timer, even while work is pending.
func (d *Driver) Tick() *Driver {
	next := d.timers[0]
	d.timers = d.timers[1:]
	d.Deliver(next.msg)
	return d
}

// Press presses keys, named as in the action table, and settles after each.
func (d *Driver) Press(keys ...string) *Driver {
	d.t.Helper()
	for _, key := range keys {
		d.Burst(key).Settle()
	}
	return d
}

// Burst presses keys faster than anything can answer, and does not settle.
func (d *Driver) Burst(keys ...string) *Driver {
	d.t.Helper()
	for _, name := range keys {
		key := parseKey(name)
		if key.String() != name {
			d.t.Fatalf("no key is called %q", name)
		}
		d.Deliver(key)
	}
	return d
}

// Type types text, and settles at its end.
func (d *Driver) Type(text string) *Driver {
	d.t.Helper()
	for _, r := range text {
		d.Deliver(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
	return d.Settle()
}

// Click clicks the first place where the screen shows text.
func (d *Driver) Click(text string) *Driver {
	d.t.Helper()
	for y, line := range strings.Split(d.See(text).Screen(), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			d.Deliver(tea.MouseClickMsg{X: draw.Width(before), Y: y, Button: tea.MouseLeft})
			break
		}
	}
	return d.Settle()
}

// Resize changes the terminal's size.
func (d *Driver) Resize(width, height int) *Driver {
	d.t.Helper()
	d.width, d.height = width, height
	d.Deliver(tea.WindowSizeMsg{Width: width, Height: height})
	return d.Settle()
}

// Screen returns what is on screen, without its styles.
func (d *Driver) Screen() string { return ansi.Strip(d.Shell.View().Content) }

var namedKeys = map[string]rune{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace, "delete": tea.KeyDelete,
	"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "space": tea.KeySpace,
	"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "f1": tea.KeyF1, "f2": tea.KeyF2, "f5": tea.KeyF5,
}

func parseKey(name string) tea.KeyPressMsg {
	var key tea.KeyPressMsg
	for _, m := range []struct {
		prefix string
		mod    tea.KeyMod
	}{{"ctrl+", tea.ModCtrl}, {"alt+", tea.ModAlt}, {"shift+", tea.ModShift}} {
		if rest, ok := strings.CutPrefix(name, m.prefix); ok {
			name, key.Mod = rest, key.Mod|m.mod
		}
	}
	if key.Code = namedKeys[name]; key.Code == 0 {
		key.Code = []rune(name)[0]
	}
	if key.Mod == 0 && (namedKeys[name] == 0 || name == "space") {
		key.Text = string(key.Code)
	}
	return key
}
