package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/kits"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/grid"
	"tarn/tui/ui"
)

func (c *contents) ask() {
	it, _ := c.Selected()
	if it.object != nil {
		c.askObject(it.object)
		return
	}
	name := dialog.Text("Name", it.name).WithHelp("It reads and writes the kit's objects under the names that you gave them. Any that are missing are created.")
	c.openForm("Install "+it.name, []*dialog.Field{name}, kits.Choice{Item: it.name}, func(r *kits.Request) error {
		r.Choices[0].As = strings.TrimSpace(name.Value())
		return lake.ValidFileName("transform", r.Choices[0].As)
	})
}

func (c *contents) askAll() {
	space := dialog.Text("Data space", "").WithHelp("Where the objects go. Left empty, those that you have already made are used.")
	space.Placeholder = lake.DefaultSpace
	c.openForm("Install "+c.kit.Label, []*dialog.Field{space}, kits.Choice{}, func(r *kits.Request) error {
		r.Space = strings.TrimSpace(space.Value())
		return nil
	})
}

func (c *contents) askObject(o *kits.Object) {
	const other = "other…"
	name := dialog.Text("Name", o.Name).WithHelp("The kit's transforms will use the object under this name.")
	space := dialog.Text("Data space", lake.DefaultSpace).WithHelp("Objects of another space are written space.Object.")
	category := dialog.Choice("Category", dialog.Options(lake.CategoryNames...), string(o.Category)).WithHelp("Profile is for people and accounts, Engagement for events in time.")
	key := dialog.Choices("Primary key", grid.FieldOptions(o.Fields), o.Key).WithHelp("The fields that identify a row. A key is unique and never null.")
	key.Placeholder = "none"
	fields := []*dialog.Field{name, space, category, key, dialog.Heading("Field types")}
	var types []func() string
	for _, f := range o.Fields {
		names := slices.Clone(lake.TypeNames)
		if !slices.Contains(names, f.Type.String()) {
			names = append(names, f.Type.String())
		}
		common := dialog.Choice(f.Name, dialog.Options(append(names, other)...), f.Type.String()).WithHelp("The kit has it as " + f.Type.WithArticle() + ".")
		spelt := dialog.Text("  written as", f.Type.String()).WithHelp("As in decimal(12,4) or list<integer>.")
		spelt.Hidden = func() bool { return common.Value() != other }
		fields, types = append(fields, common, spelt), append(types, func() string {
			if spelt.Hidden() {
				return common.Value()
			}
			return spelt.Value()
		})
	}
	c.openForm("Create "+cmp.Or(o.Label, o.Name), fields, kits.Choice{Item: o.Name}, func(r *kits.Request) error {
		choice := &r.Choices[0]
		choice.As, choice.Space = strings.TrimSpace(name.Value()), strings.TrimSpace(space.Value())
		// An empty key is a choice too, which nil is not.
		choice.Category, choice.Key = lake.Category(category.Value()), append([]string{}, key.Values()...)
		for i, f := range o.Fields {
			t, err := lake.ParseType(types[i]())
			if err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
			choice.Types = append(choice.Types, lake.Field{Name: f.Name, Type: t})
		}
		return lake.Name{Space: choice.Space, Object: choice.As}.Validate()
	})
}

// openForm asks how to install one item, or with no item all of them, and then shows the plan for a yes.
func (c *contents) openForm(heading string, fields []*dialog.Field, choice kits.Choice, fill func(*kits.Request) error) {
	request := func() (r kits.Request) {
		if choice.Item != "" {
			r.Choices = []kits.Choice{choice}
		}
		return r
	}
	samples := dialog.Toggle("Sample rows", false).WithHelp("Load the kit's invented rows into its objects that have none.")
	if c.hasSamples(request()) {
		at := slices.IndexFunc(fields, func(f *dialog.Field) bool { return f.Label == "Field types" })
		fields = slices.Insert(fields, (at+len(fields)+1)%(len(fields)+1), samples)
	}
	form := &dialog.Form{Heading: heading, Verb: "continue", Fields: fields}
	form.Submit = func() error {
		r := request()
		r.SampleData = samples.On()
		if err := fill(&r); err != nil {
			return err
		}
		p, err := c.kit.Plan(c.Engine, r)
		if err != nil {
			return errors.New(strings.TrimSuffix(err.Error(), " with --as"))
		} else if !p.Changes() {
			return errors.New("that is installed already; give it another name or data space to have a second")
		}
		(&dialog.Confirm{Heading: heading + "?", Text: explain(p), Verb: "install", Yes: func() { c.apply(p, form) }}).Open(c.Shell)
		return dialog.ErrPending
	}
	form.Open(c.Shell)
}

func (c *contents) hasSamples(r kits.Request) bool {
	if len(r.Choices) > 0 && c.kit.Object(r.Choices[0].Item) != nil {
		return c.kit.Object(r.Choices[0].Item).Sample != ""
	}
	r.SampleData = true
	p, err := c.kit.Plan(c.Engine, r)
	return err != nil || slices.ContainsFunc(p.Steps, func(s kits.Step) bool { return s.Action == kits.Load })
}

func explain(p *kits.Plan) string {
	var lines []string
	for _, s := range p.Steps {
		line := string(s.Action) + " " + s.Kind + " " + s.Name
		switch s.Action {
		case kits.Create:
			lines = append(lines, "+ "+line)
		case kits.Load:
			lines = append(lines, "+ load sample rows into "+s.Name)
		case kits.Use:
			lines = append(lines, "! use your own "+s.Kind+" "+s.Name)
		default:
			lines = append(lines, "= "+line)
		}
	}
	// What changes comes first, where a long plan cannot push it out of view.
	slices.SortStableFunc(lines, func(a, b string) int { return int(a[0]) - int(b[0]) })
	return draw.Lines(lines...)
}

// apply leaves the form open to show a fault. Closing it turns the install back, if it is not too late.
func (c *contents) apply(p *kits.Plan, form *dialog.Form) {
	if c.saving.Running() {
		return
	}
	form.Closed = c.saving.Interrupt
	ui.Start(c.Shell, &c.saving, "Installing", func(ctx context.Context, progress *ui.Progress) (*catalog.Run, error) {
		return p.Apply(ctx, c.Engine, progress.Observe)
	}, func(_ *catalog.Run, err error) {
		waiting := c.Shell.Dialog() == ui.Screen(form)
		if c.Shell.Changed(); err != nil && waiting {
			form.Fail(fmt.Errorf("nothing was installed: %w", err))
			return
		} else if c.Shell.Fail(err) {
			return
		}
		c.Shell.Dismiss(form)
		if c.advance = true; waiting && len(p.Transforms) == 1 {
			c.OpenTransform(p.Transforms[0]) // its graph says more than a message would
			return
		}
		c.Shell.Done("Installed")
	})
}
