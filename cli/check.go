package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/ingest"
	"tarn/engine/trial"
	"tarn/lake"
)

type problemLine struct {
	File     string `csv:"file"`
	Line     int    `csv:"line"`
	Node     string `csv:"node"`
	Severity string `csv:"severity"`
	Message  string `csv:"message"`
}

func (a *app) checkCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "check [TRANSFORM|FEED...]",
		Short:   "Find the faults in transforms and feeds, and run their test cases",
		Long:    "Checks the named transforms and feeds, or all of them, against the objects, and runs the cases under tests/.\nIt changes nothing, and needs no variable's value.",
		Example: "  tarn check\n  tarn check \"Format Guest Phone Numbers\"",
	}
	values := setFlag(c)
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		transforms, feeds, err := toCheck(e, args)
		if err != nil {
			return err
		}
		var problems catalog.Problems
		var sound, faulty []string
		for _, t := range transforms {
			own := values
			if len(transforms) > 1 {
				own = engine.ValuesFor(t, values)
			}
			p, err := e.Check(ctx, t, own)
			if err != nil {
				return err
			}
			if problems = append(problems, p.Problems...); p.Problems.Err() == nil {
				a.say("%s: ok, %s", t.Name, english.Plural(len(p.Nodes), "node", ""))
				sound = append(sound, t.Name)
			} else {
				faulty = append(faulty, t.Name)
			}
		}
		// With no names given, a suite whose transform is gone is a fault too.
		failed, err := a.runCases(ctx, e, func(transform string) bool {
			return lake.HasName(sound, transform) || len(args) == 0 && !lake.HasName(faulty, transform)
		})
		if problems = append(problems, failed...); err != nil {
			return err
		}
		for _, f := range feeds {
			found, err := ingest.Check(ctx, e, f)
			if err != nil {
				return err
			}
			if problems = append(problems, found...); found.Err() == nil {
				a.say("%s: ok, a feed of %s", f.Name, f.Object.Text)
			}
		}
		if len(transforms)+len(feeds) == 0 {
			a.say(noTransforms)
		}
		return a.printProblems(problems)
	})
	return c
}

// runCases runs the suites of the transforms that are wanted.
func (a *app) runCases(ctx context.Context, e *engine.Engine, wanted func(transform string) bool) (problems catalog.Problems, err error) {
	suites, err := e.Workspace.Suites()
	if err != nil {
		return nil, err
	}
	for _, suite := range suites {
		if !wanted(suite.Transform.Text) {
			continue
		}
		failed, err := trial.Run(ctx, e, suite)
		if err != nil {
			return nil, err
		}
		if problems = append(problems, failed...); len(failed) == 0 {
			a.say("%s: ok, %s", suite.File, english.Plural(len(suite.Cases), "case", ""))
		}
	}
	return problems, nil
}

// toCheck returns the transforms and feeds of those names, or all of them. A name may be that of one of each.
func toCheck(e *engine.Engine, names []string) ([]*catalog.Transform, []*catalog.Feed, error) {
	feeds, err := e.Workspace.Feeds()
	if err != nil {
		return nil, nil, err
	} else if len(names) == 0 {
		transforms, err := e.Workspace.Transforms()
		return transforms, feeds, err
	}
	is := func(f *catalog.Feed, name string) bool {
		return lake.SameName(f.Name, name) || strings.HasSuffix(name, f.File)
	}
	feeds = slices.DeleteFunc(feeds, func(f *catalog.Feed) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return is(f, name) })
	})
	transforms, err := namedTransforms(e, slices.DeleteFunc(names, func(name string) bool {
		_, absent := e.Workspace.Transform(name)
		return absent != nil && slices.ContainsFunc(feeds, func(f *catalog.Feed) bool { return is(f, name) })
	}))
	return transforms, feeds, err
}

func (a *app) printProblems(problems catalog.Problems) error {
	var lines []problemLine
	for _, p := range problems {
		line := problemLine{p.File, p.Line, p.Node, "error", p.Message}
		if p.Warning {
			line.Severity = "warning"
		}
		if lines = append(lines, line); a.format == tableFormat {
			a.say("%s", p)
		}
	}
	if a.format != tableFormat {
		if err := printListing(a, lines); err != nil {
			return err
		}
	}
	if faults := len(problems) - len(problems.Warnings()); faults > 0 {
		return fmt.Errorf("found %s", english.Plural(faults, "fault", ""))
	}
	return nil
}

func namedTransforms(e *engine.Engine, names []string) ([]*catalog.Transform, error) {
	var transforms []*catalog.Transform
	seen := map[string]bool{}
	for _, name := range names {
		t, err := e.Workspace.Transform(name)
		if err != nil {
			return nil, err
		}
		if !seen[t.Name] {
			transforms, seen[t.Name] = append(transforms, t), true
		}
	}
	return transforms, nil
}
