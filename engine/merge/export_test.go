package merge

// SetSmallRows lets a few rows take the paths of a large object.
func SetSmallRows(n int64) (restore func()) {
	old := smallRows
	smallRows = n
	return func() { smallRows = old }
}
