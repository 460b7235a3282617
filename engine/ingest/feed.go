package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/lake"
)

// route is what a feed asks for, in the engine's terms.
type route struct {
	engine.Import
	threshold int
	then      []*catalog.Transform
	problems  catalog.Problems
}

func routeOf(w *catalog.Workspace, f *catalog.Feed) *route {
	r := &route{threshold: 1, problems: slices.Clone(f.Problems)}
	r.Load = plan.Load{
		Object: f.Object.Text, Mode: plan.Mode(f.Mode), DeleteMissing: f.Missing == "delete", AddFields: f.AddFields, Category: lake.Category(f.Category),
		Key: f.Key.Texts(), Match: f.Match.Texts(), Winner: f.Winner.Texts(), Spell: spell,
	}
	note := func(line int, err error) {
		if err != nil {
			r.problems = append(r.problems, catalog.Problem{File: f.File, Line: line, Message: err.Error()})
		}
	}
	for _, entry := range f.Types {
		t, err := lake.ParseType(entry.Value.Text)
		note(entry.Key.Line, err)
		r.Types = append(r.Types, lake.Field{Name: entry.Key.Text, Type: t})
	}
	for _, entry := range f.Read {
		note(entry.Key.Line, r.Read.Set(entry.Key.Text, entry.Value.Text))
	}
	if f.BadRecordThreshold != nil {
		if r.threshold = *f.BadRecordThreshold; r.threshold < 1 {
			note(0, errors.New("bad_record_threshold is the number of bad records that fails a load, so it is at least 1"))
		}
	}
	if r.threshold > 1 && (r.DeleteMissing || r.Mode == plan.Overwrite) {
		note(0, errors.New("this feed deletes the rows that a delivery lacks, so a bad record would delete its row; remove bad_record_threshold"))
	}
	for _, name := range f.Then {
		t, err := w.Transform(name.Text)
		if note(name.Line, err); err == nil {
			r.then = append(r.then, t)
		}
	}
	_, err := w.Feed(f.ProcessType.Text)
	note(f.ProcessType.Line, err)
	return r
}

func spell(setting, value string) string {
	if field, kind, _ := strings.Cut(value, "="); setting == "type" {
		return fmt.Sprintf("types: {%s: %s}", field, kind)
	}
	return setting + ": " + value
}

// Check finds the faults in a feed that show without a delivery.
func Check(ctx context.Context, e *engine.Engine, f *catalog.Feed) (catalog.Problems, error) {
	r := routeOf(e.Workspace, f)
	if r.problems.Err() != nil {
		return r.problems, nil
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	// The load is planned for a file that has every field that the object has, or will need.
	var fields lake.Fields
	if object, err := snapshot.Object(r.Object); err == nil {
		fields = slices.Clone(object.Fields)
		if r.AddFields {
			fields = append(fields, r.Types.Without(fields.Names()...)...)
		}
	} else if _, absent := errors.AsType[*lake.UnknownError](err); absent && (r.Mode == plan.Delete || r.Mode == plan.Update) {
		// Another feed may yet create it.
		return catalog.Problems{{File: f.File, Line: f.Object.Line, Message: err.Error(), Warning: true}}, nil
	} else {
		fields = slices.Clone(r.Types)
		for _, name := range slices.Concat(r.Key, r.Match, []string{"Id"}) {
			if fields.Index(name) < 0 {
				fields = append(fields, lake.Field{Name: name, Type: lake.Text.Type()})
			}
		}
	}
	if r.AddFields || !exists(snapshot, r.Object) {
		r.Winner = nil // it may name a field that only the files have
	}
	db := e.NewDB()
	p := plan.BuildLoad(ctx, f.Name, &files.Source{Fields: fields}, r.Load, plan.Env{Workspace: e.Workspace, Snapshot: snapshot, DB: db, Now: time.Now()})
	for i := range p.Problems {
		p.Problems[i].File = f.File
	}
	return p.Problems, db.Close()
}

func exists(snapshot *lake.Snapshot, object string) bool {
	_, err := snapshot.Object(object)
	return err == nil
}
