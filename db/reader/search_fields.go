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

func (f columnsOfFacts) of(field string) []string {
	if f.values[field] == nil {
		f.values[field] = make([]string, f.size)
	}
	return f.values[field]
}

func (f columnsOfFacts) set(field string, item int, value string) { f.of(field)[item] = value }

// itemFields tells what an item is from what a run made of it. A group that is chosen by a result differs by that very choice.
type itemFields struct {
	columnsOfFacts
	results, passages map[string]bool
	ofResults         [2]columnsOfFacts // each run's own values
}

// candidatesOf lists the groups that --where can select by what an item is: its fields, its right answer and its input.
func (r *Reader) candidatesOf(s *search) []groups.Candidate {
	none := func() columnsOfFacts { return columnsOfFacts{len(s.items), map[string][]string{}} }
	s.fields = itemFields{none(), map[string]bool{}, map[string]bool{}, [2]columnsOfFacts{none(), none()}}
	fields, own, words := s.fields, none(), groups.Words{Field: inputField}
	// Words are indexed meanwhile.
	type input struct {
		item int
		text string
	}
	const batchSize = 500 // waking a worker for each would take longer than its words
	var batch []input
	inputs := make(chan []input, 64)
	var workers sync.WaitGroup
	var otherWords groups.Words
	for _, index := range []*groups.Words{&words, &otherWords} {
		workers.Go(func() {
			for batch := range inputs {
				for _, in := range batch {
					index.Add(in.item, in.text)
				}
			}
		})
	}
	for i, b := range s.blocks {
		reference := r.referenceOf(b.part)
		addInput := func(id uint32, d content.Description) {
			if at, wanted := s.places[i][id]; wanted && d.Question != "" {
				if batch = append(batch, input{at, d.Question}); len(batch) == batchSize {
					inputs <- batch
					batch = nil
				}
				own.set(lengthField, at, lengthOf(d))
				if s.hasInputs = true; reference == 0 && d.Target != "" {
					own.set(referenceField, at, d.Target)
				}
			}
		}
		if hasQuestions := r.readFields(b.part, s.places[i], fields); hasQuestions {
			r.eachDescription(b.part, false, addInput)
		}
		r.eachReference(reference, func(id uint32, text string) {
			if at, wanted := s.places[i][id]; wanted {
				own.set(referenceField, at, text)
			}
		})
	}
	inputs <- batch
	close(inputs)
	workers.Wait()
	words.Absorb(&otherWords)
	// A name means a field of the metadata first, and then a metric.
	names := content.Facts{}
	for name := range fields.values {
		names[name] = name
	}
	isFree := func(name string) bool {
		_, isField := names.Get(name)
		return !isField && r.perItemSeries(s.blocks[0].baseline, name) == nil && r.perItemSeries(s.blocks[0].candidate, name) == nil
	}
	var makers []func() []groups.Candidate
	for _, name := range slices.Sorted(maps.Keys(fields.values)) {
		if !fields.results[name] && groups.CanBeNamed(name) {
			makers = append(makers, groups.Field{Name: name, Values: fields.values[name], HasPassages: fields.passages[name]}.Candidates)
		}
	}
	if isFree(referenceField) {
		makers = append(makers, groups.Field{Name: referenceField, Values: own.values[referenceField]}.Candidates)
	}
	if lengths := (groups.Field{Name: lengthField, Values: own.values[lengthField]}); isFree(lengthField) {
		makers = append(makers, func() []groups.Candidate { return lengths.Ranges(groups.ByLength) })
	}
	if isFree(inputField) {
		makers = append(makers, words.Candidates)
	}
	made := make([][]groups.Candidate, len(makers))
	for i, maker := range makers {
		workers.Go(func() { made[i] = maker() })
	}
	workers.Wait()
	return slices.Concat(made...)
}

// fact is a value of the field with some number.
type fact struct {
	field int32
	value string
}

// readFields takes a field for a result if two runs do not both give it alike. One run has no such witness, so there its name decides.
// It reports whether any item may have a question.
func (r *Reader) readFields(p *part, places map[uint32]int, into itemFields) (hasQuestions bool) {
	all := slices.DeleteFunc(r.listItems(p, "", true), func(l listed) bool { _, wanted := places[l.own.item]; return !wanted })
	var names numbering[string]
	reader, ofTexts := content.NewFactReader(nil), map[int32][]fact{}
	read := func(object []byte) (facts []fact) {
		facts = make([]fact, 0, len(names.values))
		reader.Each(object, func(name, value string) {
			if field := names.of(name); content.IsPassage(value) {
				into.passages[name] = true
			} else if value != "" && field != 0 {
				facts = append(facts, fact{field, value})
			}
		})
		return facts
	}
	r.eachText(all, func(listed) bool { return true }, func(id int32, text []byte) { ofTexts[id] = read(text) })
	factsOf := func(m *member) []fact {
		facts, held := ofTexts[m.metadata]
		if !held && m.keptFields != 0 {
			return read([]byte(r.words.value(m.keptFields)))
		}
		return facts
	}
	var columns [][]string    // by the number of a field
	isOwn := map[int32]bool{} // some run gives it, and its dataset does not
	for _, l := range all {
		item, ofDataset, sides := places[l.own.item], factsOf(l.ofDataset), [2][]fact{factsOf(l.own), factsOf(l.other)}
		for side, facts := range sides {
			if side == 1 && l.own.metadata == l.other.metadata && l.own.keptFields == l.other.keptFields {
				break
			}
			for at, f := range facts {
				if slices.ContainsFunc(ofDataset, func(other fact) bool { return other.field == f.field }) {
					continue
				}
				others := sides[1-side]
				if isOwn[f.field] = true; !(at < len(others) && others[at] == f) && !slices.Contains(others, f) {
					into.results[names.value(f.field)] = true
				}
			}
		}
		// Later sources count before earlier ones, as in content.Gather.
		for _, facts := range [][]fact{ofTexts[l.inputWithFields()], sides[0], ofDataset} {
			for _, f := range facts {
				for int(f.field) > len(columns) {
					columns = append(columns, into.of(names.values[len(columns)]))
				}
				columns[f.field-1][item] = f.value
			}
		}
		r.eachLabel(description{kind: l.kind(), cluster: l.cluster(), split: l.split}, p.task, func(name, value string) { into.set(name, item, value) })
		if l.other.kind != 0 && l.other.kind != l.kind() {
			into.results["type"] = true
		}
		hasQuestions = hasQuestions || l.own.input != 0 || l.other.input != 0
	}
	unsteady := map[string]bool{}
	for _, of := range []*run{p.baseline, p.candidate} {
		r.eachUnsteady(of, nil, func(field string) { into.results[field], unsteady[field] = true, true })
	}
	for field := range isOwn {
		if name := names.value(field); p.baseline.id == p.candidate.id && content.DescribesRun(name) {
			into.results[name] = true
		}
	}
	for _, l := range all[:len(all)*oneIf(len(into.results) > 0)] {
		for side, m := range [2]*member{l.own, l.other} {
			for _, f := range factsOf(m) {
				if name := names.value(f.field); into.results[name] && !unsteady[name] {
					into.ofResults[side].set(name, places[l.own.item], f.value)
				}
			}
		}
	}
	return hasQuestions || slices.ContainsFunc(names.values, content.MayBeQuestion)
}
