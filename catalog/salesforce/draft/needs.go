package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// Origin is an object, a file or a vendor's node: something whose fields are learnt from how they are used.
type Origin struct {
	// Need is filled in as far as the definition says, except for its fields.
	Need

	// Grows is true if its outputs add the fields that it lacks.
	Grows bool

	object  bool
	fields  []*expr.Guess
	byName  map[string]*expr.Guess
	written []Column
}

// Need is an object that a definition reads or writes.
type Need struct {
	Name string
	// Definition is that of an empty object on which the transform would run.
	Definition lake.Definition
	// Reads names the fields that are read, and Guessed those whose type the definition does not state.
	Reads, Guessed []string
	// Optional names those that are read only if they are there, and Writes those that an output cannot add itself.
	Optional, Writes []string
	// Copies gives the fields that are written from another, unchanged, and so are best of its type.
	Copies map[string]Place
	// Whole is true if a source takes every field, so that there may be more than Reads.
	Whole bool
	// Written is true if an output writes to it, and Replaced if that replaces its rows, and so can create it.
	Written, Replaced bool
	// Declared is true if the definition gives its fields, key and category.
	Declared bool
}

// Place is a field of an object.
type Place struct{ Object, Field string }

// Read reports whether a source reads the object.
func (n Need) Read() bool { return n.Whole || len(n.Reads) > 0 }

func (d *Draft) origin(name string) *Origin {
	i := slices.IndexFunc(*d.origins, func(o *Origin) bool { return lake.SameName(o.Name, name) })
	if i < 0 {
		i, *d.origins = len(*d.origins), append(*d.origins, &Origin{Need: Need{Name: name}, byName: map[string]*expr.Guess{}})
	}
	return (*d.origins)[i]
}

// File returns the origin for the file that a node reads.
func (d *Draft) File(node string) *Origin { return d.origin("node " + node) }

// Columns returns the names that the header of the file which a variable names must have.
func (d *Draft) Columns(variable string) (names []string) {
	for _, n := range d.Nodes {
		if lake.SameName(n.Settings.Get("file").String(), "$"+variable) {
			names = append(names, d.File(n.Name).need().Reads...)
		}
	}
	return names
}

