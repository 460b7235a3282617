package window

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// chunk reads one leaf of one row group.
//
// It steps over unwanted pages by their headers alone, and shows parquet-go the
// chunk with those pages cut out. SeekToRow would decode every page on the way
// when a file has no page index, which most lack.
type chunk struct {
	stored   *parquet.FileColumnChunk
	metadata *format.ColumnMetaData
	repeated bool
	inflate  bool
	data     io.ReaderAt
}

// read returns the values of count rows from row first of the group.
func (c chunk) read(ctx context.Context, first, count int64) ([]parquet.Value, error) {
	want := selection{first: first, end: first + count}
	cut, values, err := c.skipTo(&want)
	if err != nil {
		return nil, err
	}
	var source io.ReaderAt = cut
	if c.inflate {
		source = &inflater{pages: bufio.NewReader(io.NewSectionReader(cut, c.start(), c.metadata.TotalCompressedSize)), codec: c.metadata.Codec}
	}
	pages := c.stored.PagesFrom(source)
	defer func() { _ = pages.Close() }() // it only returns buffers to their pool
	for values < c.metadata.NumValues && !want.done {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		page, err := pages.ReadPage()
		if err != nil {
			return nil, err
		}
		values += page.NumValues()
		err = want.take(page)
		parquet.Release(page)
		if err != nil {
			return nil, err
		}
	}
	if want.row < want.end {
		return nil, errors.New("it ends before its last row")
	}
	return want.values, nil
}

func (c chunk) start() int64 {
	return cmp.Or(c.metadata.DictionaryPageOffset, c.metadata.DataPageOffset)
}

// skipTo advances want past the pages that end before its first row. It returns
// the file without them, and how many values they hold.
func (c chunk) skipTo(want *selection) (cut without, values int64, err error) {
	start := c.start()
	cut = without{data: c.data, from: start, to: start}
	section := io.NewSectionReader(c.data, start, c.metadata.TotalCompressedSize)
	buffer := bufio.NewReaderSize(section, 512)
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffer))
	for want.row < want.first {
		var header format.PageHeader
		if err := decoder.Decode(&header); err != nil {
			return cut, 0, fmt.Errorf("a page header is damaged: %w", err)
		} else if header.CompressedPageSize < 0 {
			return cut, 0, errors.New("a page has a negative size")
		}
		n, rows := int64(header.DataPageHeader.V.NumValues), int64(header.DataPageHeader.V.NumValues)
		if header.Type == format.DataPageV2 {
			n, rows = int64(header.DataPageHeaderV2.V.NumValues), int64(header.DataPageHeaderV2.V.NumRows)
		}
		// A version 1 page of lists does not say how many rows it holds.
		if want.row+rows > want.first || header.Type == format.DataPage && c.repeated {
			break
		}
		end, err := section.Seek(int64(header.CompressedPageSize)-int64(buffer.Buffered()), io.SeekCurrent)
		if err != nil {
			return cut, 0, err
		}
		buffer.Reset(section)
		if cut.to = start + end; header.Type == format.DictionaryPage {
			cut.from = cut.to
		}
		want.row, values = want.row+rows, values+n
	}
	return cut, values, nil
}

// without is a file with the bytes from..to cut out.
type without struct {
	data     io.ReaderAt
	from, to int64
}

func (w without) ReadAt(b []byte, offset int64) (int, error) {
	before := int(min(max(w.from-offset, 0), int64(len(b))))
	if n, err := w.data.ReadAt(b[:before], offset); err != nil {
		return n, err
	}
	n, err := w.data.ReadAt(b[before:], offset+int64(before)+w.to-w.from)
	return before + n, err
}

// selection collects the values of rows first to end as pages go by.
type selection struct {
	first, end int64
	row        int64 // how many rows have begun
	values     []parquet.Value
	done       bool
}

func (s *selection) take(p parquet.Page) error {
	if p.RepetitionLevels() == nil { // a value is a row, so the rest of the page need not be looked at
		from, to := min(max(s.first-s.row, 0), p.NumRows()), min(s.end-s.row, p.NumRows())
		p = p.Slice(from, to)
		defer parquet.Release(p)
		s.row += from
		s.done = s.row+to-from == s.end
	}
	reader, batch := p.Values(), make([]parquet.Value, 256)
	for {
		n, err := reader.ReadValues(batch)
		for _, v := range batch[:n] {
			if v.RepetitionLevel() == 0 {
				if s.row == s.end {
					s.done = true
					return nil
				}
				s.row++
			}
			if s.row > s.first {
				s.values = append(s.values, v.Clone()) // v points into the page's pooled buffer
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
