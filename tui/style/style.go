// Package style names every look of the workbench by what it means. Meaning
// never rests on colour alone, so a screen still reads under NO_COLOR.
package style

import (
	"image/color"

	"charm.land/lipgloss/v2"
)

// The styles. Use them only while drawing: Use replaces them all.
var (
	Plain   lipgloss.Style
	Muted   lipgloss.Style // secondary text, null and empty values
	Strong  lipgloss.Style // headings and names
	Accent  lipgloss.Style // what has the focus
	Key     lipgloss.Style // a key to press
	Border  lipgloss.Style
	Success lipgloss.Style
	Warning lipgloss.Style
	Failure lipgloss.Style
	Number  lipgloss.Style
	Time    lipgloss.Style
	Nested  lipgloss.Style
	Added   lipgloss.Style
	Changed lipgloss.Style
	Dropped lipgloss.Style
	Match   lipgloss.Style // text that a search found
	Cursor  lipgloss.Style // the cell, tab or character under the cursor
	Row     lipgloss.Style // the line under the cursor; see draw.Select
)

// Palette is a set of colours for one kind of terminal.
type Palette struct {
	accent, green, yellow, red, blue, purple color.Color
	// These are nil where the terminal's own colours offer no safe shade.
	muted, border, row color.Color
}

// The palettes. Basic takes its colours from the terminal's own sixteen, so it
// serves until the terminal has said whether it is light or dark.
var (
	Basic = Palette{accent: lipgloss.Cyan, green: lipgloss.Green, yellow: lipgloss.Yellow, red: lipgloss.Red, blue: lipgloss.Cyan, purple: lipgloss.Magenta}
	// BasicDark and BasicLight choose among those sixteen for a known background.
	BasicDark  = Palette{accent: lipgloss.BrightCyan, green: lipgloss.BrightGreen, yellow: lipgloss.BrightYellow, red: lipgloss.BrightRed, blue: lipgloss.BrightCyan, purple: lipgloss.BrightMagenta}
	BasicLight = Palette{accent: lipgloss.Blue, green: lipgloss.Green, yellow: lipgloss.Magenta, red: lipgloss.Red, blue: lipgloss.Blue, purple: lipgloss.Magenta}
	Dark       = indexed(80, 114, 221, 210, 111, 182, 245, 240, 237)
	Light      = indexed(24, 28, 130, 160, 26, 90, 242, 249, 254)
)

func indexed(c ...lipgloss.ANSIColor) Palette {
	return Palette{c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7], c[8]}
}

func init() { Use(Basic) }

// Use switches every style to a palette.
func Use(p Palette) {
	Plain = lipgloss.NewStyle()
	ink := Plain.Foreground
	Strong, Accent, Key = Plain.Bold(true), ink(p.accent).Bold(true), ink(p.accent)
	Success, Warning, Failure = ink(p.green), ink(p.yellow), ink(p.red).Bold(true)
	Number, Time, Nested = ink(p.blue), ink(p.green), ink(p.purple)
	Added, Changed, Dropped = Success.Bold(true), Warning.Bold(true), ink(p.red).Strikethrough(true)
	Match, Cursor = Warning.Bold(true).Underline(true), ink(p.accent).Reverse(true)
	Muted, Border, Row = Plain.Faint(true), Plain.Faint(true), Strong
	if p.row != nil {
		Muted, Border, Row = ink(p.muted), ink(p.border), Plain.Background(p.row)
	}
}
