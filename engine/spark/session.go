package spark

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"

	"tarn/engine/duck"
	"tarn/engine/sparksql"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// writeSettings make Spark's files the kind that an object has.
var writeSettings = [][2]string{
	{"spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS"},
	{"spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED"},
	{"spark.sql.parquet.writeLegacyFormat", "false"},
	{"spark.sql.parquet.compression.codec", "snappy"},
	{"parquet.block.row.count.limit", "16384"},
	{"mapreduce.fileoutputcommitter.marksuccessfuljobs", "true"},
	// A small result is then one file, and a LIMIT of millions takes no heap of that size.
	{"spark.sql.adaptive.enabled", "true"},
	{"spark.sql.adaptive.coalescePartitions.enabled", "true"},
	{"spark.sql.execution.topKSortFallbackThreshold", "100000"},
	{"spark.connect.progress.reportInterval", "500ms"},
}

// Session does on Spark what a duck.DB does, given the same SQL. Only Progress may be called while another method runs.
type Session struct {
	*sparksql.Translator
	// Order says whether temporary tables have to remember the order of their rows.
	Order sparksql.Order

	client *client
	// local reads the few rows of counts and keys that Spark leaves in its scratch folder.
	local   *duck.DB
	views   *views
	vectors map[lake.Vector]string
}

