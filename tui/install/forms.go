package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tarn/kits"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/grid"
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
	name := dialog.Text("Name", o.FullName().Object).WithHelp("The kit's transforms will use the object under this name.")
	space := dialog.Text("Data space", o.FullName().Space).WithHelp("Objects of another space are written space.Object.")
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
	it, _ := c.Selected()
	involved := c.involved(choice)
	samples := dialog.Toggle("Sample rows", false).WithHelp("Load the kit's sample rows into its objects that have none.")
	if slices.ContainsFunc(involved, func(o item) bool { return o.object.Sample != "" && (o.rows == 0 || o.name == choice.Item) }) {
		at := slices.IndexFunc(fields, func(f *dialog.Field) bool { return f.Label == "Field types" })
		fields = slices.Insert(fields, (at+len(fields)+1)%(len(fields)+1), samples)
	}
	replace, standIns := dialog.Toggle("Replace", false).WithHelp("Overwrite your transforms, feeds and files where they differ from the kit's."), map[string]*dialog.Field{}
	if choice.Item == "" && slices.ContainsFunc(c.items, func(it item) bool { return it.transform != nil && it.installed != "" }) || choice.Item != "" && it.transform != nil && it.installed != "" {
		fields = append(fields, replace)
	}
	const kitsOwn = "the kit's"
	for _, o := range involved {
		if len(c.own) == 0 || c.kit.Object(choice.Item) != nil || o.installed != "" {
			continue
		} else if len(standIns) == 0 {
			fields = append(fields, dialog.Heading("Objects"))
		}
		options, value := dialog.Options(append([]string{kitsOwn}, c.own...)...), kitsOwn
		if at := slices.IndexFunc(c.own, func(name string) bool { return lake.SameName(name, o.name) }); at >= 0 {
			options, value = options[1:], c.own[at]
		}
		standIns[o.name] = dialog.Choice(o.name, options, value).WithHelp("Space picks an object of your own to stand for it. Its fields are matched next.")
		fields = append(fields, standIns[o.name])
	}
	c.newChange(heading).ask(heading, fields, func() (kits.Request, error) {
		r := kits.Request{SampleData: samples.On(), Replace: replace.On(), Map: map[string]string{}}
		if choice.Item != "" {
			r.Choices = []kits.Choice{choice}
		}
		for object, own := range standIns {
			if own.Value() != kitsOwn && !lake.SameName(own.Value(), object) {
				r.Map[object] = own.Value()
			}
		}
		err := fill(&r)
		return r, err
	})
}

// involved returns the kit's objects that a choice is, or uses.
func (c *contents) involved(choice kits.Choice) []item {
	it, _ := c.Selected()
	return slices.DeleteFunc(slices.Clone(c.items), func(o item) bool {
		return o.object == nil || choice.Item != "" && o.name != choice.Item && !slices.ContainsFunc(slices.Concat(it.use.Reads, it.use.Writes), o.object.FullName().Same)
	})
}

func (c *contents) newChange(heading string) *change {
	return &change{
		Installer: c.Installer, kit: c.kit, planner: (*kits.Kit).Plan, heading: heading, verb: "install", doing: "Installing", done: "installed",
		idle: "that is installed already; give it another name or data space to have a second",
		finish: func(p *kits.Plan, watched bool) {
			if c.advance = true; watched && len(p.Transforms) == 1 {
				c.OpenTransform(p.Transforms[0]) // its graph says more than a message would
			} else {
				c.Shell.Done("Installed")
			}
		},
	}
}
