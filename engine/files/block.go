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
	*records.Block
	text    []byte
	in      input
	first   bool // of its file
	plan    textPlan
	options Options
	places  []int
	record  []values.Value
	group   *rowGroup // nil if the records are only observed
	storers []*values.Storer
	done    chan error

	profiles []values.Profile
	records  int64
	bad      []BadRecord
	spoilt   bool // a record could be neither written nor rejected
}

func (b *block) convert() error {
	const batchRecords = 256
	for i, column := range b.plan.columns {
		b.storers = append(b.storers, column.Storer(&b.profiles[b.plan.from[i]]))
	}
	var dropped []int // columns without a name, which are empty so far
	for at := range b.profiles {
		if _, kept := slices.BinarySearch(b.plan.from, at); !kept {
			dropped = append(dropped, at)
		}
	}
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
			if _, shape := errors.AsType[*records.ShapeError](err); !shape || b.options.Reject == nil {
				return err
			}
			b.reject(cells, err)
			continue
		}
		for i, v := range cells {
			b.record[b.places[i]] = v
		}
		for _, at := range dropped {
			b.profiles[at].Observe(b.record[at])
		}
		if !b.add() {
			b.reject(cells, nil)
		}
	}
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
	if b.spoilt = b.spoilt || b.options.Reject == nil || b.group == nil || len(b.bad) > maxHeldBack; b.spoilt {
		return
	}
	if fault == nil {
		fault = b.plan.convert(b.record, make([]lake.Cell, len(b.storers)), b.options)
	}
	if b.spoilt = fault == nil; !b.spoilt {
		b.bad = append(b.bad, badRecord(b.in, b.Line(), fault, cells))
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
