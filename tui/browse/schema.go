package browse

import (
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"tarn/lake"
	"tarn/tui/draw"
	"tarn/tui/list"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// schema lists a table's fields, beside what is known of the table as a whole.
type schema struct {
	list.Page[lake.Field]
	table *table
}

var schemaKeys = ui.NewTable("Schema", []ui.Row[*schema]{
	{Keys: "enter", Label: "show column", Help: "Show the field among the rows", Place: ui.Footer, Unavailable: (*schema).NoSelection, Run: (*schema).showColumn},
})

func (t *table) newSchema() *schema {
	s, base := &schema{table: t}, t.rows.base
	s.Columns = fieldColumns(&lake.Definition{})
	if base.Object != nil {
		s.Columns = fieldColumns(&base.Object.Definition)
	}
	s.Heading, s.Detail, s.Activate = lake.Counted(len(base.Fields()), "field"), s.about, s.showColumn
	s.SetItems(base.Fields())
	return s
}

func fieldColumns(d *lake.Definition) []list.Column[lake.Field] {
	return []list.Column[lake.Field]{
		{Title: "Field", Text: func(f lake.Field) string { return f.Name }},
		{Title: "Type", Text: func(f lake.Field) string { return f.Type.String() }, Style: func(lake.Field) lipgloss.Style { return style.Number }, Find: true},
		{Title: "Role", Text: func(f lake.Field) string { return roles(d, f) }, Style: func(lake.Field) lipgloss.Style { return style.Key }},
		{Title: "Label", Text: func(f lake.Field) string { return f.Label }, Style: list.Muted[lake.Field], Find: true},
	}
}

func roles(o *lake.Definition, f lake.Field) string {
	var roles []string
	if i := slices.Index(o.Key, f.Name); i >= 0 {
		roles = append(roles, "key"+unless(len(o.Key) == 1, " "+strconv.Itoa(i+1)))
	}
	if o.EventTime == f.Name {
		roles = append(roles, "event time")
	}
	if o.RecordModified == f.Name {
		roles = append(roles, "record modified")
	}
	for _, r := range o.Relationships {
		if r.Field == f.Name {
			roles = append(roles, "→ "+r.Object)
		}
	}
	return strings.Join(roles, ", ")
}

func (s *schema) about(f lake.Field, width, _ int) (string, []string) {
	base := s.table.rows.base
	facts := [][2]string{{"Path", base.Path}}
	if o := base.Object; o != nil {
		facts = append(facts, [][2]string{
			{"Label", o.Label}, {"About", o.Description}, {"Category", string(o.Category)}, {"Key", strings.Join(o.Key, ", ")},
			{"Stored", draw.Bytes(o.Files.Size()) + " in " + lake.Counted(len(o.Files), "file")},
			{"Version", strconv.FormatInt(o.Version, 10) + ", written " + draw.When(o.Written)}, {"From kit", o.Origin}, {"Folder", o.Dir},
		}...)
	}
	if f.Type.Nested() { // the list cuts a long type short
		facts = append(facts, [2]string{"Type", f.Type.String()})
	}
	return base.Name, wrappedFacts(facts, width)
}

// wrappedFacts is factLines for a user's text, leaving out what is empty.
func wrappedFacts(facts [][2]string, width int) []string {
	const nameWidth, longest = 10, 2000
	var wrapped [][2]string
	for _, fact := range facts {
		for i, line := range draw.Wrap(draw.Cut(draw.Data(fact[1], longest), longest), width-nameWidth-2) {
			if line != "" {
				wrapped = append(wrapped, [2]string{unless(i > 0, draw.Cut(draw.Data(fact[0], nameWidth), nameWidth)), line})
			}
		}
	}
	return factLines(wrapped)
}

func (s *schema) showColumn() {
	f, _ := s.Selected()
	s.table.showColumn(f)
}

func (s *schema) Actions() []ui.Action { return s.Page.Actions(schemaKeys.Bind(s)...) }
func (s *schema) Close()               {}
