// Package records finds the field names and the records in a CSV file, a JSON
// file or a workbook. It leaves the meaning of each value to package values.
package records

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tarn/engine/files/values"
)

// Limits on one file.
const (
	MaxRecordBytes = 64 << 20
	MaxFields      = 16384
)

// ErrEmpty reports a file with nothing in it, as a failed export leaves.
var ErrEmpty = errors.New("the file is empty: it has no field names and no records")

// Options settle what a file leaves open. The zero value works everything out.
type Options struct {
	// Encoding is nil for UTF-8. A byte order mark overrides it.
	Encoding  encoding.Encoding
	Separator string
	NoQuotes  bool
	Null      string
	Sheet     string
	// Header is the line of the field names, counted from 1.
	Header   int
	NoHeader bool
	// Footer is how many rows at the end are left out.
	Footer     int
	KeepTotals bool
	// BlankRows is "skip" or "keep". By default only a file of one field keeps them.
	BlankRows string
}

// Reader gives the records of one file.
type Reader interface {
	// Names are the columns so far; a JSON record may add to them. A column may have no name.
	Names() []string
	// Next returns a value for each name, valid until the next call, or io.EOF.
	Next() ([]values.Value, error)
	// Position says where the latest record is, such as "line 3".
	Position() string
	// Line is the line or row at which the latest record starts.
	Line() int
}

// ShapeError reports a record with too few or too many fields. Next returns
// its values with the error, and can go on to the record after it.
type ShapeError struct{ position, Fault string }

func (e *ShapeError) Error() string { return e.position + " " + e.Fault }

// decode returns a file's text from its start.
func (o Options) decode(file io.ReaderAt) io.Reader {
	text := io.NewSectionReader(file, 0, math.MaxInt64)
	var first [1]byte
	// Plain UTF-8 that starts with no byte order mark needs no copying.
	if _, err := file.ReadAt(first[:], 0); err == nil && first[0] < utf8.RuneSelf && o.Encoding == nil {
		return text
	}
	return transform.NewReader(bufio.NewReaderSize(text, 64<<10), unicode.BOMOverride(cmp.Or(o.Encoding, encoding.Nop).NewDecoder()))
}

const encodingAdvice = "name the file's encoding, as in --encoding windows-1252"
