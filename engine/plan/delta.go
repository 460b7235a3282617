package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"tarn/engine/sqltext"
	"tarn/lake"
)

// rowWise is implemented by the kinds that may give, for more rows of an input,
// the rows that they gave before and then those that the new ones give alone.
type rowWise interface {
	// rowWise reports whether that holds when just these inputs change.
	rowWise(changed []bool) bool
}

func (*filter) rowWise([]bool) bool   { return true }
func (*formulas) rowWise([]bool) bool { return true }
func (*rules) rowWise([]bool) bool    { return true }
func (*unpivot) rowWise([]bool) bool  { return true }
func (*assert) rowWise([]bool) bool   { return true }
func (*appended) rowWise([]bool) bool { return true }
func (*output) rowWise([]bool) bool   { return true }

// A source's inputs are its object and then the related ones.
func (*source) rowWise(changed []bool) bool { return !slices.Contains(changed[1:], true) }

func (s *join) rowWise(changed []bool) bool {
	if changed[1] {
		return !changed[0] && (s.Type == "inner" || s.Type == "cross" || s.Type == "right")
	}
	return s.Type != "right" && s.Type != "full"
}

// Reach returns the nodes of a run that some changed objects feed. If what
// they give cannot be worked out from the changed rows alone, it returns the first such node instead.
func (p *Plan) Reach(changed func(*lake.Object) bool) (reached map[*Node]bool, obstacle *Node) {
	reached = map[*Node]bool{}
	for _, n := range Upstream(p.Goals()...) {
		var inputs []bool
		for _, read := range n.Reads {
			inputs = append(inputs, read.Object != nil && changed(read.Object))
		}
		for _, input := range n.Inputs {
			inputs = append(inputs, reached[input])
		}
		if reached[n] = slices.Contains(inputs, true); !reached[n] {
			continue
		}
		if kind, ok := n.settings.(rowWise); !ok || !kind.rowWise(inputs) {
			return nil, n
		}
	}
	return reached, nil
}

// Digest stands for all that a run does, apart from the rows that it reads: its
// formulas with the variables' values, its checks, and how it writes.
func (p *Plan) Digest() string {
	sum := sha256.New()
	program := compile(func(r *Relation) string {
		if r.stored != "" {
			return fmt.Sprintf("%q %q %q", r.stored, r.Key, sqltext.Empty(r.Fields))
		}
		return r.SQL
	}, roots(p.Goals()))
	for _, statement := range program.Setup {
		fmt.Fprintf(sum, "%q\n", statement.SQL)
	}
	for _, r := range roots(p.Goals()) {
		fmt.Fprintf(sum, "%q\n", program.Query(r))
	}
	for _, o := range p.Outputs {
		fmt.Fprintf(sum, "%q %q %t %q %q %t %q\n", o.Name, o.Mode, o.DeleteMissing, o.Match, o.Mapped, o.GenerateIDs, o.Winner.SQL())
	}
	fmt.Fprintf(sum, "%q", p.Transform.Source)
	return hex.EncodeToString(sum.Sum(nil))
}
