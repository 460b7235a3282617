package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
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

type stepLine struct {
	Action string `csv:"action"`
	Kind   string `csv:"kind"`
	Name   string `csv:"name"`
}

func (a *app) kitCommand() *cobra.Command {
	return group("kit", "Look at data kits and install them",
		&cobra.Command{
			Use: "list", Short: "List the bundled kits", Example: "  tarn kit list", Args: arguments(0, 0),
			RunE: a.do(func(context.Context, []string) error { return a.listKits() }),
		},
		&cobra.Command{
			Use: "show KIT [ITEM]", Short: "List a kit's objects and transforms, or show one", Args: arguments(1, 2),
			Example: "  tarn kit show resort-guests\n  tarn kit show resort-guests Guests",
			RunE:    a.do(func(_ context.Context, args []string) error { return a.showKit(args) }),
		},
		a.kitInstallCommand())
}

func (a *app) listKits() error {
	all, err := kits.Bundled()
	if err != nil {
		return err
	}
	var lines []kitLine
	for _, k := range all {
		lines = append(lines, kitLine{k.Name, k.Version, len(k.Objects), len(k.Transforms), k.Label})
	}
	return printListing(a, lines)
}

func (a *app) showKit(args []string) error {
	kit, err := kits.Open(args[0])
	if err != nil {
		return err
	}
	if len(args) == 2 {
		if o := kit.Object(args[1]); o != nil {
			return printListing(a, fieldLines(o.Definition))
		} else if t := kit.Transform(args[1]); t != nil {
			_, err := fmt.Fprint(a.out, printableLines(string(t.Source)))
			return err
		} else if f := kit.Feed(args[1]); f != nil {
			_, err := fmt.Fprint(a.out, printableLines(string(f.Source)))
			return err
		}
		return lake.Unknown("item", args[1], kit.Items())
	}
	if a.format == tableFormat {
		a.printFacts([]fact{{"kit", kit.Name + " " + kit.Version}, {"label", kit.Label}, {"about", ansi.Wordwrap(kit.Description, 72, "")}})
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
	return printListing(a, lines)
}

func (a *app) kitInstallCommand() *cobra.Command {
	var request kits.Request
	var changes kits.Choice
	var dryRun bool
	c := &cobra.Command{
		Use:   "install KIT [ITEM...]",
		Short: "Create a kit's objects and transforms",
		Long: "Installs the named items, or all of them, with the objects that they need. It never replaces anything.\n" +
			"A transform is pointed at the kit's objects under whatever names they were given.",
		Example: "  tarn kit install resort-guests --sample-data\n  tarn kit install resort-guests \"Guest Home Phone Numbers\" --as \"Home Phones\" --space crm",
		Args:    arguments(1, -1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 && (changes.As != "" || changes.Key != nil || changes.Types != nil) || len(args) == 1 && changes.Category != "" {
				return errors.New("--as, --key and --type change one item, and --category the items named; name it after the kit")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			for _, changes.Item = range args[1:] {
				request.Choices = append(request.Choices, changes)
			}
			return a.install(ctx, e, args[0], request, dryRun)
		}),
	}
	flags := c.Flags()
	flags.BoolVar(&request.SampleData, "sample-data", false, "load the sample rows into the kit's empty objects")
	flags.StringVar(&changes.As, "as", "", "give the item another `NAME`")
	flags.StringVar(&request.Space, "space", "", "the data `SPACE` of the objects")
	categoryFlag(c, &changes.Category, "the category of the object")
	namesFlag(c, &changes.Key, "key", "the primary key of the object, as `A,B`")
	fieldsFlag(c, &changes.Types, "type", "change the type of a field, as `FIELD=TYPE`")
	flags.BoolVar(&dryRun, "dry-run", false, "print the plan, and change nothing")
	return c
}

func (a *app) install(ctx context.Context, e *engine.Engine, name string, request kits.Request, dryRun bool) error {
	kit, err := kits.Open(name)
	if err != nil {
		return err
	}
	p, err := kit.Plan(e, request)
	if err != nil {
		return err
	}
	if !dryRun {
		observer, done := a.progress()
		_, err = p.Apply(ctx, e, observer)
		if done(); err != nil {
			return fmt.Errorf("nothing was installed: %w", err)
		}
	}
	var lines []stepLine
	for _, s := range p.Steps {
		lines = append(lines, stepLine{string(s.Action), s.Kind, s.Name})
	}
	if !p.Changes() {
		a.say("It is all installed already.")
	}
	return printListing(a, lines)
}
