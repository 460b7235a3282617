package duck

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var jsonStep = regexp.MustCompile(`\."([^"]*)"|\['([^']*)'\]|\.([^.\[]+)|\[(\d+)\]`)

// jsonPath is a path's steps, as gjson spells them.
type jsonPath []struct {
	step    string
	inArray bool
}

var jsonPaths = remembering(func(text string) (jsonPath, error) {
	steps := jsonStep.FindAllStringSubmatch(text, -1)
	path := make(jsonPath, len(steps))
	for i, step := range steps {
		if index, err := strconv.Atoi(step[4]); step[4] == "" {
			path[i].step = gjson.Escape(step[1] + step[2] + step[3])
		} else if path[i].step, path[i].inArray = strconv.Itoa(index), true; err != nil {
			return nil, err
		}
	}
	return path, nil
})

// jsonText is tarn_json_text(json, path). DuckDB's own extraction passes
// numbers through a float, which changes 1.50 and long ids.
func jsonText(out []byte, args []string) ([]byte, bool) {
	path, err := jsonPaths(args[1])
	if err != nil || !gjson.Valid(args[0]) {
		return out, false
	}
	value := gjson.Parse(strings.TrimSpace(args[0]))
	for _, p := range path {
		if p.inArray && !value.IsArray() || !p.inArray && !value.IsObject() {
			return out, false
		}
		value = value.Get(p.step)
	}
	if text := textOf(value); text != nil {
		return append(out, *text...), true
	}
	return out, false
}

// jsonItems is tarn_json_items(json): a JSON array, with each item made a string.
func jsonItems(out []byte, args []string) ([]byte, bool) {
	array := gjson.Parse(args[0])
	if !array.IsArray() || !gjson.Valid(args[0]) {
		return out, false
	}
	items := []*string{}
	for _, item := range array.Array() {
		items = append(items, textOf(item))
	}
	encoded, err := json.Marshal(items)
	return append(out, encoded...), err == nil
}

// textOf returns a string's content, or any other value as it is written.
func textOf(value gjson.Result) *string {
	switch value.Type {
	case gjson.Null:
		return nil
	case gjson.String:
		return &value.Str
	default:
		return &value.Raw
	}
}
