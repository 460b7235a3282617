package editor

import (
	"context"
	"slices"
	"strconv"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/ui"
)

// preview is the first rows of a node being edited or, until it has any, those of its input.
type preview struct {
	editor *Editor
	grid   *grid.Grid
	task   ui.Task

	of   previewed
	box  draw.Box
	text string // why there are no rows
}

type previewed struct {
	plan *plan.Plan
	node string
	step int
}

const previewRows = 50

func newPreview(e *Editor) *preview { return &preview{editor: e, grid: grid.New(e.sh)} }

func (p *preview) close() { p.task.Cancel() }

// showInput reads the rows that come into a node, or into a step of it.
func (p *preview) showInput(in *plan.Plan, node string, step int) {
	if n, err := in.Node(node); err == nil && step > 1 && step <= len(n.Steps)+1 {
		p.show(in, node, step-1, nil)
	} else if err == nil && len(n.Inputs) > 0 {
		p.show(in, n.Inputs[0].Name, 0, nil)
	}
}

// show reads the rows at a node of a plan. The fields named by lead come first, and then any that the node adds.
func (p *preview) show(in *plan.Plan, node string, step int, lead []string) {
	if p.of == (previewed{in, node, step}) {
		return
	}
	p.of = previewed{in, node, step}
	p.task.Cancel()
	n, title := readable(in, node)
	if n == nil {
		p.box, p.text = draw.Box{Title: "Rows"}, title
		return
	}
	var before lake.Fields
	if !lake.SameName(n.Name, node) || step > len(n.Steps) {
		step = 0
	}
	if step > 0 && len(n.Steps) > 1 {
		title += " after step " + strconv.Itoa(step)
	}
	if step > 1 {
		before = n.Steps[step-2].Result.Fields
	} else if lake.SameName(n.Name, node) && len(n.Inputs) > 0 && n.Kind != outputKind && n.Kind != "aggregate" && n.Kind != "pivot" {
		before = n.Inputs[0].Result.Fields
	}
	e := p.editor
	spot := e.spot(in, n.Name, step)
	if lead == nil && len(n.Result.Key) <= 2 {
		lead = n.Result.Key
	}
	ui.Start(e.sh, &p.task, "Reading rows", func(ctx context.Context, _ *ui.Progress) (engine.Preview, error) {
		return e.engine.Preview(ctx, spot, 0, previewRows)
	}, func(rows engine.Preview, err error) {
		if p.box, p.text = (draw.Box{Title: lake.Printable(title)}), ""; err != nil {
			p.text = err.Error()
			return
		}
		if p.box.Note = lake.Counted(rows.Total, "row"); !rows.Exact {
			p.box.Note = "more than " + p.box.Note
		}
		if !rows.Exact || len(n.Views) > 0 {
			p.count(spot)
		}
		p.take(rows.Rows, before, lead)
	})
}

func (e *Editor) spot(in *plan.Plan, node string, step int) engine.Spot {
	return engine.Spot{Transform: in.Transform, Values: engine.ValuesFor(in.Transform, e.Values()), Node: node, Step: step}
}

// count makes the number of rows exact and adds those that go astray, unseen. The next preview cancels it.
func (p *preview) count(spot engine.Spot) {
	e := p.editor.engine
	ui.Start(p.editor.sh, &p.task, "", func(ctx context.Context, _ *ui.Progress) (engine.Counts, error) {
		return e.Count(ctx, spot)
	}, func(counts engine.Counts, err error) {
		if err != nil {
			return
		}
		p.box.Note = lake.Counted(counts.Rows, "row")
		for _, view := range counts.Views {
			if view.Count > 0 {
				p.box.Note += " · " + draw.Count(view.Count) + " " + view.Name
			}
		}
	})
}

// readable returns the node whose rows to show and what to call them, or nil and why there are none.
func readable(p *plan.Plan, name string) (*plan.Node, string) {
	n, err := p.Node(name)
	switch {
	case err != nil:
		return nil, ""
	case p.Ready(n) == nil && n.Result != nil:
		return n, "Rows of " + n.Name
	case n.Sound && p.Problems.Err() == nil:
		return nil, "These rows depend on a variable that has no default. V on the graph gives it a value."
	case len(n.Inputs) > 0 && p.Ready(n.Inputs[0]) == nil && n.Inputs[0].Result != nil:
		return n.Inputs[0], "Coming in from " + n.Inputs[0].Name
	}
	return nil, "There are no rows until this node and those before it are complete."
}

func (p *preview) take(rows lake.Rows, before lake.Fields, lead []string) {
	added := func(f lake.Field) bool { return before != nil && before.Index(f.Name) < 0 }
	rank := func(c int) int {
		if at := slices.IndexFunc(lead, func(name string) bool { return lake.SameName(name, rows.Fields[c].Name) }); at >= 0 {
			return at
		} else if added(rows.Fields[c]) {
			return len(lead)
		}
		return len(lead) + 1
	}
	order := make([]int, len(rows.Fields))
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	shown := lake.Rows{Cells: make([][]lake.Cell, len(rows.Cells))}
	for _, c := range order {
		shown.Fields = append(shown.Fields, rows.Fields[c])
		for r, cells := range rows.Cells {
			shown.Cells[r] = append(shown.Cells[r], cells[c])
		}
	}
	p.grid = grid.New(p.editor.sh) // a new one, since a grid keeps its cursor and widths by name
	p.grid.Blurred, p.grid.Empty = true, "No rows"
	p.grid.ColumnMark = func(c int) grid.Mark {
		if added(shown.Fields[c]) {
			return grid.Added
		}
		return grid.Unmarked
	}
	p.grid.SetRows(shown)
}

func (p *preview) view(width, height int) string {
	content := ""
	if p.text != "" {
		content = draw.Indent(draw.Lines(clipped(p.text, width-4, height-2)...))
	} else if len(p.grid.Fields()) > 0 {
		content = p.grid.View(width-2, height-2)
	}
	return p.box.Around(content, width, height)
}