// Connect starts a session that stages files in the scratch folder of local. The caller closes it.
func Connect(ctx context.Context, server *Server, local *duck.DB) (*Session, error) {
	if scratch, err := local.Scratch(); err != nil {
		return nil, err
	} else if strings.Contains(scratch, ":") {
		return nil, fmt.Errorf("the path %s has a colon, and Spark reads no such path; rename the folder", scratch)
	}
	c, err := dial(server)
	if err != nil {
		return nil, err
	}
	s := &Session{client: c, local: local, vectors: map[lake.Vector]string{}}
	s.views = newViews(s.stagePositions)
	s.Translator = sparksql.New(s.views)
	if err := c.greet(ctx, slices.Concat(sparksql.Settings, writeSettings)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops whatever Spark is still doing for the session.
func (s *Session) Close() error { return s.client.close() }

// Progress returns how far the running statement has come, from 0 to 1.
func (s *Session) Progress() float64 { return math.Float64frombits(s.client.progress.Load()) }

// Scratch returns the folder that Spark writes to.
func (s *Session) Scratch() (string, error) { return s.local.Scratch() }

// Exec makes a temporary table. It is kept as files, so that a lost worker cannot make Spark work it out differently.
func (s *Session) Exec(ctx context.Context, statement string) error {
	table, err := s.Table(statement, s.Order)
	if err != nil {
		return err
	}
	stored := sparksql.Query{SQL: table.SQL, Fields: table.Stored()}
	sql, err := stored.As(stored.Fields, sparksql.AnyOrder)
	if err != nil {
		return err
	}
	folder, _, err := s.write(ctx, sql)
	if err != nil {
		return err
	}
	s.Define(table.Name, table.Query, s.views.Table([]string{folder}, stored.Fields))
	return nil
}

// WriteFiles writes the rows of a query, which has the given fields, to new files in the scratch folder.
func (s *Session) WriteFiles(ctx context.Context, query string, fields lake.Fields) (lake.Files, error) {
	files, _, err := s.stage(ctx, query, fields, sparksql.AnyOrder)
	return files, err
}

// WriteInOrder is WriteFiles into files that, one after another, keep the query's order.
func (s *Session) WriteInOrder(ctx context.Context, query string, fields lake.Fields) (lake.Files, error) {
	files, _, err := s.stage(ctx, query, fields, sparksql.KeepOrder)
	return files, err
}

// Rows runs a query whose result is small enough to hold.
func (s *Session) Rows(ctx context.Context, query string) (lake.Rows, error) {
	files, fields, err := s.stage(ctx, query, nil, sparksql.AnyOrder)
	if err != nil || len(files) == 0 {
		return lake.Rows{Fields: fields}, err
	}
	return s.local.Rows(ctx, sqltext.Scan(fields, files))
}

// Count returns the number of rows that a query gives.
func (s *Session) Count(ctx context.Context, query string) (int64, error) {
	rows, err := s.Rows(ctx, "SELECT count(*) FROM ("+query+"\n)")
	if err != nil {
		return 0, err
	}
	return duck.Integer(rows.Cells[0][0]), nil
}

// EachPlace is duck.DB's. Spark finds the places, and they alone are read here.
func (s *Session) EachPlace(ctx context.Context, query, value string, take func(duck.Places) error) error {
	files, fields, err := s.stage(ctx, query, nil, sparksql.AnyOrder)
	if err != nil {
		return err
	}
	return s.local.EachPlace(ctx, sqltext.Scan(fields, files), value, take)
}

// stage writes the rows of a query as some fields, or as its own if those are nil.
func (s *Session) stage(ctx context.Context, query string, fields lake.Fields, order sparksql.Order) (lake.Files, lake.Fields, error) {
	q, err := s.Query(query, order)
	if err != nil {
		return nil, nil, err
	}
	if fields == nil {
		fields = q.Fields
	}
	sql, err := q.As(fields, order)
	if err != nil {
		return nil, nil, err
	}
	folder, parts, err := s.write(ctx, sql)
	var files lake.Files
	for _, part := range parts {
		f := lake.File{Path: filepath.Join(filepath.Dir(folder), lake.NewFileName()), Fields: len(fields)}
		if err = os.Rename(part, f.Path); err == nil {
			err = f.Measure()
		}
		if err != nil {
			return nil, nil, err
		} else if f.Rows > 0 {
			files = append(files, f)
		}
	}
	s.Know(fields, files)
	return files, fields, err
}

// write has Spark write a query's rows to a new folder, and returns its files in the order of their partitions.
func (s *Session) write(ctx context.Context, sql string) (folder string, parts []string, err error) {
	scratch, err := s.Scratch()
	if err != nil {
		return "", nil, err
	}
	folder = filepath.Join(scratch, uuid.NewString())
	for _, v := range s.views.take() {
		if err := s.client.run(ctx, v.command()); err != nil {
			return "", nil, err
		}
	}
	sql = "INSERT OVERWRITE DIRECTORY " + sparksql.String("file:"+folder) + " USING parquet\n" + sql
	if err := s.client.run(ctx, object{"sqlCommand": object{"input": object{"sql": object{"query": sql}}}}); err != nil {
		return "", nil, err
	}
	// No files must never be taken for no rows.
	entries, _ := os.ReadDir(folder)
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "_SUCCESS" }) {
		return "", nil, fmt.Errorf("what Spark wrote to %s is not to be seen here; %s", scratch, sharedAdvice)
	}
	for _, e := range entries {
		if filepath.Ext(e.Name()) == ".parquet" {
			parts = append(parts, filepath.Join(folder, e.Name()))
		}
	}
	slices.SortStableFunc(parts, func(a, b string) int { return len(a) - len(b) }) // part-100000 follows part-99999
	return folder, parts, nil
}

const sharedAdvice = "the workspace must be at the same path, and writable, on this machine and on all of Spark's"

// stagePositions hands Spark a deletion vector in a form that it reads with no extra library.
func (s *Session) stagePositions(v lake.Vector) (string, error) {
	if path, ok := s.vectors[v]; ok {
		return path, nil
	}
	scratch, err := s.Scratch()
	if err != nil {
		return "", err
	}
	positions, err := v.Read()
	if err != nil {
		return "", err
	}
	type row struct {
		Position int64 `parquet:"position"`
	}
	rows := make([]row, 0, v.Count)
	for each := positions.Iterator(); each.HasNext(); {
		rows = append(rows, row{int64(each.Next())})
	}
	s.vectors[v] = filepath.Join(scratch, uuid.NewString()+".parquet")
	return s.vectors[v], parquet.WriteFile(s.vectors[v], rows)
}
