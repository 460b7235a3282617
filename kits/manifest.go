package kits

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"

	"tarn/catalog"
	"tarn/lake"
)

// manifest is kit.yaml.
type manifest struct {
	Name        string                    `yaml:"name"`
	Label       string                    `yaml:"label" need:"true"`
	Version     catalog.Word              `yaml:"version" need:"true"`
	Description string                    `yaml:"description"`
	Requires    catalog.Map[catalog.Word] `yaml:"requires"`
	Objects     catalog.Map[objectSpec]   `yaml:"objects"`
}

type objectSpec struct {
	Label          string                        `yaml:"label"`
	Description    string                        `yaml:"description"`
	Category       string                        `yaml:"category" oneof:"profile engagement other"`
	Key            catalog.Words                 `yaml:"key"`
	EventTime      string                        `yaml:"event_time"`
	RecordModified string                        `yaml:"record_modified"`
	Fields         catalog.Map[catalog.Word]     `yaml:"fields" need:"true"`
	Labels         catalog.Map[catalog.Word]     `yaml:"labels"`
	Relationships  catalog.Map[relationshipSpec] `yaml:"relationships"`
	Sample         string                        `yaml:"sample"`
}

type relationshipSpec struct {
	Field  string `yaml:"field" need:"true"`
	Object string `yaml:"object" need:"true"`
}

// maxObjects bounds a kit. Every object is looked up among the others.
const maxObjects = 1000

var errTooManyObjects = fmt.Errorf("it has more than the limit of %d objects", maxObjects)

// readManifest returns a kit that has no definitions yet.
func readManifest(name string, source []byte) (*Kit, error) {
	var m manifest
	problems := catalog.Decode(manifestFile, source, &m)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if len(m.Objects) > maxObjects {
		return nil, errTooManyObjects
	}
	note := func(line int, err error) {
		if err != nil {
			problems = problems.With(catalog.Problem{File: manifestFile, Line: line, Message: err.Error()})
		}
	}
	k := &Kit{Name: cmp.Or(m.Name, name), Label: m.Label, Version: m.Version.Text, Description: strings.TrimSpace(m.Description), Requires: m.Requires}
	note(0, lake.ValidFileName("kit", k.Name))
	note(m.Version.Line, checkVersion(k.Version))
	for i, required := range k.Requires {
		if required.Value == required.Key { // a plain list takes any version
			k.Requires[i].Value.Text = "0"
		}
		note(required.Key.Line, errors.Join(lake.ValidFileName("kit", required.Key.Text), checkVersion(k.Requires[i].Value.Text)))
	}
	for _, entry := range m.Objects {
		full, nameErr := lake.ParseName(entry.Key.Text)
		d, err := entry.Value.definition()
		if err = cmp.Or(nameErr, err); err != nil {
			note(entry.Key.Line, fmt.Errorf("object %s: %w", entry.Key.Text, err))
		}
		d.Origin = k.Name + "/" + full.String()
		k.Objects = append(k.Objects, Object{Name: full.String(), Definition: d, Sample: entry.Value.Sample})
	}
	return k, problems.Err()
}

func checkVersion(version string) error {
	if !semver.IsValid("v" + version) {
		return fmt.Errorf("%q is no version; write it like 1.2.0", version)
	}
	return nil
}

func older(version, than string) bool { return semver.Compare("v"+version, "v"+than) < 0 }

func (s objectSpec) definition() (lake.Definition, error) {
	d := lake.Definition{Label: s.Label, Description: strings.TrimSpace(s.Description), Key: s.Key.Texts(), EventTime: s.EventTime, RecordModified: s.RecordModified}
	d.Category, _ = lake.ParseCategory(s.Category) // Checked fills in a blank
	for _, f := range s.Fields {
		t, err := lake.ParseType(f.Value.Text)
		if err != nil {
			return d, fmt.Errorf("field %s: %w", f.Key.Text, err)
		}
		d.Fields = append(d.Fields, lake.Field{Name: f.Key.Text, Type: t})
	}
	for _, label := range s.Labels {
		if _, err := d.Fields.Find(label.Key.Text); err != nil {
			return d, fmt.Errorf("labels: %w", err)
		}
		d.Fields[d.Fields.Index(label.Key.Text)].Label = label.Value.Text
	}
	for _, r := range s.Relationships {
		d.Relationships = append(d.Relationships, lake.Relationship{Name: r.Key.Text, Field: r.Value.Field, Object: r.Value.Object})
	}
	return d.Checked()
}

// manifest writes the kit's kit.yaml.
func (k *Kit) manifest() ([]byte, error) {
	requires, objects := newMapping(), newMapping()
	for _, required := range k.Requires {
		requires.text(required.Key.Text, required.Value.Text)
	}
	for _, o := range k.Objects {
		key := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, name := range o.Key {
			key.Content = append(key.Content, scalar(name))
		}
		fields, labels, relationships := newMapping(), newMapping(), newMapping()
		for _, f := range o.Fields {
			fields.text(f.Name, f.Type.String())
			labels.text(f.Name, f.Label)
		}
		for _, r := range o.Relationships {
			link := newMapping().text("field", r.Field).text("object", r.Object)
			link.Style = yaml.FlowStyle
			relationships.add(r.Name, link.Node)
		}
		objects.add(o.Name, newMapping().text("label", o.Label).text("description", o.Description).text("category", string(o.Category)).
			add("key", key).text("event_time", o.EventTime).text("record_modified", o.RecordModified).
			add("fields", fields.Node).add("labels", labels.Node).add("relationships", relationships.Node).text("sample", o.Sample).Node)
	}
	return catalog.Encode(newMapping().text("name", k.Name).text("label", k.Label).text("version", k.Version).text("description", k.Description).
		add("requires", requires.Node).add("objects", objects.Node).Node)
}

// mapping is a YAML mapping that keeps its order, and leaves out what is empty.
type mapping struct{ *yaml.Node }

func newMapping() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func scalar(text string) *yaml.Node {
	var n yaml.Node
	n.SetString(text)
	return &n
}

func (m mapping) text(key, text string) mapping { return m.add(key, scalar(text)) }

func (m mapping) add(key string, value *yaml.Node) mapping {
	if value.Value != "" || len(value.Content) > 0 {
		m.Content = append(m.Content, scalar(key), value)
	}
	return m
}
