package explore

import (
	"context"
	"errors"
	"sync"

	"tarn/engine"
	"tarn/engine/duck"
	"tarn/lake"
	"tarn/lake/window"
)

// This is the name by which SQL reads the table that a console was opened from.
const This = "this"

// Run returns the result of a user's SELECT over the objects and this, which may be nil.
// It is written out whole, once, since running it again for later rows might give other ones.
func (e *Explorer) Run(ctx context.Context, text string, this *Table) (*Table, error) {
	snapshot := sync.OnceValues(e.engine.Snapshot)
	find := func(name string) (*lake.Object, error) {
		if this != nil && lake.SameName(name, This) {
			files, err := this.files(ctx)
			return &lake.Object{Definition: lake.Definition{Fields: this.fields}, Files: files.Files()}, errors.Join(err, this.queryable())
		} else if this != nil && e.engine.Workspace == nil {
			return nil, lake.Unknown("table", name, []string{This})
		}
		objects, err := snapshot()
		if err != nil {
			return nil, err
		}
		return objects.Object(name)
	}
	t := &Table{explorer: e, Name: "Result"}
	dir, err := e.keeping(func(db *duck.DB) error {
		query, err := engine.OpenQueryOver(ctx, db, find, text)
		if err != nil {
			return err
		}
		columns, err := db.Describe(ctx, "FROM ("+query+")") // which numbers repeated names
		if err != nil {
			return err
		}
		for _, column := range columns {
			t.fields = append(t.fields, column.Field)
		}
		files, err := db.WriteInOrder(ctx, typed(t.fields, query), t.fields)
		t.setFiles(window.OpenFiles(t.fields, files))
		return err
	})
	if err != nil {
		return nil, err
	}
	t.dirs = []string{dir}
	return t, nil
}
