package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tarn/catalog"
	"tarn/kits"
	"tarn/lake"
)

// suggestion is a name that Tab can complete, and a few words to show beside it.
type suggestion struct{ name, about string }

// suggest returns the names that a word of a usage line stands for, after the
// arguments so far. It only reads. Errors are dropped, as Tab has nowhere to show one.
func (a *app) suggest(c *cobra.Command, word string, args []string) (found []suggestion) {
	w, _ := a.optionalWorkspace()
	switch first := placeholderAt(c, 0); {
	case word == strings.ToLower(word):
		return []suggestion{{name: word}}
	case word == "COMMAND":
		parent, _, _ := c.Root().Find(args)
		for _, sub := range visibleCommands(parent) {
			found = append(found, suggestion{sub.Name(), sub.Short})
		}
	case word == "KIT" || word == "ITEM" && first == "KIT":
		all, _ := kits.List(c.Root().Context(), w)
		for _, k := range all {
			if word == "KIT" {
				found = append(found, suggestion{k.Name, k.Label})
			} else if lake.SameName(k.Name, args[0]) {
				found = plainly(k.Items)
			}
		}
	case w == nil:
	case word == "OBJECT" && c.Name() == "create":
	case word == "OBJECT":
		return suggestObjects(w, c.Name() == "restore")
	case word == "TRANSFORM":
		names, _ := w.TransformNames()
		return plainly(names)
	case word == "FEED":
		feeds, _ := w.Feeds()
		for _, f := range feeds {
			found = append(found, suggestion{f.Name, f.Label})
		}
	case word == "ITEM":
		for _, kind := range []string{"OBJECT", "TRANSFORM", "FEED"} {
			found = append(found, a.suggest(c, kind, args)...)
		}
	case word == "RUN":
		const newest = 30
		runs, _ := w.Runs(newest)
		for _, r := range runs {
			found = append(found, suggestion{r.ID, fmt.Sprintf("%s %s, %s", r.Operation, r.Subject, r.Status)})
		}
	case len(args) == 0:
	case strings.Contains(first, "TRANSFORM"):
		return suggestInTransform(w, args[0], word)
	case first == "OBJECT" && (word == "FIELD" || word == "FIELDS" || word == "OLD"):
		return suggestFields(w, args[0])
	}
	return found
}

func plainly(names []string) (found []suggestion) {
	for _, name := range names {
		found = append(found, suggestion{name: name})
	}
	return found
}

func suggestObjects(w *catalog.Workspace, droppedToo bool) (found []suggestion) {
	snapshot, err := w.Lake.Snapshot()
	if err != nil {
		return nil
	}
	objects, _ := snapshot.Objects()
	for _, o := range objects {
		found = append(found, suggestion{o.Name.String(), rowCount(o.Files.Rows())})
	}
	if droppedToo {
		for _, o := range snapshot.Dropped() {
			found = append(found, suggestion{o.Name.String(), "dropped"})
		}
	}
	return found
}

func suggestFields(w *catalog.Workspace, object string) (found []suggestion) {
	snapshot, err := w.Lake.Snapshot()
	if err != nil {
		return nil
	}
	if o, err := snapshot.Object(object); err == nil {
		for _, f := range o.Fields {
			found = append(found, suggestion{f.Name, f.Type.String()})
		}
	}
	return found
}

// suggestInTransform returns the nodes for NODE, and the variables for the NAME of --set.
func suggestInTransform(w *catalog.Workspace, transform, word string) (found []suggestion) {
	t, err := w.Transform(transform)
	switch {
	case err != nil:
	case word == "NAME":
		for _, v := range t.Variables {
			found = append(found, suggestion{v.Key.Text, v.Value.Type.Text})
		}
	case word == "NODE":
		for _, n := range t.Nodes {
			if len(n.Kinds) > 0 {
				found = append(found, suggestion{n.Name.Text, n.Kinds[0].Text})
			}
		}
	}
	return found
}
