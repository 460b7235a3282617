package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tarn/lake"
)

// notInLabel matches what a field's name has and its label need not.
var notInLabel = regexp.MustCompile(`(_c)?__[cr]\b|[^\pL\pN%#$€£]`)

func bareName(name string) string { return strings.ToLower(notInLabel.ReplaceAllString(name, "")) }

// labelsOf returns the headers that a report may give a field of an object, as bare names.
func labelsOf(object string, f lake.Field) []string {
	name, own := bareName(f.Name), bareName(object)
	labels := []string{name, own + name, own + own + name, bareName(f.Label)}
	if f.Type.Kind == lake.Boolean {
		labels = append(labels, strings.TrimPrefix(name, "is"))
	}
	return labels
}

// byLabel returns what gives the columns of a report, which are labels, the names of an object's fields.
// A column is renamed only if it can be just one field that the file lacks, and no other column can.
func (s *Staged) byLabel(request Import) func(names []string) {
	object, _, err := s.env().Object(request.Object)
	if err != nil {
		return nil
	}
	return func(names []string) {
		columns := map[string][]int{}
		for i, name := range names {
			if bare := bareName(name); bare != "" && object.Fields.Index(name) < 0 && request.Types.Index(name) < 0 {
				columns[bare] = append(columns[bare], i)
			}
		}
		if len(columns) == 0 {
			return
		}
		claims := make([][]string, len(names))
		for _, f := range object.Fields.Without(names...) {
			var found []int
			for _, label := range labelsOf(object.Name.Object, f) {
				found = append(found, columns[label]...)
			}
			if found = slices.Compact(slices.Sorted(slices.Values(found))); len(found) == 1 {
				claims[found[0]] = append(claims[found[0]], f.Name)
			}
		}
		var renamed []string
		for i, fields := range claims {
			if len(fields) == 1 {
				renamed, names[i] = append(renamed, fmt.Sprintf("%q as %s", names[i], fields[0])), fields[0]
			}
		}
		if note := "read " + strings.Join(renamed, ", "); renamed != nil && !slices.Contains(s.Run.Warnings, note) {
			s.Run.Warnings = append(s.Run.Warnings, note)
		}
	}
}
