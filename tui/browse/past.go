package browse

import (
	"context"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/explore"
	"tarn/engine/trace"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/tracing"
	"tarn/tui/ui"
)

// uses is which transforms read and write each object. It comes after the list, as it means reading every run.
type uses struct {
	engine.Standings
	task ui.Task
}

func (s *objects) readUses(listed []*lake.Object) {
	ui.Start(s.sh, &s.uses.task, "", func(context.Context, *ui.Progress) (engine.Standings, error) {
		return s.engine.Standings()
	}, func(all engine.Standings, _ error) { // the Transforms tab says what cannot be read
		s.uses.Standings = all
		s.SetItems(listed)
	})
}

func (s *objects) staleMark(o *lake.Object) string {
	if len(s.uses.Writers(o.Name).Stale()) > 0 {
		return "stale"
	}
	return ""
}

// describe puts the transforms that use an object above its fields.
func (s *objects) describe(o *lake.Object, width, height int) (string, []string) {
	var lines []string
	for _, reason := range s.uses.Writers(o.Name).Stale() {
		lines = append(lines, draw.Styled(style.Warning, draw.WrapData("Stale. "+reason, width))...)
	}
	for i, users := range []engine.Standings{s.uses.Writers(o.Name), s.uses.Readers(o.Name)} {
		if len(users) > 0 {
			lines = append(lines, draw.Styled(style.Muted, draw.WrapData([]string{"Written by ", "Read by "}[i]+strings.Join(users.Names(), ", "), width))...)
		}
	}
	lines = lines[:min(len(lines), max(height-2, 0))]
	title, fields := Describe(o, width, height-len(lines))
	return title, slices.Concat(lines, fields)
}

// asOf is the list of objects as a run left them.
type asOf struct {
	*objects
	run *catalog.Run
}

// OpenAsOf shows the objects as a run left them, to browse and query.
func (b *Browser) OpenAsOf(run *catalog.Run) {
	then := b.engine.After(run)
	past := &Browser{sh: b.sh, engine: then, explorer: explore.New(then)}
	ending := b.sh.Ending
	b.sh.Ending = func() { ending(); _ = past.explorer.Close() } // nothing more can be done about a leftover
	s := past.Objects("").(*objects)
	s.Heading, s.Advice = "Objects as run "+run.ID+" left them", ""
	b.sh.Push(asOf{s, run})
}

func (s asOf) Title() string { return "As of run " + s.run.ID }

func (s asOf) Actions() []ui.Action {
	return slices.DeleteFunc(s.objects.Actions(), func(a ui.Action) bool { return a.Writes })
}

var lineageKeys = ui.NewTable("An object or a file", []ui.Row[*table]{
	{Keys: "W", Label: "show lineage", Help: "Show the formulas and source fields that transforms write this column from", When: func(t *table) bool { return t.isObject() && t.tab == rowsTab && t.OpenTransform != nil },
		Unavailable: func(t *table) string { return t.rows.grid.NoColumns() }, Run: (*table).showLineage},
})

func (t *table) showLineage() {
	object, field := t.rows.base.Object.Name, t.rows.grid.Field().Name
	start(t.Browser, &t.opening, "Reading transforms", func(ctx context.Context) ([]trace.Link, error) {
		return trace.Writers(ctx, t.engine, object, field)
	}, func(links []trace.Link) {
		if t.sh.Top() == t {
			tracing.ShowLineage(t.sh, links, func(link trace.Link) { t.OpenTransform(link.Transform) })
		}
	})
}
