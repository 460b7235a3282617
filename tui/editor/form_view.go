package editor

import (
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
)

const (
	sideBySide   = 132 // the width from which the rows go beside the form
	leastPreview = 7
	noteHeight   = 3
)

func (f *form) tabTitles() [tabCount]string {
	return [...]string{edit.Title(f.document().Kind(f.node)), "Variables", "Transform"}
}

func (f *form) View(width, height int) string {
	f.build()
	f.width = width
	if f.tab != nodeTab || f.node == "" || height < 2*leastPreview+noteHeight {
		return f.box(width, height)
	}
	if p := f.ed.checked.plan; p != nil {
		f.preview.show(p, f.node, f.line().path.Step(), f.subjects())
	}
	if width >= sideBySide {
		f.width = width / 2
		return draw.Beside(f.box(f.width, height), f.preview.view(width-f.width, height))
	}
	const edges = 3 // the borders, and the rule above the note
	own := min(max(len(f.lines), 4)+noteHeight+edges, height-leastPreview)
	return draw.Lines(f.box(width, own), f.preview.view(width, height-own))
}

// subjects names the fields that the formula on the cursor's line sets and reads, if it has one.
func (f *form) subjects() []string {
	if l := f.line(); l.key != "" && edit.SettingAt(l.path).Shape == catalog.FormulaShape {
		return subjects(l.path, l.value)
	}
	return nil
}

func (f *form) box(width, height int) string {
	inner, notes := width-2, min(noteHeight, height-5)
	room := min(height-3-notes, len(f.lines)+1) // on a tall screen, the help stays near the lines
	from, to := f.cursor.Fit(int64(len(f.lines)), room)
	labelWidth := 0
	for _, l := range f.lines {
		labelWidth = min(max(labelWidth, draw.Width(draw.Data(l.label, inner))), inner/3)
	}
	var lines []string
	for i := from; i < to; i++ {
		lines = append(lines, f.lineView(int(i), labelWidth, inner))
	}
	if len(f.lines) == 0 {
		lines = []string{style.Muted.Render(" This is no longer in the draft. Esc goes back.")}
	}
	more := ""
	if below := f.cursor.Total - to; below > 0 {
		more = " ↓ " + draw.Count(below) + " more "
	}
	rule := style.Border.Render(" "+draw.Repeat("┄", inner-2-draw.Width(more))) + style.Muted.Render(more)
	content := draw.Lines(draw.Lines(draw.Frame(draw.Lines(lines...), inner, room)...), rule, draw.Indent(draw.Lines(f.note(inner-2, notes)...)))
	return draw.Box{Title: f.heading(), Focused: true}.Around(content, width, height)
}

// heading is the box's title: the tabs, if there are any.
func (f *form) heading() string {
	if f.group != nil {
		return draw.Data(f.title, f.width)
	}
	heading := ""
	f.tabEnds = nil
	for tab, title := range f.tabTitles() {
		if look := style.Muted; title != "" {
			if tab == f.tab {
				look, title = style.Cursor, "["+title+"]"
			} else {
				title = " " + title + " "
			}
			heading += look.Render(title) + " "
		}
		f.tabEnds = append(f.tabEnds, draw.Width(heading))
	}
	return strings.TrimSuffix(heading, " ")
}

func (f *form) lineView(i, labelWidth, width int) string {
	l := f.lines[i]
	value := draw.Data(strings.ReplaceAll(l.value, "\n", " "), width)
	switch {
	case l.key != "":
		value = style.Strong.Render(draw.Data(l.key, width)) + " " + style.Muted.Render(l.link) + " " + value
	case l.adds:
		if value = style.Key.Render(l.placeholder); l.needed {
			value += style.Warning.Render("  needed")
		}
	case value == "" && l.needed:
		value = style.Warning.Render("needed")
	case value == "":
		value = style.Muted.Render(l.placeholder)
	}
	if f.faulty(l) {
		value = style.Failure.Render("✗ ") + value
	}
	label := draw.Fit(draw.Data(l.label, width), labelWidth)
	if i == int(f.cursor.At) {
		return draw.Select(draw.Fit(style.Accent.Render("▌ "+label)+"  "+value, width))
	}
	return draw.Cut("  "+style.Muted.Render(label)+"  "+value, width)
}

