#!/usr/bin/env bash
# Serve a small model with the plugin and one store, "rules". Then run examples/client.py.
# Arguments go to `vllm serve`. On a CPU, give --enforce-eager --gpu-memory-utilization 0.3
set -euo pipefail
MODEL=${MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}

# The guard needs no store: without one, drop this line and RCD_STORES.
rcd build "$(dirname "$0")/pairs.jsonl" --model "$MODEL" --out store

RCD_STORES=rules=store exec vllm serve "$MODEL" --logits-processor rcd --host 127.0.0.1 "$@"
