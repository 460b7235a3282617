package sparksql

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"tarn/lake"
)

// spaces are what DuckDB's trim takes off.
const spaces = `' \u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u202F\u205F\u3000'`

func textFunctions() map[string]translation {
	return map[string]translation{
		"length":       gives(integer, "length({0})"),
		"tarn_upper":   gives(text, "upper({0})"),
		"tarn_lower":   gives(text, "lower({0})"),
		"tarn_initcap": gives(text, "initcap({0})"),
		"lower":        gives(text, "lower(translate({0}, 'İΣ', 'iσ'))"),
		"trim":         byCount(1, gives(text, "btrim({0}, "+spaces+")"), gives(text, "btrim({0}, {1})")),
		"ltrim":        gives(text, "trim(LEADING {1} FROM {0})"),
		"rtrim":        gives(text, "trim(TRAILING {1} FROM {0})"),
		// tarn gives these no negative start or length.
		"substring":   byCount(2, gives(text, "substring({0}, {1:int})"), gives(text, "substring({0}, {1:int}, {2:int})")),
		"left":        gives(text, "left({0}, {1:int})"),
		"right":       gives(text, "right({0}, {1:int})"),
		"lpad":        gives(text, "lpad({0}, {1:int}, {2})"),
		"rpad":        gives(text, "rpad({0}, {1:int}, {2})"),
		"repeat":      gives(text, "repeat({0}, {1:int})"),
		"replace":     gives(text, "replace({0}, {1}, {2})"),
		"translate":   gives(text, "translate({0}, {1}, {2})"),
		"contains":    gives(boolean, "contains({0}, {1})"),
		"starts_with": gives(boolean, "startswith({0}, {1})"),
		"ends_with":   gives(boolean, "endswith({0}, {1})"),
		"strpos":      gives(integer, "instr({0}, {1})"),
		"ascii":       gives(integer, "ascii({0})"),
		// DuckDB keeps an accent with its letter.
		"reverse": gives(text, `if(length({0}) = octet_length({0}), reverse({0}), array_join(reverse(regexp_extract_all({0}, '\\X', 0)), ''))`),
		"chr": func(s *selection, args []value) value {
			if args[0].known && args[0].text == "0" {
				return literal("\x00")
			}
			return s.fill(text, "decode(unhex(concat('0000FEFF', lpad(hex({0}), 8, '0'))), 'UTF-32')", args...) // Spark's stops at 255
		},
		"concat_ws": func(_ *selection, args []value) value {
			return value{sql: "concat_ws(" + joinValues(args) + ")", t: text}
		},
		"string_split":       gives(lake.ListOf(text), `split({0}, regexp_replace({1}, '[!-/:-@\\[-^{-~]', '\\\\$0'))`),
		"tarn_levenshtein":   gives(integer, "levenshtein({0}, {1})"),
		"tarn_strip_accents": stripAccents,
		"tarn_keep_bytes":    masked(text, "regexp_replace({0}, {1}, '')"),
		"tarn_loses_bytes":   masked(boolean, "regexp_like({0}, {1})"),
		"tarn_json_text":     jsonText,
		"tarn_json_items":    jsonItems,
		"from_json":          unchanged, // tarn's functions give Spark the list itself
		"to_json":            toJSON,

		"encode": gives(binary, "binary({0})"),
		// With a mode, tarn asks only whether the bytes are valid.
		"decode":      byCount(1, gives(text, "validate_utf8(string({0}))"), gives(text, "try_validate_utf8(string({0}))")),
		"md5":         gives(text, "md5({0})"),
		"sha1":        gives(text, "sha1({0})"),
		"sha256":      gives(text, "sha2({0}, 256)"),
		"hex":         gives(text, "hex({0})"),
		"to_base64":   gives(text, `replace(base64({0}), '\r\n', '')`),
		"from_base64": gives(binary, "unbase64({0})"),
	}
}

func masked(t lake.Type, template string) translation {
	return func(s *selection, args []value) value {
		return s.fill(t, template, args[0], literal(unmask(args[1].text)))
	}
}

// unmask turns the mask of tarn_keep_bytes back into the class of characters that it deletes.
func unmask(mask string) string {
	var deleted []rune
	for code, keep := range mask {
		low, high := rune(code), rune(code)
		if code > unicode.MaxASCII {
			high = unicode.MaxRune
		}
		if n := len(deleted); keep != '1' && n > 0 && deleted[n-1] == low-1 {
			deleted[n-1] = high
		} else if keep != '1' {
			deleted = append(deleted, low, high)
		}
	}
	return class(deleted)
}

// accents is what stripAccents needs of Unicode's normal forms, which Spark lacks.
type accents struct {
	// from and to are the arguments of translate.
	from, to string
	// unsafe matches text for which that is not enough: letters that compose, or marks that change places.
	unsafe string
}

var accentTable = sync.OnceValue(func() accents {
	isAccent := func(r rune) bool { return r >= 0x300 && r <= 0x36f }
	var from, to, dropped, expanding, marks []rune
	pairs := []string{`[\x{1100}-\x{1112}][\x{1161}-\x{1175}]`, `[\x{AC00}-\x{D7A3}][\x{11A8}-\x{11C2}]`}
	for r := rune(unicode.MaxASCII); r < 0x2FA20; r++ {
		properties := norm.NFD.PropertiesString(string(r))
		parts := []rune(string(properties.Decomposition()))
		bare := []rune(norm.NFC.String(strings.Map(func(r rune) rune {
			if isAccent(r) {
				return -1
			}
			return r
		}, string(parts))))
		switch {
		case isAccent(r):
			dropped = append(dropped, r)
		case len(bare) > 1:
			expanding = append(expanding, r, r)
		case len(bare) == 1 && bare[0] != r:
			from, to = append(from, r), append(to, bare[0])
		case len(bare) == 1:
			last := len(parts) - 1
			pairs = append(pairs, escaped([]rune(norm.NFC.String(string(parts[:last])))[0])+`\p{M}*`+escaped(parts[last]))
		case properties.CCC() != 0:
			marks = append(marks, r, r)
		}
	}
	pairs = append(pairs, class(expanding), class(marks)+"{2}")
	return accents{string(from) + string(dropped), string(to), strings.Join(pairs, "|")}
})

func stripAccents(s *selection, args []value) value {
	table := accentTable()
	return s.let(args[0], func(v value) value {
		bare := value{sql: fmt.Sprintf("translate(%s, %s, %s)", v.sql, String(table.from), String(table.to)), t: text}
		checked := s.let(bare, func(bare value) value {
			return s.fill(text, `if({0} RLIKE '[^\\x00-\\u05AF]|\\p{M}' AND {0} RLIKE {1}, raise_error(concat('Spark cannot run strip_accents on "', left({0}, 200), '", which has letters to compose')), {0})`, bare, literal(table.unsafe))
		})
		return value{sql: fmt.Sprintf("if(length(%[1]s) = octet_length(%[1]s), %[1]s, %s)", v.sql, checked.sql), t: text}
	})
}
