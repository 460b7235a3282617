package formula

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func regexpFunctions() []Function {
	return []Function{
		{Signature: "regexp_like(value text, pattern text) boolean", Aliases: "rlike regexp", Help: "Whether the pattern matches anywhere. Also written value rlike pattern.",
			Example: `regexp_like('AB-12', '^[A-Z]+-\d+$')`, Gives: "true", build: regexpLike},
		{Signature: "regexp_replace(value text, pattern text, replacement text = '') text", Help: "With every match replaced. $1 in the replacement is the first group, and $$ a dollar sign.",
			Example: `regexp_replace('(415) 555-0134', '[^0-9]', '')`, Gives: "4155550134", build: regexpReplace},
		{Signature: "regexp_extract(value text, pattern text, group fixed integer?) text", Help: "A group of the first match, or empty text. The default is group 1, or the whole match if the pattern has no group.",
			Example: `regexp_extract('room 214b', '(\d+)([a-z])', 2)`, Gives: "b", build: withGroup("regexp_extract({0}, {1}, {2}::INTEGER)")},
		{Signature: "regexp_extract_all(value text, pattern text, group fixed integer?) list<text>", Help: "That group of every match.",
			Example: `regexp_extract_all('1 and 22', '\d+')`, Gives: `["1","22"]`, build: withGroup("list_transform(regexp_extract_all({0}, {1}, {2}::INTEGER), lambda __tarn_item: coalesce(__tarn_item, ''))")},
		{Signature: "regexp_count(value text, pattern text) integer", Help: "The number of matches.",
			Example: `regexp_count('1 and 22', '\d')`, Gives: "3", build: withPattern("len(regexp_extract_all({0}, {1}))")},
		{Signature: "split(value text, pattern text) list<text>", Help: "The parts between matches.",
			Example: `split('a, b;c', '[,;] *')`, Gives: `["a","b","c"]`, build: split},
	}
}

// pattern checks the second argument if it is known now. Go's syntax is DuckDB's: RE2.
func (c *call) pattern() (*syntax.Regexp, error) {
	value := c.args[1].Value
	if value == nil || value.Null {
		return nil, nil
	}
	parsed, err := syntax.Parse(value.Text, syntax.Perl)
	if err != nil {
		_, err = c.fail(1, "%s; patterns follow RE2, which has no lookaround or backreferences", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return parsed, err
}

// needGroups checks, while running, a pattern that comes from the rows.
func (c *call) needGroups(groups int) {
	if c.args[1].Value != nil {
		return
	}
	complaint := "is not a regular expression"
	if groups > 0 {
		complaint += fmt.Sprintf(" with a group %d", groups)
	}
	c.args[1] = c.site().orFail(fmt.Sprintf("tarn_pattern({0}, '%d')", groups), lake.Text.Type(), complaint, c.args[1])
}

func withPattern(template string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		if _, err := c.pattern(); err != nil {
			return Expr{}, err
		}
		c.needGroups(0)
		return c.give(c.resultType(), template)
	}
}

func regexpLike(c *call) (Expr, error) {
	// A pattern that cannot match nothing matches if deleting it would lose a character.
	if pattern, err := c.pattern(); err == nil && pattern != nil && pattern.Op != syntax.OpStar && survivors(pattern) != "" {
		return c.give(c.resultType(), "tarn_loses_bytes({0}, '"+survivors(pattern)+"')")
	}
	return withPattern("regexp_matches({0}, {1})")(c)
}

// looksBack finds what in a pattern may depend on the text before a match.
var looksBack = regexp.MustCompile(`(^|[^\[])\^|\\[AbB]`)

func split(c *call) (Expr, error) {
	// DuckDB is quicker, but starts afresh after each match, so that ^ would match again.
	if pattern := c.args[1].Value; pattern != nil && !pattern.Null && !looksBack.MatchString(pattern.Text) {
		return withPattern("string_split_regex({0}, {1})")(c)
	}
	return withPattern(listFromJSON("tarn_split({0}, {1})"))(c)
}

func withGroup(template string) func(*call) (Expr, error) {
	return func(c *call) (Expr, error) {
		pattern, err := c.pattern()
		if err != nil {
			return Expr{}, err
		}
		groups := 9 // the most that DuckDB extracts
		if pattern != nil {
			groups = min(groups, pattern.MaxCap())
		}
		if len(c.args) == 2 && c.args[1].Value == nil {
			return c.fail(2, "the pattern comes from the rows, so say which group to take; 0 is the whole match")
		}
		if len(c.args) == 2 {
			c.args = append(c.args, constant(lake.Integer.Type(), lake.IntegerCell(int64(min(1, groups)))))
		}
		if group := c.fixedInteger(2); group < 0 || group > groups {
			return c.fail(2, "the pattern has no group %d", group)
		}
		c.needGroups(c.fixedInteger(2))
		return c.give(c.resultType(), template)
	}
}

var groupReference = regexp.MustCompile(`\$\$|\$\d|\\`)

func regexpReplace(c *call) (Expr, error) {
	pattern, err := c.pattern()
	if err != nil {
		return Expr{}, err
	}
	text, replacement := lake.Text.Type(), c.args[2].Value
	if replacement == nil || replacement.Null { // text from the rows is taken as it is
		c.needGroups(0)
		return c.give(text, `regexp_replace({0}, {1}, replace({2}, '\', '\\'), 'g')`)
	}
	if mask := survivors(pattern); mask != "" && replacement.Text == "" {
		return c.give(text, "tarn_keep_bytes({0}, '"+mask+"')")
	}
	groups := 0
	rewritten := groupReference.ReplaceAllStringFunc(replacement.Text, func(found string) string {
		switch found {
		case "$$":
			return "$"
		case `\`:
			return `\\`
		}
		groups = max(groups, int(found[1]-'0'))
		return `\` + found[1:]
	})
	if pattern != nil && groups > pattern.MaxCap() {
		return c.fail(2, "the pattern has no group %d; write $$ for a dollar sign", groups)
	}
	c.needGroups(groups)
	return c.give(text, "regexp_replace({0}, {1}, {3}, 'g')", raw(sqltext.String(rewritten)))
}

// survivors returns the mask for tarn_keep_bytes if deleting a pattern's
// matches just deletes a class of characters, which holds either all that are
// not ASCII or none. Otherwise it returns "".
func survivors(pattern *syntax.Regexp) string {
	if pattern != nil && (pattern.Op == syntax.OpPlus || pattern.Op == syntax.OpStar) && pattern.Flags&syntax.NonGreedy == 0 {
		pattern = pattern.Sub[0]
	}
	if pattern == nil || pattern.Op != syntax.OpCharClass {
		return ""
	}
	const others = unicode.MaxASCII + 1
	mask := []byte(strings.Repeat("1", others+1))
	for i := 0; i < len(pattern.Rune); i += 2 {
		low, high := pattern.Rune[i], pattern.Rune[i+1]
		if high >= others && (low > others || high != unicode.MaxRune) {
			return ""
		}
		for r := low; r <= min(high, others); r++ {
			mask[r] = '0'
		}
	}
	return string(mask)
}
