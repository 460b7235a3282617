package explore

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

func (e *Explorer) historyPath() string {
	return filepath.Join(e.engine.Workspace.Root, ".tarn", "queries.jsonl")
}

// History returns the queries that were run in the workspace, newest first, each once.
func (e *Explorer) History() ([]string, error) {
	if e.engine.Workspace == nil {
		return nil, nil
	}
	const most = 500
	text, err := os.ReadFile(e.historyPath())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var queries []string
	for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
		var query string
		if json.Unmarshal(line, &query) == nil && len(queries) < most && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	return queries, err
}

// Remember adds a query to the workspace's history, if that can be written. Appending lets several workbenches share it.
func (e *Explorer) Remember(query string) error {
	if e.engine.ReadOnly || e.engine.Workspace == nil {
		return nil
	}
	line, err := json.Marshal(query)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(e.historyPath()), 0o777)); err != nil {
		return err
	}
	file, err := os.OpenFile(e.historyPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}
