package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tarn/catalog"
	"tarn/engine/files"
	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

var sourceKind = kindOf[source]("source", "Reads an object or a file. "+
	"A field of a related object is written Relationship.Field, up to three hops, and is null where there is no related row.", `
object: Orders
fields: [Id, Amount, Day as OrderDate, Customer.Name as CustomerName]`)

type source struct {
	Object      catalog.Word              `yaml:"object" pick:"object" help:"The object to read."`
	File        catalog.Word              `yaml:"file" pick:"file" help:"A file, folder or pattern to read instead, relative to the workspace; or a $variable that names one."`
	Fields      catalog.Words             `yaml:"fields" pick:"target+as" help:"The fields to take, each perhaps followed by as and another name. The default is all."`
	Types       catalog.Map[catalog.Word] `yaml:"types" keys:"name" pick:"type" help:"Types to read fields as. number and time take any such type as it is stored, and a list reads text parted by semicolons."`
	Read        catalog.Map[catalog.Word] `yaml:"read" keys:"name" help:"For a file, the options of tarn import, such as date_order: dmy."`
	Optional    catalog.Words             `yaml:"optional" help:"Listed fields that are null text if the object lacks them."`
	EmptyAsNull bool                      `yaml:"empty_as_null" help:"Whether to read empty text as null, except in a key."`
}

func (*source) inputs() catalog.Words { return nil }

func (s *source) build(b *builder, _ []*Relation) *Relation {
	b.node.Summary = cmp.Or(s.Object.Text, s.File.Text)
	var stored *Relation
	var object *lake.Object
	switch {
	case given(s.Object) == given(s.File):
		if len(b.node.Problems) == 0 {
			b.fail(0, `a source needs either "object" or "file"`)
		}
	case given(s.File):
		stored = s.readFile(b)
	case s.Read != nil:
		b.fail(s.Object.Line, "read is for files")
	default:
		object, stored = b.readObject(s.Object)
	}
	if stored == nil || s.Fields == nil && s.Types == nil && !s.EmptyAsNull {
		return stored
	}

	b.mark(StoredRows, stored)
	var columns []column
	if s.Fields == nil {
		for _, c := range columnsOf(stored.Fields, "t0") {
			columns = append(columns, s.asDeclared(b, stored, c.Name, c))
		}
	}
	related := relatives{builder: b, object: object, stored: b.part("stored", stored)}
	for _, w := range s.Fields {
		name, alias := SplitAlias(w.Text)
		own := stored.Fields.Index(w.Text) >= 0 || stored.Fields.Index(name) >= 0
		if !own && lake.HasName(s.Optional.Texts(), name) {
			columns = append(columns, s.asDeclared(b, stored, name, computed(cmp.Or(alias, name), formula.Null(lake.Text.Type()))))
		} else if object == nil || own || !strings.Contains(name, ".") {
			for _, c := range b.picked(stored, "t0", catalog.Words{w}, "") {
				columns = append(columns, s.asDeclared(b, stored, c.source, c))
			}
		} else if c, err := related.column(name); b.ok(w.Line, err) {
			columns = append(columns, s.asDeclared(b, &Relation{}, name, c).named(cmp.Or(alias, name)))
		} else {
			b.doubt(cmp.Or(alias, name))
		}
	}
	s.checkDeclared(b, stored)
	result := stored.project(b.distinct(columns, lineOf(s.Fields), `rename one with "as"`))
	if result.SQL += " AS t0"; len(related.joins) == 0 {
		result.scan, result.rows = true, stored.rows
		return result
	}
	result.Steady, result.perRow, result.asMany = false, false, true
	for _, j := range related.joins {
		result.SQL += j.sql
		result.Inputs = append(result.Inputs, j.rows)
	}
	return result
}

func (b *builder) readObject(name catalog.Word) (*lake.Object, *Relation) {
	object, maker, err := b.env.Object(name.Text)
	if _, unknown := errors.AsType[*lake.UnknownError](err); unknown {
		if creator := b.creatorOf(name.Text); creator != "" {
			err = fmt.Errorf("unknown object %q; %s creates it, so run that first", name.Text, creator)
		}
	}
	if !b.ok(name.Line, err) {
		return nil, nil
	}
	if maker != "" {
		b.warn(name.Line, "%s does not exist until %s has run", object.Name, maker)
	}
	return object, b.scanObject(object)
}

func (b *builder) scanObject(object *lake.Object) *Relation {
	b.node.Reads = append(b.node.Reads, Read{Name: object.Name.String(), Object: object, Rows: object.Files.Rows()})
	b.mayRead(object.Files)
	return &Relation{
		Fields: object.Fields, SQL: sqltext.Scan(object.Fields, object.Files),
		Key: object.Key, Unique: len(object.Key) > 0, Steady: true, scan: true, object: object, rows: object.Files.Rows(), stored: object.Name.String(),
	}
}

func (b *builder) mayRead(stored lake.Files) { b.plan.Files = append(b.plan.Files, stored.Paths()...) }

func (s *source) readFile(b *builder) *Relation {
	var options files.Options
	var declared []column
	for _, entry := range s.Types {
		t, loose := looseTypes[strings.ToLower(entry.Value.Text)]
		if !loose {
			t = b.parseType(entry.Value)
			options.Types = append(options.Types, lake.Field{Name: entry.Key.Text, Type: t})
		}
		declared = append(declared, computed(entry.Key.Text, formula.Null(t)))
	}
	for _, entry := range s.Read {
		b.ok(entry.Key.Line, options.Set(entry.Key.Text, entry.Value.Text))
	}
	path, known := b.path(s.File)
	if b.node.Problems.Err() != nil {
		return nil
	} else if !known { // the node can be checked by its types, though not read
		if len(declared) == 0 {
			b.fail(s.File.Line, "%s has no default, so list the file's fields under types", s.File.Text)
		}
		return &Relation{Fields: fieldsOf(declared), SQL: "SELECT " + selectList(declared) + " WHERE false"}
	}
	opened, err := b.env.Cache.Open(b.ctx, b.env.DB, b.env.Workspace.Path(path), options)
	if !b.ok(s.File.Line, err) {
		return nil
	}
	return b.scanFile(path, opened)
}

func (b *builder) scanFile(name string, opened *files.Source) *Relation {
	b.node.Reads = append(b.node.Reads, Read{File: name, Rows: opened.Rows})
	b.plan.Files = append(b.plan.Files, opened.Paths...)
	return &Relation{Fields: opened.Fields, SQL: opened.SQL, Steady: true, scan: true, rows: opened.Rows, stored: name}
}

// retyped casts the fields of a typed file, such as Parquet, that were asked for as another type.
func (b *builder) retyped(stored *Relation, wanted lake.Fields) *Relation {
	columns, changed := columnsOf(stored.Fields, ""), false
	for _, want := range wanted {
		if f, err := stored.Fields.Find(want.Name); err == nil && !f.Type.Equal(want.Type) {
			cast := b.convert(stored, catalog.Word{Text: f.Name}, formula.Column(f), want.Type, formula.Cast)
			columns, changed = setColumn(columns, computed(f.Name, cast).from(stored.gives("read as "+want.Type.String(), f.Name))), true
		}
	}
	if !changed {
		return stored
	}
	return b.part("file", stored).project(columns)
}
