package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/formula"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/spark"
	"tarn/engine/sparksql"
	"tarn/engine/sqltext"
	"tarn/lake"
)

func (e *Engine) dialect() formula.Dialect {
	if e.Spark != nil {
		return formula.Spark
	}
	return formula.DuckDB
}

// worker returns what does the job's heavy work.
func (s *Staged) worker() merge.DB {
	if s.spark != nil {
		return s.spark
	}
	return s.db
}

// runOnSpark stages every output of a sound plan through a session of its own.
func (s *Staged) runOnSpark(ctx context.Context, p *plan.Plan) (err error) {
	if _, err := sparkScript(p); err != nil {
		return err
	}
	server := s.engine.Spark
	s.Run.Way, s.Run.Why = catalog.Full, "on Spark at "+server.String()
	s.progress.phase("connecting to Spark", 0.01, 0.01)
	if s.spark, err = spark.Connect(ctx, server, s.db); err != nil {
		return err
	}
	s.progress.watch(s.spark)
	defer func() {
		s.progress.watch(s.db)
		err, s.spark = errors.Join(err, s.spark.Close()), nil
	}()

	declare(s.spark.Translator, p)
	s.spark.Order = sparksql.Order(slices.ContainsFunc(p.Outputs, func(o *plan.Output) bool { return len(o.Match) == 0 && o.Batch.Steady }))
	// A loose file means what tarn's own reader makes of it, and may lie where Spark cannot see.
	for _, r := range p.FileScans() {
		s.progress.phase(r.Name+": reading", 0.02, 0.02)
		files, err := s.db.WriteInOrder(ctx, r.SQL, r.Fields)
		if err != nil {
			return err
		}
		s.spark.Know(r.Fields, files)
		r.SQL = sqltext.Scan(r.Fields, files)
	}
	if err := s.recordVariables(ctx, p); err != nil {
		return err
	}
	return s.execute(ctx, p)
}

// declare tells a translator of the files of every object that a plan reads or writes.
func declare(t *sparksql.Translator, p *plan.Plan) {
	for _, read := range reads(p) {
		if read.Object != nil {
			t.Know(read.Object.Fields, read.Object.Files)
		}
	}
	for _, out := range p.Outputs {
		if out.Stored != nil {
			t.Know(out.Stored.Fields, out.Stored.Files)
		}
	}
}

// sparkScript returns a sound plan in Spark's SQL, or names the node that Spark cannot run.
func sparkScript(p *plan.Plan) (string, error) {
	nodes, script := plan.Upstream(p.Goals()...), spark.NewScript()
	refuse := func(node string, err error) error {
		if refusal, ok := errors.AsType[*sparksql.Refusal](err); ok && refusal.Relation != "" {
			node = refusal.Relation
		}
		// A part of a node is named after it.
		if i := slices.IndexFunc(nodes, func(n *plan.Node) bool { return strings.HasPrefix(node, n.Name+": ") }); i >= 0 {
			node = nodes[i].Name
		}
		return fmt.Errorf("%s: node %s: %w; DuckDB can run it as it is", p.Transform.Name, node, err)
	}
	declare(script.Translator, p)
	for i, r := range p.FileScans() {
		defer func(sql string) { r.SQL = sql }(r.SQL)
		copied := lake.Files{{Path: fmt.Sprintf("/staged-by-a-run/rows-of-file-%d.parquet", i+1), Fields: len(r.Fields)}}
		script.Know(r.Fields, copied)
		r.SQL = sqltext.Scan(r.Fields, copied)
	}
	program := p.Program()
	for _, statement := range program.Setup {
		if err := script.AddTable(statement.SQL); err != nil {
			return "", refuse(statement.Relation.Name, err)
		}
	}
	for _, n := range nodes {
		for _, check := range n.Checks {
			if _, err := script.Query(program.Query(check.Rows), sparksql.AnyOrder); err != nil {
				return "", refuse(n.Name, err)
			}
		}
	}
	for _, out := range p.Outputs {
		if err := script.AddQuery(out.Node.Name+": "+out.Node.Summary, program.Query(out.Batch)); err != nil {
			return "", refuse(out.Node.Name, err)
		}
	}
	return script.String(), nil
}
