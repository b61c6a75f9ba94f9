package textmetric

// chrF is sacreBLEU's default: character n-grams up to 6, no word n-grams, and recall weighted by β = 2.
func chrF(output, reference *Text) float64 {
	const orders, betaSquared = 6, 4
	got := cached(&output.characters, output.text, nonSpaceCharacters)
	want := cached(&reference.characters, reference.text, nonSpaceCharacters)
	effective := min(orders, len(got), len(want))
	matches := matchingGrams(got, want, effective)
	if matches[0] == 0 {
		return 0
	}
	var precision, recall float64
	for n := 1; n <= effective; n++ {
		precision += float64(matches[n-1]) / float64(gramCount(got, n))
		recall += float64(matches[n-1]) / float64(gramCount(want, n))
	}
	precision, recall = precision/float64(effective), recall/float64(effective)
	return (1 + betaSquared) * precision * recall / (float64(betaSquared*precision) + recall)
}

func nonSpaceCharacters(s string) []rune {
	characters := make([]rune, 0, len(s))
	for _, r := range s {
		if !isSpace(r) {
			characters = append(characters, r)
		}
	}
	return characters
}
