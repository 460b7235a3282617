package explore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"tarn/engine/duck"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// counted returns a query for each value of a field, as v, and its number of rows, as n.
func (t *Table) counted(f lake.Field) string {
	return fmt.Sprintf("SELECT v, count(*) AS n FROM (SELECT %s AS v FROM (%s)) GROUP BY v", sqltext.Ident(f.Name), t.rows)
}

// Frequency returns a table of two columns: each value of a field, and how many rows hold it. The commonest comes first.
func (t *Table) Frequency(ctx context.Context, f lake.Field) (*Table, error) {
	count := lake.Field{Name: "Rows", Type: lake.Integer.Type()}
	if lake.SameName(f.Name, count.Name) {
		count.Name = "Count"
	}
	frequency := &Table{explorer: t.explorer, Name: f.Name, fields: lake.Fields{f, count}}
	frequency.rows = typed(frequency.fields, t.counted(f))
	frequency.order = []Sort{{Field: count.Name, Descending: true}, {Field: f.Name}}
	frequency.ordered = frequency.sorted(frequency.order)
	return frequency, t.query(func(db *duck.DB) error { return frequency.readHead(ctx, db) })
}

// Profile sums up one column. Every count is exact.
type Profile struct {
	Rows, Nulls int64
	// Empty counts empty text. Distinct does not count null as a value.
	Empty, Distinct int64
	// Mean is null unless the column is numeric.
	Min, Max, Mean lake.Cell
	// Histogram is set for numbers and times of many values: ranges of equal width, lowest first.
	Histogram []Bucket
	// Commonest is set otherwise.
	Commonest []Bucket
}

// Bucket is a value, or the least and greatest values found in a range, and its number of rows.
type Bucket struct {
	Low, High lake.Cell
	Rows      int64
}

const buckets = 12

// Profile sums up a field.
func (t *Table) Profile(ctx context.Context, f lake.Field) (p Profile, err error) {
	err = t.query(func(db *duck.DB) error {
		if err := db.Exec(ctx, "SET preserve_insertion_order = false; CREATE TEMP TABLE counted AS "+t.counted(f)); err != nil {
			return err
		}
		if err := p.readTotals(ctx, db, f.Type); err != nil {
			return err
		}
		if p.Distinct > buckets && (f.Type.Numeric() || f.Type.Temporal()) {
			return p.readHistogram(ctx, db, f.Type)
		}
		rows, err := db.Rows(ctx, fmt.Sprintf("SELECT v, v, n FROM counted WHERE v IS NOT NULL ORDER BY n DESC, v LIMIT %d", buckets))
		for _, row := range rows.Cells {
			p.Commonest = append(p.Commonest, bucketOf(row))
		}
		return err
	})
	return p, err
}

func bucketOf(row []lake.Cell) Bucket { return Bucket{row[0], row[1], duck.Integer(row[2])} }

func (p *Profile) readTotals(ctx context.Context, db *duck.DB, t lake.Type) error {
	empty, mean := "0", "NULL::DOUBLE"
	if t.Kind == lake.Text {
		empty = "sum(n) FILTER (v = '')"
	} else if t.Numeric() {
		mean = "fsum(v::DOUBLE * n) / sum(n) FILTER (v IS NOT NULL)"
	}
	rows, err := db.Rows(ctx, fmt.Sprintf("SELECT sum(n), sum(n) FILTER (v IS NULL), %s, count(v), min(v), max(v), %s FROM counted", empty, mean))
	if err != nil {
		return err
	}
	c := rows.Cells[0]
	*p = Profile{Rows: duck.Integer(c[0]), Nulls: duck.Integer(c[1]), Empty: duck.Integer(c[2]), Distinct: duck.Integer(c[3]), Min: c[4], Max: c[5], Mean: c[6]}
	if mean, err := strconv.ParseFloat(p.Mean.Text, 64); err == nil { // its last digits depend on the order of adding
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(mean, 'g', 10, 64), 64)
		p.Mean = lake.FloatCell(rounded, 64)
	}
	return nil
}

// readHistogram leaves out NaN and the infinities, which have no place on a scale.
func (p *Profile) readHistogram(ctx context.Context, db *duck.DB, t lake.Type) error {
	number := "v::DOUBLE / 2" // halved, so that the widest range does not overflow
	if t.Temporal() {
		number = "epoch(v)"
	}
	rows, err := db.Rows(ctx, fmt.Sprintf(`
		WITH placed AS (SELECT v, n, %s AS x FROM counted WHERE isfinite(x)),
		ends AS (SELECT min(x) AS low, nullif(max(x) - min(x), 0) AS span FROM placed)
		SELECT min(v), max(v), sum(n), coalesce(least(floor((x - low) / span * %d), %[2]d - 1), 0)::INTEGER AS bucket
		FROM placed, ends GROUP BY bucket`, number, buckets))
	p.Histogram = make([]Bucket, buckets)
	for _, row := range rows.Cells {
		p.Histogram[duck.Integer(row[3])] = bucketOf(row)
	}
	return err
}

// Coarsen joins a histogram's neighbouring ranges, evenly, until there are at most that many.
func Coarsen(histogram []Bucket, most int) []Bucket {
	each := 1
	for each < len(histogram) && (len(histogram)%each != 0 || len(histogram)/each > most) {
		each++
	}
	var joined []Bucket
	for run := range slices.Chunk(histogram, each) {
		var b Bucket
		for _, part := range run {
			if b.Rows == 0 {
				b = part
			} else if part.Rows > 0 {
				b.High, b.Rows = part.High, b.Rows+part.Rows
			}
		}
		joined = append(joined, b)
	}
	return joined
}

var keyLike = regexp.MustCompile(`(?i:(^|[ _])(id|key|code|no|number))$|[a-z](Id|ID|Key)$`)

// SuggestKey returns the first field that is named like a key and could be one, if there is such a field.
func (t *Table) SuggestKey(ctx context.Context) (key []string, err error) {
	const mostTried = 3
	tried := 0
	for _, f := range t.fields {
		if _, err := lake.CheckKey(t.fields, []string{f.Name}); err != nil || !keyLike.MatchString(f.Name) || tried == mostTried {
			continue
		}
		tried++
		var distinct int64
		err := t.query(func(db *duck.DB) (err error) {
			distinct, err = db.Count(ctx, "FROM ("+t.counted(f)+") WHERE v IS NOT NULL")
			return err
		})
		if err != nil || distinct == t.length {
			return []string{f.Name}, err
		}
	}
	return nil, nil
}
