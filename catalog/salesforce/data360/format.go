// Package data360 translates Data 360 batch transforms and CRM Analytics recipes, which share a format, to transforms and back.
package data360

import (
	"slices"
	"strings"

	"tarn/catalog/salesforce/draft"
	"tarn/catalog/salesforce/expr"
	"tarn/catalog/salesforce/tree"
)

// Is reports whether a JSON object is a definition.
func Is(v *tree.Value) bool { return v.Get("nodes").Is(tree.ObjectKind) }

// IsRecipe reports whether a definition is one of CRM Analytics.
func IsRecipe(definition *tree.Value) bool {
	for _, node := range definition.Get("nodes").Entries {
		if draft.Choose(node.Get("parameters", "dataset", "type").String(), dataset, connected) != "" {
			return true
		}
	}
	return false
}

// The types of what a node loads or writes.
const (
	dataset     = "analyticsDataset"
	connected   = "connectedDataset"
	lakeObject  = "dataLakeObject"
	modelObject = "dataModelObject"
)

// external starts the name of an object that takes the rows which Salesforce would send elsewhere.
const external = "external."

var (
	// stepActions become steps of a formula node.
	stepActions  = strings.Fields("formula schema typeCast bucket bucketV2 split formatDate extractGrains flattenJson extractTable")
	otherActions = strings.Fields("load filter sqlFilter join appendV2 aggregate computeRelative flatten update outputD360 save export outputExternal")
	// apiActions are the names that the API's guides have for some.
	apiActions = draft.Words{{"Append", "appendV2"}, {"DateFormatConversion", "formatDate"}, {"Extract", "extractGrains"}}

	// parameterKeys are those that are read, and sampleDetails, which is only for previews.
	parameterKeys = strings.Fields(`dataset fields filter sampleDetails filterExpressions filterBooleanLogic sqlFilterExpression joinType leftKeys rightKeys
		leftQualifier rightQualifier fieldMappings allowImplicitDisjointSchema groupings aggregations nodeType pivots pivot_v2 selfField parentField percentageField
		grainExtractions expressionType partitionBy orderBy slice sourceField targetField buckets defaultBucket nullBucket passthroughEnabled multiValueResult
		delimiter targetFields sourceFormats targetFormat includeSelfId multiField pathField updateColumns tables jsonSchemaDetails source
		name objectName type fieldsMappings fieldsMapping writeMode dedupOrder priority`)

	joinTypes = draft.Words{
		{"INNER", "inner"}, {"LEFT_OUTER", "left"}, {"RIGHT_OUTER", "right"}, {"OUTER", "full"}, {"FULL_OUTER", "full"}, {"CROSS", "cross"},
		{"LOOKUP", "lookup"}, {multiLookup, "lookup"},
	}
	functions = draft.Words{
		{"COUNT", "count"}, {"SUM", "sum"}, {"AVG", "avg"}, {"AVERAGE", "avg"}, {"UNIQUE", "unique"}, {"MIN", "min"}, {"MINIMUM", "min"}, {"MAX", "max"}, {"MAXIMUM", "max"},
		{"MEDIAN", "median"}, {"STDDEV", "stddev_samp"}, {"STDDEVP", "stddev_pop"}, {"VAR", "var_samp"}, {"VARP", "var_pop"},
	}
	modes = draft.Words{{"OVERWRITE", "overwrite"}, {"MERGE", "upsert"}, {"APPEND", "append"}, {"DELETE_ONLY", "delete"}}
	types = draft.Words{
		{"TEXT", "text"}, {"EMAIL", "text"}, {"PHONE", "text"}, {"URL", "text"}, {"NUMBER", "number"}, {"PERCENT", "number"}, {"CURRENCY", "number"},
		{"DATETIME", "instant"}, {"DATE", "instant"}, {"DATE_ONLY", "date"}, {"BOOLEAN", "boolean"}, {"MULTIVALUE", "list<text>"},
	}
)

const multiLookup = "MULTI_VALUE_LOOKUP"

// actionOf returns a node's action as files spell it, or "" if it is not known.
func actionOf(node *tree.Value) string {
	word := node.Get("action").String()
	if action := apiActions.Ours(word); action != "" {
		return action
	}
	return draft.Choose(word, slices.Concat(stepActions, otherActions)...)
}

// typeWord returns the format's word for a kind.
func typeWord(k expr.Kind) string {
	switch k {
	case expr.Integer:
		k = expr.Number
	case expr.Time:
		k = expr.Instant
	}
	return types.Theirs(k.String())
}

// boxesOf returns, for each node that the canvas draws inside a box, the id of that box.
func boxesOf(definition *tree.Value) map[string]string {
	boxes := map[string]string{}
	for id, box := range definition.Get("ui", "nodes").Entries {
		for member := range box.Get("graph").Entries {
			boxes[member] = id
		}
	}
	return boxes
}

// outputsKey returns the key under which a definition declares the objects that it writes.
func outputsKey(definition *tree.Value) string {
	if definition.Get("Output").Len() > 0 {
		return "Output"
	}
	return "outputDataObjects"
}

// declaration returns what a definition declares of an object that it writes, or nil.
func declaration(definition *tree.Value, name string) *tree.Value {
	for _, object := range definition.Get(outputsKey(definition)).All() {
		if own := object.Get("name").String(); strings.EqualFold(own, name) || len(name) > 5 && strings.EqualFold(own, name[:len(name)-len("__dll")]) {
			return object
		}
	}
	return nil
}
