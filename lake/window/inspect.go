package window

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"tarn/lake"
)

// Layout is how one Parquet file is stored.
type Layout struct {
	Size      int64
	Rows      int64
	CreatedBy string
	// Properties are the writer's own notes, as name and value.
	Properties [][2]string
	Groups     []Group
}

// Group is a row group.
type Group struct {
	Rows   int64
	Chunks []Chunk
}

// Chunk is one stored column of one row group.
type Chunk struct {
	// Column is the dotted path of the stored column.
	Column string
	// Type is the physical type and the type that it is read as.
	Type                     string
	Codec                    string
	Encodings                []string
	Values                   int64
	Compressed, Uncompressed int64
	// Nulls, Min and Max are null where the writer gave no statistics.
	Nulls, Min, Max lake.Cell
}

// Inspect reads the layout of a file from its footer.
func Inspect(path string) (Layout, error) {
	f, err := readFooter(path)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Size: f.info.Size(), Rows: f.rows(), CreatedBy: f.metadata.CreatedBy}
	for _, kv := range f.metadata.KeyValueMetadata {
		layout.Properties = append(layout.Properties, [2]string{kv.Key, kv.Value})
	}
	err = guarded(path, func() error {
		for _, stored := range f.metadata.RowGroups {
			group := Group{Rows: stored.NumRows}
			for _, l := range f.leaves {
				group.Chunks = append(group.Chunks, l.describe(&stored.Columns[l.index].MetaData))
			}
			layout.Groups = append(layout.Groups, group)
		}
		return nil
	})
	return layout, err
}

func (l *leaf) describe(m *format.ColumnMetaData) Chunk {
	c := Chunk{
		Column: strings.Join(m.PathInSchema, "."), Type: m.Type.String() + " as " + l.typ.String(),
		Codec: m.Codec.String(), Values: m.NumValues, Compressed: m.TotalCompressedSize, Uncompressed: m.TotalUncompressedSize,
		Nulls: lake.NullCell, Min: l.bound(m.Statistics.MinValue, m.Statistics.Min), Max: l.bound(m.Statistics.MaxValue, m.Statistics.Max),
	}
	if m.Statistics.NullCount > 0 || !c.Min.Null {
		c.Nulls = lake.IntegerCell(m.Statistics.NullCount)
	}
	for _, e := range m.Encoding {
		if !slices.Contains(c.Encodings, e.String()) {
			c.Encodings = append(c.Encodings, e.String())
		}
	}
	return c
}

// bound decodes a minimum or a maximum, which older writers keep in another field.
func (l *leaf) bound(current, legacy []byte) (cell lake.Cell) {
	if current == nil {
		current = legacy
	}
	cell = lake.NullCell
	if current != nil {
		_ = guarded("", func() error { // a bound that was cut short is left out
			cell = l.cell(parquet.Kind(l.element.Type.V).Value(current))
			return nil
		})
	}
	return cell
}
