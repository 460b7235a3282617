package dialog

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"tarn/tui/draw"
	"tarn/tui/input"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// Prompt asks for one line of text.
type Prompt struct {
	Heading string
	Value   string
	// Help is shown under the text.
	Help string
	// Complete, if not nil, suggests how to go on from a byte offset. It must be cheap.
	Complete func(text string, cursor int) []input.Suggestion
	// Submit takes the text. An error keeps the prompt open and is shown in it.
	Submit func(text string) error

	sh   *ui.Shell
	line *input.Line
	menu input.Menu
	err  error
}

// Mistake is an error at a byte offset of a prompt's text, which the prompt puts a caret under.
type Mistake struct {
	Offset int
	Err    error
}

func (m *Mistake) Error() string { return m.Err.Error() }

var promptKeys = ui.NewTable("Prompts", []ui.Row[*Prompt]{
	{Keys: "enter", Label: "take", Help: "Take the suggestion that the arrows have marked", Place: ui.Footer, When: func(p *Prompt) bool { return p.menu.Moved() }, Run: (*Prompt).complete},
	{Keys: "enter", Label: "accept", Help: "Accept the text", Place: ui.Footer, Run: (*Prompt).submit},
	{Keys: "tab", Label: "complete", Help: "Take the marked suggestion", Place: ui.Footer, When: (*Prompt).suggesting, Run: (*Prompt).complete},
	{Keys: "down", Label: "next", Help: "Mark the next suggestion", Place: ui.HelpOnly, When: (*Prompt).suggesting, Run: func(p *Prompt) { p.menu.Move(1) }},
	{Keys: "up", Label: "previous", Help: "Mark the previous suggestion", Place: ui.HelpOnly, When: (*Prompt).suggesting, Run: func(p *Prompt) { p.menu.Move(-1) }},
})

// Open shows the dialog.
func (p *Prompt) Open(sh *ui.Shell) {
	p.sh, p.line = sh, input.New(p.Value)
	p.Suggest()
	sh.Open(p)
}

func (p *Prompt) suggesting() bool { return p.menu.Open() }

// Suggest asks Complete again.
func (p *Prompt) Suggest() {
	if p.Complete != nil {
		p.menu = input.Menu{Items: p.Complete(p.line.Value(), p.line.Cursor())}
	}
}

func (p *Prompt) complete() {
	s := p.menu.Chosen()
	p.line.Replace(s.Start, s.Text)
	p.err = nil
	p.Suggest()
}

func (p *Prompt) submit() {
	if p.err = p.Submit(p.line.Value()); p.err == nil {
		p.sh.Dismiss(p)
	}
}

// Title implements ui.Screen.
func (p *Prompt) Title() string { return p.Heading }

// Actions implements ui.Screen.
func (p *Prompt) Actions() []ui.Action { return promptKeys.Bind(p) }

// Typing implements ui.Typist.
func (p *Prompt) Typing() bool { return true }

// Type implements ui.Typist.
func (p *Prompt) Type(msg tea.Msg) {
	if p.line.Type(msg) {
		p.err = nil
	}
	p.Suggest()
}

// View implements ui.Screen.
func (p *Prompt) View(width, height int) string {
	const suggestions = 6
	width = min(width, 72)
	lines := []string{p.line.View(width)}
	if mistake := (*Mistake)(nil); errors.As(p.err, &mistake) {
		lines = append(lines, draw.Repeat(" ", min(p.line.Column(mistake.Offset), width-1))+style.Failure.Render("^"))
	}
	switch {
	case p.err != nil:
		lines = append(lines, draw.Styled(style.Failure, draw.WrapData(p.err.Error(), width))...)
	case p.Help != "":
		lines = append(lines, draw.Styled(style.Muted, draw.WrapData(p.Help, width))...)
	}
	lines = append(lines, p.menu.View(width, max(min(suggestions, height-len(lines)), 0))...)
	return draw.Lines(lines[:min(len(lines), height)]...)
}
