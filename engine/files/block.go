package files

import (
	"errors"
	"io"
	"slices"

	"tarn/engine/files/records"
	"tarn/engine/files/values"
	"tarn/lake"
)

// block is some records on their way to being a row group, on a thread of their own.
type block struct {
	records.Block
	text    []byte
	in      input
	first   bool // of its file
	plan    textPlan
	table   *textTable // a fork of the whole
	places  []int
	record  []values.Value
	group   *rowGroup // nil if the records are only observed
	storers []*values.Storer
	done    chan error

	records int64
	bad     []BadRecord
	spoilt  bool // a record could be neither written nor rejected
}

func (b *block) convert() error {
	const batchRecords = 256
	for i, column := range b.plan.columns {
		b.storers = append(b.storers, column.Storer(b.table.profiles[b.plan.from[i]]))
	}
	unplanned := b.unplanned()
	for ; ; b.records++ {
		if b.records%batchRecords == 0 {
			if err := b.flush(); err != nil {
				return err
			}
		}
		cells, err := b.Next()
		if errors.Is(err, io.EOF) {
			return errors.Join(b.Close(), b.flush(), b.group.finish())
		} else if err != nil {
			if _, shape := errors.AsType[*records.ShapeError](err); !shape || b.table.options.Reject == nil {
				return err
			}
			b.reject(cells, err)
			continue
		}
		if len(cells) > len(b.places) {
			if b.places, b.record, err = b.table.place(b.in, b.Names()); err != nil {
				return err
			}
			unplanned = b.unplanned()
		}
		for i, v := range cells {
			b.record[b.places[i]] = v
		}
		for _, at := range unplanned {
			b.table.profiles[at].Observe(b.record[at])
		}
		if !b.add() {
			b.reject(cells, nil)
		}
	}
}

// unplanned returns the columns that are only observed: those that are new, and those with no name that were empty.
func (b *block) unplanned() (columns []int) {
	for at := range b.table.profiles {
		if _, kept := slices.BinarySearch(b.plan.from, at); !kept {
			columns = append(columns, at)
		}
	}
	return columns
}

// add adds the whole of the record, or none of it.
func (b *block) add() bool {
	good := true
	for i, storer := range b.storers {
		good = storer.Add(b.record[b.plan.from[i]]) && good
	}
	for _, i := range b.plan.required {
		good = good && !b.storers[i].Null()
	}
	for i := 0; !good && i < len(b.storers); i++ {
		b.storers[i].Drop()
	}
	return good
}

// reject holds a bad record back. fault is nil if it lies in a value.
func (b *block) reject(cells []values.Value, fault error) {
	csv, isCSV := b.Block.(*records.CSVBlock) // a bad JSON record is listed by the names of the whole file
	if b.spoilt = b.spoilt || !isCSV || b.table.options.Reject == nil || b.group == nil || len(b.bad) > maxHeldBack; b.spoilt {
		return
	}
	if fault == nil {
		fault = b.plan.convert(b.record, make([]lake.Cell, len(b.storers)), b.table.options)
	}
	if b.spoilt = fault == nil; !b.spoilt {
		b.bad = append(b.bad, badRecord(b.in, csv.Line(), fault, cells))
	}
}

func (b *block) flush() (err error) {
	for i, storer := range b.storers {
		if batch := storer.Take(); len(batch) > 0 && b.group != nil && !b.spoilt && err == nil {
			_, err = b.group.ColumnWriters()[i].WriteRowValues(batch)
		}
	}
	return err
}
