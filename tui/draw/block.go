package draw

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tarn/tui/style"
)

// Lines joins lines, or blocks of them, top to bottom.
func Lines(lines ...string) string { return strings.Join(lines, "\n") }

// Size returns the cells that a block takes.
func Size(block string) (width, height int) {
	for line := range strings.SplitSeq(block, "\n") {
		width, height = max(width, Width(line)), height+1
	}
	return width, height
}

// Frame cuts or pads a block to exactly height lines of exactly width cells.
func Frame(block string, width, height int) []string {
	given := strings.Split(block, "\n")
	lines := make([]string, max(height, 0))
	for i := range lines {
		if i < len(given) {
			lines[i] = given[i]
		}
		lines[i] = Fit(lines[i], width)
	}
	return lines
}

// Beside joins blocks left to right.
func Beside(blocks ...string) string {
	_, height := Size(blocks[0])
	for _, block := range blocks {
		height = max(height, strings.Count(block, "\n")+1)
	}
	lines := make([]string, height)
	for _, block := range blocks {
		width, _ := Size(block)
		for i, line := range Frame(block, width, height) {
			lines[i] += line
		}
	}
	return Lines(lines...)
}

// Box is a border with a title at its top and a note at its bottom right. It
// takes one line above and below its content, and one cell on each side.
type Box struct {
	Title, Note string
	Focused     bool
}

// Around returns content in a box of exactly width by height cells.
func (b Box) Around(content string, width, height int) string {
	edge, heading, inner := style.Border, style.Strong, width-2
	if b.Focused {
		edge, heading = style.Key, style.Accent
	}
	title, note := label(heading, b.Title, inner), label(style.Muted, b.Note, inner)
	lines := []string{edge.Render("╭─") + title + edge.Render(Repeat("─", inner-1-Width(title))+"╮")}
	side := edge.Render("│")
	for _, line := range Frame(content, inner, height-2) {
		lines = append(lines, side+line+side)
	}
	return Lines(append(lines, edge.Render("╰"+Repeat("─", inner-1-Width(note)))+note+edge.Render("─╯"))...)
}

func label(s lipgloss.Style, text string, room int) string {
	if text == "" || room < 5 {
		return ""
	}
	return " " + s.Render(Cut(text, room-4)) + " "
}

// Indent puts a space before each line of a block.
func Indent(block string) string { return " " + strings.ReplaceAll(block, "\n", "\n ") }

// Overlay draws block over lines, with its top left corner at x, y.
func Overlay(lines []string, block string, x, y int) {
	for i, top := range strings.Split(block, "\n") {
		if y+i < 0 || y+i >= len(lines) {
			continue
		}
		under := lines[y+i]
		width, end := Width(under), x+Width(top)
		right := Method.TruncateLeft(under, end, "")
		if Width(right) > width-end { // a wide character lay across the edge
			right = Method.TruncateLeft(under, end+1, "")
		}
		lines[y+i] = Fit(Clip(under, x), x) + ansi.ResetStyle + top + FitRight(right, width-end)
	}
}

// Empty returns an empty state: a heading and what to do next, centred.
func Empty(heading, advice string, width, height int) string {
	lines := append(Styled(style.Strong, WrapData(heading, width-4)), "")
	lines = append(lines, Styled(style.Muted, WrapData(advice, min(width-4, 64)))...)
	lines = lines[:max(min(len(lines), height), 0)]
	for i, line := range lines {
		lines[i] = Repeat(" ", (width-Width(line))/2) + line
	}
	return Repeat("\n", (height-len(lines))/2) + Lines(lines...)
}

// Scroll returns the first visible line of a view that must show the cursor's
// line, moving as little as it can from top.
func Scroll[N int | int64](top, cursor, height, total N) N {
	return max(0, min(max(min(top, cursor), cursor-height+1), total-height))
}
