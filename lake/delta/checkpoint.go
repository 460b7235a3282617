package delta

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// CheckpointName returns the file name of a one-part checkpoint.
func CheckpointName(version int64) string { return fmt.Sprintf("%020d.checkpoint.parquet", version) }

var checkpointName = regexp.MustCompile(`^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$`)

// CheckpointPart returns the version of the checkpoint that a file name is a part of, and how many parts it has.
func CheckpointPart(name string) (version int64, parts int, ok bool) {
	m := checkpointName.FindStringSubmatch(name)
	if m == nil {
		return 0, 0, false
	}
	version, err := strconv.ParseInt(m[1], 10, 64)
	parts, _ = strconv.Atoi(m[2])
	return version, max(parts, 1), err == nil
}

// Actions returns the state as the rows of a checkpoint. It holds no
// tombstones: they are for a vacuum, and tarn's goes by the entries.
func (s *State) Actions() []Action {
	actions := []Action{{Protocol: &s.Protocol}, {Metadata: &s.Metadata}}
	for _, add := range s.Files() {
		add.DataChange = false
		actions = append(actions, Action{Add: &add})
	}
	return actions
}

// EncodeCheckpoint returns the Parquet file of a checkpoint.
func EncodeCheckpoint(actions []Action) ([]byte, error) {
	var file bytes.Buffer
	err := parquet.Write(&file, actions)
	return file.Bytes(), err
}

// DecodeCheckpoint reads the rows of a checkpoint, or of one part of it.
func DecodeCheckpoint(file []byte) (actions []Action, err error) {
	defer func() { // parquet-go panics on some damaged files
		if cause := recover(); cause != nil {
			actions, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	// Every action names a file of its own, so a count far past the size is damage, not compression.
	if opened.NumRows() > int64(len(file)) {
		return nil, fmt.Errorf("it claims %d rows", opened.NumRows())
	}
	return parquet.Read[Action](bytes.NewReader(file), int64(len(file)))
}
