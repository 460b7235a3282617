package list

import (
	"tarn/tui/draw"
	"tarn/tui/style"
)

// Page is a whole screen made of a list: the pane in a box, the selected item's
// details beside or below it where there is room, and an empty state. A tab
// embeds it and adds Title, Actions and Refresh.
type Page[T any] struct {
	Pane[T]
	// Heading is the title of the box.
	Heading string
	// Detail, if not nil, returns a title and safe, styled lines of about width cells.
	Detail func(item T, width, height int) (title string, lines []string)
	// DetailHeight is the height that the details keep even when the list must scroll for it.
	DetailHeight int
	// Empty and Advice say that there are no items, and what to do about it.
	Empty, Advice string
	// Hint, if not "", is shown above the list.
	Hint string

	loaded     bool
	hintHeight int
	listWidth  int
}

// SetItems replaces the items. Until it is called, the page is blank rather than empty.
func (p *Page[T]) SetItems(items []T) {
	p.loaded = true
	p.Pane.SetItems(items)
}

// View implements ui.Screen.
func (p *Page[T]) View(width, height int) string {
	var hint []string
	if p.Hint != "" {
		for i, line := range draw.WrapData(p.Hint, width-4) {
			hint = append(hint, style.Warning.Render([]string{" → ", "   "}[min(i, 1)]+line))
		}
	}
	p.hintHeight, p.listWidth = len(hint), width
	return draw.Lines(append(hint, p.boxes(width, height-len(hint)))...)
}

func (p *Page[T]) boxes(width, height int) string {
	const sideBySide, leastDetail = 132, 7
	item, selected := p.Selected()
	detail := func(width, height int) string {
		title, lines := p.Detail(item, width-4, height-2)
		return draw.Box{Title: draw.Data(title, width)}.Around(draw.Indent(draw.Lines(lines...)), width, height)
	}
	// The list keeps its height while fuzzy find narrows it, so that nothing jumps.
	listHeight := max(p.Len()+4, height/3)
	if p.Group != nil {
		listHeight = max(listHeight, len(p.outline())+4)
	}
	listHeight = min(listHeight, max(height-p.DetailHeight, height/2))
	switch {
	case p.Detail == nil || !selected:
	case width >= sideBySide:
		p.listWidth = width * 5 / 8
		return draw.Beside(p.box(p.listWidth, height), detail(width-p.listWidth, height))
	case height-listHeight >= leastDetail:
		return draw.Lines(p.box(width, listHeight), detail(width, height-listHeight))
	}
	return p.box(width, height)
}

func (p *Page[T]) box(width, height int) string {
	content := p.Pane.View(width-2, height-2)
	if p.loaded && p.Len() == 0 {
		content = draw.Empty(p.Empty, p.Advice, width-2, height-2)
	}
	return draw.Box{Title: draw.Data(p.Heading, width), Note: p.Position(), Focused: true}.Around(content, width, height)
}

// Click implements ui.Clicker.
func (p *Page[T]) Click(x, y int) {
	if x < p.listWidth {
		p.Pane.Click(x-1, y-1-p.hintHeight)
	}
}
