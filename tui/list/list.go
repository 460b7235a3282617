// Package list is the pane behind every list of the workbench: columns,
// groups, a cursor and fuzzy find.
package list

import (
	"slices"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/sahilm/fuzzy"

	"tarn/tui/draw"
	"tarn/tui/input"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Column is one column of a list of T. Text may be a user's own: the pane makes it safe.
type Column[T any] struct {
	Title string
	Text  func(T) string
	// Style, if not nil, colours a cell.
	Style func(T) lipgloss.Style
	Right bool
	// Least is how narrow the column may get before later ones are left out; 0 picks a usual width.
	Least int
	// Find makes fuzzy find search this column as well as the first.
	Find bool
}

// Pane is a list of T. When it is narrow, its widest columns shrink and then
// its last ones go. A screen that embeds it is a ui.Typist and a ui.Clicker.
type Pane[T any] struct {
	Columns []Column[T]
	// Group, if not nil, gives each item's heading. Items of a group must be adjacent.
	Group func(T) string
	// Activate, if not nil, is called by a click on the selected item.
	Activate func()
	// NoMatch, if not "", is what to say when fuzzy find leaves nothing.
	NoMatch string

	entries []entry[T]
	shown   []match // the entries that match the query, best first
	widths  []int
	cursor  ui.Cursor
	top     int
	clicks  []int // for each line last drawn, its place in shown, or -1
	query   *input.Line
	finding bool
}

type entry[T any] struct {
	item  T
	cells []string
}

type match struct {
	entry   int
	letters []int // bytes of the first cell that the query matched
}

// widestCell is the most of a text that a list ever shows.
const widestCell = 200

// SetItems replaces the items. The cursor stays on the item of the same first cell, if there is one.
func (p *Pane[T]) SetItems(items []T) {
	var selected string
	if len(p.shown) > 0 {
		selected = p.entries[p.shown[p.cursor.At].entry].cells[0]
	}
	p.entries, p.widths = make([]entry[T], len(items)), make([]int, len(p.Columns))
	for i, item := range items {
		p.entries[i].item = item
		for c, column := range p.Columns {
			cell := draw.Data(column.Text(item), widestCell)
			p.entries[i].cells = append(p.entries[i].cells, cell)
			if cell != "" {
				p.widths[c] = max(p.widths[c], draw.Width(cell), draw.Width(column.Title))
			}
		}
	}
	p.filter()
	is := func(m match) bool { return p.entries[m.entry].cells[0] == selected }
	if i := slices.IndexFunc(p.shown, is); i >= 0 && !is(p.shown[p.cursor.At]) {
		p.cursor.At = int64(i)
	}
}

func (p *Pane[T]) filter() {
	p.shown = nil
	if p.Query() == "" {
		for i := range p.entries {
			p.shown = append(p.shown, match{entry: i})
		}
	}
	found := map[int]bool{}
	for c, column := range p.Columns {
		if c > 0 && !column.Find {
			continue
		}
		texts := make([]string, len(p.entries))
		for i, e := range p.entries {
			texts[i] = e.cells[c]
		}
		for _, m := range fuzzy.Find(p.Query(), texts) {
			if c > 0 {
				m.MatchedIndexes = nil
			}
			if !found[m.Index] {
				found[m.Index], p.shown = true, append(p.shown, match{m.Index, m.MatchedIndexes})
			}
		}
	}
	p.cursor.Total = int64(len(p.shown))
	p.cursor.MoveTo(p.cursor.At)
}

// Len returns the number of items, whether or not they match the query.
func (p *Pane[T]) Len() int { return len(p.entries) }

// Selected returns the item under the cursor, if there is one.
func (p *Pane[T]) Selected() (item T, ok bool) {
	if len(p.shown) == 0 {
		return item, false
	}
	return p.entries[p.shown[p.cursor.At].entry].item, true
}

// NoSelection suits ui.Row.Unavailable, for an action on the selected item.
func (p *Pane[T]) NoSelection() string {
	if len(p.shown) == 0 {
		return "nothing is selected"
	}
	return ""
}

// Select moves the cursor to the first item that is wanted.
func (p *Pane[T]) Select(wanted func(T) bool) {
	if i := slices.IndexFunc(p.shown, func(m match) bool { return wanted(p.entries[m.entry].item) }); i >= 0 {
		p.cursor.At = int64(i)
	}
}

// Query returns what fuzzy find is looking for.
func (p *Pane[T]) Query() string {
	if p.query == nil {
		return ""
	}
	return p.query.Value()
}

// Find starts fuzzy find: typing narrows the list.
func (p *Pane[T]) Find() {
	p.query, p.finding = input.New(p.Query()), true
	p.query.Placeholder = "type to find"
}

// ClearFind ends fuzzy find, keeping the cursor on its item.
func (p *Pane[T]) ClearFind() {
	if len(p.shown) > 0 {
		p.cursor.At = int64(p.shown[p.cursor.At].entry)
	}
	p.query, p.finding = nil, false
	p.filter()
}

// Typing implements ui.Typist.
func (p *Pane[T]) Typing() bool { return p.finding }

// Type implements ui.Typist.
func (p *Pane[T]) Type(msg tea.Msg) {
	if p.query.Type(msg) {
		p.cursor.At = 0
		p.filter()
	}
}

// Click implements ui.Clicker.
func (p *Pane[T]) Click(_, y int) {
	if y < 0 || y >= len(p.clicks) || p.clicks[y] < 0 {
		return
	}
	again := p.cursor.At == int64(p.clicks[y])
	if p.cursor.MoveTo(int64(p.clicks[y])); again && p.Activate != nil {
		p.Activate()
	}
}

type finder interface {
	Find()
	ClearFind()
	Typing() bool
}

var findKeys = ui.NewTable("Lists", []ui.Row[finder]{
	{Keys: "/", Label: "find", Help: "Narrow the list by typing a few letters of a name", Place: ui.Footer, Run: finder.Find},
	{Keys: "esc", Label: "clear", Help: "Stop finding and show the whole list", Place: ui.Footer, When: finder.Typing, Run: finder.ClearFind},
})

// Moves returns the keys that move the cursor.
func (p *Pane[T]) Moves() []ui.Action { return p.cursor.Actions() }

// Actions returns a screen's own actions followed by the keys that find and
// move. Running one of its own ends fuzzy find, on the item that was found.
func (p *Pane[T]) Actions(own ...ui.Action) []ui.Action {
	for i, a := range own {
		own[i].Run = func() {
			if p.finding {
				p.ClearFind()
			}
			a.Run()
		}
	}
	return slices.Concat(own, findKeys.Bind(p), p.Moves())
}

// Muted suits Column.Style, for a column of lesser interest.
func Muted[T any](T) lipgloss.Style { return style.Muted }
