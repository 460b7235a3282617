package dialog

import (
	"slices"
	"strings"

	"tarn/tui/draw"
	"tarn/tui/input"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Field is one line of a Form. Make one with Text, Choice, Choices, Toggle,
// Button or Heading, and keep it to read its value.
type Field struct {
	Label string
	// Help is shown under the form while the field has the focus.
	Help string
	// Placeholder stands in for an empty value.
	Placeholder string
	// Options of a choice can be replaced at any time.
	Options []Option
	// Changed, if not nil, is called after the user changes the value.
	Changed func()
	// Hidden, if not nil, says whether the field is left out for now.
	Hidden func() bool

	kind   fieldKind
	line   *input.Line
	values []string
	on     bool
}

type fieldKind uint8

const (
	text fieldKind = iota
	choice
	choices
	toggle
	heading
)

// Text returns a field for a line of text.
func Text(label, value string) *Field { return &Field{Label: label, line: input.New(value)} }

// Choice returns a field for one of several options.
func Choice(label string, options []Option, value string) *Field {
	return &Field{Label: label, kind: choice, Options: options, values: []string{value}}
}

// Choices returns a field for any number of options, in an order.
func Choices(label string, options []Option, values []string) *Field {
	return &Field{Label: label, kind: choices, Options: options, values: values}
}

// Toggle returns a field that is on or off.
func Toggle(label string, on bool) *Field { return &Field{Label: label, kind: toggle, on: on} }

// Heading returns a line that only divides the form.
func Heading(label string) *Field { return &Field{Label: label, kind: heading} }

// WithHelp sets Help and returns the field.
func (f *Field) WithHelp(help string) *Field {
	f.Help = help
	return f
}

// Value returns the text, or the chosen option.
func (f *Field) Value() string {
	if f.kind == text {
		return f.line.Value()
	}
	return strings.Join(f.values, ", ")
}

// Values returns the chosen options.
func (f *Field) Values() []string { return f.values }

// On returns the state of a toggle.
func (f *Field) On() bool { return f.on }

// Set replaces the text, or the chosen options. It does not call Changed.
func (f *Field) Set(values ...string) {
	if f.values = values; f.kind == text {
		f.line.Set(strings.Join(values, ", "))
	}
}

func (f *Field) visible() bool { return f.Hidden == nil || !f.Hidden() }

func (f *Field) change(values ...string) {
	f.values = values
	if f.Changed != nil {
		f.Changed()
	}
}

func (f *Field) activate(sh *ui.Shell) {
	picker := &Picker{Heading: f.Label, Options: f.Options, Chosen: f.values}
	switch f.kind {
	case choice:
		picker.Pick = func(value string) { f.change(value) }
		picker.Open(sh)
	case choices:
		picker.PickMany = func(values []string) { f.change(values...) }
		picker.Open(sh)
	case toggle:
		f.on = !f.on
		f.change()
	}
}

func (f *Field) cycle(by int) {
	if n := len(f.Options); n > 0 {
		at := slices.IndexFunc(f.Options, func(o Option) bool { return o.Value == f.Value() })
		f.change(f.Options[(max(at+by, -1)+n)%n].Value)
	}
}

func (f *Field) view(width int) string {
	value := draw.Data(f.Value(), width)
	if value == "" {
		value = style.Muted.Render(draw.Data(f.Placeholder, width))
	}
	switch {
	case f.kind == toggle && f.on:
		return style.Success.Render("[x]") + " yes"
	case f.kind == toggle:
		return "[ ] no"
	case f.kind == choice || f.kind == choices:
		return draw.Cut(value, width-2) + style.Muted.Render(" ▾")
	}
	return value
}
