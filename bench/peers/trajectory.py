"""The metrics of `evaldb analyze`, computed with pyarrow and NumPy.

Usage: trajectory.py FOLDER [--no-intervals]

Prints a JSON object of metric: [value, ci_low, ci_high]. It takes actions as
positions and the last dimension as the gripper, and expects every episode to
move for at least 5 steps. Batch-only metrics get evaldb's bootstrap, with its
shortcuts: 250 resamples, 128 groups of episodes, and 6 axes for diversity.
Means get a normal interval. Unlike evaldb, it hashes and stores nothing, and
its entropy intervals take the bins as given.
"""
import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds

BINS, RESAMPLES, GROUPS = 50, 250, 128


def load(folder):
    columns = ["episode_index", "frame_index", "timestamp", "action", "observation.state"]
    table = ds.dataset(sorted(map(str, folder.glob("data/**/*.parquet")))).to_table(columns=columns)
    episode, frame, times = (table[name].to_numpy() for name in columns[:3])
    actions, states = (table[name].combine_chunks().flatten().to_numpy().reshape(len(table), -1) for name in columns[3:])
    order = np.lexsort((frame, episode))
    if (np.diff(order) != 1).any():
        episode, times, actions, states = episode[order], times[order], actions[order], states[order]
    cuts = np.flatnonzero(np.diff(episode)) + 1
    return times, actions, states, [slice(*ends) for ends in zip([0, *cuts], [*cuts, len(table)])]


def norms(x):
    return np.sqrt(np.einsum("ij,ij->i", x, x))


def detect_grippers(actions, low, high):
    u = (actions - low) / np.where(high - low < 1e-8, np.nan, high - low)
    return np.flatnonzero((((u < 0.2) | (u > 0.8)).mean(0) >= 0.65) & (((u > 0.3) & (u < 0.7)).mean(0) <= 0.10))


def closed(gripper):
    if np.ptp(gripper) < 1e-8:
        return np.zeros(len(gripper), bool)
    u = (gripper - gripper.min()) / np.ptp(gripper)
    return u < 0.5 if (u < 0.3).sum() > (u > 0.7).sum() else u > 0.5


def episode_metrics(t, a, state, grippers):
    gaps, moves = np.diff(t), np.diff(a, axis=0)
    dt = np.median(gaps)
    v = moves[:, :-1] / dt
    dv = np.diff(v, axis=0)
    jerk, peak = norms(np.diff(dv, axis=0)) / dt**2, norms(v).max()
    speed = norms(np.delete(moves, grippers, axis=1))
    grips = [closed(a[:, dim]) for dim in grippers]
    metrics = {
        "timestamp_jitter_cv": gaps.std() / gaps.mean(),
        "timestamp_dropout_rate": (gaps > 3 * dt).mean(),
        "ldlj": -np.log((t[-1] - t[0]) ** 3 / peak**2 * (jerk @ jerk) * dt),
        "jerk_spike_rate": (jerk > 5 * np.median(jerk)).mean(),
        "velocity_discontinuity_rate": (norms(dv) > 0.2 * peak).mean(),
        "action_state_divergence": norms((a - state)[:, :-1]).mean(),
        "contact_density": np.any([np.append(False, speed < 0.08 * speed.max()), *grips], axis=0).mean(),
        "episode_length": len(t),
    }
    if grips:
        metrics["grasp_events_per_episode"] = (grips[0][1:] & ~grips[0][:-1]).sum()
    return metrics


def histograms(x, low, high):
    bins = np.minimum(((x - low) * (BINS / np.where(high > low, high - low, 1))).astype(np.intp), BINS - 1)
    return np.bincount((bins + BINS * np.arange(x.shape[1])).ravel(), minlength=BINS * x.shape[1])


def entropy(counts):
    p = counts.reshape(-1, BINS) / counts[:BINS].sum()
    return -(p * np.log2(np.where(p > 0, p, 1))).sum() / len(p)


