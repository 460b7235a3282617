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
// schema. DuckDB's own union of schemas would turn integers into floats, or
// anything into text, without a word.
type parquetRun struct {
	inputs  []input
	schema  string
	columns lake.Fields
}

func (r *parquetRun) from() string {
	paths := make([]string, len(r.inputs))
	for i, in := range r.inputs {
		paths[i] = in.path
	}
	return "FROM read_parquet(" + pathList(paths) + ", hive_partitioning = false)"
}

func openParquet(ctx context.Context, db *duck.DB, inputs []input, o Options) (*Source, error) {
	source := &Source{Paths: outside(inputs), Records: map[string]int64{}}
	runs, err := parquetRuns(ctx, db, inputs, source, o)
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if err := run.describe(ctx, db, source, o); err != nil {
			return nil, fmt.Errorf("%s: %w", run.inputs[0].name, err)
		}
	}
	partitions := newTextTable(nil, o)
	for _, in := range inputs {
		for _, p := range in.partitions {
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
			return nil, err
		}
	}
	source.Fields = append(source.Fields, plan.fields...)
	source.SQL = strings.Join(selects, "\nUNION ALL ")
	return source, nil
}

// parquetRuns checks the files, and adds their rows to those of source.
func parquetRuns(ctx context.Context, db *duck.DB, inputs []input, source *Source, o Options) (runs []*parquetRun, err error) {
	checker := parquetChecker{db: db, options: o}
	if len(inputs) > 1 {
		checker.passed = map[string]parquetForm{}
	}
	for _, in := range inputs {
		form, rows, err := checker.check(ctx, in)
		if errors.Is(err, errNotForDuckDB) {
			if in, err = recode(ctx, db, in, o, err); err == nil {
				form, rows, err = checker.check(ctx, in)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
		n := len(runs)
		if n == 0 || runs[n-1].schema != form.schema || form.hidesFileIndex && !slices.Equal(runs[n-1].inputs[0].partitions, in.partitions) {
			runs = append(runs, &parquetRun{schema: form.schema})
		}
		run := runs[len(runs)-1]
		run.inputs = append(run.inputs, in)
		source.Records[in.origin] += rows
		source.Rows += rows
	}
	return runs, nil
}

// describe adds the run's columns to those of source.
func (r *parquetRun) describe(ctx context.Context, db *duck.DB, source *Source, o Options) error {
	columns, err := db.Describe(ctx, (&parquetRun{inputs: r.inputs[:1]}).from())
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
	return nil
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
		} else if i := slices.IndexFunc(r.inputs, func(in input) bool { return in.partition(f.Name).Form != values.Null }); i >= 0 {
			return "", fmt.Errorf("%s: the field %q comes from a folder's name here but is stored in other files; read them separately", r.inputs[i].name, f.Name)
		}
		items = append(items, sqltext.As(sqltext.Cast(expr, f.Type), f.Name))
	}
	for i, f := range partitions.fields {
		byFile := make([]string, len(r.inputs))
		for n, in := range r.inputs {
			cell, err := partitions.columns[i].Convert(in.partition(f.Name))
			if err != nil {
				return "", fmt.Errorf("%s: %w", in.name, o.badValue(f.Name, err))
			}
			if byFile[n] = "NULL"; !cell.Null {
				byFile[n] = sqltext.String(cell.Text)
			}
		}
		expr := fromText(byFile[0], f.Type)
		if slices.ContainsFunc(byFile, func(value string) bool { return value != byFile[0] }) {
			expr = sqltext.ByFile("list_transform([" + strings.Join(byFile, ", ") + "], lambda v: " + fromText("v", f.Type) + ")")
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
