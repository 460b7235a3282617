package window

import (
	"github.com/parquet-go/parquet-go"

	"tarn/lake"
)

// runs holds, by leaf, the values of one column that have not been made into cells yet.
type runs map[int]*[]parquet.Value

// next assembles one value of n. The levels of its first leaf give its shape.
func (r runs) next(n *node) lake.Cell {
	lead := r[n.leaves[0].index]
	value := (*lead)[0]
	switch {
	case value.DefinitionLevel() < n.present:
		r.skip(n)
		return lake.NullCell
	case n.children == nil:
		r.skip(n)
		return n.cell(value)
	case n.typ.Kind == lake.Struct:
		members := make([]lake.Cell, len(n.children))
		for i, child := range n.children {
			members[i] = r.next(child)
		}
		return lake.StructCell(n.typ.Fields, members)
	}
	var parts [2][]lake.Cell // a list's items, or a map's keys and values
	more := value.DefinitionLevel() >= n.items.definition
	if !more {
		r.skip(n)
	}
	for ; more; more = len(*lead) > 0 && (*lead)[0].RepetitionLevel() >= n.items.repetition {
		for i, child := range n.children {
			parts[i] = append(parts[i], r.next(child))
		}
	}
	if n.typ.Kind == lake.Map {
		return lake.MapCell(*n.typ.Elem, parts[0], parts[1])
	}
	return lake.ListCell(*n.typ.Elem, parts[0])
}

func (r runs) skip(n *node) {
	for _, l := range n.leaves {
		*r[l.index] = (*r[l.index])[1:]
	}
}
