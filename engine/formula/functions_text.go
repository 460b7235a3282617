package formula

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// whiteSpace is the SQL pattern of one character that shows as nothing.
const whiteSpace = `[\s\pZ]`

func textFunctions() []Function {
	return []Function{
		{Signature: "concat(value any...) text", Help: "Joins values as text. One null makes the result null; concat_ws skips nulls.",
			Example: "concat('G', '-', 7)", Gives: "G-7",
			build: func(c *call) (Expr, error) { return concat(c.args), nil }},
		{Signature: "concat_ws(separator text, value any...) text", Help: "Joins values, and the items of lists, with a separator, skipping nulls.",
			Example: "concat_ws(', ', 'Lima', null, 'Peru')", Gives: "Lima, Peru", build: concatWithSeparator},
		{Signature: "length(value text) integer", Aliases: "len char_length character_length", Help: "The number of characters.",
			Example: "length('café')", Gives: "4", sql: "length({0})"},
		{Signature: "upper(value text) text", Aliases: "ucase", Help: "In capitals.",
			Example: "upper('café')", Gives: "CAFÉ", sql: "tarn_upper({0})"},
		{Signature: "lower(value text) text", Aliases: "lcase", Help: "In small letters.",
			Example: "lower('CAFÉ')", Gives: "café", sql: "tarn_lower({0})"},
		{Signature: "initcap(value text) text", Help: "With a capital at the start and after each space, and small letters elsewhere.",
			Example: "initcap('ana de LEÓN')", Gives: "Ana De León", sql: "tarn_initcap({0})"},
		{Signature: "trim(value text) text", Help: "Without spaces at either end. squeeze also takes off tabs, line ends and no-break spaces.",
			Example: "trim('  a b ')", Gives: "a b", sql: "trim({0}, ' ')"},
		{Signature: "ltrim(value text) text", Help: "Without spaces at the start.",
			Example: "ltrim('  a')", Gives: "a", sql: "ltrim({0}, ' ')"},
		{Signature: "rtrim(value text) text", Help: "Without spaces at the end.",
			Example: "rtrim('a  ')", Gives: "a", sql: "rtrim({0}, ' ')"},
		{Signature: "btrim(value text, characters text = ' ') text", Help: "Without any of the characters at either end.",
			Example: "btrim('--a-b-', '-')", Gives: "a-b", sql: "trim({0}, {1})"},
		{Signature: "squeeze(value text) text", Help: "Trimmed, with each run of white space made one space.",
			Example: "squeeze(' a   b ')", Gives: "a b", sql: "trim(regexp_replace({0}, '" + whiteSpace + "+', ' ', 'g'))"},
		{Signature: "strip_accents(value text) text", Help: "Without accents.",
			Example: "strip_accents('Zoë Núñez')", Gives: "Zoe Nunez", sql: "tarn_strip_accents({0})"},
		{Signature: "substring(value text, start integer, length integer = 2147483647) text", Aliases: "substr",
			Help:    "The part from start, counted from 1 (0 counts as 1), or from the end if negative.",
			Example: "substring('Reykjavik', 5, 3)", Gives: "jav", build: substring},
		{Signature: "left(value text, length integer) text", Help: "The first characters.",
			Example: "left('Lisbon', 3)", Gives: "Lis", build: end},
		{Signature: "right(value text, length integer) text", Help: "The last characters.",
			Example: "right('Lisbon', 3)", Gives: "bon", build: end},
		{Signature: "lpad(value printable, length integer, pad text = ' ') text", Help: "Padded on the left, or cut, to a length.",
			Example: "lpad(42, 5, '0')", Gives: "00042", build: pad},
		{Signature: "rpad(value printable, length integer, pad text = ' ') text", Help: "Padded on the right, or cut, to a length.",
			Example: "rpad('ab', 4, '.')", Gives: "ab..", build: pad},
		{Signature: "replace(value text, old text, new text = '') text", Aliases: "substitute", Help: "With every old replaced by new.",
			Example: "replace('a-b-c', '-', '+')", Gives: "a+b+c", sql: "replace({0}, {1}, {2})"},
		{Signature: "translate(value text, from text, to text) text", Help: "With each character of from replaced by the one at its place in to, or removed.",
			Example: "translate('1.234,5', ',.', '.')", Gives: "1234.5", sql: "translate({0}, {1}, {2})"},
		{Signature: "repeat(value text, times integer) text", Help: "Repeated.",
			Example: "repeat('ab', 3)", Gives: "ababab", build: repeat},
		{Signature: "reverse(value any) same", Help: "Text or a list, backwards.",
			Example: "reverse('abc')", Gives: "cba", build: reverse},
		{Signature: "contains(value text, part text) boolean", Help: "Whether the part occurs, in the same case.",
			Example: "contains('Lisbon', 'sb')", Gives: "true", sql: "contains({0}, {1})"},
		{Signature: "startswith(value text, part text) boolean", Aliases: "starts_with begins", Help: "Whether it starts with the part.",
			Example: "startswith('Lisbon', 'lis')", Gives: "false", sql: "starts_with({0}, {1})"},
		{Signature: "endswith(value text, part text) boolean", Aliases: "ends_with ends", Help: "Whether it ends with the part.",
			Example: "endswith('Lisbon', 'bon')", Gives: "true", sql: "ends_with({0}, {1})"},
		{Signature: "like(value text, pattern text) boolean", Help: `Whether it matches: % is any text, _ any character, and \ takes the next literally. Also written value like pattern.`,
			Example: "'Lisbon' like 'L%n'", Gives: "true", build: like},
		{Signature: "ilike(value text, pattern text) boolean", Help: "like, whatever the case.",
			Example: "'Lisbon' ilike 'l_s%'", Gives: "true", build: like},
		{Signature: "match_string(value text, pattern text) boolean", Help: "Whether it matches: * is any text and ? any character.",
			Example: "match_string('Lisbon', 'L?s*')", Gives: "true",
			sql: `{0} LIKE translate(regexp_replace({1}, '[%_\\]', '\\\0', 'g'), '*?', '%_') ESCAPE '\'`},
		{Signature: "instr(value text, part text, start integer?, occurrence integer?) integer",
			Help:    "The position, from 1, of the part, or of its nth occurrence at or after start; 0 if there is none.",
			Example: "instr('a-b-c-d', '-', 3, 2)", Gives: "6", build: position},
		{Signature: "locate(part text, value text, start integer?) integer", Help: "instr, with the part first.",
			Example: "locate('b', 'abcb', 3)", Gives: "4",
			build: func(c *call) (Expr, error) { c.args[0], c.args[1] = c.args[1], c.args[0]; return position(c) }},
		{Signature: "split_part(value text, separator text, part integer) text", Help: "One part, counted from 1, or from the end if negative; empty if there is none.",
			Example: "split_part('ana@example.com', '@', -1)", Gives: "example.com",
			sql: "CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL AND {2} IS NOT NULL THEN coalesce(list_extract(CASE WHEN {1} = '' THEN [{0}] ELSE string_split({0}, {1}) END, {2}), '') END"},
		{Signature: "substring_index(value text, separator text, count integer) text", Help: "All before the nth separator, or after it counting from the end if negative.",
			Example: "substring_index('a.b.c', '.', 2)", Gives: "a.b", sql: "tarn_substring_index({0}, {1}, {2}::VARCHAR)"},
		{Signature: "ascii(value text) integer", Help: "The code of the first character.",
			Example: "ascii('A')", Gives: "65", sql: "ascii({0})"},
		{Signature: "char(code integer) text", Aliases: "chr", Help: "The character with a code.",
			Example: "char(233)", Gives: "é", build: func(c *call) (Expr, error) {
				c.demand(0, "{0} BETWEEN 0 AND 55295 OR {0} BETWEEN 57344 AND 1114111", "is not the code of a character")
				return c.give(c.resultType(), "chr({0}::INTEGER)")
			}},
		{Signature: "levenshtein(a text, b text) integer", Help: "The number of one-character edits between two texts.",
			Example: "levenshtein('Müller', 'Muler')", Gives: "2", sql: "tarn_levenshtein({0}, {1})"},
		{Signature: "string(value any) text", Aliases: "text", Help: "Any value as text; lists and structs as JSON.",
			Example: "string(12.50)", Gives: "12.50", build: castToResult},
	}
}

