package ui

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Place says where an action is offered, beyond help and the key reference.
type Place uint8

// The places.
const (
	Palette  Place = iota
	Footer         // the footer as well as the palette
	HelpOnly       // movement and the like
)

// Row is one line of the action table, for screens of type S.
type Row[S any] struct {
	// Keys are as Bubble Tea names them, between spaces: "j down", "ctrl+s",
	// "G", "space". An action with none is reached through the palette.
	Keys string
	// Label is a word or two in lower case; Help is a sentence without its full stop.
	Label, Help string
	Place       Place
	// Writes makes the action unavailable where the workspace cannot be written.
	Writes bool
	// Unavailable, if not nil, says why the action cannot run now, or "". It must be cheap.
	Unavailable func(S) string
	// When, if not nil, says whether the action exists now; if not, its keys fall through.
	When func(S) bool
	Run  func(S)
}

// Table is one section of the action table. The sections together feed
// dispatch, the footer, help, the palette and docs/keys.md.
type Table[S any] struct {
	section string
	rows    []Row[S]
}

// Action is a row bound to a screen.
type Action struct {
	Section     string
	Keys        []string
	Label, Help string
	Place       Place
	Writes      bool
	Unavailable string
	Run         func()
}

var reference []Action

// NewTable declares a section. Call it once, to set a package's variable.
func NewTable[S any](section string, rows []Row[S]) Table[S] {
	for _, r := range rows {
		reference = append(reference, r.action(section))
	}
	return Table[S]{section: section, rows: rows}
}

// Reference returns every row of every section, bound to nothing.
func Reference() []Action { return slices.Clone(reference) }

func (r Row[S]) action(section string) Action {
	return Action{Section: section, Keys: strings.Fields(r.Keys), Label: r.Label, Help: r.Help, Place: r.Place, Writes: r.Writes}
}

// Bind returns the section's actions on one screen.
func (t Table[S]) Bind(screen S) []Action {
	var actions []Action
	for _, r := range t.rows {
		if r.When != nil && !r.When(screen) {
			continue
		}
		a := r.action(t.section)
		a.Run = func() { r.Run(screen) }
		if r.Unavailable != nil {
			a.Unavailable = r.Unavailable(screen)
		}
		actions = append(actions, a)
	}
	return actions
}

var editingKeys = strings.Fields("space left right home end backspace delete ctrl+a ctrl+b ctrl+d ctrl+e ctrl+f ctrl+k ctrl+u ctrl+w")

// typed reports whether a text field has a use for the key.
func typed(key string) bool {
	return utf8.RuneCountInString(key) == 1 || slices.Contains(editingKeys, key)
}

var keyNames = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→", "pgup": "PgUp", "pgdown": "PgDn"}

// KeyName spells a key for people: Ctrl+P, Enter, ↓.
func KeyName(key string) string {
	if utf8.RuneCountInString(key) == 1 {
		return key
	}
	parts := strings.Split(key, "+")
	for i, part := range parts {
		if parts[i] = keyNames[part]; parts[i] == "" {
			parts[i] = strings.ToUpper(part[:1]) + part[1:]
		}
	}
	return strings.Join(parts, "+")
}

// KeyNames spells all of an action's keys.
func (a Action) KeyNames() []string {
	names := make([]string, len(a.Keys))
	for i, key := range a.Keys {
		names[i] = KeyName(key)
	}
	return names
}
