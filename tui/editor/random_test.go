package editor_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

// Any order of keys and clicks, with checks arriving late, must leave a draft that can still be edited and a file that is untouched.
func TestAFidgetingUserBreaksNoDraft(t *testing.T) {
	keys := strings.Fields(`a a e e i d w c n N T u ctrl+r f J K j j k g G ] [ z Z o v 1 é ( enter enter enter enter enter enter esc esc tab down down down up space backspace`)
	for seed := range uint64(2) {
		a, random := opened(t, totals), rand.New(rand.NewPCG(seed, 1))
		for range 400 {
			switch n, key := random.IntN(20), keys[random.IntN(len(keys))]; {
			case a.Shell.Depth() == 0:
				a.Press("esc", "enter", "r")
			case n == 0:
				a.Deliver(tea.MouseClickMsg{X: random.IntN(80), Y: 1 + random.IntN(22), Button: tea.MouseLeft})
			case n < 6:
				a.Press(key)
			default:
				a.Burst(key)
			}
			a.NotSee("a fault in tarn", "; press E")
		}
		if a.file() != totals {
			t.Fatalf("seed %d wrote the file:\n%s", seed, a.file())
		}
	}
}
