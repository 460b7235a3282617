package window

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"tarn/lake"
)

// footer is what a file says about itself.
type footer struct {
	info     os.FileInfo
	metadata *format.FileMetaData
	groups   []parquet.RowGroup
	columns  []*node
	byName   map[string]*node // in lower case
	leaves   []*leaf
	deleted  *lake.Positions
	inflate  bool // groups are those of the file's uncompressedTwin
}

func readFooter(path string) (*footer, error) {
	data, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	f := &footer{byName: map[string]*node{}}
	if f.info, err = data.Stat(); err != nil {
		return nil, err
	}
	return f, guarded(path, func() error {
		file, err := openFooter(data, f.info.Size())
		if err != nil {
			return err
		}
		f.metadata = file.Metadata()
		if f.inflate = needsInflating(f.metadata); f.inflate {
			if file, err = uncompressedTwin(*f.metadata); err != nil {
				return err
			}
		}
		f.groups = file.RowGroups()
		schema := schemaReader{elements: f.metadata.Schema[1:]}
		for _, column := range file.Root().Columns() {
			f.add(schema.field(column, level{}))
		}
		f.leaves = schema.leaves
		if len(f.columns) == 0 {
			return errors.New("it has no columns")
		}
		return schema.err
	})
}

func openFooter(data io.ReaderAt, size int64) (*parquet.File, error) {
	return parquet.OpenFile(data, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// add numbers a repeated name as DuckDB does, so that a filter finds the column that the grid shows.
func (f *footer) add(column *node) {
	for name, n := column.name, 1; f.column(column.name) != nil; n++ {
		column.name = fmt.Sprintf("%s_%d", name, n)
	}
	f.columns = append(f.columns, column)
	f.byName[strings.ToLower(column.name)] = column
}

func (f *footer) column(name string) *node { return f.byName[strings.ToLower(name)] }

func (f *footer) fields() lake.Fields { return fieldsOf(f.columns) }

// rows adds up the row groups, because some writers leave the file's own count at 0.
func (f *footer) rows() (n int64) {
	for i := range f.metadata.RowGroups {
		n += f.metadata.RowGroups[i].NumRows
	}
	return n
}

// readColumn returns count cells of one column, starting at row first of the file.
func (f *footer) readColumn(ctx context.Context, data io.ReaderAt, column *node, first int64, count int) ([]lake.Cell, error) {
	cells := make([]lake.Cell, 0, count)
	for g := range f.metadata.RowGroups {
		group := &f.metadata.RowGroups[g]
		if n := min(int64(count-len(cells)), group.NumRows-first); n > 0 {
			values := runs{}
			for _, l := range column.leaves {
				run, err := f.chunk(data, g, l).read(ctx, first, n)
				if err != nil {
					return nil, fmt.Errorf("column %q: %w", column.name, err)
				}
				values[l.index] = &run
			}
			for range n {
				cells = append(cells, values.next(column))
			}
		}
		first = max(0, first-group.NumRows)
	}
	if len(cells) < count {
		return nil, errors.New("it holds fewer rows than were recorded for it")
	}
	return cells, nil
}

func (f *footer) chunk(data io.ReaderAt, group int, l *leaf) chunk {
	stored, _ := f.groups[group].ColumnChunks()[l.index].(*parquet.FileColumnChunk)
	return chunk{stored: stored, metadata: &f.metadata.RowGroups[group].Columns[l.index].MetaData, repeated: l.column.MaxRepetitionLevel() > 0, data: data, inflate: f.inflate}
}
