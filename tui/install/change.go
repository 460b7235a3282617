package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/engine"
	"tarn/kits"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/ui"
)

// change leads an install or an upgrade from its plan, through any mapping and conflicts, to a yes.
type change struct {
	*Installer
	kit     *kits.Kit
	planner func(*kits.Kit, context.Context, *engine.Engine, kits.Request) (*kits.Plan, error)
	// verb is "install" or "upgrade", doing and done its other forms, and idle what to say of a plan that changes nothing.
	heading, verb, doing, done, idle string
	// finish is called once the plan is applied. watched is false if the user has moved on.
	finish func(p *kits.Plan, watched bool)
	// form, if not nil, stays open to show a fault. Closing it turns the work back, if it is not too late.
	form             *dialog.Form
	planning, saving ui.Task
}

func (in *Installer) upgrade(kit *kits.Kit) {
	c := &change{
		Installer: in, kit: kit, planner: (*kits.Kit).PlanUpgrade, heading: "Upgrade " + kit.Label + " to " + kit.Version,
		verb: "upgrade", doing: "Upgrading", done: "upgraded", idle: kit.Name + " is up to date",
		finish: func(*kits.Plan, bool) { in.Shell.Done("Upgraded " + kit.Name + " to " + kit.Version) },
	}
	c.plan(kits.Request{})
}

// ask opens a form in place of the last one, and plans the request that it makes.
func (c *change) ask(heading string, fields []*dialog.Field, request func() (kits.Request, error)) {
	c.dismiss()
	c.form = &dialog.Form{Heading: heading, Verb: "continue", Fields: fields, Closed: func() { c.planning.Cancel(); c.saving.Interrupt() }}
	c.form.Submit = func() error {
		r, err := request()
		if err == nil && !c.saving.Running() {
			c.plan(r)
		}
		return cmp.Or(err, dialog.ErrPending)
	}
	c.form.Open(c.Shell)
}

func (c *change) dismiss() {
	if c.form != nil {
		c.Shell.Dismiss(c.form)
	}
	c.form = nil
}

func (c *change) watched() bool { return c.form != nil && c.Shell.Dialog() == ui.Screen(c.form) }

func (c *change) fail(err error) {
	if c.watched() {
		c.form.Fail(err)
	} else {
		c.Shell.Fail(err)
	}
}

func (c *change) plan(r kits.Request) {
	ui.Start(c.Shell, &c.planning, "Working out the plan", func(ctx context.Context, _ *ui.Progress) (*kits.Plan, error) {
		return c.planner(c.kit, ctx, c.Engine, r)
	}, func(p *kits.Plan, err error) {
		switch mismatch, _ := errors.AsType[*kits.Mismatch](err); {
		case mismatch != nil:
			c.askMapping(r, mismatch.Gaps)
		case err != nil:
			c.fail(unflagged(err))
		case len(p.Conflicts) > 0:
			c.dismiss()
			c.Shell.Push(c.newConflicts(r, p.Conflicts))
		case !p.Changes() && c.form == nil:
			c.Shell.Done(c.idle)
		case !p.Changes():
			c.fail(errors.New(c.idle))
		default:
			(&dialog.Confirm{Heading: c.heading + "?", Text: explain(p, c.kit.Notes), Verb: c.verb, Yes: func() { c.apply(p) }}).Open(c.Shell)
		}
	})
}

// askMapping asks what stands for each field that the user's objects lack.
func (c *change) askMapping(base kits.Request, gaps []kits.Gap) {
	const add, without = "+ add it", "− do without it"
	slices.SortStableFunc(gaps, func(a, b kits.Gap) int { return strings.Compare(a.Own, b.Own) })
	var fields, answers []*dialog.Field
	for i, g := range gaps {
		if i == 0 || g.Own != gaps[i-1].Own {
			fields = append(fields, dialog.Heading("In your "+g.Own))
		}
		options, help := dialog.Options(add), "Your "+g.Own+" has no "+g.Lacking()+"."
		if g.Relationship == "" {
			options, help = slices.Concat(grid.FieldOptions(g.Spare), options, dialog.Options(without)), help+" Space picks the one that stands for it."
		}
		answer := dialog.Choice(g.Field.Name+g.Relationship, options, cmp.Or(g.Likely, add)).WithHelp(help)
		fields, answers = append(fields, answer), append(answers, answer)
	}
	c.ask("Match the kit's fields to yours", fields, func() (kits.Request, error) {
		r := base
		r.Map, r.Add = maps.Collect(maps.All(base.Map)), slices.Clone(base.Add)
		for i, g := range gaps {
			switch answer := answers[i].Value(); answer {
			case add:
				r.Add = append(r.Add, g.Key())
			case without:
				r.Map[g.Key()] = ""
			default:
				r.Map[g.Key()] = answer
			}
		}
		return r, nil
	})
}

// explain lists first what touches the user's own things, then what is new, then what stays.
func explain(p *kits.Plan, notes []string) string {
	var lines []string
	for _, s := range p.Steps {
		line := string(s.Action) + " " + s.Kind + " " + s.Name
		switch s.Action {
		case kits.Create:
			line = "+ " + line
		case kits.Load:
			line = "+ load sample rows into " + s.Name
		case kits.Keep:
			line = "= " + line
		default:
			line = "! " + line
		}
		lines = append(lines, strings.TrimSuffix(line+": "+s.Note, ": "))
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(a[0], b[0]) })
	for _, note := range notes {
		lines = append(lines, "Note: "+note)
	}
	return draw.Lines(lines...)
}

func (c *change) apply(p *kits.Plan) {
	ui.Start(c.Shell, &c.saving, c.doing, func(ctx context.Context, progress *ui.Progress) (*catalog.Run, error) {
		return p.Apply(ctx, c.Engine, progress.Observe)
	}, func(_ *catalog.Run, err error) {
		watched := c.watched()
		if c.Shell.Changed(); err != nil {
			c.fail(fmt.Errorf("nothing was %s: %w", c.done, err))
			return
		}
		c.dismiss()
		c.finish(p, watched)
	})
}

// unflagged rewords advice that names a command's flags.
func unflagged(err error) error {
	return errors.New(strings.NewReplacer(" with --as", "", "with --replace", "by switching Replace on", "`tarn kit upgrade`", "U").Replace(err.Error()))
}
