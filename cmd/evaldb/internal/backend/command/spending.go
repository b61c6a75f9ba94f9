package command

import "evaldb/cmd/evaldb/internal/backend"

// spending holds a program that reports its cost to the budget. A program may read all its requests
// before it answers one, so the only way to hold it back is to send it no more than can be paid for.
type spending struct {
	budget       *backend.Budget // may be nil
	left, failed int
	answered     bool
	dearest      float64
}

// affordable says how many requests to send next, taking each to be as dear as the dearest so far.
func (s *spending) affordable() int {
	switch {
	case s.budget == nil || s.budget.Limit == nil || s.answered && s.dearest == 0:
		return s.left
	case s.dearest == 0:
		return min(s.left, s.failed+1)
	}
	spent, _, _ := s.budget.Spent()
	return int(min(float64(s.left), max(1, (*s.budget.Limit-spent)/s.dearest)))
}

// counting adds to deliver the counting of costs. It stops the work once the budget is spent.
func (s *spending) counting(deliver func(int, backend.Answer) error) func(int, backend.Answer) error {
	return func(i int, answer backend.Answer) error {
		if s.left--; answer.Error == "" {
			s.answered = true
		} else {
			s.failed++
		}
		dollars, reported := answer.Scores[backend.Cost]
		if !reported || s.budget == nil {
			return deliver(i, answer)
		}
		s.dearest = max(s.dearest, dollars)
		s.budget.Spend(dollars, true)
		if err := deliver(i, answer); err != nil || s.left == 0 {
			return err
		}
		return s.budget.Check()
	}
}
