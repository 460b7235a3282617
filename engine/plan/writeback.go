package plan

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// OldColumn names the column of a WriteBack query that holds the stored value of the object's i'th field.
func OldColumn(i int) string { return fmt.Sprintf("%s_old%d", lake.HiddenPrefix, i) }

// WriteBack returns a query for an output's batch, if each of its rows is one
// of the stored ones, worked on but with its key unchanged, and each of those is
// there. The query carries every row's place and old values down the graph, so
// that no join is needed to find them again.
func (p *Program) WriteBack(out *Output, stored lake.Files) (query string, ok bool) {
	uses, chain := map[*Relation]int{}, map[*Relation]bool{}
	for pending := []*Relation{out.Batch}; len(pending) > 0; pending = pending[1:] {
		if r := pending[0]; !p.kept[r] {
			if uses[r]++; uses[r] == 1 {
				pending = append(pending, r.Inputs...)
			}
		}
	}
	// A second reader would be handed the carried columns too.
	scan := out.Batch
	for ; uses[scan] == 1 && scan.Unique && (scan.perRow || scan.asMany); scan = scan.Inputs[0] {
		chain[scan] = true
	}
	o, fields := scan.object, out.Definition.Fields
	if o == nil || uses[scan] != 1 || len(stored) == 0 || !slices.Equal(o.Files, stored) || !slices.Equal(o.Key, out.Match) || !slices.Equal(o.Key, out.Batch.Key) {
		return "", false
	}
	carried, old := sqltext.FileColumn+", "+sqltext.RowColumn+", ", ""
	for i, f := range fields {
		carried, old = carried+OldColumn(i)+", ", old+sqltext.Ident(f.Name)+" AS "+OldColumn(i)+", "
	}
	carrying := *p
	carrying.sql = func(r *Relation) string {
		switch {
		case r == scan:
			return fmt.Sprintf("SELECT %s%s, %s, %s FROM (%s)", old, sqltext.FileColumn, sqltext.RowColumn, sqltext.Columns("", r.Fields.Names()), sqltext.ScanPositions(fields, stored))
		case chain[r]:
			return "SELECT " + carried + strings.TrimPrefix(p.sql(r), "SELECT ")
		default:
			return p.sql(r)
		}
	}
	return carrying.Query(out.Batch), true
}
