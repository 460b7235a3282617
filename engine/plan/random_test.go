package plan_test

import (
	"math/rand/v2"
	"strings"

	"tarn/engine/plan"
	"tarn/lake"
)

// graph is a random transform that grows a node at a time.
type graph struct {
	*rand.Rand
	source string
	nodes  []*plan.Node
}

// In these patterns <from> and <other> are nodes, <f> and <o> are a number field of each,
// <key> and <okey> lean to their keys, and <new> is a new name. «A|B» is a choice.
var nodePatterns = []string{
	"filter: {from: <from>, where: '<f> «> 0|is null|in (0, 1, 2, 5, 6, 7, 8)»'}",
	"formula: {from: <from>, steps: [«set: {<key>: <f>}|set: {<key>: <key> % 2}|set: {<new>: <key>}, drop: <key>|drop: <key>|keep: [<key> as <new>, <f>]»]}",
	"formula: {from: <from>, steps: [«rename: {<key>: <new>}|rename: {K: A, A: K}|cast: {<f>: float}|set: {<key>: 1}»]}",
	"formula: {from: <from>, steps: [«set: {<new>: 'explode(array(<f>, 1))'}|set: {L: 'array(<f>, <f>)'}, explode: {field: L, position: <new>, keep_empty: true}»]}",
	"join: {type: «inner|left|right|full», left: <from>, right: <other>, keys: {<key>: <okey>}, right_prefix: <new>}",
	"join: {type: «inner|left|right|full», left: <from>, right: <other>, keys: {<f>: <okey>}, left_fields: [<key>], right_fields: [<okey> as <new>]}",
	"join: {type: «inner|left|right|full», left: <from>, right: <other>, keys: {<key>: <o>}, left_fields: [<f>], right_fields: [<okey> as <new>]}",
	"join: {type: «inner|left|right|full», left: <from>, right: <other>, keys: «[K]|[A]|[K, A]», right_fields: [«K|A», <o> as <new>]}",
	"join: {type: lookup, left: <from>, right: <other>, keys: {<f>: <o>}, right_fields: [<okey> as <new>]«|, order_by: [<o> desc]|, gather: true»}",
	"join: {type: «semi|anti», left: <from>, right: <other>, keys: {<f>: <o>}«|, left_fields: [<f>]»}",
	"join: {type: cross, left: <from>, right: <other>, right_fields: [<o> as <new>]}",
	"aggregate: {from: <from>, «by: [<f>], |by: [<f>, <key> as X], |»order_by: <f>, fields: {<new>: «count(*)|first(<f>)|sum(<f>)|collect_list(<f>)»}}",
	"append: {from: [<from>, «<from>|<other>»], allow_mismatch: true«|, source_field: <new>»}",
	"window: {from: <from>, «partition_by: <f>, |»order_by: <f>, fields: {«<new>|<key>»: «row_number()|rank()|lag(<f>)|sum(<f>)|last(<f>)»}}",
	"deduplicate: {from: <from>«|, by: <f>|, by: [<f>, <f>], order_by: <f> desc»}",
	"top: {from: <from>, rows: «1|2|5», order_by: <f> desc«|, by: <f>»}",
	"pivot: {from: <from>, «by: <f>, |»on: <f>, values: {<new>: 1}, fields: {N: max(<f>)}}",
	"unpivot: {from: <from>, fields: [<f> as P, <f> as Q], name: Name<new>, value: <new>, keep_nulls: «true|false»}",
	"hierarchy: {from: «<from>|N3|N3», id: K, parent: A, «depth: <new>|rollup: {<new>: collect_list(B)}»}",
	"update: {from: <from>, with: <other>, keys: {<f>: <okey>}, fields: {<key>: <o>}«|, order_by: <o>»}",
	"assert: {from: <from>, that: <f> > 0, otherwise: warn}",
	"rules: {from: <from>, id_field: <new>, rules: [{id: b, expression: <f> > 0}, {id: a, expression: <f> < 3}]}",
	"sql: {inputs: {t: <from>}, query: from t union all from t}",
}

// node returns the kind and settings of a node, which may well have a fault.
func (g *graph) node(name string) string {
	from, other := g.nodes[g.IntN(len(g.nodes))], g.nodes[g.IntN(len(g.nodes))]
	text := nodePatterns[g.IntN(len(nodePatterns))]
	for strings.Contains(text, "«") {
		before, rest, _ := strings.Cut(text, "«")
		choices, after, _ := strings.Cut(rest, "»")
		text = before + g.pick(strings.Split(choices, "|")) + after
	}
	for side, n := range [2]*plan.Node{from, other} {
		for mark := [2]string{"<f>", "<o>"}[side]; strings.Contains(text, mark); {
			text = strings.Replace(text, mark, g.number(n.Result.Fields), 1)
		}
	}
	return strings.NewReplacer("<from>", from.Name, "<other>", other.Name, "<key>", g.key(from.Result), "<okey>", g.key(other.Result), "<new>", "Of"+name).Replace(text)
}

func (g *graph) pick(choices []string) string {
	if len(choices) == 0 {
		return "Absent"
	}
	return choices[g.IntN(len(choices))]
}

func (g *graph) number(fields lake.Fields) string {
	var names []string
	for _, f := range fields {
		if f.Type.Numeric() {
			names = append(names, f.Name)
		}
	}
	return g.pick(names)
}

func (g *graph) key(r *plan.Relation) string {
	if len(r.Key) == 0 {
		return g.number(r.Fields)
	}
	return g.pick(r.Key)
}
