package browse_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"tarn/tui/draw"
)

// Any order of keys, clicks and sizes, with replies arriving late, must leave a whole frame and no panic.
func TestAFidgetingUserBreaksNothing(t *testing.T) {
	keys := strings.Fields(`j k h l G g $ 0 L H s S & @ x e u U n N # K F I Q c y Y - = ! < > _ v f a d t O 1 é enter enter esc tab tab shift+tab [ ] up down space backspace ctrl+r ctrl+l ctrl+s`)
	for seed, opening := range [][]string{{"enter"}, {"Q"}, {"A"}, {"2", "G", "i"}, {"enter", "Q", "enter", "tab"}} {
		d, random := open(t, workspace(t)), rand.New(rand.NewPCG(uint64(seed), 1))
		width, height := 80, 24
		for range 400 {
			switch n := random.IntN(20); {
			case d.Shell.Depth() == 0 && d.Shell.Dialog() == nil: // the other tabs lead out of the test's folder
				d.Shell.ShowTab("Objects")
				d.Resize(width, height).Press(opening...)
			case n == 0:
				width, height = 40+random.IntN(130), 10+random.IntN(40)
				d.Resize(width, height)
			case n == 1:
				d.Deliver(tea.MouseClickMsg{X: random.IntN(width), Y: 1 + random.IntN(height-2), Button: tea.MouseLeft})
			case n < 6:
				d.Press(keys[random.IntN(len(keys))])
			default:
				d.Burst(keys[random.IntN(len(keys))])
			}
			if w, h := draw.Size(d.Screen()); w != width || h != height {
				t.Fatalf("the frame is %d×%d on a terminal of %d×%d:\n%s", w, h, width, height, d.Screen())
			}
			d.NotSee("a fault in tarn")
		}
	}
}
