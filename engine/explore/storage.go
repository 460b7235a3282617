package explore

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/lake"
	"tarn/lake/window"
)

// Storage is how one Parquet file is laid out, as tables to show.
type Storage struct {
	window.Layout
	// Columns has a row for each stored column, over all the row groups; Chunks
	// one for each column of each group; Properties one for each of the writer's notes.
	Columns, Chunks, Properties lake.Rows
}

// Inspect reads a file's footer.
func Inspect(path string) (*Storage, error) {
	layout, err := window.Inspect(path)
	if err != nil {
		return nil, err
	}
	sizes := "Bytes:integer Uncompressed:integer Ratio:float"
	s := &Storage{Layout: layout}
	s.Columns.Fields = fieldsOf("Column:text Type:text Codec:text " + sizes + " Nulls:integer Encodings:text")
	s.Chunks.Fields = fieldsOf("Group:integer Column:text Rows:integer Min:text Max:text Nulls:integer " + sizes + " Codec:text Encodings:text")
	s.Properties.Fields = fieldsOf("Name:text Value:text")
	for _, p := range append([][2]string{{"created by", layout.CreatedBy}}, layout.Properties...) {
		s.Properties.Cells = append(s.Properties.Cells, texts(p[0], p[1]))
	}
	var totals []window.Chunk
	for g, group := range layout.Groups {
		for i, c := range group.Chunks {
			s.Chunks.Cells = append(s.Chunks.Cells, slices.Concat(
				[]lake.Cell{lake.IntegerCell(int64(g + 1)), {Text: c.Column}, lake.IntegerCell(group.Rows), c.Min, c.Max, c.Nulls},
				sizesOf(c), texts(c.Codec, strings.Join(c.Encodings, " "))))
			if g == 0 {
				totals = append(totals, c)
			} else {
				totals[i] = addChunks(totals[i], c)
			}
		}
	}
	for _, c := range totals {
		s.Columns.Cells = append(s.Columns.Cells, slices.Concat(texts(c.Column, c.Type, c.Codec), sizesOf(c), []lake.Cell{c.Nulls}, texts(strings.Join(c.Encodings, " "))))
	}
	return s, nil
}

func addChunks(total, c window.Chunk) window.Chunk {
	total.Compressed, total.Uncompressed = total.Compressed+c.Compressed, total.Uncompressed+c.Uncompressed
	total.Encodings = slices.Compact(slices.Sorted(slices.Values(slices.Concat(total.Encodings, c.Encodings))))
	if total.Nulls.Null || c.Nulls.Null {
		total.Nulls = lake.NullCell
	} else {
		total.Nulls = lake.IntegerCell(duck.Integer(total.Nulls) + duck.Integer(c.Nulls))
	}
	return total
}

func sizesOf(c window.Chunk) []lake.Cell {
	ratio := fmt.Sprintf("%.1f", float64(c.Uncompressed)/float64(max(c.Compressed, 1)))
	return []lake.Cell{lake.IntegerCell(c.Compressed), lake.IntegerCell(c.Uncompressed), {Text: ratio}}
}

func texts(values ...string) []lake.Cell {
	cells := make([]lake.Cell, len(values))
	for i, value := range values {
		cells[i].Text = value
	}
	return cells
}

// fieldsOf reads "name:type name:type".
func fieldsOf(list string) (fields lake.Fields) {
	for item := range strings.FieldsSeq(list) {
		name, typeName, _ := strings.Cut(item, ":")
		t, _ := lake.ParseType(typeName)
		fields = append(fields, lake.Field{Name: name, Type: t})
	}
	return fields
}
