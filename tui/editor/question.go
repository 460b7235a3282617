package editor

import (
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// question is a dialog with several answers, any of which may write or lose
// work. Like a confirmation, it takes none until it has been seen.
type question struct {
	heading, text string
	answers       []answer

	sh    *ui.Shell
	guard ui.Guard
}

type answer struct {
	key, label, help string
	run              func()
}

func ask(sh *ui.Shell, heading, text string, answers ...answer) {
	q := &question{heading: heading, text: text, answers: answers, sh: sh}
	sh.Open(q)
	q.guard.Ask(sh)
}

func (q *question) Title() string { return q.heading }

func (q *question) Actions() (actions []ui.Action) {
	for _, a := range q.answers {
		actions = append(actions, ui.Action{Section: q.heading, Keys: []string{a.key}, Label: a.label, Help: a.help, Place: ui.Footer, Run: func() {
			if q.guard.Accept() {
				q.sh.Dismiss(q)
				a.run()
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
		lines = append(lines, draw.Cut(look.Render(" "+a.key+" ")+" "+a.help, width))
	}
	return draw.Lines(lines...)
}
