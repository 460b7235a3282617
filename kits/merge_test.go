package kits

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each line is left, changed, removed or added to, by either side. Unchanged lines between them keep the edits apart.
func TestMergeKeepsBothSidesEdits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base, mine, theirs, want strings.Builder
		clashes, prefer := 0, rapid.SampledFrom([]Side{Mine, Theirs}).Draw(t, "prefer")
		for i := range rapid.IntRange(1, 8).Draw(t, "lines") {
			line, between := fmt.Sprintf("line %d\n", i), fmt.Sprintf("between %d\n", i)
			edits := rapid.SampledFrom([]string{line, line, "", "a " + line, "b " + line, "c " + line + "d " + line})
			own, kit := edits.Draw(t, "mine"), edits.Draw(t, "theirs")
			merged, clash := own, own != line && kit != line && own != kit
			if own == line || clash && prefer == Theirs {
				merged = kit
			}
			if clash {
				clashes++
			}
			base.WriteString(line + between)
			mine.WriteString(own + between)
			theirs.WriteString(kit + between)
			want.WriteString(merged + between)
		}
		if got, conflicts := merge(base.String(), mine.String(), theirs.String(), prefer); string(got) != want.String() || len(conflicts) != clashes {
			t.Fatalf("with %d conflicts it is\n%s\nwant %d and\n%s", len(conflicts), got, clashes, want.String())
		}
	})
}

func TestAnEditorsLineEndsAreNoEdit(t *testing.T) {
	if got, conflicts := merge("a\nb\nc\n", "\ufeffA\r\nb\r\nc", "a\nb\nC\n", ""); string(got) != "A\r\nb\r\nC\r\n" || conflicts != nil {
		t.Errorf("%q, %q", got, conflicts)
	}
}
