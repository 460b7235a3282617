package browse

import (
	"context"
	"fmt"
	"strconv"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// frequency shows how many of some rows hold each value of a field. It can be sorted, filtered and exported like any rows.
type frequency struct {
	*rows
	of   *rows
	most float64
}

var frequencyKeys = ui.NewTable("Frequency", []ui.Row[*frequency]{
	{Keys: "enter", Label: "show rows", Help: "Show the rows that hold this value", Place: ui.Footer, Unavailable: (*frequency).noRows, Run: (*frequency).drill},
})

const countColumn = 1

func (r *rows) openFrequency(f lake.Field) { r.settled(func() { r.count(f) }) }

func (r *rows) count(f lake.Field) {
	view := r.view
	start(r.Browser, &r.finding, "Counting "+f.Name, func(ctx context.Context) (*explore.Table, error) { return view.Frequency(ctx, f) }, func(counts *explore.Table) {
		s := &frequency{rows: r.newRows(counts), of: r}
		s.grid.Tail = s.bar
		r.sh.Push(s)
	})
}

func (s *frequency) bar(row int64, width int) string {
	cell, ok := s.grid.CellAt(row, countColumn)
	if !ok {
		return ""
	}
	n, _ := strconv.ParseFloat(cell.Text, 64)
	s.most = max(s.most, n) // the commonest value is drawn first
	share := fmt.Sprintf(" %6s ", percent(int64(n), s.of.view.Len()))
	return share + style.Key.Render(draw.Bar(n/s.most, min(width-len(share)-1, 60)))
}

// percent never rounds some rows to none or to all.
func percent(part, whole int64) string {
	switch text := fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(whole, 1))); {
	case text == "0.0%" && part > 0:
		return "<0.1%"
	case text == "100.0%" && part < whole:
		return ">99.9%"
	default:
		return text
	}
}

func (s *frequency) drill() {
	f := s.base.Fields()[0]
	s.grid.WithCells([]int{0}, func(cells []lake.Cell) {
		filter, err := explore.Equals(f, cells[0])
		if s.sh.Fail(err) {
			return
		}
		base, q := s.of.base, s.of.query.Where(filter)
		start(s.Browser, &s.finding, "Filtering", func(ctx context.Context) (*explore.Table, error) { return base.View(ctx, q) }, func(view *explore.Table) {
			t := s.newTable(base)
			t.title, t.borrowed = filter, true
			t.rows.setView(q, view)
			s.sh.Push(t)
		})
	})
}

func (s *frequency) Title() string        { return "Frequency of " + s.base.Name }
func (s *frequency) Actions() []ui.Action { return append(frequencyKeys.Bind(s), s.rows.Actions()...) }

func (s *frequency) Status() (left, right string) {
	_, right = s.rows.Status()
	return style.Muted.Render(lake.Counted(s.base.Len(), "value") + " in " + lake.Counted(s.of.view.Len(), "row")), right
}

func (s *frequency) Close() {
	s.rows.Close()
	s.sh.Release(s.base)
}
