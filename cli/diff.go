package cli

import (
	"bufio"
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// diffOptions say which rows of a difference to print.
type diffOptions struct {
	only string
	// rows is how many for each object; 0 is all.
	rows int64
}

func diffFlags(c *cobra.Command, o *diffOptions) {
	c.Flags().Var(choice(&o.only, "inserted", "updated", "deleted", "unchanged"), "only", "show only such rows (default: all that changed)")
	countFlag(c, &o.rows, "rows", "n", "how many rows to show for each object; 0 for all")
}

func (a *app) diffCommand() *cobra.Command {
	var options diffOptions
	c := &cobra.Command{
		Use:   "diff [RUN | OBJECT[@VERSION] [OBJECT@VERSION]]",
		Short: "Show the rows that a run changed, or that differ between two versions",
		Long: "Shows each row that a run inserted (+), updated (~, as old → new) or deleted (-), in key order; by default for the latest run that changed anything.\n" +
			"An object alone shows its last change, and one version alone is compared with the latest.\n" +
			"A table shows 20 rows for each object. CSV has a line for each changed cell, and JSON an object for each row; both show all.",
		Example: "  tarn diff 12\n  tarn diff Guests\n  tarn diff Guests@3\n  tarn diff Guests@3 Guests@5\n  tarn diff 12 --only deleted --format json",
		Args:    arguments(0, 2),
	}
	diffFlags(c, &options)
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
		differences, err := namedDifferences(e, args)
		if err != nil {
			return err
		}
		if len(differences) == 0 {
			a.say("The run changed nothing.")
		}
		if !c.Flags().Changed("rows") && a.format == tableFormat {
			options.rows = 20
		}
		return a.printDifferences(ctx, e, differences, options)
	})
	return c
}

func namedDifferences(e *engine.Engine, args []string) ([]engine.Difference, error) {
	if len(args) == 0 || len(args) == 1 && strings.Trim(args[0], "0123456789") == "" {
		run, err := namedRun(e, args)
		if err != nil {
			return nil, err
		}
		return e.Differences(run)
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return nil, err
	}
	before, err := snapshot.Object(args[0])
	if err != nil {
		return nil, err
	}
	if len(args) == 1 && !strings.Contains(args[0], "@") {
		last, err := engine.Between(before, before.Version-1, before.Version)
		return []engine.Difference{last}, err
	}
	after, err := engine.ObjectOrDropped(snapshot, append(args, before.Name.String())[1])
	if err != nil {
		return nil, err
	}
	return []engine.Difference{engine.Compare(before, after)}, nil
}

// diffLayout turns the rows of differences into the lines of one format.
type diffLayout struct {
	fields lake.Fields
	lines  func(d engine.Difference, fields lake.Fields, row engine.DiffRow) [][]lake.Cell
}

func textFields(names ...string) lake.Fields {
	fields := make(lake.Fields, len(names))
	for i, name := range names {
		fields[i] = lake.Field{Name: name, Type: lake.Text.Type()}
	}
	return fields
}

func (a *app) printDifferences(ctx context.Context, e *engine.Engine, differences []engine.Difference, o diffOptions) error {
	if a.format == tableFormat {
		for _, d := range differences {
			if err := a.printDifferenceTable(ctx, e, d, o); err != nil {
				return err
			}
		}
		return nil
	}
	layout := diffLayout{textFields("object", "change", "key", "field", "old", "new"), cellLines}
	if a.format == jsonFormat {
		row := lake.Type{Kind: lake.Struct}
		layout = diffLayout{append(textFields("object", "change"), lake.Field{Name: "old", Type: row}, lake.Field{Name: "new", Type: row}), objectLines}
	}
	p := a.printer()
	err := p.Begin(layout.fields)
	for i := 0; err == nil && i < len(differences); i++ {
		_, err = printDifference(ctx, e, p, differences[i], layout, o)
	}
	if err != nil {
		return err
	}
	return p.End()
}

// printDifference reports whether it left rows out.
func printDifference(ctx context.Context, e *engine.Engine, p printer, d engine.Difference, layout diffLayout, o diffOptions) (more bool, err error) {
	fates, limit, fields, seen := engine.Fates[:3], int64(-1), d.Fields(), int64(0)
	if o.only != "" {
		fates = []engine.Fate{engine.Fate(o.only)}
	}
	if o.rows > 0 {
		limit = o.rows + 1
	}
	err = e.Diff(ctx, d, fates, 0, limit, func(row engine.DiffRow) (err error) {
		if seen++; seen == limit {
			return nil
		}
		for _, line := range layout.lines(d, fields, row) {
			err = cmp.Or(err, p.Row(line))
		}
		return err
	})
	return seen == limit, err
}

func (a *app) printDifferenceTable(ctx context.Context, e *engine.Engine, d engine.Difference, o diffOptions) error {
	p := &tablePrinter{out: bufio.NewWriter(a.out), cut: isTerminal(a.out), title: "\n" + d.Object.String()}
	if err := p.Begin(append(textFields(""), d.Fields()...)); err != nil {
		return err
	}
	more, err := printDifference(ctx, e, p, d, diffLayout{lines: markedLines}, o)
	if err == nil {
		err = p.End()
	}
	if more {
		a.say("… and more; -n 0 shows all")
	}
	return err
}

var fateMarks = map[engine.Fate]string{engine.Inserted: "+", engine.Updated: "~", engine.Deleted: "-", engine.Unchanged: "="}

func markedLines(_ engine.Difference, _ lake.Fields, row engine.DiffRow) [][]lake.Cell {
	return [][]lake.Cell{append([]lake.Cell{{Text: fateMarks[row.Fate]}}, row.SideBySide(nullMark)...)}
}

func cellLines(d engine.Difference, fields lake.Fields, row engine.DiffRow) (lines [][]lake.Cell) {
	side := func(cells []lake.Cell, i int) lake.Cell {
		if cells == nil {
			return lake.NullCell
		}
		return cells[i]
	}
	key := sqltext.Each(row.Latest()[:len(d.Key())], ", ", func(c lake.Cell) string { return c.Text })
	for i, f := range fields {
		if row.Fate != engine.Updated || row.Changed(i) {
			lines = append(lines, []lake.Cell{{Text: d.Object.String()}, {Text: string(row.Fate)}, {Text: key, Null: d.Key() == nil}, {Text: f.Name}, side(row.Old, i), side(row.New, i)})
		}
	}
	return lines
}

func objectLines(d engine.Difference, fields lake.Fields, row engine.DiffRow) [][]lake.Cell {
	side := func(cells []lake.Cell) lake.Cell {
		if cells == nil {
			return lake.NullCell
		}
		return lake.StructCell(fields, cells)
	}
	return [][]lake.Cell{{{Text: d.Object.String()}, {Text: string(row.Fate)}, side(row.Old), side(row.New)}}
}
