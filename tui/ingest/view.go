package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/ingest"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/runs"
	"tarn/tui/style"
)

func (s *screen) View(width, height int) string {
	inner, room := width-4, height-2
	lines := slices.Concat(s.stages(inner), []string{""}, s.news(inner), []string{""}, s.contents(inner))
	// The cursor is the top line, so it stops a page short of the end.
	s.cursor.Fit(int64(max(len(lines)-room, 0)+1), room)
	lines = lines[s.cursor.At:]
	box := draw.Box{Title: draw.Data("Delivery "+s.delivery.Name(), width), Focused: true}
	return box.Around(draw.Indent(draw.Lines(lines[:min(len(lines), room)]...)), width, height)
}

// stages draws the stages in order, each with a sign of how it stands.
func (s *screen) stages(width int) []string {
	s.mu.Lock()
	reached := slices.Clone(s.reached)
	s.mu.Unlock()
	all := []ingest.Stage{ingest.CheckFiles, ingest.Validate, ingest.StageRows, ingest.Load}
	if feed := s.delivery.Feed; feed != nil && len(feed.Then) > 0 {
		all = append(all, ingest.FollowOn)
	}
	last, failed := ingest.CleanUp, ingest.Stage("")
	switch n := len(reached); {
	case slices.Contains(reached, ingest.SetAside):
		last, failed = ingest.SetAside, reached[n-2]
	case s.err != nil && s.result != nil && s.result.Folder != "":
		failed = ingest.FollowOn
	case s.err != nil && n > 0:
		failed = reached[n-1]
	}
	var drawn []string
	for _, stage := range append(all, last) {
		sign, look := "✓", style.Success
		switch at := slices.Index(reached, stage); {
		case at < 0:
			sign, look = "·", style.Muted
		case stage == failed:
			sign, look = "✗", style.Failure
		case s.running() && at == len(reached)-1:
			sign, look = "▶", style.Accent
		case stage == ingest.SetAside:
			sign, look = "!", style.Warning
		}
		drawn = append(drawn, look.Render(sign+" "+string(stage)))
	}
	if line := strings.Join(drawn, "  "); draw.Width(line) <= width {
		return []string{line}
	}
	return drawn
}

// news is the question, the progress or the outcome.
func (s *screen) news(width int) (lines []string) {
	switch {
	case s.asking():
		return s.question(width)
	case s.running():
		doing, fraction := s.task.Progress()
		bar := draw.Fit(draw.Bar(fraction, min(width-5, 60)), min(width-5, 60))
		return []string{style.Key.Render(bar) + fmt.Sprintf(" %3d%%", int(fraction*100)), style.Muted.Render(draw.Data(doing, width))}
	case s.result != nil:
		for _, run := range append([]*catalog.Run{s.result.Run}, s.result.FollowOns...) {
			lines = append(lines, draw.Styled(runs.Look(run.Status), draw.WrapData(ingest.Outcome(run), width))...)
			for _, change := range ingest.Changes(run) {
				lines = append(lines, "  "+draw.Data(change, width-2))
			}
		}
	}
	if s.err != nil {
		lines = append(lines, draw.Styled(style.Failure, draw.WrapData(s.err.Error(), width))...)
	}
	if s.result != nil {
		lines = append(lines, draw.WrapData(draw.Lines(s.result.Notes()...), width)...)
	}
	return lines
}

func (s *screen) question(width int) []string {
	d, yes := s.delivery, style.Muted
	if s.guard.Armed() {
		yes = style.Cursor
	}
	lines := []string{style.Strong.Render("Ingest it?") + "  " + yes.Render(" y ingest ") + "  " + style.Key.Render("Esc") + " back"}
	switch awaited := d.Awaited(); {
	case s.sh.Unwritable != "":
		return draw.Styled(style.Warning, draw.WrapData("It cannot be ingested: "+s.sh.Unwritable, width))
	case d.Fault != nil:
		return append(lines, draw.Styled(style.Failure, draw.WrapData("It would fail, and be set aside: "+d.Fault.Error(), width))...)
	case awaited != "":
		return append(lines, draw.Styled(style.Warning, draw.WrapData("It still lacks "+awaited+".", width))...)
	}
	return append(lines, draw.Styled(style.Muted, draw.WrapData("Its files then move to the workspace's deliveries folder.", width))...)
}

// contents lists what the manifest and the feed say.
func (s *screen) contents(width int) (lines []string) {
	fact := func(name, value string) {
		if value != "" {
			lines = append(lines, style.Muted.Render(draw.Fit(name, 9))+draw.Data(value, width-9))
		}
	}
	count := func(n *int64, noun string) string {
		if n == nil {
			return ""
		}
		return "  " + lake.Counted(*n, noun)
	}
	if f := s.delivery.Feed; f != nil {
		fact("feed", f.Name+": "+cmp.Or(f.Mode, "load")+" "+f.Object.Text)
		fact("then", strings.Join(f.Then.Texts(), ", "))
	}
	if m := s.delivery.Manifest; m != nil {
		const shown = 200
		fact("total", strings.TrimSpace(count(m.Total, "record")))
		for _, f := range m.Files[:min(len(m.Files), shown)] {
			fact("file", f.Name+count(f.Records, "record")+count(f.Size, "byte"))
		}
		if len(m.Files) > shown {
			fact("", "and "+lake.Counted(len(m.Files)-shown, "other file"))
		}
	}
	return lines
}
