package spark

import (
	"fmt"
	"path/filepath"
	"strings"

	"tarn/engine/sparksql"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var globEscapes = strings.NewReplacer(`\`, `\\`, "{", `\{`, "}", `\}`, "[", `\[`, "]", `\]`, "*", `\*`, "?", `\?`, ",", `\,`)

// glob returns Hadoop's pattern for just some files, since SQL takes one path.
func glob(paths []string) string {
	if len(paths) == 1 {
		return globEscapes.Replace(paths[0])
	}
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
	views *views
	text  strings.Builder
}

// NewScript returns a script that holds only the session's settings.
func NewScript() *Script {
	s := &Script{}
	s.views = newViews(func(v lake.Vector) (string, error) {
		return fmt.Sprintf("/staged-by-a-run/rows-deleted-by-%s-%d.parquet", filepath.Base(v.Path), v.Offset), nil
	})
	s.Translator = sparksql.New(s.views)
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
	for _, v := range s.views.take() {
		fmt.Fprintf(&s.text, "\nCREATE OR REPLACE TEMPORARY VIEW %s AS\nSELECT *, %s FROM parquet.%s;\n", v.name, v.metadata(), sparksql.Ident("file:"+glob(v.paths)))
	}
	s.text.WriteString("\n" + statement + ";\n")
}

func (s *Script) String() string { return s.text.String() }
