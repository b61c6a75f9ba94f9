package main

func summariesDemo() demo {
	return demo{unpack: embedded("summaries"), steps: []demoStep{
		step("From raw transcripts (model-written, like every text here) to scored runs, as evaldb.yaml says.", "repro"),
		step("A real win: both saw the same inputs, and the gap is no accident.", "compare lead centroid"),
		step("Results made elsewhere come in as a table.", "import chatbot.jsonl --on dialogue"),
		step("Score them the same way.", "score chatbot --reference gold --metric rougeL_f1"),
		step("Inconclusive: it looks better, but five items cannot show that.", "compare centroid chatbot --metric rougeL_f1"),
		step("A refusal: one run saw the raw text and the other the cleaned text.", "compare lead-raw centroid").exiting(statusNotComparable),
		step("Where did one number come from?", "trace chatbot choir --metric rougeL_f1"),
		step("The recommendation, by rules fixed beforehand, on items held out.", "scorecard --checks"),
	}}
}
