package duck

import (
	"encoding/json"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"
)

var jsonStep = regexp.MustCompile(`\."([^"]*)"|\['([^']*)'\]|\.([^.\[]+)|\[(\d+)\]`)

// jsonText is tarn_json_text(json, path). DuckDB's own extraction passes
// numbers through a float, which changes 1.50 and long ids.
func jsonText(out []byte, args []string) ([]byte, bool) {
	if !gjson.Valid(args[0]) {
		return out, false
	}
	value := gjson.Parse(args[0])
	for _, step := range jsonStep.FindAllStringSubmatch(args[1], -1) {
		if index, err := strconv.Atoi(step[4]); err == nil && value.IsArray() {
			value = value.Get(strconv.Itoa(index))
		} else if step[4] == "" && value.IsObject() {
			value = value.Get(gjson.Escape(step[1] + step[2] + step[3]))
		} else {
			return out, false
		}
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
