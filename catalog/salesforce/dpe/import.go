package dpe

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

// entry is one node of a definition.
type entry struct {
	list, name string
	*tree.Value
	rows    *draft.Rows
	started bool
	// helper marks a node that the translation of another one makes up.
	helper bool
}

type importer struct {
	*draft.Draft
	entries   map[string]*entry
	variables map[string]*variable
}

func newImporter(d *draft.Draft) *importer {
	return &importer{Draft: d, entries: map[string]*entry{}, variables: map[string]*variable{}}
}

// Import translates a definition, which it leaves as it is.
func Import(definition *tree.Value) (*draft.Draft, error) {
	return draft.Build(func(d *draft.Draft) {
		v := Normal(definition)
		im := newImporter(d)
		d.Header = tree.Object("label", v.TakeText("label"), "description", v.TakeText("description"), "process_type", v.TakeText("processType"))
		if status := v.TakeText("status"); draft.Choose(status, "Inactive") != "" {
			d.Header.Set("active", tree.Flag(false))
			d.Assume("the definition is inactive, so run --all and watch pass it over")
		}
		if conversion := v.Get("currencyConversion").String(); v.Get("targetCurrencyIsoCode") != nil || conversion != "" && draft.Choose(conversion, "None", "false") == "" {
			d.Assume("the definition converts currencies by the org's rates; here amounts stay as they are stored")
		}
		for _, parameter := range v.Take("parameters").All() {
			im.declare(parameter)
		}
		for _, e := range im.list(v) {
			im.visit(e.name)
		}
		im.At = ""
		im.settleVariables()
		d.Kept.SetFilled("definition", v)
		d.Idle(im.idle(v)...)
		d.Sort()
	})
}

// idle returns what is left of the definition and its nodes, less what was read without being taken.
func (im *importer) idle(definition *tree.Value) (parts []*tree.Value) {
	parts = append(parts, definition.Copy())
	for _, n := range im.Nodes {
		parts = append(parts, n.Kept.Copy())
	}
	for _, part := range parts {
		part.Take(append(strings.Fields("sourceName targetObjectName type storageType operationType externalIdFieldName"), listKeys...)...)
	}
	return parts
}

// list takes the definition's nodes: the writebacks in the order that they write, and then the rest by name.
func (im *importer) list(v *tree.Value) (all []*entry) {
	for _, list := range nodeLists {
		for _, item := range v.Take(list).All() {
			e := &entry{list: list, name: item.TakeText("name"), Value: item}
			if e.name == "" {
				im.Fail("one of the %s has no name", list)
			} else if im.Unique(e.name, "_") != e.name {
				im.Fail("two nodes are called %s", e.name)
			}
			all, im.entries[strings.ToLower(e.name)] = append(all, e), e
		}
	}
	if len(all) == 0 {
		im.Fail("the definition has no nodes")
	}
	depths := im.compose(v.Get(composites))
	place := func(e *entry) (int, string) {
		if e.list == writebacks {
			return e.Get("writebackSequence").Int(0), ""
		}
		return math.MaxInt, e.name
	}
	slices.SortStableFunc(all, func(a, b *entry) int {
		turnA, nameA := place(a)
		turnB, nameB := place(b)
		return cmp.Or(cmp.Compare(turnA, turnB), cmp.Compare(depths[a], depths[b]), strings.Compare(nameA, nameB))
	})
	return all
}

// compose gives the writebacks of each composite its turn, and returns how many parents each has above it.
func (im *importer) compose(all *tree.Value) map[*entry]int {
	depths := map[*entry]int{}
	for _, composite := range all.All() {
		im.Assume("a composite writeback writes parents before children, and the run is all or nothing; a child is not given the Id of a parent that the same run creates")
		links := composite.Get("writebackObjectRelationships").All()
		for range min(len(links), 10) { // far deeper than Salesforce allows
			for _, link := range links {
				parent, child := im.entries[strings.ToLower(link.Get("parentWritebackObjectName").String())], im.entries[strings.ToLower(link.Get("childWritebackObjectName").String())]
				if parent != nil {
					parent.Set("writebackSequence", composite.Get("writebackSequence"))
				}
				if parent != nil && child != nil {
					child.Set("writebackSequence", parent.Get("writebackSequence"))
					depths[child] = depths[parent] + 1
				}
			}
		}
	}
	return depths
}

// visit translates the node of that name, after those that it reads.
func (im *importer) visit(name string) *draft.Rows {
	e := im.entries[strings.ToLower(name)]
	switch {
	case e == nil:
		im.Fail("it reads %q, which is not a node of the definition", name)
	case e.rows != nil:
		return e.rows
	case e.started:
		im.Fail("it reads %s, which makes a cycle", e.name)
	default:
		defer func(at string, unit *draft.Unit) { im.At, im.Unit = at, unit }(im.At, im.Unit)
		if e.started = true; !e.helper {
			im.At, im.Unit = e.name, &draft.Unit{ID: e.name}
		}
		e.rows = im.translate(e)
		return e.rows
	}
	return &draft.Rows{Node: &draft.Node{}}
}

// input takes the name of a node that the current one reads.
func (im *importer) input(v *tree.Value, key string) *draft.Rows { return im.visit(im.Need(v, key)) }

