// Package duck runs SQL on an embedded DuckDB. It is the only package that
// touches the driver.
package duck

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/duckdb/duckdb-go/v2"

	"tarn/engine/sqltext"
)

// Options configure one instance.
type Options struct {
	// MemoryLimit is in bytes; past it DuckDB spills to disk. 0 is half of the machine's memory.
	MemoryLimit uint64
	// Scratch is a folder for spilling and for written files. If it is empty, a
	// temporary one is made when needed and removed by Close.
	Scratch string
	// Bulk is for work on all of the rows, not a page of them.
	Bulk bool
}

// DB is a private, in-memory DuckDB instance with one connection. Confinement
// is per instance, so every run, preview or query has its own. It starts on
// first use. Only Progress may be called while another method runs.
type DB struct {
	options Options
	temp    string
	pool    *sql.DB
	failure error
	marks   marks
	take    func(Places) error // during EachPlace
	// spellers counts the calls of WriteLines.
	spellers int
	// readable is what a confined instance may read.
	readable []string
	confined bool

	mu   sync.Mutex // guards conn against Progress
	conn *sql.Conn
	raw  *duckdb.Conn
}

// New returns an instance that has not started yet.
func New(options Options) *DB {
	return &DB{options: options, marks: marks{bits: map[string][]uint64{}}}
}

// Scratch returns the folder that the instance may write to.
func (db *DB) Scratch() (string, error) {
	if db.options.Scratch == "" {
		dir, err := os.MkdirTemp("", "tarn-")
		if err != nil {
			return "", err
		}
		db.options.Scratch, db.temp = dir, dir
	}
	return db.options.Scratch, nil
}

// start starts the instance once. If that fails it stays failed, since it may be running unconfined.
func (db *DB) start(ctx context.Context) error {
	if db.conn == nil && db.failure == nil {
		db.failure = db.open(ctx)
	}
	return db.failure
}

func (db *DB) open(ctx context.Context) error {
	scratch, err := db.Scratch()
	if err != nil {
		return err
	}
	connector, err := duckdb.NewConnector("?autoinstall_known_extensions=false&autoload_known_extensions=false", nil)
	if err != nil {
		return fmt.Errorf("starting DuckDB: %w", err)
	}
	db.pool = sql.OpenDB(connector)
	conn, err := db.pool.Conn(context.WithoutCancel(ctx))
	if err != nil {
		return fmt.Errorf("starting DuckDB: %w", err)
	}
	db.mu.Lock()
	db.conn = conn
	err = conn.Raw(func(c any) error { db.raw, _ = c.(*duckdb.Conn); return nil })
	db.mu.Unlock()
	if err != nil {
		return err
	}
	if err := db.registerFunctions(); err != nil {
		return err
	}
	_, err = db.raw.ExecContext(context.WithoutCancel(ctx), db.settings(scratch)+db.confinement(), nil)
	return err
}

func (db *DB) settings(scratch string) string {
	settings := []string{
		// Results must not depend on the machine's zone or locale.
		"TimeZone = 'UTC'", "Calendar = 'gregorian'",
		"default_null_order = 'nulls_first_on_asc_last_on_desc'",
		"temp_directory = " + sqltext.String(filepath.Join(scratch, "spill")),
		"enable_progress_bar = true", "enable_progress_bar_print = false", "progress_bar_time = 0",
		// Keeping file bytes in memory a second time, beside the page cache, only adds to the peak.
		"enable_external_file_cache = false",
		"max_expression_depth = 10000",
	}
	if db.options.Bulk { // filtering a scan by a join's other side costs about as much as the join
		settings = append(settings, "disabled_optimizers = 'join_filter_pushdown'")
	}
	// DuckDB's default is four fifths of the machine or container, too much for a laptop in use.
	limit := "(parse_formatted_bytes(current_setting('memory_limit')) // 8 * 5) || 'B'"
	if db.options.MemoryLimit > 0 {
		limit = fmt.Sprintf("'%dB'", db.options.MemoryLimit)
	}
	settings = append(settings, "memory_limit = "+limit)
	return "SET " + strings.Join(settings, "; SET ")
}

// Confine limits the instance, for good, to its scratch folder and to reading
// the given files. Call it before running SQL that a user wrote.
func (db *DB) Confine(ctx context.Context, files []string) error {
	if db.confined {
		return errors.New("the instance is confined already")
	}
	if db.confined, db.readable = true, files; db.conn == nil {
		return nil // it may never have to start
	}
	return db.Exec(ctx, db.confinement())
}

func (db *DB) confinement() string {
	if !db.confined {
		return ""
	}
	// DuckDB checks both the pattern that it is given and the path that it finds.
	both := func(path string) string { return sqltext.String(path) + ", " + sqltext.String(sqltext.Glob(path)) }
	return fmt.Sprintf("; SET allowed_directories = [%s]; SET allowed_paths = [%s]; SET enable_external_access = false; "+
		"SET allowed_configs = ['preserve_insertion_order']; SET lock_configuration = true",
		both(db.options.Scratch), sqltext.Each(db.readable, ", ", both))
}

// Exec runs statements that return no rows.
func (db *DB) Exec(ctx context.Context, statements string) error {
	if err := db.start(ctx); err != nil {
		return err
	}
	_, err := db.raw.ExecContext(ctx, statements, nil)
	return explain(ctx, err)
}

// Close stops the instance and removes its temporary folder.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	var errs []error
	if db.conn != nil {
		errs = append(errs, db.conn.Close())
	}
	if db.pool != nil {
		errs = append(errs, db.pool.Close())
	}
	if db.temp != "" {
		errs = append(errs, os.RemoveAll(db.temp))
	}
	db.conn, db.raw, db.pool = nil, nil, nil
	return errors.Join(errs...)
}
