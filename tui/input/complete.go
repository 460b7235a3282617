package input

import (
	"tarn/tui/draw"
	"tarn/tui/style"
)

// Suggestion is a way to finish the word at the cursor.
type Suggestion struct {
	// Text replaces the bytes from Start up to the cursor.
	Text  string
	Start int
	// Note is shown beside it: a type, a signature.
	Note string
}

// Menu is the suggestions on offer, and which of them Tab would take.
type Menu struct {
	Items []Suggestion
	at    int
	moved bool
}

// Open reports whether anything is on offer.
func (m *Menu) Open() bool { return len(m.Items) > 0 }

// Move steps through the suggestions, round and round.
func (m *Menu) Move(by int) { m.at, m.moved = (m.at+by+len(m.Items))%len(m.Items), true }

// Moved reports whether the user has stepped to a suggestion, so that Enter should take it.
func (m *Menu) Moved() bool { return m.moved && m.Open() }

// Chosen returns the suggestion that Tab would take.
func (m *Menu) Chosen() Suggestion { return m.Items[m.at] }

// View draws up to height suggestions.
func (m *Menu) View(width, height int) []string {
	top := draw.Scroll(0, m.at, height, len(m.Items))
	items, textWidth := m.Items[top:min(top+height, len(m.Items))], 0
	for _, s := range items {
		textWidth = min(max(textWidth, draw.Width(draw.Data(s.Text, width))), width/2)
	}
	var lines []string
	for i, s := range items {
		line := draw.Fit(draw.Fit(draw.Data(s.Text, width), textWidth)+"  "+style.Muted.Render(draw.Data(s.Note, width)), width-2)
		if top+i == m.at {
			lines = append(lines, draw.Select(style.Accent.Render("▌")+" "+line))
		} else {
			lines = append(lines, "  "+line)
		}
	}
	return lines
}
