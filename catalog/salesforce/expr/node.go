// Package expr translates formulas between Salesforce's two languages and
// tarn's. One tree serves all three. Coming in, each conversion that Salesforce
// makes unasked is written out; going back, it is left to Salesforce again.
package expr

import "slices"

// Dialect is a formula language.
type Dialect uint8

// The languages.
const (
	Tarn Dialect = iota
	// DPE is that of the Data Processing Engine.
	DPE
	// Spark is that of Data 360 transforms and CRM Analytics recipes.
	Spark
)

// Form is what a Node is.
type Form uint8

// The forms, and what Name holds for each.
const (
	FieldForm    Form = iota
	VariableForm      // without its $
	TextForm          // the text
	NumberForm        // its digits
	WordForm          // null, true or false
	TimeForm          // its ISO text; To is date or instant
	OperatorForm      // as tarn spells it; "-" with one operand negates
	CallForm          // in small letters; for a cast, To is the type
	CaseForm          // "case", or "simple" with the subject first; then tests and results, and perhaps a default
	IntervalForm      // the unit
)

// Node is a formula, or a part of one.
type Node struct {
	Form     Form
	Name, To string
	Args     []*Node
	// Distinct marks count(distinct x).
	Distinct bool
	// Comments, on the root, are those of the whole formula.
	Comments []string

	// theirs marks a call that stands in a definition's text, and not one that a translation made.
	theirs bool
}

// Field returns a reference to a field.
func Field(name string) *Node { return &Node{Form: FieldForm, Name: name} }

// Variable returns a reference to a variable.
func Variable(name string) *Node { return &Node{Form: VariableForm, Name: name} }

// TextOf returns a text.
func TextOf(text string) *Node { return &Node{Form: TextForm, Name: text} }

// NumberOf returns a number.
func NumberOf(digits string) *Node { return &Node{Form: NumberForm, Name: digits} }

// Word returns null, true or false.
func Word(word string) *Node { return &Node{Form: WordForm, Name: word} }

// Op applies an operator. An "and" or "or" of one operand is that operand.
func Op(name string, args ...*Node) *Node {
	if len(args) == 1 && (name == "and" || name == "or") {
		return args[0]
	}
	return &Node{Form: OperatorForm, Name: name, Args: args}
}

// Call applies a function.
func Call(name string, args ...*Node) *Node { return &Node{Form: CallForm, Name: name, Args: args} }

// Case returns a searched case of tests and results in turn, and perhaps a default.
func Case(args ...*Node) *Node { return &Node{Form: CaseForm, Name: "case", Args: args} }

// Cast converts to a type; how is cast or try_cast.
func Cast(how string, n *Node, to string) *Node {
	return &Node{Form: CallForm, Name: how, To: to, Args: []*Node{n}}
}

// Is reports whether the node is one of the named operators, functions or words.
func (n *Node) Is(names ...string) bool {
	return (n.Form == OperatorForm || n.Form == CallForm || n.Form == WordForm) && slices.Contains(names, n.Name)
}

// Literal reports whether the node is a value written out, other than null.
func (n *Node) Literal() bool { return n.Form >= TextForm && n.Form <= TimeForm && !n.Is("null") }

// Fields returns the names of the fields that the formula reads.
func (n *Node) Fields() (names []string) {
	if n.Form == FieldForm {
		return []string{n.Name}
	}
	for _, arg := range n.Args {
		names = append(names, arg.Fields()...)
	}
	return names
}

func (n *Node) with(args ...*Node) *Node {
	return &Node{Form: n.Form, Name: n.Name, To: n.To, Args: args, Distinct: n.Distinct, theirs: n.theirs}
}

func (n *Node) isText(text string) bool { return n.Form == TextForm && n.Name == text }
