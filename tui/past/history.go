package past

import (
	"context"
	"fmt"
	"strconv"

	"tarn/catalog"
	"tarn/engine"
	"tarn/lake"
	"tarn/tui/changes"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/runs"
	"tarn/tui/ui"
)

// mostVersions is how many of the latest the history lists.
const mostVersions = 2000

type version struct {
	lake.Version
	// run is nil if its record is gone, or another tool wrote the version.
	run *catalog.Run
}

// history lists the versions of one object.
type history struct {
	list.Page[version]
	*Keeper
	name   lake.Name
	object *lake.Object
	task   ui.Task
}

var historyKeys = ui.NewTable("An object's history", []ui.Row[*history]{
	{Keys: "enter", Label: "browse", Help: "Show the rows as of this version; Q there queries them", Place: ui.Footer, Unavailable: (*history).NoSelection, Run: (*history).browse},
	{Keys: "d", Label: "show changes", Help: "Show the rows that this version changed", Place: ui.Footer, Unavailable: (*history).NoSelection, Run: func(h *history) {
		h.compare(h.selected().Number-1, h.selected().Number)
	}},
	{Keys: "D", Label: "compare with now", Help: "Compare this version with the latest", Unavailable: (*history).NoSelection, Run: func(h *history) { h.compare(h.selected().Number, h.object.Version) }},
	{Keys: "L", Label: "show run", Help: "Show the record of the run that wrote this version", Place: ui.Footer, Unavailable: (*history).noRun, Run: func(h *history) { h.Runner.Show(h.selected().run) }},
	{Keys: "U", Label: "restore", Help: "Give the object this version's rows and fields again, as a new version", Place: ui.Footer, Writes: true, Unavailable: (*history).NoSelection, Run: func(h *history) {
		h.Runner.Restore(h.versionName())
	}},
})

func (k *Keeper) showHistory(name lake.Name) {
	h := &history{Keeper: k, name: name}
	h.Heading, h.Activate = "Versions of "+name.String(), h.browse
	h.Columns = []list.Column[version]{
		{Title: "Version", Right: true, Text: func(v version) string { return strconv.FormatInt(v.Number, 10) }},
		{Title: "Run", Right: true, Text: func(v version) string { return v.Run }},
		{Title: "What", Find: true, Text: func(v version) string { return v.Operation }},
		{Title: "Changes", Text: h.changes},
		{Title: "Written", Text: func(v version) string { return draw.When(v.Time) }, Style: list.Muted[version]},
	}
	k.Shell.Push(h)
}

func (h *history) changes(v version) string {
	var counts catalog.Counts
	for i := 0; v.run != nil && i < len(v.run.Outputs); i++ {
		if out := v.run.Outputs[i]; lake.SameName(out.Object, h.name.String()) {
			counts.Add(out.Counts)
		}
	}
	return runs.Changes(counts)
}

func (h *history) Refresh() {
	type read struct {
		object   *lake.Object
		versions []version
	}
	ui.Start(h.Shell, &h.task, "Reading the history", func(context.Context, *ui.Progress) (r read, err error) {
		snapshot, err := h.Engine.Snapshot()
		if err == nil {
			r.object, err = engine.ObjectOrDropped(snapshot, h.name.String())
		}
		if err != nil {
			return r, err
		}
		versions, err := r.object.History(r.object.Version + 1 - mostVersions)
		for _, v := range versions {
			run, _ := h.Engine.Workspace.Run(v.Run) // the log alone says enough
			r.versions = append(r.versions, version{v, run})
		}
		return r, err
	}, func(r read, err error) {
		h.Shell.Fail(err) // the versions that can be read are listed all the same
		grown := h.object != nil && r.object != nil && r.object.Version > h.object.Version
		h.object = r.object
		if h.SetItems(r.versions); grown {
			h.Select(func(v version) bool { return v.Number == r.object.Version })
		}
	})
}

func (h *history) selected() version {
	v, _ := h.Selected()
	return v
}

func (h *history) versionName() string { return fmt.Sprintf("%s@%d", h.name, h.selected().Number) }
func (h *history) browse()             { h.OpenObject(h.versionName()) }

func (h *history) noRun() string {
	if h.selected().run == nil {
		return "no record of its run is kept"
	}
	return ""
}

func (h *history) compare(from, to int64) {
	if d, err := engine.Between(h.object, from, to); !h.Shell.Fail(err) {
		h.Shell.Push(changes.New(h.Shell, h.Engine, d))
	}
}

func (h *history) Title() string        { return "History of " + h.name.String() }
func (h *history) Actions() []ui.Action { return h.Page.Actions(historyKeys.Bind(h)...) }
func (h *history) Close()               { h.task.Cancel() }

// dropped lists the objects that can be brought back.
type dropped struct {
	list.Page[*lake.Object]
	*Keeper
	task ui.Task
}

var droppedKeys = ui.NewTable("Dropped objects", []ui.Row[*dropped]{
	{Keys: "enter U", Label: "bring back", Help: "Restore the object as it was when it was dropped", Place: ui.Footer, Writes: true, Unavailable: (*dropped).NoSelection, Run: func(d *dropped) {
		d.Runner.Restore(d.name().String())
	}},
	{Keys: "H", Label: "show history", Help: "List the object's versions", Place: ui.Footer, Unavailable: (*dropped).NoSelection, Run: func(d *dropped) { d.showHistory(d.name()) }},
})

func (k *Keeper) showDropped() {
	d := &dropped{Keeper: k}
	d.Heading, d.Activate = "Dropped objects", func() { k.Shell.Press("enter") }
	d.Empty, d.Advice = "No dropped objects", "One that is dropped can be brought back from here until it is vacuumed."
	d.Columns = []list.Column[*lake.Object]{
		{Title: "Name", Text: func(o *lake.Object) string { return o.Name.String() }},
		{Title: "Dropped", Text: func(o *lake.Object) string { return draw.When(o.Written) }, Style: list.Muted[*lake.Object]},
	}
	k.Shell.Push(d)
}

func (d *dropped) name() lake.Name {
	o, _ := d.Selected()
	return o.Name
}

func (d *dropped) Refresh() {
	ui.Start(d.Shell, &d.task, "Reading objects", func(context.Context, *ui.Progress) ([]*lake.Object, error) {
		snapshot, err := d.Engine.Snapshot()
		if err != nil {
			return nil, err
		}
		return snapshot.Dropped(), nil
	}, func(all []*lake.Object, err error) {
		d.Shell.Fail(err)
		d.SetItems(all)
	})
}

func (d *dropped) Title() string        { return "Dropped" }
func (d *dropped) Actions() []ui.Action { return d.Page.Actions(droppedKeys.Bind(d)...) }
func (d *dropped) Close()               { d.task.Cancel() }
