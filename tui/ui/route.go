package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// Init implements tea.Model.
func (sh *Shell) Init() tea.Cmd {
	sh.Do(tea.RequestBackgroundColor)
	if sh.Starting != nil {
		sh.Starting()
	}
	return sh.finish()
}

// Update implements tea.Model. It only routes.
func (sh *Shell) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case Call:
		msg()
	case tea.KeyPressMsg:
		if h, ok := sh.focused().(Hurrier); ok {
			h.Hurry()
		}
		sh.message = message{}
		if !sh.Press(msg.String()) {
			sh.typeIn(msg)
		}
	case tea.PasteMsg:
		sh.typeIn(msg)
	case tea.MouseClickMsg:
		sh.click(msg.Mouse())
	case tea.MouseWheelMsg:
		sh.wheel(msg.Mouse())
	default:
		sh.terminal.learn(msg)
	}
	return sh, sh.finish()
}

// finish draws here rather than in View, so that a screen can start work, such
// as reading the rows in view, once it knows its size.
func (sh *Shell) finish() tea.Cmd {
	if top := sh.Top(); top != sh.shown {
		sh.shown = top
		if r, ok := top.(Refresher); ok {
			r.Refresh()
		}
	}
	sh.draw()
	commands := sh.commands
	sh.commands = nil
	return tea.Batch(commands...)
}

func (sh *Shell) typist() Typist {
	if t, ok := sh.focused().(Typist); ok && t.Typing() {
		return t
	}
	return nil
}

func (sh *Shell) typeIn(msg tea.Msg) {
	if t := sh.typist(); t != nil {
		t.Type(msg)
	}
}

// Actions returns what can be done now, each action with only the keys that reach it.
func (sh *Shell) Actions() []Action {
	typing, taken := sh.typist() != nil, map[string]bool{}
	var actions []Action
	for _, a := range slices.Concat(sh.focused().Actions(), sh.Everywhere()) {
		bound := len(a.Keys)
		a.Keys = slices.DeleteFunc(slices.Clone(a.Keys), func(key string) bool { return taken[key] || typing && typed(key) })
		for _, key := range a.Keys {
			taken[key] = true
		}
		if a.Writes && sh.Unwritable != "" {
			a.Unavailable = sh.Unwritable
		}
		if bound == 0 || len(a.Keys) > 0 {
			actions = append(actions, a)
		}
	}
	return actions
}

// Press runs the action of a key, and reports whether it has one.
func (sh *Shell) Press(key string) bool {
	for _, a := range sh.Actions() {
		if slices.Contains(a.Keys, key) {
			sh.Run(a)
			return true
		}
	}
	return false
}

// Run runs an action, or says why it cannot.
func (sh *Shell) Run(a Action) {
	if a.Unavailable != "" {
		sh.Warn("Cannot " + a.Label + ": " + a.Unavailable)
		return
	}
	a.Run()
}

func (sh *Shell) click(m tea.Mouse) {
	if m.Button != tea.MouseLeft {
		return
	}
	sh.message = message{}
	for _, b := range sh.frame.buttons {
		if m.Y == b.y && m.X >= b.from && m.X < b.to {
			b.press()
			return
		}
	}
	at := sh.frame.focus
	if c, ok := sh.focused().(Clicker); ok && at.Min.X <= m.X && m.X < at.Max.X && at.Min.Y <= m.Y && m.Y < at.Max.Y {
		c.Click(m.X-at.Min.X, m.Y-at.Min.Y)
	}
}

func (sh *Shell) wheel(m tea.Mouse) {
	const linesPerNotch = 3
	key, sideways := "up", "left"
	if m.Button == tea.MouseWheelDown || m.Button == tea.MouseWheelRight {
		key, sideways = "down", "right"
	}
	if m.Button == tea.MouseWheelLeft || m.Button == tea.MouseWheelRight || m.Mod.Contains(tea.ModShift) {
		sh.Press(sideways)
		return
	}
	for range linesPerNotch {
		sh.Press(key)
	}
}
