package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"tarn/engine"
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
	Stale       string `csv:"stale"`
}

const noTransforms = "There are no transforms yet. Start one with `tarn transform new`, or see `tarn kit list`."

func (a *app) transformCommand() *cobra.Command {
	return group("transform", "List and start transforms, and exchange them with Salesforce", &cobra.Command{
		Use:     "list",
		Short:   "List the transforms, what each reads and writes, and why its outputs are stale",
		Example: "  tarn transform list",
		Args:    arguments(0, 0),
		RunE:    a.inWorkspace(func(_ context.Context, e *engine.Engine, _ []string) error { return a.listTransforms(e) }),
	}, a.transformNewCommand(), a.transformImportCommand(), a.transformExportCommand())
}

func (a *app) listTransforms(e *engine.Engine) error {
	all, unreadable := e.Standings()
	var lines []transformLine
	for _, t := range all {
		line := transformLine{Name: t.Name, ProcessType: t.ProcessType, Active: t.IsActive(), Schedule: t.Schedule.Text, Reads: joinNames(t.Reads), Writes: joinNames(t.Writes), Stale: t.Why()}
		if t.Last != nil {
			line.LastStatus = string(t.Last.Status)
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 && unreadable == nil {
		a.say(noTransforms)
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
