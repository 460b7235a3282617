package tuitest

import (
	"regexp"
	"strings"

	"tarn/tui/draw"
)

// See fails the test unless the screen shows each text.
func (d *Driver) See(texts ...string) *Driver {
	d.t.Helper()
	for _, text := range texts {
		if !strings.Contains(d.Screen(), text) {
			d.t.Fatalf("%q is not on screen:\n%s", text, d.Screen())
		}
	}
	return d
}

// NotSee fails the test if the screen shows any of the texts.
func (d *Driver) NotSee(texts ...string) *Driver {
	d.t.Helper()
	for _, text := range texts {
		if strings.Contains(d.Screen(), text) {
			d.t.Fatalf("%q is on screen:\n%s", text, d.Screen())
		}
	}
	return d
}

// SeeRow fails the test unless one line shows the cells in order, with only spaces and rules between them.
func (d *Driver) SeeRow(cells ...string) *Driver {
	d.t.Helper()
	const between = `[ │┃▌]`
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = regexp.QuoteMeta(cell)
	}
	if !regexp.MustCompile(`(?m)(^|` + between + `)` + strings.Join(quoted, between+"+") + `($|` + between + `)`).MatchString(d.Screen()) {
		d.t.Fatalf("no line shows %q:\n%s", cells, d.Screen())
	}
	return d
}

// Sweep shows the current screen at many sizes, and fails the test if it, or
// its dialog, draws outside the room it was given. The shell would cut it off.
func (d *Driver) Sweep() *Driver {
	d.t.Helper()
	was := [2]int{d.width, d.height}
	for _, size := range [][2]int{{1, 1}, {39, 9}, {40, 10}, {41, 11}, {53, 14}, {67, 19}, {79, 23}, {80, 24}, {81, 25}, {100, 30}, {131, 37}, {132, 12}, {160, 48}, {250, 70}} {
		width, height := size[0], size[1]
		d.Resize(width, height)
		d.within("the frame", d.Shell.View().Content, width, height)
		if width < 40 {
			continue
		}
		d.within("the screen", d.Shell.Top().View(width, height-3), width, height-3)
		if dialog := d.Shell.Dialog(); dialog != nil {
			d.within("the dialog", dialog.View(width-6, height-5), width-6, height-5)
		}
	}
	return d.Resize(was[0], was[1])
}

func (d *Driver) within(what, block string, width, height int) {
	d.t.Helper()
	if w, h := draw.Size(block); w > width || h > height {
		d.t.Fatalf("%s takes %d×%d of %d×%d:\n%s", what, w, h, width, height, block)
	}
}
