package main

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed jobs tables.txtar
var scripts embed.FS

// job is one thing to time. A file in jobs/ holds one or several: the comment
// is a shell script that prepares their workspace, and each has these sections.
//
//	NAME/title         what to call it
//	NAME/tarn          tarn's arguments
//	NAME/results       the objects to compare with the peers' out/OBJECT
//	NAME/duckdb.sql, NAME/polars.py, NAME/delta-rs.py
//	NAME/peers         instead of those and results: the job of this file whose own are to be used
//	NAME/nodes.yaml    a transform, which is called NAME
//	NAME/select.sql    instead of tarn, results and duckdb.sql: DuckDB's query for the transform's object Out
//	NAME/before        a script to run before each run of tarn, untimed
type job struct {
	name     string
	group    *group
	sections map[string]string
}

func (j job) add(section, text string) {
	for _, f := range j.group.archive.Files {
		if theirs, ok := strings.CutPrefix(f.Name, text+"/"); ok && section == "peers" && (theirs == "results" || path.Ext(theirs) != "") {
			j.add(theirs, string(f.Data))
		}
	}
	if j.sections[section] = text; section == "select.sql" {
		j.sections["tarn"], j.sections["results"] = "run "+path.Base(j.name), "Out"
		j.sections["duckdb.sql"] = "SET preserve_insertion_order = false; COPY (" + text + ") TO 'out/Out' (FORMAT parquet, PER_THREAD_OUTPUT)"
	}
}

// group is the jobs of one file, which start from the same folder.
type group struct {
	name    string
	archive *txtar.Archive
	ready   bool
}

func readJobs(wanted *regexp.Regexp) (jobs []job, err error) {
	paths, err := fs.Glob(scripts, "jobs/*/*.txtar")
	if err != nil {
		return nil, err
	}
	for _, file := range paths {
		text, err := scripts.ReadFile(file)
		if err != nil {
			return nil, err
		}
		g := &group{name: strings.TrimSuffix(strings.TrimPrefix(file, "jobs/"), ".txtar"), archive: txtar.Parse(text)}
		for _, f := range g.archive.Files {
			name, section, _ := strings.Cut(f.Name, "/")
			if name = g.name + "/" + name; !wanted.MatchString(name) {
				continue
			}
			if len(jobs) == 0 || jobs[len(jobs)-1].name != name {
				jobs = append(jobs, job{name: name, group: g, sections: map[string]string{}})
			}
			jobs[len(jobs)-1].add(section, strings.TrimSpace(string(f.Data)))
		}
	}
	if len(jobs) == 0 {
		return nil, fmt.Errorf("no job matches %s", wanted)
	}
	return jobs, nil
}

// program is tarn or a peer.
type program struct {
	name, section string
	// command runs the section's text, which is $1.
	command string
}

var programs = []program{
	{"tarn", "tarn", `eval exec '"$TARN"' "$1" ${LIMIT:+--memory-limit "$LIMIT"}`},
	{"DuckDB", "duckdb.sql", `exec "$DUCKDB" -bail -c "$1"`},
	{"Polars", "polars.py", `exec "$PYTHON" -c "$1"`},
	{"delta-rs", "delta-rs.py", `exec "$PYTHON" -c "$1"`},
}