func (im *importer) translate(e *entry) *draft.Rows {
	v := e.Value
	n := &draft.Node{Name: e.name, Label: takeLabel(v, e.name), Description: v.TakeText("description"), Kept: v}
	switch e.list {
	case datasources:
		return im.source(n, v)
	case joins:
		return im.join(n, v)
	case appends, customNodes:
		var inputs []*draft.Rows
		for _, name := range v.Take("sources").Strings() {
			inputs = append(inputs, im.visit(name))
		}
		if e.list == appends {
			return im.stack(n, v, inputs)
		}
		return im.custom(n, v, inputs)
	}
	in := im.input(v, "sourceName")
	switch e.list {
	case filters:
		return im.filter(n, v, in)
	case aggregates:
		return im.aggregate(n, v, in)
	case transforms:
		return im.transform(n, v, in)
	case hierarchies:
		return im.hierarchy(n, v, in)
	case forecasts:
		return im.forecast(n, v, in)
	}
	return im.writeback(n, v, in)
}

// vendor adds a node that keeps all its settings, and the list that it came from.
func (im *importer) vendor(n *draft.Node, list string, v *tree.Value, what string, adds []draft.Column, open bool, inputs ...*draft.Rows) *draft.Rows {
	n.Kept = tree.Object().Set(list, v)
	return im.Vendor(n, what, adds, open, inputs...)
}

func (im *importer) custom(n *draft.Node, v *tree.Value, inputs []*draft.Rows) *draft.Rows {
	var adds []draft.Column
	for _, parameter := range v.Get("parameters").All() {
		if name := parameter.Get("value").String(); parameter.Get("name").String() == "outputColumn" && name != "" {
			adds = append(adds, draft.Column{Name: name, Type: expr.Text.Type()})
		}
	}
	what := "the custom node " + v.Get("extensionNamespace").String() + "/" + v.Get("extensionName").String()
	return im.vendor(n, customNodes, v, what, adds, adds == nil, inputs...)
}

func (im *importer) forecast(n *draft.Node, v *tree.Value, in *draft.Rows) *draft.Rows {
	var adds []draft.Column
	add := func(name *tree.Value, kind expr.Kind) {
		if name.String() != "" {
			adds = append(adds, draft.Column{Name: name.Text, Type: kind.Type()})
		}
	}
	add(v.Get("periodStartDateName"), expr.Date)
	for _, field := range v.Get("aggregationFields").All() {
		add(field.Get("aggregationResultLabel"), expr.Number)
	}
	return im.vendor(n, forecasts, v, "a forecast", adds, true, in)
}

// variable is a parameter, and the entry that it becomes.
type variable struct {
	name, fallback string
	settings       *tree.Value
	// usedOn are the first rows that a variable which holds a formula is used on.
	usedOn *draft.Rows
}

func (v *variable) kind() string { return v.settings.Get("type").String() }

func (im *importer) declare(parameter *tree.Value) {
	name := im.Need(parameter, "name")
	theirs := cmp.Or(parameter.TakeText("dataType"), "Text")
	ours := im.Translate(variableTypes, "type of variable", theirs)
	if variableTypes.Theirs(ours) != theirs {
		parameter.SetText("dataType", theirs)
	}
	v := &variable{name: name, fallback: parameter.TakeText("defaultValue")}
	v.settings = tree.Object("label", takeLabel(parameter, name), "description", parameter.TakeText("description"), "type", ours)
	switch {
	case parameter.Take("isMultiValue").True():
		im.Assume("the variable " + name + " holds several values, between commas")
		v.settings.SetText("type", "list<text>").SetFilled("default", tree.Texts(commaList(v.fallback)...))
	case ours == "date" || ours == "instant":
		if moment := expr.ReadAs(expr.TextOf(v.fallback), expr.Time); moment != nil {
			v.fallback = moment.Name
		}
		v.settings.SetText("default", v.fallback)
	case draft.Choose(theirs, "FileIdentifier") != "": // the Id of a file in the org is no path
		parameter.SetText("defaultValue", v.fallback)
	case ours != catalog.ConditionType && ours != catalog.FormulaType:
		v.settings.SetText("default", v.fallback)
	}
	if im.variables[strings.ToLower(name)] != nil {
		im.Fail("two variables are called %s", name)
	}
	im.variables[strings.ToLower(name)] = v
	im.Header.Child("variables").Set(name, v.settings)
	keepItem(im.Kept, "parameters", name, parameter)
}

func commaList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (im *importer) scope(rows *draft.Rows) *expr.Scope {
	s := im.Scope(expr.DPE, rows)
	s.Variable = func(name string) expr.Type {
		v := im.variables[strings.ToLower(name)]
		if v == nil {
			return expr.Type{}
		} else if v.kind() == catalog.ConditionType || v.kind() == catalog.FormulaType {
			return im.settle(v, rows)
		}
		return expr.TypeNamed(v.kind())
	}
	return s
}

// settle translates the default of a variable that holds a formula, over the first rows that it is used on, and returns its type.
func (im *importer) settle(v *variable, rows *draft.Rows) (t expr.Type) {
	if v.kind() == catalog.ConditionType {
		t = expr.Boolean.Type()
	}
	first := v.usedOn == nil
	if v.usedOn = cmp.Or(v.usedOn, rows); v.fallback == "" {
		return t
	}
	s := im.scope(rows)
	plain := s.Variable
	s.Variable = func(name string) expr.Type { // one formula cannot hold another
		if other := im.variables[strings.ToLower(name)]; other != nil && other.settings.Get("default") == nil && other.fallback != "" {
			return expr.Type{}
		}
		return plain(name)
	}
	value, err := valueOf(v.fallback, s)
	if err != nil {
		im.Fail("the default of the variable %s cannot be read: %v", v.name, err)
		return t
	}
	if first {
		v.settings.Set("default_formula", tree.Formula(value.String()))
	}
	return value.Type
}

// settleVariables translates the defaults that no node has used.
func (im *importer) settleVariables() {
	for name := range im.Header.Get("variables").Entries {
		if v := im.variables[strings.ToLower(name)]; v.usedOn == nil {
			im.scope(&draft.Rows{}).Variable(name)
		}
	}
}
