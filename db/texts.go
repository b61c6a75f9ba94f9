package db

import (
	"crypto/sha256"
	"database/sql"
	"iter"
	"slices"
	"strings"

	"evaldb/internal/fault"
	"evaldb/internal/secrets"
)

// MaxTextSize is the largest single text that a file holds.
const MaxTextSize = 64 << 20

// ShortestDistinctText is the size below which two items have the same text by chance, as with "yes" or "42".
const ShortestDistinctText = 8

// TextState says whether a file holds a text, and if not, why.
type TextState string

const (
	Packed    TextState = "packed"
	Loose     TextState = "loose"
	Declared  TextState = "declared" // another tool gave only its hash
	Withheld  TextState = "withheld"
	Forgotten TextState = "forgotten"
)

// Text refers to a text in one file. A nil *Text is no text at all.
type Text struct {
	ID   int64
	Hash Digest // zero where a shared copy withholds it
	Size int64  // in bytes; 0 where the file lacks the text

	hasCRLF bool // known only in the transaction that stores it
}

// Content is a text as read from a file.
type Content struct {
	Text  string
	State TextState // empty where there is no text at all
}

// Held reports whether the file has the text itself.
func (c Content) Held() bool { return c.State == Packed || c.State == Loose }

// Absent is the error for a text that is not held. subject says which, such as `the text of item "a"`.
func (c Content) Absent(subject string) *fault.Error {
	switch c.State {
	case Withheld:
		return &fault.Error{Message: subject + " is withheld", Hint: "Merge a file that has its text, or import its source again"}
	case Forgotten:
		return &fault.Error{Message: subject + " is forgotten", Hint: "To go on without it, delete the item from its source and import that as a new version"}
	}
	return &fault.Error{Message: subject + " is not in the database", Hint: "Import its source with the texts"}
}

// ReadTexts returns the contents of texts, in their order. Within a
// transaction it sees the texts that the transaction stored.
func (d *DB) ReadTexts(texts []*Text) ([]Content, error) {
	if d.tx != nil {
		d.tx.FlushTexts()
	}
	ids := make([]int64, len(texts))
	for i, text := range texts {
		if text != nil {
			ids[i] = text.ID
		}
	}
	contents := make([]Content, len(texts))
	err := d.Read(func() error {
		// In pack order, each pack is decoded once however small the cache.
		return d.EachRow(`SELECT wanted.key, t.state, t.pack_id, t.start, t.size, l.body
			FROM json_each(?) wanted CROSS JOIN texts t ON t.id = wanted.value
			LEFT JOIN loose_texts l ON l.text_id = t.id ORDER BY t.pack_id`, []any{string(JSON(ids))}, func(rows *sql.Rows) error {
			var index int
			var state string
			var pack, start, size sql.NullInt64
			var loose sql.NullString
			if err := rows.Scan(&index, &state, &pack, &start, &size, &loose); err != nil {
				return err
			}
			contents[index] = Content{loose.String, TextState(state)}
			if TextState(state) != Packed {
				return nil
			}
			packed, err := d.cachedPack(pack.Int64)
			if err == nil {
				contents[index].Text, err = slicePack(packed, pack.Int64, start.Int64, size.Int64)
			}
			return err
		})
	})
	return contents, err
}

// ReadText returns one text's content. ReadTexts is far quicker for many.
func (d *DB) ReadText(text *Text) (Content, error) {
	contents, err := d.ReadTexts([]*Text{text})
	return contents[0], err
}

// TextBatches splits the indexes of n items into runs whose texts, given by
// textsOf, come to a bounded size, so that a corpus never has to fit in memory.
func TextBatches(n int, textsOf func(i int) []*Text) iter.Seq2[int, int] {
	const maxBytes, maxItems = 4 << 20, 2000
	return func(yield func(from, to int) bool) {
		from, bytes := 0, int64(0)
		for i := range n {
			for _, text := range textsOf(i) {
				if text != nil {
					bytes += text.Size
				}
			}
			if i+1 == n || i+1-from == maxItems || bytes >= maxBytes {
				if !yield(from, i+1) {
					return
				}
				from, bytes = i+1, 0
			}
		}
	}
}

// ReadTextBatch reads the texts of the items from one index up to another. Each has equally many.
func (d *DB) ReadTextBatch(from, to int, textsOf func(i int) []*Text) ([][]Content, error) {
	var texts []*Text
	for i := from; i < to; i++ {
		texts = append(texts, textsOf(i)...)
	}
	contents, err := d.ReadTexts(texts)
	return slices.Collect(slices.Chunk(contents, len(texts)/(to-from))), err
}

// textWriter is a transaction's state for storing texts.
type textWriter struct {
	known    map[Digest]*knownText
	lastID   int64
	hadTexts bool // if not, known is complete and lookups are skipped
	rows     *batch
	pack     openPack
	pending  []pendingPack
}

