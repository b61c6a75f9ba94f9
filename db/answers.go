package db

import (
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// Answer is what a producer, scorer or judge said about one item.
type Answer struct {
	// Key hashes the program's fingerprint and all that it was given.
	Key  Digest
	Item string
	// Input is the text that was answered: an item's, or for a scorer an output.
	Input, Output, Records, Error *Text
	Remarks                       *Text // a JSON object of texts
	Conversation, System          *Text // see Tx.CacheConversation
	Scores                        map[string]float64
	CreatedAt                     string
	// Unfinished identifies the command that asked with --fresh, until that command ends. A failure is then Owed.
	Unfinished Digest
}

// Owed marks a failure of a --fresh that has ended. Until the question is answered, no earlier answer may take its place.
var Owed = HashOf("owed by --fresh")

// Answers returns the cached answer for each key, or nil where there is none.
func (d *DB) Answers(keys []Digest) ([]*Answer, error) {
	hexKeys := make([]string, len(keys))
	for i, key := range keys {
		hexKeys[i] = key.String()
	}
	answers := make([]*Answer, len(keys))
	var scan rowScanner
	err := d.EachRow("SELECT wanted.key"+answerSelections()+" FROM json_each(?) wanted CROSS JOIN answers t ON t.key = unhex(wanted.value)",
		[]any{string(JSON(hexKeys))}, func(rows *sql.Rows) error {
			values, err := scan.next(rows)
			if err != nil {
				return err
			}
			cached := loadAnswer(values[1:])
			answers[values[0].(int64)] = &cached.Answer
			if cached.scores != "" && json.Unmarshal([]byte(cached.scores), &cached.Scores) != nil {
				return fmt.Errorf("the cached scores of item %q are damaged", cached.Item)
			}
			return nil
		})
	return answers, err
}

func (a *Answer) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &a.Item},
		{"input_id", PublicHash, &a.Input},
		{"output_id", PrivateText, &a.Output},
		{"records_id", PrivateText, &a.Records},
		{"error_id", PrivateText, &a.Error},
		{"remarks_id", PrivateText, &a.Remarks},
		{"conversation_id", PrivateText, &a.Conversation},
		{"system_id", PrivateText, &a.System},
	}
}

// CachedAnswer is an answer as it is stored.
type CachedAnswer struct {
	Answer
	Damaged bool // as loaded

	scores string
}

// EachAnswer visits the whole cache.
func (d *DB) EachAnswer(visit func(*CachedAnswer) error) error {
	var scan rowScanner
	return d.EachRow("SELECT t.checksum"+answerSelections()+" FROM answers t", nil, func(rows *sql.Rows) error {
		values, err := scan.next(rows)
		if err != nil {
			return err
		}
		a := loadAnswer(values[1:])
		a.Damaged = values[0] != a.checksum() || a.Input == nil
		return visit(a)
	})
}

func answerSelections() string {
	selections := ", t.key, t.scores, t.created_at, t.unfinished"
	for _, c := range new(Answer).cells() {
		selections += ", " + c.selection()
	}
	return selections
}

func loadAnswer(values []any) *CachedAnswer {
	a, rest := &CachedAnswer{}, values[4:]
	a.Key.Scan(values[0])
	a.scores, _ = values[1].(string)
	a.CreatedAt, _ = values[2].(string)
	a.Unfinished.Scan(values[3])
	for _, c := range a.cells() {
		rest = c.load(rest)
	}
	return a
}

// Texts returns the texts that an answer has, its input first.
func (a *Answer) Texts() []*Text {
	return slices.DeleteFunc([]*Text{a.Input, a.Output, a.Records, a.Error, a.Remarks, a.Conversation, a.System}, func(text *Text) bool { return text == nil })
}

// Uses reports whether the answer has one of the texts with these ids.
func (a *Answer) Uses(texts map[int64]bool) bool {
	return slices.ContainsFunc(a.Texts(), func(text *Text) bool { return texts[text.ID] })
}

