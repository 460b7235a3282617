package files

// TreatAsLarge has small files read as large ones are, in blocks of about that many rows, until the test ends.
func TreatAsLarge(t interface{ Cleanup(func()) }, sample, rows int) {
	bytes, sampled, group, text := minDirectBytes, sampleRecords, groupRows, textPerFile
	minDirectBytes, sampleRecords, groupRows, textPerFile = 0, sample, rows, min(100*rows, text)
	t.Cleanup(func() { minDirectBytes, sampleRecords, groupRows, textPerFile = bytes, sampled, group, text })
}
