package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/uuid"
	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"tarn/lake"
)

// textPerFile is how much text goes into one Parquet file, which comes to about half that size.
var textPerFile = 128 << 20

// groupWriter writes Parquet files whose row groups are filled at the same time, and committed in order.
type groupWriter struct {
	dir     string
	fields  int
	options []parquet.WriterOption
	open    []*groupFile
	written lake.Files
}

type groupFile struct {
	*parquet.Writer
	file *os.File
	text int
	rows int64
	// spare are row groups that have been committed, and whose memory can be used again.
	spare []*parquet.ConcurrentRowGroupWriter
}

type rowGroup struct {
	*parquet.ConcurrentRowGroupWriter
	file *groupFile
}

// inOrder is a group whose fields are not sorted by name.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (g inOrder) Fields() []parquet.Field { return g.fields }

// quickSnappy is Snappy at its usual effort; the library's own tries harder, at half the speed.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// newGroupWriter gives a dictionary to each field whose values repeat.
func newGroupWriter(scratch string, plan textPlan, repeats func(field int) bool) (*groupWriter, error) {
	w := &groupWriter{fields: len(plan.fields)}
	root := inOrder{Group: parquet.Group{}}
	for i, f := range plan.fields {
		node := plan.columns[i].Node()
		switch stored := node.Type().Kind(); {
		case f.Type.Kind == lake.Float: // bounds leave NaN out, so a filter that trusts them would miss it
			w.options = append(w.options, parquet.SkipPageBounds(f.Name))
		case f.Type.Kind != lake.Boolean && repeats(i):
			node = parquet.Encoded(node, &parquet.RLEDictionary)
		case stored == parquet.ByteArray: // these two leave less to compress, and are quicker to read
			node = parquet.Encoded(node, &parquet.DeltaLengthByteArray)
		case stored == parquet.Int32 || stored == parquet.Int64:
			node = parquet.Encoded(node, &parquet.DeltaBinaryPacked)
		default:
			node = parquet.Encoded(node, &parquet.Plain)
		}
		root.Group[f.Name] = parquet.Optional(node)
		root.fields = append(root.fields, parquet.Group{f.Name: root.Group[f.Name]}.Fields()...)
	}
	if w.fields == 0 {
		return nil, errIrregular
	}
	w.options = append(w.options, parquet.NewSchema("schema", root), parquet.Compression(quickSnappy{&parquet.Snappy}),
		parquet.DataPageVersion(1), parquet.DataPageStatistics(false), parquet.WriteBufferSize(1<<20),
		parquet.PageBufferSize(min(max(4<<20/w.fields, 2<<10), 256<<10)))
	var err error
	w.dir, err = os.MkdirTemp(scratch, "rows-")
	return w, err
}

// begin starts the row group for that many bytes of text.
func (w *groupWriter) begin(text int) (*rowGroup, error) {
	if n := len(w.open); n == 0 || w.open[n-1].text >= textPerFile {
		// Unlike a temporary file, it may become an object's, which others can read.
		file, err := os.Create(filepath.Join(w.dir, uuid.NewString()+".parquet"))
		if err != nil {
			return nil, err
		}
		w.open = append(w.open, &groupFile{Writer: parquet.NewWriter(file, w.options...), file: file})
	}
	f := w.open[len(w.open)-1]
	f.text += text
	if len(f.spare) == 0 {
		return &rowGroup{f.BeginRowGroup(), f}, nil
	}
	g := &rowGroup{f.spare[0], f}
	f.spare = f.spare[1:]
	return g, nil
}

// finish compresses the last pages, so that commit need not. g may be nil.
func (g *rowGroup) finish() error {
	if g == nil {
		return nil
	}
	return g.Flush()
}

func (w *groupWriter) commit(g *rowGroup) error {
	if g.file != w.open[0] {
		if err := w.closeFirst(); err != nil {
			return err
		}
	}
	rows, err := g.Commit()
	g.file.rows, g.file.spare = g.file.rows+rows, append(g.file.spare, g.ConcurrentRowGroupWriter)
	return err
}

func (w *groupWriter) closeFirst() error {
	f := w.open[0]
	w.open = slices.Delete(w.open, 0, 1)
	closed := f.Close()
	size, err := f.file.Seek(0, io.SeekCurrent)
	if f.rows > 0 {
		w.written = append(w.written, lake.File{Path: f.file.Name(), Size: size, Rows: f.rows, Fields: w.fields})
	}
	return errors.Join(closed, err, f.file.Close())
}

// close finishes the last file, once every row group has been committed.
func (w *groupWriter) close() error { return w.closeFirst() }

func (w *groupWriter) discard() {
	for _, f := range w.open {
		_ = f.file.Close()
	}
	_ = os.RemoveAll(w.dir) // it goes with the scratch folder anyway
}
