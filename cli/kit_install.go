package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tarn/engine"
	"tarn/kits"
	"tarn/lake"
)

type stepLine struct {
	Action string `csv:"action"`
	Kind   string `csv:"kind"`
	Name   string `csv:"name"`
	Note   string `csv:"note"`
}

// kitChange is an install or an upgrade, as its flags ask for it.
type kitChange struct {
	kits.Request
	plan func(*kits.Kit, context.Context, *engine.Engine, kits.Request) (*kits.Plan, error)
	// done is "installed" or "upgraded", and idle what to say if there is nothing to do.
	done, idle  string
	dryRun, yes bool
}

func (k *kitChange) flags(c *cobra.Command) {
	k.Map = map[string]string{}
	pairFlag(c, "map", "use your own object or field, as `KIT'S=YOURS`; a field is OBJECT.FIELD, and with nothing after = is done without", func(from, to string) error {
		k.Map[from] = to
		return nil
	})
	flags := c.Flags()
	flags.BoolVar(&k.AddFields, "add-fields", false, "add to your own objects the fields that the kit needs and they lack")
	flags.BoolVar(&k.SampleData, "sample-data", false, "load the sample rows into the kit's empty objects")
	flags.BoolVar(&k.dryRun, "dry-run", false, "print the plan, and change nothing")
	flags.BoolVarP(&k.yes, "yes", "y", false, "on a terminal, go ahead without asking")
}

func (a *app) kitInstallCommand() *cobra.Command {
	change := kitChange{plan: (*kits.Kit).Plan, done: "installed", idle: "It is all installed already."}
	var choice kits.Choice
	c := &cobra.Command{
		Use:   "install KIT [ITEM...]",
		Short: "Create a kit's objects and transforms",
		Long: "Prints a plan, then installs the named items, or all of them, with whatever they need: all or nothing.\n" +
			"Nothing of yours is overwritten without --replace, and no row ever is.\n" + kitSources,
		Example: "  tarn kit install resort-guests --sample-data\n  tarn kit install resort-guests \"Guest Home Phone Numbers\" --as \"Home Phones\" --space crm\n" +
			"  tarn kit install fundraising \"Big Gift Count\" --map GiftTransaction=Gifts --map GiftTransaction.Amount=Value\n" +
			"  tarn kit install https://example.com/team/kits.git#v2:billing\n  tarn kit install force-app/main/default --dry-run",
		Args: arguments(1, -1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 && (choice.As != "" || choice.Key != nil || choice.Types != nil) || len(args) == 1 && choice.Category != "" {
				return errors.New("--as, --key and --type change one item, and --category the items named; name it after the kit")
			}
			return nil
		},
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			for _, choice.Item = range args[1:] {
				change.Choices = append(change.Choices, choice)
			}
			return a.changeKit(ctx, e, args[0], change)
		}),
	}
	change.flags(c)
	flags := c.Flags()
	flags.StringVar(&choice.As, "as", "", "give the item another `NAME`")
	flags.StringVar(&change.Space, "space", "", "the data `SPACE` of the objects")
	categoryFlag(c, &choice.Category, "the category of the object")
	namesFlag(c, &choice.Key, "key", "the primary key of the object, as `A,B`")
	fieldsFlag(c, &choice.Types, "type", "change the type of a field, as `FIELD=TYPE`")
	flags.BoolVar(&change.Replace, "replace", false, "overwrite the transforms, feeds and files that differ from the kit's")
	return c
}

func (a *app) kitUpgradeCommand() *cobra.Command {
	change := kitChange{plan: (*kits.Kit).PlanUpgrade, done: "upgraded", idle: "It is up to date."}
	c := &cobra.Command{
		Use:   "upgrade KIT",
		Short: "Move to another version of an installed kit, keeping your edits",
		Long: "Takes what the kit has changed and keeps what you have. Where you both changed the same thing, it shows the\n" +
			"conflict and changes nothing until --prefer settles it. An installed kit's name stands for where it came from.\n" + kitSources,
		Example: "  tarn kit upgrade billing\n  tarn kit upgrade ../billing-2.zip --prefer mine --prefer \"Monthly Totals=kit\"",
		Args:    arguments(1, 1),
		RunE: a.inWorkspace(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.changeKit(ctx, e, args[0], change)
		}),
	}
	change.flags(c)
	change.Prefer = map[string]kits.Side{}
	c.Flags().Func("prefer", "who wins conflicts, in one item or in the rest, as `[ITEM=]mine|kit`", func(text string) error {
		at, side := strings.LastIndex(text, "="), ""
		err := choice(&side, string(kits.Mine), string(kits.Theirs)).Set(text[at+1:])
		change.Prefer[text[:max(at, 0)]] = kits.Side(side)
		return err
	})
	return c
}

