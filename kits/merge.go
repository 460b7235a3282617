package kits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoded returns a file's text without its byte order mark.
func decoded(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad bytes pass through
	return string(text)
}

// lines splits text, so that an editor's line ends are no edit.
func lines(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(decoded([]byte(text)), "\r\n", "\n"), "\n"), "\n")
}

// IsMarker reports whether a line of a Conflict's text stands between the versions.
func IsMarker(line string) bool {
	return slices.ContainsFunc([]string{"<<<<<<< ", "||||||| ", "=======", ">>>>>>> "}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// change is one side's replacement of some lines of the base.
type change struct {
	lcs.Diff
	side int
}

// merge applies both sides' changes to base, line by line. Where they overlap and differ, the
// preferred side's is taken, by default the user's, and the place is described in conflicts.
func merge(base, mine, theirs string, prefer Side) (merged []byte, conflicts []string) {
	was, sides := lines(base), [2][]string{lines(mine), lines(theirs)}
	var changes []change
	for side, now := range sides {
		for _, d := range lcs.DiffLines(was, now) {
			changes = append(changes, change{d, side})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })

	var out []string
	done, shift := 0, [2]int{} // shift is how far each side's lines have moved from the base's so far
	for len(changes) > 0 {
		// A run of changes ends at the first that is clear of it. Two insertions at one place are not.
		start, end, before := changes[0].Start, changes[0].End, shift
		for first := true; len(changes) > 0 && (first || changes[0].Start < end || changes[0].End == start); first, changes = false, changes[1:] {
			c := changes[0]
			end, shift[c.side] = max(end, c.End), c.ReplEnd-c.End
		}
		old, own, kit := was[start:end], sides[0][start+before[0]:end+shift[0]], sides[1][start+before[1]:end+shift[1]]
		clash := !slices.Equal(own, old) && !slices.Equal(kit, old) && !slices.Equal(own, kit)
		if clash {
			conflicts = append(conflicts, strings.Join(slices.Concat(
				[]string{fmt.Sprintf("<<<<<<< yours, at line %d", start+before[0]+1)}, own, []string{"||||||| as installed"}, old, []string{"======="}, kit, []string{">>>>>>> the kit's"}), "\n"))
		}
		if slices.Equal(own, old) || clash && prefer == Theirs {
			own = kit
		}
		out, done = append(append(out, was[done:start]...), own...), end
	}
	newline := "\n"
	if strings.Contains(mine, "\r\n") {
		newline = "\r\n"
	}
	return []byte(strings.Join(append(out, was[done:]...), newline) + newline), conflicts
}
