package formula

import (
	"slices"
	"strconv"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// binder gives meaning to the nodes of one formula.
type binder struct {
	scope  Scope
	root   *node
	result Formula
	// inside names the aggregate or window function whose arguments are being bound.
	inside string
}

// maxSQLBytes stops variables that each repeat the one before from doubling without end.
const maxSQLBytes = 16 << 20

func (b *binder) bind(n *node) (Expr, error) {
	e, err := b.bindKind(n)
	e.literal = n.kind == literalNode
	if len(e.SQL) > maxSQLBytes {
		return Expr{}, errorAt(n.start(), "the formula grows too large; split it over several fields")
	}
	return e, err
}

func (b *binder) bindKind(n *node) (Expr, error) {
	switch n.kind {
	case literalNode:
		e, err := literal(n)
		return e, at(n.token.Start, err)
	case fieldNode:
		return b.field(n)
	case variableNode:
		return b.variable(n)
	case callNode:
		return b.call(n)
	case intervalNode:
		return Expr{}, errorAt(n.start(), "an interval can only be added to or taken from a date or time")
	}
	if n.kind == operatorNode && (n.name == "+" || n.name == "-") && n.args[1].kind == intervalNode {
		return b.shift(n, n.args[0], n.args[1])
	}
	if n.kind == operatorNode && n.name == "+" && n.args[0].kind == intervalNode {
		return b.shift(n, n.args[1], n.args[0])
	}
	args, err := b.bindAll(n.args)
	if err != nil {
		return Expr{}, err
	}
	switch n.kind {
	case memberNode:
		e, err := member(args[0], n.path())
		return e, at(n.token.Start, err)
	case castNode:
		how := Cast
		if n.name == "try_cast" {
			how = TryCast
		}
		e, err := b.site().Convert(args[0], n.typ, how)
		return e, at(n.token.Start, err)
	case caseNode:
		if n.name == "simple" {
			return b.firstMatch(n.args, args, "=")
		}
		return firstTrue(n.args, args)
	default:
		return b.operate(n, args)
	}
}

func (b *binder) bindAll(nodes []*node) ([]Expr, error) {
	exprs := make([]Expr, len(nodes))
	for i, n := range nodes {
		var err error
		if exprs[i], err = b.bind(n); err != nil {
			return nil, err
		}
	}
	return exprs, nil
}

// at gives a position to an error that has none.
func at(offset int, err error) error {
	if _, placed := err.(*Error); placed || err == nil { //nolint:errorlint // an *Error is never wrapped
		return err
	}
	return &Error{Offset: offset, Message: err.Error()}
}

func literal(n *node) (Expr, error) {
	text := n.token.Text
	switch {
	case n.typ.Kind != lake.Null:
		return Constant(n.typ, text)
	case n.token.Kind == String:
		return Constant(lake.Text.Type(), text)
	case n.token.is("null"):
		return Null(lake.Null.Type()), nil
	case n.token.Kind == Name:
		return Constant(lake.Boolean.Type(), text)
	case strings.ContainsAny(text, "eE"):
		return Constant(lake.Float.Type(), text)
	}
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Constant(lake.Integer.Type(), text)
	}
	whole, places, _ := strings.Cut(strings.TrimLeft(text, "+-0"), ".")
	if len(whole)+len(places) > lake.MaxPrecision {
		return Expr{}, errorAt(n.token.Start, "a number has at most %d digits; for a float write it like 1.5e40", lake.MaxPrecision)
	}
	return Constant(lake.DecimalOf(max(1, len(whole)+len(places)), len(places)), text)
}

func (b *binder) lookup(name string) (Expr, bool) {
	if b.scope.Group != nil && b.inside == "" {
		return find(b.scope.Group.By, name)
	}
	if b.scope.Symbols != nil {
		return find(b.scope.Symbols, name)
	}
	if i := b.scope.Fields.Index(name); i >= 0 {
		return Column(b.scope.Fields[i]), true
	}
	return Expr{}, false
}

func find(bindings []Binding, name string) (Expr, bool) {
	i := slices.IndexFunc(bindings, func(v Binding) bool { return lake.SameName(v.Name, name) })
	if i < 0 {
		return Expr{}, false
	}
	return bindings[i].Expr, true
}

