package lake

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"tarn/lake/delta"
)

const (
	// keyFeature is a writer feature that only tarn knows, so other tools read
	// our tables but will not write rows that break a key.
	keyFeature    = "tarnPrimaryKey"
	ntzFeature    = "timestampNtz"
	vectorFeature = "deletionVectors"
	// settingsKey is the table property that holds the settings below.
	settingsKey = "tarn.object"
)

// settings is what Delta's own metadata has no place for.
type settings struct {
	Label          string         `json:"label,omitempty"`
	Key            []string       `json:"key,omitempty"`
	Category       Category       `json:"category"`
	EventTime      string         `json:"eventTime,omitempty"`
	RecordModified string         `json:"recordModified,omitempty"`
	Relationships  []Relationship `json:"relationships,omitempty"`
	Origin         string         `json:"origin,omitempty"`
	Dropped        bool           `json:"dropped,omitempty"`
}

// describe fills the parts of m that come from a change.
func (c Change) describe(m delta.Metadata) (delta.Metadata, error) {
	d := c.Definition
	schema, err := encodeSchema(d.Fields)
	if err != nil {
		return m, err
	}
	ours, err := json.Marshal(settings{
		Label: d.Label, Key: d.Key, Category: d.Category, EventTime: d.EventTime, RecordModified: d.RecordModified,
		Relationships: d.Relationships, Origin: d.Origin, Dropped: c.Drop,
	})
	m.Name, m.Description, m.SchemaString = c.Name.Object, d.Description, schema
	m.Format = delta.Format{Provider: "parquet", Options: map[string]string{}}
	m.PartitionColumns = []string{}
	m.Configuration = map[string]string{settingsKey: string(ours)}
	return m, err
}

// readMetadata fills the object's definition from its Delta metadata.
func (o *Object) readMetadata(m delta.Metadata) error {
	if m.SchemaString == "" {
		return errors.New("its log holds no schema")
	}
	fields, err := decodeSchema(m.SchemaString)
	if err != nil {
		return err
	}
	s := settings{Category: Other}
	if text, ok := m.Configuration[settingsKey]; ok {
		if err := json.Unmarshal([]byte(text), &s); err != nil {
			return fmt.Errorf("its %s property cannot be read: %w", settingsKey, err)
		}
	}
	o.Definition = Definition{
		Label: s.Label, Description: m.Description, Fields: fields, Key: s.Key, Category: s.Category,
		EventTime: s.EventTime, RecordModified: s.RecordModified, Relationships: s.Relationships, Origin: s.Origin,
	}
	o.Dropped = s.Dropped
	o.Definition, err = o.Checked()
	return err
}

// protocolAfter returns current with whatever the change needs. Features are
// only ever added, as the Delta protocol asks.
func (c Change) protocolAfter(current delta.Protocol) delta.Protocol {
	p := current
	if p.MinWriterVersion == 0 {
		p = delta.Protocol{MinReaderVersion: 1, MinWriterVersion: 7, WriterFeatures: []string{keyFeature}}
	}
	require := func(feature string, needed bool) {
		if needed && !slices.Contains(p.ReaderFeatures, feature) {
			p.MinReaderVersion = 3
			p.ReaderFeatures = append(slices.Clone(p.ReaderFeatures), feature)
			p.WriterFeatures = append(slices.Clone(p.WriterFeatures), feature)
		}
	}
	require(ntzFeature, Type{Kind: Struct, Fields: c.Definition.Fields}.Contains(Datetime))
	require(vectorFeature, slices.ContainsFunc(c.Files, func(f File) bool { return f.Deleted.Count > 0 }))
	return p
}

func isOurs(p delta.Protocol) bool { return slices.Contains(p.WriterFeatures, keyFeature) }

// harmlessFeatures are reader features that do not change how rows are read
// until a table uses them, which is noticed where it happens.
var harmlessFeatures = []string{ntzFeature, "vacuumProtocolCheck", vectorFeature, "columnMapping", "variantType"}

func unsupported(feature string) error {
	return fmt.Errorf("it uses the Delta feature %s, which tarn cannot read; write a copy without it", feature)
}

// checkReadable refuses a table whose rows we would get wrong.
func checkReadable(s *delta.State) error {
	for _, feature := range s.Protocol.ReaderFeatures {
		if !slices.Contains(harmlessFeatures, feature) {
			return unsupported(feature)
		}
	}
	if mode := s.Metadata.Configuration["delta.columnMapping.mode"]; mode != "" && mode != "none" {
		return unsupported("columnMapping")
	}
	if version := s.Protocol.MinReaderVersion; version > 3 {
		return fmt.Errorf("it needs Delta reader version %d, which tarn does not have", version)
	}
	return nil
}
