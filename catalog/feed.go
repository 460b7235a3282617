package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"tarn/lake"
)

// Feed says how to load the deliveries of one process type.
type Feed struct {
	Name string
	// File is the path to show in messages.
	File   string
	Source []byte
	// Problems are the faults found in reading.
	Problems Problems

	Label       string    `yaml:"label"`
	Description string    `yaml:"description"`
	ProcessType Word      `yaml:"process_type"`
	Object      Word      `yaml:"object" need:"true"`
	Mode        string    `yaml:"mode" oneof:"upsert insert update delete overwrite append"`
	Key         Words     `yaml:"key"`
	Match       Words     `yaml:"match"`
	Winner      Words     `yaml:"winner"`
	Missing     string    `yaml:"missing" oneof:"keep delete"`
	AddFields   bool      `yaml:"add_fields"`
	Category    string    `yaml:"category" oneof:"profile engagement other"`
	Types       Map[Word] `yaml:"types"`
	Read        Map[Word] `yaml:"read"`
	// Tokens says that a data file is whole only once its .tok file is there.
	Tokens     bool   `yaml:"tokens"`
	OnMismatch string `yaml:"on_mismatch" oneof:"fail warn"`
	// BadRecordThreshold is the number of bad records at which a load fails; nil is 1.
	BadRecordThreshold *int `yaml:"bad_record_threshold"`
	// Then names the transforms to run after a load.
	Then Words `yaml:"then"`
}

// ParseFeed reads a feed. It always returns one; faults are in its Problems.
func ParseFeed(name string, source []byte) *Feed {
	f := &Feed{Name: name, File: filepath.Join("feeds", name+".yaml"), Source: source}
	f.Problems = Decode(f.File, source, f)
	f.ProcessType.Text = cmp.Or(f.ProcessType.Text, name)
	return f
}

// Feeds reads every feed. Faults in one are in its Problems.
func (w *Workspace) Feeds() ([]*Feed, error) {
	names, err := w.definitionNames("feeds")
	feeds := make([]*Feed, len(names))
	for i, name := range names {
		source, err := ReadDefinition(w.Path(filepath.Join("feeds", name+".yaml")))
		if feeds[i] = ParseFeed(name, source); err != nil {
			feeds[i].Problems = Problems{{File: feeds[i].File, Message: err.Error()}}
		}
	}
	return feeds, err
}

// Feed returns the one feed that takes a process type, or failing that has it as its name.
func (w *Workspace) Feed(processType string) (*Feed, error) {
	feeds, err := w.Feeds()
	if err != nil {
		return nil, err
	}
	var known []string
	var takers []*Feed
	for _, f := range feeds {
		if known = append(known, f.ProcessType.Text); lake.SameName(f.ProcessType.Text, processType) {
			takers = append(takers, f)
		}
	}
	switch named := slices.IndexFunc(feeds, func(f *Feed) bool { return lake.SameName(f.Name, processType) }); {
	case len(takers) == 1:
		return takers[0], nil
	case len(takers) > 1:
		return nil, fmt.Errorf("%s and %s both take the process type %s; change one", takers[0].File, takers[1].File, processType)
	case named >= 0:
		return feeds[named], nil
	}
	for _, f := range feeds {
		if err := f.Problems.Err(); err != nil {
			return nil, fmt.Errorf("no feed takes the process type %q, unless it is this one, which has a fault:\n%w", processType, err)
		}
	}
	return nil, lake.Advise(lake.Unknown("process type", processType, known), "each needs a feed, which is a file feeds/NAME.yaml that names the object to load")
}
