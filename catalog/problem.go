package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Problem is one fault in a definition, or a warning about it.
type Problem struct {
	File string
	Line int
	// Node names the node that the problem is in, if any.
	Node    string
	Message string
	// Formula is the text at fault, if any, and Offset the byte at which it goes wrong.
	Formula string
	Offset  int
	Warning bool
}

func (p Problem) String() string {
	var b strings.Builder
	if p.File != "" {
		b.WriteString(p.File)
		if p.Line > 0 {
			fmt.Fprintf(&b, ":%d", p.Line)
		}
		b.WriteString(": ")
	}
	if p.Warning {
		b.WriteString("warning: ")
	}
	if p.Node != "" {
		b.WriteString("node " + p.Node + ": ")
	}
	b.WriteString(p.Message)
	if p.Formula != "" {
		line, caret := p.Excerpt()
		b.WriteString("\n    " + line + "\n    " + caret)
	}
	return b.String()
}

// Excerpt returns the part of the formula round the fault, and a line that points to it.
func (p Problem) Excerpt() (line, caret string) {
	const reach = 60 // characters kept on each side
	text := strings.ReplaceAll(p.Formula, "\t", " ")
	offset := min(p.Offset, len(text))
	before := []rune(text[strings.LastIndex(text[:offset], "\n")+1 : offset])
	rest, _, _ := strings.Cut(text[offset:], "\n")
	after := []rune(rest)
	if len(before) > reach {
		before = append([]rune("…"), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], '…')
	}
	return string(before) + string(after), strings.Repeat(" ", uniseg.StringWidth(string(before))) + "^"
}

// Problems is all that is wrong with a definition. As an error it lists them, one to a line.
type Problems []Problem

// maxProblems is where the search for faults stops. Each may cost a search for what was meant.
const maxProblems = 100

// With adds a problem. In place of one too many it adds a fault that says so, and after that nothing.
func (ps Problems) With(p Problem) Problems {
	if ps.Full() {
		return ps
	}
	if ps = append(ps, p); !p.Warning && len(ps) > maxProblems && len(ps)-len(ps.Warnings()) > maxProblems {
		ps[len(ps)-1] = Problem{File: p.File, Line: p.Line, Message: tooMany}
	}
	return ps
}

const tooMany = "there are more than 100 faults; mend those above to see the rest"

// Full reports whether With would add nothing.
func (ps Problems) Full() bool { return len(ps) > 0 && ps[len(ps)-1].Message == tooMany }

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems that are not warnings, in file order, or nil if there are none.
func (ps Problems) Err() error {
	faults := slices.DeleteFunc(ps.Sorted(), func(p Problem) bool { return p.Warning })
	if len(faults) == 0 {
		return nil
	}
	return faults
}

// Warnings returns the problems that do not stop a run.
func (ps Problems) Warnings() Problems {
	return slices.DeleteFunc(ps.Sorted(), func(p Problem) bool { return !p.Warning })
}

// Sorted returns a copy in file order.
func (ps Problems) Sorted() Problems {
	return slices.SortedStableFunc(slices.Values(ps), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}
