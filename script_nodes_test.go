package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"
)

// nodeCommands let a script hold a node's rows to what it expects, both previewed and written by a run:
//
//	gives TRANSFORM NODE[=FILE]... [--set NAME=VALUE]...   the rows of FILE, by default NODE.csv
//	gives-none TRANSFORM NODE...                           the header of that file, and no rows
var nodeCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"gives": func(ts *testscript.TestScript, negated bool, args []string) {
		checkNodes(ts, negated, args, func(lines []string) []string { return lines })
	},
	"gives-none": func(ts *testscript.TestScript, negated bool, args []string) {
		checkNodes(ts, negated, args, func(lines []string) []string { return lines[:1] })
	},
}

func checkNodes(ts *testscript.TestScript, negated bool, args []string, expected func(lines []string) []string) {
	firstFlag := slices.Index(append(slices.Clone(args), "--set"), "--set")
	if negated || firstFlag < 2 {
		ts.Fatalf("usage: gives TRANSFORM NODE[=FILE]... [--set NAME=VALUE]...")
	}
	transform, nodes, flags := args[0], args[1:firstFlag], args[firstFlag:]
	lines := func(file string) []string { return strings.Split(strings.TrimSuffix(ts.ReadFile(file), "\n"), "\n") }
	tarn := func(args ...string) []string {
		ts.Check(ts.Exec("tarn", append(args, "--format", "csv")...))
		return lines("stdout")
	}
	same := func(what string, want, got []string) {
		if diff := cmp.Diff(want, got); diff != "" {
			ts.Fatalf("%s (-want +got):\n%s", what, diff)
		}
	}

	// The run is of a copy of the transform with an output after each node.
	withOutputs, wanted := ts.ReadFile("transforms/"+transform+".yaml"), map[string][]string{}
	for _, arg := range nodes {
		node, file, named := strings.Cut(arg, "=")
		if !named {
			file = node + ".csv"
		}
		object := "given." + strings.TrimSuffix(file, ".csv") + " from " + node
		wanted[object] = expected(lines(file))
		same("the preview of "+node, wanted[object], tarn(append([]string{"preview", transform, node, "-n", "1000"}, flags...)...))
		withOutputs += fmt.Sprintf("  - {name: Save %s, output: {from: %[1]s, object: %s}}\n", node, object)
	}
	copied := ts.MkAbs("transforms/With outputs.yaml")
	ts.Check(os.WriteFile(copied, []byte(withOutputs), 0o666))
	tarn(append([]string{"run", "With outputs"}, flags...)...)
	ts.Check(os.Remove(copied))
	for object, want := range wanted {
		got := tarn("head", object, "-n", "1000")
		slices.Sort(want[1:])
		slices.Sort(got[1:])
		same("the rows written to "+object, want, got)
	}
}
