package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"tarn/engine/configcsv"
	"tarn/lake"
)

// listedField is a row of a field list, as `tarn describe --format csv` prints one.
type listedField struct {
	Name  string `csv:"name"`
	Type  string `csv:"type"`
	Key   string `csv:"key"`
	Label string `csv:"label"`
}

// AddListedFields adds the fields of a table to an alteration, if path is not
// empty. Those marked as key become the key, unless the alteration gives one.
func (e *Engine) AddListedFields(ctx context.Context, a *Alteration, path string) (err error) {
	if path == "" {
		return nil
	}
	db := e.NewDB()
	defer func() { err = errors.Join(err, db.Close()) }()
	rows, err := configcsv.Read[listedField](ctx, db, path, "name", "type")
	if err != nil {
		return err
	}
	var key []string
	var faults []error
	for _, row := range rows {
		t, typeErr := lake.ParseType(row.Type)
		inKey, keyErr := lake.ParseFlag(row.Key)
		if err := errors.Join(typeErr, keyErr); err != nil {
			faults = append(faults, fmt.Errorf("%s, field %s: %w", filepath.Base(path), row.Name, err))
		}
		if a.Add = append(a.Add, lake.Field{Name: row.Name, Label: row.Label, Type: t}); inKey {
			key = append(key, row.Name)
		}
	}
	if a.Key == nil && key != nil {
		a.Key = &key
	}
	return errors.Join(faults...)
}
