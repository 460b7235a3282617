package plan

import "tarn/lake"

// Mode is how an output's rows meet those that its object holds.
type Mode string

// The modes.
const (
	// Upsert updates the rows that match and inserts the rest.
	Upsert Mode = "upsert"
	// Insert adds the rows that match none, and never changes a stored row.
	Insert Mode = "insert"
	// Update changes the rows that match, and never adds one.
	Update Mode = "update"
	// Delete removes the rows that match.
	Delete Mode = "delete"
	// Overwrite leaves the object holding exactly the batch.
	Overwrite Mode = "overwrite"
	// Append adds every row; with a key, each must be new.
	Append Mode = "append"
)

// Modes lists the modes for flags and pickers.
var Modes = []string{string(Upsert), string(Insert), string(Update), string(Delete), string(Overwrite), string(Append)}

// Output is a checked write of a batch of rows to an object.
type Output struct {
	Node *Node
	Name lake.Name
	// Stored is the object before the run, or nil if there is none.
	Stored *lake.Object
	// Definition is the object's, afterwards.
	Definition lake.Definition
	Mode       Mode
	// DeleteMissing removes the stored rows that the batch lacks.
	DeleteMissing bool
	// Match names the fields by which rows meet: the key, unless another is
	// asked for. It is empty for a keyless overwrite or append.
	Match []string
	// Mapped names the fields that the batch gives values for.
	Mapped []string
	// GenerateIDs fills the key of new rows that have none.
	GenerateIDs bool
	// Winner, if not empty, orders the batch's rows that share Match; the first is written.
	Winner Order
	// Batch has the object's fields, null where not mapped, and then any hidden ones that Winner needs.
	Batch *Relation
	// Distinct is true if the graph proves that no two rows of the batch share Match, unless it is null.
	Distinct bool
	// Staged, if not empty, are files that already hold exactly the batch.
	Staged lake.Files

	// sources names, for each mapped field, the input's field that feeds it.
	sources map[string]string
}

// Sources returns the fields of the output's input that feed some of the object's, or nil if one has none.
func (o *Output) Sources(fields []string) []string {
	var sources []string
	for _, name := range fields {
		source, ok := o.sources[name]
		if !ok {
			return nil
		}
		sources = append(sources, source)
	}
	return sources
}
