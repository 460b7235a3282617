package files

import (
	"errors"
	"strings"

	"tarn/engine/files/records"
	"tarn/engine/files/values"
)

// BadRecord is a record that cannot be loaded, though those after it can be read.
type BadRecord struct {
	File   string `csv:"file"`
	Line   int    `csv:"line"`
	Reason string `csv:"reason"`
	// Record is its values as they were written, between commas.
	Record string `csv:"record"`
}

// valueError is a fault in one record's values.
type valueError struct{ error }

// IsBadValue reports whether reading failed on a value that does not fit its field.
func IsBadValue(err error) bool {
	_, bad := errors.AsType[valueError](err)
	return bad
}

func badRecord(in input, line int, fault error, cells []values.Value) BadRecord {
	reason := fault.Error()
	if shape, ok := errors.AsType[*records.ShapeError](fault); ok {
		reason = "the record " + shape.Fault
	}
	texts := make([]string, len(cells))
	for i, v := range cells {
		if texts[i] = v.Text; strings.ContainsAny(v.Text, records.NeedQuotes) {
			texts[i] = string(appendQuoted(nil, v.Text))
		}
	}
	return BadRecord{File: in.name, Line: line, Reason: reason, Record: strings.Clone(strings.Join(texts, ","))}
}

// ignoring stands in for Reject in the first of the two readings, so that no record is rejected twice.
func (o Options) ignoring() func(BadRecord) error {
	if o.Reject == nil {
		return nil
	}
	return func(BadRecord) error { return nil }
}
