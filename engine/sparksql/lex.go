package sparksql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	quotedToken
	stringToken
	numberToken
	signToken
	// oddToken is text that tarn never writes and that the parser takes nowhere.
	oddToken
)

type token struct {
	kind tokenKind
	text string
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c == '_' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' }

func lex(sql string) (tokens []token) {
	for i := 0; i < len(sql); {
		start, kind := i, signToken
		switch c := sql[i]; {
		case c <= ' ':
			i++
			continue
		case strings.HasPrefix(sql[i:], "--"):
			for i < len(sql) && sql[i] != '\n' && sql[i] != '\r' {
				i++
			}
			continue
		case strings.HasPrefix(sql[i:], "/*"):
			comment, _, _ := strings.Cut(sql[i+2:], "*/")
			if i += len(comment) + 4; strings.Contains(comment, "/*") {
				return append(tokens, token{oddToken, "/* /*"})
			}
			continue
		case c == '\'' || c == '"':
			for i < len(sql) && sql[i] == c { // a doubled quote starts another stretch
				length := strings.IndexByte(sql[i+1:], c)
				if length < 0 {
					return append(tokens, token{oddToken, string(c)})
				}
				i += length + 2
			}
			if kind = stringToken; c == '"' {
				kind = quotedToken
			}
			tokens = append(tokens, token{kind, strings.ReplaceAll(sql[start+1:i-1], string([]byte{c, c}), string(c))})
			continue
		case isLetter(c):
			for kind = wordToken; i < len(sql) && (isLetter(sql[i]) || isDigit(sql[i])); {
				i++
			}
		case isDigit(c):
			for kind = numberToken; i < len(sql) && (isDigit(sql[i]) || sql[i] == '.' || sql[i]|0x20 == 'e' || sql[i] == '-' && sql[i-1]|0x20 == 'e'); {
				i++
			}
			if _, err := strconv.ParseFloat(sql[start:i], 64); err != nil || i < len(sql) && isLetter(sql[i]) {
				return append(tokens, token{oddToken, sql[start:min(i+1, len(sql))]})
			}
		case i+1 < len(sql) && slices.Contains([]string{"::", "||", "//", "<=", ">=", "<>", "!="}, sql[i:i+2]):
			i += 2
		default:
			i++
		}
		tokens = append(tokens, token{kind, sql[start:i]})
	}
	return tokens
}

// parser reads the part of DuckDB's SQL that tarn writes. After a fault it sees only the end.
type parser struct {
	tokens []token
	err    error
	// relation names the query of the outermost WITH that is being read.
	relation string
}

func (p *parser) peek(ahead int) token {
	if ahead >= len(p.tokens) {
		return token{}
	}
	return p.tokens[ahead]
}

func (p *parser) next() token {
	t := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return t
}

func (p *parser) fail() {
	if p.err == nil {
		p.err = &Refusal{What: fmt.Sprintf("DuckDB's SQL at %q", p.peek(0).text), Relation: p.relation}
	}
	p.tokens = nil
}

// sees reports whether the words or signs, between spaces, come next.
func (p *parser) sees(words string) bool {
	ahead := 0
	for word := range strings.SplitSeq(words, " ") {
		if t := p.peek(ahead); t.kind != wordToken && t.kind != signToken || !strings.EqualFold(t.text, word) {
			return false
		}
		ahead++
	}
	return true
}

func (p *parser) take(words string) bool {
	seen := p.sees(words)
	if seen {
		p.tokens = p.tokens[strings.Count(words, " ")+1:]
	}
	return seen
}

// takeOne takes the first of some phrases that comes next, and returns it or "".
func (p *parser) takeOne(phrases ...string) string {
	for _, words := range phrases {
		if p.take(words) {
			return words
		}
	}
	return ""
}

func (p *parser) expect(words string) {
	if !p.take(words) {
		p.fail()
	}
}

func (p *parser) name() string {
	if kind := p.peek(0).kind; kind != wordToken && kind != quotedToken {
		p.fail()
	}
	return p.next().text
}

// list reads one or more things between commas.
func list[T any](p *parser, read func() T) []T {
	all := []T{read()}
	for p.take(",") {
		all = append(all, read())
	}
	return all
}

// listTo reads any number of things between commas, and the sign that ends them.
func listTo[T any](p *parser, end string, read func() T) (all []T) {
	if !p.sees(end) {
		all = list(p, read)
	}
	p.expect(end)
	return all
}
