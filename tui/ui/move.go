package ui

import "tarn/tui/draw"

// Cursor is a position in a run of lines, and the part of them that is in view.
type Cursor struct {
	At, Top int64
	// Total and Height are as of the last Fit.
	Total, Height int64
}

var moveKeys = NewTable("Moving", []Row[*Cursor]{
	{Keys: "j down", Label: "down", Help: "Move down", Place: HelpOnly, Run: func(c *Cursor) { c.MoveTo(c.At + 1) }},
	{Keys: "k up", Label: "up", Help: "Move up", Place: HelpOnly, Run: func(c *Cursor) { c.MoveTo(c.At - 1) }},
	{Keys: "ctrl+f pgdown", Label: "page down", Help: "Move down a page", Place: HelpOnly, Run: func(c *Cursor) { c.scroll(c.Height) }},
	{Keys: "ctrl+b pgup", Label: "page up", Help: "Move up a page", Place: HelpOnly, Run: func(c *Cursor) { c.scroll(-c.Height) }},
	{Keys: "ctrl+d", Label: "half down", Help: "Move down half a page", Place: HelpOnly, Run: func(c *Cursor) { c.scroll(c.Height / 2) }},
	{Keys: "ctrl+u", Label: "half up", Help: "Move up half a page", Place: HelpOnly, Run: func(c *Cursor) { c.scroll(-c.Height / 2) }},
	{Keys: "g home", Label: "first", Help: "Go to the first row", Place: HelpOnly, Run: func(c *Cursor) { c.MoveTo(0) }},
	{Keys: "G end", Label: "last", Help: "Go to the last row", Place: HelpOnly, Run: func(c *Cursor) { c.MoveTo(c.Total - 1) }},
})

// Actions returns the keys that move the cursor.
func (c *Cursor) Actions() []Action { return moveKeys.Bind(c) }

// MoveTo puts the cursor on a line, or as near as there is one.
func (c *Cursor) MoveTo(line int64) { c.At = max(0, min(line, c.Total-1)) }

func (c *Cursor) scroll(lines int64) {
	c.Top += lines
	c.MoveTo(c.At + lines)
}

// Fit brings the cursor into a view of height lines, and returns the lines in view.
func (c *Cursor) Fit(total int64, height int) (from, to int64) {
	c.Total, c.Height = total, int64(max(height, 1))
	c.MoveTo(c.At)
	c.Top = draw.Scroll(c.Top, c.At, c.Height, total)
	return c.Top, min(c.Top+c.Height, total)
}
