package duck

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// Select is one read-only query that a user wrote, and what it refers to.
type Select struct {
	// SQL can stand inside brackets.
	SQL string
	// Tables are the names after FROM and JOIN that are not the query's own WITH names.
	Tables []string
	// Functions are the scalar and aggregate functions that it calls.
	Functions []string
}

// harmlessTableFunctions make rows from their arguments alone.
var harmlessTableFunctions = []string{"range", "generate_series", "unnest", "json_each", "json_tree", "repeat"}

// ParseSelect accepts text only if it is a single SELECT that reads no file.
// The caller checks Tables, since DuckDB takes an unknown table for a file name.
func (db *DB) ParseSelect(ctx context.Context, text string) (Select, error) {
	text = strings.TrimRight(text, "; \t\r\n")
	rows, err := db.Rows(ctx, "SELECT CAST(json_serialize_sql("+sqltext.String(text)+") AS VARCHAR)")
	if err != nil {
		return Select{}, err
	}
	var parsed struct {
		Type       string `json:"error_type"`
		Message    string `json:"error_message"`
		Statements []any  `json:"statements"` // DuckDB's syntax tree, which has no fixed shape
	}
	if err := json.Unmarshal([]byte(rows.Cells[0][0].Text), &parsed); err != nil {
		return Select{}, err
	}
	switch {
	case parsed.Type == "parser":
		return Select{}, errors.New(parsed.Message)
	case parsed.Message != "" || len(parsed.Statements) != 1:
		return Select{}, errors.New("only one read-only SELECT is allowed; write to objects with import or a transform")
	}
	s := Select{SQL: text + "\n"} // the line break ends a trailing comment
	return s, s.walk(parsed.Statements[0], nil)
}

// walk collects references under node; local holds the WITH names in scope.
func (s *Select) walk(node any, local []string) error {
	if items, ok := node.([]any); ok {
		for _, item := range items {
			if err := s.walk(item, local); err != nil {
				return err
			}
		}
	}
	object, ok := node.(map[string]any)
	if !ok {
		return nil
	}
	// Each WITH query sees only the names before it, and its own if it is recursive.
	with, _ := object["cte_map"].(map[string]any)
	entries, _ := with["map"].([]any)
	for _, entry := range entries {
		if err := s.walk(entry, local); err != nil {
			return err
		}
		local = append(slices.Clip(local), member(entry, "key"))
	}
	if name := member(object, "cte_name"); name != "" {
		local = append(slices.Clip(local), name)
	}
	if err := s.note(object, local); err != nil {
		return err
	}
	for key, child := range object {
		if key != "cte_map" {
			if err := s.walk(child, local); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Select) note(node map[string]any, local []string) error {
	switch member(node, "type") {
	case "BASE_TABLE":
		parts := []string{member(node, "catalog_name"), member(node, "schema_name"), member(node, "table_name")}
		name := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
		if !lake.HasName(local, name) && !lake.HasName(s.Tables, name) {
			s.Tables = append(s.Tables, name)
			slices.Sort(s.Tables)
		}
	case "TABLE_FUNCTION":
		if name := member(node["function"], "function_name"); !lake.HasName(harmlessTableFunctions, name) {
			return fmt.Errorf("%s() is not allowed: SQL here reads no files or settings; import the file first", name)
		}
	case "FUNCTION":
		s.Functions = append(s.Functions, member(node, "function_name"))
	}
	return nil
}

func member(node any, key string) string {
	object, _ := node.(map[string]any)
	text, _ := object[key].(string)
	return text
}
