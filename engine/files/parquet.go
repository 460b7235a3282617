package files

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/files/values"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// parquetRun is neighbouring files that one scan can read: they have the same
// schema and the same partitions. DuckDB's own union of schemas would turn
// integers into floats, or anything into text, without a word.
type parquetRun struct {
	first   input
	schema  string
	paths   []string
	origins map[string]string // by path
	columns lake.Fields
}

func (r *parquetRun) from() string {
	return "FROM read_parquet(" + pathList(r.paths) + ", hive_partitioning = false)"
}

func openParquet(ctx context.Context, db *duck.DB, inputs []input, o Options) (*Source, error) {
	runs, err := parquetRuns(ctx, db, inputs, o)
	if err != nil {
		return nil, err
	}
	source := &Source{Paths: outside(inputs), Records: map[string]int64{}}
	for _, run := range runs {
		if err := run.describe(ctx, db, source, o); err != nil {
			return nil, fmt.Errorf("%s: %w", run.first.name, err)
		}
	}
	partitions := newTextTable(nil, o)
	for _, run := range runs {
		for _, p := range run.first.partitions {
			if source.Fields.Index(p.name) < 0 {
				i := partitions.column(p.name)
				partitions.profiles[i].Observe(p.value)
			}
		}
	}
	plan := partitions.decide()
	selects := make([]string, len(runs))
	for i, run := range runs {
		if selects[i], err = run.sql(source.Fields, plan, o); err != nil {
			return nil, fmt.Errorf("%s: %w", run.first.name, err)
		}
	}
	source.Fields = append(source.Fields, plan.fields...)
	source.SQL = strings.Join(selects, "\nUNION ALL ")
	return source, nil
}

func parquetRuns(ctx context.Context, db *duck.DB, inputs []input, o Options) (runs []*parquetRun, err error) {
	for _, in := range inputs {
		schema, err := checkParquet(ctx, db, in, o)
		if errors.Is(err, errNotForDuckDB) {
			if in, err = recode(ctx, db, in, o, err); err == nil {
				schema, err = checkParquet(ctx, db, in, o)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
		if n := len(runs); n == 0 || runs[n-1].schema != schema || !slices.Equal(runs[n-1].first.partitions, in.partitions) {
			runs = append(runs, &parquetRun{first: in, schema: schema, origins: map[string]string{}})
		}
		run := runs[len(runs)-1]
		run.paths, run.origins[in.path] = append(run.paths, in.path), in.origin
	}
	return runs, nil
}

// describe adds the run's columns and rows to those of source.
func (r *parquetRun) describe(ctx context.Context, db *duck.DB, source *Source, o Options) error {
	columns, err := db.Describe(ctx, r.from())
	if err != nil {
		return err
	}
	for _, c := range columns {
		r.columns = append(r.columns, c.Field)
	}
	names, err := fieldNames(r.columns.Names())
	if err != nil {
		return err
	}
	for i, name := range names {
		f := lake.Field{Name: o.wanted(name).Name, Type: r.columns[i].Type}
		r.columns[i] = f
		at := source.Fields.Index(f.Name)
		if at < 0 {
			source.Fields = append(source.Fields, f)
		} else if both, ok := holdsBoth(source.Fields[at].Type, f.Type); ok {
			source.Fields[at].Type = both
		} else {
			return fmt.Errorf("the field %q is %s here but %s in an earlier file; read the files separately",
				f.Name, f.Type.WithArticle(), source.Fields[at].Type.WithArticle())
		}
	}
	counts, err := db.Rows(ctx, "SELECT file_name, sum(rows) FROM (SELECT DISTINCT file_name, row_group_id, row_group_num_rows AS rows "+
		"FROM parquet_metadata("+pathList(r.paths)+")) GROUP BY file_name")
	for _, file := range counts.Cells {
		source.Records[r.origins[file[0].Text]] += duck.Integer(file[1])
		source.Rows += duck.Integer(file[1])
	}
	return err
}

// holdsBoth returns a type that holds every value of two types exactly.
func holdsBoth(a, b lake.Type) (lake.Type, bool) {
	if a.Equal(b) {
		return a, true
	}
	whole, places := 0, 0
	for _, t := range []lake.Type{a, b} {
		if t.Kind == lake.Integer {
			t = lake.DecimalOf(19, 0)
		}
		if t.Kind != lake.Decimal {
			return t, false
		}
		whole, places = max(whole, t.Precision-t.Scale), max(places, t.Scale)
	}
	return lake.DecimalOf(whole+places, places), whole+places <= lake.MaxPrecision
}

func (r *parquetRun) sql(stored lake.Fields, partitions textPlan, o Options) (string, error) {
	var items []string
	for _, f := range stored {
		expr := "NULL"
		if i := r.columns.Index(f.Name); i >= 0 {
			expr = fmt.Sprintf("#%d", i+1)
		} else if v := r.first.partition(f.Name); v.Form != values.Null {
			return "", fmt.Errorf("the field %q comes from a folder's name here but is stored in other files; read them separately", f.Name)
		}
		items = append(items, sqltext.As(sqltext.Cast(expr, f.Type), f.Name))
	}
	for i, f := range partitions.fields {
		cell, err := partitions.columns[i].Convert(r.first.partition(f.Name))
		if err != nil {
			return "", o.badValue(f.Name, err)
		}
		expr := sqltext.Null(f.Type)
		if !cell.Null {
			expr = fromText(sqltext.String(cell.Text), f.Type)
		}
		items = append(items, sqltext.As(expr, f.Name))
	}
	return "SELECT " + strings.Join(items, ", ") + " " + r.from(), nil
}

func (in input) partition(name string) values.Value {
	for _, p := range slices.Backward(in.partitions) {
		if lake.SameName(p.name, name) {
			return p.value
		}
	}
	return values.Value{}
}