// longest is a length beyond that of any text or list, and within what DuckDB's functions take.
const longest = math.MaxInt32

func substring(c *call) (Expr, error) {
	c.clamp(2, 0, longest)
	if start := c.args[1].Value; start != nil && !strings.HasPrefix(start.Text, "-") {
		c.clamp(1, 1, longest)
		return c.give(c.resultType(), "substring({0}, {1}, {2})")
	}
	// A start before the text uses up some of the length.
	c.clamp(1, -longest, longest)
	return c.give(c.resultType(), "CASE WHEN {1} >= 0 THEN substring({0}, greatest({1}, 1), {2}) "+
		"WHEN {2} IS NOT NULL THEN left(right({0}, - {1}), greatest({2} + least(length({0}) + {1}, 0), 0)) END")
}

// end is left and right.
func end(c *call) (Expr, error) {
	c.clamp(1, 0, longest)
	return c.give(c.resultType(), c.fn.Name+"({0}, {1})")
}

// pad allows an empty pad, which DuckDB refuses.
func pad(c *call) (Expr, error) {
	c.clamp(1, 0, math.MaxInt64)
	if c.args[1].Value == nil || len(c.args[1].Value.Text) >= len(strconv.Itoa(maxGenerated)) {
		c.demand(1, fmt.Sprintf("{0} <= %d", maxGenerated), fmt.Sprintf("is too long for %s, which gives at most %d characters", c.fn.Name, maxGenerated))
	}
	return c.give(c.resultType(), "CASE WHEN {2} = '' THEN left({0}, {1}) ELSE "+c.fn.Name+"({0}, {1}::INTEGER, {2}) END")
}

