package dialog

import (
	"tarn/tui/draw"
	"tarn/tui/ui"
)

// Pager is a screen of long text, which may be a user's own. Push it.
type Pager struct {
	// Render, if not nil, lays the text out instead.
	Render func(width int) []string

	sh          *ui.Shell
	title, text string
	lines       []string
	width       int // that lines were wrapped to
	cursor      ui.Cursor
}

var pagerKeys = ui.NewTable("Long text", []ui.Row[*Pager]{
	{Keys: "y", Label: "copy", Help: "Copy all of the text", Place: ui.Footer, Run: func(p *Pager) { p.sh.Copy(p.text, p.title) }},
})

// NewPager returns a pager of text.
func NewPager(sh *ui.Shell, title, text string) *Pager {
	return &Pager{sh: sh, title: title, text: text}
}

// Title implements ui.Screen.
func (p *Pager) Title() string { return p.title }

// Actions implements ui.Screen.
func (p *Pager) Actions() []ui.Action { return append(pagerKeys.Bind(p), p.cursor.Actions()...) }

// View implements ui.Screen.
func (p *Pager) View(width, height int) string {
	if width != p.width && p.Render != nil {
		p.lines, p.width = p.Render(width-4), width
	} else if width != p.width {
		p.lines, p.width = draw.WrapData(p.text, width-4), width
	}
	// The cursor is the top line, so it stops a page short of the end.
	room := height - 2
	p.cursor.Fit(int64(max(len(p.lines)-room, 0)+1), room)
	top := int(p.cursor.At)
	end := min(top+room, len(p.lines))
	note := "line " + draw.Count(int64(end)) + " of " + draw.Count(int64(len(p.lines))) + " · " + draw.Bytes(int64(len(p.text)))
	return draw.Box{Title: draw.Data(p.title, width), Note: note, Focused: true}.Around(draw.Indent(draw.Lines(p.lines[top:end]...)), width, height)
}
