// Package input is the workbench's text field.
package input

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
)

// Line is one line of text with the usual editing keys. Its cursor does not
// blink, since an idle screen sends nothing.
type Line struct {
	Placeholder string

	model textinput.Model
	// given is the text as set. Editing turns tabs and line breaks into spaces, which must not happen unasked.
	given  string
	edited bool
	left   int // cells scrolled out of view
}

// New returns a line with the cursor after text.
func New(text string) *Line {
	l := &Line{model: textinput.New()}
	l.model.Focus()
	l.Set(text)
	return l
}

// Value returns the text.
func (l *Line) Value() string {
	if l.edited {
		return l.model.Value()
	}
	return l.given
}

// Set replaces the text and puts the cursor after it.
func (l *Line) Set(text string) {
	l.given, l.edited = text, false
	l.model.SetValue(text)
	l.model.CursorEnd()
}

// Cursor returns the cursor's offset in Value, in bytes.
func (l *Line) Cursor() int {
	runes := []rune(l.Value())
	return len(string(runes[:min(l.model.Position(), len(runes))]))
}

// Replace puts text in place of the bytes from start up to the cursor.
func (l *Line) Replace(start int, text string) {
	before := l.Value()[:start] + text
	l.Set(before + l.Value()[l.Cursor():])
	l.model.SetCursor(len([]rune(before)))
}

// Type takes a key or pasted text, and reports whether the text changed.
func (l *Line) Type(msg tea.Msg) bool {
	before := l.model.Value()
	l.model, _ = l.model.Update(msg) // its commands only blink, or read a local clipboard
	changed := l.model.Value() != before
	l.edited = l.edited || changed
	return changed
}

// View draws the text and its cursor in exactly width cells.
func (l *Line) View(width int) string {
	text, at := l.Value(), l.Cursor()
	before, after := lake.Printable(text[:at]), []rune(lake.Printable(text[at:])+" ")
	rest := strings.TrimSuffix(string(after[1:]), " ")
	if text == "" {
		rest = style.Muted.Render(lake.Printable(l.Placeholder))
	}
	l.left = draw.Scroll(l.left, draw.Width(before), width-2, draw.Width(lake.Printable(text))+1)
	return draw.Fit(draw.Method.TruncateLeft(before, l.left, "")+style.Cursor.Render(string(after[0]))+rest, width)
}

// Column returns the cell of the last View at which a byte offset was drawn.
func (l *Line) Column(offset int) int {
	text := l.Value()
	return draw.Width(lake.Printable(text[:min(max(offset, 0), len(text))])) - l.left
}
