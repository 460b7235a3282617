package plan

import "tarn/lake"

// Origin is where a field of a relation gets its values.
type Origin struct {
	// Formula is how they are worked out, as written or in a few words. It is empty if they are copied.
	Formula string
	From    []Ref
	// Stored names the object or file that holds them.
	Stored string
	// Opaque is true if a query makes them, and From is not known.
	Opaque bool
}

// Ref is a field of a relation.
type Ref struct {
	Relation *Relation
	Field    string
}

// Origin looks one relation back.
func (ref Ref) Origin() Origin {
	r := ref.Relation
	for _, c := range r.made {
		if !lake.SameName(c.Name, ref.Field) {
			continue
		} else if c.origin != nil {
			return *c.origin
		}
		return Origin{From: r.Inputs[0].refs(c.source)}
	}
	if r.stored != "" {
		return Origin{Stored: r.stored}
	}
	return Origin{From: r.Inputs[0].refs(ref.Field)}
}

// refs returns those of some fields that r has.
func (r *Relation) refs(names ...string) (refs []Ref) {
	for _, name := range names {
		if i := r.Fields.Index(name); i >= 0 {
			refs = append(refs, Ref{r, r.Fields[i].Name})
		}
	}
	return refs
}

// gives returns the origin of values that a formula works out from some fields of r.
func (r *Relation) gives(formula string, reads ...string) *Origin {
	return &Origin{Formula: formula, From: r.refs(reads...)}
}

// from gives a column its origin, unless it is only another field.
func (c column) from(origin *Origin) column {
	if c.source == "" {
		c.origin = origin
	}
	return c
}
