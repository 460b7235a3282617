package main

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"os"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// nodeCommands let a script hold a node's rows to what it expects, both previewed and written by a run:
//
//	gives TRANSFORM NODE[=FILE]... [--set NAME=VALUE]...   the rows of FILE, by default NODE.csv
//	gives-none TRANSFORM NODE[=FILE]...                    the header of that file, and no rows
//	answers TRANSFORM FILE                                 at the node Answer, a TPC-H reference answer
//	replace FILE OLD NEW                                   edits a file, as a user would
var nodeCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"gives": func(ts *testscript.TestScript, negated bool, args []string) {
		gives(ts, negated, args, func(lines []string) []string { return lines })
	},
	"gives-none": func(ts *testscript.TestScript, negated bool, args []string) {
		gives(ts, negated, args, func(lines []string) []string { return lines[:1] })
	},
	"answers": answers,
	"replace": func(ts *testscript.TestScript, _ bool, args []string) {
		text := ts.ReadFile(args[0])
		if !strings.Contains(text, args[1]) {
			ts.Fatalf("%s has no %q", args[0], args[1])
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
	},
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func gives(ts *testscript.TestScript, negated bool, args []string, expected func(lines []string) []string) {
	firstFlag := slices.Index(append(slices.Clone(args), "--set"), "--set")
	if negated || firstFlag < 2 {
		ts.Fatalf("usage: gives TRANSFORM NODE[=FILE]... [--set NAME=VALUE]...")
	}
	var nodes []string
	var want [][]string
	for _, arg := range args[1:firstFlag] {
		node, file, named := strings.Cut(arg, "=")
		if !named {
			file = node + ".csv"
		}
		nodes, want = append(nodes, node), append(want, expected(linesOf(ts.ReadFile(file))))
	}
	for i, got := range previewAndRun(ts, args[0], nodes, args[firstFlag:]) {
		if diff := cmp.Diff(want[i], got); diff != "" {
			ts.Fatalf("the rows of %s (-want +got):\n%s", nodes[i], diff)
		}
	}
}

// previewAndRun returns the lines of CSV that each node previews, once it has
// seen the same rows written by a copy of the transform with an output after each.
func previewAndRun(ts *testscript.TestScript, transform string, nodes, flags []string) (previews [][]string) {
	tarn := func(args ...string) []string {
		ts.Check(ts.Exec("tarn", append(args, "--format", "csv")...))
		return linesOf(ts.ReadFile("stdout"))
	}
	withOutputs := ts.ReadFile("transforms/" + transform + ".yaml")
	for _, node := range nodes {
		withOutputs += fmt.Sprintf("  - {name: Save %s, output: {from: %[1]s, object: %s.%[1]s}}\n", node, transform)
	}
	copied := ts.MkAbs("transforms/With outputs.yaml")
	ts.Check(os.WriteFile(copied, []byte(withOutputs), 0o666))
	tarn(append([]string{"run", "With outputs"}, flags...)...)
	ts.Check(os.Remove(copied))
	for _, node := range nodes {
		preview, written := tarn(append([]string{"preview", transform, node, "-n", "1000"}, flags...)...), tarn("head", transform+"."+node, "-n", "1000")
		if diff := cmp.Diff(slices.Sorted(slices.Values(preview)), slices.Sorted(slices.Values(written))); diff != "" {
			ts.Fatalf("the rows of %s (-previewed +written):\n%s", node, diff)
		}
		previews = append(previews, preview)
	}
	return previews
}

func answers(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: answers TRANSFORM FILE")
	}
	got, err := csv.NewReader(strings.NewReader(strings.Join(previewAndRun(ts, args[0], []string{"Answer"}, nil)[0], "\n"))).ReadAll()
	ts.Check(err)
	want := linesOf(ts.ReadFile(args[1]))
	if !slices.EqualFunc(want, got, func(line string, row []string) bool {
		return slices.EqualFunc(strings.Split(line, "|"), row, sameAnswer)
	}) {
		ts.Fatalf("got %q\nwant %q", got, want)
	}
}

// sameAnswer compares numbers by value. The reference's quotients are doubles
// and ours are decimals of at least six places, so it is rounded to as many.
func sameAnswer(want, got string) bool {
	reference, isNumber := new(big.Rat).SetString(want)
	ours, ok := new(big.Rat).SetString(got)
	if !isNumber || !ok {
		return want == got
	}
	_, fraction, _ := strings.Cut(got, ".")
	return reference.Cmp(ours) == 0 || len(fraction) >= 6 && reference.FloatString(len(fraction)) == got
}
