package draft

import (
	"slices"
	"strings"

	"tarn/catalog/salesforce/expr"
	"tarn/lake"
)

// Column is one field of a node's rows.
type Column struct {
	Name string
	Type expr.Type
}

// Rows is what is known of the fields that a node gives.
type Rows struct {
	Node    *Node
	Columns []Column
	// open are the places that may give more fields than are known.
	open []opening
}

// opening is an origin all of whose fields are taken, with a prefix.
type opening struct {
	prefix string
	origin *Origin
}

// Open reports whether there may be fields beside the known ones.
func (r *Rows) Open() bool { return len(r.open) > 0 }

// Names returns the names of the known fields.
func (r *Rows) Names() (names []string) {
	for _, c := range r.Columns {
		names = append(names, c.Name)
	}
	return names
}

func (r *Rows) index(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return lake.SameName(c.Name, name) })
}

// Has reports whether a field is known to be there.
func (r *Rows) Has(name string) bool { return r.index(name) >= 0 }

// Type returns the type of a field. One that is not known is asked of the open origins whose prefix fits it best.
func (r *Rows) Type(name string) (t expr.Type) {
	if i := r.index(name); i >= 0 {
		return r.Columns[i].Type
	}
	fits := func(o opening) bool {
		return len(name) > len(o.prefix) && strings.EqualFold(name[:len(o.prefix)], o.prefix)
	}
	longest := 0
	for _, o := range r.open {
		if fits(o) {
			longest = max(longest, len(o.prefix))
		}
	}
	for _, o := range r.open {
		if fits(o) && len(o.prefix) == longest {
			t = o.origin.Read(name[longest:], expr.Unknown)
		}
	}
	return t
}

// Use records that fields are read, and returns their names.
func (r *Rows) Use(names ...string) []string {
	for _, name := range names {
		r.Type(name)
	}
	return names
}

// Set adds a field, or replaces the one of that name.
func (r *Rows) Set(name string, t expr.Type) {
	if i := r.index(name); i >= 0 {
		r.Columns[i].Type = t
	} else {
		r.Columns = append(r.Columns, Column{name, t})
	}
}

// Drop removes fields.
func (r *Rows) Drop(names ...string) {
	r.Columns = slices.DeleteFunc(r.Columns, func(c Column) bool { return lake.HasName(names, c.Name) })
}

// Only leaves exactly the given fields.
func (r *Rows) Only(columns []Column) { r.Columns, r.open = columns, nil }

// Picked returns the fields that picks take, under their new names.
func (r *Rows) Picked(picks []Pick) (columns []Column) {
	for _, p := range picks {
		columns = append(columns, Column{p.As, r.Type(p.Field)})
	}
	return columns
}

// Rename renames fields, all at once.
func (r *Rows) Rename(picks []Pick) {
	columns := slices.Clone(r.Columns)
	for _, p := range picks {
		if i := r.index(p.Field); i >= 0 {
			columns[i].Name = p.As
		} else {
			columns = append(columns, Column{p.As, r.Type(p.Field)})
		}
	}
	r.Columns = columns
}

// Beside adds the fields of other rows, with a prefix.
func (r *Rows) Beside(other *Rows, prefix string) {
	for _, c := range other.Columns {
		r.Columns = append(r.Columns, Column{prefix + c.Name, c.Type})
	}
	r.reach(other, prefix)
}

// Add adds columns, or replaces those of the same names.
func (r *Rows) Add(columns ...Column) {
	for _, c := range columns {
		r.Set(c.Name, c.Type)
	}
}

// Copy returns rows that can be changed freely.
func (r *Rows) Copy() *Rows {
	return &Rows{Node: r.Node, Columns: slices.Clone(r.Columns), open: slices.Clone(r.open)}
}

func (r *Rows) reach(other *Rows, prefix string) {
	for _, o := range other.open {
		if o.prefix = prefix + o.prefix; len(r.open) < maxNodes && !slices.Contains(r.open, o) {
			r.open = append(r.open, o)
		}
	}
}

// Below stacks other rows under these, and reports whether the two may differ in their fields.
func (r *Rows) Below(other *Rows) (mismatch bool) {
	mismatch = r.Open() || other.Open() || !lake.HasNames(r.Names(), other.Names()) || len(r.Columns) != len(other.Columns)
	for _, c := range other.Columns {
		if i := r.index(c.Name); i >= 0 {
			c.Type = expr.Merge(r.Columns[i].Type, c.Type)
		}
		r.Set(c.Name, c.Type)
	}
	r.reach(other, "")
	return mismatch
}

// Pick is a field, and the name that it is taken under.
type Pick struct{ Field, As string }

// String spells a pick as tarn's lists of fields do.
func (p Pick) String() string {
	if p.As == p.Field {
		return p.Field
	}
	return p.Field + " as " + p.As
}

// Picks returns picks that take fields under their own names.
func Picks(names ...string) (picks []Pick) {
	for _, name := range names {
		picks = append(picks, Pick{name, name})
	}
	return picks
}

// Spell returns the text of each pick.
func Spell(picks []Pick) (texts []string) {
	for _, p := range picks {
		texts = append(texts, p.String())
	}
	return texts
}

func (r *Rows) aggregated(function, field string) (*expr.Node, expr.Type) {
	if field == "" || field == "*" {
		return expr.Call("count"), expr.Integer.Type()
	}
	n, t := expr.Call(function, expr.Field(field)), r.Type(field)
	switch function {
	case "unique":
		n.Name, n.Distinct = "count", true
		return n, expr.Integer.Type()
	case "count":
		return n, expr.Integer.Type()
	case "min", "max":
		return n, t
	}
	if t.Expect(expr.Number); t.Kind == expr.Text {
		n.Args[0] = expr.Fill("try_cast(a as decimal(28,10))", n.Args[0])
	}
	if function == "sum" && t.Kind.Family() == expr.Number {
		return n, expr.Type{Kind: t.Kind, Scale: t.Scale}
	}
	return n, expr.Number.Type()
}
