package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/duck"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
	"tarn/lake/window"
)

// ErrNotFound reports that no row matches.
var ErrNotFound = errors.New("not found")

// Direction is the way that a search goes.
type Direction int

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

// Search looks for text, whatever its case, in some columns.
type Search struct {
	Text    string
	Columns []int
	// From is the first row to look at. At the table's end the search goes on from its other end.
	From      int64
	Direction Direction
}

// Match is a cell that was found.
type Match struct {
	Row    int64
	Column int
}

// Search returns the nearest row that holds the text, and its first such column.
func (t *Table) Search(ctx context.Context, s Search) (Match, error) {
	needle := strings.ToLower(s.Text)
	columns := slices.DeleteFunc(slices.Clone(s.Columns), func(c int) bool { return !mayHold(t.fields[c].Type, needle) })
	if len(columns) == 0 {
		return Match{}, ErrNotFound
	}
	// Most searches end within a few screens, which is quicker to read than to start the engine.
	if m, err := t.searchNearby(ctx, s, needle, columns); !errors.Is(err, ErrNotFound) {
		return m, err
	}
	tests := make([]string, len(columns))
	for i, c := range columns {
		tests[i] = "contains(lower(" + shown(t.fields[c]) + "), lower(" + sqltext.String(s.Text) + "))"
	}
	row, which, err := t.nearest(ctx, tests, s.From, s.Direction)
	return Match{row, columns[which]}, err
}

// mayHold reports whether the text of a value of the type could contain needle.
func mayHold(t lake.Type, needle string) bool {
	var letters string
	switch {
	case t.Kind == lake.Integer || t.Kind == lake.Decimal || t.Temporal():
		letters = "0123456789-.: tz"
	case t.Kind == lake.Boolean:
		letters = "truefals"
	case t.Kind == lake.Float:
		letters = "0123456789-+.einftya"
	default:
		return true
	}
	return strings.Trim(needle, letters) == ""
}

// shown returns SQL for a field's text as the grid shows it.
func shown(f lake.Field) string {
	text := formula.AsText(formula.Column(f)).SQL
	switch f.Type.Kind {
	case lake.Bytes:
		return "'0x' || hex(" + sqltext.Ident(f.Name) + ")"
	case lake.Float:
		return "replace(regexp_replace(" + text + `, '\.0$', ''), 'inf', 'Infinity')`
	}
	return text
}

func (t *Table) searchNearby(ctx context.Context, s Search, needle string, columns []int) (Match, error) {
	const rows, mostColumns = 256, 64
	if len(columns) > mostColumns {
		return Match{}, ErrNotFound
	}
	first, count := s.From, int64(rows)
	if s.Direction == Backward {
		first = max(s.From-rows+1, 0)
		count = s.From - first + 1
	}
	near, err := t.Read(ctx, first, int(count), columns)
	if err != nil {
		return Match{}, err
	}
	for row := s.From; row >= first && row < first+int64(len(near.Cells)); row += int64(s.Direction) {
		for i, cell := range near.Cells[row-first] {
			if strings.Contains(strings.ToLower(cell.Text), needle) {
				return Match{row, columns[i]}, nil
			}
		}
	}
	return Match{}, ErrNotFound
}

// FindKey returns the row whose key has these values.
func (t *Table) FindKey(ctx context.Context, values []lake.Cell) (int64, error) {
	var parts []string
	for i, name := range t.Key {
		f, err := t.fields.Find(name)
		if err != nil {
			return 0, err
		}
		parts = append(parts, sqltext.Ident(name)+" = "+sqltext.Literal(f.Type, values[i]))
	}
	row, _, err := t.nearest(ctx, []string{strings.Join(parts, " AND ")}, 0, Forward)
	return row, err
}

// nearest returns the first row that passes any of the tests, going round from a row, and which test.
func (t *Table) nearest(ctx context.Context, tests []string, from int64, direction Direction) (row int64, which int, err error) {
	stored, err := t.files(ctx)
	if err != nil {
		return 0, 0, err
	}
	start, err := stored.Place(from)
	if err != nil {
		return 0, 0, err
	}
	scan := typed(t.fields, sqltext.ScanPositions(t.fields, stored.Files()), positions)
	sides, order := []string{">=", "<"}, "" // a scan keeps its order, and stops at the first match
	if direction == Backward {
		sides, order = []string{"<=", ">"}, "ORDER BY 1 DESC, 2 DESC"
	}
	err = t.query(func(db *duck.DB) error {
		for _, side := range sides {
			found, err := db.Rows(ctx, fmt.Sprintf("SELECT %s, list_position([%s], true) FROM (%s) WHERE (%s - %d) * 4294967296 + %s %s %d AND (%s) %s LIMIT 1",
				positions, strings.Join(tests, ", "), scan, sqltext.FileColumn, start.File, sqltext.RowColumn, side, start.Position, strings.Join(tests, " OR "), order))
			if err != nil {
				return err
			} else if len(found.Cells) > 0 {
				at := found.Cells[0]
				which = int(duck.Integer(at[2])) - 1
				row, err = stored.Row(window.Place{File: int(duck.Integer(at[0])), Position: duck.Integer(at[1])})
				return err
			}
		}
		return ErrNotFound
	})
	return row, which, err
}
