// Package delta reads and writes a Delta Lake transaction log, following
// PROTOCOL.md of delta-io/delta. It knows nothing of keys or runs.
package delta

// LogDir is the folder of a table that holds its log.
const LogDir = "_delta_log"

// Action is one line of a log entry, or one row of a checkpoint. Exactly one member is set.
type Action struct {
	CommitInfo *CommitInfo `json:"commitInfo,omitempty" parquet:"-"`
	Protocol   *Protocol   `json:"protocol,omitempty" parquet:"protocol,optional"`
	Metadata   *Metadata   `json:"metaData,omitempty" parquet:"metaData,optional"`
	Add        *Add        `json:"add,omitempty" parquet:"add,optional"`
	Remove     *Remove     `json:"remove,omitempty" parquet:"remove,optional"`
}

// CommitInfo says when and by what an entry was written.
type CommitInfo struct {
	Timestamp  int64  `json:"timestamp"`
	Operation  string `json:"operation"`
	EngineInfo string `json:"engineInfo,omitempty"`
	// Stamp is in tarn's own entries.
	Stamp *Stamp `json:"tarn,omitempty"`
}

// Stamp ties an entry to the commit that made it.
type Stamp struct {
	ID  string `json:"id"`
	Seq int64  `json:"seq"`
	// SameAs is an earlier version with the same contents, after a compaction or an undo; -1 is before the first.
	SameAs *int64 `json:"sameAs,omitempty"`
	// CRC covers the rest of the entry, which would still parse if it were cut at a line.
	CRC uint32 `json:"crc32c"`
}

// Protocol lists what a client must support to read or write the table.
type Protocol struct {
	MinReaderVersion int32    `json:"minReaderVersion" parquet:"minReaderVersion"`
	MinWriterVersion int32    `json:"minWriterVersion" parquet:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitempty" parquet:"readerFeatures,optional,list"`
	WriterFeatures   []string `json:"writerFeatures,omitempty" parquet:"writerFeatures,optional,list"`
}

// Metadata is the table's schema and settings.
type Metadata struct {
	ID               string            `json:"id" parquet:"id"`
	Name             string            `json:"name,omitempty" parquet:"name,optional"`
	Description      string            `json:"description,omitempty" parquet:"description,optional"`
	Format           Format            `json:"format" parquet:"format"`
	SchemaString     string            `json:"schemaString" parquet:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns" parquet:"partitionColumns,list"`
	Configuration    map[string]string `json:"configuration" parquet:"configuration"`
	CreatedTime      int64             `json:"createdTime,omitempty" parquet:"createdTime,optional"`
}

// Format names the encoding of the data files.
type Format struct {
	Provider string            `json:"provider" parquet:"provider"`
	Options  map[string]string `json:"options" parquet:"options"`
}

// Add brings a data file into the table. Path is a URI, relative to the table.
type Add struct {
	Path string `json:"path" parquet:"path"`
	// PartitionValues are text. Empty text is null.
	PartitionValues  map[string]string `json:"partitionValues" parquet:"partitionValues"`
	Size             int64             `json:"size" parquet:"size"`
	ModificationTime int64             `json:"modificationTime" parquet:"modificationTime"`
	DataChange       bool              `json:"dataChange" parquet:"dataChange"`
	Stats            string            `json:"stats,omitempty" parquet:"stats,optional"`
	Tags             map[string]string `json:"tags,omitempty" parquet:"tags,optional"`
	DeletionVector   *DeletionVector   `json:"deletionVector,omitempty" parquet:"deletionVector,optional"`
}

// DeletionVector marks rows of a file as deleted.
type DeletionVector struct {
	StorageType    string `json:"storageType" parquet:"storageType"`
	PathOrInlineDv string `json:"pathOrInlineDv" parquet:"pathOrInlineDv"`
	Offset         *int32 `json:"offset,omitempty" parquet:"offset,optional"`
	SizeInBytes    int32  `json:"sizeInBytes" parquet:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality" parquet:"cardinality"`
}

// Stats is the JSON inside Add.Stats.
type Stats struct {
	NumRecords *int64 `json:"numRecords"`
}

// Remove takes a data file out of the table.
type Remove struct {
	Path              string          `json:"path" parquet:"path"`
	DeletionTimestamp int64           `json:"deletionTimestamp" parquet:"deletionTimestamp,optional"`
	DataChange        bool            `json:"dataChange" parquet:"dataChange"`
	DeletionVector    *DeletionVector `json:"deletionVector,omitempty" parquet:"deletionVector,optional"`
}
