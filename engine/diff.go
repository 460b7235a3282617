package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Side is an object's rows at one moment. One that does not exist has no files.
type Side struct {
	lake.Definition
	Files lake.Files
}

// Difference is one object before and after a write, staged or past.
type Difference struct {
	Object        lake.Name
	Before, After Side
}

// Differences returns each object that the staged job writes. They can be read until it is closed.
func (s *Staged) Differences() ([]Difference, error) {
	var differences []Difference
	for _, c := range s.Changes {
		d := Difference{Object: c.Name, Before: Side{Definition: c.Definition}, After: Side{c.Definition, c.Files}}
		before, err := s.Snapshot.Find(c.Name)
		if err != nil {
			return nil, err
		} else if before != nil {
			d.Before = Side{before.Definition, before.Files}
		}
		differences = append(differences, d)
	}
	return differences, nil
}

// Differences returns each object that a past run changed.
func (e *Engine) Differences(run *catalog.Run) ([]Difference, error) {
	transitions, err := e.Transitions(run)
	var differences []Difference
	for _, t := range transitions {
		differences = append(differences, Compare(t.Before, t.After))
	}
	return differences, err
}

// Between returns the difference between two versions of an object, where -1 is before its first.
func Between(o *lake.Object, from, to int64) (Difference, error) {
	before, err := o.At(from)
	if err != nil {
		return Difference{}, err
	}
	after, err := o.At(to)
	if err != nil {
		return Difference{}, err
	}
	return Compare(before, after), nil
}

// Compare returns the difference that turns one object, or version, into another.
func Compare(before, after *lake.Object) Difference {
	return Difference{Object: after.Name, Before: Side{before.Definition, before.Files}, After: Side{after.Definition, after.Files}}
}

// Fate is what a write did to a row.
type Fate string

// The fates of a row. Without a key, a changed row is one deleted and one inserted.
const (
	Inserted  Fate = "inserted"
	Updated   Fate = "updated"
	Deleted   Fate = "deleted"
	Unchanged Fate = "unchanged"
)

// Fates lists them in the order that they are shown.
var Fates = []Fate{Inserted, Updated, Deleted, Unchanged}

// DiffRow is one row before and after. The side on which it does not exist is nil.
type DiffRow struct {
	Fate     Fate
	Old, New []lake.Cell
}

// Latest returns the row as it is afterwards, or as it was if it is deleted.
func (r DiffRow) Latest() []lake.Cell {
	if r.New == nil {
		return r.Old
	}
	return r.New
}

// Changed reports whether an update changed the cell at a place.
func (r DiffRow) Changed(i int) bool { return r.Fate == Updated && r.Old[i] != r.New[i] }

// SideBySide returns the row with each changed cell as "old → new"; null is how to show a null there.
func (r DiffRow) SideBySide(null string) []lake.Cell {
	shown := func(c lake.Cell) string {
		if c.Null {
			return null
		}
		return cmp.Or(c.Text, `""`)
	}
	cells := slices.Clone(r.Latest())
	for i := range cells {
		if r.Changed(i) {
			cells[i] = lake.Cell{Text: shown(r.Old[i]) + " → " + shown(r.New[i])}
		}
	}
	return cells
}

// Fields returns the fields of a DiffRow: the key, the other fields afterwards,
// and those that are gone. One whose types have nothing in common is text.
func (d Difference) Fields() lake.Fields {
	var fields lake.Fields
	for _, name := range slices.Concat(d.Key(), d.After.Fields.Names(), d.Before.Fields.Names()) {
		if fields.Index(name) >= 0 {
			continue
		}
		before, _ := d.Before.Fields.Find(name)
		after, _ := d.After.Fields.Find(name)
		t, ok := formula.Common(before.Type, after.Type)
		if !ok {
			t = lake.Text.Type()
		}
		fields = append(fields, lake.Field{Name: name, Type: t})
	}
	return fields
}

// Key returns the fields by which rows are paired: the key, if both sides have the same one.
func (d Difference) Key() []string {
	if !lake.SameNames(d.Before.Key, d.After.Key) {
		return nil
	}
	return d.After.Key
}

// rows returns the SELECT of a scan of a side against the other, as the common fields.
func (s Side) rows(fields lake.Fields, scan func(lake.Fields, lake.Files, lake.Files) string, other Side) string {
	return "SELECT " + sqltext.Each(fields, ", ", func(want lake.Field) string {
		f, err := s.Fields.Find(want.Name)
		switch {
		case err != nil:
			return sqltext.As(sqltext.Null(want.Type), want.Name)
		case want.Type.Kind == lake.Text:
			return sqltext.As(formula.AsText(formula.Column(f)).SQL, want.Name)
		default:
			return sqltext.As(formula.Widen(formula.Column(f), want.Type).SQL, want.Name)
		}
	}) + " FROM (" + scan(s.Fields, s.Files, other.Files) + ")"
}

