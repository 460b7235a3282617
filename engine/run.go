package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/engine/merge"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// RunJob returns the job of running a transform, with values for its variables.
// It starts from the last run's result where that is sure to give the same.
func RunJob(t *catalog.Transform, values map[string]string) Job {
	return runJob(t, values, (*Staged).findShortcut)
}

// FullRunJob is RunJob computing every row afresh.
func FullRunJob(t *catalog.Transform, values map[string]string) Job {
	return runJob(t, values, func(*Staged, *plan.Plan) (shortcut, error) { return shortcut{}, errors.New("a full run was asked for") })
}

func runJob(t *catalog.Transform, values map[string]string, find func(*Staged, *plan.Plan) (shortcut, error)) Job {
	return Job{Operation: "run", Subject: t.Name, stage: func(ctx context.Context, s *Staged) error {
		s.progress.phase("checking", 0, 0.02)
		s.Run.Definition = string(t.Source)
		env := s.env()
		env.Values, env.Dialect = values, s.engine.dialect()
		p := plan.Build(ctx, t, env)
		if err := Runnable(p); err != nil {
			return err
		}
		for _, warning := range p.Problems.Warnings() {
			s.Run.Warnings = append(s.Run.Warnings, fmt.Sprintf("node %s: %s", warning.Node, warning.Message))
		}
		if s.engine.Spark != nil {
			return s.runOnSpark(ctx, p)
		}
		s.memo = s.newMemo(ctx, p)
		quick, why := find(s, p)
		if err := s.db.Confine(ctx, slices.Concat(p.Files, quick.paths())); err != nil {
			return err
		}
		if err := s.recordVariables(ctx, p); err != nil {
			return err
		}
		return s.executeBy(ctx, p, func() error {
			if why == nil {
				why = s.take(ctx, p, quick)
			}
			if why == nil || ctx.Err() != nil {
				return ctx.Err()
			}
			s.Changes, s.Run.Outputs, s.findings = nil, nil, nil
			s.Run.Way, s.Run.Why = catalog.Full, why.Error()
			return s.stageOutputs(ctx, p)
		})
	}}
}

// Runnable returns why a checked transform cannot run, or nil.
func Runnable(p *plan.Plan) error {
	if err := p.ReadyToRun(); err != nil {
		return err
	}
	if len(p.Goals()) == 0 {
		return fmt.Errorf("%s has no output node, so there is nothing to run; `tarn preview` shows a node's rows", p.Transform.Name)
	}
	return nil
}

func (s *Staged) recordVariables(ctx context.Context, p *plan.Plan) error {
	if len(p.Variables) == 0 {
		return nil
	}
	values, err := s.worker().Rows(ctx, "SELECT "+sqltext.Each(p.Variables, ", ", func(v *plan.Variable) string { return formula.AsText(v.Value).SQL }))
	if err != nil {
		return err
	}
	s.Run.Variables = map[string]string{}
	for i, cell := range values.Cells[0] {
		if !cell.Null {
			s.Run.Variables[p.Variables[i].Name] = cell.Text
		}
	}
	return nil
}

// execute stages every output of a sound plan.
func (s *Staged) execute(ctx context.Context, p *plan.Plan) error {
	return s.executeBy(ctx, p, func() error { return s.stageOutputs(ctx, p) })
}

func (s *Staged) executeBy(ctx context.Context, p *plan.Plan, stage func() error) error {
	for _, n := range plan.Upstream(p.Goals()...) {
		for _, read := range n.Reads {
			s.recordInput(n, read)
		}
	}
	stored := storedAbove(p.Goals()...)
	for _, out := range p.Outputs {
		if object, _ := s.Snapshot.Find(out.Name); object != nil {
			stored = append(stored, object.Files.Without(stored)...)
		}
	}
	err := guarded(ctx, stored, stage)
	s.Run.Warnings = append(s.Run.Warnings, s.findings...)
	return err
}

