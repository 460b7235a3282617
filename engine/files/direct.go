package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"tarn/engine/duck"
	"tarn/engine/files/records"
	"tarn/engine/files/values"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// errIrregular says that the files need the general reader, which also finds the line of any fault.
var errIrregular = errors.New("the files cannot be read in one pass")

// Tests lower these.
var (
	minDirectBytes int64 = 1 << 20
	sampleRecords        = 5000
	groupRows            = 120_000
)

const (
	maxBlockBytes = 16 << 20
	maxWorkers    = 8
	maxHeldBack   = 100_000
)

// direct turns large CSV and JSON files into Parquet in one pass, on several threads.
// Types are guessed from the first records, while every value is still observed
// on its way past. The result stands only if the whole file bears the guess out.
type direct struct {
	*textTable
	scratch    string
	blockBytes int
	distinct   []map[string]bool // the first records' values, by column
	sampled    int

	// The rest is the state of one pass.
	plan    textPlan
	out     *groupWriter
	pending []*block // in file order
	buffers [][]byte
	// spoilt means that what is being written will not do, so the rest is only observed.
	spoilt bool
	// bad records are held back until the types are certain. lines are those of the current file so far.
	bad   []BadRecord
	lines int
	// keys are the names that the current file has had so far, if it is JSON.
	keys []string
}

var errStartAgain = errors.New("the types have changed")

func openDirect(ctx context.Context, db *duck.DB, scratch string, inputs []input, o Options) (*Source, error) {
	d := &direct{textTable: newTextTable(inputs, o), scratch: scratch}
	if d.size < minDirectBytes || slices.ContainsFunc(inputs, func(in input) bool { return in.format == "xlsx" || in.isJSON() != inputs[0].isJSON() }) {
		return nil, errIrregular
	}
	source, err := d.read(ctx)
	if err == nil && slices.ContainsFunc(d.plan.columns, (*values.Column).Spelt) {
		source, err = d.cast(ctx, db, source)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if _, disk := errors.AsType[*os.PathError](err); err != nil && !disk {
		return nil, errIrregular
	}
	for _, bad := range d.bad {
		if err == nil {
			if err = o.Reject(bad); err != nil {
				return nil, fmt.Errorf("%s: %w", bad.File, err)
			}
		}
	}
	return source, err
}

// cast has DuckDB build the values that were stored as text.
func (d *direct) cast(ctx context.Context, db *duck.DB, spelt *Source) (*Source, error) {
	defer d.out.discard()
	if spelt.Rows == 0 {
		return nil, errIrregular
	}
	source, err := stage(ctx, db, spelt.Fields, "("+spelt.SQL+")", 0, spelt.Rows)
	if err == nil {
		source.Records = spelt.Records
	}
	return source, err
}

func (d *direct) read(ctx context.Context) (*Source, error) {
	if err := d.sample(ctx); err != nil {
		return nil, err
	}
	// A pass that reaches the end has seen every value, so at most one follows it.
	for {
		d.plan = d.decide()
		source, err := d.pass(ctx)
		switch {
		case err == nil:
			return source, nil
		case !errors.Is(err, errStartAgain):
			return nil, err
		case d.plan.same(d.decide()):
			return nil, errIrregular
		}
	}
}

// sample observes the first records, and learns how long they are and which columns repeat themselves.
func (d *direct) sample(ctx context.Context) error {
	enough, length := errors.New("enough"), 0
	err := d.scan(ctx, func(record []values.Value) error {
		if d.sampled == sampleRecords || length > 2<<20 {
			return enough
		}
		for i, v := range record {
			if i == len(d.distinct) {
				d.distinct = append(d.distinct, map[string]bool{})
			}
			d.distinct[i][v.Text] = true
			if length += len(v.Text) + 1; d.inputs[0].isJSON() && v.Form != values.Null {
				length += len(d.names[i]) + len(`"":`)
			}
		}
		d.sampled++
		return d.observe(record)
	}, d.options.ignoring())
	if d.sampled == 0 || err != nil && !errors.Is(err, enough) {
		return errIrregular
	}
	d.blockBytes = min(length/d.sampled*groupRows, maxBlockBytes)
	return nil
}

func (p textPlan) same(other textPlan) bool {
	return slices.Equal(p.from, other.from) && slices.EqualFunc(p.columns, other.columns, (*values.Column).Same)
}

func (d *direct) pass(ctx context.Context) (source *Source, err error) {
	repeats := func(i int) bool {
		return d.plan.from[i] < len(d.distinct) && len(d.distinct[d.plan.from[i]]) < d.sampled*3/4
	}
	if d.out, err = newGroupWriter(d.scratch, d.plan, repeats); err != nil {
		return nil, err
	}
	d.records, d.spoilt, d.bad = map[string]int64{}, false, nil
	d.progress.begin(d.size)
	for _, in := range d.inputs {
		if err == nil {
			err = d.cut(ctx, in)
		}
	}
	for err == nil && len(d.pending) > 0 {
		err = d.finishBlock()
	}
	for ; len(d.pending) > 0; d.pending = d.pending[1:] {
		<-d.pending[0].done
	}
	if err == nil && d.spoilt {
		err = errStartAgain
	}
	if err == nil {
		err = d.out.close()
	}
	if err != nil {
		d.out.discard()
		return nil, err
	}
	fields, staged := d.plan.fields, d.out.written
	return &Source{SQL: sqltext.Scan(fields, staged), Fields: fields, Rows: staged.Rows(), Records: d.records, Staged: staged}, nil
}

// cut sets each block of a file going.
func (d *direct) cut(ctx context.Context, in input) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	// Decoding can make text three times as long.
	cutter, names, err := d.cutter(ctx, in, file, int(min(int64(d.blockBytes), 3*in.size)))
	if err != nil {
		return err
	}
	places, record, err := d.place(in, names)
	for first := true; err == nil; first = false {
		b := &block{in: in, first: first, plan: d.plan, table: d.fork(), places: places, record: slices.Clone(record), done: make(chan error, 1)}
		b.record = append(b.record, make([]values.Value, len(d.names)-len(record))...) // for the keys that earlier blocks added
		if n := len(d.buffers); n > 0 {
			b.text, d.buffers = d.buffers[n-1], d.buffers[:n-1]
		}
		if b.Block, err = cutter.Next(&b.text); errors.Is(err, io.EOF) {
			d.buffers = append(d.buffers, b.text)
			return nil
		} else if err == nil {
			err = d.startBlock(b)
		}
	}
	return err
}

