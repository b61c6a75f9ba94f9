package answers

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"evaldb/cmd/evaldb/internal/backend"
	"evaldb/db"
	"evaldb/internal/content"
	"evaldb/internal/conversation"
	"evaldb/internal/secrets"
)

// Accept may refuse an answer, which stops the work. input reads the text of its item.
type Accept func(entry *Entry, answer backend.Answer, input func() (db.Content, error)) error

// arrival is an answer on its way to the cache.
type arrival struct {
	*Entry
	answer backend.Answer
}

// AnswerAll has the backend answer the entries that the cache lacks, and returns how many those were.
// Processes that do the same work take turns, so that the later one finds the answers of the earlier.
func (a *Asker) AnswerAll(label string, work db.Digest, entries []*Entry, accept Accept) (asked int, err error) {
	if len(entries) == 0 {
		return 0, nil
	}
	release, err := a.DB.TakeTurn(db.HashOf(a.Fingerprint.Key(), work.String()), sync.OnceFunc(func() {
		a.Notef("%s: waiting for another process that is asking the same questions, to share its answers", label)
	}))
	if err != nil {
		return 0, err
	}
	defer release()
	if err := a.LookUp(entries); err != nil {
		return 0, err
	}
	if entries = Unanswered(entries); len(entries) == 0 {
		return 0, nil
	}
	if err := a.askAndCache(label, entries, accept); err != nil {
		return 0, err
	}
	return len(entries), a.LookUp(entries)
}

