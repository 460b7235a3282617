package trace_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tarn/catalog"
	"tarn/engine/enginetest"
	"tarn/engine/plan"
	"tarn/engine/trace"
	"tarn/lake"
)

func TestMain(m *testing.M) {
	enginetest.Seed(12)
	os.Exit(m.Run())
}

// row is a row of the model. A key of 0 is null.
type row struct {
	key    int
	traced bool
}

func csvOf(side string, rows []row) string {
	text := fmt.Sprintf("%[1]sId,%[1]sKey,Pick\n0,9%d,false\n", side, side[0])
	for i, r := range rows {
		text += fmt.Sprintf("%d,%s,%t\n", i+1, strings.TrimPrefix(fmt.Sprint(r.key), "0"), r.traced)
	}
	return text
}

// joined counts, by nested loops, the rows of a join that have a traced part.
func joined(how string, left, right []row) (traced int64) {
	count := func(marked bool) {
		if marked {
			traced++
		}
	}
	used := make([]bool, len(right))
	for _, l := range left {
		matches := 0
		for i, r := range right {
			if l.key == 0 || l.key != r.key {
				continue
			}
			matches, used[i] = matches+1, true
			count((l.traced || r.traced) && how != "semi" && how != "anti" && (how != "lookup" || matches == 1))
		}
		count(l.traced && matches > 0 && how == "semi")
		count(l.traced && matches == 0 && slices.Contains([]string{"left", "full", "lookup", "anti"}, how))
	}
	for i, r := range right {
		count(r.traced && !used[i] && (how == "right" || how == "full"))
	}
	return traced
}

func TestEveryJoinCarriesJustTheTracedRows(t *testing.T) {
	types := strings.Fields("inner left right full lookup semi anti")
	yaml := "nodes:\n  - {name: L, source: {object: L, fields: [LId, LKey]}}\n  - {name: R, source: {object: R, fields: [RId, RKey]}}\n"
	for _, how := range types {
		yaml += fmt.Sprintf("  - {name: %s, join: {type: %[1]s, left: L, right: R, keys: {LKey: RKey}}}\n", how)
	}
	rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) row {
		return row{rapid.IntRange(0, 3).Draw(t, "key"), rapid.Bool().Draw(t, "traced")}
	}), 2, 7)
	rapid.Check(t, func(r *rapid.T) {
		e, left, right := enginetest.New(t), rows.Draw(r, "left"), rows.Draw(r, "right")
		enginetest.Do(t, e, enginetest.Import(t, csvOf("L", left), plan.Load{Object: "L", Key: []string{"LId"}}))
		enginetest.Do(t, e, enginetest.Import(t, csvOf("R", right), plan.Load{Object: "R", Key: []string{"RId"}}))
		q := trace.Question{Transform: catalog.ParseTransform("T", []byte(yaml)), Where: []trace.Value{{Field: "Pick", Cell: lake.BooleanCell(true)}}}
		got, err := trace.Follow(t.Context(), e, q, nil)
		if err != nil {
			r.Fatal(err)
		}
		stops := map[string]trace.Stop{}
		for _, stop := range got.Stops {
			stops[stop.Node] = stop
		}
		for _, how := range types {
			stop, listed := stops[how]
			if want := joined(how, left, right); !listed || stop.Rows != want {
				r.Errorf("%s has %d traced rows, want %d: %v", how, stop.Rows, want, stop.Findings)
			}
		}
	})
}
