package install

import (
	"cmp"
	"context"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/catalog"
	"tarn/engine"
	"tarn/engine/plan"
	"tarn/kits"
	"tarn/lake"
	"tarn/tui/browse"
	"tarn/tui/dialog"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/transforms"
	"tarn/tui/ui"
)

// contents lists what a kit holds, and what of it the workspace has.
type contents struct {
	list.Page[item]
	*Installer
	survey
	kit     *kits.Kit
	reading ui.Task
	// advance moves the cursor to the next thing to install, once the list is read.
	advance bool
}

// survey is how a kit stands in the workspace.
type survey struct {
	items []item
	// own are the user's objects that no kit made.
	own []string
	// version is the one that is installed, or "".
	version string
}

// item is an object or a transform of a kit.
type item struct {
	name      string
	object    *kits.Object
	transform *catalog.Transform
	use       plan.Use
	// installed is its name in the workspace, or "".
	installed string
	// rows counts those of the object that stands for it.
	rows int64
}

func isOtherVersion(c *contents) bool { return c.version != "" && c.version != c.kit.Version }

func isNew(c *contents) bool {
	it, ok := c.Selected()
	return ok && it.installed == ""
}

func isInstalled(c *contents) bool {
	it, _ := c.Selected()
	return it.installed != ""
}

var contentsKeys = ui.NewTable("A kit", []ui.Row[*contents]{
	{Keys: "enter i", Label: "install", Help: "Create the object or install the transform, after a form", Place: ui.Footer, Writes: true, When: isNew, Run: (*contents).ask},
	{Keys: "enter", Label: "open", Help: "Show the installed object or transform", Place: ui.Footer, When: isInstalled, Run: (*contents).open},
	{Keys: "i", Label: "install again", Help: "Install another copy, under another name", Place: ui.Footer, Writes: true, When: isInstalled, Run: (*contents).ask},
	{Keys: "I", Label: "install all", Help: "Install everything in the kit that the workspace lacks", Place: ui.Footer, Writes: true, Run: (*contents).askAll},
	{Keys: "U", Label: "upgrade", Help: "Move the installed kit to this version, keeping your edits", Place: ui.Footer, Writes: true, When: isOtherVersion, Run: func(c *contents) { c.upgrade(c.kit) }},
	{Keys: "t", Label: "definition", Help: "Show the transform's text", When: func(c *contents) bool { it, _ := c.Selected(); return it.transform != nil }, Run: func(c *contents) {
		it, _ := c.Selected()
		c.Shell.Push(dialog.NewPager(c.Shell, it.name, string(it.transform.Source)))
	}},
})

func (in *Installer) newContents(kit *kits.Kit) *contents {
	c := &contents{Installer: in, kit: kit, advance: true}
	c.Heading, c.Detail, c.DetailHeight, c.Activate = kit.Label+" "+kit.Version, describeItem, 8, func() { c.Shell.Press("enter") }
	c.Group = func(it item) string {
		if it.object != nil {
			return "Objects"
		}
		return "Transforms"
	}
	c.Columns = []list.Column[item]{
		{Title: "Name", Text: item.title},
		{Title: "In this workspace", Text: item.status, Style: item.look},
	}
	return c
}

func (it item) title() string {
	if it.object != nil && it.object.Label != "" {
		return it.object.Label
	}
	return it.name
}

func (it item) status() string {
	switch it.installed {
	case "":
		return "not installed"
	case it.name:
		return "✓ installed"
	}
	return "✓ as " + it.installed
}

func (it item) look() lipgloss.Style {
	if it.installed == "" {
		return style.Muted
	}
	return style.Success
}

func describeItem(it item, width, height int) (string, []string) {
	if it.object != nil {
		return browse.Describe(&lake.Object{Name: it.object.FullName(), Definition: it.object.Definition}, width, height)
	}
	return it.name + " · " + lake.Counted(len(it.transform.Nodes), "node"), transforms.Describe(it.transform, it.use, width)
}

func (c *contents) Title() string        { return c.kit.Name }
func (c *contents) Actions() []ui.Action { return c.Page.Actions(contentsKeys.Bind(c)...) }
func (c *contents) Close()               { c.reading.Cancel() }

func (c *contents) View(width, height int) string {
	switch it, ok := c.Selected(); {
	case !ok:
	case c.Shell.Unwritable != "":
		c.Hint = strings.ToUpper(c.Shell.Unwritable[:1]) + c.Shell.Unwritable[1:] + "."
	case isOtherVersion(c):
		c.Hint = "Version " + c.version + " is installed. U moves to this one."
	case it.installed != "":
		c.Hint = "This is installed. Enter opens it."
	case it.object != nil:
		c.Hint = "Enter creates this object. You can change its name, types and key first."
	default:
		c.Hint = "Enter installs this transform, and opens it as a graph."
	}
	return c.Page.View(width, height)
}

func (c *contents) Refresh() {
	ui.Start(c.Shell, &c.reading, "Reading the workspace", func(context.Context, *ui.Progress) (survey, error) {
		return surveyOf(c.Engine, c.kit)
	}, func(s survey, err error) {
		c.Shell.Fail(err)
		c.survey = s
		if c.SetItems(s.items); c.advance {
			c.Select(func(it item) bool { return it.installed == "" })
		}
		c.advance = false
	})
}

func surveyOf(e *engine.Engine, kit *kits.Kit) (s survey, err error) {
	for i, o := range kit.Objects {
		s.items = append(s.items, item{name: o.Name, object: &kit.Objects[i]})
	}
	for _, t := range kit.Transforms {
		s.items = append(s.items, item{name: t.Name, transform: t})
	}
	if e.Workspace == nil {
		return s, nil
	}
	snapshot, err := e.Snapshot()
	if err != nil {
		return s, err
	}
	objects, _ := snapshot.Objects() // one that cannot be read cannot stand for anything
	for _, o := range objects {
		if o.Origin == "" {
			s.own = append(s.own, o.Name.String())
		}
	}
	receipt, err := kits.FindReceipt(e.Workspace, kit.Name)
	if err != nil {
		return s, err
	}
	receipt = cmp.Or(receipt, &kits.Receipt{})
	s.version = receipt.Version
	for i := range s.items {
		it := &s.items[i]
		if it.transform != nil {
			it.use = plan.Uses(it.transform, snapshot)
			for _, name := range append(receipt.Copies(it.name), it.name) {
				if t, absent := e.Workspace.Transform(name); absent == nil {
					it.installed = t.Name
				}
			}
		} else if own, _ := snapshot.Object(receipt.StandIn(it.name)); own != nil {
			it.installed, it.rows = own.Name.String(), own.Files.Rows()
		} else if o, err := it.object.Installed(snapshot); err != nil {
			return s, err
		} else if o != nil {
			if it.rows = o.Files.Rows(); o.Origin == it.object.Origin {
				it.installed = o.Name.String()
			}
		}
	}
	return s, nil
}

func (c *contents) open() {
	if it, _ := c.Selected(); it.object != nil {
		c.OpenObject(it.installed)
	} else {
		c.OpenTransform(it.installed)
	}
}
