// Package trial runs a transform's test cases. Each runs in a lake of its own,
// on empty copies of the workspace's objects, so the workspace's rows are neither read nor changed.
package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Run runs a suite, and returns a problem for each case that fails.
func Run(ctx context.Context, e *engine.Engine, suite *catalog.Suite) (catalog.Problems, error) {
	if suite.Problems.Err() != nil {
		return suite.Problems, nil
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	t, absent := e.Workspace.Transform(suite.Transform.Text)
	if absent != nil {
		return catalog.Problems{{File: suite.File, Line: suite.Transform.Line, Message: absent.Error()}}, nil //nolint:nilerr // it is the suite's fault
	}
	var problems catalog.Problems
	for _, c := range suite.Cases {
		one := &trial{Case: c.Value, home: e, snapshot: snapshot, transform: t}
		if fault := one.run(ctx); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if fault != nil {
			problems = append(problems, catalog.Problem{File: suite.File, Line: c.Key.Line, Message: fmt.Sprintf("case %q: %v", c.Key.Text, fault)})
		}
	}
	return problems, nil
}

type trial struct {
	catalog.Case
	home      *engine.Engine
	snapshot  *lake.Snapshot
	transform *catalog.Transform
	scratch   *engine.Engine
}

func (t *trial) run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "tarn-case-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	workspace, err := catalog.Init(dir)
	if err != nil {
		return err
	}
	t.scratch = &engine.Engine{Workspace: workspace, MemoryLimit: t.home.MemoryLimit}
	if err := t.load(ctx); err != nil {
		return err
	}
	job, err := t.job()
	if err != nil {
		return err
	}
	// The objects are the case's, and the files that the transform names are the workspace's.
	t.scratch.Workspace = &catalog.Workspace{Root: t.home.Workspace.Root, Lake: workspace.Lake}
	staged, err := t.scratch.DryRun(ctx, job, nil)
	if err != nil && t.Fails.Text != "" && strings.Contains(err.Error(), t.Fails.Text) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the run failed: %w", err)
	}
	db := t.scratch.NewDB()
	defer func() { err = errors.Join(err, db.Close(), staged.Close()) }()
	if t.Fails.Text != "" {
		return fmt.Errorf("the run should have failed with %q", t.Fails.Text)
	}
	for _, expected := range t.Expect {
		err = errors.Join(err, compare(ctx, db, staged, expected, filepath.Join(dir, "expected.csv")))
	}
	return err
}

func (t *trial) job() (engine.Job, error) {
	values := map[string]string{}
	for _, v := range t.Set {
		values[v.Key.Text] = v.Value.Text
	}
	job := engine.RunJob(t.transform, values)
	if t.Now.Text == "" {
		return job, nil
	}
	now, err := parseInstant(t.Now.Text)
	return engine.Together(job.Operation, job.Subject, engine.Step(func(_ context.Context, s *engine.Staged) error {
		s.Run.Started = now // which is the run's clock
		return nil
	}), job), err
}

