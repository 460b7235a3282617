package delta_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tarn/lake/delta"
)

var sample = []delta.Action{
	{Protocol: &delta.Protocol{MinReaderVersion: 1, MinWriterVersion: 7, WriterFeatures: []string{"f"}}},
	{Metadata: &delta.Metadata{ID: "id", SchemaString: "{}", Configuration: map[string]string{"k": "v"}}},
	{Add: &delta.Add{Path: "a.parquet", Size: 3, Stats: `{"numRecords":1}`, Tags: map[string]string{"t": "1"}}},
}

func TestAnEntryCutAnywhereIsRefused(t *testing.T) {
	text, err := delta.Encode(delta.CommitInfo{Stamp: &delta.Stamp{ID: "1"}}, sample)
	if err != nil {
		t.Fatal(err)
	}
	if entry, err := delta.Decode(text); err != nil || !cmp.Equal(entry.Actions[1:], sample) {
		t.Fatalf("the whole entry reads as %+v, %v", entry, err)
	}
	for length := range text {
		if _, err := delta.Decode(text[:length]); err == nil {
			t.Errorf("an entry cut to %q was accepted", text[:length])
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	file, err := delta.EncodeCheckpoint(sample)
	if err != nil {
		f.Fatal(err)
	}
	if actions, err := delta.DecodeCheckpoint(file); err != nil || !cmp.Equal(actions, sample, cmpopts.EquateEmpty()) {
		f.Fatalf("the checkpoint reads as %s, %v", cmp.Diff(sample, actions, cmpopts.EquateEmpty()), err)
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		actions, err := delta.DecodeCheckpoint(file)
		var state delta.State
		if state.Restore(actions); err == nil && len(state.Files()) > len(actions) {
			t.Errorf("%d actions gave %d files", len(actions), len(state.Files()))
		}
	})
}
