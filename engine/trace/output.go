package trace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// apply is the run's own merge, into scratch files. A fault in the keys is a finding.
func (t *tracer) apply(out *plan.Output, query string, stored lake.Files) (result merge.Result, ok bool) {
	if t.err != nil {
		return result, false
	}
	result, t.err = merge.Target{DB: t.db, Definition: out.Definition}.Apply(t.ctx, out, query, stored, func(string, float64, float64) {})
	if fault, isKey := errors.AsType[*merge.KeyError](t.err); isKey {
		t.err = nil
		t.note(Fails, t.stop.Rows, "the run would fail at %s: %v", out.Node.Name, fault)
		return result, false
	}
	return result, t.err == nil
}

// stored returns an output's object as the outputs before it leave it.
func (t *tracer) stored(out *plan.Output) (files lake.Files, ok bool) {
	if before, done := t.before[out]; done {
		return before.files, before.ok
	}
	defer func() { t.before[out] = storedFiles{files, ok} }()
	if out.Stored != nil {
		files = out.Stored.Files
	}
	for _, earlier := range t.plan.Outputs[:slices.Index(t.plan.Outputs, out)] {
		if !earlier.Name.Same(out.Name) {
			continue
		}
		if t.plan.Ready(earlier.Node) != nil {
			t.note(Unknown, t.stop.Rows, "%s writes to %s first, and cannot be worked out", earlier.Node.Name, out.Name)
			return nil, false
		}
		result, ok := t.apply(earlier, "FROM "+t.all(earlier.Batch), files)
		if files = result.Files; !ok {
			return nil, false
		}
	}
	return files, true
}

type storedFiles struct {
	files lake.Files
	ok    bool
}

func equal(names []string) string {
	return sqltext.Each(names, " AND ", func(name string) string { return sqltext.Column("l", name) + " = " + sqltext.Column("r", name) })
}

// explainWrite merges just the traced rows into just the stored rows that they meet.
func (t *tracer) explainWrite(n *plan.Node) {
	out := *n.Output
	stored, ok := t.stored(n.Output)
	if !ok {
		return
	}
	fields, batch, meets := out.Definition.Fields, t.marked(out.Batch), alike(out.Definition.Fields.Names())
	if len(out.Match) > 0 {
		meets = equal(out.Match)
		// Rows that are not traced may share a key with those that are.
		rivals := t.keep("rivals", fmt.Sprintf("SELECT l.* FROM %s AS l SEMI JOIN %s AS r ON %s UNION ALL FROM %[2]s WHERE %[4]s", t.all(out.Batch), batch, meets, merge.AnyNull(out.Match)))
		if batch = rivals; len(out.Winner) > 0 {
			keyed := "(FROM " + rivals + " WHERE NOT " + merge.AnyNull(out.Match) + ")"
			t.explainLosers(out.Batch, keyed, out.Match, out.Winner, "1")
			batch = fmt.Sprintf("(FROM %s QUALIFY %s AND (%s OR row_number() OVER (%s ORDER BY %s) = 1))",
				rivals, plan.MarkColumn, merge.AnyNull(out.Match), partition(out.Match), out.Batch.Ranking(out.Winner))
		}
	}
	var met lake.Files
	if t.err == nil {
		met, t.err = t.db.WriteFiles(t.ctx, fmt.Sprintf("SELECT l.* FROM (%s) AS l SEMI JOIN %s AS r ON %s", sqltext.Scan(fields, stored), batch, meets), fields)
	}
	out.DeleteMissing = false
	result, ok := t.apply(&out, "SELECT "+sqltext.Columns("", out.Batch.Fields.Names())+" FROM "+batch, met)
	if !ok {
		return
	}
	if len(out.Match) == 0 {
		result.Deleted = 0 // copies of a row that other rows of the batch may account for
	}
	unchanged, rejected := "would be left alone: %s has the same values", "%s has no such key, and the mode update adds none"
	switch out.Mode {
	case plan.Delete:
		unchanged = "would delete nothing: %s has no such key"
	case plan.Insert:
		rejected = "%s has the key with other values, and the mode insert changes none"
	}
	for _, f := range []Finding{
		{Inserted, result.Inserted, "would be inserted into %s"},
		{Updated, result.Updated, "would be updated in %s"},
		{Deleted, result.Deleted, "would be deleted from %s"},
		{LeftAlone, result.Unchanged, unchanged},
		{LeftAlone, result.Rejected, "would be rejected: " + rejected},
		{LeftAlone, result.Superseded, "would give way to a row of %s with a later " + strings.ReplaceAll(out.Definition.RecordModified, "%", "%%")},
	} {
		if f.Rows == 0 {
			continue
		}
		text := fmt.Sprintf(f.Text, out.Name)
		if f.Effect == Updated {
			text += ": " + t.updates(engine.Difference{Before: engine.Side{Definition: out.Definition, Files: met}, After: engine.Side{Definition: out.Definition, Files: result.Files}})
		}
		t.note(f.Effect, f.Rows, "%s %s", rowCount(f.Rows), text)
	}
}

