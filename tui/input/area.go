package input

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"tarn/tui/style"
)

// Area is text of several lines, which wraps and grows with what it holds.
type Area struct{ model textarea.Model }

// NewArea returns an area with the cursor after text.
func NewArea(text, placeholder string) *Area {
	a := &Area{model: textarea.New()}
	m := &a.model
	m.Prompt, m.Placeholder, m.ShowLineNumbers, m.DynamicHeight, m.MaxContentHeight = "", placeholder, false, true, 10_000
	m.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	m.SetValue(text)
	m.Focus()
	return a
}

// Value returns the text.
func (a *Area) Value() string { return a.model.Value() }

// Set replaces the text and puts the cursor after it.
func (a *Area) Set(text string) { a.model.SetValue(text) }

// Cursor returns the cursor's offset in Value, in bytes.
func (a *Area) Cursor() int {
	lines := strings.SplitAfter(a.Value(), "\n")
	return len(strings.Join(lines[:a.model.Line()], "")) + len(string([]rune(lines[a.model.Line()])[:a.model.Column()]))
}

// OnFirstLine reports whether the up arrow would have nowhere to go.
func (a *Area) OnFirstLine() bool { return a.model.Line() == 0 && a.model.LineInfo().RowOffset == 0 }

// OnLastLine reports whether the down arrow would have nowhere to go.
func (a *Area) OnLastLine() bool {
	info := a.model.LineInfo()
	return a.model.Line() == a.model.LineCount()-1 && info.RowOffset >= info.Height-1
}

// Replace puts text in place of the bytes from start up to the cursor.
func (a *Area) Replace(start int, text string) {
	for a.Cursor() > start {
		a.Type(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	a.model.InsertString(text)
}

// Type takes a key or pasted text, and reports whether the text changed.
func (a *Area) Type(msg tea.Msg) bool {
	before := a.Value()
	a.model, _ = a.model.Update(msg) // its commands only blink, or use a local clipboard
	return a.Value() != before
}

// Focus shows the cursor.
func (a *Area) Focus() { a.model.Focus() }

// Blur hides the cursor.
func (a *Area) Blur() { a.model.Blur() }

// View draws the text in width cells and at most height lines.
func (a *Area) View(width, height int) string {
	state := textarea.StyleState{Placeholder: style.Muted, Selection: style.Cursor}
	a.model.SetStyles(textarea.Styles{Focused: state, Blurred: state})
	a.model.MinHeight, a.model.MaxHeight = 1, height
	a.model.SetWidth(width)
	return a.model.View()
}
