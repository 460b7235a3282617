package delta

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strconv"
	"strings"
)

// MaxEntryBytes bounds one entry or checkpoint: room for about a million files.
const MaxEntryBytes = 512 << 20

// Castagnoli is the table of the checksums that tarn stores.
var Castagnoli = crc32.MakeTable(crc32.Castagnoli)

// EntryName returns the file name of the entry for a version.
func EntryName(version int64) string { return fmt.Sprintf("%020d.json", version) }

// EntryVersion returns the version of the entry with that file name, if it is one.
func EntryVersion(name string) (int64, bool) {
	digits, ok := strings.CutSuffix(name, ".json")
	version, err := strconv.ParseUint(digits, 10, 63)
	return int64(version), ok && len(digits) == 20 && err == nil
}

// ReadFile reads a file of a log, refusing one past the limit.
func ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxEntryBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MB", MaxEntryBytes>>20)
	}
	return os.ReadFile(path)
}

// Encode returns the text of an entry, one action to a line, and fills in the checksum of its stamp.
func Encode(info CommitInfo, actions []Action) ([]byte, error) {
	var body bytes.Buffer
	enc := json.NewEncoder(&body)
	for _, action := range actions {
		if err := enc.Encode(action); err != nil {
			return nil, err
		}
	}
	info.Stamp.CRC = crc32.Checksum(body.Bytes(), Castagnoli)
	first, err := json.Marshal(Action{CommitInfo: &info})
	return append(append(first, '\n'), body.Bytes()...), err
}

// Entry is one version's part of a log.
type Entry struct {
	// Info is zero if the writer gave none.
	Info    CommitInfo
	Actions []Action
}

// Decode reads an entry, and checks it against its stamp if it has one.
func Decode(text []byte) (Entry, error) {
	var entry Entry
	dec := json.NewDecoder(bytes.NewReader(text))
	for {
		var action Action
		if err := dec.Decode(&action); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Entry{}, err
		}
		if entry.Actions = append(entry.Actions, action); action.CommitInfo != nil {
			entry.Info = *action.CommitInfo
		}
	}
	if len(entry.Actions) == 0 {
		return Entry{}, errors.New("it is empty")
	}
	// A copy through version control may have gained carriage returns, which change nothing.
	_, body, _ := bytes.Cut(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"))
	if stamp := entry.Info.Stamp; stamp != nil && stamp.CRC != crc32.Checksum(body, Castagnoli) {
		return Entry{}, errors.New("its checksum is wrong")
	}
	return entry, nil
}