// updates gives the changed cells of the first few updated rows.
func (t *tracer) updates(d engine.Difference) string {
	const shown = 3
	var rows []string
	fields := d.Fields()
	err := t.engine.Diff(t.ctx, d, []engine.Fate{engine.Updated}, 0, shown+1, func(row engine.DiffRow) error {
		var cells []string
		for i, cell := range row.SideBySide("null") {
			if i < len(d.Key()) {
				cells = append(cells, fields[i].Name+"="+cell.Text)
			} else if row.Changed(i) {
				cells = append(cells, fields[i].Name+" "+cell.Text)
			}
		}
		rows = append(rows, strings.Join(cells, ", "))
		return nil
	})
	if t.err = errors.Join(t.err, err); len(rows) > shown {
		rows[shown] = "…"
	}
	return strings.Join(rows, "; ")
}

// explainStored reports the stored rows that have the traced values and that
// the batch no longer holds: where a lost row is still to be seen, or is about to go.
func (t *tracer) explainStored(n *plan.Node) {
	out := n.Output
	var where []Value
	for _, v := range t.where {
		if i := slices.IndexFunc(out.Mapped, func(name string) bool { return t.copies(plan.Ref{Relation: n.Result, Field: name}, v.Field) }); i >= 0 {
			where = append(where, Value{out.Mapped[i], v.Cell})
		}
	}
	fields := out.Definition.Fields
	test, misfit := condition(fields, where)
	if len(where) < len(t.where) || misfit != nil || len(out.Match) == 0 && !out.DeleteMissing {
		return
	}
	stored, ok := t.stored(out)
	if !ok || len(stored) == 0 {
		return
	}
	held := t.keep("held", "FROM ("+sqltext.Scan(fields, stored)+") WHERE "+test)
	if t.count(held) == 0 {
		return
	}
	absent := fmt.Sprintf("(FROM %s EXCEPT ALL SELECT %s FROM %s WHERE %s)", held, sqltext.Columns("", fields.Names()), t.all(out.Batch), test)
	if len(out.Match) > 0 {
		absent = fmt.Sprintf("(SELECT l.* FROM %s AS l ANTI JOIN %s AS r ON %s)", held, t.all(out.Batch), equal(out.Match))
	}
	gone := t.examples(absent, "1", label(fields, "", append(slices.Clone(out.Match), fieldNames(where)...)...))
	if gone.rows > 0 && out.DeleteMissing {
		t.note(Deleted, gone.rows, "%s that the batch lacks would be deleted from %s: %s", rowCount(gone.rows), out.Name, gone.list)
	} else if gone.rows > 0 {
		t.note(LeftAlone, gone.rows, "%s keeps %s that the batch lacks: %s", out.Name, rowCount(gone.rows), gone.list)
	}
}

// copies reports whether a field is, unchanged, the one of that name where the trace starts.
func (t *tracer) copies(ref plan.Ref, field string) bool {
	for ref.Relation.Marked() {
		isStart := !slices.ContainsFunc(ref.Relation.Inputs, (*plan.Relation).Marked)
		origin := ref.Origin()
		next := slices.IndexFunc(origin.From, func(from plan.Ref) bool { return from.Relation.Marked() })
		if isStart || origin.Formula != "" || next < 0 {
			return isStart && lake.SameName(ref.Field, field)
		}
		ref = origin.From[next]
	}
	return false
}
