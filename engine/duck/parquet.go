package duck

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// parquetOptions give up large dictionaries and bloom filters, which cost more
// to write than they save a local reader. DuckDB writes a column of a row group
// as one page, so small groups are what make a few rows cheap to read.
const parquetOptions = "FORMAT parquet, ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false, RETURN_STATS"

// bulkOptions make files that are read in half the time, by readers of the last few years.
func bulkOptions(fields lake.Fields) string {
	options := parquetOptions + ", PER_THREAD_OUTPUT, FILE_SIZE_BYTES '64MB', COMPRESSION lz4_raw"
	// Version 2 has the delta encodings, but also one for floats that Spark does not read.
	if !slices.ContainsFunc(fields, func(f lake.Field) bool { return f.Type.Contains(lake.Float) }) {
		options += ", PARQUET_VERSION v2"
	}
	return options
}

// WriteFiles writes the rows of a query, which has the given fields, to new
// Parquet files in the scratch folder: in parallel and in no particular order.
func (db *DB) WriteFiles(ctx context.Context, query string, fields lake.Fields) (lake.Files, error) {
	if err := db.Exec(ctx, "SET preserve_insertion_order = false"); err != nil {
		return nil, err
	}
	files, err := db.write(ctx, query, fields, bulkOptions(fields))
	if err != nil {
		return nil, err
	}
	return files, db.Exec(ctx, "SET preserve_insertion_order = true")
}

// WriteInOrder is WriteFiles into one file that keeps the query's order.
func (db *DB) WriteInOrder(ctx context.Context, query string, fields lake.Fields) (lake.Files, error) {
	return db.write(ctx, query, fields, parquetOptions+", COMPRESSION snappy")
}

func (db *DB) write(ctx context.Context, query string, fields lake.Fields, options string) (lake.Files, error) {
	scratch, err := db.Scratch()
	if err != nil {
		return nil, err
	}
	target := sqltext.String(filepath.Join(scratch, uuid.NewString()))
	written, err := db.Rows(ctx, fmt.Sprintf("COPY (%s\n) TO %s (%s)", query, target, options))
	if err != nil {
		return nil, err
	}
	var files lake.Files
	for _, row := range written.Cells {
		f := lake.File{Path: filepath.Join(scratch, lake.NewFileName()), Rows: Integer(row[1]), Size: Integer(row[2]), Fields: len(fields)}
		if err := os.Rename(row[0].Text, f.Path); err != nil {
			return nil, err
		} else if f.Rows > 0 {
			files = append(files, f)
		}
	}
	return files, nil
}

// NeverNull reports whether the footers of files, which hold the named fields, rule out a null in those.
func (db *DB) NeverNull(ctx context.Context, files lake.Files, names []string) (bool, error) {
	groups, err := db.Counts(ctx, fmt.Sprintf("SELECT count(DISTINCT path_in_schema), count(*) FILTER (stats_null_count IS DISTINCT FROM 0) FROM parquet_metadata([%s]) WHERE path_in_schema IN (%s)",
		sqltext.Each(files, ", ", func(f lake.File) string { return sqltext.String(sqltext.Glob(f.Path)) }), sqltext.Each(names, ", ", sqltext.String)))
	return err == nil && groups[0] == int64(len(names)) && groups[1] == 0, err
}
