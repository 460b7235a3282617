package draw

import "tarn/tui/style"

// Hint returns what to try next, for the status line.
func Hint(text string) string { return style.Warning.Render("→ " + text) }
