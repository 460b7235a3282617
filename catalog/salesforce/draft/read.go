package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// Stored returns the fields of an object of the workspace, or nil if there is none.
type Stored func(object string) lake.Fields

// Read takes a transform's file apart, for an export to take settings from.
func Read(source []byte) (*Draft, error) {
	file, err := tree.ParseYAML(source)
	if err != nil {
		return nil, err
	}
	d := New()
	d.Header, d.Kept = file, file.Take(catalog.KeptKey).Copy()
	entries, byName := file.Take("nodes").All(), map[string]*Node{}
	for _, entry := range entries {
		n := &Node{Name: entry.TakeText("name"), Label: entry.TakeText("label"), Description: entry.TakeText("description"), Kept: tree.Object()}
		for n.Kind, n.Settings = range entry.Entries {
			n.Settings = n.Settings.Copy()
		}
		d.Nodes, byName[strings.ToLower(n.Name)] = append(d.Nodes, n), n
	}
	for _, n := range d.Nodes {
		keys, _ := inputKeys(n.Kind)
		for _, key := range keys {
			for _, name := range n.Settings.Take(key).Strings() {
				if input := byName[strings.ToLower(name)]; input != nil {
					n.Inputs = append(n.Inputs, input)
				} else {
					d.Fail("node %s reads %s, which is not there", n.Name, name)
				}
			}
		}
	}
	if d.Err() == nil {
		d.Sort()
	}
	return d, d.Err()
}

// Refuse records that the format has no way to say something.
func (d *Draft) Refuse(what string) { d.Fail("the format cannot express %s", what) }

// TheirName undoes Named: it returns Salesforce's name for an object, given the one that it had, and whether the object is in a space.
func (d *Draft) TheirName(ours, was, space string) (theirs string, inSpace bool) {
	if inSpace = strings.HasPrefix(strings.ToLower(ours), space); inSpace {
		ours = ours[len(space):]
	}
	if lake.SameName(ObjectName(was), ours) {
		return was, inSpace
	} else if !IsAPIName(ours) {
		d.Refuse("the object name " + ours + "; use letters, digits and underscores")
	}
	return ours, inSpace
}

// IsAPIName reports whether Salesforce takes a name for that of an object, a node or a field.
var IsAPIName = regexp.MustCompile(`^[A-Za-z]\w*$`).MatchString

// RefuseRest refuses each setting that an export has not taken, unless it says nothing.
func (d *Draft) RefuseRest(settings *tree.Value) {
	for key, value := range settings.Entries {
		if value.Kind != tree.NullKind && value.Text != "false" {
			d.Refuse(strings.TrimSpace(key + ": " + value.Text))
		}
	}
}

// TakeFormula parses a formula of the transform. As for the engine, text that is all one field's name means that field.
func (d *Draft) TakeFormula(v *tree.Value, rows *Rows) *expr.Node {
	text := v.String()
	if v.Is(tree.NullKind) {
		text = "null"
	}
	n, err := expr.Parse(text, expr.Tarn)
	if err != nil && rows.Has(text) {
		return expr.Field(text)
	} else if err != nil {
		d.Refuse("the formula " + text + ": " + err.Error())
		return expr.Word("null")
	}
	return n
}

var (
	aliased = regexp.MustCompile(`(?i)^(.+)\s+as\s+(.+)$`)
	ordered = regexp.MustCompile(`(?i)^(.+?)(?:\s+(asc|desc))?(\s+nulls\s+(?:first|last))?$`)
)

func unquoted(name string) string {
	if n, err := expr.Parse(name, expr.Tarn); err == nil && n.Form == expr.FieldForm {
		return n.Name
	}
	return strings.TrimSpace(name)
}

// ReadPicks reads a list of "Field" and "Field as Alias".
func (r *Rows) ReadPicks(list *tree.Value) (picks []Pick) {
	for _, text := range list.Strings() {
		p := Pick{text, text}
		if m := aliased.FindStringSubmatch(text); m != nil && !r.Has(text) {
			p = Pick{unquoted(m[1]), unquoted(m[2])}
		}
		picks = append(picks, p)
	}
	return picks
}

// Pairs reads a mapping of names, for which a list may stand. Field is each value, and As its key.
func Pairs(v *tree.Value) (picks []Pick) {
	if !v.Is(tree.ObjectKind) {
		return Picks(v.Strings()...)
	}
	for key, value := range v.Entries {
		picks = append(picks, Pick{Field: value.Text, As: key})
	}
	return picks
}

