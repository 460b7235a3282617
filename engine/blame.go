package engine

import (
	"context"
	"fmt"
	"slices"

	"tarn/engine/formula"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// explainKeys adds to a fault in a batch's keys where it began and what to do.
// The run has already failed, so a query that fails here only loses a detail.
func explainKeys(ctx context.Context, db merge.DB, p *plan.Plan, out *plan.Output, fault *merge.KeyError) error {
	isImport := p.Transform.File == ""
	place := fmt.Sprintf("node %s: cannot write %s", out.Node.Name, out.Name)
	if isImport {
		place = "cannot write " + out.Name.String()
	}
	sources := out.Sources(fault.Fields)
	if !fault.InBatch || sources == nil {
		return fmt.Errorf("%s: %w", place, fault)
	}
	maker := findMaker(ctx, db, out.Node.Inputs[0], sources, fault)
	var detail string
	if fault.Fault == merge.NullKey {
		detail = firstNullRow(ctx, db, maker.Result, sources)
	}
	switch {
	case isImport && fault.Fault == merge.NullKey:
	case isImport:
		detail = "\nMend the file, or say which row to keep, as in " + out.Setting("winner", plan.LastRow) + " or " + out.Setting("winner", "Updated desc")
	case fault.Fault == merge.NullKey:
		detail += fmt.Sprintf("\nThe nulls come from the %s node %s; filter them out or fill them in", maker.Kind, maker.Name)
	default:
		detail = fmt.Sprintf("\nThe repeats come from the %s node %s; mend it, or say which row to keep, as in winner: [Updated desc]", maker.Kind, maker.Name)
	}
	return fmt.Errorf("%s: %w%s", place, fault, detail)
}

// findMaker climbs from n while the input has the same fault in fields of the same names.
func findMaker(ctx context.Context, db merge.DB, n *plan.Node, fields []string, fault *merge.KeyError) *plan.Node {
	hasFault := func(input *plan.Node) bool {
		if !lake.HasNames(input.Result.Fields.Names(), fields) {
			return false
		}
		condition, allowed := merge.AnyNull(fields), int64(0)
		if fault.Fault == merge.RepeatedKey {
			condition, allowed = "true", 1
			for i, name := range fields {
				f, _ := input.Result.Fields.Find(name)
				condition += " AND " + formula.AsText(formula.Column(f)).SQL + " = " + sqltext.String(fault.Keys[0][i].Text)
			}
		}
		query, err := queryFor(ctx, db, input.Result)
		if err != nil {
			return false
		}
		count, _ := db.Count(ctx, "FROM ("+query+") WHERE "+condition+" LIMIT 2")
		return count > allowed
	}
	for len(n.Inputs) > 0 {
		inputs := n.Inputs[:1] // a join's fields are those of its left side, if that has them
		if n.Kind == "append" || n.Kind == "join" && !lake.HasNames(inputs[0].Result.Fields.Names(), fields) {
			inputs = n.Inputs
		}
		i := slices.IndexFunc(inputs, hasFault)
		if i < 0 {
			break
		}
		n = inputs[i]
	}
	return n
}

// firstNullRow describes a row that lacks its key, with its number if the rows have an order.
func firstNullRow(ctx context.Context, db merge.DB, r *plan.Relation, key []string) string {
	query, err := queryFor(ctx, db, r)
	if err != nil {
		return ""
	}
	shown := r.Fields[:min(len(r.Fields), 6)].Names()
	order, number := sqltext.Columns("", shown), "'one is '"
	if r.Steady {
		query = "SELECT *, row_number() OVER () AS " + sqltext.RowColumn + " FROM (" + query + ")"
		order, number = sqltext.RowColumn, "'the first is row ' || "+sqltext.RowColumn+" || ': '"
	}
	rows, err := db.Rows(ctx, fmt.Sprintf("SELECT %s || %s FROM (%s) WHERE %s ORDER BY %s LIMIT 1", number, formula.RowLabel(shown), query, merge.AnyNull(key), order))
	if err != nil || len(rows.Cells) == 0 {
		return ""
	}
	return "; " + rows.Cells[0][0].Text
}
