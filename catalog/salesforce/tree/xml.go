package tree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

const (
	metadataSpace = "http://soap.sforce.com/2006/04/metadata"
	instanceSpace = "http://www.w3.org/2001/XMLSchema-instance"
	// ownText holds the text of an element that has attributes too, which are keys that start with @.
	ownText = "#text"
)

// ParseXML reads a metadata file, and returns the name of its root. A repeated element becomes a list.
func ParseXML(data []byte) (root string, v *Value, err error) {
	d := xml.NewDecoder(bytes.NewReader(bytes.TrimSpace(data)))
	d.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if utf8.Valid(data) { // as it is once a byte order mark has been obeyed
			return input, nil
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	document, err := readXML(d, xml.StartElement{}, 0)
	line, _ := d.InputPos()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(strings.Replace(syntax.Msg, "unexpected EOF", "it is cut short", 1))
	} else if err == nil && (document.Len() != 1 || document.Items[0].Is(ListKind)) {
		err = errors.New("it needs exactly one root element")
	}
	if err != nil {
		return "", nil, fmt.Errorf("line %d: this is not valid XML: %w", line, err)
	}
	return document.Keys[0], document.Items[0], nil
}

func readXML(d *xml.Decoder, start xml.StartElement, depth int) (*Value, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	} else if len(start.Attr) > maxItems {
		return nil, errTooWide
	}
	v := Object()
	var text strings.Builder
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			token = xml.EndElement{}
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.Directive:
			return nil, errors.New("it has a DOCTYPE or an entity declaration, which no Salesforce file needs and tarn never follows")
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			child, err := readXML(d, token, depth+1)
			if err != nil {
				return nil, err
			}
			if earlier := v.Get(token.Name.Local); earlier.Is(ListKind) {
				child = earlier.Add(child)
			} else if earlier != nil {
				child = List(earlier, child)
			}
			if v.Set(token.Name.Local, child).Len() > maxItems || child.Len() > maxItems {
				return nil, errTooWide
			}
		case xml.EndElement:
			return element(v, start.Attr, text.String())
		}
	}
}

func element(children *Value, attributes []xml.Attr, text string) (*Value, error) {
	leaf := children.Len() == 0
	if !leaf && strings.TrimSpace(text) != "" {
		return nil, fmt.Errorf("the text %.40q stands between elements", strings.TrimSpace(text))
	}
	for _, a := range attributes {
		switch {
		case a.Name.Space == instanceSpace && a.Name.Local == "nil" && a.Value == "true":
			return Null(), nil
		case a.Name.Space == instanceSpace:
			children.Set("@xsi:"+a.Name.Local, Text(a.Value))
		case a.Name.Space != "xmlns" && a.Name.Local != "xmlns":
			children.Set("@"+a.Name.Local, Text(a.Value))
		}
	}
	if children.Len() == 0 {
		return Text(text), nil
	} else if leaf {
		children.SetText(ownText, text)
	}
	return children, nil
}

var (
	xmlName = regexp.MustCompile(`^(@xsi:|@)?[\pL_][\pL\pN_.-]*$`)
	// xmlEscapes are those that Salesforce writes, and the return that a parser would drop.
	xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;", "\r", "&#13;")
)

// XML returns the value as a metadata file, with its elements in the order that Salesforce keeps them.
func (v *Value) XML(root string) ([]byte, error) {
	var body strings.Builder
	err := v.Sorted().writeXML(&body, root, "")
	spaces := ` xmlns="` + metadataSpace + `"`
	if strings.Contains(body.String(), " xsi:") {
		spaces += ` xmlns:xsi="` + instanceSpace + `"`
	}
	return []byte(xml.Header + strings.Replace(body.String(), root, root+spaces, 1)), err
}

func (v *Value) writeXML(out *strings.Builder, name, indent string) (err error) {
	if !xmlName.MatchString(name) || strings.ContainsFunc(v.Text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) }) {
		return fmt.Errorf("XML cannot hold the key %q or its value; export to a .json file", name)
	}
	switch v.Kind {
	case NullKind:
		fmt.Fprintf(out, "%s<%s xsi:nil=\"true\"/>\n", indent, name)
		return nil
	case ListKind:
		for _, item := range v.Items {
			err = errors.Join(err, item.writeXML(out, name, indent))
		}
		return err
	}
	var inner strings.Builder
	out.WriteString(indent + "<" + name)
	for key, item := range v.Entries {
		if attribute, ok := strings.CutPrefix(key, "@"); ok && xmlName.MatchString(key) {
			fmt.Fprintf(out, ` %s="%s"`, attribute, xmlEscapes.Replace(item.Text))
		} else if key != ownText {
			err = errors.Join(err, item.writeXML(&inner, key, indent+"    "))
		}
	}
	content := xmlEscapes.Replace(v.Text + v.Get(ownText).String())
	if inner.Len() > 0 {
		content = "\n" + inner.String() + indent
	}
	out.WriteString(">" + content + "</" + name + ">\n")
	return err
}
