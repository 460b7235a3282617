package formula

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tarn/lake"
)

var placeholder = regexp.MustCompile(`\{\d\}`)

// longArgument is the length past which an argument is not worth repeating.
const longArgument = 400

// costly reports whether repeating a value would swell the SQL, or draw at random twice.
func costly(e Expr) bool {
	return e.Value == nil && (len(e.SQL) > longArgument || strings.Contains(e.SQL, randomSQL))
}

// once evaluates e a single time, for a body that calls it by name.
func once(e Expr, name, body string) string {
	return "list_transform([" + e.SQL + "], lambda " + name + ": " + body + ")[1]"
}

// fill puts args into a template at {0}, {1} and so on.
//
// A template that mentions an argument twice would double the SQL at every
// level of nesting, and one that mentions it in a lambda would work it out
// again for each item. Such arguments are evaluated once instead.
func fill(template string, args ...Expr) string {
	_, perItem, _ := strings.Cut(template, "lambda ")
	bound := false
	for i, arg := range args {
		mention := "{" + strconv.Itoa(i) + "}"
		bound = bound || strings.Count(template, mention) > 1 && costly(arg) ||
			strings.Contains(perItem, mention) && arg.Value == nil && arg.Field == ""
	}
	sql := make([]string, len(args))
	var members []string
	for i, arg := range args {
		if sql[i] = arg.SQL; bound && arg.Value == nil {
			members = append(members, fmt.Sprintf("a%d: %s", i, arg.SQL))
			sql[i] = fmt.Sprintf("__tarn_args.a%d", i)
		}
	}
	body := placeholder.ReplaceAllStringFunc(template, func(p string) string { return sql[p[1]-'0'] })
	if !bound {
		return body
	}
	return once(Expr{SQL: "{" + strings.Join(members, ", ") + "}"}, "__tarn_args", body)
}

// raw returns SQL that fill must put in as it is. Text from a user goes into a
// template this way, never by concatenation, since it may itself hold {0}.
func raw(sql string) Expr { return Expr{SQL: sql, Value: new(lake.Cell)} }
