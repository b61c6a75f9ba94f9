package db

import (
	"slices"
	"strings"
)

var (
	knownHigher = strings.Fields(`score correct is_correct accuracy acc acc_norm exact_match em pass passed success pass_rate
		pass_at_1 pass@1 f1 f1_score macro_f1 micro_f1 precision recall auc roc_auc auroc map mrr ndcg reward win_rate
		bleu sentence_bleu chrf meteor bertscore rouge1 rouge2 rougel rouge_l rouge1_f1 rouge2_f1 rougel_f1
		embedding_cosine numbers_retained`)
	knownLower = strings.Fields(`loss log_loss nll perplexity ppl error_rate wer cer ter mae mse rmse brier
		latency latency_ms latency_s latency_seconds duration_ms duration_seconds cost cost_usd`)
)

// KnownDirection returns the direction of a well-known metric name, in any
// letter case, and otherwise Neither. It never guesses from part of a name.
func KnownDirection(name string) Direction {
	name = strings.ReplaceAll(strings.ToLower(name), " ", "_")
	switch {
	case slices.Contains(knownHigher, name):
		return Higher
	case slices.Contains(knownLower, name):
		return Lower
	}
	return Neither
}
