version: 1
dataset: draft.xlsx
columns: {group: force}
rows: 2
seed: 3
endpoints:
  local: {base_url: "http://127.0.0.1:8000/v1", model: small, concurrency: 2, timeout: 30, retries: 1}
methods: ["M((Pssg,S_Units),(R_Ans,R_Clause))"]
library: library
decodings:
  shaped: {temperature: 0, constrained: true, max_chars: 200, guard: auto, store: rules, alpha: 0.3}
repeats: 2
metrics: [check, keyword, judge]
words: [../forces/words-v1.yaml]
keywords: keywords.yaml
judge: {endpoint: {base_url: "http://127.0.0.1:8000/v1", model: large}, graded: true}
gate: [{metric: check, at_least: 0.9, decoding: shaped}]
