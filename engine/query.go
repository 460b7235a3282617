package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/files"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// Query runs one read-only SELECT over the objects, in DuckDB's SQL.
func (e *Engine) Query(ctx context.Context, sql string, sink duck.Sink) error {
	return e.read(func(env plan.Env) error {
		var stored lake.Files
		query, err := OpenQueryOver(ctx, env.DB, func(name string) (*lake.Object, error) {
			object, err := env.Snapshot.Object(name)
			if err == nil {
				stored = append(stored, object.Files...)
			}
			return object, err
		}, sql)
		if err != nil {
			return err
		}
		return guarded(ctx, stored, func() error { return env.DB.Stream(ctx, query, sink) })
	})
}

// OpenQueryOver checks a user's SELECT, lets db see the tables that it names and nothing
// else, and returns the query to run. Only the fields and files of what find gives matter.
func OpenQueryOver(ctx context.Context, db *duck.DB, find func(name string) (*lake.Object, error), sql string) (string, error) {
	parsed, err := db.ParseSelect(ctx, sql)
	if err != nil {
		return "", err
	}
	var paths, views []string
	for _, table := range parsed.Tables {
		object, err := find(table)
		if err != nil {
			return "", err
		}
		if err := object.Files.Check(); err != nil {
			return "", err
		}
		scan := " AS " + sqltext.Scan(object.Fields, object.Files)
		views = append(views, "CREATE VIEW "+sqltext.Ident(table)+scan)
		if space, name, dotted := strings.Cut(table, "."); dotted { // it may be written with or without quotes round the dot
			views = append(views, "CREATE SCHEMA IF NOT EXISTS "+sqltext.Ident(space), "CREATE OR REPLACE VIEW "+sqltext.Column(sqltext.Ident(space), name)+scan)
		}
		paths = append(paths, object.Files.Paths()...)
	}
	if err := db.Confine(ctx, paths); err != nil || len(views) == 0 {
		return parsed.SQL, err
	}
	return parsed.SQL, db.Exec(ctx, strings.Join(views, ";\n"))
}

// Export writes an object's rows to a file, in key order if it has a key.
func (e *Engine) Export(ctx context.Context, name, path string, observer Observer) (rows int64, err error) {
	progress := track(observer)
	defer progress.close()
	err = e.read(func(env plan.Env) error {
		object, err := env.Snapshot.Object(name)
		if err != nil {
			return err
		}
		progress.watch(env.DB)
		progress.phase("writing "+path, 0, 1)
		return guarded(ctx, object.Files, func() error {
			query, err := inKeyOrder(ctx, env.DB, object)
			if err != nil {
				return err
			}
			rows, err = files.Export(ctx, env.DB, query, object.Fields, path)
			return err
		})
	})
	return rows, err
}

// inKeyOrder returns a query for an object's rows, which sorts them only if they
// are not stored in order. Looking stops at the first row that is out of place.
func inKeyOrder(ctx context.Context, db *duck.DB, object *lake.Object) (string, error) {
	scan := sqltext.Scan(object.Fields, object.Files)
	if len(object.Key) == 0 {
		return scan, nil
	}
	rises := "false"
	for _, name := range slices.Backward(object.Key) {
		rises = fmt.Sprintf("(%s > lag(%[1]s) OVER () OR %[1]s = lag(%[1]s) OVER () AND %s)", sqltext.Ident(name), rises)
	}
	// The first row has none before it.
	falls, err := db.Count(ctx, "FROM (SELECT "+rises+" AS rises FROM ("+scan+")) WHERE rises IS NOT true LIMIT 2")
	if falls < 2 {
		return scan, err
	}
	return "SELECT * FROM (" + scan + ") ORDER BY " + sqltext.Columns("", object.Key), nil
}
