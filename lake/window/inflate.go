package window

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// needsInflating reports whether the file's pages must be decompressed here.
// parquet-go lacks the older LZ4 codec, answers a damaged page of the newer one
// by allocating without end, and takes every row group's codec from the first.
func needsInflating(m *format.FileMetaData) bool {
	for g := range m.RowGroups {
		for c := range m.RowGroups[g].Columns {
			if codec := m.RowGroups[g].Columns[c].MetaData.Codec; isLZ4(codec) || codec != m.RowGroups[0].Columns[c].MetaData.Codec {
				return true
			}
		}
	}
	return false
}

func isLZ4(codec format.CompressionCodec) bool { return codec == format.Lz4 || codec == format.Lz4Raw }

// uncompressedTwin returns a file with the same schema and row groups, whose
// chunks all start at offset 0 and are not compressed. It holds no pages.
func uncompressedTwin(m format.FileMetaData) (*parquet.File, error) {
	m.RowGroups = slices.Clone(m.RowGroups)
	for g := range m.RowGroups {
		m.RowGroups[g].Columns = slices.Clone(m.RowGroups[g].Columns)
		for c := range m.RowGroups[g].Columns {
			chunk := &m.RowGroups[g].Columns[c].MetaData
			chunk.Codec, chunk.DictionaryPageOffset, chunk.DataPageOffset, chunk.TotalCompressedSize = format.Uncompressed, 0, 0, math.MaxInt64
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &m)
	if err != nil {
		return nil, err
	}
	file := slices.Concat([]byte("PAR1"), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
	return openFooter(bytes.NewReader(file), int64(len(file)))
}

// inflater serves the pages of one chunk decompressed. parquet-go wants a
// ReaderAt but reads it as a stream, once, and takes short reads.
type inflater struct {
	pages *bufio.Reader
	codec format.CompressionCodec
	ready bytes.Buffer
}

func (in *inflater) ReadAt(b []byte, _ int64) (int, error) {
	if in.ready.Len() == 0 {
		if err := in.nextPage(); err != nil {
			return 0, err
		}
	}
	return in.ready.Read(b)
}

func (in *inflater) nextPage() error {
	var header format.PageHeader
	protocol := new(thrift.CompactProtocol)
	if err := thrift.NewDecoder(protocol.NewReader(in.pages)).Decode(&header); err != nil {
		return err
	}
	body, err := io.ReadAll(io.LimitReader(in.pages, int64(header.CompressedPageSize)))
	if err != nil {
		return err
	} else if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		return errors.New("a page does not match its checksum")
	}
	v2 := header.DataPageHeaderV2.V // its levels are never compressed
	levels := int(v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength)
	if size := int(header.UncompressedPageSize) - levels; size > 0 && (v2.IsCompressed.V || !v2.IsCompressed.Valid) {
		values, err := decompress(in.codec, body[levels:], size)
		if err != nil {
			return err
		}
		body = append(body[:levels:levels], values...)
	}
	header.CompressedPageSize, header.CRC = int32(len(body)), 0
	text, err := thrift.Marshal(protocol, &header)
	in.ready.Write(text)
	in.ready.Write(body)
	return err
}

func decompress(codec format.CompressionCodec, packed []byte, size int) ([]byte, error) {
	const bestRatio = 255 // of LZ4
	if !isLZ4(codec) {
		return parquet.LookupCompressionCodec(codec).Decode(nil, packed)
	} else if size <= bestRatio*len(packed) {
		// Hadoop wrote the older codec as blocks behind their sizes; other writers, as one bare block.
		values := make([]byte, size)
		if codec == format.Lz4 && hadoopBlocks(packed, values) {
			return values, nil
		} else if n, err := lz4.UncompressBlock(packed, values); err == nil && n == size {
			return values, nil
		}
	}
	return nil, errors.New("an LZ4 page is damaged")
}

func hadoopBlocks(packed, values []byte) bool {
	for len(packed) >= 8 {
		size, end := int(binary.BigEndian.Uint32(packed)), 8+int(binary.BigEndian.Uint32(packed[4:]))
		if end > len(packed) {
			return false
		} else if n, err := lz4.UncompressBlock(packed[8:end], values); err != nil || n != size {
			return false
		}
		packed, values = packed[end:], values[size:]
	}
	return len(packed)+len(values) == 0
}
