package dialog

import (
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// question is a dialog with several answers, any of which may write or lose
// work. Like a confirmation, it takes none until it has been seen.
type question struct {
	heading, text string
	answers       []Answer

	sh    *ui.Shell
	guard ui.Guard
}

// Answer is one way to settle a question.
type Answer struct {
	Key, Label, Help string
	Run              func()
}

// Ask opens a question. Esc leaves it unanswered.
func Ask(sh *ui.Shell, heading, text string, answers ...Answer) {
	q := &question{heading: heading, text: text, answers: answers, sh: sh}
	sh.Open(q)
	q.guard.Ask(sh)
}

func (q *question) Title() string { return q.heading }

func (q *question) Actions() (actions []ui.Action) {
	for _, a := range q.answers {
		actions = append(actions, ui.Action{Section: q.heading, Keys: []string{a.Key}, Label: a.Label, Help: a.Help, Place: ui.Footer, Run: func() {
			if q.guard.Accept() {
				q.sh.Dismiss(q)
				a.Run()
			}
		}})
	}
	return actions
}

func (q *question) View(width, height int) string {
	width = min(width, 64)
	lines := append(draw.WrapData(q.text, width), "")
	lines = lines[:max(0, min(len(lines), height-len(q.answers)))]
	look := style.Muted
	if q.guard.Armed() {
		look = style.Cursor
	}
	for _, a := range q.answers {
		lines = append(lines, draw.Cut(look.Render(" "+a.Key+" ")+" "+a.Help, width))
	}
	return draw.Lines(lines...)
}

// OfferDraft asks whether to go on with work that was left unsaved. restore is nil if that cannot be done.
func OfferDraft(sh *ui.Shell, text string, restore, discard func()) {
	answers := []Answer{{"r", "restore", "Go on with them", restore}, {"d", "discard", "Throw them away", discard}}
	if restore == nil {
		answers = answers[1:]
	}
	Ask(sh, "Unsaved draft", text, answers...)
}
