package grid

import (
	"context"

	"tarn/lake"
)

// Source is rows that are read a window at a time, as *window.Table's are.
// Fields and Len must be cheap and steady; Read runs in the background.
type Source interface {
	Fields() lake.Fields
	Len() int64
	Read(ctx context.Context, first int64, count int, columns []int) (lake.Rows, error)
}

// cells is where the grid draws from.
type cells interface {
	// at returns a cell, unless it has yet to be read.
	at(row int64, column int) (lake.Cell, bool)
	// want asks for the rows from..to of some columns, and for what lies near them.
	want(from, to int64, columns []int)
	close()
}

// held is rows that are all in memory.
type held [][]lake.Cell

func (h held) at(row int64, column int) (lake.Cell, bool) { return h[row][column], true }
func (held) want(int64, int64, []int)                     {}
func (held) close()                                       {}
