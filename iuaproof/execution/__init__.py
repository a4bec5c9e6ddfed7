"""How work runs: one public call at a time, within its time limit, in this process or on workers."""
