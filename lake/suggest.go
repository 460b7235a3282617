package lake

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// UnknownError reports a name that matches nothing.
type UnknownError struct {
	What, Name string
	Known      []string
}

// Unknown returns an error for a name that is not among known.
func Unknown(what, name string, known []string) error {
	return &UnknownError{What: what, Name: name, Known: known}
}

// Error suggests the nearest known name, or lists them when they are few.
func (e *UnknownError) Error() string {
	const mostListed = 12
	message := fmt.Sprintf("unknown %s %q", e.What, e.Name)
	if nearest := Nearest(e.Name, e.Known); nearest != "" {
		return fmt.Sprintf("%s; did you mean %q?", message, nearest)
	}
	if len(e.Known) > 0 && len(e.Known) <= mostListed {
		return message + "; choose from: " + strings.Join(e.Known, ", ")
	}
	return message
}

// Advise adds what else to do to an error, which may end in a suggestion of its own.
func Advise(err error, advice string) error {
	if strings.HasSuffix(err.Error(), "?") {
		return fmt.Errorf("%w If not, %s", err, advice)
	}
	return fmt.Errorf("%w; %s", err, advice)
}

// Nearest returns the known name that name is most likely a slip for, or "".
func Nearest(name string, known []string) string {
	const longest = 300 // the distance is quadratic, and no name is this long
	typed := letters(name)
	if len(typed) > longest {
		return ""
	}
	best, bestDistance := "", max(1, len(typed)/3)+1
	for _, candidate := range known {
		target := letters(candidate)
		distance := levenshtein.ComputeDistance(string(typed), string(target))
		// Two swapped letters are one slip, though they count as two edits.
		if distance == 2 && slices.Equal(slices.Sorted(slices.Values(typed)), slices.Sorted(slices.Values(target))) {
			distance = 1
		}
		if distance < bestDistance && distance < len(target) {
			best, bestDistance = candidate, distance
		}
	}
	if best != "" || len(typed) < 3 {
		return best
	}
	// A name cut short is the other common slip, but only one match is a hint.
	longer := slices.DeleteFunc(slices.Clone(known), func(candidate string) bool {
		return !strings.Contains(string(letters(candidate)), string(typed))
	})
	if len(longer) == 1 {
		return longer[0]
	}
	return ""
}

// letters drops case, spaces and punctuation, which people vary freely.
func letters(name string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(name)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}
