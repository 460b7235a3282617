package kits

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tarn/engine"
	"tarn/lake"
)

// Gap is a field or a relationship that a kit needs, and that the user's object lacks.
type Gap struct {
	// Object is the kit's name for the object, and Own the user's.
	Object, Own string
	Field       lake.Field
	// Relationship, if not empty, names what is lacking instead of Field.
	Relationship string
	// Spare are the user's fields that stand for none of the kit's, and Likely is the one most like Field, or "".
	Spare  lake.Fields
	Likely string
}

// Key is how a Request names the gap.
func (g Gap) Key() string { return g.Object + "." + g.Field.Name + g.Relationship }

// Lacking says what the user's object lacks.
func (g Gap) Lacking() string {
	if g.Relationship != "" {
		return "relationship " + g.Relationship
	}
	return fmt.Sprintf("field %s (%s)", g.Field.Name, g.Field.Type)
}

func (r Request) adds(g Gap) bool { return r.AddFields || slices.Contains(r.Add, g.Key()) }

// Mismatch is the error of a kit that does not fit the user's objects as they are named.
type Mismatch struct{ Gaps []Gap }

func (m *Mismatch) Error() string {
	text, flags := "your objects lack what the kit needs:", ""
	for _, g := range m.Gaps {
		if text += fmt.Sprintf("\n  %s has no %s", g.Own, g.Lacking()); g.Likely != "" {
			text += "; is it " + g.Likely + "?"
			flags += " " + mapFlag(g.Key(), g.Likely)
		}
	}
	if flags != "" {
		text += "\nTo take those suggestions, add" + flags
	}
	return text + "\n--map OBJECT.FIELD=YOURS names your field, --map OBJECT.FIELD= does without it, and --add-fields adds the rest to your objects."
}

// mapFlag writes a flag that can be pasted into a shell.
func mapFlag(from, to string) string {
	return "--map '" + strings.ReplaceAll(from+"="+to, "'", `'\''`) + "'"
}

// readMap finds what each entry of Request.Map means.
func (p *Plan) readMap(context.Context) error {
	p.mapped = map[*Object]binding{}
	for _, from := range slices.Sorted(maps.Keys(p.request.Map)) { // so an object comes before its fields
		o, field, err := p.split(from)
		if err != nil {
			return err
		}
		b, known := p.mapped[o]
		to := p.request.Map[from]
		if earlier := p.receipt.Own[o.Name]; !known && (field != "" || lake.SameName(earlier.Object, to)) {
			b = binding{Object: earlier.Object, Fields: maps.Clone(earlier.Fields)}
		}
		if field == "" {
			b.Object = to
		} else if b.Object == "" {
			b.Object = o.Name
		}
		s, err := p.standOf(o, b)
		if err != nil {
			return err
		}
		if field != "" && to != "" {
			f, err := s.Fields.Find(to)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			to = f.Name
		}
		if field != "" {
			b.Fields = maps.Collect(maps.All(b.Fields))
			b.Fields[field] = to
		}
		p.mapped[o] = b
	}
	return nil
}

// split reads Object or Object.Field, either of which may hold dots.
func (p *Plan) split(text string) (o *Object, field string, err error) {
	var names []string
	for _, o := range p.objects {
		names = append(names, o.Name)
	}
	if o = p.named(text); o != nil {
		return o, "", nil
	}
	for at, r := range text {
		if o = p.named(text[:at]); r == '.' && o != nil {
			f, err := o.Fields.Find(text[at+1:])
			if err != nil {
				err = fmt.Errorf("the kit's %s: %w", o.Name, err)
			}
			return o, f.Name, err
		}
	}
	first, _, _ := strings.Cut(text, ".")
	return nil, "", lake.Unknown("object of the kit", first, names)
}

// field returns the workspace's name for a field of the kit's, or "" if it is done without.
func (s *stand) field(name string) string {
	for from, to := range s.fields {
		if lake.SameName(from, name) {
			return to
		}
	}
	return name
}

func (s *stand) has(name string) bool {
	return s.Fields.Index(name) >= 0 || s.additions.Add.Index(name) >= 0
}