func (a *CachedAnswer) checksum() int64 {
	var cells encoding
	encodeCells(a.cells(), format1Cells["answers"], &cells, &cells, &cells)
	return checksum(a.Key.String(), a.scores, a.CreatedAt, string(cells))
}

// CacheAnswers adds answers to the cache, in place of any earlier ones to the same questions.
func (tx *Tx) CacheAnswers(answers []*Answer) error {
	cached := make([]*CachedAnswer, len(answers))
	for i, answer := range answers {
		cached[i] = &CachedAnswer{Answer: *answer}
		if cached[i].CreatedAt = Now(); answer.Scores != nil {
			cached[i].scores = string(JSON(answer.Scores))
		}
	}
	return tx.WriteAnswers(cached)
}

// WriteAnswers is CacheAnswers for answers that keep their time.
func (tx *Tx) WriteAnswers(answers []*CachedAnswer) error {
	var items []string
	for _, answer := range answers {
		items = append(items, answer.Item)
	}
	tx.FlushTexts()
	tx.internItems(items)
	for _, answer := range answers {
		args := []any{answer.Key[:], textOrNull(answer.scores), answer.CreatedAt, answer.checksum(), answer.Unfinished.orNull()}
		for _, c := range answer.cells() {
			args = append(args, c.bind(tx))
		}
		tx.Exec(`INSERT OR REPLACE INTO answers (key, scores, created_at, checksum, unfinished, item_id, input_id, output_id, records_id, error_id, remarks_id, conversation_id, system_id)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, args...)
	}
	return tx.Err()
}

// Unfinished sums up the answers that a command with --fresh left behind.
type Unfinished struct {
	Answers     int // that are no failures
	First, Last time.Time
}

// UnfinishedAnswers looks for the answers of either of two commands.
func (d *DB) UnfinishedAnswers(command, other Digest) (u Unfinished, err error) {
	var first, last string
	err = d.ScanRow(`SELECT count(*) FILTER (WHERE error_id IS NULL), coalesce(min(created_at), ''), coalesce(max(created_at), '')
		FROM answers WHERE unfinished IN (?, ?)`, []any{command[:], other[:]}, &u.Answers, &first, &last)
	u.First, _ = time.Parse(timeLayout, first)
	u.Last, _ = time.Parse(timeLayout, last)
	return u, err
}

// HandOverAnswers makes the unfinished answers of one command another's, or with the zero digest no command's.
func (tx *Tx) HandOverAnswers(from, to Digest) error {
	return tx.Exec("UPDATE answers SET unfinished = coalesce(?, iif(error_id IS NULL, NULL, ?)) WHERE unfinished = ?", to.orNull(), Owed[:], from[:])
}

// GivenSince reports whether an answer came between a time and now. One from another machine may be dated later.
func (a *Answer) GivenSince(t time.Time) bool {
	return t.UTC().Format(timeLayout) <= a.CreatedAt && a.CreatedAt <= Now()
}

// Outranks reports whether an answer should take the place of another to the same question, when two caches meet.
// The later one wins, but a failure beats an answer only if --fresh set that answer aside.
func (a *Answer) Outranks(other *Answer) bool {
	counts := func(a *Answer) bool { return a.Error == nil || !a.Unfinished.IsZero() }
	if counts(a) != counts(other) {
		return counts(a)
	}
	return a.CreatedAt > other.CreatedAt
}

// ParamsWithFormerKeys lists the parameters of the steps whose answers format 2 keyed by a rubric, or by a name's last round of --fresh.
func (d *DB) ParamsWithFormerKeys() ([][]byte, error) {
	return Column[[]byte](d, `SELECT params FROM steps WHERE kind = 'score' AND params ->> '$.fingerprint.rubric' IS NOT NULL
		UNION SELECT params FROM (SELECT params, max(params ->> 'round') FROM steps
		                          WHERE kind = 'run' AND params ->> 'round' > 0 GROUP BY name, params ->> 'producer')`)
}
