package engine

import (
	"context"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/lake"
)

// Compile returns the SQL that computes each output of a transform, for reading.
func (e *Engine) Compile(ctx context.Context, t *catalog.Transform, values map[string]string, dialect formula.Dialect) (string, error) {
	p, err := e.checkFor(ctx, t, values, dialect)
	if err != nil {
		return "", err
	}
	if err := Runnable(p); err != nil {
		return "", err
	}
	if dialect == formula.Spark {
		return sparkScript(p)
	}
	program := p.Program()
	var sql strings.Builder
	for _, statement := range program.Setup {
		sql.WriteString(statement.SQL + ";\n\n")
	}
	for _, out := range p.Outputs {
		sql.WriteString("-- " + lake.Printable(out.Node.Name+": "+out.Node.Summary) + "\n" + program.Query(out.Batch) + ";\n\n")
	}
	return strings.TrimSuffix(sql.String(), "\n"), nil
}
