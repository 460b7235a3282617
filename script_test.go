package main

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "write what the commands print into the scripts' expected files; then read the diff")

// TestMain lets the test binary stand in for tarn, so that tests drive the real commands as processes.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tarn": main}) }

// TestScripts runs the scripts under testdata/script. A script that needs the
// public samples or the Python readers starts with [!samples] skip or [!peers] skip.
func TestScripts(t *testing.T) {
	err := filepath.WalkDir(scriptRoot, func(dir string, entry fs.DirEntry, err error) error {
		if scripts, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); err == nil && entry.IsDir() && len(scripts) > 0 {
			t.Run(entry.Name(), func(t *testing.T) { runScripts(t, scripts, nil) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

var scriptRoot = filepath.Join("testdata", "script")

// runScripts runs scripts with some more environment variables. In them [spark] holds if runs go to Spark.
func runScripts(t *testing.T, scripts []string, variables map[string]string) {
	needs := map[string]string{"samples": "TARN_SAMPLES", "peers": "TARN_PYTHON"}
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: scripts, UpdateScripts: *update, RequireUniqueNames: true, Cmds: nodeCommands,
		Setup: func(env *testscript.Env) error {
			for _, name := range needs {
				env.Setenv(name, os.Getenv(name))
			}
			for name, value := range variables {
				env.Setenv(name, value)
			}
			env.Setenv("TESTDATA", testdata)
			// No result may depend on these.
			env.Setenv("TZ", "Pacific/Kiritimati")
			env.Setenv("LC_ALL", "tr_TR.UTF-8")
			return nil
		},
		Condition: func(name string) (bool, error) {
			return os.Getenv(needs[name]) != "" || name == variables["TARN_ENGINE"], nil
		},
	})
}
