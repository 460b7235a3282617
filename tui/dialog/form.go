package dialog

import (
	"cmp"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Form asks for several values at once. It scrolls if it is long.
type Form struct {
	Heading string
	// Fields can be replaced while the form is open, to add or remove lines.
	Fields []*Field
	// Verb names submitting in the footer; it is "save" if empty.
	Verb string
	// Submit takes the values. An error keeps the form open and is shown in it; see also ErrPending.
	Submit func() error
	// Closed, if not nil, is called when the form goes, submitted or not.
	Closed func()
	// Extra, if not nil, returns more actions, such as one that removes the Focused line.
	Extra func() []ui.Action

	sh      *ui.Shell
	at, top int // in the visible fields
	err     error
}

var formKeys = ui.NewTable("Forms", []ui.Row[*Form]{
	{Keys: "enter ctrl+s", Label: "save", Help: "Accept the form", Place: ui.Footer, Run: (*Form).submit},
	{Keys: "space", Label: "change", Help: "Pick from a line that ends in ▾, or switch a toggle", Place: ui.Footer, When: on(choice, choices, toggle), Run: (*Form).activate},
	{Keys: "right l", Label: "next option", Help: "Take the next option", Place: ui.HelpOnly, When: on(choice), Run: func(f *Form) { f.Focused().cycle(1) }},
	{Keys: "left h", Label: "previous option", Help: "Take the previous option", Place: ui.HelpOnly, When: on(choice), Run: func(f *Form) { f.Focused().cycle(-1) }},
	{Keys: "tab down", Label: "next", Help: "Go to the next line", Place: ui.Footer, Run: func(f *Form) { f.move(1) }},
	{Keys: "shift+tab up", Label: "previous", Help: "Go to the previous line", Place: ui.HelpOnly, Run: func(f *Form) { f.move(-1) }},
})

func on(kinds ...fieldKind) func(*Form) bool {
	return func(f *Form) bool { return slices.Contains(kinds, f.Focused().kind) }
}

// Open shows the dialog.
func (f *Form) Open(sh *ui.Shell) {
	f.sh, f.at = sh, -1
	f.move(1)
	sh.Open(f)
}

func (f *Form) visible() []*Field {
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field *Field) bool { return !field.visible() })
}

// Focused returns the field that has the focus.
func (f *Form) Focused() *Field {
	fields := f.visible()
	f.at = min(f.at, len(fields)-1)
	return fields[f.at]
}

// Focus moves the focus to a field.
func (f *Form) Focus(field *Field) { f.at = max(0, slices.Index(f.visible(), field)) }

func (f *Form) move(by int) {
	fields := f.visible()
	for range fields {
		if f.at = (f.at + by + len(fields)) % len(fields); fields[f.at].kind != heading {
			return
		}
	}
}

func (f *Form) activate() {
	f.err = nil
	f.Focused().activate(f.sh)
}

func (f *Form) submit() {
	f.err = nil
	if err := f.Submit(); err == nil {
		f.sh.Dismiss(f)
	} else if !errors.Is(err, ErrPending) {
		f.err = err
	}
}

// ErrPending is what Submit returns to keep the form open while background work decides. Then call Fail, or dismiss the form.
var ErrPending = errors.New("pending")

// Fail shows an error in the form.
func (f *Form) Fail(err error) { f.err = err }

// Close implements ui.Closer.
func (f *Form) Close() {
	if f.Closed != nil {
		f.Closed()
	}
}

// Title implements ui.Screen.
func (f *Form) Title() string { return f.Heading }

// Actions implements ui.Screen.
func (f *Form) Actions() []ui.Action {
	actions := formKeys.Bind(f)
	for i, a := range actions {
		if a.Label == "save" {
			actions[i].Label = cmp.Or(f.Verb, a.Label)
		}
	}
	if f.Extra != nil {
		return append(f.Extra(), actions...)
	}
	return actions
}

// Typing implements ui.Typist.
func (f *Form) Typing() bool { return f.Focused().kind == text }

// Type implements ui.Typist.
func (f *Form) Type(msg tea.Msg) {
	if field := f.Focused(); field.line.Type(msg) {
		f.err = nil
		field.change()
	}
}

// Click implements ui.Clicker.
func (f *Form) Click(_, y int) {
	if fields := f.visible(); f.top+y < len(fields) && fields[f.top+y].kind != heading {
		f.at = f.top + y
		f.activate()
	}
}

// View implements ui.Screen.
func (f *Form) View(width, height int) string {
	width = min(width, 72)
	focused, fields := f.Focused(), f.visible()
	note := draw.Styled(style.Muted, draw.WrapData(focused.Help, width))
	if f.err != nil {
		note = draw.Styled(style.Failure, draw.WrapData(f.err.Error(), width))
	}
	note = draw.Frame(draw.Lines(note...), width, min(max(len(note), 2), height/2))
	room, labelWidth := height-len(note)-1, 0
	for _, field := range fields {
		if field.kind != heading {
			labelWidth = min(max(labelWidth, draw.Width(draw.Data(field.Label, width))), width*2/5)
		}
	}
	f.top = draw.Scroll(f.top, f.at, room, len(fields))
	var lines []string
	for _, field := range fields[f.top:min(f.top+room, len(fields))] {
		lines = append(lines, f.line(field, labelWidth, width))
	}
	rule := ""
	if more := len(fields) - f.top - room; more > 0 {
		rule = style.Muted.Render("  ↓ " + draw.Count(int64(more)) + " more")
	}
	return draw.Lines(slices.Concat(lines, []string{rule}, note)...)
}

func (f *Form) line(field *Field, labelWidth, width int) string {
	label, room := draw.Data(field.Label, width), width-labelWidth-4
	switch {
	case field.kind == heading:
		return draw.Cut(style.Strong.Render(label), width)
	case field != f.Focused():
		return draw.Cut("  "+style.Muted.Render(draw.Fit(label, labelWidth))+"  "+field.view(room), width)
	}
	value := field.view(room)
	if field.kind == text {
		field.line.Placeholder = field.Placeholder
		value = field.line.View(room)
	}
	return draw.Select(draw.Fit(style.Accent.Render("▌ "+draw.Fit(label, labelWidth))+"  "+value, width))
}
