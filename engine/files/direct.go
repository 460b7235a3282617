package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"tarn/engine/duck"
	"tarn/engine/files/records"
	"tarn/engine/files/values"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// errIrregular says that the files need the general reader, which also finds the line of any fault.
var errIrregular = errors.New("the file is not plain CSV")

const (
	minDirectBytes  = 1 << 20
	maxOrderedBytes = 32 << 20
	sampleRecords   = 5000
)

// direct reads large, regular CSV files in one pass through DuckDB. Types are
// guessed from the first records, while every value is still observed on its
// way past. The result stands only if the whole file bears the guess out, and
// if DuckDB's casts are exact for all that was seen.
type direct struct {
	*textTable
	db         *duck.DB
	paths      []string
	width      int
	quotedNull bool
	separators int64      // in the files, apart from their headers
	mu         sync.Mutex // guards the profiles
}

func openDirect(ctx context.Context, db *duck.DB, inputs []input, o Options) (*Source, error) {
	d := &direct{textTable: newTextTable(inputs, o), db: db}
	for _, in := range inputs {
		if in.format != "csv" && in.format != "tsv" || len(in.partitions) > 0 {
			return nil, errIrregular
		}
		d.paths = append(d.paths, in.path)
	}
	if d.size < minDirectBytes || o.Reject != nil {
		return nil, errIrregular
	}
	source, err := d.read(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, errIrregular
	}
	return source, nil
}

func (d *direct) read(ctx context.Context) (*Source, error) {
	enough, count := errors.New("enough"), 0
	err := d.scan(ctx, func(record []values.Value) error {
		if count++; count > sampleRecords {
			return enough
		}
		return d.observe(record)
	}, nil)
	if err != nil && !errors.Is(err, enough) {
		return nil, err
	}
	clear(d.records)
	var first *records.CSV
	for _, in := range d.inputs {
		if first, err = d.survey(ctx, in, first); err != nil {
			return nil, err
		}
	}
	d.width, d.quotedNull = len(first.Names()), first.QuotesNulls()

	// The second round knows every value, so there is never a third.
	var source *Source
	for {
		plan := d.decide()
		if slices.ContainsFunc(plan.columns, func(c *values.Column) bool { return !c.Plain }) {
			return nil, errIrregular
		}
		if source != nil && slices.EqualFunc(source.Fields, plan.fields, func(a, b lake.Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) }) {
			return source, nil
		}
		if source, err = d.convert(ctx, plan); err != nil {
			return nil, err
		}
	}
}

// survey checks that a file is laid out like the first, and counts its separators.
func (d *direct) survey(ctx context.Context, in input, first *records.CSV) (*records.CSV, error) {
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	csv, err := records.OpenCSV(file, separatorOf(in.format), d.options.layout())
	if first == nil {
		first = csv
	}
	if err != nil || !csv.Regular || csv.Separator != d.separator || csv.QuotesNulls() != first.QuotesNulls() || !slices.Equal(csv.Names(), first.Names()) {
		return nil, errIrregular
	}
	separators, regular := csv.Survey(io.NewSectionReader(d.progress.through(ctx, file), 0, in.size))
	// The count holds once convert has shown that no record has a spare separator.
	each := int64(len(csv.Names()) - 1)
	d.records[in.origin] += separators/each - 1
	if d.separators += separators - each; !regular {
		return nil, errIrregular
	}
	return first, nil
}

func (d *direct) convert(ctx context.Context, plan textPlan) (*Source, error) {
	items := make([]string, len(plan.fields))
	for i, f := range plan.fields {
		items[i] = sqltext.As(fmt.Sprintf("TRY_CAST(%s AS %s)", textColumn(plan.from[i]), sqltext.Type(f.Type)), f.Name)
	}
	source := &Source{Fields: plan.fields, Records: d.records, SQL: "SELECT " + strings.Join(items, ", ") + " FROM " + readCSV(d.paths, d.width,
		fmt.Sprintf("header = true, delim = %s, allow_quoted_nulls = %t", sqltext.String(d.separator), d.quotedNull))}
	inspected, err := d.inspection(ctx)
	if err != nil {
		return nil, err
	}
	query := source.SQL + " WHERE " + inspected
	switch {
	case d.size <= maxOrderedBytes:
		source.Staged, err = d.db.WriteInOrder(ctx, query, plan.fields)
		source.SQL, source.Rows = sqltext.Scan(plan.fields, source.Staged), source.Staged.Rows()
	case d.options.Stage:
		source.Staged, err = d.db.WriteFiles(ctx, query, plan.fields)
		source.Paths, source.Rows = outside(d.inputs), source.Staged.Rows()
	default:
		source.Rows, err = d.db.Count(ctx, query)
		source.Paths = outside(d.inputs)
	}
	// DuckDB lets a record end in spare separators, as it does when 1,200 lacks its quotes and the last field is empty.
	if err == nil && d.separators != source.Rows*int64(d.width-1) {
		err = errIrregular
	}
	return source, err
}

// inspection returns the condition that observes the columns whose type is
// still open. Of the others it takes only enough to notice a row that the
// general reader would treat differently: a blank one, or one of totals.
func (d *direct) inspection(ctx context.Context) (string, error) {
	var open []*values.Profile
	texts, columns := []string{"CAST(NULL AS VARCHAR)"}, []string{""}
	for i, p := range d.profiles {
		if p.Settled() {
			texts = slices.Insert(texts, len(texts)-1, textColumn(i))
		} else {
			open, columns = append(open, p), append(columns, textColumn(i))
		}
	}
	columns[0] = "coalesce(" + strings.Join(texts, ", ") + ")"
	return d.db.Inspect(ctx, columns, func(byColumn [][]lake.Cell) error {
		for row := range byColumn[0] {
			at := slices.IndexFunc(byColumn, func(cells []lake.Cell) bool { return !values.Value{Text: cells[row].Text}.Blank() })
			if at < 0 || records.IsTotalsLabel(byColumn[at][row].Text) {
				return errIrregular
			}
		}
		for i, shared := range open {
			d.mu.Lock()
			profile := *shared
			d.mu.Unlock()
			for _, cell := range byColumn[i+1] {
				profile.Observe(values.Value{Form: values.Quoted, Text: cell.Text})
			}
			d.mu.Lock()
			shared.Merge(&profile)
			d.mu.Unlock()
		}
		return nil
	})
}

// outside returns the paths of the inputs that are not in the scratch folder.
func outside(inputs []input) (paths []string) {
	for _, in := range inputs {
		if !in.temporary {
			paths = append(paths, in.path)
		}
	}
	return paths
}
