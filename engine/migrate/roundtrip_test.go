package migrate_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/catalog"
	"tarn/catalog/salesforce"
)

func (d *desk) read(path string) []byte {
	d.Helper()
	data, err := os.ReadFile(path)
	d.must(err)
	return data
}

func (d *desk) decode(path string) (document any) {
	d.Helper()
	d.must(json.Unmarshal(d.read(path), &document))
	return document
}

func (d *desk) reimport(path string) *catalog.Transform {
	d.Helper()
	all, err := salesforce.Import(path, d.read(path))
	d.must(err)
	return all[0].Transform
}

// roundTrip requires that an export imports as the same transform, and that an edit to one node changes nothing else in the file.
func (d *desk) roundTrip(original string) {
	d.Helper()
	name := "out" + filepath.Ext(original)
	if diff := cmp.Diff(string(d.Transform.Source), string(d.reimport(d.exported(name)).Source)); diff != "" {
		d.Errorf("through %s the transform changed:\n%s", name, diff)
	}
	for _, name := range map[salesforce.Family][]string{salesforce.DPE: {"out.json", "out.xml"}}[d.Family] {
		if again := string(d.reimport(d.exported(name)).Source); !strings.HasPrefix(again, d.nodes()+"kept:") {
			d.Errorf("through %s the nodes changed:\n%s", name, cmp.Diff(d.nodes(), again))
		}
	}
	before, unedited := d.decode(d.exported("out.json")), d.Transform
	if d.Family != salesforce.DPE && !strings.HasSuffix(original, ".xml") && !cmp.Equal(d.decode(original), before) {
		d.Errorf("the export differs from the file:\n%s", cmp.Diff(d.decode(original), before))
	}
	i := slices.IndexFunc(unedited.Nodes, func(n catalog.Node) bool { return n.Description == "" && n.Kinds[0].Text == "source" })
	if i < 0 {
		first := unedited.Nodes[0].Description
		d.edit(first, "Looked over")
	} else {
		line := strings.Split(d.nodes(), "\n")[unedited.Nodes[i].Name.Line-1] + "\n"
		d.edit(line, line+"    description: Looked over\n")
	}
	after := d.decode(d.exported("out.json"))
	theEdit := cmp.FilterPath(func(p cmp.Path) bool {
		step, ok := p.Last().(cmp.MapIndex)
		was, now := p.Last().Values()
		// A definition is given what an upload needs, if it lacks that.
		return ok && (now.IsValid() && now.Interface() == "Looked over" || !was.IsValid() && slices.Contains([]string{"ui", "label", "version"}, step.Key().String()))
	}, cmp.Ignore())
	if diff := cmp.Diff(before, after, theEdit); diff != "" || !strings.Contains(string(d.read(d.exported("out.json"))), "Looked over") {
		d.Errorf("an edit to a description was lost, or changed more:\n%s", diff)
	}
	d.Transform = unedited
}

func TestEverySampleChecksRunsAndGoesBack(t *testing.T) {
	var paths []string
	for _, folder := range []string{"dpe", "recipes", "data360"} {
		found, _ := filepath.Glob(filepath.Join(samples(t), folder, "*"))
		paths = append(paths, found...)
	}
	if len(paths) < 19 {
		t.Fatalf("only %d samples", len(paths))
	}
	marked := map[string]string{"Aggregate_by_Member_Rebates": "industries_mfg/RebatesExpression", "CustomerInsights_insights_case": "detectSentiment"}
	d := newDesk(t) // one workspace, so that each must live with the stubs of those before it
	for _, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		t.Run(name, func(t *testing.T) {
			d.T, d.values = t, map[string]string{}
			d.take(path).roundTrip(path)
			for _, variable := range d.Unset() {
				d.values[variable] = d.write("lines.csv", []byte(quoteLineHeader))
			}
			if what := marked[name]; what != "" {
				d.refused(d.tryRun(), "node "+d.VendorOnly[0].Node, what)
				d.rows(d.Transform.Nodes[0].Name.Text)
				return
			}
			d.run()
			d.take(d.forget().exported("anew.json")).run()
		})
	}
}

const quoteLineHeader = "BillingFrequency,SubscriptionTerm,StartDate,SalesPrice,QuoteId,Quantity,ProductSellingModelName,ProductName,ProductDescription," +
	"ProductCode,EndDate,DiscountPercentage,DiscountAmount,ServiceDate,RowNumber,QuoteLineGroupId,CurrencyIsoCode\n"

// Each recipe is imported only once the one before has made its dataset, whose multivalue must reach the end as a list.
func TestRecipesFeedEachOther(t *testing.T) {
	d, stem := newDesk(t), filepath.Join(samples(t), "recipes", "PSS_WL_Benefits_Analytics_PSS_")
	d.take(stem + "User.wdpr")
	d.load("User", "Id,Name,UserRoleId\nU1,Ana,Clerk\n")
	d.load("UserRole", "Id,ParentRoleId\nHead,\nClerk,Head\n")
	d.run()
	d.take(stem + "Workload_and_Benefits_Management.wdpr")
	d.load("Case", "Id,OwnerId,Status,CreatedDate\nK1,U1,New,2001-01-01T00:00:00Z\n")
	d.run()
	d.take(stem + "Trending_Recipe.wdpr").run()
	d.run()
	d.want("the trend", d.rows("object analytics.PSS_Case_Status_Trendingq", "Id", "User.Name", "User.Role.Id_flatten_multiField"), `K1,Ana,["Head"]`)
}
