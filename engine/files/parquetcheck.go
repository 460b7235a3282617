package files

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"tarn/engine/duck"
	"tarn/lake"
	"tarn/lake/window"
)

// parquetChecker refuses files that DuckDB would read with a silent loss.
type parquetChecker struct {
	db      *duck.DB
	options Options
	// passed, if not nil, spares asking DuckDB again about files whose footers have the same outline.
	passed map[string]parquetForm
}

// parquetForm is what matters of a file's schema.
type parquetForm struct {
	schema string
	// times are the columns whose values have to be checked.
	times []timeColumn
	// hidesFileIndex means that a field has the name by which a scan tells its files apart.
	hidesFileIndex bool
}

type timeColumn struct {
	name string
	leaf int
}

func (c parquetChecker) check(ctx context.Context, in input) (form parquetForm, rows int64, err error) {
	var outline string
	if c.passed != nil {
		outline, rows, _ = window.Outline(in.path) // DuckDB says what is wrong with the file, if anything
	}
	form, known := c.passed[outline]
	if !known {
		if form, rows, err = c.ask(ctx, in); err != nil {
			return form, 0, err
		} else if outline != "" {
			c.passed[outline] = form
		}
	}
	for _, column := range form.times {
		if err := checkTimes(ctx, in, column.leaf, c.options); err != nil {
			return form, 0, fmt.Errorf("field %q: %w", column.name, err)
		}
	}
	return form, rows, ctx.Err()
}

func (c parquetChecker) ask(ctx context.Context, in input) (form parquetForm, rows int64, err error) {
	nodes, err := c.db.Rows(ctx, "SELECT name, type, precision, logical_type, converted_type, scale, num_children, repetition_type "+
		"FROM parquet_schema("+pathList([]string{in.path})+") OFFSET 1")
	if ctx.Err() != nil {
		return form, 0, ctx.Err()
	} else if err != nil {
		return form, 0, fmt.Errorf("%w: %s", errNotForDuckDB, strings.ReplaceAll(err.Error(), in.path, in.name))
	}
	leaf := 0
	for _, node := range nodes.Cells {
		name, physical, logical := node[0].Text, node[1], node[3].Text
		if digits := duck.Integer(node[2]); digits > lake.MaxPrecision {
			return form, 0, fmt.Errorf("the field %q is a decimal of %d digits, and tarn holds %d; write it again with fewer digits, or as text", name, digits, lake.MaxPrecision)
		}
		form.hidesFileIndex = form.hidesFileIndex || lake.SameName(name, "file_index")
		if physical.Null || duck.Integer(node[6]) > 0 {
			continue
		}
		nanoseconds := strings.Contains(logical, "NANOS=NanoSeconds") && (strings.HasPrefix(logical, "Timestamp") || strings.Contains(logical, "UTC=1"))
		if physical.Text == "INT96" || nanoseconds && c.options.Nanoseconds != "drop" {
			form.times = append(form.times, timeColumn{name, leaf})
		}
		leaf++
	}
	counts, err := c.db.Counts(ctx, "SELECT sum(row_group_num_rows) FILTER (column_id = 0), "+
		"count(*) FILTER (compression = 'LZ4' OR contains(encodings, 'BYTE_STREAM_SPLIT') AND type NOT IN ('FLOAT', 'DOUBLE')) "+
		"FROM parquet_metadata("+pathList([]string{in.path})+")")
	if err != nil {
		return form, 0, err
	} else if counts[1] > 0 {
		return form, 0, fmt.Errorf("%w: it uses Hadoop's LZ4 or a rare encoding; write it again with Snappy", errNotForDuckDB)
	}
	form.schema = fmt.Sprint(nodes.Cells)
	return form, counts[0], nil
}

// checkTimes reads one column of nanoseconds as it is stored, since DuckDB drops digits before SQL can see them.
func checkTimes(ctx context.Context, in input, leaf int, o Options) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	stored, err := parquet.OpenFile(file, in.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	row, batch := 0, make([]parquet.Value, 4096)
	for _, group := range stored.RowGroups() {
		column := parquet.NewColumnChunkValueReader(group.ColumnChunks()[leaf])
		for err = nil; err == nil; {
			var n int
			if n, err = column.ReadValues(batch); ctx.Err() != nil {
				err = ctx.Err()
			}
			for _, v := range batch[:n] {
				if v.RepetitionLevel() == 0 {
					row++
				}
				if fault := checkTime(v, o); fault != nil {
					return errors.Join(fmt.Errorf("row %d: %w", row, fault), column.Close())
				}
			}
		}
		if closed := column.Close(); !errors.Is(err, io.EOF) || closed != nil {
			return errors.Join(err, closed)
		}
	}
	return nil
}

func checkTime(v parquet.Value, o Options) error {
	if v.IsNull() {
		return nil
	}
	t := time.Unix(0, v.Int64())
	if v.Kind() == parquet.Int96 { // nanoseconds of the day, then a Julian day
		const unixEpoch = 2_440_588
		raw := v.Bytes()
		nanos, day := int64(binary.LittleEndian.Uint64(raw)), int64(int32(binary.LittleEndian.Uint32(raw[8:])))
		if t = time.Unix((day-unixEpoch)*86400, nanos); day < 0 || nanos < 0 || t.Year() > 290_000 {
			return fmt.Errorf("%w: the time is out of range, or overflowed when it was written", errNotForDuckDB)
		}
	}
	if t.Nanosecond()%1000 != 0 && o.Nanoseconds != "drop" {
		return tooFine(lake.TimeCell(t, lake.Datetime).Text)
	}
	return nil
}

func tooFine(time string) error {
	return fmt.Errorf("%s has digits below a microsecond, which tarn cannot hold; give --nanoseconds drop to lose them", time)
}
