package main

func writingDemo() demo {
	return demo{unpack: embedded("writing"), steps: []demoStep{
		step("Ten drafts (model-written, like every text here), what was published, and three systems' edits.", "repro"),
		step("By F0.5 against the published edits, bold is ahead.", "compare checker careful bold --metric edit_f05"),
		step("But the scorecard looks at every document, and shows the edit that rules it out.", "scorecard --checks"),
		step("Each count of harm leads to its proposal and the rule that fired.", "query harms run=bold"),
		step("What became of each proposal? Only a person rejects; the rest is read from the published text.", "query proposals run=bold item=refunds"),
		step("What nobody has decided goes to a reviewer, who fills it in. Then: evaldb import review.csv", "export proposals bold review.csv"),
	}}
}
