package formula

// choice is the branches of a case, an if or a decode.
type choice struct {
	testNodes, resultNodes []*node
	// results has one more than tests if there is a default.
	tests, results []Expr
}

// branchesOf reads arguments as test, result, test, result and perhaps a default.
func branchesOf(nodes []*node, args []Expr) (c choice) {
	for i := range args {
		if i%2 == 0 && i+1 < len(args) {
			c.testNodes, c.tests = append(c.testNodes, nodes[i]), append(c.tests, args[i])
		} else {
			c.resultNodes, c.results = append(c.resultNodes, nodes[i]), append(c.results, args[i])
		}
	}
	return c
}

// sql returns the CASE; each test follows lead.
func (c choice) sql(lead string) (Expr, error) {
	results, t, err := unify(c.resultNodes, c.results)
	if err != nil {
		return Expr{}, err
	}
	parts := []string{"CASE"}
	for i, test := range c.tests {
		parts = append(parts, "WHEN", lead, test.SQL, "THEN", results[i].SQL)
	}
	if len(results) > len(c.tests) {
		parts = append(parts, "ELSE", results[len(results)-1].SQL)
	}
	return Expr{SQL: joinPresent(" ", append(parts, "END")...), Type: t}, nil
}

// firstTrue binds "case when condition then result ...".
func firstTrue(nodes []*node, args []Expr) (e Expr, err error) {
	c := branchesOf(nodes, args)
	if c.tests, err = conditions("when", c.testNodes, c.tests); err != nil {
		return e, err
	}
	return c.sql("")
}

// firstMatch binds "case subject when value then result ...". equals is the SQL operator that matches them.
func (b *binder) firstMatch(nodes []*node, args []Expr, equals string) (Expr, error) {
	c := branchesOf(nodes[1:], args[1:])
	values, err := comparands(append(nodes[:1:1], c.testNodes...), append(args[:1:1], c.tests...))
	if err != nil {
		return Expr{}, err
	}
	subject := values[0]
	if c.tests = values[1:]; !costly(subject) || b.result.Aggregates { // a lambda cannot hold a window function
		return c.sql(subject.SQL + " " + equals)
	}
	e, err := c.sql("__tarn_subject " + equals)
	e.SQL = once(subject, "__tarn_subject", e.SQL)
	return e, err
}
