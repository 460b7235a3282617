package browse

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
)

func (r *rows) askSearch() {
	(&dialog.Prompt{Heading: "Search", Help: "Then n and N go to the next and the previous match.", Submit: func(text string) error {
		if r.grid.Highlight = text; text != "" {
			r.settled(func() { r.search(r.grid.Row(), explore.Forward) })
		}
		return nil
	}}).Open(r.sh)
}

func (r *rows) search(from int64, direction explore.Direction) {
	view, s := r.view, explore.Search{Text: r.grid.Highlight, Columns: r.grid.Visible(), From: from, Direction: direction}
	attempt(r.Browser, &r.finding, "Searching", func(ctx context.Context) (explore.Match, error) { return view.Search(ctx, s) }, func(m explore.Match, err error) {
		if errors.Is(err, explore.ErrNotFound) {
			r.sh.Warn(fmt.Sprintf("No visible column holds %q", s.Text))
		} else if !r.sh.Fail(err) {
			r.grid.GoToRow(m.Row)
			r.grid.GoToColumn(m.Column)
			if (m.Row-from)*int64(direction) < 0 {
				r.sh.Info("The search went round the end")
			}
		}
	})
}

func (r *rows) askRow() {
	last := r.grid.Len()
	(&dialog.Prompt{Heading: "Go to row", Help: "1 to " + draw.Count(last) + ", or a share such as 50%", Submit: func(text string) error {
		digits, share := strings.CutSuffix(strings.NewReplacer(",", "", "_", "", " ", "").Replace(text), "%")
		n, err := strconv.ParseFloat(digits, 64)
		if share {
			n = max(1, n/100*float64(last))
		}
		if err != nil || !(n >= 1 && n <= float64(last)) {
			return fmt.Errorf("give a number from 1 to %s", draw.Count(last))
		}
		r.grid.GoToRow(int64(n) - 1)
		return nil
	}}).Open(r.sh)
}

func (r *rows) askKey() {
	form := &dialog.Form{Heading: "Go to key", Verb: "go"}
	for _, name := range r.base.Key {
		form.Fields = append(form.Fields, dialog.Text(name, ""))
	}
	form.Submit = func() error {
		var key []lake.Cell
		for _, field := range form.Fields {
			f, _ := r.base.Fields().Find(field.Label)
			cell, err := lake.ParseCell(f.Type, field.Value())
			if err != nil {
				form.Focus(field)
				return err
			}
			key = append(key, cell)
		}
		r.settled(func() { r.findKey(key) })
		return nil
	}
	form.Open(r.sh)
}

func (r *rows) findKey(key []lake.Cell) {
	view := r.view
	attempt(r.Browser, &r.finding, "Finding the key", func(ctx context.Context) (int64, error) { return view.FindKey(ctx, key) }, func(row int64, err error) {
		switch {
		case errors.Is(err, explore.ErrNotFound) && len(r.query.Filters) > 0:
			r.sh.Warn("No row that meets the filter has that key")
		case errors.Is(err, explore.ErrNotFound):
			r.sh.Warn("No row has that key")
		case !r.sh.Fail(err):
			r.grid.GoToRow(row)
		}
	})
}
