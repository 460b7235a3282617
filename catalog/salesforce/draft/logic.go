package draft

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"tarn/catalog/salesforce/expr"
)

// Combine returns the condition that logic such as "1 AND (2 OR 3)" makes of numbered
// tests. No logic means all of them. not is the operator that NOT stands for.
func Combine(logic string, numbers []int, tests []*expr.Node, not string) (*expr.Node, error) {
	if len(tests) == 0 {
		return expr.Word("true"), nil
	} else if strings.TrimSpace(logic) == "" {
		return expr.Op("and", tests...), nil
	}
	n, err := expr.Parse(logic, expr.Spark)
	var fill func(n *expr.Node) *expr.Node
	fill = func(n *expr.Node) *expr.Node {
		for i, number := range numbers {
			if n.Form == expr.NumberForm && n.Name == strconv.Itoa(number) {
				return tests[i]
			}
		}
		if n.Form != expr.OperatorForm || !n.Is("and", "or", "not") {
			err = fmt.Errorf("%s is not one of the criteria", n)
			return n
		}
		for i, arg := range n.Args {
			n.Args[i] = fill(arg)
		}
		if n.Is("not") {
			n.Name = not
		}
		return n
	}
	if err == nil {
		n = fill(n)
	}
	if err != nil {
		return nil, fmt.Errorf("the logic %q cannot be read: %w", logic, err)
	}
	return n, nil
}

// ErrNotCriteria reports a condition that is not made of a vendor's criteria.
var ErrNotCriteria = errors.New("not criteria")

// Split undoes Combine. criterion returns the logic for a test that the vendor has, such as "3", or else "".
func Split(n *expr.Node, not string, criterion func(*expr.Node) string) (logic string, err error) {
	if logic = criterion(n); logic != "" {
		return logic, nil
	} else if n.Form != expr.OperatorForm || !n.Is("and", "or", not) {
		return "", ErrNotCriteria
	}
	parts := make([]string, len(n.Args))
	for i, arg := range n.Args {
		if parts[i], err = Split(arg, not, criterion); err != nil {
			return "", err
		}
		if strings.Contains(parts[i], " ") {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if n.Is(not) {
		return "NOT " + parts[0], nil
	}
	return strings.Join(parts, " "+strings.ToUpper(n.Name)+" "), nil
}
