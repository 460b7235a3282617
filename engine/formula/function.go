package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Function is one row of the function table, which feeds the compiler,
// completion and the reference page.
type Function struct {
	// Signature is name(parameter class, ...) result. A parameter is optional
	// if it ends in ? or has "= default", repeats if it ends in ..., and must be
	// a fixed value if its class starts with "fixed". See accept for the classes.
	Signature string
	// Aliases are other names, between spaces: those of Spark, Salesforce and DataFlux.
	Aliases string
	Help    string
	// Example is a formula, and Gives the text of its value. A test holds them together.
	Example, Gives string

	// sql is a template for fill. The result is cast to the signature's type;
	// "same" is the first argument's type and "item" that of its items.
	sql string
	// build replaces sql where the SQL or the type depends on the arguments.
	build func(c *call) (Expr, error)

	// The rest is worked out from the above.
	Name, Family string
	params       []param
	result       string
}

type param struct {
	name, class, fallback    string
	optional, repeats, fixed bool
}

// The families whose functions need a particular node.
const (
	aggregateFamily = "Aggregates"
	windowFamily    = "Windows"
)

// table is filled by init because its functions refer back to it.
var table func() []*Function

func init() {
	table = sync.OnceValue(func() (all []*Function) {
		add := func(family string, functions []Function) {
			for _, f := range functions {
				f.Family = family
				f.readSignature()
				all = append(all, &f)
			}
		}
		add("Text", textFunctions())
		add("Regular expressions", regexpFunctions())
		add("Numbers", numberFunctions())
		add("Dates and zones", append(dateFunctions(), dateTextFunctions()...))
		add("Logic and nulls", logicFunctions())
		add("Lists and JSON", listFunctions())
		add("Hashes and ids", hashFunctions())
		add(aggregateFamily, aggregateFunctions())
		add(windowFamily, windowFunctions())
		return all
	})
}

// Functions returns every function, family by family.
func Functions() []*Function { return table() }

// Names returns the function's name, then its aliases.
func (f *Function) Names() []string { return append([]string{f.Name}, strings.Fields(f.Aliases)...) }

var functionsByName = sync.OnceValue(func() map[string]*Function {
	byName := map[string]*Function{}
	for _, f := range table() {
		for _, name := range f.Names() {
			byName[name] = f
		}
	}
	return byName
})

// Lookup returns the function with that name or alias, or nil.
func Lookup(name string) *Function { return functionsByName()[strings.ToLower(name)] }

var paramPattern = regexp.MustCompile(`(\w+) (fixed )?(\w+)(\?\.\.\.|\?|\.\.\.| = ('[^']*'|[^,)]+))?`)

func (f *Function) readSignature() {
	name, rest, _ := strings.Cut(f.Signature, "(")
	params, result, _ := strings.Cut(rest, ") ")
	f.Name, f.result = name, result
	for _, m := range paramPattern.FindAllStringSubmatch(params, -1) {
		f.params = append(f.params, param{
			name: m[1], fixed: m[2] != "", class: m[3], fallback: m[5],
			optional: strings.HasPrefix(m[4], "?") || m[5] != "", repeats: strings.HasSuffix(m[4], "..."),
		})
	}
}

// call is a function being applied to arguments that fit its parameters.
type call struct {
	*binder
	node *node
	fn   *Function
	args []Expr
	// order and filter are an aggregate's own ORDER BY terms and condition.
	order, filter string
}

// fail returns an error that points at an argument.
func (c *call) fail(arg int, format string, args ...any) (Expr, error) {
	offset := c.node.token.Start
	if arg < len(c.node.args) {
		offset = c.node.args[arg].start()
	}
	return Expr{}, errorAt(offset, "%s: %s", c.node.name, fmt.Sprintf(format, args...))
}

// give fills a template and casts the result to t, which DuckDB would forget for a null.
func (c *call) give(t lake.Type, template string, extra ...Expr) (Expr, error) {
	sql := fill(template, append(slices.Clip(c.args), extra...)...)
	return Expr{SQL: sqltext.Cast(sql, t), Type: t}, nil
}

// demand makes it an error, naming the row, for an argument to break a
// condition on {0}.
func (c *call) demand(arg int, condition, complaint string) {
	e := c.args[arg]
	c.args[arg] = c.site().orFail("CASE WHEN "+condition+" THEN {0} END", e.Type, complaint, e)
}

// clamp holds an integer argument within a range that DuckDB's function accepts.
func (c *call) clamp(arg int, low, high int64) {
	e := &c.args[arg]
	if e.Value == nil {
		*e = Expr{SQL: fill(fmt.Sprintf("CASE WHEN {0} < %[1]d THEN %[1]d WHEN {0} > %[2]d THEN %[2]d ELSE {0} END", low, high), *e), Type: e.Type}
	} else if n, err := strconv.ParseInt(e.Value.Text, 10, 64); err == nil {
		*e = constant(e.Type, lake.IntegerCell(min(max(n, low), high)))
	}
}

