// Command screen times the workbench as a user meets it: the real binary, on a
// real pseudo-terminal, with a terminal emulator reading what it draws.
//
//	go run ./bench/screen -rows 10000000,100000000
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"tarn/bench/terminal"
)

const width, height = 160, 48

var (
	rowCounts = flag.String("rows", "1000000", "the rows of each tall file, between commas; stepping is timed on the first")
	columns   = flag.Int("columns", 1000, "the columns of the wide file")
	objects   = flag.Int("objects", 1000, "the objects of the workspace")
	runs      = flag.Int("runs", 5, "how many times to launch each case")
	binary    = flag.String("tarn", "", "the binary to time (default: build it)")
	dataDir   = flag.String("data", "", "a folder that keeps the data between runs (default: a temporary one)")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "screen:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	temp, err := os.MkdirTemp("", "tarn-screen-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	if *dataDir == "" {
		*dataDir = temp
	}
	if *binary == "" {
		if *binary, err = terminal.Build(ctx, temp); err != nil {
			return err
		}
	}
	var cases []scenario
	for text := range strings.SplitSeq(*rowCounts, ",") {
		rows, err := strconv.Atoi(text)
		if err != nil || rows < presses {
			return fmt.Errorf("-rows takes numbers of at least %d, not %q", presses, text)
		}
		if cases = append(cases, tall(rows)); len(cases) == 1 {
			cases = append(cases, stepping(cases[0], "Id", "@example.com"), busy(cases[0]))
		}
	}
	cases = append(cases, wide(*columns), wideDown(*columns), stepping(wide(*columns), "c0", "key integer"),
		largeCell(), stepping(largeCell(), "Id", "@example.com"), manyObjects(*objects))
	fmt.Printf("%d×%d terminal; medians of %d launches, up to %d keys each\n\n", width, height, *runs, presses)
	fmt.Println("| Case | First rows | Key to frame | 99th percentile | Jump to the end | Peak memory | Sent while idle |\n|---|---|---|---|---|---|---|")
	for _, c := range cases {
		if err := report(ctx, c); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func report(ctx context.Context, c scenario) error {
	path := filepath.Join(*dataDir, c.file)
	if _, err := os.Stat(path); err != nil {
		if err := c.make(ctx, path); err != nil {
			return err
		}
	}
	var all figures
	for range *runs {
		if err := all.measure(ctx, c, path); err != nil {
			return err
		}
	}
	memory := "unknown"
	if all.memory > 0 {
		memory = humanize.Bytes(all.memory)
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %d B |\n", c.name,
		quantile(all.first, 0.5), quantile(all.keys, 0.5), quantile(all.keys, 0.99), quantile(all.jump, 0.5), memory, all.idle)
	return nil
}

func quantile(times []time.Duration, q float64) string {
	slices.Sort(times)
	return fmt.Sprintf("%.1f ms", times[int(q*float64(len(times)-1))].Seconds()*1000)
}

// presses is enough keys to scroll past the first rows that the grid reads.
const presses = 300

type figures struct {
	first, keys, jump []time.Duration
	memory            uint64
	idle              int
}

func (f *figures) measure(ctx context.Context, c scenario, path string) (err error) {
	t, err := terminal.Launch(exec.CommandContext(ctx, *binary, path), width, height)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	note := func(times *[]time.Duration, keys, text string) {
		if err == nil {
			var took time.Duration
			took, err = t.Press(keys, text)
			*times = append(*times, took)
		}
	}
	for _, step := range c.before {
		note(new([]time.Duration), step[0], step[1])
	}
	note(&f.first, c.open, c.after(0))
	for n := 1; n < min(presses, c.steps); n++ {
		time.Sleep(time.Duration(n%9) * time.Millisecond) // or every key would fall at the same point of the frame clock
		note(&f.keys, c.key, c.after(n))
	}
	note(&f.jump, c.jump, c.end)
	f.idle, f.memory = max(f.idle, t.BytesDuring(time.Second)), max(f.memory, t.PeakMemory())
	return err
}
