package browse

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"tarn/engine/explore"
	"tarn/engine/formula"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/input"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// rows is a grid over a table, with the filters and sorts that the user has put on it.
type rows struct {
	*Browser
	grid *grid.Grid
	// base belongs to the owner of the pane. view is base under query, and may be base itself.
	base, view *explore.Table
	query      explore.Query
	// wanted is query, or the one that is on its way, which further keys build on.
	wanted  explore.Query
	earlier []explore.Query
	// queued waits for the rows that are on their way.
	queued func()

	viewing, finding, exporting ui.Task
}

var rowKeys = ui.NewTable("Rows", []ui.Row[*rows]{
	{Keys: "s", Label: "sort", Help: "Sort by the column: up, then down, then not at all", Place: ui.Footer, Run: func(r *rows) { r.sort(nil) }},
	{Keys: "S", Label: "then sort", Help: "Sort by the column where the other sorts tie", Run: func(r *rows) { r.sort(r.wanted.Sorts) }},
	{Keys: "& f", Label: "filter", Help: "Keep the rows that meet a condition, written as a formula", Place: ui.Footer, Run: (*rows).addFilter},
	{Keys: "@", Label: "rows like this", Help: "Keep the rows that have this cell's value", Unavailable: (*rows).noRows, Run: func(r *rows) { r.filterByCell(explore.Equals) }},
	{Keys: "x", Label: "rows unlike this", Help: "Leave out the rows that have this cell's value", Unavailable: (*rows).noRows, Run: func(r *rows) { r.filterByCell(explore.Differs) }},
	{Keys: "e", Label: "edit filter", Help: "Edit all the filters as one formula", Unavailable: (*rows).noFilter, Run: (*rows).editFilter},
	{Keys: "u", Label: "undo", Help: "Take back the last filter or sort", Place: ui.Footer, Unavailable: (*rows).nothingToUndo, Run: (*rows).undo},
	{Keys: "U", Label: "reset", Help: "Drop every filter and sort", Run: func(r *rows) { r.change(explore.Query{}) }},
	{Keys: "/", Label: "search", Help: "Go to the next row that holds some text, in any visible column and any case", Place: ui.Footer, Unavailable: (*rows).noRows, Run: (*rows).askSearch},
	{Keys: "n", Label: "next match", Help: "Search again, downward", Unavailable: (*rows).noSearch, Run: func(r *rows) { r.search(r.grid.Row()+1, explore.Forward) }},
	{Keys: "N", Label: "previous match", Help: "Search again, upward", Unavailable: (*rows).noSearch, Run: func(r *rows) { r.search(r.grid.Row()-1, explore.Backward) }},
	{Keys: "esc", Label: "end search", Help: "Stop marking the matches", When: (*rows).marking, Run: func(r *rows) { r.grid.Highlight = "" }},
	{Keys: "#", Label: "go to row", Help: "Go to a row by its number, or by a percentage", Unavailable: (*rows).noRows, Run: (*rows).askRow},
	{Keys: "K", Label: "go to key", Help: "Go to the row that has a key", Unavailable: (*rows).noKey, Run: (*rows).askKey},
	{Keys: "F", Label: "frequency", Help: "Count the rows of each value of the column", Place: ui.Footer, Unavailable: (*rows).noRows, Run: func(r *rows) { r.openFrequency(r.grid.Field()) }},
	{Keys: "w", Label: "export", Help: "Write the visible columns of these rows, in this order, to a file", Run: func(r *rows) { r.settled(r.askExport) }},
})

func (b *Browser) newRows(base *explore.Table) *rows {
	r := &rows{Browser: b, grid: grid.New(b.sh), base: base}
	r.grid.Key, r.grid.Badge = base.Key, r.badge
	r.setView(explore.Query{}, base)
	return r
}

func (r *rows) setView(q explore.Query, view *explore.Table) {
	if r.view != r.base {
		r.sh.Release(r.view)
	}
	r.query, r.wanted, r.view = q, q, view
	if r.grid.Empty = "No rows"; len(q.Filters) > 0 {
		r.grid.Empty = "No row meets the filter. Press u to take it back, or e to edit it."
	}
	r.grid.SetSource(view)
}

// load shows the rows of a query, and then calls loaded.
func (r *rows) load(q explore.Query, loaded func()) {
	r.finding.Cancel()
	r.viewing.Cancel()
	show := func(view *explore.Table, err error) {
		queued := r.queued
		if r.wanted, r.queued = r.query, nil; r.sh.Fail(err) {
			return
		}
		r.finding.Cancel()
		r.setView(q, view)
		if loaded(); queued != nil {
			queued()
		}
	}
	if r.wanted = q; q.Plain() {
		show(r.base, nil)
		return
	}
	label, base := "Filtering", r.base
	if len(q.Sorts) > 0 {
		label = "Sorting"
	}
	attempt(r.Browser, &r.viewing, label, func(ctx context.Context) (*explore.Table, error) { return base.View(ctx, q) }, show)
}

// settled runs an action on the rows that the user has asked for, which may not have come yet.
func (r *rows) settled(action func()) {
	if r.viewing.Running() {
		r.queued = action
	} else {
		action()
	}
}

