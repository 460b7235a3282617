package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// timing is the runs of one program on one job.
type timing struct {
	times []time.Duration
	peak  int64 // bytes
}

// shell runs a script in a folder, and returns what it printed.
func shell(ctx context.Context, dir, script string, args ...string) (string, *os.ProcessState, error) {
	const commands = `tarn() { command "$TARN" "$@"; }; duckdb() { command "$DUCKDB" -bail "$@"; }; python() { command "$PYTHON" "$@"; }; `
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	var out, messages bytes.Buffer
	c := exec.CommandContext(ctx, "sh", append([]string{"-ec", commands + script, "sh"}, args...)...)
	c.Dir, c.Stdout, c.Stderr = dir, &out, &messages
	c.Env = append(os.Environ(), "TARN="+*binary, "DUCKDB="+*duckdb, "PYTHON="+*python, "BENCH="+self, "LIMIT="+*limit, fmt.Sprint("ROWS=", *rows))
	if err := c.Run(); err != nil {
		return "", nil, fmt.Errorf("%w\n%s", err, &messages)
	}
	return out.String(), c.ProcessState, nil
}

// prepare makes the folder that each run of the group's jobs starts from.
func (g *group) prepare(ctx context.Context, dir string) (string, error) {
	start := filepath.Join(dir, "start")
	if g.ready {
		return start, nil
	}
	err := errors.Join(os.RemoveAll(start), os.MkdirAll(start, 0o777), os.Symlink(filepath.Join(dir, "data"), filepath.Join(start, "data")))
	if err == nil {
		err = makeTables(ctx, dir, string(txtar.Format(g.archive)))
	}
	if err == nil {
		_, _, err = shell(ctx, start, "tarn init; mkdir -p out transforms\n"+string(g.archive.Comment))
	}
	g.ready = err == nil
	return start, err
}

// measure runs the programs in turn, each from the same state, and compares their first results.
func (j job) measure(ctx context.Context, dir string) (map[string]*timing, error) {
	start, err := j.group.prepare(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("preparing: %w", err)
	}
	work, timings, digests := filepath.Join(dir, "work"), map[string]*timing{}, map[string]string{}
	for round := range *runs {
		for i, p := range programs {
			if j.sections[p.section] == "" || *alone && i > 0 {
				continue
			}
			if round == 0 {
				timings[p.name] = &timing{}
			} else if first := timings[p.name].times[0]; first > 30*time.Second && first > 20*timings[programs[0].name].median() {
				continue // more runs would only take long
			}
			if err := j.once(ctx, p, start, work, timings[p.name]); err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
			if round > 0 || *alone {
				continue
			}
			if digests[p.name], err = digest(ctx, work, strings.Fields(j.sections["results"]), p); err != nil {
				return nil, fmt.Errorf("reading the result of %s: %w", p.name, err)
			} else if ours := digests[programs[0].name]; digests[p.name] != ours {
				return nil, fmt.Errorf("the results differ; their rows and digests are\ntarn: %s%s: %s", ours, p.name, digests[p.name])
			}
		}
	}
	return timings, nil
}

func (j job) once(ctx context.Context, p program, start, work string, t *timing) error {
	err := errors.Join(os.RemoveAll(work), linkTree(start, work))
	if nodes := j.sections["nodes.yaml"]; nodes != "" && err == nil {
		err = os.WriteFile(filepath.Join(work, "transforms", path.Base(j.name)+".yaml"), []byte(nodes), 0o666)
	}
	if before := j.sections["before"]; before != "" && err == nil && p == programs[0] {
		_, _, err = shell(ctx, work, before)
	}
	if err != nil {
		return err
	}
	// Every program finds its files in the page cache, however long the others took.
	inputs := mentionsTable.FindAllString(j.sections[p.section], -1)
	if _, _, err := shell(ctx, work, `find . "$@" -type f -exec cat {} + >/dev/null`, inputs...); err != nil {
		return err
	}
	syscall.Sync() // or this run's syncs would wait for the last one's writes
	began := time.Now()
	_, state, err := shell(ctx, work, p.command, j.sections[p.section])
	if err != nil {
		return err
	}
	t.times = append(t.times, time.Since(began))
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok && runtime.GOOS == "darwin" {
		t.peak = max(t.peak, usage.Maxrss)
	} else if ok {
		t.peak = max(t.peak, usage.Maxrss<<10)
	}
	return nil
}

// linkTree copies a folder by hard links, which is safe as no program changes a data file in place.
func linkTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, strings.TrimPrefix(path, from))
		if entry.IsDir() {
			return os.Mkdir(target, 0o777)
		}
		return os.Link(path, target)
	})
}

// digestScript has Polars read each result, tarn's too, so that no program checks its own.
const digestScript = `
import os, sys, polars as pl
for path in sys.argv[1:]:
    if os.path.isdir(path + "/_delta_log"):
        rows = pl.scan_delta(path)
    elif os.path.isdir(path):
        rows = pl.scan_parquet(path + "/*.parquet")
    else:
        rows = pl.scan_parquet(path + ".parquet")
    names = sorted(rows.collect_schema().names())
    text = pl.concat_str([pl.col(name).cast(pl.String).fill_null("\0") for name in names], separator="\1")
    print(names, rows.select(pl.len(), (text.hash() // 2**28).sum()).collect(engine="streaming").row(0))
`

// digest returns the names, row count and a sum of row hashes of each result.
func digest(ctx context.Context, work string, objects []string, p program) (string, error) {
	args := []string{digestScript}
	for _, object := range objects {
		if p == programs[0] {
			args = append(args, "lake/default/"+object)
		} else {
			args = append(args, "out/"+object)
		}
	}
	out, _, err := shell(ctx, work, `python -c "$@"`, args...)
	return out, err
}
