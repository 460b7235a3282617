package browse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// profile sums up the visible columns of a table's current rows, one at a time, the selected one first.
type profile struct {
	list.Page[*summary]
	table     *table
	view      *explore.Table
	summaries []*summary
	task      ui.Task
	stopped   bool
}

type summary struct {
	lake.Field
	explore.Profile
	done bool
	err  error
}

var profileKeys = ui.NewTable("Profile", []ui.Row[*profile]{
	{Keys: "enter", Label: "show column", Help: "Show the column among the rows", Place: ui.Footer, Unavailable: (*profile).NoSelection, Run: (*profile).showColumn},
	{Keys: "F", Label: "frequency", Help: "Count the rows of each value of the column", Place: ui.Footer, Unavailable: (*profile).NoSelection, Run: func(p *profile) {
		s, _ := p.Selected()
		p.table.rows.openFrequency(s.Field)
	}},
})

// newProfile takes over what old worked out, if that was of the same rows.
func (t *table) newProfile(old *profile) *profile {
	p := &profile{table: t, view: t.rows.view}
	known := map[string]*summary{}
	if old != nil && old.view == p.view {
		for _, s := range old.summaries {
			known[s.Name] = s
		}
	}
	for _, f := range t.rows.grid.VisibleFields() {
		if known[f.Name] == nil {
			known[f.Name] = &summary{Field: f}
		}
		p.summaries = append(p.summaries, known[f.Name])
	}
	figure := func(text func(*summary) string) func(*summary) string {
		return func(s *summary) string { return unless(!s.done || s.err != nil, text(s)) }
	}
	p.Columns = []list.Column[*summary]{
		{Title: "Column", Least: 18, Text: func(s *summary) string { return s.Name }},
		{Title: "Nulls", Right: true, Text: figure(func(s *summary) string { return draw.Count(s.Nulls) })},
		{Title: "Distinct", Right: true, Text: figure(func(s *summary) string { return draw.Count(s.Distinct) })},
		{Title: "Shape", Text: figure((*summary).sparkline), Style: func(*summary) lipgloss.Style { return style.Key }},
		{Title: "Min", Least: 10, Text: figure(func(s *summary) string { return draw.Cut(s.spell(s.Min), 20) })},
		{Title: "Max", Least: 10, Text: figure(func(s *summary) string { return draw.Cut(s.spell(s.Max), 20) })},
		{Title: "Type", Text: func(s *summary) string { return s.Type.String() }, Style: list.Muted[*summary]},
	}
	p.Heading, p.Detail, p.Activate, p.DetailHeight = "Profile of "+lake.Counted(p.view.Len(), "row"), (*summary).detail, p.showColumn, 9
	if len(t.rows.query.Filters) > 0 {
		p.Heading += " where " + t.rows.query.Condition()
	}
	p.SetItems(p.summaries)
	p.Select(func(s *summary) bool { return s.Name == t.rows.grid.Field().Name })
	p.next()
	return p
}

func (p *profile) next() {
	selected, _ := p.Selected()
	from := max(slices.Index(p.summaries, selected), 0)
	queue := slices.Concat(p.summaries[from:], p.summaries[:from])
	i := slices.IndexFunc(queue, func(s *summary) bool { return !s.done })
	if i < 0 {
		return
	}
	s, view := queue[i], p.view
	attempt(p.table.Browser, &p.task, "Profiling "+s.Name, func(ctx context.Context) (explore.Profile, error) { return view.Profile(ctx, s.Field) }, func(figures explore.Profile, err error) {
		if p.stopped = errors.Is(err, context.Canceled); p.stopped {
			return
		}
		s.Profile, s.err, s.done = figures, err, true
		p.SetItems(p.summaries)
		p.next()
	})
}

func (p *profile) showColumn() {
	s, _ := p.Selected()
	p.table.showColumn(s.Field)
}

func (p *profile) Actions() []ui.Action { return p.Page.Actions(profileKeys.Bind(p)...) }
func (p *profile) Close()               { p.task.Cancel() }

