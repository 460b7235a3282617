// Command bench times tarn beside what a skilled analyst would script instead:
// DuckDB, Polars and delta-rs. Each does the same job as a whole process, in
// turn, and their results must be equal. See docs/performance.md.
//
//	go run ./bench -python DIR/bin/python -duckdb DIR/bin/duckdb
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/dustin/go-humanize"
)

var (
	rows    = flag.Int64("rows", 10_000_000, "the rows of the main table of each job")
	runs    = flag.Int("runs", 5, "how many times to run each program")
	only    = flag.String("jobs", "^main/", "a pattern for the jobs to run; ^width/ times every kind of node, mode and file")
	alone   = flag.Bool("alone", false, "leave the peers out")
	keep    = flag.String("dir", "", "a folder that keeps the data between runs (default: a temporary one)")
	binary  = flag.String("tarn", "", "the binary to time (default: build it)")
	limit   = flag.String("memory-limit", "", "tarn's --memory-limit")
	python  = flag.String("python", cmp.Or(os.Getenv("TARN_PYTHON"), "python3"), "a Python with polars and deltalake")
	duckdb  = flag.String("duckdb", "duckdb", "DuckDB's command")
	invents = flag.String("invent", "", "only write this table of a bundled kit, to standard output")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	if *invents != "" {
		return invent(os.Stdout, *invents, *rows)
	}
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	jobs, err := readJobs(pattern)
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "tarn-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	dir, err := filepath.Abs(filepath.Join(cmp.Or(*keep, temp), fmt.Sprint(*rows)))
	if err != nil {
		return err
	}
	if *binary == "" {
		*binary = filepath.Join(temp, "tarn")
		if out, err := exec.CommandContext(ctx, "go", "build", "-o", *binary, "tarn").CombinedOutput(); err != nil {
			return fmt.Errorf("building tarn: %w\n%s", err, out)
		}
	}
	fmt.Printf("%s rows; %d cores; medians of %d runs, with peak memory\n\n", humanize.Comma(*rows), runtime.NumCPU(), *runs)
	printHeading()
	for _, j := range jobs {
		timings, err := j.measure(ctx, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		printLine(j, timings)
	}
	return nil
}