func (b *binder) call(n *node) (Expr, error) {
	name := n.name
	if len(n.args) > 1 && (name == "max" || name == "min") { // as Salesforce spells them
		name = map[string]string{"max": "greatest", "min": "least"}[name]
	}
	c := &call{binder: b, node: n, fn: Lookup(name)}
	if c.fn == nil {
		return Expr{}, unknownFunction(n)
	}
	leave, err := c.enter()
	if err != nil {
		return Expr{}, err
	}
	err = c.bindArguments()
	leave()
	if err != nil {
		return Expr{}, err
	}
	e, err := c.apply()
	if err == nil && b.scope.Dialect == Spark {
		e = c.forSpark(e)
	}
	return e, at(n.token.Start, err)
}

func (c *call) apply() (Expr, error) {
	if c.fn.build != nil {
		return c.fn.build(c)
	}
	return c.give(c.resultType(), c.fn.sql)
}

func unknownFunction(n *node) error {
	var known []string
	for _, f := range table() {
		known = append(known, f.Names()...)
	}
	return at(n.token.Start, lake.Unknown("function", n.name, known))
}

func (c *call) resultType() lake.Type {
	switch c.fn.result {
	case "same":
		return c.args[0].Type
	case "item":
		return *c.args[0].Type.Elem
	}
	t, _ := lake.ParseType(c.fn.result) // the test of the examples would catch a slip
	return t
}

func (c *call) bindArguments() error {
	params, given := c.fn.params, c.node.args
	repeats := len(params) > 0 && params[len(params)-1].repeats
	if len(given) > len(params) && !repeats || len(given) < len(params) && !params[len(given)].optional {
		count := fmt.Sprintf("%d arguments", len(given))
		if len(given) == 1 {
			count = "1 argument"
		}
		return errorAt(c.node.token.Start, "%s cannot take %s; it is %s", c.node.name, count, c.fn.Signature)
	}
	for i := 0; i < len(given) || i < len(params) && params[i].fallback != ""; i++ {
		p := params[min(i, len(params)-1)]
		var arg *node
		if i < len(given) {
			arg = given[i]
		} else {
			arg, _ = parse(p.fallback)
		}
		e, err := c.bind(arg)
		if err != nil {
			return err
		}
		fitted, ok := accept(e, p.class)
		if !ok {
			return errorAt(arg.start(), "the %s of %s must be %s", p.name, c.node.name, mismatch(e, p.class))
		}
		if p.fixed && (e.Value == nil || e.Value.Null) {
			return errorAt(arg.start(), "the %s of %s must be written out, or be a variable with a default", p.name, c.node.name)
		}
		c.args = append(c.args, fitted)
	}
	return c.bindExtras()
}

// accept fits a value to a class of parameter. Beside the plain types these are:
// any; printable (anything, as text); number; float (any number, as a float);
// time (a date, datetime or instant); date (any time, as its date); and list.
func accept(e Expr, class string) (Expr, bool) {
	want, _ := lake.ParseType(class)
	switch class {
	case "any":
		return e, true
	case "printable":
		return AsText(e), true
	case "number":
		want = lake.Integer.Type()
	case "time":
		want = lake.Date.Type()
	case "list":
		want = lake.ListOf(lake.Null.Type())
	}
	if isTextLiteral(e) && want.Temporal() {
		moment, err := readAsTime(e, want)
		if err != nil {
			return e, false
		}
		e = moment
	}
	switch {
	case e.Type.Kind == lake.Null:
		return Null(want), true
	case class == "number":
		return e, e.Type.Numeric()
	case class == "time":
		return e, e.Type.Temporal()
	case class == "float" && e.Type.Numeric(), class == "date" && e.Type.Temporal(), want.Temporal() && e.Type.Kind == lake.Date:
		return Widen(e, want), true
	}
	return e, e.Type.Kind == want.Kind
}

// mismatch ends the sentence "the start of substring must be ...".
func mismatch(e Expr, class string) string {
	wanted, ok := map[string]string{"number": "a number", "float": "a number", "time": "a date or time", "date": "a date or time", "list": "a list"}[class]
	t, _ := lake.ParseType(class)
	if !ok {
		wanted = t.WithArticle()
	}
	message := wanted + ", not " + e.Type.WithArticle()
	switch {
	case class == "list" || e.Type.Nested():
		return message
	case class == "time" || class == "date":
		return message + "; write a date like '2025-03-31', or convert text with to_date()"
	case class == "number" || class == "float":
		t = lake.DecimalOf(18, 2)
	}
	return fmt.Sprintf("%s; convert it with cast(value as %s)", message, t)
}
