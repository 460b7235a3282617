// Package changes shows the rows that a write changed or would change, with old and new cells side by side.
package changes

import (
	"context"
	"slices"
	"strings"

	"tarn/engine"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// fates are in the order of their tabs: what is overwritten or lost comes first.
var fates = []engine.Fate{engine.Updated, engine.Deleted, engine.Inserted, engine.Unchanged}

// Pane shows one object's difference, a fate at a time. It is a screen too.
type Pane struct {
	sh     *ui.Shell
	engine *engine.Engine
	diff   engine.Difference
	task   ui.Task
	tally  *engine.Tally // nil until counted
	err    error
	fate   engine.Fate
	grid   *grid.Grid
	// tabEnds holds the cell after each tab, as last drawn.
	tabEnds []int
}

var keys = ui.NewTable("Changed rows", []ui.Row[*Pane]{
	{Keys: "tab ]", Label: "next kind", Help: "Go round the rows that are updated, deleted, inserted and left alone", Place: ui.Footer, When: (*Pane).counted, Run: func(p *Pane) { p.step(1) }},
	{Keys: "shift+tab [", Label: "previous kind", Help: "Go round the other way", When: (*Pane).counted, Run: func(p *Pane) { p.step(-1) }},
})

// New starts comparing. The files of the difference must stay until Close.
func New(sh *ui.Shell, e *engine.Engine, d engine.Difference) *Pane {
	p := &Pane{sh: sh, engine: e, diff: d, grid: grid.New(sh)}
	ui.Start(sh, &p.task, "Comparing", func(ctx context.Context, _ *ui.Progress) (engine.Tally, error) {
		return e.CountDiff(ctx, d)
	}, func(tally engine.Tally, err error) {
		if p.err = err; err == nil {
			p.tally = &tally
			p.show(fates[max(slices.IndexFunc(fates, func(f engine.Fate) bool { return tally.Of(f) > 0 }), 0)])
		}
	})
	return p
}

// Enlarge returns a screen of the same rows.
func (p *Pane) Enlarge() *Pane {
	if !p.counted() {
		return New(p.sh, p.engine, p.diff)
	}
	large := &Pane{sh: p.sh, engine: p.engine, diff: p.diff, tally: p.tally, grid: grid.New(p.sh)}
	large.show(p.fate)
	return large
}

// Object returns the object whose rows these are.
func (p *Pane) Object() lake.Name { return p.diff.Object }

func (p *Pane) counted() bool { return p.tally != nil }

func (p *Pane) step(by int) { p.show(fates[(slices.Index(fates, p.fate)+by+len(fates))%len(fates)]) }

func (p *Pane) show(fate engine.Fate) {
	rows := newRows(p.engine, p.diff, *p.tally, fate)
	p.grid.Close()
	p.fate, p.grid = fate, grid.New(p.sh)
	p.grid.Key, p.grid.Empty, p.grid.CellMark = p.diff.Key(), "No rows are "+tabName(fate), rows.mark
	p.grid.SetSource(rows)
}

func tabName(fate engine.Fate) string {
	if fate == engine.Unchanged {
		return "left alone"
	}
	return string(fate)
}

// Title implements ui.Screen.
func (p *Pane) Title() string { return "Changes to " + p.diff.Object.String() }

// Turns returns the keys that go from one kind of row to another.
func (p *Pane) Turns() []ui.Action { return keys.Bind(p) }

// Actions implements ui.Screen.
func (p *Pane) Actions() []ui.Action { return append(p.Turns(), p.grid.Actions()...) }

// Status implements ui.Reporter.
func (p *Pane) Status() (left, right string) { return p.grid.Status() }

// Close implements ui.Closer.
func (p *Pane) Close() {
	p.task.Cancel()
	p.grid.Close()
}

// Click implements ui.Clicker.
func (p *Pane) Click(x, y int) {
	if i := slices.IndexFunc(p.tabEnds, func(end int) bool { return x <= end }); y == 1 && i >= 0 {
		p.show(fates[i])
	} else if y > 1 {
		p.grid.Click(x-1, y-2)
	}
}

// View implements ui.Screen.
func (p *Pane) View(width, height int) string {
	return p.view(draw.Box{Note: p.remark(), Focused: true}, width, height)
}

// Preview draws the pane without a cursor, as part of another screen.
func (p *Pane) Preview(note string, width, height int) string {
	return p.view(draw.Box{Note: note}, width, height)
}

func (p *Pane) view(box draw.Box, width, height int) string {
	box.Title, p.grid.Blurred = draw.Data(p.Title(), width), !box.Focused
	var content string
	switch {
	case p.err != nil:
		content = draw.Empty("The rows cannot be compared", p.err.Error(), width-2, height-2)
	case !p.counted():
		content = draw.Empty("Comparing…", "", width-2, height-2)
	default:
		content = draw.Lines(p.tabs(), p.grid.View(width-2, height-3))
	}
	return box.Around(content, width, height)
}

func (p *Pane) tabs() string {
	line := ""
	p.tabEnds = nil
	for _, fate := range fates {
		tab, look := " "+draw.Count(p.tally.Of(fate))+" "+tabName(fate)+" ", style.Plain
		if fate == p.fate {
			look = style.Cursor
		} else if p.tally.Of(fate) == 0 {
			look = style.Muted
		}
		line += " " + look.Render(tab)
		p.tabEnds = append(p.tabEnds, draw.Width(line))
	}
	return line
}

// remark says what the rows alone do not show.
func (p *Pane) remark() string {
	before, after := p.diff.Before.Fields, p.diff.After.Fields
	var parts []string
	for sign, fields := range []lake.Fields{after.Without(before.Names()...), before.Without(after.Names()...)} {
		if len(fields) > 0 {
			parts = append(parts, []string{"new: ", "removed: "}[sign]+draw.Data(strings.Join(fields.Names(), ", "), 30))
		}
	}
	if p.counted() && len(p.diff.Key()) == 0 && p.tally.Deleted > 0 && p.tally.Inserted > 0 {
		parts = append(parts, "no key, so a changed row is deleted and inserted")
	}
	return strings.Join(parts, " · ")
}
