package install

import (
	"maps"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/kits"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// conflicts has the user settle, item by item, what both she and the kit have changed.
type conflicts struct {
	list.Page[kits.Conflict]
	change  *change
	request kits.Request
	all     []kits.Conflict
}

var conflictKeys = ui.NewTable("Conflicts of an upgrade", []ui.Row[*conflicts]{
	{Keys: "m", Label: "keep mine", Help: "Where both changed this item, keep your change", Place: ui.Footer, Unavailable: (*conflicts).NoSelection, Run: func(c *conflicts) { c.settle(kits.Mine) }},
	{Keys: "t", Label: "take the kit's", Help: "Where both changed this item, take the kit's change", Place: ui.Footer, Unavailable: (*conflicts).NoSelection, Run: func(c *conflicts) { c.settle(kits.Theirs) }},
	{Keys: "v", Label: "view", Help: "Show all of this item's conflicts", Place: ui.Footer, Unavailable: (*conflicts).NoSelection, Run: func(c *conflicts) {
		it, _ := c.Selected()
		c.change.Shell.Push(dialog.NewPager(c.change.Shell, it.Item, it.Text))
	}},
	{Keys: "enter", Label: "continue", Help: "Show the plan, once every item is settled", Place: ui.Footer, Unavailable: (*conflicts).unfinished, Run: func(c *conflicts) {
		c.change.Shell.Pop()
		c.change.plan(c.request)
	}},
})

func (c *change) newConflicts(r kits.Request, all []kits.Conflict) *conflicts {
	r.Prefer = maps.Collect(maps.All(r.Prefer))
	s := &conflicts{change: c, request: r, all: all}
	s.Heading, s.Detail, s.DetailHeight = c.heading, describeConflict, 14
	s.Hint = "You and the kit changed the same thing. The other changes on both sides are kept."
	s.Columns = []list.Column[kits.Conflict]{
		{Title: "Item", Text: func(it kits.Conflict) string { return it.Item }},
		{Title: "Who wins", Text: func(it kits.Conflict) string {
			return map[kits.Side]string{"": "not settled", kits.Mine: "✓ yours", kits.Theirs: "✓ the kit's"}[r.Prefer[it.Item]]
		}, Style: func(it kits.Conflict) lipgloss.Style {
			if s.open(it) {
				return style.Warning
			}
			return style.Success
		}},
	}
	s.SetItems(all)
	return s
}

func describeConflict(it kits.Conflict, width, _ int) (_ string, lines []string) {
	for _, line := range strings.Split(it.Text, "\n") {
		wrapped := draw.WrapData(line, width)
		if kits.IsMarker(line) {
			wrapped = draw.Styled(style.Accent, wrapped)
		}
		lines = append(lines, wrapped...)
	}
	return it.Item, lines
}

func (c *conflicts) Title() string        { return "conflicts" }
func (c *conflicts) Actions() []ui.Action { return c.Page.Actions(conflictKeys.Bind(c)...) }

func (c *conflicts) open(it kits.Conflict) bool { return c.request.Prefer[it.Item] == "" }

func (c *conflicts) unfinished() string {
	if slices.ContainsFunc(c.all, c.open) {
		return "settle each item first, with m or t"
	}
	return ""
}

func (c *conflicts) settle(side kits.Side) {
	it, _ := c.Selected()
	c.request.Prefer[it.Item] = side
	c.SetItems(c.all)
	c.Select(c.open)
}