// cutter returns a file's cutter and the names in its header.
func (d *direct) cutter(ctx context.Context, in input, file *os.File, size int) (*records.Cutter, []string, error) {
	if in.isJSON() {
		return records.JSONCutter(d.progress.through(ctx, file), d.options.layout(), size), nil, nil
	}
	csv, err := d.openCSV(file, in)
	if err != nil {
		return nil, nil, err
	}
	return csv.Cutter(d.progress.through(ctx, file), size), csv.Names(), d.matchHeader(in, csv.Names())
}

// addKeys refuses keys whose meaning depends on the blocks before: those that
// are numbered to make them fields, and those that take a partition's place.
func (d *direct) addKeys(in input, keys []string) error {
	d.keys = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.keys, keys))))
	names, err := fieldNames(d.keys)
	numbered := !slices.EqualFunc(names, d.keys, func(name, key string) bool { return name == tidyName(key) })
	if err != nil || numbered || len(names) > records.MaxFields || slices.ContainsFunc(in.partitions, func(p partition) bool { return lake.HasName(names, p.name) }) {
		return errIrregular
	}
	return nil
}

func (d *direct) startBlock(b *block) (err error) {
	if !d.spoilt {
		if b.group, err = d.out.begin(len(b.text)); err != nil {
			return err
		}
	}
	go func() { b.done <- b.convert() }()
	if d.pending = append(d.pending, b); len(d.pending) > min(runtime.GOMAXPROCS(0), maxWorkers) {
		return d.finishBlock()
	}
	return nil
}

// finishBlock waits for the oldest block, and adds it to the whole.
func (d *direct) finishBlock() error {
	b := d.pending[0]
	d.pending = d.pending[1:]
	if err := <-b.done; err != nil {
		return err
	}
	d.buffers = append(d.buffers, b.text)
	if d.records[b.in.origin] += b.records; b.first {
		d.lines, d.keys = 0, nil
	}
	for _, bad := range b.bad {
		if bad.Line += d.lines; !d.spoilt {
			d.bad = append(d.bad, bad)
		}
	}
	if csv, ok := b.Block.(*records.CSVBlock); ok {
		d.lines += csv.Lines()
	} else if err := d.addKeys(b.in, b.Names()); err != nil {
		return err
	}
	d.join(b.table)
	changed := !d.plan.same(d.decide())
	switch d.spoilt = d.spoilt || changed || b.spoilt || len(d.bad) > maxHeldBack; {
	case changed && d.progress.done.Load() < d.size/8: // that wastes less than going on
		return errStartAgain
	case d.spoilt:
		return nil
	}
	return d.out.commit(b.group)
}
