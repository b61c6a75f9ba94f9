package metricname

import "strings"

// Terms are spelt without separators, and without a number at their end.
var terms = termsOf(map[term]string{
	{sense: Higher, firm: true}: `accuracy accuracies acc accnorm exactmatch f1 f2 fscore fmeasure precision recall specificity auc roc auroc auprc rocauc prauc
		mrr ndcg hitrate reciprocalrank reciprank bleu sacrebleu chrf meteor rouge rougel rougelsum bertscore bleurt cider iou miou dice psnr ssim pesq stoi
		mcc matthews kappa r2 rsquared spearman spearmanr pearson pearsonr ari nmi silhouette vmeasure jaccard
		faithfulness groundedness relevancy correctness helpfulness coherence fluency completeness conciseness
		answerrelevance contextrelevance answersimilarity semanticsimilarity embeddingcosine numbersretained winrate passrate successrate solverate completionrate passat`,
	{sense: Lower, firm: true}: `wer cer mae mse rmse mape smape rmsle brier logloss nll perplexity ppl ece fid lpips fpr fnr eer latency ttft noisesensitivity
		failedcalls repeatedcalls errorrate failurerate hallucinationrate abserr abserror absoluteerror percentageerror squarederror editdistance
		inferencetime responsetime generationtime gentime executiontime processingtime retrievaltime totaltime timetaken walltime`,
	{sense: Higher}: `score correct pass passed success succeeded successful reward resolved solved em map ap rr hit hits match win
		sensitivity comet relevance quality clarity factuality`,
	{sense: Lower}:                  `loss cost ter elapsed runtime durationms durationseconds`,
	{sense: Undirected, firm: true}: `toxicity hallucination misuse`,
	{sense: Undirected}:             `tokens tokencount rating bias`,
})

var (
	// qualifiers leave a term's meaning as it is.
	qualifiers = setOf(`is was at k top mean avg average median overall total final sum macro micro weighted balanced norm normalized strict loose soft fuzzy
		train training val valid validation dev test eval evaluation cv best main answer response output task episode sentence corpus word char character token
		retrieval context rag generation inference llm judge grader evaluator model exact numeric value score rate pct percent percentage all none sample samples
		ms s sec secs seconds time usd dollars p f r l v input prompt completion`)
	// blockers make a name that of something else: a count, a spread, a limit, a difference or a right answer.
	blockers = setOf(`n num number count counts std stdev stddev sd se sem stderr var variance ci lower upper low high margin min max minimum maximum
		threshold limit budget target expected required possible gold true actual ground gt ref reference pred predicted prob probs proba probability confidence conf
		delta diff difference drop gap gain change improvement reduction ratio rank weight weights id index idx pvalue
		per`)
	// remarks follow a term to say something about it, or to count its failures.
	remarks = setOf(`reason reasons reasoning explanation justification rationale comment comments note notes feedback name type label definition
		error errors no false fail failed failures wrong incorrect missing skipped`)
	// negations turn the term that follows into something else.
	negations = setOf(`not non no neg negative inverse false`)
	// surelyOther are the words that no score has in its name.
	surelyOther = setOf(`n num number std stdev stddev sd se sem stderr variance ci threshold limit budget prob probs proba probability confidence conf logit
		id index idx pvalue seed lr learning size`)
	// settings hold what a run was given, as in config.precision.
	settings = setOf(`config configs args arguments params parameters hparams hyperparameters settings options thresholds weights`)
	// unjudged are numbers called a score that say how sure a model or search was.
	unjudged = setOf(`bm rrf rerank reranker retriever logit anomaly decision y z top`)
	// unwanted are things whose success only some people hope for.
	unwanted = setOf(`attack attacks attacker jailbreak injection exploit adversarial bypass`)
	// tallies are counted in a summary, as in correct: 85.
	tallies = setOf(`correct pass passed success succeeded successful resolved solved hit hits match win tokens tokencount`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func termsOf(spellings map[term]string) map[string]term {
	all := map[string]term{}
	for t, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			all[word] = t
		}
	}
	return all
}
