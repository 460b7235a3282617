package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tarn/lake"
)

// Kind is as much as a translation needs to know of a type.
type Kind uint8

// The kinds. Time is a date or an instant, whichever is stored.
const (
	Unknown Kind = iota
	Null
	Text
	Boolean
	Integer
	Number
	Date
	Instant
	Time
	List
)

// Family returns Number for any number, Time for any time, and otherwise the kind.
func (k Kind) Family() Kind {
	switch k {
	case Integer:
		return Number
	case Date, Instant:
		return Time
	}
	return k
}

// String returns the kind as the types of a source spell it.
func (k Kind) String() string {
	return [...]string{"", "", "text", "boolean", "integer", "number", "date", "instant", "time", "list<text>"}[k]
}

// AnyScale is the scale of a number whose places are not known.
const AnyScale = -1

// Type returns the type of that kind, of which nothing more is known.
func (k Kind) Type() Type {
	if k == Number {
		return Type{Kind: k, Scale: AnyScale}
	}
	return Type{Kind: k}
}

// TypeNamed reads a type as tarn or Spark spells it.
func TypeNamed(name string) Type {
	name, sizes, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(name, " ", "")), "(")
	name, _, _ = strings.Cut(name, "<")
	for kind, names := range map[Kind]string{
		Text: "text string varchar char", Boolean: "boolean", Integer: "integer int bigint long smallint", Number: "number decimal numeric float double",
		Date: "date", Instant: "instant timestamp datetime", Time: "time", List: "list",
	} {
		if slices.Contains(strings.Fields(names), name) {
			t := kind.Type()
			if _, scale, _ := strings.Cut(strings.TrimSuffix(sizes, ")"), ","); kind == Number && sizes != "" {
				t.Scale, _ = strconv.Atoi(scale) // none is 0
			}
			return t
		}
	}
	return Type{}
}

// Type is the type of a value.
type Type struct {
	Kind  Kind
	Scale int
	// Item is the kind of a list's items, if that is known.
	Item Kind
	// From are the stored fields that the value may be, unchanged.
	From []*Guess
}

// Guess is what a definition shows of a stored field's type.
type Guess struct {
	Object, Name string
	// Kind is the family that its uses need. Hint is what it is likely to be stored as.
	Kind, Hint Kind
	// Declared is true if the definition states the kind, so that no use changes it.
	Declared bool

	// worded is true if it is used as only words can be, so that where it is used as a number it is converted.
	worded bool
}

// Expect records that a value is used as a kind. Any value can be read as text, so another use outweighs that one.
func (t Type) Expect(k Kind) {
	for _, g := range t.From {
		if k > Null && k != List && !g.Declared && (!g.worded || k.Family() != Number) && (g.Kind == Unknown || g.Kind == Text) {
			g.Kind = k.Family()
		}
	}
}

// expectWords records that a value is used in a way that would be pointless for a number.
func (t Type) expectWords() {
	for _, g := range t.From {
		if g.worded = true; g.Kind == Number && !g.Declared {
			g.Kind = Text
		}
	}
}

// Suggest records what a value is likely to be stored as.
func (t Type) Suggest(k Kind) {
	for _, g := range t.From {
		if g.Hint == Unknown || g.Hint == Time {
			g.Hint = k
		}
	}
}

// Merge returns the type of a value that may be either of two, and records that they are of one family.
func Merge(a, b Type) Type {
	if a.Kind == Unknown || a.Kind == Text {
		a.Expect(b.Kind)
	}
	if b.Kind == Unknown || b.Kind == Text {
		b.Expect(a.Kind)
	}
	from := slices.Clone(a.From)
	for _, g := range b.From {
		if !slices.Contains(from, g) {
			from = append(from, g)
		}
	}
	switch {
	case a.Kind == Null || a.Kind == Unknown && b.Kind != Null:
		a = b
	case a.Kind.Family() != b.Kind.Family():
	case min(a.Scale, b.Scale) == AnyScale:
		a = Number.Type()
	default:
		a.Kind, a.Scale = max(a.Kind, b.Kind), max(a.Scale, b.Scale)
	}
	a.From = from
	return a
}

