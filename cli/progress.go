package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tarn/engine"
	"tarn/lake"
)

// progress returns an observer that draws a bar on a terminal once work has
// gone on long enough to need one, and a function that takes the bar away.
// Elsewhere it only says whom it waits for.
func (a *app) progress() (observer engine.Observer, done func()) {
	const barWidth, patience = 20, 300 * time.Millisecond
	started, drawn, terminal := time.Now(), false, isTerminal(a.messages)
	observer = func(p engine.Progress) {
		switch {
		case p.Waiting:
			a.say("%s", p.Doing)
		case terminal && time.Since(started) > patience:
			filled := int(p.Fraction * barWidth)
			fmt.Fprintf(a.messages, "\r%s%s %3.0f%% %s%s", strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled),
				p.Fraction*100, ansi.Truncate(lake.Printable(p.Doing), 50, "…"), ansi.EraseLineRight)
			drawn = true
		}
	}
	return observer, func() {
		if drawn {
			fmt.Fprint(a.messages, "\r"+ansi.EraseLineRight)
		}
	}
}
