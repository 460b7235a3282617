package browse

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tarn/engine/explore"
	"tarn/lake"
	"tarn/tui/dialog"
	"tarn/tui/draw"
	"tarn/tui/input"
	"tarn/tui/style"
	"tarn/tui/ui"
)

// console is a SQL editor above the rows that its last query gave.
type console struct {
	*Browser
	this    *explore.Table // nil unless it was opened from a table
	schemas []explore.Schema
	text    *input.Area
	menu    input.Menu
	// recalled is the place in the history that the editor shows, or -1; unsent is what it held before.
	recalled int
	unsent   string

	result   *rows // nil until a query has run
	took     time.Duration
	err      error
	inResult bool
	top      int // the height of the editor as last drawn

	running, loading ui.Task
}

var consoleKeys = ui.NewTable("SQL console", []ui.Row[*console]{
	{Keys: "enter", Label: "take", Help: "Take the suggestion that the arrows have marked", Place: ui.Footer, When: func(c *console) bool { return c.Typing() && c.menu.Moved() }, Run: (*console).complete},
	{Keys: "enter", Label: "run", Help: "Run the query: one read-only SELECT in DuckDB's SQL", Place: ui.Footer, When: (*console).Typing, Run: (*console).run},
	{Keys: "ctrl+j alt+enter", Label: "new line", Help: "Start another line", Place: ui.Footer, When: (*console).Typing, Run: func(c *console) { c.Type(tea.PasteMsg{Content: "\n"}) }},
	{Keys: "tab", Label: "complete", Help: "Take the marked suggestion", Place: ui.Footer, When: (*console).suggesting, Run: (*console).complete},
	{Keys: "down", Label: "next", Help: "Mark the next suggestion", Place: ui.HelpOnly, When: (*console).suggesting, Run: func(c *console) { c.menu.Move(1) }},
	{Keys: "up", Label: "previous", Help: "Mark the previous suggestion", Place: ui.HelpOnly, When: (*console).suggesting, Run: func(c *console) { c.menu.Move(-1) }},
	{Keys: "esc", Label: "close suggestions", Help: "Put the suggestions away", Place: ui.HelpOnly, When: (*console).suggesting, Run: func(c *console) { c.menu = input.Menu{} }},
	{Keys: "up", Label: "older", Help: "On the first line, recall the query before", Place: ui.HelpOnly, When: func(c *console) bool { return c.Typing() && c.text.OnFirstLine() }, Run: func(c *console) { c.recall(1) }},
	{Keys: "down", Label: "newer", Help: "On the last line, recall the query after", Place: ui.HelpOnly, When: func(c *console) bool { return c.Typing() && c.text.OnLastLine() }, Run: func(c *console) { c.recall(-1) }},
	{Keys: "tab", Label: "switch", Help: "Go between the query and its rows", Place: ui.Footer, Run: func(c *console) { c.inResult = !c.inResult },
		Unavailable: func(c *console) string { return unless(c.result != nil, "run a query first") }},
	{Keys: "ctrl+r", Label: "history", Help: "Find an earlier query", Place: ui.Footer, Run: (*console).pickQuery,
		Unavailable: func(c *console) string { return unless(len(c.queries) > 0, "no query has been run yet") }},
})

func (b *Browser) openConsole(this *explore.Table, text string) {
	c := &console{Browser: b, this: this, recalled: -1, text: input.NewArea(text, "select … from …")}
	b.sh.Push(c)
	type known struct {
		schemas []explore.Schema
		queries []string
	}
	start(b, &c.loading, "Reading objects", func(context.Context) (k known, err error) {
		if k.queries, err = b.explorer.History(); err == nil {
			k.schemas, err = b.explorer.Schemas(this)
		}
		return k, err
	}, func(k known) {
		if c.schemas = k.schemas; b.queries == nil {
			b.queries = k.queries
		}
	})
}