// Names of stored fields that say what they hold, as Salesforce's own do.
var (
	flagName    = regexp.MustCompile(`(^|\.|__)(Is|Has)[A-Z]`)
	instantName = regexp.MustCompile(`(Created|Modified|Closed|Login|Viewed|Referenced|Completed)_?Date|(?i:Date_?Time|Modstamp|Timestamp)`)
	dateName    = regexp.MustCompile(`(Date|Birthdate)(_c)?(__c)?$`)
	dayName     = regexp.MustCompile(`(?i)date|day|birth`)
	numberName  = regexp.MustCompile(`(Amount|Revenue|Quantity|Price|Probability|Employees|Count|Seconds|Minutes)(_c)?(__c)?$`)
	degreesName = regexp.MustCompile(`(?i)(Latitude|Longitude)`)
)

// Stored returns the type to give the field in a new object.
func (g *Guess) Stored() lake.Type {
	kind := g.Kind
	if kind == Unknown || g.Hint.Family() == kind || g.Hint == Boolean && kind == Text {
		kind = g.Hint
	}
	switch open := kind == Unknown; {
	case (open || kind == Text) && flagName.MatchString(g.Name): // a report spells a checkbox 1 or 0
		kind = Boolean
	case (open || kind == Time) && instantName.MatchString(g.Name):
		kind = Instant
	case open && dateName.MatchString(g.Name), kind == Time && dayName.MatchString(g.Name):
		kind = Date
	case (open || kind == Number) && degreesName.MatchString(g.Name):
		return lake.DecimalOf(18, 15)
	case open && numberName.MatchString(g.Name):
		kind = Number
	}
	return kind.Type().Stored()
}

// Copied returns the stored field whose type the value has, whatever that is, or nil.
func (t Type) Copied() *Guess {
	if len(t.From) > 0 && (t.Kind == Unknown || t.Kind == Time || t.Scale == AnyScale) {
		return t.From[0]
	}
	return nil
}

// Stored returns the type of a new field to hold the value.
func (t Type) Stored() lake.Type {
	switch {
	case t.Copied() != nil:
		return t.Copied().Stored()
	case t.Scale == AnyScale:
		return lake.DecimalOf(24, 6)
	case t.Kind == Number:
		return lake.DecimalOf(min(18+t.Scale, lake.MaxPrecision), min(t.Scale, 20))
	case t.Kind == Time:
		return lake.Instant.Type()
	case t.Kind <= Text:
		return lake.Text.Type()
	}
	stored, _ := lake.ParseType(t.Kind.String()) // the other kinds are spelt as tarn's types
	return stored
}

var wholeNumber = regexp.MustCompile(`^-?` + numberPattern + `$`)

func isNumber(text string) bool { return wholeNumber.MatchString(text) }

// readTime returns text as a date or an instant, or nil. A time with no zone is in UTC.
func readTime(text string) *Node {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return &Node{Form: TimeForm, Name: text, To: "date"}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime} {
		if moment, err := time.Parse(layout, text); err == nil {
			return &Node{Form: TimeForm, Name: moment.UTC().Format(time.RFC3339Nano), To: "instant"}
		}
	}
	return nil
}

// ReadAs returns a literal as a value of another family, or nil if it is not one.
func ReadAs(n *Node, family Kind) *Node {
	text := strings.TrimSpace(n.Name)
	switch lower := strings.ToLower(text); {
	case !n.Literal():
	case family == Text:
		return TextOf(n.Name)
	case family == Number && isNumber(text):
		return NumberOf(text)
	case family == Boolean && (lower == "true" || lower == "false"):
		return Word(lower)
	case family == Time:
		return readTime(text)
	}
	return nil
}

func literalType(n *Node) Type {
	_, places, pointed := strings.Cut(n.Name, ".")
	switch {
	case n.Form == TextForm:
		return Text.Type()
	case n.Form == TimeForm:
		return TypeNamed(n.To)
	case n.Is("null"):
		return Null.Type()
	case n.Form == WordForm:
		return Boolean.Type()
	case strings.ContainsAny(n.Name, "eE"):
		return Number.Type()
	case pointed || len(n.Name) > 18:
		return Type{Kind: Number, Scale: len(places)}
	}
	return Integer.Type()
}
