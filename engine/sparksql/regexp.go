package sparksql

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"tarn/engine/sqltext"
	"tarn/lake"
)

func regexpFunctions() map[string]translation {
	matching := func(t lake.Type, wrap, template string) translation {
		return func(s *selection, args []value) value {
			args[1], _ = s.pattern(args[1], wrap)
			return s.fill(t, template, args...)
		}
	}
	return map[string]translation{
		"regexp_matches":     matching(boolean, "%s", "regexp_like({0}, {1})"),
		"regexp_full_match":  matching(boolean, `\A(?:%s)\z`, "regexp_like({0}, {1})"),
		"regexp_extract":     byCount(2, matching(text, "%s", "regexp_extract({0}, {1}, 0)"), matching(text, "%s", "regexp_extract({0}, {1}, {2:int})")),
		"regexp_extract_all": byCount(2, matching(lake.ListOf(text), "%s", "regexp_extract_all({0}, {1}, 0)"), matching(lake.ListOf(text), "%s", "regexp_extract_all({0}, {1}, {2:int})")),
		"regexp_replace":     regexpReplace,
		"string_split_regex": split,
		"tarn_split":         split,
		"tarn_pattern": func(s *selection, args []value) value {
			if !args[0].known && !args[0].null {
				return s.refuse(computedPattern)
			}
			return args[0]
		},
	}
}

const computedPattern = "a regular expression that comes from the rows; write it out, or put it in a variable"

// pattern turns one of RE2's patterns into Java's, put in the place of wrap's %s. It reports whether a match may be empty.
func (s *selection) pattern(v value, wrap string) (java value, mayBeEmpty bool) {
	if v.null {
		return v, false
	}
	parsed, err := syntax.Parse(v.text, syntax.Perl)
	if !v.known || err != nil {
		return s.refuse(computedPattern), false
	}
	pattern := s.java(parsed)
	if mayBeEmpty = nullable(parsed); mayBeEmpty && wrap == "%s" { // or Java would match between the halves of an emoji
		wrap = `(?![\x{DC00}-\x{DFFF}])(?:%s)`
	}
	return literal(fmt.Sprintf(wrap, pattern)), mayBeEmpty
}

func nullable(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, nullable)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !nullable(sub) })
	case syntax.OpRepeat:
		return re.Min == 0 || nullable(re.Sub[0])
	}
	return true
}

// Java's own ^, $, . and \b know other line ends and letters than RE2's.
var javaSpellings = map[syntax.Op]string{
	syntax.OpNoMatch: "(?!)", syntax.OpEmptyMatch: "(?:)", syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: "(?s:.)",
	syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`, syntax.OpBeginText: "^", syntax.OpEndText: `\z`,
	syntax.OpWordBoundary: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`, syntax.OpNoWordBoundary: `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
}

func (s *selection) java(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return sqltext.Each(re.Rune, "", func(r rune) string {
			cases := []rune{r, r}
			for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
				cases = append(cases, other, other)
			}
			if len(cases) > 2 {
				return class(cases)
			}
			return escaped(r)
		})
	case syntax.OpCharClass:
		return class(re.Rune)
	case syntax.OpCapture:
		return "(" + s.java(re.Sub[0]) + ")"
	case syntax.OpAlternate:
		return sqltext.Each(re.Sub, "|", s.java)
	case syntax.OpConcat:
		return sqltext.Each(re.Sub, "", func(sub *syntax.Regexp) string {
			if sub.Op == syntax.OpAlternate {
				return "(?:" + s.java(sub) + ")"
			}
			return s.java(sub)
		})
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		return s.repetition(re)
	}
	return javaSpellings[re.Op]
}

func (s *selection) repetition(re *syntax.Regexp) string {
	sub := re.Sub[0]
	if re.Op != syntax.OpQuest && nullable(sub) { // the two stop going round at different times
		s.refuse("the regular expression %s, which repeats something that may be empty", re)
	}
	pattern := s.java(sub)
	if !slices.Contains([]syntax.Op{syntax.OpCharClass, syntax.OpCapture, syntax.OpAnyChar, syntax.OpAnyCharNotNL}, sub.Op) && (sub.Op != syntax.OpLiteral || len(sub.Rune) > 1) {
		pattern = "(?:" + pattern + ")"
	}
	if pattern += map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]; re.Op == syntax.OpRepeat {
		pattern += strings.Replace(fmt.Sprintf("{%d,%d}", re.Min, re.Max), "-1", "", 1)
	}
	if re.Flags&syntax.NonGreedy != 0 {
		pattern += "?"
	}
	return pattern
}

// class spells pairs of first and last characters as a class.
func class(ranges []rune) string {
	if len(ranges) == 0 {
		return javaSpellings[syntax.OpNoMatch]
	}
	if last := len(ranges) - 1; last > 1 && ranges[0] == 0 && ranges[last] == unicode.MaxRune { // what it lacks is easier to read
		var lacks []rune
		for i := 1; i < last; i += 2 {
			lacks = append(lacks, ranges[i]+1, ranges[i+1]-1)
		}
		return "[^" + class(lacks)[1:]
	}
	var spelt strings.Builder
	for pair := range slices.Chunk(ranges, 2) {
		if spelt.WriteString(escaped(pair[0])); pair[1] > pair[0] {
			spelt.WriteString("-" + escaped(pair[1]))
		}
	}
	return "[" + spelt.String() + "]"
}

func escaped(r rune) string {
	switch {
	case r < ' ' || r > '~':
		return fmt.Sprintf(`\x{%X}`, r)
	case strings.ContainsRune(`\.+*?()|[]{}^$-&`, r):
		return `\` + string(r)
	}
	return string(r)
}

var rewrite = regexp.MustCompile(`\\\d\d?|\\.|\$`)

func regexpReplace(s *selection, args []value) value {
	pattern, mayBeEmpty := s.pattern(args[1], "%s")
	replacement := args[2]
	if replacement.known {
		replacement = literal(rewrite.ReplaceAllStringFunc(replacement.text, func(found string) string {
			switch {
			case found == "$" || !isDigit(found[1]):
				return `\` + found[len(found)-1:]
			case len(found) > 2: // Java would read on into the next digit
				return "$" + found[1:2] + `\` + found[2:]
			}
			return "$" + found[1:]
		}))
	} else { // tarn has doubled its backslashes
		replacement = s.fill(text, `replace({0}, '$', '\\$')`, replacement)
	}
	switch {
	case pattern.null:
	case len(args) == 3: // only the first match, for which tarn writes out a replacement with groups 1 to 8
		pattern = literal(`\A(?<before>(?s:.*?))(?:` + pattern.text + ")")
		replacement = literal("${before}" + groupNumber.ReplaceAllStringFunc(replacement.text, func(found string) string { return "$" + string(found[1]+1) }))
	case mayBeEmpty: // RE2 skips an empty match where the last one ended
		pattern = literal("(?>" + pattern.text + `)(?:(?!\G)|\A)`)
	}
	return s.fill(text, "regexp_replace({0}, {1}, {2})", args[0], pattern, replacement)
}

var groupNumber = regexp.MustCompile(`\$\d`)

func split(s *selection, args []value) value {
	if args[1].known && args[1].text == "" {
		return s.fill(lake.ListOf(text), "split({0}, '')", args[0])
	}
	pattern, mayBeEmpty := s.pattern(args[1], "%s")
	if mayBeEmpty {
		return s.refuse("split by the pattern %s, which may match no text", args[1].text)
	}
	return s.fill(lake.ListOf(text), "split({0}, {1})", args[0], pattern)
}
