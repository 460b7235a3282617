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

// fill puts args into a template at {0}, {1} and so on.
//
// A template that mentions an argument twice would double the SQL at every
// level of nesting, and draw a random argument twice. Such arguments are
// evaluated once instead, and handed to the template through a lambda.
func fill(template string, args ...Expr) string {
	once := false
	for i, arg := range args {
		repeated := strings.Count(template, "{"+strconv.Itoa(i)+"}") > 1
		once = once || repeated && arg.Value == nil && (len(arg.SQL) > longArgument || strings.Contains(arg.SQL, randomSQL))
	}
	sql := make([]string, len(args))
	var members []string
	for i, arg := range args {
		if sql[i] = arg.SQL; once && arg.Value == nil {
			members = append(members, fmt.Sprintf("a%d: %s", i, arg.SQL))
			sql[i] = fmt.Sprintf("__tarn_args.a%d", i)
		}
	}
	body := placeholder.ReplaceAllStringFunc(template, func(p string) string { return sql[p[1]-'0'] })
	if !once {
		return body
	}
	return "list_transform([{" + strings.Join(members, ", ") + "}], lambda __tarn_args: " + body + ")[1]"
}

// raw returns SQL that fill must put in as it is. Text from a user goes into a
// template this way, never by concatenation, since it may itself hold {0}.
func raw(sql string) Expr { return Expr{SQL: sql, Value: new(lake.Cell)} }
