package stats

// Holm adjusts p-values, given in rising order, so that the chance of any false alarm among them stays within alpha.
func Holm(sorted []float64) []float64 {
	adjusted, highest := make([]float64, len(sorted)), 0.0
	for i, p := range sorted {
		highest = max(highest, p*float64(len(sorted)-i))
		adjusted[i] = min(highest, 1)
	}
	return adjusted
}

// BenjaminiHochberg adjusts them so that the expected share of false alarms among the findings stays within alpha.
func BenjaminiHochberg(sorted []float64) []float64 {
	adjusted, lowest := make([]float64, len(sorted)), 1.0
	for i := len(sorted) - 1; i >= 0; i-- {
		lowest = min(lowest, sorted[i]*float64(len(sorted))/float64(i+1))
		adjusted[i] = lowest
	}
	return adjusted
}