// Order is a field to sort by.
type Order struct {
	Field      string
	Descending bool
}

func (o Order) String() string {
	if o.Descending {
		return o.Field + " desc"
	}
	return o.Field
}

// ReadOrder reads a list of "Field desc".
func (d *Draft) ReadOrder(list *tree.Value) (order []Order) {
	for _, text := range list.Strings() {
		if m := ordered.FindStringSubmatch(text); m == nil || m[3] != "" {
			d.Refuse("the order " + text)
		} else {
			order = append(order, Order{unquoted(m[1]), strings.EqualFold(m[2], "desc")})
		}
	}
	return order
}

// aggregateNames gives the other names that tarn has for aggregates.
var aggregateNames = map[string]string{
	"mean": "avg", "variance": "var_samp", "var": "var_samp", "varp": "var_pop", "stddev": "stddev_samp", "std": "stddev_samp", "stddevp": "stddev_pop", "stdp": "stddev_pop",
}

// ReadAggregate undoes Aggregated. It returns the vendor's word for the function, and the field, which is "" for count(*).
func (d *Draft) ReadAggregate(v *tree.Value, words Words) (function, field string) {
	n, err := expr.Parse(v.String(), expr.Tarn)
	if err == nil && n.Form == expr.CallForm && len(n.Args) <= 1 {
		if function = cmp.Or(aggregateNames[n.Name], n.Name); n.Distinct {
			function = map[string]string{"count": "unique"}[function]
		}
		if function = words.Theirs(function); function != "" && len(n.Args) == 0 {
			return function, ""
		}
		for _, arg := range n.Args {
			if arg.Is("try_cast") && slices.Contains([]string{"sum", "avg"}, n.Name) {
				arg = arg.Unconverted()
			}
			if function != "" && arg.Form == expr.FieldForm {
				return function, arg.Name
			}
		}
	}
	d.Refuse(v.String() + ": an aggregate there is one plain function of one field, so compute the rest in a formula node")
	return words[0][0], ""
}

// Kinds returns the kinds of a source's fields: as its types say, or else as they are stored.
func Kinds(types *tree.Value, stored lake.Fields) func(field string) expr.Kind {
	return func(field string) expr.Kind {
		for name, t := range types.Entries {
			if lake.SameName(name, field) {
				return expr.TypeNamed(t.Text).Kind
			}
		}
		f, _ := stored.Find(field) // one that is not stored is of no known kind
		return expr.TypeNamed(f.Type.String()).Kind
	}
}

// StepFormulas returns the fields that a set, cast or bucket step gives, and their formulas, taking the step's key.
func (d *Draft) StepFormulas(step *tree.Value, rows *Rows) (names []string, formulas []*expr.Node) {
	for name, value := range step.Take("set").Entries {
		names, formulas = append(names, name), append(formulas, d.TakeFormula(value, rows))
	}
	for name, t := range step.Take("cast").Entries {
		names, formulas = append(names, name), append(formulas, expr.Cast("cast", expr.Field(name), t.Text))
	}
	if bucket := step.Take("bucket"); bucket != nil {
		names, formulas = append(names, bucket.Get("into").String()), append(formulas, bucketFormula(bucket))
	}
	return names, formulas
}

func bucketFormula(bucket *tree.Value) *expr.Node {
	field := expr.Field(bucket.Get("field").String())
	label := func(v *tree.Value) *expr.Node {
		if v == nil || v.Is(tree.NullKind) {
			return expr.Word("null")
		}
		return expr.TextOf(v.Text)
	}
	args := []*expr.Node{expr.Op("is null", field), label(bucket.Get("missing"))}
	for name, b := range bucket.Get("buckets").Entries {
		var tests []*expr.Node
		for _, bound := range [][2]string{{"from", ">="}, {"below", "<"}, {"values", "in"}} {
			test := expr.Op(bound[1], field)
			for _, value := range b.Get(bound[0]).All() {
				test.Args = append(test.Args, label(value))
			}
			if len(test.Args) > 1 {
				tests = append(tests, test)
			}
		}
		args = append(args, expr.Op("and", tests...), expr.TextOf(name))
	}
	return expr.Case(append(args, label(bucket.Get("otherwise")))...)
}
