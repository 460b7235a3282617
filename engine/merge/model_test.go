package merge_test

import (
	"cmp"
	"slices"
	"strings"

	"tarn/catalog"
)

// The model is the design's promises about writes, over plain slices.

// row is Shop, Bin, Code, Qty and Day. Each is one digit or letter, so text order is value order; null is "".
type row [5]string

const (
	shop = iota
	bin
	code
	qty
	day
)

var fieldNames = []string{"Shop", "Bin", "Code", "Qty", "Day"}

func (r row) at(fields []int) (values string, hasNull bool) {
	for _, f := range fields {
		values, hasNull = values+r[f]+"|", hasNull || r[f] == ""
	}
	return values, hasNull
}

type write struct {
	mode          string
	deleteMissing bool
	matchOnCode   bool
	highestWins   bool // winner: [Qty desc]
	mapped        []int
	batch         []row
}

type model struct {
	key            []int
	recordModified bool
	rows           []row
}

// apply returns the model after a write, or false if the write must fail.
func (m model) apply(w write) (model, catalog.Counts, bool) {
	match := m.key
	if w.matchOnCode {
		match = []int{code}
	}
	var batch []row
	for _, given := range w.batch {
		var r row
		for _, f := range w.mapped {
			r[f] = given[f]
		}
		batch = append(batch, r)
	}
	if match == nil {
		return m.keyless(w.mode, batch)
	}
	byNewest := m.recordModified && slices.Contains(w.mapped, day)
	winners, ok := pickWinners(w, batch, match, byNewest)
	if !ok {
		return m, catalog.Counts{}, false
	}
	c := catalog.Counts{Superseded: int64(len(batch) - len(winners))}
	var next []row
	matched := map[string]int{}
	for _, old := range m.rows {
		id, hasNull := old.at(match)
		incoming, found := winners[id]
		if !found || hasNull {
			if w.deleteMissing || w.mode == "overwrite" {
				c.Deleted++
			} else if next = append(next, old); w.mode == "upsert" {
				c.NotInBatch++
			}
			continue
		}
		if matched[id]++; matched[id] > 1 || w.mode == "append" {
			return m, c, false
		}
		merged := incoming
		for f := range merged {
			if w.mode != "overwrite" && !slices.Contains(w.mapped, f) {
				merged[f] = old[f]
			}
		}
		switch {
		case w.mode == "delete":
			c.Deleted++
			continue
		case merged == old:
			c.Unchanged++
		case w.mode == "insert":
			c.Rejected, merged = c.Rejected+1, old
		case byNewest && w.mode != "overwrite" && incoming[day] < old[day]:
			c.Superseded, merged = c.Superseded+1, old
		default:
			c.Updated++
		}
		next = append(next, merged)
	}
	for id, incoming := range winners {
		switch {
		case matched[id] > 0:
		case w.mode == "update":
			c.Rejected++
		case w.mode == "delete":
			c.Unchanged++
		default:
			c.Inserted, next = c.Inserted+1, append(next, incoming)
		}
	}
	m.rows = next
	return m, c, m.keysHold()
}

func pickWinners(w write, batch []row, match []int, byNewest bool) (map[string]row, bool) {
	rank := func(i, j int) int {
		measure := day
		if w.highestWins {
			measure = qty
		}
		return cmp.Or(strings.Compare(w.batch[j][measure], w.batch[i][measure]), slices.Compare(batch[i][:], batch[j][:]))
	}
	best, winners := map[string]int{}, map[string]row{}
	for i, r := range batch {
		id, hasNull := r.at(match)
		rival, repeated := best[id]
		if hasNull || repeated && !w.highestWins && !byNewest {
			return nil, false
		}
		if !repeated || rank(i, rival) < 0 {
			best[id], winners[id] = i, r
		}
	}
	return winners, true
}

func (m model) keysHold() bool {
	seen := map[string]bool{}
	for _, r := range m.rows {
		id, hasNull := r.at(m.key)
		if m.key != nil && (hasNull || seen[id]) {
			return false
		}
		seen[id] = true
	}
	return true
}

func (m model) keyless(mode string, batch []row) (model, catalog.Counts, bool) {
	c := catalog.Counts{Inserted: int64(len(batch))}
	if mode == "append" {
		m.rows = slices.Concat(m.rows, batch)
		return m, c, true
	}
	left := slices.Clone(batch)
	for _, old := range m.rows {
		if i := slices.Index(left, old); i >= 0 {
			left, c.Unchanged, c.Inserted = slices.Delete(left, i, i+1), c.Unchanged+1, c.Inserted-1
		} else {
			c.Deleted++
		}
	}
	m.rows = batch
	return m, c, true
}
