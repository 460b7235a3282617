package catalog

import "time"

// Status is how a run stands or ended.
type Status string

// The statuses of a run. Only a completed run has changed anything.
const (
	Running   Status = "running"
	Completed Status = "completed"
	// CompletedWithFailures is an ingestion that left out some bad records.
	CompletedWithFailures Status = "completed with failures"
	// AlreadyLoaded is an ingestion of a delivery that an earlier run loaded.
	AlreadyLoaded Status = "already loaded"
	Failed        Status = "failed"
	Cancelled     Status = "cancelled"
	// Interrupted is a run whose process died before its commit.
	Interrupted Status = "interrupted"
	// DryRun is a run that was worked out and not committed. It is never stored.
	DryRun Status = "dry run"
)

// Completed reports whether a run went through, with or without bad records.
func (s Status) Completed() bool { return s == Completed || s == CompletedWithFailures }

// Way is how a transform's run got its result, which is the same whichever it took.
type Way string

// The ways.
const (
	Full Way = "full"
	// Incremental computed only from the source rows that had changed since the last run.
	Incremental Way = "incremental"
	// Skipped computed nothing, as nothing had changed.
	Skipped Way = "skipped"
)

// Run is the record of one write to the lake: a transform's run, an import,
// a kit's install or a change to an object.
type Run struct {
	// ID counts up from 1 in each workspace.
	ID string `json:"id"`
	// Operation is the command that asked for it, and Subject what it was asked of.
	Operation  string    `json:"operation"`
	Subject    string    `json:"subject"`
	Status     Status    `json:"status"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`
	// Way and Why are set for a transform's run.
	Way Way    `json:"way,omitempty"`
	Why string `json:"why,omitempty"`
	// Processed is the number of rows in all the inputs.
	Processed int64    `json:"processed"`
	Error     string   `json:"error,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
	// Variables holds the values that the run used, as --set takes them. A null is left out.
	Variables map[string]string `json:"variables,omitempty"`
	// Definition is the text of the transform as it ran.
	Definition string      `json:"definition,omitempty"`
	Inputs     []RunInput  `json:"inputs,omitempty"`
	Outputs    []RunOutput `json:"outputs"`
	// Delivery is set for an ingestion.
	Delivery *Delivery `json:"delivery,omitempty"`
	// Snapshot is the number of the last commit that the run read. Its own is the next.
	Snapshot int64 `json:"snapshot"`
	// Process is the id of the process, while it runs.
	Process int `json:"process,omitempty"`
}

// Duration returns how long the run took.
func (r *Run) Duration() time.Duration { return time.Duration(r.DurationMS) * time.Millisecond }

// Success returns the status that the run has if it goes through.
func (r *Run) Success() Status {
	switch d := r.Delivery; {
	case d != nil && d.LoadedBy != "":
		return AlreadyLoaded
	case d != nil && d.BadRecords > 0:
		return CompletedWithFailures
	}
	return Completed
}

// Delivery is what an ingestion found.
type Delivery struct {
	Manifest string `json:"manifest"`
	Feed     string `json:"feed,omitempty"`
	// Digest stands for the feed and for the names and bytes of the data files.
	Digest string `json:"digest,omitempty"`
	// LoadedBy is the earlier run that loaded the same delivery, if any.
	LoadedBy string `json:"loaded_by,omitempty"`
	// Rejects is the file that lists the bad records, relative to the workspace.
	Rejects    string `json:"rejects,omitempty"`
	BadRecords int64  `json:"bad_records,omitempty"`
}

// RunInput is an object or a file that a run read.
type RunInput struct {
	Node    string `json:"node,omitempty"`
	Object  string `json:"object,omitempty"`
	Version int64  `json:"version"`
	File    string `json:"file,omitempty"`
	Rows    int64  `json:"rows"`
	// Pinned is true if the version was asked for by number.
	Pinned bool `json:"pinned,omitempty"`
	// Fingerprint tells whether a file has changed since.
	Fingerprint string `json:"fingerprint,omitempty"`
}

// RunOutput is what one output did to its object.
type RunOutput struct {
	Node   string `json:"node,omitempty"`
	Object string `json:"object"`
	Mode   string `json:"mode,omitempty"`
	// Version is the version that the run added, if it changed the object.
	Version *int64 `json:"version,omitempty"`
	Counts
}

// Counts says what became of an output's rows.
type Counts struct {
	Inserted  int64 `json:"inserted"`
	Updated   int64 `json:"updated"`
	Unchanged int64 `json:"unchanged"`
	Deleted   int64 `json:"deleted"`
	// Rejected rows are those that the mode does not write: in update, rows
	// with no match; in insert, rows that differ from the one stored. An
	// ingestion adds its bad records.
	Rejected int64 `json:"rejected"`
	// NotInBatch rows are stored rows that an upsert kept though its batch lacks them.
	NotInBatch int64 `json:"not_in_batch"`
	// Superseded rows lost to another row of the same key: the winner among
	// duplicates, or a stored row that was modified later.
	Superseded int64 `json:"superseded,omitempty"`
}

// Changed reports whether any row was inserted, updated or deleted.
func (c Counts) Changed() bool { return c.Inserted+c.Updated+c.Deleted > 0 }

// Add adds the counts of other.
func (c *Counts) Add(other Counts) {
	c.Inserted += other.Inserted
	c.Updated += other.Updated
	c.Unchanged += other.Unchanged
	c.Deleted += other.Deleted
	c.Rejected += other.Rejected
	c.NotInBatch += other.NotInBatch
	c.Superseded += other.Superseded
}

// Totals adds up the counts of all the outputs.
func (r *Run) Totals() (total Counts) {
	for _, o := range r.Outputs {
		total.Add(o.Counts)
	}
	return total
}

// Manner says which way a transform's run took, and why. It is "" for any other run.
func (r *Run) Manner() string {
	if r.Why == "" {
		return string(r.Way)
	}
	return string(r.Way) + ": " + r.Why
}