func (s *Staged) stageOutputs(ctx context.Context, p *plan.Plan) error {
	program := p.Program()
	// Shared work, if there is any, is taken to be a third of the whole.
	start := 0.02
	for _, statement := range program.Setup {
		step := 0.3 / float64(len(program.Setup))
		s.progress.phase(statement.Relation.Name, start, start+step)
		if err := s.worker().Exec(ctx, statement.SQL); err != nil {
			return err
		}
		start += step
	}
	if err := s.runChecks(ctx, plan.Upstream(p.Goals()...), program, start); err != nil {
		return err
	}
	return s.writeEach(p, start, func(i int, target merge.Target, stored lake.Files, phase merge.Phase) (merge.Result, error) {
		out := p.Outputs[i]
		if query, ok := program.WriteBack(out, stored); ok && merge.Revisable(out) {
			return target.WriteBack(ctx, out, query, stored, phase)
		}
		result, err := target.Apply(ctx, out, program.Query(out.Batch), stored, phase)
		if fault, ok := errors.AsType[*merge.KeyError](err); ok {
			err = explainKeys(ctx, s.worker(), p, out, fault)
		}
		return result, err
	})
}

// runChecks fails on the first check that must, and adds what the others find to s.findings.
func (s *Staged) runChecks(ctx context.Context, nodes []*plan.Node, program *plan.Program, done float64) error {
	for _, n := range nodes {
		for _, check := range n.Checks {
			s.progress.phase(n.Name+": checking", done, done)
			finding, err := runCheck(ctx, s.worker(), n, check, program.Query(check.Rows))
			switch {
			case err != nil:
				return err
			case finding != "" && check.Severity != plan.Warn:
				return errors.New(finding)
			case finding != "":
				s.findings = append(s.findings, finding)
			}
		}
	}
	return nil
}

func (s *Staged) recordInput(n *plan.Node, read plan.Read) {
	input := catalog.RunInput{Node: n.Name, Object: read.Name, File: read.File, Rows: read.Rows}
	if read.Object != nil {
		input.Version, input.Pinned = read.Object.Version, read.Object.Past
	} else if s.Run.Definition != "" {
		input.Fingerprint = fingerprint(s.engine.Workspace.Path(read.File))
	}
	s.Run.Inputs = append(s.Run.Inputs, input)
	s.Run.Processed += read.Rows
}

// writeEach has write stage the outputs in turn, and records what it did.
func (s *Staged) writeEach(p *plan.Plan, done float64, write func(i int, target merge.Target, stored lake.Files, phase merge.Phase) (merge.Result, error)) error {
	share := (0.98 - done) / float64(max(len(p.Outputs), 1))
	for i, out := range p.Outputs {
		change, err := s.change(out.Name)
		if err != nil {
			return err
		}
		result, err := write(i, s.target(out.Name, out.Definition), change.Files, func(doing string, from, to float64) {
			s.progress.phase(out.Name.String()+": "+doing, done+share*(float64(i)+from), done+share*(float64(i)+to))
		})
		if err != nil {
			return err
		}
		change.Definition, change.Files = out.Definition, result.Files
		record := catalog.RunOutput{Object: out.Name.String(), Mode: string(out.Mode), Counts: result.Counts}
		if p.Transform.File != "" {
			record.Node = out.Node.Name
		}
		s.Run.Outputs = append(s.Run.Outputs, record)
	}
	return nil
}

// runCheck describes the rows that a check finds, or returns "" if there are none.
func runCheck(ctx context.Context, db merge.DB, n *plan.Node, check plan.Check, query string) (string, error) {
	const shown = 3
	key := check.Rows.RowKey()
	found, err := db.Rows(ctx, fmt.Sprintf("SELECT %s, sum(count(*)) OVER () FROM (%s) GROUP BY %[3]s ORDER BY %[3]s LIMIT %d",
		formula.RowLabel(key), query, sqltext.Columns("", key), shown+1))
	if err != nil || len(found.Cells) == 0 {
		return "", err
	}
	var labels []string
	for _, row := range found.Cells {
		labels = append(labels, row[0].Text)
	}
	if len(labels) > shown {
		labels = append(slices.Clip(labels[:shown]), "…")
	}
	if check.Whole {
		return fmt.Sprintf("node %s: %s: %s", n.Name, check.Message, strings.TrimPrefix(labels[0], key[0]+"=")), nil
	}
	count := duck.Integer(found.Cells[0][1])
	return fmt.Sprintf("node %s: %s, in %s: %s", n.Name, check.Message, lake.Counted(count, "row"), strings.Join(labels, "; ")), nil
}
