package spark

import (
	"fmt"
	"path/filepath"
	"strings"

	"tarn/engine/sparksql"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// views names the files that SQL reads as temporary views, which have their
// fields declared so that Spark opens no file to learn them.
type views struct {
	names map[string]string
	// pending are the statements that make those that are new.
	pending []string
	// positions returns a Parquet file of the positions that a deletion vector holds.
	positions func(lake.Vector) (string, error)
}

// Table implements sparksql.Storage.
func (v *views) Table(paths []string, fields lake.Fields) (string, error) {
	source := "path " + sparksql.String("file:"+paths[0]) + ", `__globPaths__` 'false'"
	if len(paths) > 1 {
		source = "path " + sparksql.String("file:"+glob(paths))
	}
	definition := fmt.Sprintf("(%s)\nUSING parquet OPTIONS (%s)", sparksql.Schema(fields), source)
	if v.names[definition] == "" {
		if v.names == nil {
			v.names = map[string]string{}
		}
		v.names[definition] = fmt.Sprintf("%s_files%d", lake.HiddenPrefix, len(v.names)+1)
		v.pending = append(v.pending, "CREATE OR REPLACE TEMPORARY VIEW "+v.names[definition]+" "+definition)
	}
	return v.names[definition], nil
}

// Positions implements sparksql.Storage.
func (v *views) Positions(vector lake.Vector) (string, error) {
	path, err := v.positions(vector)
	if err != nil {
		return "", err
	}
	table, err := v.Table([]string{path}, lake.Fields{{Name: "position", Type: lake.Integer.Type()}})
	return "SELECT `position` FROM " + table, err
}

// take returns the pending statements, once.
func (v *views) take() (statements []string) {
	statements, v.pending = v.pending, nil
	return statements
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "{", `\{`, "}", `\}`, "[", `\[`, "]", `\]`, "*", `\*`, "?", `\?`, ",", `\,`)

// glob returns Hadoop's pattern for just some files, since a view takes one path.
func glob(paths []string) string {
	folder := filepath.Dir(paths[0])
	for _, path := range paths {
		for !strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/") {
			folder = filepath.Dir(folder)
		}
	}
	folder = strings.TrimSuffix(folder, "/") + "/"
	return globEscapes.Replace(folder) + "{" + sqltext.Each(paths, ",", func(path string) string { return globEscapes.Replace(path[len(folder):]) }) + "}"
}

// Script writes statements out in Spark's SQL, and runs none.
type Script struct {
	*sparksql.Translator
	views views
	text  strings.Builder
}

// NewScript returns a script that holds only the session's settings.
func NewScript() *Script {
	s := &Script{}
	s.views.positions = func(v lake.Vector) (string, error) {
		return fmt.Sprintf("/staged-by-a-run/rows-deleted-by-%s-%d.parquet", filepath.Base(v.Path), v.Offset), nil
	}
	s.Translator = sparksql.New(&s.views)
	for _, pair := range sparksql.Settings {
		s.text.WriteString("SET " + pair[0] + " = " + pair[1] + ";\n")
	}
	return s
}

// AddTable adds the statement that makes a temporary table.
func (s *Script) AddTable(statement string) error {
	table, err := s.Table(statement, sparksql.AnyOrder)
	s.Define(table.Name, table.Query, sparksql.Ident(table.Name))
	s.add("CACHE TABLE " + sparksql.Ident(table.Name) + " AS\n" + table.SQL)
	return err
}

// AddQuery adds a SELECT, under a line of comment.
func (s *Script) AddQuery(comment, query string) error {
	q, err := s.Query(query, sparksql.AnyOrder)
	s.add("-- " + strings.TrimRight(lake.Printable(comment), `\`) + "\n" + q.SQL) // a backslash would carry the comment on
	return err
}

func (s *Script) add(statement string) {
	for _, each := range append(s.views.take(), statement) {
		s.text.WriteString("\n" + each + ";\n")
	}
}

func (s *Script) String() string { return s.text.String() }
