package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/files/records"
	"tarn/engine/files/values"
	"tarn/lake"
)

// textTable is the columns of files that declare no types, and what has been seen in them.
type textTable struct {
	options   Options
	inputs    []input
	size      int64
	progress  *progress
	names     []string
	unnamed   []bool // such a column is dropped if it is empty
	profiles  []*values.Profile
	index     map[string]int // by lower-case name
	header    []string       // of the first file that has one
	first     string         // that file
	separator string
	records   map[string]int64          // by origin, as of the latest scan
	sheets    map[string]*records.Sheet // by path, since a workbook is slow to open
}

func newTextTable(inputs []input, o Options) *textTable {
	t := &textTable{options: o, inputs: inputs, index: map[string]int{}, sheets: map[string]*records.Sheet{}, progress: &progress{report: o.Progress}}
	for _, in := range inputs {
		t.size += in.size
	}
	return t
}

// openText reads the files twice: to learn what each column holds, and then to convert it.
func openText(ctx context.Context, db *duck.DB, inputs []input, o Options) (*Source, error) {
	t := newTextTable(inputs, o)
	t.progress.begin(2 * t.size)
	if err := t.scan(ctx, t.observe, o.ignoring()); err != nil {
		return nil, err
	}
	plan := t.decide()
	if len(plan.fields) == 0 {
		return nil, fmt.Errorf("%s: %w", inputs[0].name, records.ErrEmpty)
	}
	out, err := newSpool(db, plan.fields)
	if err != nil {
		return nil, err
	}
	defer out.discard()
	cells := make([]lake.Cell, len(plan.fields))
	err = t.scan(ctx, func(record []values.Value) error {
		if err := plan.convert(record, cells, o); err != nil {
			return valueError{err}
		}
		return out.add(cells)
	}, o.Reject)
	if err != nil {
		return nil, err
	}
	source, err := out.load(ctx, db)
	if err == nil {
		source.Records = t.records
	}
	return source, err
}

func (o Options) badValue(field string, err error) error {
	if o.wanted(field).Type.Kind == lake.Null {
		flag := field + "=text"
		if strings.ContainsAny(flag, " \t$&()*;<>?|#") {
			flag = "'" + flag + "'"
		}
		return fmt.Errorf("field %q: %w (or keep it as it is with --type %s)", field, err, flag)
	}
	return fmt.Errorf("field %q: %w", field, err)
}

func (t *textTable) observe(record []values.Value) error {
	for i, v := range record {
		t.profiles[i].Observe(v)
	}
	return nil
}

// textPlan says how to make each field.
type textPlan struct {
	fields  lake.Fields
	from    []int // positions in a record
	columns []*values.Column
	// required are the fields without which a record is rejected.
	required []int
}

// convert fills cells from a record, or says why the record is bad.
func (p *textPlan) convert(record []values.Value, cells []lake.Cell, o Options) (err error) {
	for i, column := range p.columns {
		if cells[i], err = column.Convert(record[p.from[i]]); err != nil {
			return o.badValue(p.fields[i].Name, err)
		}
	}
	for _, i := range p.required {
		if cells[i].Null {
			return fmt.Errorf("field %q has no value, and rows are matched on it", p.fields[i].Name)
		}
	}
	return nil
}

func (t *textTable) decide() (plan textPlan) {
	rules := t.options.rules()
	rules.Separator = t.separator
	for i, column := range values.Decide(t.profiles, rules) {
		if !t.unnamed[i] || !t.profiles[i].Empty() {
			plan.fields = append(plan.fields, lake.Field{Name: t.names[i], Type: column.Type})
			plan.from, plan.columns = append(plan.from, i), append(plan.columns, column)
		}
	}
	for _, name := range t.options.Required {
		if i := plan.fields.Index(name); i >= 0 && t.options.Reject != nil {
			plan.required = append(plan.required, i)
		}
	}
	return plan
}

// column returns the position of a column, adding it if it is new.
func (t *textTable) column(name string) int {
	i, ok := t.index[strings.ToLower(name)]
	if !ok {
		wanted := t.options.wanted(name)
		i, t.index[strings.ToLower(name)] = len(t.names), len(t.names)
		t.names, t.unnamed = append(t.names, wanted.Name), append(t.unnamed, false)
		t.profiles = append(t.profiles, &values.Profile{Want: wanted.Type, Name: name})
	}
	return i
}

// fork returns a table of the same columns, which another thread can observe and add to.
func (t *textTable) fork() *textTable {
	fork := &textTable{options: t.options, names: slices.Clone(t.names), unnamed: slices.Clone(t.unnamed), index: maps.Clone(t.index)}
	for _, p := range t.profiles {
		fork.profiles = append(fork.profiles, p.Clone())
	}
	return fork
}

