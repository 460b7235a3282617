package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/engine/files"
	"tarn/lake"
)

type description struct {
	Name           string              `json:"name"`
	Space          string              `json:"space"`
	Label          string              `json:"label,omitempty"`
	Description    string              `json:"description,omitempty"`
	Category       lake.Category       `json:"category"`
	Key            []string            `json:"key"`
	EventTime      string              `json:"event_time,omitempty"`
	RecordModified string              `json:"record_modified,omitempty"`
	Relationships  []lake.Relationship `json:"relationships,omitempty"`
	Rows           int64               `json:"rows"`
	Size           int64               `json:"size"`
	Files          int                 `json:"files"`
	Version        int64               `json:"version"`
	Written        string              `json:"last_write"`
	Path           string              `json:"path"`
	ReadBy         []string            `json:"read_by"`
	WrittenBy      []string            `json:"written_by"`
	Stale          []string            `json:"stale"`
	Fields         []fieldLine         `json:"fields"`
}

// fieldLine has the columns that `object create --fields` reads.
type fieldLine struct {
	Name  string `csv:"name" json:"name"`
	Type  string `csv:"type" json:"type"`
	Key   bool   `csv:"key" json:"key" show:"mark"`
	Label string `csv:"label" json:"label,omitempty"`
}

func fieldLines(d lake.Definition) []fieldLine {
	var lines []fieldLine
	for _, f := range d.Fields {
		lines = append(lines, fieldLine{f.Name, f.Type.String(), slices.Contains(d.Key, f.Name), f.Label})
	}
	return lines
}

func (a *app) describeCommand() *cobra.Command {
	var options files.Options
	c := &cobra.Command{
		Use:     "describe OBJECT|FILE",
		Short:   "Show an object's fields, key and size, and the transforms that use it",
		Long:    "Shows an object's fields, key and size, and the transforms that use it. Of a file, it shows the fields and the types that an import would find.",
		Example: "  tarn describe Guests\n  tarn describe orders.csv\n  tarn describe Guests --format csv > fields.csv",
		Args:    arguments(1, 1),
		RunE: a.anywhere(func(ctx context.Context, e *engine.Engine, args []string) error {
			o, err := e.ObjectOrFile(args[0])
			if err != nil {
				return err
			} else if o == nil {
				fields, err := e.FileFields(ctx, args[0], options)
				if err != nil {
					return err
				}
				return printListing(a, fieldLines(lake.Definition{Fields: fields}))
			}
			standings, unreadable := e.Standings()
			return errors.Join(a.describe(o, standings), unreadable)
		}),
	}
	fileFlags(c, &options)
	return c
}

func (a *app) describe(o *lake.Object, all engine.Standings) error {
	readers, writers := all.Readers(o.Name), all.Writers(o.Name)
	if o.Past {
		readers, writers = nil, nil
	}
	switch a.format {
	case jsonFormat:
		return printJSON(a, description{
			Name: o.Name.Object, Space: o.Name.Space, Label: o.Label, Description: o.Description, Category: o.Category, Key: append([]string{}, o.Key...),
			EventTime: o.EventTime, RecordModified: o.RecordModified, Relationships: o.Relationships, Rows: o.Files.Rows(), Size: o.Files.Size(),
			Files: len(o.Files), Version: o.Version, Written: timestamp(o.Written), Path: o.Dir, Fields: fieldLines(o.Definition),
			ReadBy: readers.Names(), WrittenBy: writers.Names(), Stale: writers.Stale(),
		})
	case tableFormat:
		facts := []fact{
			{"object", o.Name.String()}, {"label", o.Label}, {"description", o.Description}, {"category", string(o.Category)},
			{"key", strings.Join(o.Key, ", ")}, {"event time", o.EventTime}, {"record modified", o.RecordModified},
		}
		for _, r := range o.Relationships {
			facts = append(facts, fact{"relationship", fmt.Sprintf("%s: %s leads to %s", r.Name, r.Field, r.Object)})
		}
		a.printFacts(append(facts, fact{"rows", humanize.Comma(o.Files.Rows())}, fact{"size", humanize.Bytes(uint64(o.Files.Size()))},
			fact{"version", fmt.Sprintf("%d, written %s", o.Version, humanize.Time(o.Written))},
			fact{"written by", strings.Join(writers.Names(), ", ")}, fact{"read by", strings.Join(readers.Names(), ", ")}, fact{"stale", strings.Join(writers.Stale(), "\n")}))
	}
	return printListing(a, fieldLines(o.Definition))
}

// fact is a line above a table.
type fact struct{ name, value string }

// printFacts prints those that have a value, and then a blank line.
func (a *app) printFacts(facts []fact) {
	facts = slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })
	width := 0
	for _, f := range facts {
		width = max(width, len(f.name))
	}
	for _, f := range facts {
		fmt.Fprintf(a.out, "%-*s  %s\n", width, f.name, strings.ReplaceAll(printableLines(f.value), "\n", "\n"+strings.Repeat(" ", width+2)))
	}
	fmt.Fprintln(a.out)
}
