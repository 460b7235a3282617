package records

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"tarn/engine/files/values"
)

// Survey runs through the bytes of a Regular file, far faster than Next, to
// see whether any reader of RFC 4180 would find the same values in it: every
// quote stands at the edge of a field, and no text is guarded. It also counts
// the separators between fields, the header's included.
func (c *CSV) Survey(file io.Reader) (separators int64, regular bool) {
	separator, quoted := []byte(c.Separator), false
	edge := func(b byte) bool { return b == separator[0] || b == '"' || b == '\n' || b == '\r' }
	blocks := bufio.NewScanner(file)
	blocks.Buffer(make([]byte, 256<<10), MaxRecordBytes)
	for blocks.Split(scanLines); blocks.Scan(); {
		block := bytes.TrimPrefix(blocks.Bytes(), []byte("\ufeff"))
		for rest := block; ; {
			before, after, found := bytes.Cut(rest, []byte("'"))
			if !found {
				break
			}
			if rest = after; (len(before) == 0 || edge(before[len(before)-1])) && len(after) > 0 && strings.IndexByte(values.FormulaStarts, after[0]) >= 0 {
				return 0, false
			}
		}
		for found := true; found; {
			var before []byte
			if before, block, found = bytes.Cut(block, []byte(`"`)); !quoted {
				separators += int64(bytes.Count(before, separator))
			}
			if found && (!quoted && len(before) > 0 && !edge(before[len(before)-1]) || quoted && len(block) > 0 && !edge(block[0])) {
				return 0, false
			}
			quoted = quoted != found
		}
	}
	return separators, blocks.Err() == nil
}
