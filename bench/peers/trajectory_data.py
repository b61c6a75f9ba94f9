"""Writes the LeRobot dataset on which `evaldb analyze` and trajectory.py are timed.

Usage: trajectory_data.py FOLDER [--episodes 2800] [--version 3] [--seed 1]

Episodes average 360 steps of 26 dimensions, so the default is about a million
steps. Both versions hold the same steps: 2 has a file an episode, and 3 has a
row group an episode in files of 700.
"""
import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

DIMS, FPS, EPISODES_A_FILE = 26, 30, 700
DATA_PATHS = {
    2: "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
    3: "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
}


def vectors(steps):
    return pa.FixedSizeListArray.from_arrays(steps.astype(np.float32).ravel(), DIMS)


def episode(rng, index):
    """Arm joints sway with some tremor, and the last dimension is a gripper."""
    n = int(np.clip(rng.normal(360, 60), 100, None))
    times = np.arange(n) / FPS
    actions = rng.uniform(0.2, 1, DIMS) * np.sin(times[:, None] * rng.uniform(0.3, 1.5, DIMS) + rng.uniform(0, 6, DIMS))
    actions += rng.standard_t(3, (n, 1)) * rng.normal(0, 0.001, (n, DIMS))
    actions[:, -1] = np.arange(n) > n * rng.uniform(0.2, 0.4)
    states = np.vstack([actions[:1], actions[:-1]]) + rng.normal(0, 0.002, (n, DIMS))
    return pa.table({
        "observation.state": vectors(states),
        "action": vectors(actions),
        "timestamp": times.astype(np.float32),
        "frame_index": np.arange(n),
        "episode_index": np.full(n, index),
    })


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=2800)
    parser.add_argument("--version", type=int, choices=DATA_PATHS, default=3)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    rng, frames = np.random.default_rng(args.seed), 0
    per_file = 1 if args.version == 2 else EPISODES_A_FILE
    for first in range(0, args.episodes, per_file):
        tables = [episode(rng, i) for i in range(first, min(first + per_file, args.episodes))]
        path = args.folder / DATA_PATHS[args.version].format(
            episode_chunk=first // 1000, episode_index=first, chunk_index=0, file_index=first // per_file)
        path.parent.mkdir(parents=True, exist_ok=True)
        with pq.ParquetWriter(path, tables[0].schema) as writer:
            for table in tables:
                writer.write_table(table)
                frames += len(table)

    vector = {"dtype": "float32", "shape": [DIMS], "names": [f"joint_{i}" for i in range(DIMS - 1)] + ["gripper"]}
    (args.folder / "meta").mkdir(exist_ok=True)
    (args.folder / "meta/info.json").write_text(json.dumps({
        "codebase_version": f"v{args.version}.0", "robot_type": "generated", "fps": FPS,
        "total_episodes": args.episodes, "total_frames": frames, "chunks_size": 1000,
        "data_path": DATA_PATHS[args.version], "features": {"action": vector, "observation.state": vector},
    }))


if __name__ == "__main__":
    main()
