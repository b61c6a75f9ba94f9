package extract

import "testing"

// The replies are model-written.
func TestAReplyNamesOneCategoryOrNone(t *testing.T) {
	categories := NewCategories([]string{"wrong_tool", "tool", "Gave up", "other", "other category", "überlang"})
	for reply, want := range map[string]string{
		"wrong_tool": "wrong_tool",
		"It took the other tool.\nCategory: Wrong tool":       "wrong_tool",
		"**Category:** `gave-up`":                             "Gave up",
		`{"category": "tool", "reason": "no other fits"}`:     "tool",
		"Of wrong_tool, gave up or other:\nCategory: other":   "other",
		"Category: gave up, because no other tool would work": "Gave up",
		"Category: other category":                            "other category",
		"Verdict: Überlang":                                   "überlang",

		"It is hard to say.":                    "",
		"Category: none":                        "",
		"Category: not wrong_tool":              "",
		"Category: tools":                       "",
		"Category: wrong_tool, gave up":         "",
		"Category: wrong_tool and other":        "",
		"Category: other (or perhaps gave up)":  "",
		"Categories:\n- wrong_tool\n- other":    "",
		"It failed twice.\nwrong_tool\ngave up": "",
		"Category: other\nCategory: gave up":    "",
		`{"category": ["other", "gave up"]}`:    "",
	} {
		if got, err := categories.Read(reply); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v; want %q", reply, got, err, want)
		}
	}
}