func (a *app) changeKit(ctx context.Context, e *engine.Engine, source string, change kitChange) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("nothing was %s: %w", change.done, err)
		}
	}()
	kit, err := kits.OpenIn(ctx, e.Workspace, source)
	if err != nil {
		return err
	}
	asking := a.canAsk() && !change.yes
	p, err := change.plan(kit, ctx, e, change.Request)
	for mismatch := (*kits.Mismatch)(nil); asking && errors.As(err, &mismatch); {
		if err = a.askForMapping(ctx, mismatch, &change.Request); err != nil {
			break
		}
		p, err = change.plan(kit, ctx, e, change.Request)
	}
	if err != nil {
		return err
	}
	if err := a.printPlan(kit, p); err != nil {
		return err
	}
	if !p.Changes() {
		a.say("%s", change.idle)
		return nil
	} else if change.dryRun {
		return nil
	}
	if asking {
		if answer, err := a.ask(ctx, "Go ahead? [y/N] "); !lake.HasName([]string{"y", "yes"}, strings.TrimSpace(answer)) {
			return cmp.Or(ctx.Err(), err, errors.New("the answer was not yes"))
		}
	}
	observer, done := a.progress()
	_, err = p.Apply(ctx, e, observer)
	if done(); err == nil {
		a.say("%s %s is %s.", kit.Name, kit.Version, change.done)
	}
	return err
}

// printPlan prints the steps, and fails if there are conflicts.
func (a *app) printPlan(kit *kits.Kit, p *kits.Plan) error {
	var lines []stepLine
	for _, s := range p.Steps {
		lines = append(lines, stepLine{string(s.Action), s.Kind, s.Name, s.Note})
	}
	if err := printListing(a, lines); err != nil {
		return err
	}
	a.sayNotes(kit)
	for _, c := range p.Conflicts {
		a.say("\nIn %s:\n%s", c.Item, c.Text)
	}
	if len(p.Conflicts) > 0 {
		return fmt.Errorf("there are conflicts in %s; edit yours, or settle them with --prefer mine, --prefer kit or --prefer ITEM=mine", english.Plural(len(p.Conflicts), "item", ""))
	}
	return nil
}

// askForMapping asks what stands for each field that the user's objects lack.
func (a *app) askForMapping(ctx context.Context, mismatch *kits.Mismatch, request *kits.Request) error {
	a.say("Your objects lack what the kit needs. Name your field, or answer + to add the kit's or - to do without it.")
	for _, g := range mismatch.Gaps {
		prompt := fmt.Sprintf("%s has no %s", g.Own, g.Lacking())
		if g.Relationship == "" && len(g.Spare) > 0 {
			prompt += "; it has " + strings.Join(g.Spare.Names(), ", ")
		}
		for settled := false; !settled; {
			answer, err := a.ask(ctx, fmt.Sprintf("%s [%s]: ", prompt, cmp.Or(g.Likely, "+")))
			if errors.Is(err, io.EOF) {
				return mismatch
			} else if err != nil {
				return err
			}
			switch answer = cmp.Or(strings.TrimSpace(answer), g.Likely, "+"); {
			case answer == "+":
				request.Add, settled = append(request.Add, g.Key()), true
			case g.Relationship != "":
				return mismatch
			case answer == "-":
				request.Map[g.Key()], settled = "", true
			case g.Spare.Index(answer) >= 0:
				request.Map[g.Key()], settled = answer, true
			}
		}
	}
	return nil
}