// problems returns what is wrong with the part of the draft that the form shows, as last checked.
func (f *form) problems() catalog.Problems {
	if f.ed.checked.plan == nil {
		return nil
	}
	node := f.node
	if f.tab != nodeTab {
		node = ""
	}
	return slices.DeleteFunc(slices.Clone(f.ed.checked.plan.Problems), func(p catalog.Problem) bool { return !lake.SameName(p.Node, node) })
}

func (f *form) faulty(l line) bool {
	return slices.ContainsFunc(f.problems(), func(p catalog.Problem) bool { return !p.Warning && blames(p, l) })
}

// blames reports whether a problem lies in the formula, or the test of it, that a line shows.
func blames(p catalog.Problem, l line) bool {
	at := strings.Index(p.Formula, l.value)
	return l.value != "" && at >= 0 && at <= p.Offset && p.Offset <= at+len(l.value) && (l.asFormula != nil || p.Formula == l.value)
}

// note is the help for the cursor's line, and then the first problem.
func (f *form) note(width, height int) []string {
	var alarm []string
	problems := f.problems()
	own := slices.IndexFunc(problems, func(p catalog.Problem) bool { return blames(p, f.line()) })
	fault := slices.IndexFunc(problems, func(p catalog.Problem) bool { return !p.Warning })
	// A setting that is still to be given says so itself.
	if len(problems) > 0 && (own >= 0 || !slices.ContainsFunc(f.lines, func(l line) bool { return l.needed })) {
		p, sign, look := problems[max(own, fault, 0)], "✗ ", style.Failure.Bold(false)
		if own >= 0 {
			p = problems[own]
		}
		if p.Warning || strings.Contains(p.Message, ` needs "`) {
			sign, look = "! ", style.Warning
		}
		alarm = draw.Styled(look, clipped(sign+inFormsWords(p.Message), width, max(height-1, 1)))
	}
	return append(draw.Styled(style.Muted, clipped(inFormsWords(f.line().help), width, height-len(alarm))), alarm...)
}

var (
	yamlExample = regexp.MustCompile(`, as in \w+: \{[^}]*\}|: \[Name as Other\]|, or a list of [^.]*| Each has one of these keys\.`)
	settingName = regexp.MustCompile(`\b(right_fields|right_prefix|add_fields|allow_mismatch|generate_ids|order_by)\b`)
)

// inFormsWords has a message or a help that was written for the file speak of the form's lines.
func inFormsWords(message string) string {
	return settingName.ReplaceAllStringFunc(yamlExample.ReplaceAllString(message, ""), edit.Title)
}

// clipped wraps text into at most height lines.
func clipped(text string, width, height int) []string {
	lines := draw.WrapData(text, width)
	if height <= 0 || text == "" {
		return nil
	} else if len(lines) > height {
		return append(lines[:height-1], draw.Cut(lines[height-1]+" "+lines[height]+"…", width))
	}
	return lines
}

func (f *form) Click(x, y int) {
	const titleStart = 3
	switch at := f.cursor.Top + int64(y-1); {
	case x >= f.width:
	case y == 0 && f.group == nil:
		if tab := slices.IndexFunc(f.tabEnds, func(end int) bool { return x-titleStart < end }); tab > nodeTab || tab == nodeTab && f.node != "" {
			f.turnTo(tab)
		}
	case y > 0 && int64(y) <= f.cursor.Height && at < f.cursor.Total:
		f.cursor.MoveTo(at)
		f.ed.sh.Press("enter")
	}
}
