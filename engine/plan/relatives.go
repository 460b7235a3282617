package plan

import (
	"fmt"
	"slices"
	"strings"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// maxHops is how far a source follows relationships, as in Salesforce.
const maxHops = 3

// relatives joins the objects that a source's dotted fields lead to, each path once.
type relatives struct {
	*builder
	object *lake.Object
	stored *Relation
	joins  []relative
}

type relative struct {
	path, table, sql string
	object           *lake.Object
	rows             *Relation
}

func (r *relatives) column(path string) (column, error) {
	at, rest := relative{table: "t0", object: r.object, rows: r.stored}, path
	for hops := 0; at.object.Fields.Index(rest) < 0; hops++ {
		name, after, dotted := strings.Cut(rest, ".")
		if !dotted {
			return column{}, fmt.Errorf("%s: %w", at.object.Name, lake.Unknown("field", rest, at.object.Fields.Names()))
		}
		if hops == maxHops {
			return column{}, fmt.Errorf("%s goes through more than %d relationships; use a join for the rest", path, maxHops)
		}
		var err error
		if at, err = r.hop(at, name); err != nil {
			return column{}, err
		}
		rest = after
	}
	f, _ := at.object.Fields.Find(rest)
	return column{Field: f, sql: sqltext.Column(at.table, f.Name), origin: at.rows.gives("", f.Name)}, nil
}

func (r *relatives) hop(from relative, name string) (relative, error) {
	relationship, err := from.object.Relationship(name)
	if err != nil {
		return from, fmt.Errorf("%s: %w; `tarn object alter --relate` declares one", from.object.Name, err)
	}
	path := from.path + "." + relationship.Name
	if i := slices.IndexFunc(r.joins, func(j relative) bool { return j.path == path }); i >= 0 {
		return r.joins[i], nil
	}
	object, _, err := r.env.Object(relationship.Object)
	if err != nil {
		return from, fmt.Errorf("relationship %s: %w", name, err)
	}
	link, key, err := Link(from.object.Definition, relationship, object)
	if err != nil {
		return from, err
	}
	to := relative{path: path, table: fmt.Sprintf("t%d", len(r.joins)+1), object: object, rows: r.part(path[1:], r.scanObject(object))}
	to.sql = fmt.Sprintf(" LEFT JOIN %s AS %s ON %s = %s", to.rows.ref(), to.table, sqltext.Column(from.table, link.Name), sqltext.Column(to.table, key.Name))
	r.joins = append(r.joins, to)
	return to, nil
}

// Link returns the two fields that a relationship of from joins on, or why it cannot lead to that object.
func Link(from lake.Definition, r lake.Relationship, to *lake.Object) (link, key lake.Field, err error) {
	if link, err = from.Fields.Find(r.Field); err != nil {
		return link, key, fmt.Errorf("relationship %s: %w", r.Name, err)
	}
	if len(to.Key) != 1 {
		return link, key, fmt.Errorf("relationship %s leads to %s, which needs a key of one field", r.Name, to.Name)
	}
	key, _ = to.Fields.Find(to.Key[0])
	if common, ok := formula.Common(link.Type, key.Type); !ok || blurs(key.Type, common) {
		return link, key, fmt.Errorf("relationship %s: %s is %s, but the key of %s is %s", r.Name, link.Name, link.Type.WithArticle(), to.Name, key.Type.WithArticle())
	}
	return link, key, nil
}
