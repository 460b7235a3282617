package window

import (
	"context"
	"sort"

	"tarn/lake"
)

// Place is where a row is stored: its file among the table's, and its position there, which counts deleted rows too.
type Place struct {
	File     int
	Position int64
}

// Place returns where a row is stored. Past the last row, File is past the last file.
func (t *Table) Place(row int64) (Place, error) {
	for i, file := range t.files {
		if row < file.Rows {
			deleted, err := file.Deleted.Read()
			if err != nil {
				return Place{}, err
			}
			return Place{i, position(deleted, row)}, nil
		}
		row -= file.Rows
	}
	return Place{File: len(t.files)}, nil
}

// Row returns the number of the row that is stored at a place.
func (t *Table) Row(at Place) (int64, error) {
	deleted, err := t.files[at.File].Deleted.Read()
	if err != nil {
		return 0, err
	}
	return t.files[:at.File].Rows() + at.Position - int64(deleted.Rank(uint64(at.Position))), nil
}

// position returns where a file holds its row of that number, among those not deleted.
func position(deleted *lake.Positions, row int64) int64 {
	return row + int64(sort.Search(int(deleted.GetCardinality()), func(skipped int) bool {
		return deleted.Rank(uint64(row)+uint64(skipped)) <= uint64(skipped)
	}))
}

// mostSkipped bounds the deleted rows that one read takes in only to leave out.
const mostSkipped = 4096

// readLive fills into with the rows of one file that are not deleted, from the one numbered first.
func (t *Table) readLive(ctx context.Context, file lake.File, first int64, columns []int, into [][]lake.Cell) error {
	f, err := t.footer(file)
	if err != nil {
		return err
	} else if file.Deleted.Count == 0 {
		return t.readFile(ctx, file, f, first, columns, into)
	}
	for len(into) > 0 {
		start, last := position(f.deleted, first), position(f.deleted, first+int64(len(into))-1)
		stored := blank(min(last+1-start, int64(len(into)+mostSkipped)), len(columns))
		if err := t.readFile(ctx, file, f, start, columns, stored); err != nil {
			return err
		}
		for i, row := range stored {
			if !f.deleted.Contains(uint64(start) + uint64(i)) {
				into[0], into, first = row, into[1:], first+1
			}
		}
	}
	return nil
}
