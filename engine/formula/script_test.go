package formula_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tarn/engine/formula"
	"tarn/engine/sqltext"
	"tarn/lake"
)

// A script in testdata has one case a line:
//
//	formula => value             text is in quotes, and rows are between commas
//	formula => value :: type
//	for‸mula => error: words     refused when checked, pointing at the ‸
//	formula => fails: words      an error while running
//
// A case with no fields runs twice: as written, and with its values coming
// from columns, unless it ends in "(written out)". These lines set the scene:
//
//	@rows, @group or @window, then perhaps "by FIELD" and "order FIELD"
//	@field NAME TYPE: value | value
//	@variable NAME TYPE: value
//
// Where Spark has the same function and docs/formulas.md names no difference,
// the values and decimal types are those that Spark 4.1 gave.
type scriptCase struct {
	place, formula, want string
	// offset is where the ‸ stood, or -1.
	offset     int
	writtenOut bool
	scene      scene
}

func readScripts(t testing.TB) (cases []scriptCase) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var s scene
		for i, line := range strings.Split(string(content), "\n") {
			place := fmt.Sprintf("%s:%d", filepath.Base(path), i+1)
			switch text, want, isCase := strings.Cut(line, " => "); {
			case line == "" || line[0] == '#':
			case isCase:
				c := scriptCase{place: place, formula: strings.Replace(text, "‸", "", 1), offset: strings.Index(text, "‸"), scene: s}
				c.want, c.writtenOut = strings.CutSuffix(want, " (written out)")
				cases = append(cases, c)
			default:
				if s, err = s.directed(line); err != nil {
					t.Fatalf("%s: %v", place, err)
				}
			}
		}
	}
	return cases
}

func (s scene) directed(line string) (scene, error) {
	head, values, _ := strings.Cut(line, ":")
	words := strings.Fields(head)
	if slices.Contains([]string{"@rows", "@group", "@window"}, words[0]) {
		s = scene{node: words[0][1:]}
		for pair := range slices.Chunk(words[1:], 2) {
			*map[string]*string{"by": &s.by, "order": &s.order}[pair[0]] = pair[1]
		}
		return s, nil
	}
	typ, err := lake.ParseType(words[len(words)-1])
	if err != nil {
		return s, err
	}
	name := strings.Join(words[1:len(words)-1], " ")
	var column []formula.Expr
	for text := range strings.SplitSeq(values, "|") {
		value := formula.Null(typ)
		if text = strings.TrimSpace(text); text != "null" && values != "" {
			if value, err = formula.Constant(typ, text); err != nil {
				return s, err
			}
		}
		column = append(column, value)
	}
	if words[0] == "@variable" {
		s.variables = append(slices.Clip(s.variables), formula.Binding{Name: name, Expr: column[0]})
		return s, nil
	}
	if values == "" {
		column = nil
	}
	return s.with(name, typ, column...), nil
}

func TestScripts(t *testing.T) {
	for _, c := range readScripts(t) {
		t.Run(c.place, func(t *testing.T) {
			c.check(t, c.formula, c.scene)
			if c.offset < 0 && !c.writtenOut && c.scene.node == "" {
				if text, s := fromColumns(c.formula); text != c.formula {
					c.check(t, text, s)
				}
			}
		})
	}
}

func (c scriptCase) check(t *testing.T, text string, s scene) {
	f, err := formula.Compile(text, s.scope())
	if fault, ok := errors.AsType[*formula.Error](err); ok {
		words, wanted := strings.CutPrefix(c.want, "error: ")
		if !wanted || !strings.Contains(fault.Message, words) || fault.Offset != c.offset {
			t.Errorf("%s‸%s => error: %v\nwant %s", text[:fault.Offset], text[fault.Offset:], err, c.want)
		}
		return
	}
	cells, err := s.evaluate(t, f.Expr)
	c.compare(t, text, f.Type, cells, err)
}

// compare holds what an engine gave to what the script wants.
func (c scriptCase) compare(t *testing.T, text string, typ lake.Type, cells []lake.Cell, err error) {
	got := sqltext.Each(cells, ", ", func(cell lake.Cell) string {
		if typ.Kind == lake.Text && !cell.Null {
			return formula.QuoteText(lake.Printable(cell.Text))
		}
		return shown(cell)
	})
	words, shouldFail := strings.CutPrefix(c.want, "fails: ")
	switch {
	case err != nil && shouldFail && strings.Contains(err.Error(), words):
		return
	case err != nil:
		got = "fails: " + err.Error()
	case len(cells) == 0:
		got = "no rows"
	case strings.Contains(c.want, " :: "):
		got += " :: " + typ.String()
	}
	if got != c.want {
		t.Errorf("%s => %s\nwant %s", text, got, c.want)
	}
}

// fromColumns moves each value of a formula into a field, wherever that leaves
// a formula of the same type. DuckDB takes other paths for constants.
func fromColumns(text string) (string, scene) {
	var s scene
	original, _ := formula.Compile(text, s.scope())
	tokens, _ := formula.Tokens(text)
	for i, token := range slices.Backward(tokens) {
		for _, start := range []int{tokens[max(i-1, 0)].Start, token.Start} { // with its sign or type, then alone
			values := readings(text[start:token.End])
			moved := slices.ContainsFunc(values, func(value formula.Expr) bool {
				name := fmt.Sprintf("c%d", i)
				rewritten, wider := text[:start]+name+" "+text[token.End:], s.with(name, value.Type, value)
				f, err := formula.Compile(rewritten, wider.scope())
				if err != nil || !f.Type.Equal(original.Type) && original.Type.Kind != lake.Null {
					return false
				}
				text, s = rewritten, wider
				return true
			})
			if moved {
				tokens[max(i-1, 0)].End = min(tokens[max(i-1, 0)].End, start)
				break
			}
		}
	}
	return text, s
}

// readings returns the typed values that a literal could stand for.
func readings(literal string) (values []formula.Expr) {
	f, err := formula.Compile(literal, formula.Scope{})
	if err != nil || f.Value == nil || f.Clock {
		return nil
	}
	if f.Type.Kind != lake.Null {
		values = append(values, f.Expr)
	}
	for _, name := range append([]string{"list<integer>"}, lake.TypeNames...) {
		typ, _ := lake.ParseType(name)
		if f.Type.Kind == lake.Null {
			values = append(values, formula.Null(typ))
		} else if moment, err := formula.Constant(typ, f.Value.Text); err == nil && typ.Temporal() {
			values = append(values, moment)
		}
	}
	return values
}

func TestEveryFunctionAndAliasHasACase(t *testing.T) {
	called := map[string]bool{}
	for _, c := range readScripts(t) {
		tokens, _ := formula.Tokens(c.formula)
		for i := 1; i < len(tokens) && c.offset < 0; i++ {
			if tokens[i].Text == "(" && tokens[i-1].Kind == formula.Name {
				called[strings.ToLower(tokens[i-1].Text)] = true
			}
		}
	}
	for _, fn := range formula.Functions() {
		for _, name := range fn.Names() {
			if !called[name] {
				t.Errorf("no script in testdata calls %s", name)
			}
		}
	}
}
