package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxBytes bounds a formula, as tarn does.
const maxBytes = 256 << 10

// token is a value that is already a node, or else a word or sign in small letters.
type token struct {
	node       *Node
	word, text string
}

const (
	namePattern   = `[\pL_][\pL\pM\pN_]*(?:\.[\pL_][\pL\pM\pN_]*)*`
	numberPattern = `(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`
)

var (
	spaceToken   = regexp.MustCompile(`^[\s\pZ]+`)
	commentToken = regexp.MustCompile(`^(?:--([^\n]*)|/\*((?s:.*?))\*/)`)
	nameToken    = regexp.MustCompile(`^` + namePattern)
	numberToken  = regexp.MustCompile(`^` + numberPattern)
	signToken    = regexp.MustCompile(`^(?:<=>|<=|>=|<>|!=|==|\|\||&&|::|[-=<>+*/%(),!^&])`)
	bracedToken  = regexp.MustCompile(`^\{\s*([$!]?)([^{}]*?)\s*\}`)

	// spellings gives tarn's word for each dialect's other signs.
	spellings = map[Dialect]map[string]string{
		Tarn:  {"==": "=", "<>": "!="},
		Spark: {"==": "=", "<>": "!=", "!": "not", "&&": "and"},
		DPE:   {"==": "=", "<>": "!=", "&&": "and", "||": "or", "&": "||"},
	}
)

func (p *parser) lex(text string) error {
	if len(text) > maxBytes {
		return fmt.Errorf("it is longer than %d kB", maxBytes>>10)
	}
	for text = text[len(spaceToken.FindString(text)):]; text != ""; text = text[len(spaceToken.FindString(text)):] {
		if m := commentToken.FindStringSubmatch(text); m != nil && (p.dialect != DPE || text[0] == '/') {
			p.comments, text = append(p.comments, strings.Join(strings.Fields(m[1]+m[2]), " ")), text[len(m[0]):]
			continue
		}
		t, err := p.nextToken(text)
		if err != nil {
			return err
		}
		p.tokens, text = append(p.tokens, t), text[len(t.text):]
	}
	return nil
}

func (p *parser) nextToken(text string) (token, error) {
	if name := nameToken.FindString(text); name != "" {
		return token{word: strings.ToLower(name), text: name}, nil
	}
	if number := numberToken.FindString(text); number != "" {
		return token{node: NumberOf(number), text: number}, nil
	}
	if sign := signToken.FindString(text); sign != "" {
		if word, ok := spellings[p.dialect][sign]; ok {
			return token{word: word, text: sign}, nil
		}
		return token{word: sign, text: sign}, nil
	}
	if m := bracedToken.FindStringSubmatch(text); m != nil && p.dialect == DPE {
		if m[1] != "" {
			return token{node: Variable(m[2]), text: m[0]}, nil
		}
		return token{node: Field(m[2]), text: m[0]}, nil
	}
	if name := nameToken.FindString(text[1:]); text[0] == '$' && name != "" && p.dialect == Tarn {
		return token{node: Variable(name), text: "$" + name}, nil
	}
	if strings.ContainsRune("'\"`", rune(text[0])) {
		return p.quoted(text)
	}
	return token{}, fmt.Errorf("%.1q is unexpected", text)
}

// escapes are what a backslash makes of a letter in Salesforce's text. Spark keeps it before % and _, for like.
var escapes = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", '%': `\%`, '_': `\_`}

func (p *parser) quoted(text string) (token, error) {
	quote, n := text[0], Field("")
	if quote == '\'' || p.dialect == DPE {
		n = TextOf("")
	}
	var value strings.Builder
	for i := 1; i < len(text); i++ {
		more := i+1 < len(text)
		switch c := text[i]; {
		case c == '\\' && more && n.Form == TextForm && p.dialect != Tarn:
			if i++; escapes[text[i]] != "" {
				value.WriteString(escapes[text[i]])
			} else {
				value.WriteByte(text[i])
			}
		case c == quote && more && text[i+1] == quote:
			value.WriteByte(c)
			i++
		case c == quote:
			n.Name = value.String()
			return token{node: n, text: text[:i+1]}, nil
		default:
			value.WriteByte(c)
		}
	}
	return token{}, errors.New("a quote is never closed")
}
