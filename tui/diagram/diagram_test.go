package diagram

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"tarn/tui/draw"
)

func lettered(node, width int) [BoxHeight]string {
	rule := strings.Repeat("-", width-2)
	return [...]string{"." + rule + ".", "|" + draw.Fit(string(rune('A'+node)), width-2) + "|", "'" + rule + "'"}
}

// graph reads one word for each node: the letters of its inputs, or a dash.
func graph(words string) (nodes []Node) {
	for word := range strings.FieldsSeq(words) {
		n := Node{Width: 3}
		for _, letter := range strings.Trim(word, "-") {
			n.Inputs = append(n.Inputs, int(letter-'A'))
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ name, graph, want string }{
		{"a source splits in two", "- A B A D", `
.-.    .-.   .-.
|A|─┬─►|B|──►|C|
'-' │  '-'   '-'
    │  .-.   .-.
    ╰─►|D|──►|E|
       '-'   '-'`},
		{"a second input waits beside its join", "- A - BC", `
.-.   .-.    .-.
|A|──►|B|───►|D|
'-'   '-' ╭─►'-'
      .-. │
      |C|─╯
      '-'`},
		{"an edge goes round the box that it skips", "- A BA", `
.-.    .-.    .-.
|A|─┬─►|B|───►|C|
'-' │  '-' ╭─►'-'
    ╰──────╯`},
		{"many inputs share a track", "- - - ABC", `
.-.    .-.
|A|───►|D|
'-' ╭─►'-'
.-. │
|B|─┤
'-' │
.-. │
|C|─╯
'-'`},
		{"joins of long branches step down", "- - B AC - E DF", `
      .-.    .-.
      |A|───►|D|─╮
      '-' ╭─►'-' │
.-.   .-. │      │
|B|──►|C|─╯      │
'-'   '-'        │
      .-.    .-. ╰─►.-.
      |E|───►|F|───►|G|
      '-'    '-'    '-'`},
		{"a node joins itself", "- AA", `
.-.    .-.
|A|─┬─►|B|
'-' ╰─►'-'`},
	} {
		lines := strings.Split(ansi.Strip(New(graph(c.graph)).View(0, 80, 40, lettered)), "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
		if got := "\n" + draw.Lines(lines...); got != c.want {
			t.Errorf("%s: got%s\nwant%s", c.name, got, c.want)
		}
	}
}

func anyGraph(t *rapid.T) []Node {
	nodes := make([]Node, rapid.IntRange(1, 26).Draw(t, "nodes"))
	for i := range nodes {
		if nodes[i].Width = rapid.IntRange(3, 9).Draw(t, "width"); i > 0 {
			nodes[i].Inputs = rapid.SliceOfN(rapid.IntRange(0, i-1), 0, 3).Draw(t, "inputs")
		}
	}
	return nodes
}

// reached follows the drawn lines from the right side of a box, as an eye would, and returns the boxes that they point at.
func reached(d *Diagram, lines [][]rune, from image.Point) map[int]bool {
	sides := map[rune]string{'─': "ew", '│': "ns", '╭': "es", '╮': "sw", '╰': "ne", '╯': "nw", '├': "nes", '┤': "nsw", '┬': "esw", '┴': "new", '┼': "nesw"}
	steps := map[rune]image.Point{'n': {0, -1}, 'e': {1, 0}, 's': {0, 1}}
	boxes, seen := map[int]bool{}, map[string]bool{}
	var walk func(at image.Point, heading rune)
	walk = func(at image.Point, heading rune) {
		id := fmt.Sprint(at, heading)
		if seen[id] || at.X >= len(lines[at.Y]) {
			return
		}
		seen[id] = true
		glyph := lines[at.Y][at.X]
		ways := sides[glyph]
		if node, ok := d.NodeAt(at.X+1, at.Y); ok && glyph == '►' {
			boxes[node] = true
		} else if glyph == '│' && heading == 'e' { // a crossing
			ways = "e"
		}
		for _, way := range ways {
			if step, ok := steps[way]; ok && step.Add(steps[heading]) != (image.Point{}) {
				walk(at.Add(step), way)
			}
		}
	}
	walk(from, 'e')
	return boxes
}

func TestEveryBoxIsDrawnOnceAndEveryEdgeCanBeFollowed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := anyGraph(t)
		d := New(nodes)
		drawn := ansi.Strip(d.View(0, 5000, 5000, lettered))
		var lines [][]rune
		for line := range strings.SplitSeq(drawn, "\n") {
			lines = append(lines, []rune(line))
		}
		mostInputs := 0
		for _, n := range nodes {
			mostInputs = max(mostInputs, len(n.Inputs))
		}
		for i := range nodes {
			if strings.Count(drawn, "|"+string(rune('A'+i))) != 1 {
				t.Fatalf("%c is not drawn once:\n%s", 'A'+i, drawn)
			}
			v := d.vertices[i]
			boxes := reached(d, lines, image.Pt(d.columns[v.column].end(), d.middle(v)))
			for j, n := range nodes {
				reads := false
				for _, input := range n.Inputs {
					reads = reads || input == i
				}
				// Lines into the same corner merge, and an eye may then stray up the other one.
				if reads && !boxes[j] || !reads && boxes[j] && mostInputs < 3 {
					t.Fatalf("%c to %c: an edge %v, a line %v:\n%s", 'A'+i, 'A'+j, reads, boxes[j], drawn)
				}
			}
		}
	})
}

func TestTheSelectedBoxIsAlwaysInViewAndCanBeClicked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := anyGraph(t)
		d := New(nodes)
		for range 5 {
			node, width, height := rapid.IntRange(0, len(nodes)-1).Draw(t, "node"), rapid.IntRange(20, 90).Draw(t, "w"), rapid.IntRange(3, 20).Draw(t, "h")
			view := ansi.Strip(d.View(node, width, height, lettered))
			before, _, found := strings.Cut(view, "|"+string(rune('A'+node)))
			x, y := draw.Width(before[strings.LastIndex(before, "\n")+1:]), strings.Count(before, "\n")
			clicked, _ := d.NodeAt(x, y)
			if w, h := draw.Size(view); !found || clicked != node || w > width || h > height || y == 0 || y == h-1 {
				t.Fatalf("%c in %d×%d:\n%s", 'A'+node, width, height, view)
			}
		}
	})
}
