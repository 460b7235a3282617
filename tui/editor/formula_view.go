package editor

import (
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/edit"
	"tarn/tui/draw"
	"tarn/tui/style"
)

func (s *formulaScreen) View(width, height int) string {
	const borders, adviceHeight = 2, 6
	inner := width - 4
	text := strings.Split(s.area.View(inner, max(1, min(height/3, height-borders-3))), "\n")
	own := len(text) + adviceHeight + borders
	if s.path.Node() == "" || height-own < leastPreview {
		own = height
	}
	lines := slices.Concat(text, s.advice(inner, own-borders-len(text), len(text)))
	box := draw.Box{Title: draw.Data(s.title, width), Note: s.resultType(), Focused: true}.Around(draw.Indent(draw.Lines(lines...)), width, own)
	if own == height {
		return box
	}
	return draw.Lines(box, s.preview.view(width, height-own))
}

// advice is what goes under the text, which takes tall lines: the function
// being called, and then suggestions, or a mistake, or what the text would break.
func (s *formulaScreen) advice(width, height, tall int) []string {
	text, current := s.area.Value(), s.tried.text == s.area.Value()
	about, rest := draw.Styled(style.Muted, clipped(s.help, width, 2)), []string(nil)
	if f := edit.Enclosing(text[:s.area.Cursor()]); f != nil && !s.isSQL() {
		about = append([]string{style.Nested.Render(draw.Cut(f.Signature, width))}, draw.Styled(style.Muted, clipped(f.Help, width, 1))...)
	}
	pointer := []string{""}
	switch {
	case s.menu.Open():
		return slices.Concat(about[:min(1, len(about))], s.menu.View(width, max(height-1, 0)))
	case current && s.tried.fault != nil:
		pointer = caret(*s.tried.fault, text, width, tall)
		pointer = append(pointer, draw.Styled(style.Failure.Bold(false), clipped("✗ "+s.tried.fault.Message, width, 3))...)
	case current && s.tried.breaks != "":
		rest = draw.Styled(style.Warning, clipped("! This breaks "+s.tried.breaks, width, 2))
	}
	return slices.Concat(pointer, rest, about)
}

// caret points at a mistake: straight under text that is on one line, and otherwise under an excerpt.
func caret(fault catalog.Problem, text string, width, tall int) []string {
	trimmed := strings.TrimSpace(text)
	start := strings.LastIndex(fault.Formula[:min(fault.Offset+len(trimmed), len(fault.Formula))], trimmed)
	if start < 0 || fault.Offset > start+len(trimmed) { // it has no place, or lies in another test of the condition
		return nil
	}
	fault.Formula, fault.Offset = text, strings.Index(text, trimmed)+fault.Offset-start
	if tall == 1 {
		return []string{draw.Repeat(" ", draw.Width(text[:fault.Offset])) + style.Failure.Render("^")}
	}
	line, pointer := fault.Excerpt()
	skip := max(0, len(pointer)+8-width)
	return []string{style.Muted.Render(draw.Method.TruncateLeft(draw.Data(line, 200), skip, "")), style.Failure.Render(pointer[skip:])}
}

// resultType says what a sound formula gives.
func (s *formulaScreen) resultType() string {
	if s.tried.plan == nil || s.tried.fault != nil || s.tried.text != s.area.Value() || strings.TrimSpace(s.tried.text) == "" {
		return ""
	}
	n, err := s.tried.plan.Node(s.path.Node())
	if err != nil || n.Result == nil || edit.SettingAt(s.path.Parent()).Shape != catalog.MapShape {
		return "✓"
	}
	fields := n.Result.Fields
	if step := s.path.Step(); step > 0 && step <= len(n.Steps) {
		fields = n.Steps[step-1].Result.Fields
	}
	if f, err := fields.Find(s.path.Last()); err == nil {
		return "✓ " + f.Type.String()
	}
	return "✓"
}
