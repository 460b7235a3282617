package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/engine/spark"
	"tarn/engine/spark/sparktest"
)

var sparkScripts = flag.String("spark-scripts", "nodes/* kits/engines commands/outputs peers/foreign-tables", "the scripts to run on Spark too, between spaces")

// TestScriptsOnSpark runs scripts again, unchanged, with every `tarn run` going
// to Spark. Their expected rows are the same, and their previews are still DuckDB's.
func TestScriptsOnSpark(t *testing.T) {
	variables := map[string]string{"TARN_ENGINE": "spark", "SPARK_REMOTE": sparktest.Remote(t), spark.TokenVariable: os.Getenv(spark.TokenVariable)}
	var scripts []string
	for pattern := range strings.FieldsSeq(*sparkScripts) {
		found, err := filepath.Glob(filepath.Join(scriptRoot, pattern+".txtar"))
		if len(found) == 0 {
			t.Fatalf("no script is %s (%v)", pattern, err)
		}
		scripts = append(scripts, found...)
	}
	runScripts(t, scripts, variables)
}
