package spark

import (
	"fmt"

	"tarn/engine/sparksql"
	"tarn/lake"
)

// view is a name for some Parquet files.
type view struct {
	name   string
	paths  []string
	fields lake.Fields
}

// metadata returns the select item for sparksql.Metadata. Spark moves its own out of the way of a field.
func (v view) metadata() string {
	name := "_metadata"
	for v.fields.Index(name) >= 0 {
		name = "_" + name
	}
	return name + " AS " + sparksql.Metadata
}

// command makes the view. It gives the fields, so that Spark opens no file to learn
// them and reads one that a file lacks as null. The option keeps a folder k=9 from being read as a field.
func (v view) command() object {
	paths := make([]string, len(v.paths))
	for i, path := range v.paths {
		paths[i] = "file:" + globEscapes.Replace(path)
	}
	source := object{"format": "parquet", "schema": sparksql.Schema(v.fields), "paths": paths, "options": object{"recursiveFileLookup": "true"}}
	items := []object{{"unresolvedStar": object{}}, {"expressionString": object{"expression": v.metadata()}}}
	rows := object{"project": object{"input": object{"read": object{"dataSource": source}}, "expressions": items}}
	return object{"createDataframeView": object{"name": v.name, "input": rows}}
}

// views is a sparksql.Storage that reads files through temporary views.
type views struct {
	names map[string]string
	// pending are those that have yet to be made.
	pending []view
	// positions returns a Parquet file of the positions that a deletion vector holds.
	positions func(lake.Vector) (string, error)
}

func newViews(positions func(lake.Vector) (string, error)) *views {
	return &views{names: map[string]string{}, positions: positions}
}

// Table implements sparksql.Storage.
func (v *views) Table(paths []string, fields lake.Fields) string {
	key := fmt.Sprintf("%q %s", paths, sparksql.Schema(fields))
	if v.names[key] == "" {
		v.names[key] = fmt.Sprintf("%s_files%d", lake.HiddenPrefix, len(v.names)+1)
		v.pending = append(v.pending, view{v.names[key], paths, fields})
	}
	return v.names[key]
}

// Positions implements sparksql.Storage.
func (v *views) Positions(vector lake.Vector) (string, error) {
	path, err := v.positions(vector)
	return "SELECT `position` FROM " + v.Table([]string{path}, lake.Fields{{Name: "position", Type: lake.Integer.Type()}}), err
}

// take returns the pending views, once.
func (v *views) take() (pending []view) {
	pending, v.pending = v.pending, nil
	return pending
}