func names(bindings []Binding) []string {
	all := make([]string, len(bindings))
	for i, v := range bindings {
		all[i] = v.Name
	}
	return all
}

// field binds a name: a field of exactly that name, or else a path into a struct.
func (b *binder) field(n *node) (Expr, error) {
	path := n.path()
	for end := len(path); end > 0; end-- {
		e, ok := b.lookup(strings.Join(path[:end], "."))
		if !ok {
			continue
		}
		if e.Field != "" && !slices.Contains(b.result.Fields, e.Field) {
			b.result.Fields = append(b.result.Fields, e.Field)
		}
		e, err := member(e, path[end:])
		return e, at(n.token.Start, err)
	}
	if n.token.is("current_date", "current_timestamp") {
		return b.call(&node{kind: callNode, token: n.token, name: strings.ToLower(n.name)})
	}
	return Expr{}, b.unknownField(n)
}

func (b *binder) unknownField(n *node) error {
	offset := n.token.Start
	if b.scope.Group != nil && b.scope.Fields.Index(n.name) >= 0 {
		return errorAt(offset, "%[1]s differs from row to row of a group; aggregate it, as in max(%[1]s), or group by it", QuoteName(n.name))
	}
	if _, ok := find(b.scope.Variables, n.name); ok {
		return errorAt(offset, "unknown field %q; the variable is written $%s", n.name, n.name)
	}
	what, known := "field", b.scope.Fields.Names()
	if b.scope.Symbols != nil {
		what, known = "symbol", names(b.scope.Symbols)
	}
	if n.token.Kind == QuotedName && lake.Nearest(n.name, known) == "" {
		return errorAt(offset, "unknown %s %q; text goes in single quotes: %s", what, n.name, QuoteText(n.name))
	}
	return at(offset, lake.Unknown(what, n.name, known))
}

func member(e Expr, path []string) (Expr, error) {
	for _, name := range path {
		if e.Type.Kind != lake.Struct {
			return e, lake.Unknown("member", name, nil)
		}
		f, err := lake.Fields(e.Type.Fields).Find(name)
		if err != nil {
			return e, err
		}
		e = Expr{SQL: "struct_extract(" + e.SQL + ", " + sqltext.String(f.Name) + ")", Type: f.Type}
	}
	return e, nil
}

func (b *binder) variable(n *node) (Expr, error) {
	i := slices.IndexFunc(b.scope.Variables, func(v Binding) bool { return lake.SameName(v.Name, n.name) })
	if i < 0 {
		return Expr{}, at(n.token.Start, lake.Unknown("variable", n.name, names(b.scope.Variables)))
	}
	b.result.Variables = append(b.result.Variables, n.name)
	if b.scope.Variables[i].Expand == nil {
		return b.scope.Variables[i].Expr, nil
	}
	e, err := b.expand(i)
	if err != nil {
		return e, errorAt(n.token.Start, "in the value of $%s: %v", n.name, err)
	}
	return e, nil
}

// expand binds the formula that a variable holds. It sees no other such variable, so it cannot come round to itself.
func (b *binder) expand(i int) (Expr, error) {
	all := b.scope.Variables
	text, err := all[i].Expand(b.scope.Fields)
	if err != nil {
		return Expr{}, err
	}
	root, err := parse(text)
	if err != nil {
		return Expr{}, err
	}
	b.scope.Variables = slices.DeleteFunc(slices.Clone(all), func(v Binding) bool { return v.Expand != nil })
	defer func() { b.scope.Variables = all }()
	return b.bind(root)
}

// site returns where the part being bound is evaluated, for errors raised while running.
func (b *binder) site() Site {
	if b.scope.Group == nil || b.inside != "" {
		return Site{Subject: b.scope.Subject, RowKey: b.scope.RowKey}
	}
	site := Site{Subject: b.scope.Subject}
	for _, by := range b.scope.Group.By {
		if !slices.Contains(site.RowKey, by.Field) {
			site.RowKey = append(site.RowKey, by.Field)
		}
	}
	return site
}
