package merge

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tarn/engine/duck"
	"tarn/engine/plan"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// KeyFault is what is wrong with some keys.
type KeyFault int

// The ways in which keys can be wrong.
const (
	NullKey KeyFault = iota
	RepeatedKey
	// StoredKey is a key that an append brings and the object already has.
	StoredKey
	// AmbiguousMatch is a value of the match fields that several stored rows have.
	AmbiguousMatch
)

// shownKeys is how many faulty keys an error names.
const shownKeys = 5

// KeyError reports keys that cannot be written.
type KeyError struct {
	Fault  KeyFault
	Fields []string
	// Count is the number of rows with a null key, or else of faulty keys.
	Count int64
	// Keys holds the first few faulty keys, each followed by its number of rows.
	Keys [][]lake.Cell
	// InBatch is true if the fault is in the batch itself, and so was made by a node.
	InBatch bool
}

func (e *KeyError) Error() string {
	fields := strings.Join(e.Fields, ", ")
	verb := english.PluralWord(int(e.Count), "is", "are")
	keys := lake.Counted(e.Count, "value") + " of " + fields
	var message string
	switch e.Fault {
	case NullKey:
		return fmt.Sprintf("the key (%s) is null in %s", fields, lake.Counted(e.Count, "row"))
	case RepeatedKey:
		message = fmt.Sprintf("the key must be unique, but %s %s repeated", keys, verb)
	case StoredKey:
		message = fmt.Sprintf("append adds only new keys, but %s %s already stored", keys, verb)
	case AmbiguousMatch:
		message = fmt.Sprintf("rows can be matched only on unique fields, but %s %s in several stored rows", keys, verb)
	}
	shown := sqltext.Each(e.Keys, ", ", func(row []lake.Cell) string {
		key := sqltext.Each(row[:len(row)-1], ", ", func(c lake.Cell) string { return c.Text })
		if len(row) > 2 {
			key = "(" + key + ")"
		} else if key == "" {
			key = `""`
		}
		if e.Fault == StoredKey {
			return key
		}
		return key + " (" + row[len(row)-1].Text + " rows)"
	})
	if e.Count > shownKeys {
		shown += ", …"
	}
	return message + ": " + shown
}

// AnyNull returns the condition that a row lacks a part of its key.
func AnyNull(key []string) string {
	return "(" + sqltext.Each(key, " OR ", func(name string) string { return sqltext.Ident(name) + " IS NULL" }) + ")"
}

// CheckKey returns a *KeyError if the files hold a null or repeated key.
func (t Target) CheckKey(ctx context.Context, files lake.Files) error {
	key := t.Definition.Key
	if len(key) == 0 {
		return nil
	}
	fault, err := nullKeys(ctx, t.DB, sqltext.Scan(t.Definition.Fields, files), key)
	if fault == nil && err == nil {
		fault, err = t.repeatedKeys(ctx, files, key)
	}
	if fault != nil {
		return fault
	}
	return err
}

func nullKeys(ctx context.Context, db DB, rows string, key []string) (*KeyError, error) {
	count, err := db.Count(ctx, "FROM ("+rows+") WHERE "+AnyNull(key))
	if count == 0 {
		return nil, err
	}
	return &KeyError{Fault: NullKey, Fields: key, Count: count}, nil
}

// repeatedKeys first compares the hashes of many keys, which is much quicker than grouping them and nearly always enough.
func (t Target) repeatedKeys(ctx context.Context, files lake.Files, key []string) (*KeyError, error) {
	if t.local() != nil && files.Rows() > t.small()/8 {
		if distinct, err := t.index(key).Distinct(ctx, files); distinct || err != nil {
			return nil, err
		}
	}
	return keysWithMoreRows(ctx, t.DB, "FROM ("+sqltext.Scan(t.Definition.Fields, files)+") WHERE NOT "+AnyNull(key), key, RepeatedKey, 1)
}

// keysWithMoreRows reports the keys that have more than a number of rows, if any do.
func keysWithMoreRows(ctx context.Context, db DB, rows string, key []string, fault KeyFault, allowed int) (*KeyError, error) {
	found, err := db.Rows(ctx, fmt.Sprintf("SELECT %[1]s, count(*), count(*) OVER () FROM (%[2]s) GROUP BY %[1]s HAVING count(*) > %[3]d ORDER BY %[1]s LIMIT %[4]d",
		sqltext.Columns("", key), rows, allowed, shownKeys))
	if err != nil || len(found.Cells) == 0 {
		return nil, err
	}
	e := &KeyError{Fault: fault, Fields: key}
	for _, row := range found.Cells {
		e.Keys, e.Count = append(e.Keys, row[:len(key)+1]), duck.Integer(row[len(key)+1])
	}
	return e, nil
}

// checkBatch leaves the batch with one row for each key, or says why it cannot.
func (m *merger) checkBatch(ctx context.Context) error {
	if len(m.stored) == 0 {
		m.phase("checking keys", 0.8, 0.9)
	} else {
		m.phase("checking keys", 0.4, 0.5)
	}
	match, rows := m.out.Match, sqltext.Scan(m.out.Batch.Fields, m.batch)
	var fault *KeyError
	var err error
	filled := m.out.GenerateIDs && lake.SameNames(match, m.out.Definition.Key)
	if local := m.local(); local != nil && !filled && m.batch.Rows() > max(m.small(), 0) {
		filled, err = local.NeverNull(ctx, m.batch, match)
	}
	if !filled && err == nil {
		fault, err = nullKeys(ctx, m.DB, rows, match)
	}
	if fault == nil && err == nil && !m.out.Distinct {
		fault, err = m.repeatedKeys(ctx, m.batch, match)
	}
	if fault == nil {
		return err
	}
	if fault.InBatch = true; fault.Fault != RepeatedKey || len(m.out.Winner) == 0 {
		return fault
	}
	winners, err := m.DB.WriteFiles(ctx, fmt.Sprintf("SELECT %s FROM (%s) QUALIFY %s OR row_number() OVER (PARTITION BY %s ORDER BY %s) = 1",
		sqltext.Columns("", m.fields.Names()), rows, AnyNull(match), sqltext.Columns("", match), m.out.Winner.SQL()), m.fields)
	m.counts.Superseded, m.batch = m.batch.Rows()-winners.Rows(), winners
	return err
}

// checkStored refuses the stored rows that the mode cannot be applied to.
func (m *merger) checkStored(ctx context.Context, stored string) error {
	fault, allowed := AmbiguousMatch, 1
	if m.out.Mode == plan.Append {
		fault, allowed = StoredKey, 0
	} else if key := m.out.Definition.Key; len(key) > 0 && lake.HasNames(m.out.Match, key) {
		return nil
	}
	matched := fmt.Sprintf("SELECT t.* FROM (%s) AS t SEMI JOIN (%s) AS b ON %s", stored, sqltext.Scan(m.fields, m.batch), m.on())
	found, err := keysWithMoreRows(ctx, m.DB, matched, m.out.Match, fault, allowed)
	if found != nil {
		return found
	}
	return err
}
