package dialog

import (
	"slices"
	"strconv"

	"charm.land/lipgloss/v2"

	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Option is one thing to choose. Typing searches both its value and its note.
type Option struct {
	Value string
	// Note is shown beside the value: a label, a type.
	Note string
}

// Options returns plain options.
func Options(values ...string) []Option {
	options := make([]Option, len(values))
	for i, value := range values {
		options[i].Value = value
	}
	return options
}

// Picker chooses among options by fuzzy find. Set Pick to choose one, or
// PickMany to choose several, in the order that they are ticked.
type Picker struct {
	Heading  string
	Options  []Option
	Chosen   []string
	Pick     func(value string)
	PickMany func(values []string)
	// Other, if not nil, is a first option for something that is not on the list.
	Other *Other

	list.Pane[Option]
	sh     *ui.Shell
	ticked bool
}

// Other is a way out of a picker's list. Run is given what was typed, if that matched no option.
type Other struct {
	Label string
	// First starts the cursor on it, unless an option is already chosen.
	First bool
	Run   func(typed string)
}

var pickerKeys = ui.NewTable("Pickers", []ui.Row[*Picker]{
	{Keys: "tab", Label: "tick", Help: "Tick or untick an option, where several can be chosen", Place: ui.Footer, When: (*Picker).many, Run: (*Picker).tick},
	{Keys: "enter", Label: "choose", Help: "Choose the ticked options, or else the one under the cursor", Place: ui.Footer, Run: (*Picker).choose},
})

// Open shows the dialog.
func (p *Picker) Open(sh *ui.Shell) {
	p.sh, p.Chosen, p.Activate = sh, slices.Clone(p.Chosen), p.choose
	p.Columns = []list.Column[Option]{{Text: func(o Option) string { return o.Value }}}
	if p.many() {
		p.Activate = p.tick
		p.Columns = append(p.Columns, list.Column[Option]{Text: p.mark, Style: func(Option) lipgloss.Style { return style.Success }})
	}
	p.Columns = append(p.Columns, list.Column[Option]{Text: func(o Option) string { return o.Note }, Style: list.Muted[Option], Find: true})
	if p.Other != nil {
		p.Options = slices.Insert(slices.Clone(p.Options), 0, Option{Value: "+ " + p.Other.Label})
		p.NoMatch = "Nothing matches. Enter takes it as " + p.Other.Label
	}
	p.SetItems(p.Options)
	p.Select(func(o Option) bool { return !p.isOther(o) || p.Other.First })
	p.Select(func(o Option) bool { return slices.Contains(p.Chosen, o.Value) })
	p.Find()
	sh.Open(p)
}

func (p *Picker) many() bool { return p.PickMany != nil }

func (p *Picker) isOther(o Option) bool { return p.Other != nil && o == p.Options[0] }

func (p *Picker) mark(o Option) string {
	if i := slices.Index(p.Chosen, o.Value); i >= 0 {
		return draw.Fit("✓ "+strconv.Itoa(i+1), 5)
	}
	return draw.Repeat(" ", 5)
}

func (p *Picker) tick() {
	o, ok := p.Selected()
	if i := slices.Index(p.Chosen, o.Value); ok && i >= 0 {
		p.Chosen = slices.Delete(p.Chosen, i, i+1)
	} else if ok {
		p.Chosen = append(p.Chosen, o.Value)
	}
	p.ticked = true
	p.ClearFind()
	p.SetItems(p.Options)
	p.Find()
}

func (p *Picker) choose() {
	o, ok := p.Selected()
	switch {
	case p.many():
		// Finding a name and pressing Enter means that name, ticked or not.
		if ok && (p.Query() != "" || !p.ticked && len(p.Chosen) == 0) && !slices.Contains(p.Chosen, o.Value) {
			p.Chosen = append(p.Chosen, o.Value)
		}
		p.sh.Dismiss(p)
		p.PickMany(p.Chosen)
	case p.Other != nil && !ok:
		p.sh.Dismiss(p)
		p.Other.Run(p.Query())
	case p.isOther(o):
		p.sh.Dismiss(p)
		p.Other.Run("")
	case ok:
		p.sh.Dismiss(p)
		p.Pick(o.Value)
	}
}

// Title implements ui.Screen.
func (p *Picker) Title() string { return p.Heading }

// Actions implements ui.Screen.
func (p *Picker) Actions() []ui.Action { return append(pickerKeys.Bind(p), p.Moves()...) }

// View implements ui.Screen.
func (p *Picker) View(width, height int) string {
	width, height = min(width, max(p.Width(), 56)), min(height, max(len(p.Options), 1)+1, 24)
	return draw.Lines(draw.Frame(p.Pane.View(width, height), width, height)...)
}

// Orders offers each field to sort by, going up and going down.
func Orders(fields []Option) (orders []Option) {
	for _, o := range fields {
		orders = append(orders, Option{Value: o.Value, Note: "↑ " + o.Note}, Option{Value: o.Value + " desc", Note: "↓ " + o.Note})
	}
	return orders
}
