package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize/english"

	"tarn/lake"
)

// Section is one part of what an import has to say.
type Section struct {
	Title string
	Items []Item
	// Warns is true if the user must do something about it.
	Warns bool
}

// Item is one entry of a section. Any of its parts may be empty.
type Item struct{ Name, Text, Detail string }

// Lines lays the items out, safe for a terminal.
func (s Section) Lines(width int) (lines []string) {
	add := func(first, rest, text string) {
		for line := range strings.Lines(ansi.Wrap(lake.Printable(text), max(width-len(rest), 1), "")) {
			lines, first = append(lines, first+strings.TrimSuffix(line, "\n")), rest
		}
	}
	for _, item := range s.Items {
		add("  - ", "    ", strings.TrimPrefix(item.Name+": "+item.Text, ": "))
		add("      ", "      ", item.Detail)
	}
	return lines
}

// Summary says in a line what the definition is.
func (d *Definition) Summary() string {
	return fmt.Sprintf("%s: a %s of %s", d.Transform.Name, d.Family, english.Plural(len(d.Transform.Nodes), "node", ""))
}

// Report says what a definition needs, what cannot run, and what was assumed.
func (d *Definition) Report() []Section {
	objects, variables := Section{Title: "Objects (fields are text unless marked; ? is a guess)"}, Section{Title: "Variables that a run must set"}
	vendor, assumed := Section{Title: "Nodes that only Salesforce can run", Warns: true}, Section{Title: "Assumptions"}
	faults := Section{Title: "Faults that a check finds", Warns: true}
	for _, o := range d.Objects {
		objects.Items = append(objects.Items, Item{o.Name, o.Use() + "; " + o.Standing(), o.fieldList()})
	}
	for _, v := range d.Transform.Variables {
		if columns := d.Files[v.Key.Text]; columns != nil {
			variables.Items = append(variables.Items, Item{v.Key.Text, "the path of a CSV file with these columns", strings.Join(columns, ", ")})
		} else if slices.Contains(d.Unset(), v.Key.Text) {
			variables.Items = append(variables.Items, Item{Name: v.Key.Text, Text: v.Value.Type.Text})
		}
	}
	for _, n := range d.VendorOnly {
		vendor.Items = append(vendor.Items, Item{Name: n.Node, Text: n.What})
	}
	for _, a := range d.Assumptions {
		assumed.Items = append(assumed.Items, Item{Text: a.String()})
	}
	for _, problem := range d.Faults {
		faults.Items = append(faults.Items, Item{Name: problem.Node, Text: problem.Message})
	}
	return slices.DeleteFunc([]Section{faults, vendor, objects, variables, assumed}, func(s Section) bool { return s.Items == nil })
}

// fieldList lists the fields with their types, other than text. A question mark follows a type that the definition does not state.
func (o Object) fieldList() string {
	if o.State == MadeByRun {
		return ""
	}
	var fields []string
	for _, f := range o.Definition.Fields {
		var notes []string
		if f.Type.Kind != lake.Text {
			notes = append(notes, f.Type.String()+map[bool]string{true: "?"}[lake.HasName(o.Guessed, f.Name)])
		}
		if lake.HasName(o.Definition.Key, f.Name) {
			notes = append(notes, "key")
		}
		if notes != nil {
			f.Name += " [" + strings.Join(notes, " ") + "]"
		}
		fields = append(fields, f.Name)
	}
	if o.Whole {
		fields = append(fields, "and any others")
	}
	return strings.Join(fields, ", ")
}
