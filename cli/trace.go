package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/sqltext"
	"tarn/engine/trace"
	"tarn/lake"
)

func (a *app) traceCommand() *cobra.Command {
	var q trace.Question
	var nulls []string
	var past string
	c := &cobra.Command{
		Use:   "trace TRANSFORM FIELD[=VALUE]...",
		Short: "Follow rows down a transform, or a field back up it",
		Long: "With FIELD=VALUE, follows the source rows that have that value, and names the condition or join that drops or multiplies them,\n" +
			"and what a run would write. With FIELD alone, shows the formulas and source fields that feed that output field;\nan object can then be named instead of a transform. It writes nothing.",
		Example: "  tarn trace \"Big Donors\" DonorId=1042\n  tarn trace \"Big Donors\" Id=1042 --node Donors --run 12\n  tarn trace \"Big Donors\" Average",
		Args:    arguments(1, -1),
	}
	q.Values = setFlag(c)
	c.Flags().StringVar(&q.From.Node, "node", "", "the `NODE` that has the field (default: the sources, or for a field alone the outputs)")
	namesFlag(c, &nulls, "null", "follow the rows where a `FIELD` is null")
	c.Flags().StringVar(&past, "run", "", "use the definition, variables and versions of a past `RUN`")
	c.RunE = a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
		if len(args) == 1 && nulls == nil {
			return usage("trace needs FIELD=VALUE to follow rows, or FIELD to see what feeds it")
		}
		if past != "" {
			e, err = replayFor(e, &q, args[0], past)
		} else {
			q.Transform, err = e.Workspace.Transform(args[0])
		}
		if len(args) == 2 && nulls == nil && !strings.Contains(args[1], "=") {
			if err == nil {
				return a.traceField(ctx, e, q, args[1])
			} else if past == "" && q.From.Node == "" {
				return a.traceObjectField(ctx, e, args[0], args[1], err)
			}
		}
		if err != nil {
			return err
		}
		for _, arg := range args[1:] {
			value, err := trace.ParseValue(arg)
			if err != nil {
				return usageError{err}
			}
			q.Where = append(q.Where, value)
		}
		for _, field := range nulls {
			q.Where = append(q.Where, trace.Value{Field: field, Cell: lake.NullCell})
		}
		if past == "" {
			if err := a.askForVariables(ctx, q.Values, q.Transform); err != nil {
				return err
			}
		}
		observer, done := a.progress()
		result, err := trace.Follow(ctx, e, q, observer)
		if done(); err != nil {
			return err
		}
		return a.printTrace(result)
	})
	return c
}

// replayFor turns a question to a past run of a transform, and returns the engine to ask.
func replayFor(e *engine.Engine, q *trace.Question, transform, id string) (*engine.Engine, error) {
	if len(q.Values) > 0 {
		return nil, usage("a past run has its own variables, so --run takes no --set")
	}
	run, err := e.Workspace.Run(id)
	if err != nil {
		return nil, err
	}
	if !lake.SameName(run.Subject, transform) {
		return nil, fmt.Errorf("run %s is %s %s, not a run of %s", run.ID, run.Operation, run.Subject, transform)
	}
	replay, err := e.Replay(run)
	q.Transform, q.Values = replay.Transform, replay.Values
	return replay.Engine, err
}

type stopReport struct {
	Node     string            `json:"node"`
	Kind     string            `json:"kind"`
	In       int64             `json:"rows_in"`
	Rows     int64             `json:"rows"`
	Partial  bool              `json:"partial"`
	Effect   trace.Effect      `json:"effect"`
	Findings []trace.Finding   `json:"findings"`
	Sample   []json.RawMessage `json:"sample"`
}

type findingLine struct {
	Node   string `csv:"node"`
	Rows   string `csv:"rows"`
	Effect string `csv:"effect"`
	Why    string `csv:"why"`
}

func (a *app) printTrace(t *trace.Trace) error {
	for _, note := range t.Notes {
		a.say("%s", note)
	}
	reports, lines := []stopReport{}, []findingLine{}
	for _, s := range t.Stops {
		report := stopReport{s.Node, s.Kind, s.In, s.Rows, s.Partial, s.Effect(), append([]trace.Finding{}, s.Findings...), []json.RawMessage{}}
		for _, row := range s.Sample.Cells {
			report.Sample = append(report.Sample, json.RawMessage(lake.StructCell(s.Sample.Fields, row).Text))
		}
		reports = append(reports, report)
		if len(s.Findings) == 0 {
			lines = append(lines, findingLine{s.Node, s.Count(), string(s.Effect()), ""})
		}
		for _, f := range s.Findings {
			lines = append(lines, findingLine{s.Node, s.Count(), string(f.Effect), f.Text})
		}
	}
	switch a.format {
	case jsonFormat:
		return printJSON(a, struct {
			Subject string       `json:"subject"`
			Nodes   []stopReport `json:"nodes"`
		}{t.Subject, reports})
	case csvFormat:
		return printListing(a, lines)
	}
	// A table would cut the reasons short.
	rows, last := [][]string{{"node", "rows", "effect", "why"}}, ""
	for _, line := range lines {
		if line.Node == last {
			line.Node, line.Rows = "", ""
		} else {
			last = line.Node
		}
		rows = append(rows, []string{line.Node, line.Rows, line.Effect, line.Why})
	}
	return a.printColumns(rows)
}

type linkLine struct {
	Depth     int    `csv:"depth"`
	Node      string `csv:"node"`
	Field     string `csv:"field"`
	Formula   string `csv:"formula"`
	Stored    string `csv:"stored"`
	Opaque    bool   `csv:"opaque"`
	Transform string `csv:"transform"`
}

func (a *app) traceField(ctx context.Context, e *engine.Engine, q trace.Question, field string) error {
	p, err := e.Check(ctx, q.Transform, q.Values)
	if err != nil {
		return err
	}
	links, err := trace.Lineage(p, q.From, field)
	if err != nil {
		return err
	}
	return a.printLineage(links)
}

// traceObjectField shows what feeds a field in each transform that writes it. If there is no such object either, it returns noTransform.
func (a *app) traceObjectField(ctx context.Context, e *engine.Engine, object, field string, noTransform error) error {
	snapshot, err := e.Snapshot()
	if err != nil {
		return err
	}
	o, err := snapshot.Object(object)
	if err != nil {
		return noTransform
	}
	if _, err := o.Fields.Find(field); err != nil {
		return err
	}
	links, err := trace.Writers(ctx, e, o.Name, field)
	if err != nil {
		return err
	}
	return a.printLineage(links)
}

func (a *app) printLineage(links []trace.Link) error {
	var lines []linkLine
	if a.format != tableFormat {
		for _, l := range links {
			lines = append(lines, linkLine{l.Depth, l.Node, l.Field, l.Formula, l.Stored, l.Opaque, l.Transform})
		}
		return printListing(a, lines)
	}
	var rows [][]string
	for i, branch := range trace.Branches(links) {
		node := links[i].Node
		if links[0].Transform != links[len(links)-1].Transform {
			node = links[i].Transform + ": " + node
		}
		rows = append(rows, []string{node, branch + links[i].String()})
	}
	return a.printColumns(rows)
}

// printColumns lines cells up, and cuts none short.
func (a *app) printColumns(rows [][]string) error {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(aligned, sqltext.Each(row, "\t", lake.Printable))
	}
	err := aligned.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(a.out, strings.TrimRight(line, " \n"))
	}
	return err
}
