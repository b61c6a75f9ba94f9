package reader

import (
	"maps"
	"slices"
	"sync"

	"evaldb/internal/content"
	"evaldb/internal/groups"
)

// columnsOfFacts holds each field's value for every item of a search.
type columnsOfFacts struct {
	size   int
	values map[string][]string
}

func (f columnsOfFacts) set(field string, item int, value string) {
	if f.values[field] == nil {
		f.values[field] = make([]string, f.size)
	}
	f.values[field][item] = value
}

// itemFields tells what an item is from what a run made of it. A group that is chosen by a result differs by that very choice.
type itemFields struct {
	columnsOfFacts
	results   map[string]bool
	ofResults [2]columnsOfFacts // each run's own values
}

// candidatesOf lists the groups that --where can select by what an item is: its fields, its right answer and its input.
func (r *Reader) candidatesOf(s *search) (all []groups.Candidate) {
	none := func() columnsOfFacts { return columnsOfFacts{len(s.items), map[string][]string{}} }
	s.fields = itemFields{none(), map[string]bool{}, [2]columnsOfFacts{none(), none()}}
	fields, own, words := s.fields, none(), groups.Words{Field: inputField}
	// Words are indexed meanwhile.
	type input struct {
		item int
		text string
	}
	inputs := make(chan input, 1<<14)
	var indexer sync.WaitGroup
	indexer.Go(func() {
		for in := range inputs {
			words.Add(in.item, in.text)
		}
	})
	for i, b := range s.blocks {
		reference := r.referenceOf(b.part)
		r.eachDescription(b.part, false, func(id uint32, d content.Description) {
			if at, wanted := s.places[i][id]; wanted && d.Question != "" {
				inputs <- input{at, d.Question}
				own.set(lengthField, at, lengthOf(d))
				if s.hasInputs = true; reference == 0 && d.Target != "" {
					own.set(referenceField, at, d.Target)
				}
			}
		})
		r.eachReference(reference, func(id uint32, text string) {
			if at, wanted := s.places[i][id]; wanted {
				own.set(referenceField, at, text)
			}
		})
		r.readFields(b.part, s.places[i], fields)
	}
	close(inputs)
	indexer.Wait()
	// A name means a field of the metadata first, and then a metric.
	names := content.Facts{}
	for name := range fields.values {
		names[name] = name
	}
	isFree := func(name string) bool {
		_, isField := names.Get(name)
		return !isField && r.perItemSeries(s.blocks[0].baseline, name) == nil && r.perItemSeries(s.blocks[0].candidate, name) == nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields.values)) {
		if !fields.results[name] {
			all = append(all, groups.Field{Name: name, Values: fields.values[name]}.Candidates()...)
		}
	}
	if isFree(referenceField) {
		all = append(all, groups.Field{Name: referenceField, Values: own.values[referenceField]}.Candidates()...)
	}
	if isFree(lengthField) {
		all = append(all, groups.Field{Name: lengthField, Values: own.values[lengthField]}.Ranges(groups.ByLength)...)
	}
	if isFree(inputField) {
		all = append(all, words.Candidates()...)
	}
	return all
}

// readFields takes a field for a result if two runs do not both give it alike. One run has no such witness, so there its name decides.
func (r *Reader) readFields(p *part, places map[uint32]int, into itemFields) {
	all, describer := r.listItems(p, "", true), r.newDescriber(nil)
	all = slices.DeleteFunc(all, func(l listed) bool { _, wanted := places[l.own.item]; return !wanted })
	describer.readTexts(all, func(listed) bool { return true })
	isResult := map[string]bool{}
	for _, l := range all {
		d := describer.describe(l)
		ofDataset, sides := describer.sets[d.ofDataset], [2]content.Facts{describer.sets[d.ofRun], describer.sets[d.ofOtherRun]}
		for side, facts := range sides {
			for name, value := range facts {
				if _, judged := isResult[name]; !judged {
					isResult[name] = p.baseline.id == p.candidate.id && content.DescribesRun(name)
				}
				if ofDataset[name] == "" && (isResult[name] || sides[1-side][name] != value) {
					into.results[name] = true
				}
			}
		}
		if d.kind != d.otherKind {
			into.results["type"] = true
		}
		// Later sources count before earlier ones, as in content.Gather.
		for _, facts := range []content.Facts{describer.sets[d.ofInput], sides[0], ofDataset} {
			for name, value := range facts {
				into.set(name, places[l.own.item], value)
			}
		}
		for name, value := range describer.labelsOf(d, p.task) {
			into.set(name, places[l.own.item], value)
		}
	}
	unsteady := map[string]bool{}
	for _, of := range []*run{p.baseline, p.candidate} {
		r.eachUnsteady(of, nil, func(field string) { into.results[field], unsteady[field] = true, true })
	}
	for name := range into.results {
		for _, l := range all {
			for side, m := range [2]*member{l.own, l.other} {
				if value := describer.sets[describer.ofMember(m)][name]; value != "" && !unsteady[name] {
					into.ofResults[side].set(name, places[l.own.item], value)
				}
			}
		}
	}
}
