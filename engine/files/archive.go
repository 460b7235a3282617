package files

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// An archive may unpack to maxRatio times its size, or to minAllowance if that is more.
const (
	maxRatio     = 200
	minAllowance = 256 << 20
	maxEntries   = 10_000
)

func allowance(size int64) int64 { return max(minAllowance, maxRatio*size) }

func tooLarge(in input) error {
	return fmt.Errorf("%s unpacks to more than %d MB and %d times its size, which is the limit; unpack it first if you trust it",
		in.name, minAllowance>>20, maxRatio)
}

func nested(in input) error {
	return fmt.Errorf("%s is an archive inside an archive; unpack the outer one first", in.name)
}

// addStream saves a pipe, because a file is read more than once.
func (g *gatherer) addStream(ctx context.Context, in input, stream io.Reader) error {
	in, err := g.save(ctx, in, stream, math.MaxInt64)
	if err != nil {
		return err
	}
	return g.addFile(ctx, in)
}

// save copies up to limit bytes to the scratch folder. Names from an archive are never used as paths.
func (g *gatherer) save(ctx context.Context, in input, from io.Reader, limit int64) (input, error) {
	file, err := os.CreateTemp(g.scratch, "input-")
	if err != nil {
		return in, err
	}
	in.path, in.size, in.temporary = file.Name(), 0, true
	for err == nil {
		var n int64
		n, err = io.CopyN(file, from, 4<<20)
		if in.size += n; in.size > limit {
			return in, errors.Join(tooLarge(in), file.Close())
		} else if ctx.Err() != nil {
			return in, errors.Join(ctx.Err(), file.Close())
		}
	}
	if !errors.Is(err, io.EOF) {
		return in, errors.Join(fmt.Errorf("%s cannot be read to its end: %w", in.name, err), file.Close())
	}
	return in, file.Close()
}

func (g *gatherer) addGzip(ctx context.Context, in input, file *os.File) error {
	if in.unpacked {
		return nested(in)
	}
	text, err := gzip.NewReader(io.NewSectionReader(file, 0, in.size))
	if err != nil {
		return fmt.Errorf("%s is a damaged gzip file: %w", in.name, err)
	}
	if in, err = g.save(ctx, in, text, allowance(in.size)); err != nil {
		return err
	}
	in.unpacked = true
	return g.addFile(ctx, in)
}

// addZip adds the data files of a zip archive, or the archive itself if it is a workbook.
func (g *gatherer) addZip(ctx context.Context, in input, file *os.File) error {
	archive, err := zip.NewReader(file, in.size)
	if err != nil {
		return fmt.Errorf("%s is a damaged zip file or workbook: %w", in.name, err)
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) {
		in.format = "xlsx"
		g.inputs = append(g.inputs, in)
		return nil
	}
	members, err := dataMembers(in, archive)
	if err != nil {
		return err
	}
	for _, f := range members {
		member := input{name: in.name + "/" + f.Name, origin: in.origin, partitions: slices.Concat(in.partitions, partitionsOf(f.Name)), unpacked: true}
		content, err := f.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", member.name, err)
		}
		member, err = g.save(ctx, member, content, allowance(in.size))
		if err := errors.Join(err, content.Close()); err != nil {
			return err
		}
		if err := g.addFile(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

// dataMembers returns an archive's data files in the order of their names, or its only file.
func dataMembers(in input, archive *zip.Reader) ([]*zip.File, error) {
	if in.unpacked {
		return nil, nested(in)
	}
	if len(archive.File) > maxEntries {
		return nil, fmt.Errorf("%s has more than the limit of %d entries", in.name, maxEntries)
	}
	members := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool {
		return f.FileInfo().IsDir() || slices.ContainsFunc(strings.Split(strings.TrimLeft(path.Clean("/"+f.Name), "/"), "/"), hidden)
	})
	if len(members) > 1 {
		members = slices.DeleteFunc(members, func(f *zip.File) bool { return !Known(f.Name) })
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s holds no CSV, JSON, Parquet or xlsx file", in.name)
	}
	left := uint64(allowance(in.size))
	for _, f := range members {
		if f.Flags&1 != 0 {
			return nil, fmt.Errorf("%s has a password; unpack it first", in.name)
		}
		if f.UncompressedSize64 > left { // archive/zip holds a member to the size that it declares
			return nil, tooLarge(in)
		}
		left -= f.UncompressedSize64
	}
	slices.SortFunc(members, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	return members, nil
}
