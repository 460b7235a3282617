// Package dialog holds the dialogs that screens share. Fill in a struct and call its Open.
package dialog

import (
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Confirm asks before a write or a loss. It takes no yes until the user has
// seen it, so keys typed ahead, or held down, cannot confirm.
type Confirm struct {
	Heading string
	// Text says what will happen. It may be a user's own, and may have several lines.
	Text string
	// Verb names the yes: "import", "drop".
	Verb string
	Yes  func()
	// No, if not nil, is called if the dialog goes without a yes.
	No func()

	sh    *ui.Shell
	guard ui.Guard
	// top is the first line shown of a text that is too long, and hidden is how many do not fit.
	top, hidden int
}

func (c *Confirm) scrolls() bool { return c.hidden > 0 }

var confirmKeys = ui.NewTable("Confirming", []ui.Row[*Confirm]{
	{Keys: "y enter", Label: "yes", Help: "Go ahead; ignored until the question has been on screen for a moment", Place: ui.Footer, Run: (*Confirm).accept},
	{Keys: "n esc q ctrl+c", Label: "no", Help: "Leave things as they are", Place: ui.Footer, Run: func(c *Confirm) { c.sh.Dismiss(c) }},
	{Keys: "down j", Label: "more", Help: "Scroll a long text down", Place: ui.Footer, When: (*Confirm).scrolls, Run: func(c *Confirm) { c.top++ }},
	{Keys: "up k", Label: "scroll up", Help: "Scroll a long text up", Place: ui.HelpOnly, When: (*Confirm).scrolls, Run: func(c *Confirm) { c.top = max(c.top-1, 0) }},
})

// Open shows the dialog.
func (c *Confirm) Open(sh *ui.Shell) {
	c.sh = sh
	sh.Open(c)
	c.guard.Ask(sh)
}

func (c *Confirm) accept() {
	if !c.guard.Accept() {
		return
	}
	c.No = nil
	c.sh.Dismiss(c)
	c.Yes()
}

// Close implements ui.Closer.
func (c *Confirm) Close() {
	if c.No != nil {
		c.No()
	}
}

// Title implements ui.Screen.
func (c *Confirm) Title() string { return c.Heading }

// Actions implements ui.Screen.
func (c *Confirm) Actions() []ui.Action { return confirmKeys.Bind(c) }

// View implements ui.Screen.
func (c *Confirm) View(width, height int) string {
	lines := draw.WrapData(c.Text, min(width, 70))
	if c.hidden = 0; len(lines) > height-2 {
		c.hidden = len(lines) - (height - 3)
		c.top = min(c.top, c.hidden)
		more := ""
		if c.top < c.hidden {
			more = style.Muted.Render("↓ " + draw.Count(int64(c.hidden-c.top)) + " more")
		}
		lines = append(draw.Frame(draw.Lines(lines[c.top:c.top+height-3]...), min(width, 70), height-3), more)
	}
	yes := style.Muted.Render(" y " + c.Verb + " ")
	if c.guard.Armed() {
		yes = style.Cursor.Render(" y " + c.Verb + " ")
	}
	return draw.Lines(append(lines, "", yes+"  "+style.Key.Render("n")+" cancel")...)
}