type knownText struct {
	Text
	state TextState
}

// StoreText stores content once, compressed in a shared pack. A failure sticks
// to the transaction; see Err. Forgotten text stays forgotten; see Written.
func (tx *Tx) StoreText(content string) *Text {
	return tx.store(content, Packed)
}

// StoreError stores why something failed, without the keys and passwords that such messages quote.
func (tx *Tx) StoreError(message string) *Text { return tx.StoreText(secrets.FromText(message)) }

// StoreLooseText is StoreText without the cost of rewriting a pack, for many
// small transactions. PackLooseTexts packs such texts later.
func (tx *Tx) StoreLooseText(content string) *Text { return tx.store(content, Loose) }

// DeclareText refers to a text by its hash alone.
func (tx *Tx) DeclareText(hash Digest) *Text { return tx.AbsentText(hash, Declared) }

// AbsentText refers to a text that the file may lack, for the reason that state gives. The zero hash makes a new one.
func (tx *Tx) AbsentText(hash Digest, state TextState) *Text {
	text, found := tx.lookUpText(hash)
	if !found {
		text.state = state
		tx.writer.rows.add(text.ID, hash.orNull(), string(state), nil, nil, nil)
	}
	return &text.Text
}

func (tx *Tx) store(content string, state TextState) *Text {
	if len(content) > MaxTextSize {
		tx.Fail(fault.New("a text of %d MiB is above the limit of %d MiB", len(content)>>20, MaxTextSize>>20).
			WithHint("Split the item"))
		return &Text{}
	}
	text, found := tx.lookUpText(sha256.Sum256([]byte(content)))
	text.Size, text.hasCRLF = int64(len(content)), strings.Contains(content, "\r\n")
	if found && text.state == Forgotten && len(content) < ShortestDistinctText {
		tx.written.Revived, text.state = append(tx.written.Revived, text.ID), Withheld
	} else if found && text.state == Forgotten {
		tx.written.refuse(content)
	}
	if found && text.state != Declared && text.state != Withheld {
		return &text.Text
	}
	if text.state = state; tx.rehearsal != nil {
		if tx.rehearsal.texts != nil {
			tx.rehearsal.texts[text.Hash] = content
		}
		return &text.Text
	}
	var pack, start any
	if state == Packed {
		pack, start = tx.appendToPack(content)
	}
	if found {
		tx.FlushTexts()
		tx.Exec("UPDATE texts SET state = ?, pack_id = ?, start = ?, size = ? WHERE id = ?", string(state), pack, start, len(content), text.ID)
	} else {
		tx.writer.rows.add(text.ID, text.Hash[:], string(state), pack, start, int64(len(content)))
	}
	if state == Loose {
		tx.FlushTexts()
		tx.Exec("INSERT INTO loose_texts (text_id, body) VALUES (?, ?)", text.ID, append([]byte{}, content...))
	}
	return &text.Text
}

// lookUpText finds a text by hash, or reserves an id for it. The zero hash is always new.
func (tx *Tx) lookUpText(hash Digest) (text *knownText, found bool) {
	w := &tx.writer
	if w.known == nil {
		w.known = map[Digest]*knownText{}
		tx.Find("SELECT coalesce(max(id), 0) FROM texts", nil, &w.lastID)
		w.hadTexts = w.lastID > 0
		w.rows = tx.newBatch("texts (id, sha256, state, pack_id, start, size)", "(?, ?, ?, ?, ?, ?)")
	}
	if text, found = w.known[hash]; found {
		return text, true
	}
	text = &knownText{Text: Text{Hash: hash}}
	if !hash.IsZero() {
		w.known[hash] = text
		found = w.hadTexts && tx.Find("SELECT id, state FROM texts WHERE substr(sha256, 1, 4) = ? AND sha256 = ?",
			[]any{hash[:4], hash[:]}, &text.ID, &text.state)
	}
	if !found {
		w.lastID++
		text.ID = w.lastID
	}
	return text, found
}

// FlushTexts writes pending rows of texts, so that others can refer to them.
func (tx *Tx) FlushTexts() {
	if tx.writer.rows != nil {
		tx.writer.rows.flush()
	}
}

// PackLooseTexts moves every loose text into packs.
func (tx *Tx) PackLooseTexts() error {
	ids, err := Column[int64](tx.DB, "SELECT text_id FROM loose_texts ORDER BY text_id")
	if err != nil {
		return err
	}
	for _, id := range ids {
		var body string
		if tx.Find("SELECT body FROM loose_texts WHERE text_id = ?", []any{id}, &body) {
			pack, start := tx.appendToPack(body)
			tx.Exec("UPDATE texts SET state = 'packed', pack_id = ?, start = ? WHERE id = ?", pack, start, id)
		}
	}
	return tx.Exec("DELETE FROM loose_texts")
}
