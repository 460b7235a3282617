package sparksql

import (
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// operator translates an operator or another form that is not a function, and reports whether n is one.
func (s *selection) operator(n *node, args []value) (value, bool) {
	switch name := n.text; name {
	case "AND", "OR":
		return value{sql: sqltext.Each(args, " "+name+" ", func(v value) string { return v.within(combining) }), t: boolean, loose: combining}, true
	case "NOT":
		return value{sql: "NOT " + args[0].operand(), t: boolean, loose: comparing}, true
	case "IS NULL", "IS NOT NULL", "IS TRUE", "IS NOT TRUE":
		return value{sql: args[0].operand() + " " + name, t: boolean, loose: comparing}, true
	case "=", "<>", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM", "IN":
		return s.compare(name, args), true
	case "LIKE", "ILIKE":
		return s.like(name, args), true
	case "SIGN-", "SIGN+":
		v := value{sql: name[4:] + " " + args[0].operand(), t: args[0].t, loose: computing}
		if _, ok := args[0].number(); ok && name == "SIGN-" {
			v.sql, v.text, v.known = "-"+args[0].operand(), "-"+args[0].text, true
		}
		return v, true
	case "+", "-", "*", "/", "//", "%":
		if name == "-" && n.args[1].calls("trunc") && len(n.args[1].args) == 1 && s.value(n.args[1].args[0]).sql == args[0].sql {
			return s.fill(args[0].t, "({0} % 1)", args[0]), true // the difference might pass 38 digits
		}
		return s.arithmetic(name, args[0], args[1]), true
	case "||":
		return s.join(args), true
	case "CASE":
		return branches(args), true
	case "LIST":
		return value{sql: "array(" + joinValues(args) + ")", t: lake.ListOf(commonType(args))}, true
	case "ROW", "STRUCT", "struct_pack":
		return pack(n, args), true
	case "INTERVAL":
		args[0].unit = n.names[0]
		return args[0], true
	}
	return value{}, false
}

func (s *selection) compare(operator string, args []value) value {
	ordered := strings.ContainsAny(operator, "<>") && operator != "<>"
	t := commonType(args)
	for i, v := range args {
		switch {
		case ordered && v.t.Nested():
			args[i] = s.sortable(v)
		case t.Kind == lake.Decimal && v.t.Scale != t.Scale && (v.t.Kind == lake.Decimal || v.text == "0" && t.Scale == lake.MaxPrecision): // past 38 digits Spark would round the finer
			args[i] = s.cast(v, t, "CAST")
		default:
			args[i] = s.equatable(v)
		}
	}
	right := args[1].within(comparing)
	if operator == "IN" {
		right = "(" + joinValues(args[1:]) + ")"
	}
	return value{sql: args[0].within(comparing) + " " + operator + " " + right, t: boolean, loose: comparing}
}

func (s *selection) like(operator string, args []value) value {
	subject, pattern := args[0], args[1]
	if len(args) > 2 { // Spark refuses a backslash before an ordinary character
		pattern = s.fill(text, `regexp_replace({0}, '(?s)(\\\\[%_\\\\])|\\\\(.)', '$1$2')`, pattern)
	} else if !pattern.known || strings.Contains(pattern.text, `\`) {
		pattern = s.fill(text, `replace({0}, '\\', '\\\\')`, pattern)
	}
	if operator == "ILIKE" { // DuckDB lowers each character on its own
		const lowered = "lower(translate({0}, 'İΣ', 'iσ'))"
		subject, pattern = s.fill(text, lowered, subject), s.fill(text, lowered, pattern)
	}
	return value{sql: subject.operand() + " LIKE " + pattern.operand(), t: boolean, loose: comparing}
}

func (s *selection) arithmetic(operator string, a, b value) value {
	plain := func(t lake.Type, a, b value) value {
		return value{sql: a.operand() + " " + operator + " " + b.operand(), t: t, loose: computing}
	}
	switch t := commonType([]value{a, b}); {
	case a.unit != "" && operator == "*":
		amount := plain(integer, a, b)
		if a.text == "1" {
			amount = b
		}
		amount.unit = a.unit
		return amount
	case a.t.Temporal():
		return s.dateArithmetic(operator, a, b)
	case !a.t.Numeric() || !b.t.Numeric():
	case operator == "/" && s.user: // tarn itself never divides by zero
		return s.fill(float, "if({1} = 0, {0} * double('Infinity'), {0} / {1})", s.cast(a, float, "CAST"), s.cast(b, float, "CAST"))
	case operator == "/" || t.Kind == lake.Float && operator != "//":
		return plain(float, s.cast(a, float, "CAST"), s.cast(b, float, "CAST"))
	case t.Kind == lake.Integer && (operator == "//" || operator == "%"):
		return s.fill(t, "({0} "+strings.Replace(operator, "//", "div", 1)+" nullif({1}, 0))", a, b)
	case t.Kind == lake.Integer:
		if !b.exact {
			a = s.exactly(a)
		}
		v := plain(t, a, b)
		v.exact = true
		return v
	case operator == "+" || operator == "-" || operator == "*":
		for a.narrower != nil {
			a = *a.narrower
		}
		x, y := asDecimal(a), asDecimal(b)
		scale := max(x.Scale, y.Scale)
		digits := max(x.Precision-x.Scale, y.Precision-y.Scale) + scale + 1
		if operator == "*" {
			digits, scale = x.Precision+y.Precision+1, x.Scale+y.Scale
		}
		if digits <= lake.MaxPrecision || scale <= keptPlaces {
			return plain(lake.DecimalOf(min(digits, lake.MaxPrecision), scale), a, b)
		}
	}
	return s.refuse("%s %s %s", a.t, operator, b.t)
}

func (s *selection) join(args []value) value {
	t := args[0].t
	if t.Kind != lake.List {
		t = text
		for i, v := range args {
			args[i] = s.cast(v, t, "CAST")
		}
	}
	var joined strings.Builder // sqltext.String writes a NUL as chr(0), which must not hide that the text is known
	for _, v := range args {
		if joined.WriteString(v.text); !v.known {
			return value{sql: "concat(" + joinValues(args) + ")", t: t}
		}
	}
	return literal(joined.String())
}

func branches(args []value) value {
	var sql strings.Builder
	var results []value
	for i := 0; i < len(args); i += 2 {
		if i+1 == len(args) {
			sql.WriteString(" ELSE " + args[i].sql)
		} else {
			sql.WriteString(" WHEN " + args[i].sql + " THEN " + args[i+1].sql)
		}
		results = append(results, args[min(i+1, len(args)-1)])
	}
	return oneOf("CASE"+sql.String()+" END", results)
}

// oneOf returns SQL that gives one of some values.
func oneOf(sql string, values []value) value {
	result := value{sql: sql, t: commonType(values), exact: true}
	for _, v := range values {
		result.exact = result.exact && v.exact && v.t.Equal(result.t)
	}
	return result
}

func pack(n *node, args []value) value {
	t := lake.Type{Kind: lake.Struct}
	members := make([]string, len(args))
	for i, v := range args {
		name := "m" + strings.Repeat("+", i)
		if path := n.args[i].names; n.text == "struct_pack" && path != nil {
			name = path[len(path)-1]
		} else if n.names != nil {
			name = n.names[i]
		}
		t.Fields, members[i] = append(t.Fields, lake.Field{Name: name, Type: v.t}), String(name)+", "+v.sql
	}
	return value{sql: "named_struct(" + strings.Join(members, ", ") + ")", t: t}
}

// keptPlaces is how many places Spark keeps of a result that passes 38 digits.
const keptPlaces = 6

func asDecimal(v value) lake.Type {
	if v.t.Kind == lake.Decimal {
		return v.t
	}
	return lake.DecimalOf(20, 0)
}
