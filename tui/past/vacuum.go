package past

import (
	"context"
	"errors"
	"slices"

	"tarn/engine"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/ui"
)

// vacuum lists what a vacuum would remove, and removes exactly that.
type vacuum struct {
	list.Page[lake.Litter]
	*Keeper
	keep  string
	files lake.Files
	task  ui.Task
}

var vacuumKeys = ui.NewTable("Vacuum", []ui.Row[*vacuum]{
	{Keys: "enter V", Label: "remove", Help: "Remove the files that are listed, after asking", Place: ui.Footer, Unavailable: (*vacuum).nothing, Run: (*vacuum).ask},
	{Keys: "e", Label: "keep", Help: "Change how long replaced versions stay", Place: ui.Footer, Run: (*vacuum).askKeep},
})

func (k *Keeper) showVacuum() {
	v := &vacuum{Keeper: k, keep: engine.DefaultKeep}
	v.Empty, v.Advice = "Nothing to remove", "Press e to keep replaced versions for less time."
	v.Columns = []list.Column[lake.Litter]{
		{Title: "Object", Text: func(l lake.Litter) string { return l.Object.String() }},
		{Title: "Files", Right: true, Text: func(l lake.Litter) string { return draw.Count(int64(len(l.Files))) }},
		{Title: "Size", Right: true, Text: func(l lake.Litter) string { return draw.Bytes(l.Files.Size()) }},
	}
	k.Shell.Push(v)
}

func (v *vacuum) nothing() string {
	if v.task.Running() {
		return "the files are still being listed"
	} else if len(v.files) == 0 {
		return "there is nothing to remove"
	}
	return ""
}

func (v *vacuum) Refresh() { v.sweep("Looking for old files", nil) }

// sweep lists the files, and removes them if they are just those that were agreed to.
func (v *vacuum) sweep(label string, agreed lake.Files) {
	keep, _ := engine.ParseKeep(v.keep) // it was checked when typed
	removing := false
	ui.Start(v.Shell, &v.task, label, func(ctx context.Context, progress *ui.Progress) (found lake.Vacuum, err error) {
		err = v.Engine.Vacuum(ctx, keep, progress.Observe, func(planned lake.Vacuum) bool {
			found, removing = planned, agreed != nil && slices.Equal(planned.Files().Paths(), agreed.Paths())
			return removing
		})
		return found, err
	}, func(found lake.Vacuum, err error) {
		if removing {
			v.Refresh()
		} else {
			v.show(found)
		}
		switch {
		case removing && errors.Is(err, context.Canceled):
			v.Shell.Warn("Stopped part way; every object is as it was")
		case v.Shell.Fail(err):
		case removing:
			v.Shell.Done("Removed " + size(agreed))
		case agreed != nil:
			v.Shell.Warn("The list has changed meanwhile, so nothing was removed")
		}
	})
}

func size(files lake.Files) string {
	return lake.Counted(len(files), "file") + ", " + draw.Bytes(files.Size())
}

func (v *vacuum) age() string {
	if keep, _ := engine.ParseKeep(v.keep); keep == 0 {
		return "at any time"
	}
	return "more than " + v.keep + " ago"
}

func (v *vacuum) show(found lake.Vacuum) {
	v.files, v.Hint = found.Files(), ""
	v.Heading = "Replaced " + v.age() + " · " + size(v.files)
	if found.HeldBack {
		v.Hint = "Some versions stay for now, as another tarn may be reading them."
	}
	v.SetItems(found.Litter)
}

func (v *vacuum) ask() {
	agreed := v.files
	(&dialog.Confirm{
		Heading: "Remove " + size(agreed) + "?", Verb: "remove", Yes: func() { v.sweep("Removing", agreed) },
		Text: "No object changes. Whatever was replaced or dropped " + v.age() + " can no longer be read or gone back to. This cannot be undone.",
	}).Open(v.Shell)
}

func (v *vacuum) askKeep() {
	(&dialog.Prompt{Heading: "Keep replaced versions for", Value: v.keep, Help: "A time such as 0, 36h or 30d.", Submit: func(text string) error {
		_, err := engine.ParseKeep(text)
		if err == nil {
			v.keep = text
			v.Refresh()
		}
		return err
	}}).Open(v.Shell)
}

func (v *vacuum) Title() string        { return "Vacuum" }
func (v *vacuum) Actions() []ui.Action { return append(vacuumKeys.Bind(v), v.Moves()...) }
func (v *vacuum) Close()               { v.task.Cancel() }