var (
	placeholder = regexp.MustCompile(`\$\{(?:[^{}]*?\.)??(\w+)(?:\.(?:Name|Alias|Label|FullyQualifiedName))?\}`)
	unfit       = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// Datasets starts the name of a CRM Analytics dataset, which has a data space of its own since it is often named after the object that it is made from.
const Datasets = "analytics."

// ObjectName returns tarn's name for one of Salesforce's, which in an app template may be a placeholder.
func ObjectName(theirs string) string {
	return strings.TrimSpace(unfit.ReplaceAllString(placeholder.ReplaceAllString(theirs, "$1"), "_"))
}

// Named returns the origin for an object of Salesforce's. space is Datasets or the like, or empty.
func (d *Draft) Named(space, theirs string) *Origin {
	ours := ObjectName(theirs)
	if ours != theirs {
		d.Assume("the object " + theirs + " is called " + space + ours + " here")
	} else if space == Datasets {
		d.Assume("datasets are objects of the data space analytics, apart from the org's objects of the same names")
	}
	if _, err := lake.ParseName(space + ours); err != nil && theirs != "" {
		d.Fail("%v", err)
	}
	o := d.origin(space + ours)
	o.object = true
	return o
}

func typeOf(g *expr.Guess) expr.Type {
	t := g.Kind.Type()
	t.From = []*expr.Guess{g}
	return t
}

func (o *Origin) guess(name string) *expr.Guess {
	g := o.byName[strings.ToLower(name)]
	if g == nil {
		g = &expr.Guess{Object: o.Name, Name: name}
		o.byName[strings.ToLower(name)], o.fields = g, append(o.fields, g)
	}
	return g
}

// Read records that a field is read, as a declared kind or an unknown one, and returns its type.
func (o *Origin) Read(name string, declared expr.Kind) expr.Type {
	g := o.guess(name)
	if declared == expr.Unknown {
		return typeOf(g)
	}
	if !g.Declared {
		if g.Kind, g.Declared = declared.Family(), true; g.Kind == expr.Time {
			g.Hint = declared
		}
	}
	t := declared.Type()
	t.From = []*expr.Guess{g}
	return t
}

// Write records that a field is written.
func (o *Origin) Write(name string, t expr.Type) {
	o.Written = true
	if g := o.byName[strings.ToLower(name)]; g != nil {
		typeOf(g).Suggest(t.Kind)
	}
	rows := Rows{Columns: o.written}
	rows.Set(name, t)
	o.written = rows.Columns
}

// Source adds a node that takes fields of an origin, or all of them if picks is nil. declared gives a field's kind, if one is stated.
func (d *Draft) Source(n *Node, o *Origin, settings *tree.Value, picks []Pick, declared func(field string) expr.Kind) *Rows {
	rows := d.Add(n, "source", settings.SetFilled("fields", tree.Texts(Spell(picks)...)))
	if picks == nil {
		o.Whole, rows.open = true, []opening{{origin: o}}
		for _, g := range o.fields {
			picks = append(picks, Pick{g.Name, g.Name})
		}
		slices.SortFunc(picks, func(a, b Pick) int { return strings.Compare(a.Field, b.Field) })
	}
	types := tree.Object()
	for _, p := range picks {
		kind := declared(p.Field)
		t := o.Read(p.Field, kind)
		if kind == expr.Unknown && t.Kind != expr.Unknown {
			d.Assume("fields with no declared type are read as their use needs; each source lists them under types")
		} else if !o.object { // a file's fields must all be known before it is named
			t.Kind = cmp.Or(t.Kind, expr.Text)
		}
		rows.Columns = append(rows.Columns, Column{p.As, t})
		types.SetText(p.Field, t.Kind.String())
	}
	settings.SetFilled("types", types)
	return rows
}

// knowledge sums up what is known of the stored fields.
func (d *Draft) knowledge() string {
	var sum strings.Builder
	for _, o := range *d.origins {
		for _, g := range o.fields {
			fmt.Fprint(&sum, o.Name, g.Name, g.Kind, g.Hint)
		}
	}
	return sum.String()
}

// Needs returns the objects that the draft reads and writes, by name.
func (d *Draft) Needs() (needs []Need) {
	for _, o := range *d.origins {
		if o.object {
			needs = append(needs, o.need())
		}
	}
	slices.SortFunc(needs, func(a, b Need) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return needs
}

func (o *Origin) need() Need {
	need := o.Need
	need.Definition = o.Definition.Clone()
	add := func(name string, t lake.Type, guessed bool) {
		if t.Kind == lake.List && !need.Replaced { // Salesforce stores a multi-select picklist as text
			t = lake.Text.Type()
		}
		if fields := &need.Definition.Fields; fields.Index(name) < 0 {
			if *fields = append(*fields, lake.Field{Name: name, Type: t}); guessed {
				need.Guessed = append(need.Guessed, name)
			}
		}
	}
	written := Rows{Columns: o.written}
	for _, g := range o.fields {
		t := g.Stored()
		if stored := written.Type(g.Name); need.Replaced && g.Kind == expr.Unknown && stored.Kind != expr.Unknown {
			t = stored.Stored()
		}
		need.Reads = append(need.Reads, g.Name)
		add(g.Name, t, !g.Declared)
	}
	need.Copies = map[string]Place{}
	for _, c := range o.written {
		if from, read := c.Type.Copied(), o.byName[strings.ToLower(c.Name)]; from != nil && !o.Declared && (read == nil || read.Kind == expr.Unknown) {
			need.Copies[c.Name] = Place{from.Object, from.Name}
		}
		if add(c.Name, c.Type.Stored(), true); !o.Grows {
			need.Writes = append(need.Writes, c.Name)
		}
	}
	if need.Definition.Fields == nil { // an object needs a field, and nothing names one
		add("Id", lake.Text.Type(), true)
	}
	for _, name := range need.Definition.Key {
		add(name, lake.Text.Type(), false)
	}
	need.Definition.Category = cmp.Or(need.Definition.Category, lake.Other)
	return need
}

var notInAPIName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// APIName returns a name of letters, digits and single underscores, as Salesforce needs of a node or a definition.
func APIName(name string) string {
	name = strings.Trim(notInAPIName.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("X_"+name, "_")
	}
	return name
}
