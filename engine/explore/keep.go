package explore

import (
	"slices"

	"tarn/catalog"
	"tarn/lake"
)

// keptDraft is an unsaved definition on disk.
type keptDraft struct {
	Name       string
	Definition lake.Definition
	Was        []string
	// Changes is what saving would have done. If it would now do otherwise, the object has been altered since.
	Changes []string
}

// NewObject is the name under which the draft of an object that does not yet exist is kept. No object's name has a slash.
const NewObject = "/new"

func drafts(w *catalog.Workspace) catalog.Drafts[keptDraft] {
	return catalog.DraftsOf[keptDraft](w, "objects")
}

// Kept names the objects whose definitions have unsaved work stored.
func Kept(w *catalog.Workspace) []string { return drafts(w).Names() }

// KeptAs returns the name that Kept gives for this draft.
func (d *Draft) KeptAs() string {
	if d.Original == nil {
		return NewObject
	}
	return d.Name
}

// Keep stores unsaved work where Recover finds it, or clears that place if there is none.
func (d *Draft) Keep(w *catalog.Workspace) error {
	if d.Changes() == nil {
		return d.Discard(w)
	}
	return drafts(w).Keep(d.KeptAs(), keptDraft{d.Name, d.Definition, d.was, d.Changes()})
}

// Discard removes what Keep stored.
func (d *Draft) Discard(w *catalog.Workspace) error { return drafts(w).Discard(d.KeptAs()) }

// Recover returns the work that was kept on the same object, and the changes
// that it was meant to make. If they no longer fit the object, the draft is nil.
func (d *Draft) Recover(w *catalog.Workspace) (*Draft, []string, error) {
	k, err := drafts(w).Read(d.KeptAs())
	kept := &Draft{Name: k.Name, Definition: k.Definition, Original: d.Original, was: k.Was}
	if err != nil || len(k.Was) != len(k.Definition.Fields) || !slices.Equal(kept.Changes(), k.Changes) {
		return nil, k.Changes, err
	}
	return kept, k.Changes, nil
}