// query returns the SELECT of a fate, then old values, then new values. It
// compares only the stored rows that the sides do not share, and lists
// those that they do only if unchanged rows are wanted.
func (d Difference) query(fates []Fate) string {
	fields, key := d.Fields(), d.Key()
	old, fresh := d.Before.rows(fields, sqltext.ScanExcept, d.After), d.After.rows(fields, sqltext.ScanExcept, d.Before)
	values := func(oldAlias, newAlias string) string {
		return sqltext.Columns(oldAlias, fields.Names()) + ", " + sqltext.Columns(newAlias, fields.Names())
	}
	whole := func(fate Fate, rows string) string {
		return fmt.Sprintf("SELECT '%s', %s FROM (%s) AS r", fate, values("r", "r"), rows)
	}
	var parts []string
	if len(key) == 0 {
		parts = []string{
			whole(Inserted, "("+fresh+") EXCEPT ALL ("+old+")"), whole(Deleted, "("+old+") EXCEPT ALL ("+fresh+")"), whole(Unchanged, "("+old+") INTERSECT ALL ("+fresh+")"),
		}
	} else {
		same := func(names []string, operator string) string {
			return sqltext.Each(names, " AND ", func(name string) string { return sqltext.Column("o", name) + operator + sqltext.Column("n", name) })
		}
		parts = []string{fmt.Sprintf("SELECT CASE WHEN o.%[1]s IS NULL THEN '%[2]s' WHEN n.%[1]s IS NULL THEN '%[3]s' WHEN %[4]s THEN '%[5]s' ELSE '%[6]s' END, %[7]s FROM (%[8]s) AS o FULL JOIN (%[9]s) AS n ON %[10]s",
			sqltext.Ident(key[0]), Inserted, Deleted, same(fields.Names(), " IS NOT DISTINCT FROM "), Unchanged, Updated, values("o", "n"), old, fresh, same(key, " = "))}
	}
	if slices.Contains(fates, Unchanged) {
		parts = append(parts, whole(Unchanged, d.After.rows(fields, sqltext.ScanShared, d.Before)))
	}
	return "FROM (" + strings.Join(parts, "\nUNION ALL ") + ") WHERE #1 IN (" + sqltext.Each(fates, ", ", func(f Fate) string { return sqltext.String(string(f)) }) + ")"
}

func (d Difference) check() error {
	return errors.Join(d.Before.Files.Without(d.After.Files).Check(), d.After.Files.Check())
}

// Tally is the size of a difference.
type Tally struct {
	catalog.Counts
	// Cells holds, for each of Fields, the number of updated rows in which it changed.
	Cells []int64
}

// Of returns the number of rows with a fate.
func (t Tally) Of(fate Fate) int64 {
	return map[Fate]int64{Inserted: t.Inserted, Updated: t.Updated, Deleted: t.Deleted, Unchanged: t.Unchanged}[fate]
}

func (d Difference) count(ctx context.Context, db *duck.DB) (Tally, error) {
	if err := d.check(); err != nil {
		return Tally{}, err
	}
	items, width := sqltext.Each(Fates[:3], ", ", func(f Fate) string { return "count_if(#1 = '" + string(f) + "')" }), len(d.Fields())
	for i := range width {
		items += fmt.Sprintf(", count_if(#1 = '%s' AND #%d IS DISTINCT FROM #%d)", Updated, 2+i, 2+width+i)
	}
	counts, err := db.Counts(ctx, "SELECT "+items+" FROM ("+d.query(Fates[:3])+")")
	if err != nil {
		return Tally{}, err
	}
	return Tally{catalog.Counts{Inserted: counts[0], Updated: counts[1], Deleted: counts[2], Unchanged: d.After.Files.Rows() - counts[0] - counts[1]}, counts[3:]}, nil
}

// CountDiff counts the rows of each fate, and the changes to each field.
func (e *Engine) CountDiff(ctx context.Context, d Difference) (Tally, error) {
	db := e.NewDB()
	tally, err := d.count(ctx, db)
	return tally, errors.Join(err, db.Close())
}

// Diff passes the rows that have one of some fates to take, in key order, from
// offset. A negative limit means all of them.
func (e *Engine) Diff(ctx context.Context, d Difference, fates []Fate, offset, limit int64, take func(DiffRow) error) error {
	if err := d.check(); err != nil {
		return err
	}
	width, sorted := len(d.Fields()), len(d.Key())
	if sorted == 0 {
		sorted = width
	}
	order := ""
	for i := range sorted {
		order += fmt.Sprintf("coalesce(#%d, #%d), ", 2+width+i, 2+i)
	}
	query := fmt.Sprintf("%s ORDER BY %s#1 OFFSET %d", d.query(fates), order, offset)
	if limit >= 0 {
		query += fmt.Sprintf(" LIMIT %d", limit)
	}
	db := e.NewDB()
	return errors.Join(db.Stream(ctx, query, diffSink(take)), db.Close())
}

type diffSink func(DiffRow) error

func (diffSink) Begin(lake.Fields) error { return nil }

func (take diffSink) Row(cells []lake.Cell) error {
	width := len(cells) / 2
	row := DiffRow{Fate: Fate(cells[0].Text)}
	if row.Fate != Inserted {
		row.Old = cells[1 : 1+width]
	}
	if row.Fate != Deleted {
		row.New = cells[1+width:]
	}
	return take(row)
}
