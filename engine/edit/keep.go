package edit

import (
	"bytes"

	"tarn/catalog"
)

// kept is an unsaved draft on disk. Base lets Save notice a file that changed meanwhile.
type kept struct {
	Base []byte `json:"base"`
	Text []byte `json:"text"`
}

func store(w *catalog.Workspace) catalog.Drafts[kept] { return catalog.DraftsOf[kept](w, "transforms") }

// Keep stores unsaved work where Recover finds it, or clears that place if there is none.
func (d *Draft) Keep() error { return d.KeepTrial(d.transform) }

// KeepTrial is Keep for a result of Try, such as a formula that is still being typed.
func (d *Draft) KeepTrial(t *catalog.Transform) error {
	if d.base != nil && bytes.Equal(d.base, t.Source) {
		return d.Discard()
	}
	return store(d.workspace).Keep(d.name, kept{d.base, t.Source})
}

// Discard removes what Keep stored.
func (d *Draft) Discard() error { return store(d.workspace).Discard(d.name) }

// Kept names the transforms that have unsaved work stored.
func Kept(w *catalog.Workspace) []string { return store(w).Names() }

// Recover returns the draft that Keep stored. Undo takes it back to the file that it started from.
func Recover(w *catalog.Workspace, name string) (*Draft, error) {
	k, err := store(w).Read(name)
	if err != nil {
		return nil, err
	}
	d := &Draft{workspace: w, name: name, base: k.Base}
	if k.Base == nil {
		d.set(k.Text)
	} else {
		d.set(k.Base)
		d.Replace("restore the draft", k.Text)
	}
	return d, nil
}