func repeat(c *call) (Expr, error) {
	attempt := fmt.Sprintf("CASE WHEN {0}::DOUBLE * length({1}) <= %d THEN repeat({1}, {0}) END", maxGenerated)
	return c.site().orFail(attempt, c.resultType(), fmt.Sprintf("is too many for repeat, which gives at most %d characters", maxGenerated), c.args[1], c.args[0]), nil
}

func like(c *call) (Expr, error) {
	template := "{0} " + strings.ToUpper(c.fn.Name) + " {1}"
	if pattern := c.args[1].Value; pattern == nil || strings.Contains(pattern.Text, `\`) { // DuckDB is quicker with no escape
		template += ` ESCAPE '\'`
	}
	return c.give(c.resultType(), template)
}

func concatWithSeparator(c *call) (Expr, error) {
	lists := sqltext.Each(c.args[1:], ", ", func(e Expr) string {
		if e.Type.Kind == lake.List {
			return textItems(e).SQL
		}
		return "[" + AsText(e).SQL + "]"
	})
	if !slices.ContainsFunc(c.args, func(e Expr) bool { return e.Type.Kind == lake.List }) {
		values := sqltext.Each(c.args, ", ", func(e Expr) string { return AsText(e).SQL })
		return Expr{SQL: "concat_ws(" + values + ")", Type: lake.Text.Type()}, nil
	}
	return joinItems(Expr{SQL: "list_concat(" + lists + ", [])"}, c.args[0]), nil
}

func reverse(c *call) (Expr, error) {
	switch t := c.args[0].Type; t.Kind {
	case lake.List:
		return c.give(t, "list_reverse({0})")
	case lake.Text, lake.Null:
		return c.give(lake.Text.Type(), "reverse({0})")
	default:
		return c.fail(0, "needs text or a list, not %s", t.WithArticle())
	}
}

func position(c *call) (Expr, error) {
	integer := lake.Integer.Type()
	if len(c.args) == 2 {
		return c.give(integer, "strpos({0}, {1})")
	}
	if len(c.args) == 3 {
		c.args = append(c.args, constant(integer, lake.IntegerCell(1)))
	}
	return c.give(integer, "CASE WHEN {0} IS NULL OR {1} IS NULL OR {2} IS NULL OR {3} IS NULL THEN NULL WHEN {2} < 1 OR {3} < 1 THEN 0 WHEN {1} = '' THEN 1 "+
		"ELSE coalesce(list_filter(generate_series({2}, length({0})), lambda __tarn_at: substring({0}, __tarn_at, length({1})) = {1})[{3}], 0) END")
}