func (c *console) run() {
	query, began := strings.TrimSpace(c.text.Value()), time.Now()
	if c.menu = (input.Menu{}); query == "" {
		return
	}
	c.recalled, c.unsent = 0, ""
	c.queries = append([]string{query}, slices.DeleteFunc(c.queries, func(q string) bool { return q == query })...)
	c.sh.Fail(c.explorer.Remember(query))
	attempt(c.Browser, &c.running, "Running the query", func(ctx context.Context) (*explore.Table, error) {
		return c.explorer.Run(ctx, query, c.this)
	}, func(result *explore.Table, err error) {
		if errors.Is(err, context.Canceled) || c.sh.Top() != ui.Screen(c) { // a screen above is reading the last result
			c.sh.Fail(context.Canceled)
			c.sh.Release(result)
			return
		}
		c.dropResult()
		if c.err, c.took = err, time.Since(began); err == nil {
			c.result = c.newRows(result)
		}
	})
}

func (c *console) dropResult() {
	if c.result != nil {
		c.result.Close()
		c.sh.Release(c.result.base)
	}
	c.result, c.inResult = nil, false
}

func (c *console) recall(by int) {
	next := c.recalled + by
	if next < -1 || next >= len(c.queries) {
		return
	} else if c.recalled < 0 {
		c.unsent = c.text.Value()
	}
	c.recalled = next
	c.text.Set(append([]string{c.unsent}, c.queries...)[next+1])
}

func (c *console) pickQuery() {
	(&dialog.Picker{Heading: "Earlier queries", Options: dialog.Options(c.queries...), Pick: func(query string) {
		c.inResult = false
		c.text.Set(query)
	}}).Open(c.sh)
}

func (c *console) suggesting() bool { return c.Typing() && c.menu.Open() }

func (c *console) complete() {
	s := c.menu.Chosen()
	c.text.Replace(s.Start, s.Text)
	c.menu = input.Menu{}
}

func (c *console) Title() string { return "SQL" }
func (c *console) Typing() bool  { return !c.inResult }

func (c *console) Type(msg tea.Msg) {
	if c.menu = (input.Menu{}); c.text.Type(msg) {
		c.recalled = -1
		c.menu.Items = suggestions(explore.CompleteSQL(c.text.Value(), c.text.Cursor(), c.schemas))
	}
}

func (c *console) Actions() []ui.Action {
	if c.inResult {
		return append(consoleKeys.Bind(c), c.result.Actions()...)
	}
	return consoleKeys.Bind(c)
}

func (c *console) View(width, height int) string {
	if c.text.Focus(); c.inResult {
		c.text.Blur()
	}
	text, note := c.text.View(width-4, max(height/3, 1)), ""
	_, lines := draw.Size(text)
	c.top = lines + 2
	room := height - c.top
	below := draw.Empty("Query the objects with DuckDB's SQL", "It is read-only. Names are suggested as you type, and ↑ recalls earlier queries.", width, room)
	if c.err != nil {
		below = draw.Indent(draw.Indent(draw.Lines(draw.Styled(style.Failure, draw.WrapData(c.err.Error(), width-4))...)))
	} else if c.result != nil {
		c.result.grid.Blurred = !c.inResult
		below, note = c.result.View(width, room), lake.Counted(c.result.base.Len(), "row")+" in "+c.took.Round(time.Millisecond).String()
	}
	page := draw.Frame(draw.Lines(draw.Box{Title: "Query", Note: note, Focused: !c.inResult}.Around(draw.Indent(text), width, c.top), below), width, height)
	if w := min(width-4, 56); c.suggesting() {
		items := c.menu.View(w-2, min(room-2, 8))
		draw.Overlay(page, draw.Box{}.Around(draw.Lines(items...), w, len(items)+2), 2, c.top)
	}
	return draw.Lines(page...)
}

func (c *console) Click(x, y int) {
	if c.inResult = y >= c.top && c.result != nil; c.inResult {
		c.result.Click(x, y-c.top)
	}
}

func (c *console) Status() (left, right string) {
	if c.inResult {
		return c.result.Status()
	}
	return "", ""
}

func (c *console) Close() {
	c.running.Cancel()
	c.loading.Cancel()
	c.dropResult()
}
