package main

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"maps"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

const cellWidth, cellHeight, margin = 9, 20, 12

var ink, paper color.Color = color.RGBA{0xd8, 0xdc, 0xe2, 0xff}, color.RGBA{0x16, 0x18, 0x1d, 0xff}

// strokes draws rules from a cell's top left corner. As text, they would not join up in every font.
var strokes = map[string]string{
	"─": "m0 10h9", "│": "m4.5 0v20", "┬": "m0 10h9m-4.5 0v10", "┴": "m0 10h9m-4.5 0v-10", "┼": "m0 10h9m-4.5-10v20",
	"├": "m4.5 0v20m0-10h4.5", "┤": "m4.5 0v20m0-10h-4.5",
	"╭": "m9 10q-4.5 0-4.5 5v5", "╮": "m0 10q4.5 0 4.5 5v5", "╰": "m9 10q-4.5 0-4.5-5v-5", "╯": "m0 10q4.5 0 4.5-5v-5",
}

var heavyStrokes = map[string]string{
	"━": strokes["─"], "┃": strokes["│"], "┏": "m9 10h-4.5v10", "┓": "m0 10h4.5v10", "┗": "m9 10h-4.5v-10", "┛": "m0 10h4.5v-10",
}

// svg draws what a terminal shows.
func svg(screen *vt.Emulator) string {
	var fills, words strings.Builder
	rules := map[string]string{} // by their attributes
	for y := range screen.Height() {
		for x, end := 0, 0; x < screen.Width(); x = end {
			cell := screen.CellAt(x, y)
			var text string
			text, end = word(screen, x, y)
			left, top, wide := margin+x*cellWidth, margin+y*cellHeight, (end-x)*cellWidth
			front, back := colours(cell.Style)
			if back != hex(paper) {
				fmt.Fprintf(&fills, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, wide, cellHeight, back)
			}
			switch {
			case strokes[text] != "":
				rules[fmt.Sprintf(`stroke="%s"`, front)] += fmt.Sprintf("M%d %d%s", left, top, strokes[text])
			case heavyStrokes[text] != "":
				rules[fmt.Sprintf(`stroke="%s" stroke-width="3"`, front)] += fmt.Sprintf("M%d %d%s", left, top, heavyStrokes[text])
			case strings.TrimSpace(text) != "":
				fmt.Fprintf(&words, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n", left, top+15, wide, front, emphasis(cell.Style), html.EscapeString(text))
			}
		}
	}
	for _, look := range slices.Sorted(maps.Keys(rules)) {
		fmt.Fprintf(&words, `<path fill="none" %s d="%s"/>`+"\n", look, rules[look])
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace" font-size="15">
<rect width="100%%" height="100%%" rx="8" fill="%s"/>
<g shape-rendering="crispEdges">
%s</g>
%s</svg>
`, 2*margin+screen.Width()*cellWidth, 2*margin+screen.Height()*cellHeight, hex(paper), &fills, &words)
}

// word returns the ASCII word or the spaces of one style that start at a cell, or else that cell alone, and where they end.
func word(screen *vt.Emulator, x, y int) (text string, end int) {
	first := screen.CellAt(x, y)
	joins := func(c *uv.Cell) bool {
		return len(first.Content) == 1 && len(c.Content) == 1 && (c.Content == " ") == (first.Content == " ") && c.Style.Equal(&first.Style)
	}
	for text, end = first.Content, x+max(first.Width, 1); end < screen.Width() && joins(screen.CellAt(end, y)); end++ {
		text += screen.CellAt(end, y).Content
	}
	return text, end
}

func colours(s uv.Style) (front, back string) {
	front, back = hex(cmp.Or(s.Fg, ink)), hex(cmp.Or(s.Bg, paper))
	if s.Attrs&uv.AttrReverse != 0 {
		return back, front
	}
	return front, back
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func emphasis(s uv.Style) (attributes string) {
	if s.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	if s.Attrs&uv.AttrFaint != 0 {
		attributes += ` opacity="0.6"`
	}
	if s.Attrs&uv.AttrStrikethrough != 0 {
		attributes += ` text-decoration="line-through"`
	}
	return attributes
}