def top_two(moments):
    sums, n = moments[-1, :-1], moments[-1, -1]
    values = np.linalg.eigvalsh(moments[:-1, :-1] - np.outer(sums, sums) / n)
    return values[-2:].sum() / values.sum()


def project(x, w, axes):
    x = x - w @ x / w.sum()
    return x @ np.linalg.eigh((x.T * w) @ x)[1][:, ::-1][:, :axes]


def best_split(points):
    n, best, side = len(points), 0, None
    sizes = np.arange(1, n)
    for angle in np.arange(180) * np.pi / 180:
        order = np.argsort(points @ [np.cos(angle), np.sin(angle)])
        between = (points[order].cumsum(0)[:-1] ** 2).sum(1) / (sizes * (n - sizes))
        if between.max() > best:
            best, side = between.max(), np.argsort(order) <= between.argmax()
    return side


def lloyd(points, w, side):
    total, best = w.sum(), 0
    for _ in range(50):
        size, sums = w @ side, (w * side) @ points
        if not 0 < size < total or (between := sums @ sums * total / (size * (total - size))) <= best:
            break
        best, side = between, points @ sums > sums @ sums * (1 / size - 1 / (total - size)) / 2
    return best / (w @ points**2).sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-intervals", action="store_true", help="skip the bootstrap")
    args = parser.parse_args()
    rng = np.random.default_rng(1)

    def estimate(figure, units):
        value = figure(np.ones(units))
        if args.no_intervals:
            return [value, None, None]
        draws = (np.bincount(rng.integers(units, size=units), minlength=units) * 1.0 for _ in range(RESAMPLES))
        reach = np.quantile([abs(figure(w) - value) for w in draws], 0.95)
        return [value, value - reach, value + reach]

    def mean(values):
        reach = 1.96 * np.std(values, ddof=1) / np.sqrt(len(values))
        return [np.mean(values), np.mean(values) - reach, np.mean(values) + reach]

    times, actions, states, episodes = load(args.folder)
    action_range, state_range = ((x.min(0).astype(float), x.max(0).astype(float)) for x in (actions, states))
    grippers = detect_grippers(actions, *action_range)
    groups, dims = min(GROUPS, len(episodes)), actions.shape[1]
    action_counts, state_counts = np.zeros((2, groups, dims * BINS))
    moments, rows, features = np.zeros((groups, dims + 1, dims + 1)), [], []
    for i, steps in enumerate(episodes):
        t, a, state = (x[steps].astype(float) for x in (times, actions, states))
        rows.append(episode_metrics(t, a, state, grippers))
        features.append(np.append(a.mean(0), a.std(0)))
        action_counts[i % groups] += histograms(a, *action_range)
        state_counts[i % groups] += histograms(state, *state_range)
        with_ones = np.column_stack([a, np.ones(len(a))])
        moments[i % groups] += with_ones.T @ with_ones

    lengths = np.array([row["episode_length"] for row in rows], float)
    q1, q3 = np.quantile(lengths, [0.25, 0.75])
    scores = project(np.array(features), np.ones(len(rows)), 6)
    observed = best_split(scores[:, :2])

    def diversity(w):
        points = project(scores, w, 2)
        return max(lloyd(points, w, observed), lloyd(points, w, points[:, 0] > 0))

    def length_spread(w):
        centre = w @ lengths / len(w)
        return np.sqrt(w @ (lengths - centre) ** 2 / len(w)) / centre

    print(json.dumps({name: mean([row[name] for row in rows]) for name in rows[0]} | {
        "short_episode_fraction": mean(lengths < q1 - 1.5 * (q3 - q1)),
        "action_entropy_bits_per_dim": estimate(lambda w: entropy(w @ action_counts), groups),
        "state_entropy_bits_per_dim[state]": estimate(lambda w: entropy(w @ state_counts), groups),
        "pca_top2_variance_fraction": estimate(lambda w: top_two(np.tensordot(w, moments, 1)), groups),
        "episode_length_distribution": estimate(length_spread, len(rows)),
        "trajectory_diversity": estimate(diversity, len(rows)),
    }, indent=1))


if __name__ == "__main__":
    main()