// load creates the objects that the transform uses, and fills those that the case gives.
func (t *trial) load(ctx context.Context) error {
	use := plan.Uses(t.transform, t.snapshot)
	used := slices.Concat(use.Reads, use.Writes)
	var creates, relates, imports []engine.Job
	for i, name := range used {
		o, _ := t.snapshot.Find(name) // one that is absent is the run's to create or report
		if o == nil || slices.IndexFunc(used, name.Same) < i {
			continue
		}
		d := o.Clone()
		related := slices.DeleteFunc(d.Relationships, func(r lake.Relationship) bool {
			return !slices.ContainsFunc(used, func(name lake.Name) bool { return lake.SameName(name.String(), r.Object) })
		})
		d.Relationships = nil
		creates, relates = append(creates, engine.CreateJob(o.Name, d)), append(relates, engine.AlterJob(o.Name.String(), engine.Alteration{Relate: related}))
	}
	for _, given := range t.Given {
		load := plan.Load{Object: given.Key.Text}
		name, err := lake.ParseName(load.Object)
		if o, _ := t.snapshot.Object(load.Object); o != nil {
			// A case need not make up a key that the transform never looks at.
			key, _ := o.Fields.Find(strings.Join(o.Key, ","))
			name, load.GenerateIDs = o.Name, key.Type.Kind == lake.Text || key.Type.Kind == lake.Integer
		} else if err != nil {
			return err
		}
		if load.Object = name.String(); !slices.ContainsFunc(used, name.Same) {
			return fmt.Errorf("%s neither reads nor writes %s", t.transform.Name, name)
		}
		path := t.scratch.Workspace.Path(load.Object + ".csv")
		if err := os.WriteFile(path, []byte(given.Value.Text), 0o666); err != nil {
			return err
		}
		imports = append(imports, engine.ImportJob(engine.Import{Paths: []string{path}, Load: load}))
	}
	if _, err := t.scratch.Do(ctx, engine.Together("test", t.transform.Name, slices.Concat(creates, relates, imports)...), nil); err != nil {
		return fmt.Errorf("its given rows: %s", strings.ReplaceAll(err.Error(), t.scratch.Workspace.Root+"/", ""))
	}
	return nil
}

// compare holds an object, as the run leaves it, to the expected rows: in any order, and only in the fields that they have.
func compare(ctx context.Context, db *duck.DB, staged *engine.Staged, expected catalog.Entry[catalog.Word], path string) error {
	var written []string
	at := slices.IndexFunc(staged.Changes, func(c lake.Change) bool {
		written = append(written, c.Name.String())
		return lake.SameName(c.Name.String(), expected.Key.Text)
	})
	if at < 0 {
		return lake.Unknown("output", expected.Key.Text, written)
	}
	result := staged.Changes[at]
	if err := os.WriteFile(path, []byte(expected.Value.Text), 0o666); err != nil {
		return err
	}
	want, err := files.Open(ctx, db, []string{path}, files.Options{Types: result.Definition.Fields})
	if err == nil {
		_, err = result.Definition.Fields.Spell(want.Fields.Names())
	}
	if err != nil {
		return fmt.Errorf("the expected rows of %s: %s", result.Name, strings.ReplaceAll(err.Error(), path+": ", ""))
	}
	columns := sqltext.Columns("", want.Fields.Names())
	sides := [2]string{want.SQL, sqltext.Scan(result.Definition.Fields, result.Files)}
	var report string
	for i, word := range [2]string{"missing", "unexpected"} {
		rows, err := db.Rows(ctx, fmt.Sprintf("SELECT %[1]s FROM (%[2]s) EXCEPT ALL SELECT %[1]s FROM (%[3]s) ORDER BY ALL", columns, sides[i], sides[1-i]))
		if err != nil {
			return err
		}
		report += list(word, rows.Cells)
	}
	if report == "" {
		return nil
	}
	return fmt.Errorf("%s has other rows than expected:\n    %-10s  %s%s", result.Name, "", strings.Join(want.Fields.Names(), ","), report)
}

func list(word string, rows [][]lake.Cell) (lines string) {
	const shown = 5
	for _, row := range rows[:min(len(rows), shown)] {
		lines += fmt.Sprintf("\n    %-10s  %s", word, sqltext.Each(row, ",", func(c lake.Cell) string {
			if !c.Null && (c.Text == "" || strings.ContainsAny(c.Text, ",\"\n") || strings.TrimSpace(c.Text) != c.Text) {
				return `"` + strings.ReplaceAll(c.Text, `"`, `""`) + `"`
			}
			return c.Text
		}))
	}
	if len(rows) > shown {
		lines += fmt.Sprintf("\n    %-10s  and %s", word, english.Plural(len(rows)-shown, "more row", ""))
	}
	return lines
}

func parseInstant(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if now, err := time.Parse(layout, text); err == nil {
			return now.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("now: %q is no time; write it like 2025-03-31 or 2025-03-31T14:05:00Z", text)
}
