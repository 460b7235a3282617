package ui

import (
	"context"
	"errors"
	"fmt"

	"charm.land/lipgloss/v2"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
)

// message stays on the status line until the next key.
type message struct {
	mark, text string
	style      lipgloss.Style
}

// Info shows a plain message.
func (sh *Shell) Info(text string) { sh.message = message{"•", text, style.Plain} }

// Done shows that something succeeded.
func (sh *Shell) Done(text string) { sh.message = message{"✓", text, style.Success} }

// Warn shows why something was not done.
func (sh *Shell) Warn(text string) { sh.message = message{"!", text, style.Warning} }

// Fail shows an error, if there is one, and reports whether there was.
func (sh *Shell) Fail(err error) bool {
	if errors.Is(err, context.Canceled) {
		sh.Info("Cancelled")
	} else if err != nil {
		sh.message = message{"✗", err.Error(), style.Failure}
	}
	return err != nil
}

// statusLines returns the status line. A long message takes more lines, which cover the screen's last.
func (sh *Shell) statusLines(width, most int) []string {
	if m := sh.message; m.text != "" {
		lines := draw.WrapData(m.text, width-4)
		if len(lines) > most {
			lines = append(lines[:most-1], lines[most-1]+"…")
		}
		for i, mark := 0, m.mark; i < len(lines); i, mark = i+1, " " {
			lines[i] = draw.Fit(m.style.Render(" "+mark+" "+lines[i]), width)
		}
		return lines
	}
	var left, right string
	if r, ok := sh.Top().(Reporter); ok {
		if left, right = r.Status(); sh.Dialog() != nil {
			left = "" // it would speak of keys that the dialog now has
		}
	}
	if j := sh.slow(); j != nil {
		left, right = j.indicator(), ""
	}
	return []string{draw.Spread(" "+left, right+" ", width)}
}

func (j *job) indicator() string {
	const barWidth = 16
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	stage, fraction := j.progress.read()
	line := style.Accent.Render(string(spinner[j.ticks%len(spinner)])) + " " + lake.Printable(j.label)
	if stage != "" {
		line += ": " + lake.Printable(stage)
	}
	if fraction > 0 {
		done := int(min(fraction, 1) * barWidth)
		line += " " + style.Key.Render(draw.Repeat("━", done)) + style.Border.Render(draw.Repeat("─", barWidth-done)) + fmt.Sprintf(" %d%%", int(fraction*100))
	}
	return line + style.Muted.Render("  Esc cancels")
}
