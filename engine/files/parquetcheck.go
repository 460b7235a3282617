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
)

// checkParquet refuses a file that DuckDB would read with a silent loss, and returns its schema as text.
func checkParquet(ctx context.Context, db *duck.DB, in input, o Options) (string, error) {
	nodes, err := db.Rows(ctx, "SELECT name, type, precision, logical_type, converted_type, scale, num_children, repetition_type "+
		"FROM parquet_schema("+pathList([]string{in.path})+") OFFSET 1")
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", fmt.Errorf("%w: %s", errNotForDuckDB, strings.ReplaceAll(err.Error(), in.path, in.name))
	}
	for _, node := range nodes.Cells {
		if digits := duck.Integer(node[2]); digits > lake.MaxPrecision {
			return "", fmt.Errorf("the field %q is a decimal of %d digits, and tarn holds %d; write it again with fewer digits, or as text", node[0].Text, digits, lake.MaxPrecision)
		}
	}
	if rare, err := db.Count(ctx, "FROM parquet_metadata("+pathList([]string{in.path})+") "+
		"WHERE compression = 'LZ4' OR contains(encodings, 'BYTE_STREAM_SPLIT') AND type NOT IN ('FLOAT', 'DOUBLE')"); err != nil {
		return "", err
	} else if rare > 0 {
		return "", fmt.Errorf("%w: it uses Hadoop's LZ4 or a rare encoding; write it again with Snappy", errNotForDuckDB)
	}
	leaf := 0
	for _, node := range nodes.Cells {
		name, physical, logical := node[0].Text, node[1], node[3].Text
		if physical.Null || duck.Integer(node[6]) > 0 {
			continue
		}
		nanoseconds := strings.Contains(logical, "NANOS=NanoSeconds") && (strings.HasPrefix(logical, "Timestamp") || strings.Contains(logical, "UTC=1"))
		if physical.Text == "INT96" || nanoseconds && o.Nanoseconds != "drop" {
			if err := checkTimes(ctx, in, leaf, o); err != nil {
				return "", fmt.Errorf("field %q: %w", name, err)
			}
		}
		leaf++
	}
	return fmt.Sprint(nodes.Cells), nil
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
