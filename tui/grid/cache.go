package grid

import (
	"context"
	"maps"
	"slices"

	"tarn/lake"
	"tarn/tui/ui"
)

const (
	// A read costs about the same for one row as for a block, since a whole page is decoded.
	blockRows = 256
	maxBlocks = 512
)

type block struct {
	index  int64
	column int
}

// cache holds the blocks of a source that are in view or near it.
type cache struct {
	sh     *ui.Shell
	source Source
	blocks map[block][]lake.Cell
	task   ui.Task
	// failed is the top row and the first column of a read that failed, which is tried again only after scrolling.
	failed *block
}

func (c *cache) at(row int64, column int) (lake.Cell, bool) {
	cells := c.blocks[block{row / blockRows, column}]
	if i := int(row % blockRows); i < len(cells) {
		return cells[i], true
	}
	return lake.Cell{}, false
}

// missing returns the absent blocks of the first run of rows, from..to, that has any.
func (c *cache) missing(from, to int64, columns []int) (blocks []block) {
	for index := max(from, 0) / blockRows; index*blockRows < min(to, c.source.Len()) && blocks == nil; index++ {
		for _, column := range columns {
			if _, ok := c.blocks[block{index, column}]; !ok {
				blocks = append(blocks, block{index, column})
			}
		}
	}
	return blocks
}

// want lets a running read finish. Cancelling it for the rows now in view would
// starve the screen while a key is held down.
func (c *cache) want(from, to int64, columns []int) {
	if c.task.Running() {
		return
	}
	if blocks := c.missing(from, to, columns); blocks != nil {
		if c.failed == nil || *c.failed != (block{from, blocks[0].column}) {
			c.read(blocks, from)
		}
	} else if blocks = c.missing(from-blockRows/2, to+blockRows/2, columns); blocks != nil && c.failed == nil {
		c.read(blocks, from)
	}
}

func (c *cache) read(blocks []block, top int64) {
	var columns []int
	for _, b := range blocks {
		columns = append(columns, b.column)
	}
	c.failed = nil
	source, index := c.source, blocks[0].index
	ui.Start(c.sh, &c.task, "Reading rows", func(ctx context.Context, progress *ui.Progress) (lake.Rows, error) {
		if slow, ok := source.(interface{ Progress() float64 }); ok {
			progress.Watch(slow.Progress)
		}
		return source.Read(ctx, index*blockRows, blockRows, columns)
	}, func(rows lake.Rows, err error) {
		if c.sh.Fail(err) {
			c.failed = &block{top, columns[0]}
			return
		}
		if len(c.blocks) > maxBlocks {
			maps.DeleteFunc(c.blocks, func(b block, _ []lake.Cell) bool {
				return b.index < index-1 || b.index > index+1 || b.column < slices.Min(columns)-maxBlocks/8 || b.column > slices.Max(columns)+maxBlocks/8
			})
		}
		for i, b := range blocks {
			cells := make([]lake.Cell, len(rows.Cells))
			for r, row := range rows.Cells {
				cells[r] = row[i]
			}
			c.blocks[b] = cells
		}
	})
}

func (c *cache) close() { c.task.Cancel() }
