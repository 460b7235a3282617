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

	Label              string    `yaml:"label" help:"The name to show."`
	Description        string    `yaml:"description" help:"What the feed is for."`
	ProcessType        Word      `yaml:"process_type" help:"The processType of the manifests that it takes. The default is the feed's name."`
	Object             Word      `yaml:"object" need:"true" help:"The object to load, or space.Object."`
	Mode               string    `yaml:"mode" oneof:"upsert insert update delete overwrite append" help:"How the rows meet those stored. The default is upsert with a key."`
	Key                Words     `yaml:"key" help:"The primary key of a new object."`
	Match              Words     `yaml:"match" help:"Unique fields of the object to match rows on, instead of its key."`
	Winner             Words     `yaml:"winner" help:"Which of the rows that share a key is written: last-row, first-row, or the first by an order of fields."`
	Missing            string    `yaml:"missing" oneof:"keep delete" help:"What an upsert does with stored rows that a delivery lacks. The default is keep."`
	AddFields          bool      `yaml:"add_fields" help:"Whether to add fields that the object lacks, instead of failing."`
	Category           string    `yaml:"category" oneof:"profile engagement other" help:"The category of a new object."`
	Types              Map[Word] `yaml:"types" help:"Types to read fields as."`
	Read               Map[Word] `yaml:"read" help:"The read options of tarn import, such as date_order: dmy."`
	Tokens             bool      `yaml:"tokens" help:"Whether a data file is whole only once its .tok file is there."`
	OnMismatch         string    `yaml:"on_mismatch" oneof:"fail warn" help:"What a wrong count or size does. The default is fail."`
	BadRecordThreshold *int      `yaml:"bad_record_threshold" help:"The number of bad records that fails a load. The default is 1."`
	Then               Words     `yaml:"then" help:"Transforms to run after a load."`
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
