package grid

import "tarn/lake"

// Keeper is a Source that keeps its own rows, so that those it already has
// show at once. At and Want are called while drawing.
type Keeper interface {
	Source
	// At returns a cell, unless it has yet to be read.
	At(row int64, column int) (lake.Cell, bool)
	// Want says that the rows from..to of some columns are in view.
	Want(from, to int64, columns []int)
}

// SetKeeper is SetSource for rows that the grid need not keep.
func (g *Grid) SetKeeper(k Keeper) { g.show(k.Fields(), k.Len(), k, kept{k}) }

type kept struct{ Keeper }

func (k kept) at(row int64, column int) (lake.Cell, bool) { return k.At(row, column) }
func (k kept) want(from, to int64, columns []int)         { k.Want(from, to, columns) }
func (kept) close()                                       {}
