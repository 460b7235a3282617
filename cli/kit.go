package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/kits"
	"tarn/lake"
)

type kitLine struct {
	Name       string `csv:"name"`
	Version    string `csv:"version"`
	Objects    int    `csv:"objects"`
	Transforms int    `csv:"transforms"`
	Label      string `csv:"label"`
	Installed  string `csv:"installed"`
	Source     string `csv:"source"`
}

type itemLine struct {
	Kind        string `csv:"kind"`
	Name        string `csv:"name"`
	Label       string `csv:"label"`
	Category    string `csv:"category"`
	Key         string `csv:"key"`
	Sample      bool   `csv:"sample_data" show:"mark"`
	Description string `csv:"description"`
}

func (a *app) kitCommand() *cobra.Command {
	return group("kit", "Install, upgrade and share data kits",
		&cobra.Command{
			Use: "list", Short: "List the bundled kits, and those that the workspace has", Example: "  tarn kit list", Args: arguments(0, 0),
			RunE: a.do(func(ctx context.Context, _ []string) error { return a.listKits(ctx) }),
		},
		&cobra.Command{
			Use: "show KIT [ITEM]", Short: "List what a kit holds, or show one item", Long: "Lists what a kit holds, or shows one item.\n" + kitSources, Args: arguments(1, 2),
			Example: "  tarn kit show resort-guests\n  tarn kit show ../billing.zip Invoice",
			RunE:    a.do(a.showKit),
		},
		a.kitInstallCommand(), a.kitUpgradeCommand(), a.kitPackCommand())
}

const kitSources = "KIT is the name of a bundled or installed kit, a folder, a zip, a git URL (URL#REF or URL#REF:FOLDER),\n" +
	"or the metadata folder of a Salesforce data kit."

func (a *app) listKits(ctx context.Context) error {
	workspace, err := a.optionalWorkspace()
	if err != nil {
		return err
	}
	all, err := kits.List(ctx, workspace)
	if err != nil {
		return err
	}
	var lines []kitLine
	for _, k := range all {
		lines = append(lines, kitLine{k.Name, k.Version, k.Objects, k.Transforms, k.Label, k.Installed, k.From()})
	}
	return printListing(a, lines)
}

func (a *app) showKit(ctx context.Context, args []string) error {
	workspace, err := a.optionalWorkspace()
	if err != nil {
		return err
	}
	kit, err := kits.OpenIn(ctx, workspace, args[0])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		if o := kit.Object(args[1]); o != nil {
			return printListing(a, fieldLines(o.Definition))
		} else if t := kit.Transform(args[1]); t != nil {
			return a.printText(string(t.Source))
		} else if f := kit.Feed(args[1]); f != nil {
			return a.printText(string(f.Source))
		}
		return lake.Unknown("item", args[1], kit.Items())
	}
	return a.printKit(kit)
}

func (a *app) printKit(kit *kits.Kit) error {
	if a.format == tableFormat {
		var requires []string
		for _, r := range kit.Requires {
			requires = append(requires, strings.TrimSuffix(r.Key.Text+" "+r.Value.Text, " 0"))
		}
		a.printFacts([]fact{{"kit", kit.Name + " " + kit.Version}, {"label", kit.Label}, {"about", ansi.Wordwrap(kit.Description, 72, "")}, {"requires", strings.Join(requires, ", ")}})
	}
	var lines []itemLine
	for _, o := range kit.Objects {
		lines = append(lines, itemLine{"object", o.Name, o.Label, string(o.Category), strings.Join(o.Key, ", "), o.Sample != "", o.Description})
	}
	for _, t := range kit.Transforms {
		lines = append(lines, itemLine{Kind: "transform", Name: t.Name, Description: strings.TrimSpace(t.Description)})
	}
	for _, f := range kit.Feeds {
		lines = append(lines, itemLine{Kind: "feed", Name: f.Name, Label: f.Label, Description: strings.TrimSpace(f.Description)})
	}
	for _, s := range kit.Suites {
		lines = append(lines, itemLine{Kind: "test cases", Name: s.Name, Description: english.Plural(len(s.Cases), "case", "") + " of " + s.Transform.Text})
	}
	for _, path := range kit.Files() {
		lines = append(lines, itemLine{Kind: "file", Name: path})
	}
	defer a.sayNotes(kit)
	return printListing(a, lines)
}

func (a *app) sayNotes(kit *kits.Kit) {
	for _, note := range kit.Notes {
		a.say("note: %s", note)
	}
}

func (a *app) kitPackCommand() *cobra.Command {
	var request kits.Packing
	c := &cobra.Command{
		Use:   "pack FOLDER|FILE.zip [ITEM...]",
		Short: "Make a kit of the workspace",
		Long: "Packs the named objects, transforms and feeds, or all of them, with the objects, files and test cases that they need.\n" +
			"No object's rows are packed without --sample-data.",
		Example: "  tarn kit pack ../billing.zip\n  tarn kit pack ../billing \"Monthly Totals\" --version 1.1.0 --sample-data --replace",
		Args:    arguments(1, -1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			request.Target, request.Items = args[0], args[1:]
			observer, done := a.progress()
			kit, err := kits.Pack(ctx, e, request, observer)
			if done(); err != nil {
				return fmt.Errorf("nothing was packed: %w", err)
			}
			defer a.say("Packed %s %s into %s.", kit.Name, kit.Version, args[0])
			return a.printKit(kit)
		}),
	}
	flags := c.Flags()
	flags.StringVar(&request.Name, "name", "", "the kit's `NAME`; by default that of the folder or the file")
	flags.StringVar(&request.Label, "label", "", "the kit's title, as `TEXT`")
	flags.StringVar(&request.Version, "version", "", "the kit's `VERSION`, as in 1.2.0")
	flags.StringVar(&request.Description, "description", "", "what the kit is for, as `TEXT`")
	flags.BoolVar(&request.SampleData, "sample-data", false, "pack the objects' rows too, for anyone who gets the kit to see")
	flags.BoolVar(&request.Replace, "replace", false, "overwrite the kit that is there")
	return c
}
