package ui

import (
	"context"
	"os/exec"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tarn/tui/draw"
	"tarn/tui/style"
)

// terminal is what the terminal has said about itself.
type terminal struct {
	width, height int
	profile       colorprofile.Profile
	background    *tea.BackgroundColorMsg // nil until it is known
	inTmux        bool
	// echoes wait, in order, for the terminal's answers to WhenSeen.
	echoes []func()
}

func (t *terminal) learn(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		t.width, t.height = msg.Width, msg.Height
	case tea.EnvMsg:
		t.inTmux = msg.Getenv("TMUX") != ""
	case tea.ColorProfileMsg:
		t.profile = msg.Profile
		t.choosePalette()
	case tea.BackgroundColorMsg:
		t.background = &msg
		t.choosePalette()
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			draw.Method = ansi.GraphemeWidth
		}
	case tea.CursorPositionMsg:
		if len(t.echoes) > 0 {
			echo := t.echoes[0]
			t.echoes = t.echoes[1:]
			echo()
		}
	}
}

func (t *terminal) choosePalette() {
	if t.background == nil {
		return
	}
	light, dark := style.Light, style.Dark
	if t.profile < colorprofile.ANSI256 {
		light, dark = style.BasicLight, style.BasicDark
	}
	if t.background.IsDark() {
		style.Use(dark)
	} else {
		style.Use(light)
	}
}

// WhenSeen runs fn once the user has had the current frame in view for a moment.
//
// A timer alone cannot tell that over a slow link, so the terminal is then asked
// where its cursor is: the answer queues behind every key typed before it.
func (sh *Shell) WhenSeen(fn func()) {
	const moment, silentTerminal = 300 * time.Millisecond, 5 * time.Second
	called := false
	once := func() {
		if !called {
			called = true
			fn()
		}
	}
	sh.After(moment, func() {
		sh.terminal.echoes = append(sh.terminal.echoes, once)
		sh.Do(tea.RequestCursorPosition)
		sh.After(silentTerminal, once)
	})
}

// Copy puts text on the clipboard of the machine that the user sits at, by OSC 52.
func (sh *Shell) Copy(text, what string) {
	sh.Do(tea.SetClipboard(text))
	if sh.Done("Copied " + what); !sh.terminal.inTmux {
		return
	}
	// As it comes, tmux ignores OSC 52 from its programs, but will send it when
	// asked. One too old to be asked lets a wrapped sequence through.
	Start(sh, &Task{}, "", func(ctx context.Context, _ *Progress) (struct{}, error) {
		ask := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
		ask.Stdin = strings.NewReader(text)
		return struct{}{}, ask.Run()
	}, func(_ struct{}, err error) {
		if err != nil {
			sh.Do(tea.Raw(ansi.TmuxPassthrough(ansi.SetSystemClipboard(text))))
		}
	})
}
