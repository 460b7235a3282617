package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/plan"
	"tarn/lake"
)

type transformLine struct {
	Name        string `csv:"name"`
	ProcessType string `csv:"process_type"`
	Active      bool   `csv:"active" show:"mark"`
	Schedule    string `csv:"schedule"`
	LastStatus  string `csv:"last_status"`
	Reads       string `csv:"reads"`
	Writes      string `csv:"writes"`
}

func (a *app) transformCommand() *cobra.Command {
	return group("transform", "Work with transforms", &cobra.Command{
		Use:     "list",
		Short:   "List the transforms, and what each reads and writes",
		Example: "  tarn transform list",
		Args:    arguments(0, 0),
		RunE:    a.inWorkspace(func(_ context.Context, e *engine.Engine, _ []string) error { return a.listTransforms(e) }),
	})
}

func (a *app) listTransforms(e *engine.Engine) error {
	snapshot, err := e.Snapshot()
	if err != nil {
		return err
	}
	transforms, err := e.Workspace.Transforms()
	if err != nil {
		return err
	}
	latest, unreadable := e.Workspace.LastRuns()
	var lines []transformLine
	for _, t := range transforms {
		use := plan.Uses(t, snapshot)
		line := transformLine{Name: t.Name, ProcessType: t.ProcessType, Active: t.IsActive(), Schedule: t.Schedule.Text, Reads: joinNames(use.Reads), Writes: joinNames(use.Writes)}
		if run := latest[t.Name]; run != nil {
			line.LastStatus = string(run.Status)
		}
		lines = append(lines, line)
	}
	return errors.Join(printListing(a, lines), unreadable)
}

func joinNames(names []lake.Name) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.String()
	}
	return strings.Join(texts, ", ")
}
