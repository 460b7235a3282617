package sparksql

import (
	"strconv"
	"sync"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// translation gives the Spark SQL for a call of one of DuckDB's functions.
type translation func(s *selection, args []value) value

// gives is the translation that fills a template.
func gives(t lake.Type, template string) translation {
	return func(s *selection, args []value) value { return s.fill(t, template, args...) }
}

// same is gives for a result of the first argument's type.
func same(template string) translation {
	return func(s *selection, args []value) value { return s.fill(args[0].t, template, args...) }
}

// byCount chooses a translation by the number of arguments, from the least.
func byCount(least int, choices ...translation) translation {
	return func(s *selection, args []value) value {
		return choices[min(max(len(args)-least, 0), len(choices)-1)](s, args)
	}
}

func unchanged(_ *selection, args []value) value { return args[0] }

// functions is filled by init because its translations refer back to it.
var functions func() map[string]translation

func init() {
	functions = sync.OnceValue(func() map[string]translation {
		all := map[string]translation{}
		for _, family := range []map[string]translation{generalFunctions(), numberFunctions(), textFunctions(), regexpFunctions(), listFunctions(), timeFunctions()} {
			for name, f := range family {
				all[name] = f
			}
		}
		return all
	})
}

func (s *selection) call(n *node) value {
	switch {
	case n.over != nil || aggregates[n.text]:
		return s.aggregate(n)
	case len(n.args) == 2 && n.args[1].kind == lambdaNode && !s.user:
		return s.overItems(n)
	case n.text == "#" && len(s.tables) == 1 && !s.user:
		if at, _ := strconv.Atoi(n.args[0].text); at >= 1 && at <= len(s.tables[0].columns) {
			return s.tables[0].columns[at-1].value
		}
	}
	args := s.values(n.args)
	if s.user {
		s.vet(n, args)
	}
	if v, ok := s.operator(n, args); ok {
		return v
	}
	if f := functions()[n.text]; f != nil && s.err == nil {
		return f(s, args)
	}
	return s.refuse("the function %s", n.text)
}

func generalFunctions() map[string]translation {
	return map[string]translation{
		sqltext.Marked:      marked,
		formula.SparkCall:   func(s *selection, args []value) value { return s.fill(lake.Type{}, args[0].text, args[1:]...) },
		formula.SparkCannot: func(s *selection, args []value) value { return s.refuse("%s", args[0].text) },
		"error":             gives(lake.Type{}, "raise_error({0})"),
		"coalesce":          func(_ *selection, args []value) value { return oneOf("coalesce("+joinValues(args)+")", args) },
		"nullif":            same("nullif({0}, {1})"),
		"greatest":          extreme("greatest", "list_max"),
		"least":             extreme("least", "list_min"),
		"struct_extract":    func(s *selection, args []value) value { return s.member(args[0], args[1].text) },
		"map_entries":       func(s *selection, args []value) value { return s.entries(args[0]) },
		"unnest":            func(s *selection, args []value) value { return s.unnest(args[0]) },
		"uuid":              gives(text, "uuid()"),
		"gen_random_uuid":   gives(text, "uuid()"),
	}
}

func extreme(name, ofList string) translation {
	return func(s *selection, args []value) value {
		switch t := commonType(args); {
		case len(args) == 1:
			return args[0]
		case t.Nested():
			return functions()[ofList](s, []value{{sql: "array(" + joinValues(args) + ")", t: lake.ListOf(t)}})
		}
		return oneOf(name+"("+joinValues(args)+")", args)
	}
}

func numberFunctions() map[string]translation {
	all := map[string]translation{
		"abs":   same("abs({0})"),
		"sign":  gives(integer, "int(signum({0}))"),
		"floor": whole("floor"), "ceil": whole("ceil"), "trunc": truncate, "round": round,
		"isnan":    gives(boolean, "({0} = double('NaN'))"),
		"isinf":    gives(boolean, "(abs({0}) = double('Infinity'))"),
		"isfinite": gives(boolean, "(abs({0}) < double('Infinity'))"),
		// Java alone gives NaN for these powers of 1.
		"pow": gives(float, "CASE WHEN {1} IS NOT NULL AND ({0} = 1 OR {0} = -1 AND abs({1}) = double('Infinity')) THEN 1e0 ELSE pow({0}, {1}) END"),
		// Spark divides one logarithm by another, and so misses some powers of 2.
		"log2": gives(float, "if(pow(2, rint(log2({0}))) = {0}, rint(log2({0})), log2({0}))"),
		// Spark takes -0 for 0.
		"atan2":   gives(float, "(atan2(abs({0}), if({1} = 0 AND {0} = 0 AND startswith(string({1}), '-'), -1e0, {1})) * if(startswith(string({0}), '-'), -1, 1))"),
		"pi":      gives(float, "pi()"),
		"radians": gives(float, "({0} * (pi() / 180))"),
		"degrees": gives(float, "({0} * (180 / pi()))"),
		"printf": func(s *selection, args []value) value {
			if args[0].text != "%.0f" {
				return s.refuse("the function printf")
			}
			return s.spell(s.wholeFloat(args[1]))
		},
		"tarn_decimal":    wideDecimal,
		"tarn_float_text": unchanged, // see floatText
	}
	for _, name := range []string{"sqrt", "exp", "ln", "log10", "sin", "cos"} {
		all[name] = gives(float, name+"({0})")
	}
	return all
}
