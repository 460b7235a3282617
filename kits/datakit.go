package kits

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"tarn/catalog"
	"tarn/catalog/salesforce"
	xmltree "tarn/catalog/salesforce/tree"
	"tarn/lake"
)

// The folders of a Salesforce data kit that tarn reads.
const (
	kitDefinitionsDir = "dataPackageKitDefinitions"
	lakeObjectsDir    = "dataSourceObjects"
	modelObjectsDir   = "objects"
	streamsDir        = "dataStreamTemplates"
	templatesDir      = "dataKitObjectTemplates"
	batchJobsDir      = "batchCalcJobDefinitions"
)

// inDataKit reports whether a path of a metadata folder is read. The org's other objects may lie beside the kit's.
func inDataKit(name string) bool {
	folder, rest, _ := strings.Cut(name, "/")
	if folder == modelObjectsDir {
		return rest == "" || strings.HasSuffix(component(strings.Split(rest, "/")[0]), "__dlm")
	}
	return slices.Contains([]string{kitDefinitionsDir, lakeObjectsDir, streamsDir, templatesDir, batchJobsDir}, folder)
}

// component returns the name that a metadata file gives to what it holds.
func component(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

// dataKit turns a Salesforce data kit into a kit of tarn's.
type dataKit struct {
	*Kit
	from tree
	// categories are the streams', by the component of the object that each feeds.
	categories map[string]lake.Category
	// computed are the fields that a stream works out by a formula.
	computed []string
	// skipped counts the components that have no meaning here, by kind.
	skipped map[string]int
	needs   []salesforce.Need
	faults  []error
}

func readDataKit(name string, from tree) (*Kit, error) {
	d := &dataKit{Kit: &Kit{Name: name, Version: "1.0.0", files: tree{}}, from: from, categories: map[string]lake.Category{}, skipped: map[string]int{}}
	d.each(kitDefinitionsDir, d.readDefinition)
	d.each(streamsDir, func(_, _ string, v *xmltree.Value) error {
		d.categories[v.Get("dataSourceObject").String()] = category(v)
		d.skipped["data stream"]++
		return nil
	})
	d.each(lakeObjectsDir, d.readLakeObject)
	d.each(modelObjectsDir, d.readModelObject)
	d.each(templatesDir, d.readTransform)
	d.each(batchJobsDir, d.readTransform)
	if err := errors.Join(d.faults...); err != nil {
		return nil, err
	}
	d.addNeeds()
	if err := d.settleObjects(); err != nil {
		return nil, err
	}
	d.noteSkipped()
	d.Label = cmp.Or(d.Label, d.Name)
	var err error
	if d.files[manifestFile], err = d.manifest(); err != nil {
		return nil, err
	}
	k, err := read(d.Name, d.files)
	if err == nil {
		k.Notes = d.Notes
	}
	return k, err
}

func (d *dataKit) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// each reads the metadata files of a folder. They end in -meta.xml, or in the Metadata API's format in the folder's name less its s.
func (d *dataKit) each(folder string, read func(file, root string, v *xmltree.Value) error) {
	const most = 20
	for _, file := range d.from.under(folder) {
		if ext := path.Ext(file); len(d.faults) == most || ext != ".xml" && ext+"s" != "."+folder {
			continue
		}
		root, v, err := xmltree.ParseXML([]byte(decoded(d.from[file])))
		if err == nil {
			err = read(file, root, v)
		}
		if err != nil {
			d.faults = append(d.faults, fmt.Errorf("%s: %w", file, err))
		}
	}
}

func (d *dataKit) readDefinition(file, _ string, v *xmltree.Value) error {
	if d.Label != "" {
		d.note("the folder also defines the data kit %s; what either holds is taken as one kit", component(file))
		return nil
	}
	d.Name, d.Description = component(file), v.Get("description").String()
	d.Label = cmp.Or(v.Get("masterLabel").String(), d.Name)
	if version := v.Get("versionNumber").String(); checkVersion(version) == nil {
		d.Version = version
	}
	return nil
}

func (d *dataKit) readTransform(file, _ string, v *xmltree.Value) error {
	kind := cmp.Or(v.Get("sourceObjectType").String(), "MktDataTransform")
	if kind == "DataSpaceMember" { // it only places an object in a data space
		return nil
	} else if kind != "MktDataTransform" {
		d.skipped[kind]++
		return nil
	}
	all, err := salesforce.Import(file, d.from[file])
	if errors.Is(err, salesforce.ErrOtherKind) {
		d.note("%s is left out: %v", component(file), err)
		return nil
	}
	for _, imported := range all {
		t := imported.Transform
		if earlier, taken := d.files[definitionPath(transformsDir, t.Name)]; taken && slices.Equal(earlier, t.Source) {
			continue
		} else if taken {
			t = catalog.ParseTransform(t.Name+" ("+component(file)+")", t.Source)
		}
		d.files[definitionPath(transformsDir, t.Name)], d.needs = t.Source, append(d.needs, imported.Needs...)
		for _, assumption := range imported.Assumptions {
			d.note("%s: %s", t.Name, assumption)
		}
	}
	return err
}

func (d *dataKit) noteSkipped() {
	if len(d.computed) > 0 {
		d.note("a data stream's formulas are not run, so these are null unless the rows that you load have them: %s", strings.Join(d.computed, ", "))
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(d.skipped)) {
		kinds = append(kinds, fmt.Sprintf("%s (%d)", kind, d.skipped[kind]))
	}
	if kinds != nil {
		d.note("these need an org, and are left out: %s", strings.Join(kinds, ", "))
	}
}