// need is field, for one that a definition cannot do without. If the user's object lacks it, it is added or reported.
func (p *Plan) need(o *Object, s *stand, name string) string {
	f, undeclared := o.Fields.Find(name)
	if to := s.field(name); !s.own || undeclared != nil || to == "" || s.has(to) {
		return to
	}
	if p.request.adds(Gap{Object: o.Name, Field: f}) {
		f.Name = s.field(name)
		s.additions.Add = append(s.additions.Add, f)
		return f.Name
	}
	spare := s.Fields
	for _, other := range o.Fields {
		spare = spare.Without(s.field(other.Name))
	}
	taken := slices.DeleteFunc(slices.Clone(spare), func(f lake.Field) bool {
		return slices.ContainsFunc(p.gaps, func(g Gap) bool { return g.Object == o.Name && g.Likely == f.Name })
	})
	p.report(Gap{Object: o.Name, Own: s.Name.String(), Field: f, Spare: spare, Likely: likely(f, taken)})
	return name
}

func (p *Plan) report(gap Gap) {
	if !slices.ContainsFunc(p.gaps, func(g Gap) bool { return g.Key() == gap.Key() && g.Relationship == gap.Relationship }) {
		p.gaps = append(p.gaps, gap)
	}
}

// likely returns the field whose name or label is most like that of f, or "".
func likely(f lake.Field, among lake.Fields) string {
	var names []string
	var owners []string
	for _, other := range among {
		if names, owners = append(names, strings.TrimSuffix(other.Name, "__c")), append(owners, other.Name); other.Label != "" {
			names, owners = append(names, other.Label), append(owners, other.Name)
		}
	}
	if at := slices.Index(names, lake.Nearest(strings.TrimSuffix(f.Name, "__c"), names)); at >= 0 {
		return owners[at]
	}
	return ""
}

// needLink returns the workspace's name for a relationship of the kit's. If the user's object lacks it, it is added or reported.
func (p *Plan) needLink(o *Object, s *stand, r lake.Relationship, target *stand) string {
	if !s.own {
		return r.Name
	}
	r.Field, r.Object = p.need(o, s, r.Field), target.Name.String()
	for _, own := range slices.Concat(s.Relationships, s.additions.Relate) {
		if lake.SameName(own.Field, r.Field) && lake.SameName(own.Object, r.Object) {
			return own.Name
		}
	}
	if gap := (Gap{Object: o.Name, Own: s.Name.String(), Relationship: r.Name}); p.request.adds(gap) {
		s.additions.Relate = append(s.additions.Relate, r)
	} else {
		p.report(gap)
	}
	return r.Name
}

// planAdditions plans what has been added to the user's objects.
func (p *Plan) planAdditions() {
	for _, o := range p.objects {
		if s := p.stands[o]; s != nil && len(s.additions.Add)+len(s.additions.Relate) > 0 {
			added := s.additions.Add.Names()
			for _, r := range s.additions.Relate {
				added = append(added, "the relationship "+r.Name)
			}
			p.step(Alter, "object", s.Name.String(), "add "+strings.Join(added, ", "))
			p.alters = append(p.alters, engine.AlterJob(s.Name.String(), s.additions))
		}
	}
}

// lookalike offers an object of the user's that has most of the fields of one that is about to be created.
func (p *Plan) lookalike(o *Object) string {
	const fewest = 3 // an Id and a Name are no likeness
	all, _ := p.snapshot.Objects()
	best, most := "", max(fewest, (2*len(o.Fields)+2)/3)-1
	for _, own := range all {
		if own.Origin != "" || len(own.Fields) <= most {
			continue
		}
		unlike := slices.DeleteFunc(slices.Clone(o.Fields), func(f lake.Field) bool { return own.Fields.Index(f.Name) >= 0 || likely(f, own.Fields) != "" })
		if alike := len(o.Fields) - len(unlike); alike > most {
			best, most = own.Name.String(), alike
		}
	}
	if best == "" {
		return ""
	}
	return "your " + best + " looks like it; to use that, " + mapFlag(o.Name, best)
}
