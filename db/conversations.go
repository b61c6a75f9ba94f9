package db

import "evaldb/internal/conversation"

// Part is a piece of the conversation behind an output. All that was said is private, a tool's name too.
type Part struct {
	Item                   string
	Repeat, Position, Turn int64
	Role                   conversation.Role
	Kind                   conversation.Kind
	Tool, Text             *Text
	Call                   int64
	Failed                 Number
}

func (p *Part) cells() []Cell {
	return []Cell{
		{"item_id", ItemKey, &p.Item},
		{"repeat", plain, &p.Repeat},
		{"position", plain, &p.Position},
		{"turn", plain, &p.Turn},
		{"role", plain, (*string)(&p.Role)},
		{"kind", plain, (*string)(&p.Kind)},
		{"tool_id", PrivateText, &p.Tool},
		{"text_id", PrivateText, &p.Text},
		{"call", ordinal, &p.Call},
		{"failed", plain, &p.Failed},
	}
}

// StoreConversation stores each part's text, so that one which recurs, such as a system prompt, is stored once.
func (tx *Tx) StoreConversation(item string, repeat int64, c conversation.Conversation) []Part {
	rows := make([]Part, len(c))
	for i, part := range c {
		rows[i] = Part{Item: item, Repeat: repeat, Position: int64(i + 1), Turn: int64(part.Turn), Role: part.Role, Kind: part.Kind,
			Text: tx.StoreText(part.Text), Call: int64(part.Call), Failed: Number{Valid: part.Outcome != conversation.Unknown}}
		if part.Tool != "" {
			rows[i].Tool = tx.StoreText(part.Tool)
		}
		if part.Outcome == conversation.Failed {
			rows[i].Failed.V = 1
		}
	}
	return rows
}

// ReadConversations is the reverse, for one list of rows in order for each conversation.
// Where the file lacks a text, the conversation is nil and its Content says why.
func (d *DB) ReadConversations(lists [][]Part) ([]conversation.Conversation, []Content, error) {
	var texts []*Text
	for _, rows := range lists {
		for _, row := range rows {
			texts = append(texts, row.Tool, row.Text)
		}
	}
	contents, err := d.ReadTexts(texts)
	if err != nil {
		return nil, nil, err
	}
	all, lacking := make([]conversation.Conversation, len(lists)), make([]Content, len(lists))
	for i, rows := range lists {
		for _, row := range rows {
			tool, text := contents[0], contents[1]
			part := conversation.Part{Turn: int(row.Turn), Role: row.Role, Kind: row.Kind, Tool: tool.Text, Text: text.Text, Call: int(row.Call)}
			if row.Failed.Valid {
				part.Outcome = conversation.Worked + conversation.Outcome(row.Failed.V)
			}
			if all[i], contents = append(all[i], part), contents[2:]; !text.Held() {
				lacking[i] = text
			} else if row.Tool != nil && !tool.Held() {
				lacking[i] = tool
			}
		}
		if lacking[i].State != "" {
			all[i] = nil
		}
	}
	return all, lacking, nil
}
