package delta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"
)

const (
	// vectorFileVersion is the first byte of a file of deletion vectors.
	vectorFileVersion = 1
	vectorMagic       = 1681511377
	// RelativeVector is the storage type of a vector in a file of the table's folder.
	RelativeVector = "u"

	vectorPrefix, vectorSuffix = "deletion_vector_", ".bin"
	z85                        = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	z85Length                  = 20 // of a UUID
)

// VectorFileName returns the name of the file of vectors with an id.
func VectorFileName(id uuid.UUID) string { return vectorPrefix + id.String() + vectorSuffix }

// VectorFileID returns the id in the name of a file of vectors, if it is one.
func VectorFileID(name string) (uuid.UUID, bool) {
	id, err := uuid.Parse(strings.TrimSuffix(strings.TrimPrefix(name, vectorPrefix), vectorSuffix))
	return id, err == nil && name == VectorFileName(id)
}

// SpellVectorID returns an id as the log holds it, in Z85.
func SpellVectorID(id uuid.UUID) string {
	text := make([]byte, z85Length)
	for group := range 4 {
		n := binary.BigEndian.Uint32(id[4*group:])
		for digit := 4; digit >= 0; digit-- {
			text[5*group+digit], n = z85[n%85], n/85
		}
	}
	return string(text)
}

// Path returns the file of a relative vector, from the table's folder.
func (v DeletionVector) Path() (string, error) {
	folder := len(v.PathOrInlineDv) - z85Length
	if folder < 0 || strings.Trim(v.PathOrInlineDv[folder:], z85) != "" {
		return "", fmt.Errorf("%q does not name a deletion vector", v.PathOrInlineDv)
	}
	var id uuid.UUID
	for group := range 4 {
		var n uint32
		for _, digit := range []byte(v.PathOrInlineDv[folder+5*group:][:5]) {
			n = n*85 + uint32(strings.IndexByte(z85, digit))
		}
		binary.BigEndian.PutUint32(id[4*group:], n)
	}
	return path.Join(v.PathOrInlineDv[:folder], VectorFileName(id)), nil
}

// AppendVector adds a vector to the bytes of a file of them, and returns where it starts and its size.
func AppendVector(file []byte, rows *roaring64.Bitmap) (longer []byte, offset, size int32, err error) {
	if len(file) == 0 {
		file = append(file, vectorFileVersion)
	}
	body := bytes.NewBuffer(binary.LittleEndian.AppendUint32(nil, vectorMagic))
	_, err = rows.WriteTo(body)
	longer = append(binary.BigEndian.AppendUint32(file, uint32(body.Len())), body.Bytes()...)
	return binary.BigEndian.AppendUint32(longer, crc32.ChecksumIEEE(body.Bytes())), int32(len(file)), int32(body.Len()), err
}

// ReadVector reads the vector that starts at an offset of a file.
func ReadVector(file io.ReaderAt, offset int64) (*roaring64.Bitmap, error) {
	var size uint32
	stored := io.NewSectionReader(file, offset, MaxEntryBytes)
	if err := binary.Read(stored, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	// Read as it comes, since a damaged size may be huge.
	var read bytes.Buffer
	if _, err := io.CopyN(&read, stored, int64(size)+4); err != nil {
		return nil, err
	}
	body, sum := read.Bytes()[:size], read.Bytes()[size:]
	if crc32.ChecksumIEEE(body) != binary.BigEndian.Uint32(sum) {
		return nil, errors.New("its checksum is wrong")
	}
	const bucketsEnd = 12 // the magic number, then how many 32-bit bitmaps follow
	if size < bucketsEnd || binary.LittleEndian.Uint32(body) != vectorMagic || binary.LittleEndian.Uint64(body[4:]) > 1 {
		return nil, errors.New("it is not a bitmap of under 2³² rows in Delta's portable format")
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(body[4:])); err != nil {
		return nil, err
	}
	return rows, rows.Validate()
}