func (p *profile) Status() (left, right string) {
	return unless(!p.stopped, "Stopped; press I to go on"), ""
}

func (s *summary) spell(cell lake.Cell) string {
	text, _ := grid.Spell(cell, s.Type, 40)
	return text
}

func (s *summary) buckets() (buckets []explore.Bucket, most float64) {
	buckets = slices.Concat(s.Histogram, s.Commonest)
	for _, b := range buckets {
		most = max(most, float64(b.Rows))
	}
	return buckets, most
}

func (s *summary) sparkline() string {
	if s.Distinct > 0 && s.Distinct == s.Rows-s.Nulls && s.Histogram == nil {
		return "unique"
	}
	buckets, most := s.buckets()
	var line strings.Builder
	for _, b := range buckets {
		line.WriteRune([]rune(" ▁▂▃▄▅▆▇")[min(b.Rows, 1)+int64(6*float64(b.Rows)/max(most, 1))])
	}
	return line.String()
}

func (s *summary) detail(width, height int) (string, []string) {
	title := s.Name + " · " + s.Type.String()
	if s.err != nil {
		return title, draw.Styled(style.Failure, draw.WrapData(s.err.Error(), width))
	} else if !s.done {
		return title, nil
	}
	share := func(n int64) string { return draw.Count(n) + " " + style.Muted.Render(percent(n, s.Rows)) }
	facts := [][2]string{{"Nulls", share(s.Nulls)}}
	if s.Type.Kind == lake.Text {
		facts = append(facts, [2]string{"Empty", share(s.Empty)})
	}
	facts = append(facts, [2]string{"Distinct", share(s.Distinct)}, [2]string{"Min", s.spell(s.Min)}, [2]string{"Max", s.spell(s.Max)})
	if !s.Mean.Null {
		facts = append(facts, [2]string{"Mean", s.Mean.Text})
	}
	const factsWidth = 30
	if height >= len(facts)+len(s.Histogram)+len(s.Commonest)+2 || width < 2*factsWidth {
		return title, append(factLines(facts), "", s.chart(width, height-len(facts)-1))
	}
	left := draw.Frame(draw.Lines(factLines(facts)...), factsWidth, len(facts))
	return title, []string{draw.Beside(draw.Lines(left...), "  ", s.chart(width-factsWidth-2, height))}
}

// factLines lines up names and their values, which must be safe to show.
func factLines(facts [][2]string) []string {
	width := 0
	for _, fact := range facts {
		width = max(width, draw.Width(fact[0]))
	}
	lines := make([]string, len(facts))
	for i, fact := range facts {
		lines[i] = style.Muted.Render(draw.Fit(fact[0], width)) + "  " + fact[1]
	}
	return lines
}

// chart draws the buckets as bars. A histogram that is too tall has its ranges joined.
func (s *summary) chart(width, height int) string {
	heading, buckets := "Commonest values", s.Commonest[:min(len(s.Commonest), max(height-1, 0))]
	if s.Histogram != nil {
		heading, buckets = "Histogram, by each range's least value", explore.Coarsen(s.Histogram, height-1)
	}
	var labels, counts []string
	most, labelWidth, countWidth := 1.0, 0, 0
	for i, b := range buckets {
		labels, counts = append(labels, unless(b.Rows == 0, s.spell(b.Low))), append(counts, draw.Count(b.Rows))
		most, labelWidth, countWidth = max(most, float64(b.Rows)), min(max(labelWidth, draw.Width(labels[i])), width/2), max(countWidth, len(counts[i]))
	}
	lines := []string{style.Muted.Render(unless(len(buckets) == 0, heading))}
	for i, b := range buckets {
		label := draw.Fit(labels[i], labelWidth)
		if s.Type.Numeric() {
			label = draw.FitRight(labels[i], labelWidth)
		}
		lines = append(lines, label+" "+style.Number.Render(draw.FitRight(counts[i], countWidth))+" "+style.Key.Render(draw.Bar(float64(b.Rows)/most, width-labelWidth-countWidth-2)))
	}
	return draw.Lines(lines...)
}