func (r *rows) change(q explore.Query) {
	before := r.query
	r.load(q, func() {
		r.earlier = append(r.earlier, before)
		r.grid.GoToRow(0)
	})
}

func (r *rows) undo() {
	last := len(r.earlier) - 1
	r.load(r.earlier[last], func() { r.earlier = r.earlier[:last] })
}

// sort takes the cursor's column to its next state, after the sorts that are kept.
func (r *rows) sort(kept []explore.Sort) {
	next := explore.Sort{Field: r.grid.Field().Name}
	q := explore.Query{Filters: r.wanted.Filters, Sorts: slices.DeleteFunc(slices.Clone(kept), func(s explore.Sort) bool { return s.Field == next.Field })}
	next.Descending = slices.Contains(r.wanted.Sorts, next)
	if !slices.Contains(r.wanted.Sorts, explore.Sort{Field: next.Field, Descending: true}) {
		q.Sorts = append(q.Sorts, next)
	}
	r.change(q)
}

func arrow(s explore.Sort) string {
	if s.Descending {
		return "↓"
	}
	return "↑"
}

func (r *rows) badge(column int) string {
	for i, s := range r.query.Sorts {
		if s.Field == r.grid.Fields()[column].Name && len(r.query.Sorts) > 1 {
			return arrow(s) + strconv.Itoa(i+1)
		} else if s.Field == r.grid.Fields()[column].Name {
			return arrow(s)
		}
	}
	return ""
}

func (r *rows) addFilter() { r.askFilter("", r.wanted) }

func (r *rows) editFilter() { r.askFilter(r.wanted.Condition(), explore.Query{Sorts: r.wanted.Sorts}) }

func (r *rows) askFilter(text string, onto explore.Query) {
	fields := slices.Concat(lake.Fields{r.grid.Field()}, r.base.Fields().Without(r.grid.Field().Name))
	(&dialog.Prompt{
		Heading: "Keep rows where", Value: text, Help: `As in: Amount > 100 and contains(lower("Last Name"), 'son')`,
		Complete: func(text string, cursor int) []input.Suggestion {
			return suggestions(explore.CompleteFilter(text[:cursor], fields))
		},
		Submit: func(filter string) error {
			if strings.TrimSpace(filter) == "" {
				r.change(onto)
				return nil
			}
			err := r.base.Check(filter)
			if fault := (*formula.Error)(nil); errors.As(err, &fault) {
				return &dialog.Mistake{Offset: fault.Offset, Err: errors.New(fault.Message)}
			} else if err == nil {
				r.change(onto.Where(strings.TrimSpace(filter)))
			}
			return err
		},
	}).Open(r.sh)
}

func (r *rows) filterByCell(filterFor func(lake.Field, lake.Cell) (string, error)) {
	f := r.grid.Field()
	r.grid.WithCells([]int{r.grid.Column()}, func(cells []lake.Cell) {
		if filter, err := filterFor(f, cells[0]); !r.sh.Fail(err) {
			r.change(r.wanted.Where(filter))
		}
	})
}

func unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

func (r *rows) noRows() string   { return r.grid.NoRows() }
func (r *rows) noFilter() string { return unless(len(r.wanted.Filters) > 0, "there is no filter yet") }
func (r *rows) noKey() string    { return unless(len(r.base.Key) > 0, "these rows have no key") }
func (r *rows) noSearch() string { return unless(r.grid.Highlight != "", "search with / first") }
func (r *rows) marking() bool    { return r.grid.Highlight != "" && !r.sh.Busy() }
func (r *rows) nothingToUndo() string {
	return unless(len(r.earlier) > 0, "no filter or sort has been made")
}

func (r *rows) Actions() []ui.Action { return append(rowKeys.Bind(r), r.grid.Actions()...) }

// summary is the line above the grid that says what the query does, if anything.
func (r *rows) summary(width int) []string {
	var parts []string
	if len(r.query.Filters) > 0 {
		parts = append(parts, style.Muted.Render("where ")+style.Warning.Render(draw.Data(r.query.Condition(), width)))
	}
	for i, s := range r.query.Sorts {
		parts = append(parts, style.Muted.Render([]string{"by ", "then "}[min(i, 1)])+style.Warning.Render(draw.Data(s.Field, width)+" "+arrow(s)))
	}
	if parts == nil {
		return nil
	}
	var of string
	if len(r.query.Filters) > 0 {
		of = style.Muted.Render(draw.Count(r.view.Len()) + " of " + lake.Counted(r.base.Len(), "row") + " ")
	}
	return []string{draw.Spread("  "+strings.Join(parts, " "), of, width)}
}

func (r *rows) View(width, height int) string {
	summary := r.summary(width)
	return draw.Lines(append(summary, r.grid.View(width, height-len(summary)))...)
}

func (r *rows) Click(x, y int) {
	if y -= len(r.summary(0)); y >= 0 {
		r.grid.Click(x, y)
	}
}

func (r *rows) Status() (left, right string) { return r.grid.Status() }

func (r *rows) Close() {
	r.viewing.Cancel()
	r.finding.Cancel()
	r.exporting.Interrupt() // so that the user is told
	r.grid.Close()
	if r.view != r.base {
		r.sh.Release(r.view)
	}
}