// join adds what a fork has seen.
func (t *textTable) join(fork *textTable) {
	for _, p := range fork.profiles {
		i := t.column(p.Name)
		t.profiles[i].Merge(p)
	}
}

// scan hands every record to visit, with a value for each column so far. reject may be nil.
func (t *textTable) scan(ctx context.Context, visit func([]values.Value) error, reject func(BadRecord) error) error {
	t.records = map[string]int64{}
	for _, in := range t.inputs {
		if err := t.scanFile(ctx, in, visit, reject); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("%s: %w", in.name, err)
		}
	}
	return nil
}

func (t *textTable) scanFile(ctx context.Context, in input, visit func([]values.Value) error, reject func(BadRecord) error) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := t.open(ctx, in, file)
	if err != nil {
		return err
	}
	places, record, err := t.place(in, reader.Names())
	if err == nil && len(places) > 0 {
		err = t.matchHeader(in, reader.Names())
	}
	var count int64
	for ; err == nil && ctx.Err() == nil; count++ {
		var cells []values.Value
		if cells, err = reader.Next(); errors.Is(err, io.EOF) {
			t.records[in.origin] += count
			return nil
		} else if _, ok := errors.AsType[*records.ShapeError](err); ok && reject != nil {
			err = reject(badRecord(in, reader.Line(), err, cells))
			continue
		} else if err == nil && len(cells) > len(places) {
			places, record, err = t.place(in, reader.Names())
		}
		if err != nil {
			return err
		}
		for i, v := range cells {
			record[places[i]] = v
		}
		if err = visit(record); err == nil {
			continue
		}
		if _, bad := errors.AsType[valueError](err); bad && reject != nil {
			err = reject(badRecord(in, reader.Line(), err, cells))
		} else {
			err = fmt.Errorf("%s, %w", reader.Position(), err)
		}
	}
	return err
}

func (t *textTable) open(ctx context.Context, in input, file *os.File) (records.Reader, error) {
	layout := t.options.layout()
	switch in.format {
	case "json", "jsonl":
		return records.OpenJSON(t.progress.through(ctx, file), layout), nil
	case "xlsx":
		if t.sheets[in.path] == nil {
			sheet, err := records.ReadSheet(ctx, file, layout)
			if err != nil {
				return nil, err
			}
			t.sheets[in.path] = sheet
		}
		return t.sheets[in.path].Open()
	}
	return t.openCSV(t.progress.through(ctx, file), in)
}

func (t *textTable) openCSV(file io.ReaderAt, in input) (*records.CSV, error) {
	csv, err := records.OpenCSV(file, separatorOf(in.format), t.options.layout())
	if err != nil {
		return nil, err
	}
	if t.separator != ";" && len(csv.Names()) > 1 {
		t.separator = csv.Separator
	}
	return csv, nil
}

func separatorOf(format string) string {
	if format == "tsv" {
		return "\t"
	}
	return ","
}

// place finds the columns that a file's names stand for, and returns a record that holds only its partitions.
func (t *textTable) place(in input, columns []string) (places []int, record []values.Value, err error) {
	names, err := fieldNames(columns)
	if t.options.Respell != nil && !in.isJSON() { // whose names come a few at a time
		t.options.Respell(names)
	}
	for i, name := range names {
		places = append(places, t.column(name))
		t.unnamed[places[i]] = tidyName(columns[i]) == "" && t.options.Header != "none"
	}
	for _, p := range in.partitions {
		if len(columns) > 0 { // or else it is JSON, whose own fields should come first
			t.column(p.name)
		}
	}
	record = make([]values.Value, len(t.names))
	for _, p := range in.partitions {
		if i, ok := t.index[strings.ToLower(p.name)]; ok {
			record[i] = p.value
		}
	}
	return places, record, err
}

// matchHeader refuses files whose headers differ by more than order, case and
// padding: they are more likely two tables than one.
func (t *textTable) matchHeader(in input, columns []string) error {
	var names []string
	for _, column := range columns {
		if name := tidyName(column); name != "" {
			names = append(names, name)
		}
	}
	if t.first == "" {
		t.first, t.header = in.name, names
	}
	if slices.Equal(names, t.header) {
		return nil
	}
	for _, name := range slices.Concat(names, t.header) {
		if lake.HasName(names, name) != lake.HasName(t.header, name) {
			return fmt.Errorf("its fields differ from those of %s, since only one of them has %q; read the two files separately", t.first, name)
		}
	}
	return nil
}
