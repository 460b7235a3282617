package expr

import (
	"slices"
	"strings"
)

// longFormula is the length past which a case is written a branch to a line.
const longFormula = 100

var (
	keywords    = strings.Fields("and or not null true false case when then else end is in between like ilike rlike div distinct interval current_date current_timestamp")
	textEscapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, "\r", `\r`)
	dpeSigns    = map[string]string{"=": "==", "and": "&&", "or": "||"}
)

// String returns the formula as tarn writes it.
func (n *Node) String() string { return n.In(Tarn) }

// In writes a formula whose functions and operators are those of the dialect.
func (n *Node) In(d Dialect) string {
	text := printer{Dialect: d, gap: " "}.print(n, 0)
	if d != DPE && len(text) > longFormula {
		text = printer{Dialect: d, gap: "\n"}.print(n, 0)
	}
	for _, comment := range slices.Backward(n.Comments) {
		if d == DPE {
			text = "/* " + strings.ReplaceAll(comment, "*/", "* /") + " */ " + text
		} else {
			text = strings.TrimSpace("-- "+comment) + "\n" + text
		}
	}
	return text
}

type printer struct {
	Dialect
	// gap parts the branches of the outermost cases.
	gap string
}

func (p printer) print(n *Node, above int) string {
	switch n.Form {
	case FieldForm:
		return p.field(n.Name)
	case VariableForm:
		if p.Dialect == DPE {
			return "{$" + n.Name + "}"
		}
		return "$" + n.Name
	case TextForm:
		return p.text(n.Name)
	case TimeForm:
		return n.To + " " + p.text(n.Name)
	case IntervalForm:
		return "interval " + p.print(n.Args[0], signLevel) + " " + n.Name
	case CaseForm:
		return p.choice(n)
	case CallForm:
		return p.call(n)
	case OperatorForm:
		text, level := p.operator(n)
		if level < above {
			return "(" + text + ")"
		}
		return text
	}
	return n.Name
}

func (p printer) field(name string) string {
	bare := name != "" && nameToken.FindString(name) == name && !slices.Contains(keywords, strings.ToLower(name))
	switch {
	case p.Dialect == DPE:
		return "{" + name + "}"
	case bare && (p.Dialect == Tarn || !strings.Contains(name, ".")):
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (p printer) text(text string) string {
	switch p.Dialect {
	case DPE:
		return `"` + strings.ReplaceAll(textEscapes.Replace(text), `"`, `\"`) + `"`
	case Spark:
		return "'" + strings.ReplaceAll(textEscapes.Replace(text), "'", `\'`) + "'"
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (p printer) each(nodes []*Node, separator string, above int) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = p.print(n, above)
	}
	return strings.Join(texts, separator)
}

func (p printer) call(n *Node) string {
	name, inside := n.Name, p.each(n.Args, ", ", 0)
	switch {
	case n.To != "":
		inside += " as " + n.To
	case n.Distinct:
		inside = "distinct " + inside
	case p.Dialect == DPE:
		name = strings.ToUpper(name)
	case n.Is("count") && inside == "":
		inside = "*"
	}
	return name + "(" + inside + ")"
}

func (p printer) choice(n *Node) string {
	text, args, indent := "case", n.Args, strings.Replace(p.gap, "\n", "\n  ", 1)
	inner := printer{Dialect: p.Dialect, gap: " "}
	if n.Name == "simple" {
		text, args = text+" "+inner.print(args[0], 0), args[1:]
	}
	for branch := range slices.Chunk(args, 2) {
		if len(branch) == 2 {
			text += indent + "when " + inner.each(branch, " then ", 0)
		} else {
			text += indent + "else " + inner.print(branch[0], 0)
		}
	}
	return text + p.gap + "end"
}

func (p printer) operator(n *Node) (text string, level int) {
	name := n.Name
	level = slices.IndexFunc(levels[:], func(names []string) bool { return slices.Contains(names, name) })
	if sign, ok := dpeSigns[name]; ok && p.Dialect == DPE {
		name = sign
	}
	switch {
	case name == "not":
		return "not " + p.print(n.Args[0], joinLevel), notLevel
	case name == "-" && len(n.Args) == 1: // a second minus would start a comment
		if text = p.print(n.Args[0], signLevel); text[0] == '-' {
			text = "(" + text + ")"
		}
		return "-" + text, powerLevel
	case level <= andLevel: // brackets show how "and" and "or" mix
		var parts []string
		for _, arg := range n.Args {
			if arg.Is(n.Name) {
				parts = append(parts, p.print(arg, 0))
			} else {
				parts = append(parts, p.print(arg, notLevel))
			}
		}
		return strings.Join(parts, " "+name+" "), level
	case level > compareLevel:
		return p.print(n.Args[0], level) + " " + name + " " + p.print(n.Args[1], level+1), level
	case strings.HasSuffix(name, "in"):
		return p.print(n.Args[0], joinLevel) + " " + name + " (" + p.each(n.Args[1:], ", ", 0) + ")", level
	}
	return strings.TrimSuffix(p.print(n.Args[0], joinLevel)+" "+name+" "+p.each(n.Args[1:], " and ", joinLevel), " "), level
}
