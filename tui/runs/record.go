package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
	"tarn/tui/changes"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// record shows what a run did, or would do, to each of its outputs.
type record struct {
	*Runner
	run     *catalog.Run
	outputs list.Pane[catalog.RunOutput]
	listTop int

	// differences, once read, hold the rows behind the counts. rows shows those of the selected output.
	differences []engine.Difference
	rows        *changes.Pane
	rowsTop     int
	task        ui.Task
}

var recordKeys = ui.NewTable("A run", []ui.Row[*record]{
	{Keys: "d", Label: "changes", Help: "Give the whole screen to the output's changed rows", Place: ui.Footer, When: (*record).hasRows, Run: (*record).enlarge},
	{Keys: "enter", Label: "open object", Help: "Show the output object's rows as they are now", Place: ui.Footer, When: (*record).wrote, Run: (*record).open},
	{Keys: "m", Label: "details", Help: "Show the whole record as text, to scroll or copy", Place: ui.Footer, Run: func(r *record) {
		r.sh.Push(dialog.NewPager(r.sh, "Details", plainFacts(r.run)))
	}},
	{Keys: "t", Label: "definition", Help: "Show the transform's text as it ran", Place: ui.Footer, When: func(r *record) bool { return r.run.Definition != "" }, Run: func(r *record) {
		r.sh.Push(dialog.NewPager(r.sh, "Definition", r.run.Definition))
	}},
})

// Show shows the record of a run above the current screen.
func (r *Runner) Show(run *catalog.Run) { r.sh.Push(r.newRecord(run)) }

func (r *Runner) newRecord(run *catalog.Run) *record {
	s := &record{Runner: r, run: run}
	count := func(title string, look *lipgloss.Style, n func(catalog.Counts) int64) list.Column[catalog.RunOutput] {
		return list.Column[catalog.RunOutput]{
			Title: title, Right: true,
			Text: func(o catalog.RunOutput) string { return draw.Count(n(o.Counts)) },
			Style: func(o catalog.RunOutput) lipgloss.Style {
				if n(o.Counts) == 0 {
					return style.Muted
				}
				return *look
			},
		}
	}
	s.outputs.Columns = []list.Column[catalog.RunOutput]{
		{Title: "Object", Text: func(o catalog.RunOutput) string { return o.Object }},
		count("Inserted", &style.Added, func(c catalog.Counts) int64 { return c.Inserted }),
		count("Updated", &style.Changed, func(c catalog.Counts) int64 { return c.Updated }),
		count("Unchanged", &style.Plain, func(c catalog.Counts) int64 { return c.Unchanged }),
		count("Deleted", &style.Failure, func(c catalog.Counts) int64 { return c.Deleted }),
		{Title: "Mode", Text: func(o catalog.RunOutput) string { return o.Mode }, Style: list.Muted[catalog.RunOutput]},
	}
	s.outputs.Activate = func() { s.sh.Press("enter") }
	s.outputs.SetItems(run.Outputs)
	if s.wrote() {
		ui.Start(r.sh, &s.task, "Reading the versions", func(context.Context, *ui.Progress) ([]engine.Difference, error) {
			return r.engine.Differences(run)
		}, func(all []engine.Difference, err error) {
			if s.differences = all; err != nil {
				r.sh.Fail(fmt.Errorf("the changed rows cannot be shown: %w", err))
			}
		})
	}
	return s
}

// hasRows turns to the rows of the selected output, and reports whether there are any to show.
func (r *record) hasRows() bool {
	o, _ := r.outputs.Selected()
	i := slices.IndexFunc(r.differences, func(d engine.Difference) bool { return lake.SameName(d.Object.String(), o.Object) })
	if r.rows != nil && (i < 0 || r.rows.Object() != r.differences[i].Object) {
		r.rows.Close()
		r.rows = nil
	}
	if r.rows == nil && i >= 0 && o.Mode != "compact" {
		r.rows = changes.New(r.sh, r.engine, r.differences[i])
	}
	return r.rows != nil
}

func (r *record) enlarge() { r.sh.Push(r.rows.Enlarge()) }

// Close stops reading the differences, whose files may be about to go.
func (r *record) Close() {
	r.task.Cancel()
	r.differences = nil
	r.hasRows()
}

func (r *record) wrote() bool { return r.run.Status.Completed() && r.outputs.Len() > 0 }

func (r *record) open() {
	o, _ := r.outputs.Selected()
	r.openObject(o.Object)
}

func (r *record) Title() string { return "Run " + r.run.ID }

func (r *record) Actions() []ui.Action {
	actions := recordKeys.Bind(r)
	if r.hasRows() {
		actions = slices.Insert(actions, 1, r.rows.Turns()...)
	}
	if r.run.ID != "" {
		past := pastKeys.Bind(pastRun{r.Runner, r.run})
		actions = slices.Concat(past[:1], actions, past[1:]) // undo stays in a narrow footer
	}
	return append(actions, r.outputs.Moves()...)
}

