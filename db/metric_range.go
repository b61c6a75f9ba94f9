package db

import "evaldb/internal/fault"

// Scale is the lowest and the highest value that a judge or a rating can give. Its zero value is unknown.
type Scale struct{ Low, High Number }

// worst is the metric's worst possible value, if that is stated or its scale gives it.
func (m Metric) worst() Number {
	switch {
	case m.Worst.Valid:
		return m.Worst
	case m.Direction == Higher:
		return m.Scale.Low
	case m.Direction == Lower:
		return m.Scale.High
	}
	return Number{}
}

// checkWorst refuses a stated worst value that has no direction to go by, or that a value is beyond.
func (s *Series) checkWorst() error {
	m := s.Metric
	if !m.Worst.Valid {
		return nil
	}
	if m.Direction == Neither {
		return fault.New("metric %q has a worst value, but no direction", m.Name).
			WithHint("Name it with --higher-is-better or --lower-is-better, or with higher_is_better or lower_is_better in a config")
	}
	isBeyond := func(x float64) bool {
		return m.Direction == Higher && x < m.Worst.V || m.Direction == Lower && x > m.Worst.V
	}
	for _, v := range s.Values {
		if v.Weight > 0 && isBeyond(v.Value) {
			return fault.New("metric %q is %g on item %q, which is worse than its stated worst value of %g", m.Name, v.Value, v.Item, m.Worst.V).
				WithHint("Correct the worst value or the direction. If a table has %g for no value, import it with --missing=%[1]g", v.Value)
		}
	}
	if figure := s.Figure.Value; !s.PerItem && figure.Valid && isBeyond(figure.V) {
		return fault.New("metric %q is %g, which is worse than its stated worst value of %g", m.Name, figure.V, m.Worst.V).
			WithHint("Correct the worst value or the direction")
	}
	return nil
}