// askAndCache commits answers to the cache as they arrive: each transaction takes all that came during the one before.
// Whatever ends the work, finished items are kept, and a commit that fails ends the work.
func (a *Asker) askAndCache(label string, entries []*Entry, accept Accept) error {
	backlog := 256
	if a.Model != "" { // paid calls must not run far ahead of a disk that may be full
		backlog = max(a.Options.Jobs, 1)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var file sync.Mutex
	var commitErr error
	arrivals := make(chan arrival, backlog)
	kept := 0
	go func() {
		defer stop()
		for first := range arrivals {
			group := []arrival{first}
			for range len(arrivals) {
				group = append(group, <-arrivals)
			}
			file.Lock()
			commitErr = a.DB.WriteFinished(func(tx *db.Tx) error { return a.cacheArrivals(tx, group) })
			file.Unlock()
			if commitErr != nil {
				return
			}
			kept += len(group)
		}
	}()
	err := a.ask(label, entries, &file, func(entry *Entry, answer backend.Answer) error {
		input := func() (db.Content, error) {
			file.Lock()
			defer file.Unlock()
			return a.DB.ReadText(entry.Member.Input)
		}
		if err := accept(entry, answer, input); err != nil {
			return err
		}
		select {
		case arrivals <- arrival{entry, answer}:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return commitErr
		}
		return nil
	})
	close(arrivals)
	<-ctx.Done()
	if commitErr == nil {
		err = cmp.Or(err, a.DB.WriteFinished((*db.Tx).PackLooseTexts))
	}
	if err = cmp.Or(commitErr, err); err != nil && kept > 0 {
		a.Notef("%s: kept %d of the %d answers that were wanted; repeat the command to go on from there", label, kept, len(entries))
	}
	return err
}

// AskUncached hands each answer to deliver, one at a time, and caches none.
func (a *Asker) AskUncached(label string, entries []*Entry, deliver func(*Entry, backend.Answer)) error {
	var lock sync.Mutex
	return a.ask(label, entries, &lock, func(entry *Entry, answer backend.Answer) error {
		lock.Lock()
		defer lock.Unlock()
		deliver(entry, answer)
		return nil
	})
}

// ask reads texts a batch ahead of the backend, holding file while it does.
func (a *Asker) ask(label string, entries []*Entry, file *sync.Mutex, deliver func(*Entry, backend.Answer) error) error {
	progress := a.StartProgress(label, len(entries))
	defer progress.Stop()
	items := make([]backend.Item, len(entries))
	for i, entry := range entries {
		items[i] = entry.item()
	}
	var reading sync.Mutex
	var ahead []entryTexts
	aheadFrom := 0
	return a.Backend.Answer(a.Ctx, backend.Batch{
		Items: items, Options: a.Options, Budget: a.Budget,
		Load: func(i int) (_ backend.LoadedItem, err error) {
			reading.Lock()
			defer reading.Unlock()
			if i < aheadFrom || i >= aheadFrom+len(ahead) {
				file.Lock()
				defer file.Unlock()
				if ahead, err = a.firstTexts(entries[i:]); err != nil {
					return backend.LoadedItem{}, err
				}
				aheadFrom = i
			}
			return a.withTexts(entries[i], items[i], ahead[i-aheadFrom])
		},
		Deliver: func(i int, answer backend.Answer) error {
			progress.Add(1)
			return deliver(entries[i], answer)
		},
		Note: func(format string, args ...any) { a.Note(label + ": " + fmt.Sprintf(format, args...)) },
	})
}

// entryTexts are an entry's input, output and reference, and its conversation or why the file lacks that.
type entryTexts struct {
	texts        []db.Content
	conversation conversation.Conversation
	lacking      db.Content
}

// firstTexts reads the texts of as many of the first entries as make one batch.
func (a *Asker) firstTexts(entries []*Entry) (read []entryTexts, err error) {
	textsOf := func(i int) []*db.Text {
		entry := entries[i]
		first, second := entry.shown()
		if !entry.inField.IsZero() {
			return []*db.Text{entry.Member.Metadata, first, second}
		}
		return []*db.Text{entry.Member.Input, first, second}
	}
	withParts := func(i int) []*db.Text {
		texts := textsOf(i)
		for _, part := range entries[i].parts {
			texts = append(texts, part.Text)
		}
		return texts
	}
	for _, to := range db.TextBatches(len(entries), withParts) {
		parts := make([][]db.Part, to)
		for i := range parts {
			parts[i] = entries[i].parts
		}
		texts, textsErr := a.DB.ReadTextBatch(0, to, textsOf)
		conversations, lacking, err := a.DB.ReadConversations(parts)
		if err = cmp.Or(textsErr, err); err != nil {
			return nil, err
		}
		for i := range to {
			read = append(read, entryTexts{texts[i], conversations[i], lacking[i]})
		}
		return read, nil
	}
	return nil, nil
}

func (a *Asker) withTexts(entry *Entry, item backend.Item, read entryTexts) (backend.LoadedItem, error) {
	texts := read.texts
	input, output, reference := texts[0], texts[1], texts[2]
	full := backend.LoadedItem{Item: item, Text: input.Text, Conversation: read.conversation}
	if !entry.inField.IsZero() {
		full.Text = content.QuestionIn(input.Text)
	}
	for i, text := range texts {
		// A scorer can do without an input that was only ever known by its hash.
		optional := text.State == "" || text.State == db.Declared && (i > 0 || entry.Output != nil || entry.parts != nil)
		if !text.Held() && !optional {
			return full, text.Absent(fmt.Sprintf("a text of item %q", entry.Member.Item))
		}
	}
	if entry.parts != nil && read.conversation == nil {
		return full, read.lacking.Absent(fmt.Sprintf("the conversation of item %q", entry.Member.Item))
	} else if a.makesConversation(entry) && !output.Held() {
		return full, output.Absent(fmt.Sprintf("the output of item %q", entry.Member.Item))
	} else if a.makesConversation(entry) {
		full.Conversation = exchangeOf(full.Text, output.Text)
	}
	if output.Held() {
		full.Output = &output.Text
	}
	if reference.Held() {
		full.Reference = &reference.Text
	}
	return full, nil
}

// RecordsOf returns an answer's findings and proposals as one JSON object, or "" if it has neither.
func RecordsOf(answer backend.Answer) string {
	if answer.Findings == nil && answer.Proposals == nil {
		return ""
	}
	return string(db.JSON(struct {
		Findings  jsontext.Value `json:"findings,omitempty"`
		Proposals jsontext.Value `json:"proposals,omitempty"`
	}{answer.Findings, answer.Proposals}))
}

func (a *Asker) cacheArrivals(tx *db.Tx, group []arrival) error {
	store := func(text string) *db.Text {
		if text == "" {
			return nil
		}
		return tx.StoreLooseText(text)
	}
	answers, mark := make([]*db.Answer, len(group)), a.Fresh.markOrNone()
	for i, got := range group {
		// An item that has only fields is known by its metadata.
		cached := &db.Answer{Key: got.Key, Item: got.Member.Item, Input: cmp.Or(got.Output, got.lastSaid(), got.Member.Input, got.Member.Metadata), Scores: got.answer.Scores,
			Records: store(RecordsOf(got.answer)), Error: store(secrets.FromText(got.answer.Error)), Remarks: store(remarksOf(got.answer)), Unfinished: mark}
		if before := got.Entry.Answer; mark.IsZero() && cached.Error != nil && before != nil && !before.Unfinished.IsZero() {
			cached.Unfinished = db.Owed
		}
		if got.answer.Output != nil {
			cached.Output = tx.StoreLooseText(*got.answer.Output)
		}
		if !a.Scores {
			tx.CacheConversation(cached, got.answer.Conversation)
		}
		answers[i] = cached
	}
	return tx.CacheAnswers(answers)
}
