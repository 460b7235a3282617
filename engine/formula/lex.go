// Package formula parses, types and compiles tarn's formulas: SQL expressions
// with Spark's function names. Doing so ourselves gives every error a position,
// keeps decimals exact, and leaves a formula no way to reach a file.
package formula

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on one formula. Past them it is refused at once.
const (
	MaxBytes = 256 << 10
	MaxDepth = 200
)

// maxGenerated is the most characters or items that a function makes out of a count, which keeps a slip from filling memory.
const maxGenerated = 10_000_000

// Error is a fault at a byte offset of a formula.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorAt(offset int, format string, args ...any) error {
	return &Error{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// TokenKind is the class of a Token.
type TokenKind int

// The kinds of token.
const (
	End        TokenKind = iota
	Name                 // a field, function or keyword, perhaps with dots
	QuotedName           // "Odd Column" or `Odd Column`
	VariableName
	Number
	String
	Symbol
)

// Token is one word or sign of a formula.
type Token struct {
	Kind TokenKind
	// Text is without quotes or the $ of a variable.
	Text       string
	Start, End int
}

const namePattern = `[\pL_][\pL\pM\pN_]*`

var (
	spaceToken  = regexp.MustCompile(`^(?:[\s\pZ]+|--[^\n]*|(?s:/\*.*?\*/))+`)
	nameToken   = regexp.MustCompile(`^` + namePattern + `(?:\.` + namePattern + `)*`)
	numberToken = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`)
	// Longer symbols come before their prefixes.
	symbols = strings.Fields("<=> <= >= <> != == || :: = < > + - * / % ( ) , .")
	// foreignSymbols are habits from other formula languages, and what to write instead.
	foreignSymbols = map[rune]string{
		'&': `write "and" to join conditions, or || to join text`,
		'|': `write "or" to join conditions, or || to join text`,
		'!': `write "not"`,
		'^': "write power(a, b)",
		'{': `write a field as Name or "Odd Name", and a variable as $Name`,
		'[': "write a list as array(1, 2), and an item as element_at(list, 1)",
		';': "separate arguments with commas",
		'‘': "use straight quotes", '’': "use straight quotes", '“': "use straight quotes", '”': "use straight quotes",
	}
)

// Tokens splits a formula, ending with an End token. On an error it returns
// the tokens so far, which is enough to complete what is being typed.
func Tokens(text string) ([]Token, error) {
	if len(text) > MaxBytes {
		return nil, errorAt(0, "the formula is longer than %d kB; split it over several fields", MaxBytes>>10)
	}
	if !utf8.ValidString(text) {
		return nil, errorAt(0, "the formula is not UTF-8 text")
	}
	var tokens []Token
	for at := 0; ; {
		at += len(spaceToken.FindString(text[at:]))
		if at == len(text) {
			return append(tokens, Token{Kind: End, Start: at, End: at}), nil
		}
		token, err := nextToken(text, at)
		if err != nil {
			return tokens, err
		}
		tokens, at = append(tokens, token), token.End
	}
}

func nextToken(text string, at int) (Token, error) {
	rest := text[at:]
	token := func(kind TokenKind, text string) Token { return Token{kind, text, at, at + len(text)} }
	if name := nameToken.FindString(rest); name != "" {
		return token(Name, name), nil
	}
	if number := numberToken.FindString(rest); number != "" {
		return token(Number, number), nil
	}
	switch rest[0] {
	case '\'':
		return quotedToken(text, at, String)
	case '"', '`':
		return quotedToken(text, at, QuotedName)
	case '$':
		name := nameToken.FindString(rest[1:])
		if name == "" {
			return Token{}, errorAt(at, "$ must be followed by a variable's name")
		}
		return Token{VariableName, name, at, at + 1 + len(name)}, nil
	}
	if strings.HasPrefix(rest, "/*") {
		return Token{}, errorAt(at, "this comment is never closed")
	}
	if i := slices.IndexFunc(symbols, func(s string) bool { return strings.HasPrefix(rest, s) }); i >= 0 {
		return token(Symbol, symbols[i]), nil
	}
	r, _ := utf8.DecodeRuneInString(rest)
	if advice, ok := foreignSymbols[r]; ok {
		return Token{}, errorAt(at, "unexpected %q; %s", r, advice)
	}
	return Token{}, errorAt(at, "unexpected %q", r)
}

// quotedToken reads up to the closing quote. A doubled quote stands for one,
// and a backslash is an ordinary character.
func quotedToken(text string, at int, kind TokenKind) (Token, error) {
	quote := text[at : at+1]
	for end := at + 1; ; end++ {
		next := strings.Index(text[end:], quote)
		if next < 0 {
			return Token{}, errorAt(at, "this %s is never closed", quote)
		}
		if end += next + 1; !strings.HasPrefix(text[end:], quote) {
			return Token{kind, strings.ReplaceAll(text[at+1:end-1], quote+quote, quote), at, end}, nil
		}
	}
}

// Keywords are the words of the language. A field of such a name is written in quotes.
var Keywords = strings.Fields("and or not null true false case when then else end is in between like ilike rlike div distinct")

// QuoteName returns a field's name as it is written in a formula.
func QuoteName(name string) string {
	if name != "" && nameToken.FindString(name) == name && !slices.Contains(Keywords, strings.ToLower(name)) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteText returns text as it is written in a formula.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// ValidVariableName reports whether a formula could refer to $name.
func ValidVariableName(name string) bool { return name != "" && nameToken.FindString(name) == name }
