"""What a task of a Slurm array runs. Slurm's SIGTERM ends it at once."""

import os
import pickle
import sys
from pathlib import Path

if __name__ == "__main__":
    tasks = pickle.loads(Path(sys.argv[1]).read_bytes())
    for job in tasks[int(os.environ["SLURM_ARRAY_TASK_ID"])]:
        job()
