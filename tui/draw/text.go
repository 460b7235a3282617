// Package draw measures, cuts and arranges styled text by terminal cells.
package draw

import (
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tarn/lake"
	"tarn/tui/style"
)

// Method must measure as Bubble Tea's renderer does, or emoji would shift a
// line. The shell changes it when the terminal says that it joins graphemes.
var Method = ansi.WcWidth

// Width returns the cells that one line takes.
func Width(line string) int { return Method.StringWidth(line) }

// Cut shortens a line to at most width cells, ending in … if it lost any.
func Cut(line string, width int) string { return truncate(line, width, "…") }

// Clip is Cut without the ….
func Clip(line string, width int) string { return truncate(line, width, "") }

func truncate(line string, width int, tail string) string {
	if width <= 0 {
		return ""
	} else if Width(line) <= width {
		return line
	}
	// Truncate first asks whether the line fits by graphemes, whatever the method; the padding makes it not fit.
	return Method.Truncate(line+Repeat(" ", width+1), width, tail)
}

// Fit cuts or pads a line to exactly width cells.
func Fit(line string, width int) string {
	line, gap := fitted(line, width)
	return line + gap
}

// FitRight is Fit with the padding on the left.
func FitRight(line string, width int) string {
	line, gap := fitted(line, width)
	return gap + line
}

func fitted(line string, width int) (text, gap string) {
	used := Width(line)
	if used > width {
		line = Cut(line, width)
		used = Width(line)
	}
	return line, Repeat(" ", width-used)
}

// Repeat is strings.Repeat for a count that a small terminal may make negative.
func Repeat(text string, count int) string { return strings.Repeat(text, max(count, 0)) }

// Spread puts left and right at the two ends of a line. Left gives way first.
func Spread(left, right string, width int) string {
	if right == "" {
		return Fit(left, width)
	}
	right = Cut(" "+right, width)
	return Fit(left, width-Width(right)) + right
}

// Data returns the start of a user's text, safe to show on one line and at
// least width cells long if the text is. Its cost does not grow with the text.
func Data(text string, width int) string {
	const bytesPerCell = 16 // enough for the longest emoji
	if end := max(width+1, 0) * bytesPerCell; len(text) > end {
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end] + "…"
	}
	return printable(text)
}

// printable is lake.Printable with nothing left whose width terminals disagree
// on. One that has not said that it joins graphemes is sent emoji one by one.
func printable(text string) string {
	const joiner, asEmoji, firstSkinTone, lastSkinTone = '\u200d', '\ufe0f', 0x1f3fb, 0x1f3ff
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u00ad' || r == '\u200b' || r == '\u2060' || r == '\ufeff':
			return '◌' // unseen, these make equal-looking values differ
		case Method == ansi.WcWidth && (r == joiner || r == asEmoji || r >= firstSkinTone && r <= lastSkinTone):
			return -1
		}
		return r
	}, lake.Printable(text))
}

// Wrap breaks styled text into lines of at most width cells, between words where it can.
func Wrap(text string, width int) []string {
	return strings.Split(Method.Wrap(text, max(width, 1), ""), "\n")
}

// WrapData is Wrap for a user's text or an error, which keeps its own line breaks.
func WrapData(text string, width int) []string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, Wrap(printable(line), width)...)
	}
	return lines
}

// Styled renders each line in a style.
func Styled(s lipgloss.Style, lines []string) []string {
	styled := make([]string, len(lines))
	for i, line := range lines {
		styled[i] = s.Render(line)
	}
	return styled
}

// Select marks a styled line as the one under the cursor, keeping its colours.
func Select(line string) string { return Under(style.Row, line) }

// Under lays a style under a styled line. Unlike Render, it underlines a line in one run rather than letter by letter.
func Under(s lipgloss.Style, line string) string {
	start := opening(s)
	return start + strings.ReplaceAll(line, ansi.ResetStyle, ansi.ResetStyle+start) + ansi.ResetStyle
}

func opening(s lipgloss.Style) string {
	start, _, _ := strings.Cut(s.Render("x"), "x")
	return start
}

// Inks remembers the escape codes of styles for one frame. Style.Render takes
// microseconds, which the hundreds of cells of a grid would add up.
type Inks map[*lipgloss.Style]string

// Render colours one line of plain text.
func (inks Inks) Render(s *lipgloss.Style, text string) string {
	start, ok := inks[s]
	if !ok {
		start = opening(*s)
		inks[s] = start
	}
	if start == "" {
		return text
	}
	return start + text + ansi.ResetStyle
}
