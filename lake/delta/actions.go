// Package delta reads and writes the entries of a Delta Lake transaction log,
// following PROTOCOL.md of delta-io/delta. It knows nothing of keys or runs.
package delta

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// LogDir is the folder of a table that holds its log.
const LogDir = "_delta_log"

// Action is one line of a log entry; exactly one member is set.
type Action struct {
	CommitInfo *CommitInfo `json:"commitInfo,omitempty"`
	Protocol   *Protocol   `json:"protocol,omitempty"`
	Metadata   *Metadata   `json:"metaData,omitempty"`
	Add        *Add        `json:"add,omitempty"`
	Remove     *Remove     `json:"remove,omitempty"`
}

// CommitInfo says when and by what an entry was written.
type CommitInfo struct {
	Timestamp  int64  `json:"timestamp"`
	Operation  string `json:"operation"`
	EngineInfo string `json:"engineInfo,omitempty"`
	TxnID      string `json:"txnId,omitempty"`
}

// Protocol lists what a client must support to read or write the table.
type Protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	MinWriterVersion int      `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitempty"`
	WriterFeatures   []string `json:"writerFeatures,omitempty"`
}

// Metadata is the table's schema and settings.
type Metadata struct {
	ID               string            `json:"id"`
	Name             string            `json:"name,omitempty"`
	Description      string            `json:"description,omitempty"`
	Format           Format            `json:"format"`
	SchemaString     string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
	CreatedTime      int64             `json:"createdTime,omitempty"`
}

// Format names the encoding of the data files.
type Format struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options"`
}

// Add brings a data file into the table. Path is a URI, relative to the table.
type Add struct {
	Path             string             `json:"path"`
	PartitionValues  map[string]*string `json:"partitionValues"`
	Size             int64              `json:"size"`
	ModificationTime int64              `json:"modificationTime"`
	DataChange       bool               `json:"dataChange"`
	Stats            string             `json:"stats,omitempty"`
	Tags             map[string]string  `json:"tags,omitempty"`
}

// Stats is the JSON inside Add.Stats.
type Stats struct {
	NumRecords *int64 `json:"numRecords"`
}

// Remove takes a data file out of the table.
type Remove struct {
	Path              string `json:"path"`
	DeletionTimestamp int64  `json:"deletionTimestamp"`
	DataChange        bool   `json:"dataChange"`
}

// EntryName returns the file name of the entry for a version.
func EntryName(version int64) string { return fmt.Sprintf("%020d.json", version) }

// EntryVersion returns the version of the entry with that file name, if it is one.
func EntryVersion(name string) (int64, bool) {
	digits, ok := strings.CutSuffix(name, ".json")
	version, err := strconv.ParseUint(digits, 10, 63)
	return int64(version), ok && len(digits) == 20 && err == nil
}

// Encode returns the text of an entry: one action to a line.
func Encode(actions []Action) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	for _, action := range actions {
		if err := enc.Encode(action); err != nil {
			return nil, err
		}
	}
	return buf.Bytes(), nil
}

// Decode reads the actions of an entry.
func Decode(entry []byte) ([]Action, error) {
	var actions []Action
	dec := json.NewDecoder(bytes.NewReader(entry))
	for {
		var action Action
		err := dec.Decode(&action)
		switch {
		case errors.Is(err, io.EOF) && len(actions) == 0:
			return nil, errors.New("it is empty")
		case errors.Is(err, io.EOF):
			return actions, nil
		case err != nil:
			return nil, err
		}
		actions = append(actions, action)
	}
}
