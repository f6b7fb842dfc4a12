#!/usr/bin/env bash
# Run the tests and benchmarks that need a GPU. The environment needs this package with its dev
# extra, and vLLM. See docs/results/plugin.md.
#   scripts/gpu.sh [SECONDS]    stop after about SECONDS with status 3; run it again to resume
# Results and logs go to $RCD_RUNS. An offline host needs $RCD_INPUTS, made elsewhere by
#   python -m benchmarks.throughput.inputs FOLDER
set -uo pipefail
cd "$(dirname "$0")/.."
limit=${1:-86400} runs=${RCD_RUNS:-runs/gpu}
inputs=${RCD_INPUTS:-$runs/inputs}
# Each version of the code gets its own folder, so that old figures are never taken for new ones.
code=$(find vllm_rcd benchmarks tests/rcd -name '*.py' | sort | xargs cat | sha256sum)
out=$runs/${code:0:12}
export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH}
mkdir -p "$out"
python3 - <<'PYTHON' || exit 2
from importlib.metadata import entry_points

import faiss, torch, vllm, xdist

if not entry_points(group="vllm.general_plugins", name="rcd"):
    raise SystemExit("install this package first: the tests need its entry point")
print(torch.cuda.get_device_name(), "with vLLM", vllm.__version__)
PYTHON
[ -e "$inputs/texts.json" ] || python3 -m benchmarks.throughput.inputs "$inputs" || exit 2

failed=0 ran=0
# part NAME NEEDED_SECONDS COMMAND...; a part that has passed is not run again.
part() {
    local name=$1 needed=$2
    shift 2
    [ -e "$out/$name.done" ] && { cat "$out/$name.txt"; return; }
    if ((ran && SECONDS + needed > limit)); then
        echo "Out of time before $name: run the same command again to resume"
        exit $((failed ? 1 : 3))
    fi
    ran=1
    "$@" 2>&1 | tee "$out/$name.txt"
    case $? in
        0) touch "$out/$name.done" ;;
        3) exit $((failed ? 1 : 3)) ;;
        *) failed=1; echo "$name FAILED" ;;
    esac
}
throughput() {  # FOLDER KEYS [OPTIONS...]
    python3 -m benchmarks.throughput --out "$out/$1" --inputs "$inputs" --keys "${@:2}" \
        --seconds $((limit - SECONDS - 45))
}
tests() {  # those that need no download, and whose path differs on a GPU
    OMP_NUM_THREADS=1 python3 -m pytest -q -n 8 --dist loadgroup -m "not model and not slow" \
        -k "not torch and not numba" tests/rcd/test_{vllm_faults,vllm_interfaces}.py \
        tests/rcd/test_{retokenise,linear,core,heads,accounts,guard,guard_random,transformers,cap}.py
}

part step 90 python3 benchmarks/step.py --inputs "$inputs"
part throughput-10000 200 throughput 10000 10000
part tests 150 tests
part throughput-100000 200 throughput 100000 100000 --batches 1 32 256 --rounds 3
if python3 -c "import vllm.v1.sample.logits_processor" 2>/dev/null; then  # the release has V1
    VLLM_USE_V2_MODEL_RUNNER=0 VLLM_GPU_SYNC_CHECK=warn \
        part throughput-v1 200 throughput v1 10000 --batches 1 32 256 --rounds 3
fi
exit $failed
