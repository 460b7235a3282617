// Package ui is the shell of the workbench: one Bubble Tea model that routes
// keys to screens and dialogs, runs their background work and frames them.
//
// A screen is a plain struct that keeps the *Shell and calls it: Push, Open,
// Info, Fail, Start. All of that happens on one goroutine; only the work given
// to Start runs elsewhere.
package ui

import tea "charm.land/bubbletea/v2"

// Screen is a tab, a page on the stack above the tabs, or a dialog.
type Screen interface {
	// Title is the tab's name, the breadcrumb or the dialog's heading.
	Title() string
	// Actions lists what keys do now; the first row with a key wins.
	Actions() []Action
	// View draws within width by height cells. A dialog is framed at the size
	// it draws. View runs after every message, so it must be cheap; it may Start work.
	View(width, height int) string
}

// Typist is a screen with a text field. While it is Typing, characters, editing
// keys and pasted text go to Type instead of to any action.
type Typist interface {
	Typing() bool
	Type(msg tea.Msg)
}

// Refresher is a screen that reads the workspace. Refresh is called whenever it
// comes into view, the first time too, and after Shell.Changed.
type Refresher interface{ Refresh() }

// Hurrier is a screen whose keys depend on quick background work. Hurry is called
// before each key, and may wait a moment for that work, so that keys typed ahead do what they would have done.
type Hurrier interface{ Hurry() }

// Closer is a screen that has work to cancel or things to release when it goes.
type Closer interface{ Close() }

// Leaver is a screen that may hold unsaved work. Leave is called when the user
// backs out or quits, and calls proceed, at once or after asking, to allow it.
type Leaver interface{ Leave(proceed func()) }

// Reporter is a screen with something to say on the status line, while no message is there.
type Reporter interface{ Status() (left, right string) }

// Clicker is a screen that takes clicks, at a cell counted from its own top
// left corner. The wheel needs no handling: it presses the arrow keys.
type Clicker interface{ Click(x, y int) }
