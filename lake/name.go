package lake

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DefaultSpace is the data space of an object whose name gives none.
const DefaultSpace = "default"

// Name identifies an object.
type Name struct {
	Space, Object string
}

// ParseName reads Object or space.Object, for an object that may not exist yet.
func ParseName(text string) (Name, error) {
	name := Name{Space: DefaultSpace, Object: text}
	if space, object, ok := strings.Cut(text, "."); ok {
		name = Name{Space: space, Object: object}
	}
	return name, name.Validate()
}

// Validate checks that both parts can be folder names.
func (n Name) Validate() error {
	if strings.Contains(n.Space, ".") {
		return fmt.Errorf("the data space %q cannot hold a dot", n.Space)
	}
	if strings.HasPrefix(n.Space, "_") {
		return fmt.Errorf("the data space %q cannot start with an underscore", n.Space)
	}
	if err := ValidFileName("data space", n.Space); err != nil {
		return err
	}
	return ValidFileName("object", n.Object)
}

func (n Name) String() string {
	if n.Space == DefaultSpace {
		return n.Object
	}
	return n.Space + "." + n.Object
}

// Same reports whether two names lead to one object.
func (n Name) Same(other Name) bool {
	return SameName(n.Space, other.Space) && SameName(n.Object, other.Object)
}

// SameName compares names as tarn does everywhere: without regard to case.
func SameName(a, b string) bool { return strings.EqualFold(a, b) }

// HasName reports whether names holds name, whatever its case.
func HasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return SameName(n, name) })
}

// SameNames reports whether two lists hold the same names, in any order.
func SameNames(a, b []string) bool {
	return len(a) == len(b) && HasNames(a, b) && HasNames(b, a)
}

// HasNames reports whether names holds every one of wanted.
func HasNames(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(w string) bool { return !HasName(names, w) })
}

const maxNameBytes = 200

// ValidFileName checks the name of something that is stored under that name.
func ValidFileName(what, name string) error {
	var problem string
	switch {
	case name == "":
		return fmt.Errorf("the %s needs a name", what)
	case len(name) > maxNameBytes:
		problem = fmt.Sprintf("is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		problem = "holds a control character"
	case strings.ContainsAny(name, `/\`):
		problem = "cannot hold a slash"
	case strings.HasPrefix(name, "."):
		problem = "cannot start with a dot"
	case strings.TrimSpace(name) != name:
		problem = "cannot start or end with a space"
	default:
		return nil
	}
	return fmt.Errorf("the %s name %q %s", what, name, problem)
}

// HiddenPrefix starts the names of the engine's own working columns.
const HiddenPrefix = "__tarn"

// ValidFieldName checks the name of a new field.
func ValidFieldName(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("a field needs a name")
	case !utf8.ValidString(name) || strings.ContainsRune(name, 0):
		return fmt.Errorf("the field name %q is not valid text", name)
	case strings.HasPrefix(strings.ToLower(name), HiddenPrefix):
		return fmt.Errorf("the field name %q is reserved: choose one that does not start with %s", name, HiddenPrefix)
	}
	return nil
}
