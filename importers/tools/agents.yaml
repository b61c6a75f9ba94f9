# Benchmarks of agents.

- tool: tau-bench
  signature: [task_id reward traj trial|info|info.*]
  columns: {id: task_id, input: info.task.instruction, conversation: traj, error: info.error, repeat: trial}
  higher_is_better: reward
  drop: [info.reward_info*, info.traceback]
  caveat: it counts a crash as a failure, which here has no value; for its pass^k, compare with --reduce pass^K

- &tau2
  tool: tau2-bench
  signature: [simulations.task_id simulations.termination_reason simulations.trial]
  rows: simulations
  columns: {id: task_id, input: scenario, conversation: messages, error: error, repeat: trial}
  higher_is_better: reward
  lower_is_better: agent_cost
  drop: [id, reward_info*]
  about: |
    {
      name: (if $root != $path or (.simulations | not) and ($path | stem) == "results" then run_name(.info.agent_info.llm; .info.environment_info.domain_name) else null end),
      task: .info.environment_info.domain_name,
      settings: {model: .info.agent_info.llm, user_model: .info.user_info.llm},
      scenarios: (.tasks // [] | map({key: (.id | tostring), value: .user_scenario.instructions}) | from_entries),
      files: (if .simulations then null else ["simulations/*.json"] end)
    }
  each: |
    {
      scenario: $about.scenarios[.task_id | tostring],
      reward: (.reward_info.reward // .reward),
      explanation: ([.reward_info.nl_assertions[]?.justification | strings] | if . == [] then null else join("\n") end),
      error: (if .termination_reason == "infrastructure_error" then .termination_reason else null end)
    }
  caveat: for its pass^k, compare with --reduce pass^K

- <<: *tau2
  signature: [simulation_index.task_id info.environment_info.domain_name]
  rows: simulation_index

# A trial that ran out of time is still tested, and counts.
- tool: Terminal-Bench
  signature: [results.task_id results.is_resolved resolved_ids|n_resolved]
  rows: results
  columns: {id: task_id, input: instruction, error: error}
  higher_is_better: resolved
  drop: [id, is_resolved, trial_name, recording_path, parser_results*, '*_at']
  own_fields: failure_mode
  repeats: true
  about: |
    (first(read("run_metadata.json")) // {}) as $run | {
      name: run_name([$run.agent_name, $run.model_name]; $run.dataset_name),
      settings: ($run | {model: .model_name, agent: .agent_name, dataset_name, dataset_version}),
      headline: {resolved: .accuracy},
      skip: ["run_metadata.json", (.resolved_ids[]?, .unresolved_ids[]? | name_pattern)]
    }
  each: |
    {resolved: .is_resolved, error: (if .is_resolved == null then "no test result: \(.failure_mode)" else null end)}
  caveat: it counts a trial with no test result as unresolved, which here has no value

# A job's file has a run for each agent, model and dataset. The checksum covers a task's instruction and its tests.
- tool: Harbor
  signature: [n_total_trials stats.evals, task_name trial_name task_checksum agent_info.name]
  rows: .
  columns: {id: task_name, input: task_checksum, conversation: trajectory, error: error}
  conversation_files: true
  higher_is_better: [reward, scores.reward]
  lower_is_better: cost_usd
  metric: [scores.*]
  repeats: true
  about: |
    def key: [.agent_info.name, .agent_info.model_info.name // empty, .source // "adhoc"] | join("__");
    def trial($file): {key: key, trial_name, started_at, row: (
      {task_name, task_checksum, exception: .exception_info.exception_type, trajectory: (first(glob($file | folder | literal + "/agent/trajectory.json")) // null)} +
      (.agent_result // {} | {cost_usd, n_input_tokens, n_output_tokens}) +
      if .reward_valid == false or (.verifier_result.rewards | length) == 0 then {error: (.exception_info.exception_type // "no reward")}
      else .verifier_result.rewards | scores end | present)};
    (if .stats then "" else "../" end) as $job
    | [if .stats or ($path | ltrimstr($root + "/") | . != $path and contains("/")) then glob($job + "*/result.json") | [., load] else [$path, .] end
      | .[0] as $file | .[1] | select(.trial_name) | trial($file)] as $trials
    | .stats.evals // ($trials | map({(.key): {}}) | add) | length as $runs | to_entries[]
    | .key as $key | ($key | split("__")) as $parts | .value
    | ([.reward_stats[]?[][], .exception_stats[]?[] | {(.): true}] | add) as $listed
    | {
      name: run_name($parts[:-1]; $parts[-1]),
      settings: {agent: $parts[0], model: $parts[1:-1][0], dataset: $parts[-1]},
      headline: (.metrics[0] | if .mean then {reward: .mean} end),
      rows: ($trials | map(select($runs == 1 or $listed[.trial_name] or .key == $key)) | sort_by(.started_at, .trial_name) | map(.row)),
      skip: [$job + ("config.json", "lock.json", ($trials[].trial_name | name_pattern)), (select($job != "") | "*")]
    }
  caveat: its older versions count a trial with no reward as 0, which here has no value

# Each instance has a file, and often a folder. Whether it was resolved is in SWE-bench's report, which SWE-agent keeps as results.json.
- &swe-agent
  tool: SWE-agent
  signature: [history.role history.agent|history.message_type|trajectory.action]
  rows: .
  columns: {id: instance_id, input: problem, output: submission, conversation: trajectory, error: error}
  conversation_files: true
  higher_is_better: resolved
  lower_is_better: cost_usd
  about: |
    def instance: split("/")[-1] | sub("(\\.traj)?(\\.json)?(\\.gz|\\.zst)?$"; "");
    ($path | instance) as $own | (($path | folder | . != $root and endswith("/" + $own)) and $root != $path) as $nested
    | ($path | folder | if $nested then folder end) as $run | ($run | literal) as $within
    | [if $root == $path then $path else glob($within + (if $nested then "/*/*" else "/*" end) + ($path | split("/")[-1] | ltrimstr($own) | literal)) end] as $files
    | (first(select($root != $path) | read($within + "/results.json") | objects | select(.resolved_ids // .resolved | arrays)) // null) as $report
    | ($report | [
        (.unresolved_ids[]?, .empty_patch_ids[]? | {key: ., value: {resolved: false}}),
        (.error_ids[]? | {key: ., value: {error: "the harness wrote no report"}}),
        ((.resolved_ids // .resolved)[]? | {key: ., value: {resolved: true}})] | from_entries) as $outcomes
    | [$files[] | . as $file | load | objects | select(.history // .messages | arrays) | {key: (.instance_id // ($file | instance) | tostring), value: {
        trajectory: $file, submission: .info.submission, exit_status: .info.exit_status,
        problem: (.replay_config | if type == "string" then fromjson end | .problem_statement.text),
        cost_usd: (.info.model_stats.instance_cost | if . == 0 then null end),
        resolved: (if $report.resolved then false else null end)}}] as $found
    | ($found | map({(.key): true}) | add) as $seen
    | {
      name: (if $root == $path then $own else $run | split("/")[-1] end),
      rows: [$found[], ($outcomes | keys[] | select($seen[.] | not) | {key: .}) | {instance_id: .key} + .value + $outcomes[.key] | present],
      skip: [select($root != $path) | ($files[] | if $nested then folder end | literal), $within + ("/preds.json", "/all_preds.jsonl", (select($report) | "/results.json"))]
    }

- <<: *swe-agent
  tool: mini-swe-agent
  signature: [messages.role info.exit_status info.mini_version|trajectory_format]

# A trajectory names no task and has no reward. Its file names it, or its folder if the file has the usual name.
- tool: ATIF
  signature: [schema_version agent.name steps.step_id steps.source]
  rows: .
  columns: {id: id, conversation: trajectory}
  conversation_files: true
  lower_is_better: cost_usd
  about: |
    def task: if stem == "trajectory" then folder | rtrimstr("/agent") | split("/")[-1] else stem | rtrimstr(".trajectory") end;
    ($path | folder | rtrimstr("/agent")) as $own
    | ($root != $path and ($path | stem | split(".")[0] == "trajectory") and ($own | startswith($root + "/"))) as $nested
    | (if $nested then $own else $path end | folder) as $run
    | (if $root == $path then $path | literal else ($run | literal) + (if $nested then "/*" + ($path | folder | ltrimstr($own)) + "/trajectory.json" else "/*.json" end) end) as $pattern
    | [glob($pattern) | . as $file | first(load) | objects | select(.schema_version | strings | startswith("ATIF"))
      | {file: $file, is_continued: (.continued_trajectory_ref != null), cost_usd: .final_metrics.total_cost_usd, parts: [
        .continued_trajectory_ref, .steps[]?.observation.results[]?.subagent_trajectory_ref[]?.trajectory_path | strings | ($file | folder) + "/" + . | select(. != $file)]}] as $all
    | ([{($all[].parts[]): true}] | add) as $parts
    | {
      name: (if $root == $path then $path | task else $run | split("/")[-1] end),
      settings: {agent: .agent.name, model: .agent.model_name},
      rows: [$all[] | select($parts[.file] | not) | {id: (.file | task), trajectory: .file, cost_usd: (if .is_continued then null else .cost_usd end)} | present],
      skip: [$all[] | (.file | rtrimstr(".json") | literal + (".json", ".*.json")), (.parts[] | literal)]
    }

# Episodes of one task are alike. With one task, the figure is of that task alone, and its episodes are independent.
- tool: LeRobot
  signature: [per_task.task_group per_task.metrics.successes, per_episode.episode_ix aggregated.pc_success]
  rows: .
  columns: {id: episode, cluster: cluster}
  higher_is_better: [success, sum_reward, max_reward]
  about: |
    (.overall // .aggregated) as $all | (.per_task | length) as $tasks | {
      name: (if ($path | stem) == "eval_info" and $root == $path then $path | split("/")[-2] else null end),
      headline: {success: ($all.pc_success | if . then . / 100 end), sum_reward: $all.avg_sum_reward, max_reward: $all.avg_max_reward},
      rounding: 1e-6,
      rows: [
        (.per_episode[]? | {episode: (if .seed then "seed-\(.seed)" else .episode_ix end), success, sum_reward, max_reward}),
        (.per_task[]? | "\(.task_group)/\(.task_id)" as $task | .metrics | range(.successes | length) as $i
          | {episode: "\($task)/\($i)", success: .successes[$i], sum_reward: .sum_rewards[$i], max_reward: .max_rewards[$i]}
          + if $tasks > 1 then {cluster: $task} else {} end)
        | present
      ]
    }
