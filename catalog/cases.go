package catalog

import (
	"errors"
	"path/filepath"
)

// Suite is a file of test cases for one transform.
type Suite struct {
	Name string
	// File is the path to show in messages.
	File   string
	Source []byte
	// Problems are the faults found in reading.
	Problems Problems

	Transform Word      `yaml:"transform" need:"true"`
	Cases     Map[Case] `yaml:"cases" need:"true"`
}

// Case is rows to run a transform on, and what should come of it. Rows are CSV text, by object.
type Case struct {
	Set    Map[Word] `yaml:"set"`
	Now    Word      `yaml:"now"`
	Given  Map[Word] `yaml:"given"`
	Expect Map[Word] `yaml:"expect"`
	// Fails is a part of the error that the run should end in.
	Fails Word `yaml:"fails"`
}

// ParseSuite reads a suite. It always returns one; faults are in its Problems.
func ParseSuite(name string, source []byte) *Suite {
	s := &Suite{Name: name, File: filepath.Join("tests", name+".yaml"), Source: source}
	if s.Problems = Decode(s.File, source, s); len(s.Problems) > 0 {
		return s
	}
	for _, c := range s.Cases {
		if (len(c.Value.Expect) == 0) == (c.Value.Fails.Text == "") {
			s.Problems = s.Problems.With(Problem{File: s.File, Line: c.Key.Line, Message: `a case needs either "expect" or "fails"`})
		}
	}
	return s
}

// Suites reads every suite. Faults in one are in its Problems.
func (w *Workspace) Suites() ([]*Suite, error) {
	names, err := w.definitionNames("tests")
	suites := make([]*Suite, len(names))
	for i, name := range names {
		source, readErr := ReadDefinition(w.Path(filepath.Join("tests", name+".yaml")))
		suites[i], err = ParseSuite(name, source), errors.Join(err, readErr)
	}
	return suites, err
}