func (r *record) Click(x, y int) {
	if r.rowsTop > 0 && y >= r.rowsTop && r.hasRows() {
		r.rows.Click(x, y-r.rowsTop)
	} else {
		r.outputs.Click(x-1, y-r.listTop)
	}
}

func (r *record) View(width, height int) string {
	return r.viewUnder(Look(r.run.Status).Render(draw.Data(Badge(r.run.Status)+": "+r.run.Operation+" "+r.run.Subject, width)), width, height)
}

// viewUnder draws the outputs and the facts under a headline.
func (r *record) viewUnder(headline string, width, height int) string {
	blocks := []string{draw.Cut(" "+headline, width)}
	if height >= 30 {
		blocks = []string{"", blocks[0], ""}
	}
	room := height - len(blocks)
	r.listTop = len(blocks) + 1
	if r.outputs.Len() > 0 {
		h := min(r.outputs.Len()+3, max(room/3, 4))
		blocks = append(blocks, draw.Box{Title: "Outputs", Note: r.outputs.Position(), Focused: true}.Around(r.outputs.View(width-2, h-2), width, h))
		room -= h
	}
	// The details give way to the rows, but keep room for a warning.
	const leastRows = 7
	lines, box := facts(r.run, width-4), draw.Box{Title: "Details"}
	details := min(room, len(lines)+2)
	if r.rowsTop = 0; room >= leastRows+3 && r.hasRows() {
		details = min(details, max(room/3, 3))
		r.rowsTop = height - room
		blocks = append(blocks, r.rows.Preview("d enlarges", width, room-details))
	}
	if len(lines) > details-2 {
		box.Note = "m shows the rest"
	}
	if details >= 3 {
		blocks = append(blocks, box.Around(draw.Indent(draw.Lines(lines...)), width, details))
	}
	return draw.Lines(blocks...)
}

type fact struct {
	name, text string
	look       lipgloss.Style
}

// factsOf lists all of a record but the main counts, with what went wrong first.
func factsOf(run *catalog.Run) (all []fact) {
	if run.Error != "" {
		all = append(all, fact{"Error", run.Error, style.Failure.Bold(false)})
	}
	for _, warning := range run.Warnings {
		all = append(all, fact{"Warning", warning, style.Warning})
	}
	for _, o := range run.Outputs {
		for _, aside := range []struct {
			name, why string
			rows      int64
		}{
			{"Rejected", "that the mode " + o.Mode + " does not write", o.Rejected},
			{"Superseded", "lost to another with the same key", o.Superseded},
			{"Kept", "that the batch does not hold", o.NotInBatch},
		} {
			if aside.rows > 0 {
				all = append(all, fact{aside.name, o.Object + ": " + lake.Counted(aside.rows, "row") + " " + aside.why, style.Plain})
			}
		}
	}
	add := func(name, text string) { all = append(all, fact{name, text, style.Plain}) }
	if run.Way != "" {
		add("Way", run.Manner())
	}
	for _, name := range slices.Sorted(maps.Keys(run.Variables)) {
		add("Variable", name+" = "+run.Variables[name])
	}
	for _, input := range run.Inputs {
		what := input.File
		if what == "" {
			what = fmt.Sprintf("%s, version %d", input.Object, input.Version)
		}
		add("Read", what+": "+lake.Counted(input.Rows, "row"))
	}
	for _, o := range run.Outputs {
		if o.Version != nil {
			add("Wrote", fmt.Sprintf("%s, version %d", o.Object, *o.Version))
		}
	}
	if !run.Started.IsZero() {
		add("Started", draw.When(run.Started)+", and took "+took(run))
	}
	return all
}

func facts(run *catalog.Run, width int) (lines []string) {
	all, nameWidth := factsOf(run), 0
	for _, f := range all {
		nameWidth = max(nameWidth, len(f.name)+2)
	}
	for _, f := range all {
		for _, line := range draw.WrapData(f.text, width-nameWidth) {
			lines, f.name = append(lines, style.Muted.Render(draw.Fit(f.name, nameWidth))+f.look.Render(line)), ""
		}
	}
	return lines
}

func plainFacts(run *catalog.Run) string {
	var lines []string
	for _, o := range run.Outputs {
		lines = append(lines, fmt.Sprintf("%s: %d inserted, %d updated, %d unchanged, %d deleted", o.Object, o.Inserted, o.Updated, o.Unchanged, o.Deleted))
	}
	for _, f := range factsOf(run) {
		lines = append(lines, f.name+": "+f.text)
	}
	return draw.Lines(lines...)
}
